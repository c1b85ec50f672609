//! Counts rows into bins that exist already. Edits and monitoring read data only through here.
//!
//! Rows that lie in memory take one call of [`Counter::count`]. For batches, see
//! [`Batches`](crate::stream::Batches).

mod summed;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use summed::SlotSums;

use crate::binning::{Locator, Record, Reserved, Rule, UnseenValues};
use crate::data::{Chunk, Values};
use crate::error::fail;
use crate::study::same_length;
use crate::summary::{Counts, Tally};
use crate::target::{Coding, Reading, Survey};
use crate::{
    Binning, Column, DataType, Kind, Model, Outcome, Result, Target, TargetInfo, TargetKind,
    TargetOptions, Trend, Value, Watch, threads,
};

/// Rows to count, with what is known of each.
#[derive(Clone, Default)]
pub struct Rows<'a> {
    /// A column for each of [`Counter::features`]. A survey needs none.
    pub columns: Vec<Column<'a>>,
    /// The target, with its name.
    pub target: Option<(String, Column<'a>)>,
    /// Row weights, with their name.
    pub weights: Option<(String, Column<'a>)>,
    /// Period labels, with their name.
    pub periods: Option<(String, Column<'a>)>,
}

impl<'a> Rows<'a> {
    /// Columns with their target, weights and periods.
    pub fn new(columns: Vec<Column<'a>>, outcome: Outcome<'a>) -> Self {
        let Outcome { target, weights, periods } = outcome;
        Self { columns, target: Some(target), weights, periods }
    }

    /// Rows without a target count as non-events.
    fn outcome(&self) -> Result<Outcome<'a>> {
        let beside = || self.target.iter().chain(&self.weights).chain(&self.periods);
        let mut columns = self.columns.iter().chain(beside().map(|(_, column)| column));
        let rows = columns.next().map_or(0, Column::len);
        if let Some((name, column)) = beside().find(|(_, column)| column.len() != rows) {
            let own = column.len();
            fail!(Data, "`{name}` has {own} rows but the data has {rows}; give one value per row");
        }
        let target = self.target.clone().unwrap_or_else(|| {
            let chunk = Chunk { step: 0, ..Chunk::new(Values::Bool(&[false]), rows) };
            (String::new(), Column::trusted(DataType::Bool, vec![chunk]))
        });
        Ok(Outcome { target, weights: self.weights.clone(), periods: self.periods.clone() })
    }
}

/// What to count rows into. It can be sent to another process.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counter {
    /// Per feature, bins whose slots are the regular bins, each group of special values, the
    /// missing rows and the unseen ones. Their own counts mean nothing.
    pub(crate) sieves: Vec<Binning>,
    /// `None` if the rows have no target.
    target: Option<TargetInfo>,
    weight_type: crate::WeightType,
}

/// Exact counts per feature, slot and period. It can be sent to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recount {
    coding: Coding,
    /// The fit's target, or `None` if the rows had none.
    pub(crate) target: Option<TargetInfo>,
    period_type: Option<DataType>,
    pub(crate) features: Vec<(Tally, UnseenValues)>,
}

impl Model {
    /// A counter for the bins of every feature.
    ///
    /// # Errors
    /// If no feature has bins.
    pub fn counter(&self, with_target: bool) -> Result<Counter> {
        let sieves = self.binnings().map(|binning| binning.sieve(None));
        Counter::new(self, sieves.collect::<Result<_>>()?, with_target)
    }
}

