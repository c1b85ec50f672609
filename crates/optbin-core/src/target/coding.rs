//! Checks the target's statistics against the user's options, and fixes how rows are counted.

use serde::{Deserialize, Serialize};

use super::labels::same_label;
use super::stats::{ClassWeights, LabelCounts, NumericRange, TargetStats};
use crate::data::Value;
use crate::util::error::fail;
use crate::util::limits::{MAX_CLASSES, MAX_PERIODS};
use crate::util::messages::{counted, some_of};
use crate::util::{Result, choices};

choices! {
    /// What the target measures.
    TargetKind {
        /// Event or no event.
        #[default]
        Binary = "binary",
        /// Several classes, each set against all others.
        Multiclass = "multiclass",
        /// An amount.
        Continuous = "continuous",
    }
}

choices! {
    /// What a weight stands for.
    WeightType {
        /// 0 and 1 filter rows. Fractions are sampling weights, and so are whole weights with one
        /// value per class. Other whole weights could be either, and are an error.
        #[default]
        Auto = "auto",
        /// That many identical rows.
        Frequency = "frequency",
        /// A share of the population; tests count the real rows.
        Sampling = "sampling",
    }
}

/// How to read a target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetOptions {
    /// What the target measures.
    pub kind: TargetKind,
    /// Whether a binary target may turn out to have more classes.
    pub or_multiclass: bool,
    /// The label of the event, needed unless the labels are 0 and 1.
    pub event: Option<Value>,
    /// What a weight stands for.
    pub weight_type: WeightType,
    /// Whether whole weights that could be counts or amounts are counts, and no error.
    pub or_counts: bool,
    /// The classes of an earlier fit, for new rows that need not hold them all.
    pub classes: Option<Vec<Value>>,
    /// Whether null labels and periods, one class alone and no rows at all are read, and no
    /// error. A null gets the position after the last class or period. It is for validation.
    pub keeps_unknown: bool,
}

/// What a fitted model knows of its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetInfo {
    /// What the target measures.
    pub kind: TargetKind,
    /// The labels: non-event then event, or all classes in order, or none.
    pub classes: Vec<Value>,
    /// Sums of a continuous target are taken about this value, which keeps them precise.
    pub centre: f64,
}

impl TargetInfo {
    /// How many numbers describe a set of rows: a weight per class, or weight, sum and sum of squares.
    pub fn lanes(&self) -> usize {
        if self.kind == TargetKind::Continuous { 3 } else { self.classes.len() }
    }

    /// How many of the first lanes add up to the weight.
    pub fn weight_lanes(&self) -> usize {
        self.classes.len().max(1)
    }

    /// How many WoE values a bin has.
    pub fn outputs(&self) -> usize {
        if self.kind == TargetKind::Multiclass { self.classes.len() } else { 1 }
    }

    /// The options under which new rows are read as the fit's were.
    pub fn options(&self, weight_type: WeightType) -> TargetOptions {
        TargetOptions {
            kind: self.kind,
            weight_type,
            classes: Some(self.classes.clone()),
            ..Default::default()
        }
    }
}

/// What one count stands for in each sort of lane. All are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Units {
    pub weight: f64,
    pub square: f64,
    pub sum: f64,
    pub sum_square: f64,
}

impl Units {
    const ONE: Self = Self { weight: 1.0, square: 1.0, sum: 1.0, sum_square: 1.0 };
}

/// How rows become counts.
///
/// A set of rows is described by the target's lanes, then those lanes again for each period,
/// and last each class's sum of squared weights if they are sampling weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coding {
    /// The target.
    pub info: TargetInfo,
    /// The period labels, in order.
    pub periods: Vec<Value>,
    /// Whether weights count as their effective sample size.
    pub sampling: bool,
    /// The number of rows, whatever their weight.
    pub rows: u64,
    pub(crate) units: Units,
}

impl Coding {
    /// The coding of rows that have no target, weights or periods. They count as non-events.
    pub(crate) fn of_bare_rows() -> Self {
        let classes = vec![false.into(), true.into()];
        let info = TargetInfo { kind: TargetKind::Binary, classes, centre: 0.0 };
        Self { info, periods: Vec::new(), sampling: false, rows: 0, units: Units::ONE }
    }

    /// The number of lanes in all.
    pub fn width(&self) -> usize {
        self.first_square() + if self.sampling { self.info.weight_lanes() } else { 0 }
    }

    /// The lane at which the squared weights begin.
    #[inline]
    pub(crate) fn first_square(&self) -> usize {
        self.info.lanes() * (1 + self.periods.len())
    }

