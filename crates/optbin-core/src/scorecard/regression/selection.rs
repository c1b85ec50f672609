//! Chooses the features of a card, and says why each of the others is left out.

use nalgebra::DMatrix;

use super::design::Design;
use super::newton::{Maximum, Point, Separation};
use super::stepwise::{self, Quadratic};
use super::{Estimate, SelectionRules, Stepwise, WrongSign};
use crate::data::Value;
use crate::scorecard::outcomes::{none_left, separates, sets_apart};
use crate::scorecard::pivot::Pivoted;
use crate::scorecard::{DropReason, Dropped, Step};
use crate::util::Result;
use crate::util::messages::{all_of, significant};

/// A column is a duplicate when the others leave less than this share of its variance.
const UNEXPLAINED: f64 = 1e-9;
/// A feature has a part in a separation from this share of the largest part.
const INVOLVED: f64 = 0.2;

pub(super) struct Selected {
    /// The positions of the features that are kept.
    pub active: Vec<usize>,
    pub intercept: Estimate,
    pub slopes: Vec<Estimate>,
    pub dropped: Vec<Dropped>,
    pub steps: Vec<Step>,
    /// The sum of each row's variance p·(1 − p).
    pub variance: f64,
}

struct Selection<'s> {
    design: &'s Design<'s>,
    names: &'s [&'s str],
    rules: SelectionRules,
    /// That of the WoE columns, with zeros at the intercept's position.
    covariance: DMatrix<f64>,
    /// The columns that are still in the running.
    candidates: Vec<usize>,
    dropped: Vec<Dropped>,
}

/// Chooses among the columns `among`.
pub(super) fn select(
    design: &Design,
    names: &[&str],
    rules: SelectionRules,
    among: &[usize],
) -> Result<Selected> {
    let means = design.gram.column(0) / design.rows();
    let covariance = &design.gram / design.rows() - &means * means.transpose();
    let mut selection =
        Selection { design, names, rules, covariance, candidates: Vec::new(), dropped: Vec::new() };
    selection.keep_independent(among);
    let mut log = Vec::new();
    let (point, active) = loop {
        log.clear();
        match selection.choose(&mut log)? {
            Maximum::Finite(found) => break found,
            Maximum::Infinite(separation) => selection.drop_separating(&separation)?,
        }
    };
    let model = Quadratic::new(design, &point, &active)?;
    for at in
        std::mem::take(&mut selection.candidates).into_iter().filter(|at| !active.contains(at))
    {
        let (reason, note) = selection.why_not(model.estimate(at), active.len());
        selection.drop(at, reason, note);
    }
    if active.is_empty() {
        return Err(none_left(&selection.dropped));
    }
    let estimate =
        |at: usize| Estimate { coefficient: point.coefficients[at], ..model.estimate(at) };
    let with_vif = |(at, vif): (&usize, f64)| Estimate { vif: Some(vif), ..estimate(*at) };
    let slopes = active.iter().zip(selection.vif(&active)).map(with_vif).collect();
    let step = |(at, nats): (usize, f64)| Step {
        feature: names[at].to_owned(),
        enters: nats.is_sign_positive(),
        nats,
    };
    Ok(Selected {
        steps: log.into_iter().map(step).collect(),
        intercept: estimate(0),
        slopes,
        active,
        dropped: selection.dropped,
        variance: point.information[(0, 0)],
    })
}

