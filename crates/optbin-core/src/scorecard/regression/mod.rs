//! The logistic regression on WoE, with its choice of features.
//!
//! Every vector and matrix here has the intercept at position 0 and candidate `i` at `i + 1`.
//! A candidate that is left out has the coefficient 0.

mod design;
mod flattery;
mod newton;
mod selection;
mod step;
mod stepwise;

use std::sync::Arc;

pub(super) use design::information;
pub(crate) use step::NewtonStep;

use super::card::agrees;
use super::fit::Fitted;
use super::outcomes::dropped_unasked;
use super::{CardTerm, Method};
use crate::count::CodedTable;
use crate::model::{Binning, Output};
use crate::stats::two_sided_p;
use crate::util::error::fail;
use crate::util::messages::significant;
use crate::util::{Result, choices};
use design::Design;
use flattery::Flattered;
use selection::Selected;

/// One class is oversampled if the logarithms of the two typical weights differ by this much.
const OVERSAMPLED: f64 = 0.4;

choices! {
    /// What to do with a feature whose coefficient would be negative.
    WrongSign {
        /// Fit the most likely card that has no negative coefficient.
        #[default]
        Drop = "drop",
        /// Fit without that bound, and warn.
        Keep = "keep",
    }
}

choices! {
    /// Where a selection step by step starts.
    Stepwise {
        /// From no feature.
        #[default]
        Forward = "forward",
        /// From all of them.
        Backward = "backward",
    }
}

/// How to choose a card's features.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SelectionRules {
    /// What to do with a feature whose coefficient would be negative.
    pub wrong_sign: WrongSign,
    /// Whether features enter by their score test and leave by their Wald test.
    pub stepwise: Option<Stepwise>,
    /// The level of both tests. `None` is 0.05.
    pub p_value: Option<f64>,
    /// The most features. Without `stepwise`, a regression takes them forward, with no test.
    pub max_features: Option<usize>,
}

impl SelectionRules {
    /// The rules with their defaults filled in.
    pub(super) fn checked(self) -> Result<Self> {
        if self.stepwise.is_none() && self.p_value.is_some() {
            fail!(Option, "`p_value` needs stepwise=True");
        }
        if let Some(p_value) = self.p_value.filter(|p| !(*p > 0.0 && *p <= 1.0)) {
            fail!(Option, "`p_value` ({p_value}) must be above 0 and at most 1");
        }
        if self.max_features == Some(0) {
            fail!(Option, "`max_features` (0) must be a whole number of at least 1");
        }
        if self.stepwise.is_none() && self.max_features.is_some() {
            return Ok(Self { stepwise: Some(Stepwise::Forward), p_value: Some(1.0), ..self });
        }
        Ok(Self { p_value: self.stepwise.map(|_| self.p_value.unwrap_or(0.05)), ..self })
    }
}

/// A coefficient for the log-odds of the event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Its value.
    pub coefficient: f64,
    /// Its standard error.
    pub std_error: f64,
    /// Its feature's variance inflation factor. The intercept has none.
    pub vif: Option<f64>,
}

impl Estimate {
    /// Wald's statistic.
    pub fn z(&self) -> f64 {
        self.coefficient / self.std_error
    }

    /// Its two-sided p-value.
    pub fn p_value(&self) -> f64 {
        two_sided_p(self.z())
    }
}

/// What a regression on WoE found.
#[derive(Clone, Debug, PartialEq)]
pub struct Regression {
    /// How the features were chosen.
    pub selection: SelectionRules,
    /// The intercept.
    pub intercept: Estimate,
    /// The coefficient of each term's WoE.
    pub slopes: Vec<Estimate>,
    /// The column whose clusters the errors allow for.
    pub cluster: Option<String>,
}