impl Binning {
    /// The bins of `rule`, or its own, and one each for the special groups and the missing rows.
    pub(crate) fn sieve(&self, rule: Option<Rule>) -> Result<Self> {
        let mut options = self.options().clone();
        let (bins, kind) = match &rule {
            None => (self.regular_bins().len(), self.kind()),
            Some(Rule::Cuts(cuts)) => (cuts.len() + 1, Kind::Numerical),
            Some(Rule::Groups(groups)) => (groups.len(), Kind::Categorical),
        };
        if kind != self.kind() {
            (options.categorical, options.monotonic_trend) = (!options.categorical, Trend::Auto);
            options.params.clear();
        }
        // A row or more of each class spares every bin a note that it is too small.
        let rows = options.min_count.max(1) as f64;
        let counts = Counts { lanes: vec![rows; self.target().lanes()], squares: rows };
        let specials = (0..options.special_values.len()).map(Some);
        let own_bin = |special| Reserved { special, counts: counts.clone(), into: None };
        Self::from_record(Record {
            feature: self.feature().to_owned(),
            dtype: self.dtype().clone(),
            target: self.target().clone(),
            reserved: specials.chain([None]).map(own_bin).collect(),
            regular: vec![counts; bins],
            options,
            rule: rule.unwrap_or_else(|| self.record().rule.clone()),
            woe: Vec::new(),
            findings: Vec::new(),
            edits: Vec::new(),
        })
    }
}

impl Counter {
    pub(crate) fn new(model: &Model, sieves: Vec<Binning>, with_target: bool) -> Result<Self> {
        let Some(first) = sieves.first() else {
            fail!(Data, "there is no feature with bins; summary() says why each has none");
        };
        let target = with_target.then(|| first.target().clone());
        Ok(Self { sieves, target, weight_type: model.origin().weight_type })
    }

    /// The columns that it reads, in order.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.sieves.iter().map(Binning::feature)
    }

    fn target_options(&self) -> TargetOptions {
        let classes = vec![false.into(), true.into()];
        let blank = TargetInfo { kind: TargetKind::Binary, classes, centre: 0.0 };
        self.target.as_ref().unwrap_or(&blank).options(self.weight_type)
    }

    fn read(&self, rows: &Rows) -> Result<Reading> {
        match (&self.target, &rows.target) {
            (Some(_), None) => fail!(Target, "these counts need the target of each row"),
            (None, Some(_)) => self.read(&Rows { target: None, ..rows.clone() }),
            _ => Reading::new(&rows.outcome()?, &self.target_options()),
        }
    }

    /// What the target, weights and periods of one batch hold.
    ///
    /// # Errors
    /// As [`Reading::new`].
    pub fn survey(&self, rows: &Rows) -> Result<Survey> {
        Ok(self.read(rows)?.survey())
    }

    /// How to count the surveyed rows.
    ///
    /// # Errors
    /// As [`Survey::coding`].
    pub fn coding(&self, survey: &Survey) -> Result<Coding> {
        survey.coding(&self.target_options())
    }

    /// The target and weights of some rows, read as at the fit.
    ///
    /// # Errors
    /// If they can't be used, or the columns differ in length.
    pub fn encode(&self, rows: &Rows, coding: Option<&Coding>) -> Result<Target> {
        let reading = self.read(rows)?;
        let coding = coding.cloned().map_or_else(|| self.coding(&reading.survey()), Ok)?;
        let target = reading.encode(coding)?;
        if rows.columns.len() != self.sieves.len() {
            let (given, wanted) = (rows.columns.len(), self.sieves.len());
            fail!(Data, "there are {given} columns for {wanted} features; give one for each");
        }
        for (name, column) in self.features().zip(&rows.columns) {
            same_length(column, &target).map_err(|error| error.in_column(name))?;
        }
        Ok(target)
    }

    /// Counts one batch under the `coding` of all batches, or, without one, all rows there are.
    ///
    /// # Errors
    /// If a column's type differs from the fit's, or the target or the weights can't be used.
    pub fn count(&self, rows: &Rows, coding: Option<&Coding>, watch: &Watch) -> Result<Recount> {
        let target = self.encode(rows, coding)?;
        watch.expect(self.sieves.len());
        let count = |(sieve, column)| {
            watch.check()?;
            count_column(sieve, column, &target).inspect(|_| watch.advance())
        };
        let features =
            threads::map_columns(self.sieves.iter().zip(&rows.columns), target.len(), count);
        Ok(Recount {
            features: features.into_iter().collect::<Result<_>>()?,
            coding: target.coding,
            target: self.target.clone(),
            period_type: rows.periods.as_ref().map(|(_, column)| column.dtype().clone()),
        })
    }

    /// Refuses counts that another counter made.
    pub(crate) fn check(&self, recount: &Recount) -> Result<()> {
        let slots = self.sieves.iter().map(|sieve| sieve.bins().len() + 1);
        if self.target != recount.target || !slots.eq(recount.slots()) {
            fail!(Data, "these counts were made for other bins");
        }
        Ok(())
    }
}