impl Selection<'_> {
    fn drop(&mut self, at: usize, reason: DropReason, note: String) {
        self.dropped.push(Dropped { feature: self.names[at].to_owned(), reason, note });
    }

    fn listed(&self, positions: impl Iterator<Item = usize>) -> String {
        all_of(positions.map(|at| format!("`{}`", self.names[at])))
    }

    /// Takes as candidates the columns that vary and that earlier ones don't determine.
    fn keep_independent(&mut self, among: &[usize]) {
        let mut pivoted = Pivoted::new(self.covariance.clone());
        let kept = &self.design.kept;
        for &at in kept
            .iter()
            .filter(|at| among.contains(at))
            .chain(among.iter().filter(|at| !kept.contains(at)))
        {
            let variance = self.covariance[(at, at)];
            let mean_square = self.design.gram[(at, at)] / self.design.rows();
            if variance <= UNEXPLAINED * mean_square + 1e-24 {
                self.drop(at, DropReason::Constant, "every row has the same WoE".to_owned());
            } else if pivoted.matrix[(at, at)] > UNEXPLAINED * variance {
                pivoted.toggle(at);
            } else {
                let part = |other: usize| {
                    pivoted.matrix[(other, at)].powi(2) * self.covariance[(other, other)]
                };
                let others = self
                    .listed(pivoted.active().into_iter().filter(|it| part(*it) > 1e-6 * variance));
                self.drop(
                    at,
                    DropReason::Duplicate,
                    format!("its WoE follows from that of {others}"),
                );
            }
        }
        self.candidates = pivoted.active();
    }

    /// The fit of the chosen columns, and those columns.
    ///
    /// Under the bound on signs there is only one most likely card, so it does not depend on the
    /// order of the features.
    fn choose(&self, log: &mut Vec<(usize, f64)>) -> Result<Maximum<(Point, Vec<usize>)>> {
        let (null, bounded) = (self.design.null_point(), self.rules.wrong_sign == WrongSign::Drop);
        let (kept, mut first) = (&self.design.kept, self.candidates.clone());
        first.retain(|at| self.rules.stepwise != Some(Stepwise::Forward) || kept.contains(at));
        let start = if first.is_empty() {
            (null, Vec::new())
        } else {
            let point = match self.design.maximise(&first, bounded, &null)? {
                Maximum::Finite(point) => point,
                Maximum::Infinite(separation) => return Ok(Maximum::Infinite(separation)),
            };
            let counts =
                |at: &usize| !bounded || kept.contains(at) || point.coefficients[*at] > 1e-9;
            let active = first.into_iter().filter(counts).collect();
            (point, active)
        };
        match self.rules.stepwise {
            Some(_) => stepwise::select(self.design, &self.candidates, self.rules, start, log),
            None => Ok(Maximum::Finite(start)),
        }
    }

    fn drop_separating(&mut self, separation: &Separation) -> Result<()> {
        let part = |at: usize| separation.direction[at] * self.covariance[(at, at)].max(0.0).sqrt();
        let candidates = || self.candidates.iter().copied();
        let largest = candidates().map(|at| part(at).abs()).fold(0.0, f64::max);
        let involved = self.listed(candidates().filter(|at| part(*at).abs() > INVOLVED * largest));
        // Of features that separate together, one that would get the wrong sign goes first.
        let by_part = |at: &usize| Value::Float(part(*at));
        let wrong = candidates().min_by_key(by_part).filter(|at| part(*at) < -INVOLVED * largest);
        let first = wrong.or_else(|| candidates().max_by_key(by_part));
        let Some(at) = first.filter(|_| !separation.is_complete) else {
            return Err(separates(&involved));
        };
        self.candidates.retain(|other| *other != at);
        self.drop(at, DropReason::Separation, sets_apart(&involved));
        Ok(())
    }

    fn why_not(&self, added: Estimate, kept: usize) -> (DropReason, String) {
        let (rules, p) = (self.rules, added.p_value());
        let note = format!(
            "added to the card, its coefficient would be about {} (p = {})",
            significant(added.coefficient, 2),
            significant(p, 2)
        );
        let is_wrong = rules.wrong_sign == WrongSign::Drop && added.coefficient < 0.0;
        if rules.p_value.is_some_and(|level| p >= level) {
            (DropReason::NotSignificant, note)
        } else if rules.stepwise.is_none() || is_wrong {
            (DropReason::WrongSign, note)
        } else if rules.max_features == Some(kept) {
            (DropReason::MaxFeatures, note)
        } else {
            (DropReason::Unstable, format!("{note}, but it or another feature then fails its test"))
        }
    }

    /// The variance inflation factor of each of these columns among them.
    fn vif(&self, active: &[usize]) -> Vec<f64> {
        let own = self.covariance.select_rows(active).select_columns(active);
        let mut pivoted = Pivoted::new(own.clone());
        (0..active.len()).for_each(|at| pivoted.toggle(at));
        (0..active.len()).map(|at| -pivoted.matrix[(at, at)] * own[(at, at)]).collect()
    }
}