impl Regression {
    /// Refuses terms whose log-odds are not their WoE times their coefficient.
    pub(super) fn check<'t>(
        &self,
        terms: impl Iterator<Item = (&'t Binning, &'t CardTerm)>,
    ) -> Result<()> {
        let terms: Vec<_> = terms.collect();
        let has_error = |estimate: &Estimate| estimate.std_error > 0.0;
        if terms.len() != self.slopes.len()
            || !self.slopes.iter().chain([&self.intercept]).all(has_error)
        {
            fail!(Data, "each term needs a coefficient with a positive standard error");
        }
        for ((binning, term), slope) in terms.into_iter().zip(&self.slopes) {
            let follows = |(slot, (own, given)): (usize, (&f64, f64))| {
                agrees(*own, given) || term.overridden.contains(&slot)
            };
            if !term.log_odds.iter().zip(slope.log_odds(binning)).enumerate().all(follows) {
                fail!(
                    Data,
                    "the log-odds of `{}` are not what its coefficient gives",
                    term.feature
                );
            }
        }
        Ok(())
    }
}

impl Estimate {
    /// What each slot of a feature with this coefficient adds to the log-odds.
    pub(crate) fn log_odds(&self, binning: &Binning) -> Vec<f64> {
        binning.slot_values(Output::Woe, 0).iter().map(|woe| self.coefficient * woe).collect()
    }
}

pub(super) fn fit(
    candidates: &[&Arc<Binning>],
    table: &CodedTable,
    rules: SelectionRules,
    keep: &[String],
) -> Result<Fitted> {
    let (mut design, mut warnings) = Design::new(candidates, table)?;
    let names: Vec<&str> =
        [""].into_iter().chain(candidates.iter().map(|it| it.feature())).collect();
    design.kept = (1..names.len()).filter(|at| keep.iter().any(|it| it == names[*at])).collect();
    let flattered = Flattered::among(candidates, table)?;
    let select = |design: &mut Design, rules, among: &[usize]| {
        flattered.iter().for_each(|it| it.correct(design, None));
        let first = selection::select(design, &names, rules, among)?;
        flattered.iter().for_each(|it| it.correct(design, Some(first.variance)));
        if flattered.is_empty() {
            Ok(first)
        } else {
            selection::select(design, &names, rules, among)
        }
    };
    let all: Vec<usize> = (1..names.len()).collect();
    let [per_other, per_event] = design.rows_per_weight;
    let Selected { active, intercept, slopes, dropped, steps, .. } =
        if (per_event / per_other).ln().abs() < OVERSAMPLED {
            select(&mut design, rules, &all)?
        } else {
            // Features are chosen on the real rows, so that no choice depends on the rate of sampling.
            design.weigh(design.rows_per_weight)?;
            let chosen = select(&mut design, rules, &all)?;
            design.weigh([1.0; 2])?;
            let plain =
                SelectionRules { wrong_sign: rules.wrong_sign, ..SelectionRules::default() };
            let mut weighted = select(&mut design, plain, &chosen.active)?;
            weighted.dropped.extend(chosen.dropped);
            Selected { steps: chosen.steps, ..weighted }
        };
    warnings.extend(dropped_unasked(&dropped, rules.stepwise.is_none()));
    let kept: Vec<usize> = [0].iter().chain(&active).copied().collect();
    let products = design.gram.select_rows(&kept).select_columns(&kept);
    let mut terms = Vec::new();
    for (at, slope) in active.into_iter().zip(&slopes) {
        terms.push((names[at].to_owned(), slope.log_odds(candidates[at - 1])));
        if slope.coefficient < 0.0 {
            warnings.push(format!(
                "column `{}`: its coefficient has the wrong sign ({}, p = {}), so its riskier bins get more points",
                names[at],
                significant(slope.coefficient, 3),
                significant(slope.p_value(), 2)
            ));
        }
    }
    let cluster = table.table.clusters.as_ref().map(|(name, _)| name.clone());
    let method = Method::Woe(Regression { selection: rules, intercept, slopes, cluster });
    Ok(Fitted {
        intercept: intercept.coefficient,
        terms,
        products,
        rebinned: Vec::new(),
        method,
        dropped,
        steps,
        warnings,
    })
}
