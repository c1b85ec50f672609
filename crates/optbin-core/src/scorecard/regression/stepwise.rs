//! Selects features step by step: they enter by their score test, and leave by their Wald test.
//!
//! The steps are taken on the quadratic model of the likelihood at the last exact fit, which costs
//! no reading of the rows. The selection ends only at an exact fit from which no step leads on.

use std::collections::BTreeSet;

use nalgebra::DMatrix;

use super::design::Design;
use super::newton::{Maximum, Point};
use super::{Estimate, SelectionRules, WrongSign};
use crate::data::Value;
use crate::scorecard::pivot::Pivoted;
use crate::stats::critical_z;
use crate::util::Result;

/// The quadratic model of the likelihood at a point, maximised over some columns.
pub(super) struct Quadratic {
    /// The information, with the gradient at coefficients of 0 as one more column.
    pivoted: Pivoted,
    /// The covariance of that column, where it does not follow from the information.
    covariance: Option<DMatrix<f64>>,
}

impl Quadratic {
    pub fn new(design: &Design, point: &Point, active: &[usize]) -> Result<Self> {
        let size = point.gradient.len();
        let slope = &point.gradient + &point.information * &point.coefficients;
        let mut matrix = point.information.clone().resize(size + 1, size + 1, 0.0);
        matrix.view_mut((0, size), (size, 1)).copy_from(&slope);
        matrix.view_mut((size, 0), (1, size)).tr_copy_from(&slope);
        let covariance = design.gradient_covariance(&point.coefficients)?;
        let mut model = Self { pivoted: Pivoted::new(matrix), covariance };
        [0].iter().chain(active).for_each(|at| model.toggle(*at));
        Ok(model)
    }

    /// A pivot adds multiples of one entry of the last column to each entry. Doing the same to the
    /// rows and columns of its covariance keeps that the sandwich estimate.
    fn toggle(&mut self, at: usize) {
        if let Some(covariance) = &mut self.covariance {
            let (matrix, size) = (&self.pivoted.matrix, covariance.nrows());
            let mut multiples = matrix.view((0, at), (size, 1)).column(0) / -matrix[(at, at)];
            multiples[at] = if self.pivoted.inside[at] { -1.0 } else { 1.0 } / matrix[(at, at)];
            let (mut own, variance) = (covariance.column(at).into_owned(), covariance[(at, at)]);
            own[at] = 0.0;
            covariance.column_mut(at).fill(0.0);
            covariance.row_mut(at).fill(0.0);
            covariance.ger(1.0, &multiples, &own, 1.0);
            covariance.ger(1.0, &own, &multiples, 1.0);
            covariance.ger(variance, &multiples, &multiples, 1.0);
        }
        self.pivoted.toggle(at);
    }

    fn take_step(&mut self, at: usize, log: &mut Vec<(usize, f64)>) {
        let nats = self.estimate(at).z().powi(2) / 2.0;
        log.push((at, if self.pivoted.inside[at] { -nats } else { nats }));
        self.toggle(at);
    }

    /// A column's coefficient and standard error. For one that is left out they are those of
    /// adding it alone, whose ratio is the score test.
    pub fn estimate(&self, at: usize) -> Estimate {
        let matrix = &self.pivoted.matrix;
        let (own, slope) = (matrix[(at, at)], matrix[(at, matrix.ncols() - 1)]);
        let is_in = self.pivoted.inside[at];
        let variance = if is_in { -own } else { 1.0 / own.max(1e-300) };
        let per_slope = if is_in { 1.0 } else { variance };
        let sandwich =
            self.covariance.as_ref().map(|it| per_slope * it[(at, at)].max(1e-300).sqrt());
        Estimate {
            coefficient: slope * per_slope,
            std_error: sandwich.unwrap_or(variance.sqrt()),
            vif: None,
        }
    }

    /// The column that leaves or enters next. No column enters to give a set that was `tried`.
    fn next_step(
        &self,
        [candidates, kept]: [&[usize]; 2],
        rules: SelectionRules,
        tried: &BTreeSet<Vec<usize>>,
    ) -> Option<usize> {
        let (active, most) = (self.pivoted.active(), rules.max_features.unwrap_or(usize::MAX));
        let least_z = critical_z(rules.p_value.unwrap_or(1.0));
        let z = |at: usize| {
            let z = self.estimate(at).z();
            if rules.wrong_sign == WrongSign::Drop { z } else { z.abs() }
        };
        // Rounding must not decide between equals, so the earlier feature has a small lead.
        let merit = |at: &usize| Value::Float(z(*at) - 1e-9 * z(*at).abs() * *at as f64);
        let weakest = active.iter().copied().filter(|at| !kept.contains(at)).min_by_key(merit);
        if weakest.is_some_and(|at| z(at) <= least_z) || active.len() > most {
            return weakest;
        }
        let is_new = |at: &usize| {
            let (before, after) = active.split_at(active.partition_point(|other| other < at));
            !tried.contains(&[before, &[*at], after].concat())
        };
        let may_enter =
            |at: &usize| active.len() < most && !self.pivoted.inside[*at] && z(*at) > least_z;
        let mut entrants: Vec<usize> = candidates.iter().copied().filter(may_enter).collect();
        entrants.sort_by_cached_key(|at| std::cmp::Reverse(merit(at)));
        entrants.into_iter().find(is_new)
    }
}

/// Steps on from the exact fit of the columns `active`, and gives the last fit with its columns.
/// Each column that enters or leaves goes into `log`, with the nats that this gains.
pub(super) fn select(
    design: &Design,
    candidates: &[usize],
    rules: SelectionRules,
    (mut point, mut active): (Point, Vec<usize>),
    log: &mut Vec<(usize, f64)>,
) -> Result<Maximum<(Point, Vec<usize>)>> {
    let columns = [candidates, &design.kept];
    let mut fitted = BTreeSet::from([active.clone()]);
    loop {
        let mut model = Quadratic::new(design, &point, &active)?;
        let Some(first) = model.next_step(columns, rules, &fitted) else {
            return Ok(Maximum::Finite((point, active)));
        };
        let logged = log.len();
        model.take_step(first, log);
        let after_one = model.pivoted.active();
        let mut tried = BTreeSet::from([active, after_one.clone()]);
        while let Some(at) = model.next_step(columns, rules, &tried) {
            model.take_step(at, log);
            tried.insert(model.pivoted.active());
        }
        // If the model leads back to a set that its exact fit has refuted, go by single steps.
        active = model.pivoted.active();
        if fitted.contains(&active) {
            active = after_one;
            log.truncate(logged + 1);
        }
        fitted.insert(active.clone());
        point = match design.maximise(&active, false, &point)? {
            Maximum::Finite(point) => point,
            Maximum::Infinite(separation) => return Ok(Maximum::Infinite(separation)),
        };
    }
}