    /// The unit of each lane.
    pub(crate) fn lane_units(&self) -> Vec<f64> {
        let Units { weight, square, sum, sum_square } = self.units;
        let own = match self.info.kind {
            TargetKind::Continuous => vec![weight, sum, sum_square],
            _ => vec![weight; self.info.lanes()],
        };
        let mut units = own.repeat(1 + self.periods.len());
        units.resize(self.width(), square);
        units
    }
}

/// Totals below this are exact as floats, and can be multiplied by a number of atoms.
const EXACT: f64 = (1u64 << 50) as f64;
/// Squares of numbers within this factor of 1 neither overflow nor vanish.
const MAGNITUDE: f64 = 1e60;

/// The smallest power of two in which `total` is at most [`EXACT`].
fn unit_for(total: f64) -> f64 {
    f64::from_bits((total / EXACT).to_bits() & f64::INFINITY.to_bits()) * 2.0
}

impl TargetStats {
    /// Decides how to count the rows that these statistics describe.
    ///
    /// # Errors
    /// If there are no rows, the target has nulls or the wrong classes, or a weight is negative
    /// or missing.
    pub fn coding(&self, options: &TargetOptions) -> Result<Coding> {
        if self.rows == 0 && !options.keeps_unknown {
            fail!(Data, "the data has no rows; check the filter or the file that made it");
        }
        let mut units = Units::ONE;
        let mut sampling = false;
        if let Some((name, weights)) = self.weights.as_ref().filter(|_| self.rows > 0) {
            sampling = is_sampling(weights, &self.class_weights, options)
                .map_err(|error| error.in_column(name))?;
            if sampling {
                let total = weights.most * weights.count as f64;
                (units.weight, units.square) = (unit_for(total), unit_for(total * weights.most));
            }
        }
        let info = match options.kind {
            TargetKind::Continuous => continuous(&self.amounts, options),
            _ => classes(&self.classes, options),
        };
        let info = info.map_err(|error| error.in_column(&self.target))?;
        if info.kind == TargetKind::Continuous {
            let reach = (self.amounts.most - info.centre)
                .max(info.centre - self.amounts.least)
                .max(1.0 / MAGNITUDE);
            let heaviest =
                self.weights.as_ref().filter(|_| sampling).map(|(_, weights)| weights.most);
            let unit = |power: i32| {
                let floor = heaviest.unwrap_or(1.0) * reach.powi(power);
                unit_for(self.magnitudes.sum(power, reach, heaviest).max(floor))
            };
            (units.sum, units.sum_square) = (unit(1), unit(2));
        }
        let periods = match &self.periods {
            Some((name, labels)) => {
                periods(labels, options).map_err(|error| error.in_column(name))?
            }
            None => Vec::new(),
        };
        Ok(Coding { info, periods, sampling, rows: self.rows, units })
    }
}

fn is_sampling(
    weights: &NumericRange,
    by_class: &ClassWeights,
    options: &TargetOptions,
) -> Result<bool> {
    let (show, weight_type) = (Value::Float, options.weight_type);
    if weights.unusable > 0 {
        let count = counted(weights.unusable, "row");
        fail!(
            Target,
            "the weight is missing or infinite in {count}; fill it in, or use 0 to drop a row"
        );
    }
    if weights.count == 0 {
        fail!(Target, "every weight is zero, so no row is left; give some rows a positive weight");
    }
    if weights.least < 0.0 {
        fail!(Target, "the weight {} is negative; use 0 to drop a row", show(weights.least));
    }
    if !(1.0 / MAGNITUDE..=MAGNITUDE).contains(&weights.most) {
        fail!(
            Target,
            "the largest weight is {}; rescale the weights to lie nearer 1",
            show(weights.most)
        );
    }
    let fractions = weights.least_fraction.is_finite();
    if weight_type == WeightType::Frequency && fractions {
        let example = show(weights.least_fraction);
        fail!(
            Target,
            "the weight {example} is not a whole number of rows; pass weight_type=\"sampling\""
        );
    }
    let sampling = match weight_type {
        WeightType::Frequency => false,
        WeightType::Sampling => true,
        WeightType::Auto if fractions => true,
        WeightType::Auto if weights.most == 1.0 => false,
        WeightType::Auto if !by_class.vary => true,
        WeightType::Auto if options.or_counts => false,
        WeightType::Auto => fail!(
            Target,
            "whole weights from {} to {} could be counts or amounts. Pass weight_type=\"frequency\" \
             if each row stands for that many identical rows, or weight_type=\"sampling\" if they \
             are amounts or shares of a population, so that tests count the real rows",
            show(weights.least),
            show(weights.most)
        ),
    };
    if !sampling && weights.sum > EXACT {
        fail!(
            Target,
            "the weights add up to {} rows, past 2^50; pass weight_type=\"sampling\"",
            show(weights.sum)
        );
    }
    Ok(sampling)
}