fn count_column(
    sieve: &Binning,
    column: &Column,
    target: &Target,
) -> Result<(Tally, UnseenValues)> {
    let empty = || Tally::new(target.coding.width(), sieve.bins().len() + 1);
    let step = |(locator, tally): &mut (Result<Locator>, Tally), rows: Range<usize>| {
        if let Ok(locator) = locator {
            locator.visit(column, rows, |rows, slots| tally.count(slots, target, rows));
        }
    };
    let start = || (sieve.locator(column.dtype()), empty());
    let mut all = (empty(), UnseenValues::default());
    for (locator, tally) in threads::fold(threads::runs(column.len(), threads::MORSEL), start, step)
    {
        add(&mut all, (tally, locator?.into_unseen()));
    }
    Ok(all)
}

fn add((tally, unseen): &mut (Tally, UnseenValues), more: (Tally, UnseenValues)) {
    (0..tally.len()).for_each(|slot| tally.add_to(slot, more.0.slot(slot)));
    *unseen = std::mem::take(unseen).merge(more.1);
}

impl Recount {
    /// The counts of both sets of rows.
    ///
    /// # Errors
    /// If the two were made for different bins, or under different codings.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        if self.coding != other.coding || !self.slots().eq(other.slots()) {
            fail!(Data, "counts of different bins or codings can't be merged");
        }
        self.features.iter_mut().zip(other.features).for_each(|(own, more)| add(own, more));
        Ok(self)
    }

    /// The period labels, in order.
    pub fn periods(&self) -> &[Value] {
        &self.coding.periods
    }

    /// The type of the period column.
    pub fn period_type(&self) -> Option<&DataType> {
        self.period_type.as_ref()
    }

    /// What the lanes of [`Recount::counts`] stand for.
    pub(crate) fn info(&self) -> &TargetInfo {
        self.target.as_ref().unwrap_or(&self.coding.info)
    }

    fn slots(&self) -> impl Iterator<Item = usize> {
        self.features.iter().map(|(tally, _)| tally.len())
    }

    /// The rows in each slot of one feature: of all periods together, then of each.
    pub(crate) fn counts(&self, feature: usize) -> Vec<Vec<Counts>> {
        let (tally, info) = (&self.features[feature].0, self.info());
        let (units, lanes) = (self.coding.lane_units(), info.lanes());
        let all = Counts::from_raw(&tally.sum(0..tally.len()), &self.coding);
        let counts = |slot: usize, block: usize| {
            let raw = tally.slot(slot);
            if block == 0 {
                return Counts::from_raw(raw, &self.coding);
            }
            let own = raw[block * lanes..][..lanes].iter().zip(&units);
            let lanes = own.map(|(count, unit)| *count as f64 * unit).collect();
            // Squared weights are not kept per period, so each has the design effect of the whole.
            let counts = Counts { lanes, squares: 0.0 };
            Counts { squares: counts.weight(info) / all.rows_per_weight(info), ..counts }
        };
        let shift = self.coding.info.centre - info.centre;
        let about_the_fits_centre = |mut counts: Counts| {
            if let ([weight, sum, squares], true) = (&mut counts.lanes[..], shift != 0.0) {
                *squares += shift * (2.0 * *sum + shift * *weight);
                *sum += shift * *weight;
            }
            counts
        };
        let of_block =
            |block| (0..tally.len()).map(|at| about_the_fits_centre(counts(at, block))).collect();
        (0..=self.periods().len()).map(of_block).collect()
    }
}