fn continuous(amounts: &NumericRange, options: &TargetOptions) -> Result<TargetInfo> {
    if options.event.is_some() {
        fail!(Option, "a continuous target has no event; leave event= out");
    }
    if amounts.unusable > 0 {
        fail!(
            Target,
            "the target is null or infinite in {}; drop them",
            counted(amounts.unusable, "row")
        );
    }
    if amounts.least == amounts.most && options.classes.is_none() {
        fail!(
            Target,
            "the target is {} in all {} rows; it must vary",
            Value::Float(amounts.least),
            amounts.count
        );
    }
    let largest = amounts.most.max(-amounts.least);
    if largest > MAGNITUDE || (largest > 0.0 && largest < 1e-30) {
        fail!(Target, "the target reaches {}; rescale it to lie nearer 1", Value::Float(largest));
    }
    let centre = 0f64.clamp(amounts.least, amounts.most);
    Ok(TargetInfo { kind: TargetKind::Continuous, classes: Vec::new(), centre })
}

fn classes(found: &LabelCounts, options: &TargetOptions) -> Result<TargetInfo> {
    if found.nulls > 0 && !options.keeps_unknown {
        fail!(
            Target,
            "the target is null in {}; drop them or fill them in. A file's blank lines, titles \
             and footers are read as such rows",
            counted(found.nulls, "row")
        );
    }
    let info = |kind, classes| Ok(TargetInfo { kind, classes, centre: 0.0 });
    if let Some(classes) = &options.classes {
        return info(options.kind, classes.clone());
    }
    let mut labels: Vec<Value> = found.counts.keys().cloned().collect();
    let listed = || {
        some_of(
            found
                .counts
                .iter()
                .map(|(label, count)| format!("{} ({})", label.quoted(), counted(count, "row"))),
        )
    };
    if labels.len() < 2 && options.keeps_unknown {
        let Some(event) = options.event.clone() else {
            return info(TargetKind::Binary, vec![0.into(), 1.into()]);
        };
        let other = labels.pop().filter(|label| !same_label(label, &event));
        let other = other.unwrap_or_else(|| Value::Text(format!("not {event}")));
        return info(TargetKind::Binary, vec![other, event]);
    }
    if labels.len() < 2 {
        fail!(Target, "the target has only one class, {}; it needs rows of two classes", listed());
    }
    if options.kind == TargetKind::Multiclass || (options.or_multiclass && labels.len() > 2) {
        if options.event.is_some() {
            fail!(Option, "a multiclass target has a WoE for each class; leave event= out");
        }
        if labels.len() > MAX_CLASSES {
            fail!(
                Limit,
                "the target has over {MAX_CLASSES} classes; pass target_type=\"continuous\" for an amount"
            );
        }
        return info(TargetKind::Multiclass, labels);
    }
    if labels.len() > 2 && options.keeps_unknown {
        fail!(
            Target,
            "the target holds {}; recode it to two classes, with null for an unknown outcome",
            listed()
        );
    }
    if labels.len() > 2 {
        fail!(
            Target,
            "the target has {} classes: {}. Recode it to two, or pass target_type=\"multiclass\" or \
             \"continuous\"; `optimal` takes both, and `jedi_mwoe` takes classes{}",
            labels.len(),
            listed(),
            if found.counts.values().any(|rows| *rows == 1) {
                ". A class of one row may be a second header or a total"
            } else {
                ""
            }
        );
    }
    match &options.event {
        Some(event) if same_label(event, &labels[0]) => labels.swap(0, 1),
        Some(event) if same_label(event, &labels[1]) => {}
        Some(event) => fail!(
            Target,
            "event={} is not a value of the target, which holds {}",
            event.quoted(),
            listed()
        ),
        None if same_label(&labels[0], &0.into()) && same_label(&labels[1], &1.into()) => {}
        None => fail!(
            Target,
            "the target holds {}, not 0 and 1; say which is the event with event=",
            listed()
        ),
    }
    info(TargetKind::Binary, labels)
}

fn periods(labels: &LabelCounts, options: &TargetOptions) -> Result<Vec<Value>> {
    if labels.nulls > 0 && !options.keeps_unknown {
        fail!(
            Target,
            "the period is null in {}; drop them or fill them in",
            counted(labels.nulls, "row")
        );
    }
    if labels.counts.len() > MAX_PERIODS {
        fail!(Limit, "there are over {MAX_PERIODS} periods; use coarser ones, such as months");
    }
    Ok(labels.counts.keys().cloned().collect())
}
