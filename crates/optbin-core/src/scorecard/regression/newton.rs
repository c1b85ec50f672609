//! Maximises the likelihood by Newton's method, with or without a bound on the signs.
//!
//! Where the curvature costs far more than the gradient, steps use an estimate of it that each
//! step improves (BFGS). The last step always uses the exact one, which also gives the standard
//! errors, so the result does not depend on the way there.

use nalgebra::{DMatrix, DVector};

use super::design::{Derivatives, Design};
use crate::stats::logistic::logit;
use crate::util::Result;

/// The fit has settled once a step moves the rows' log-odds by less than this, as a root mean square.
const SETTLED: f64 = 2e-10;
/// Steps that may use an estimate of the curvature.
const ESTIMATED_STEPS: usize = 40;
const MOST_STEPS: usize = 200;
/// Rows whose mean variance is under this have been set apart with one class only.
const FLAT: f64 = 1e-10;

/// Coefficients, with the slope and the curvature of the log-likelihood there.
#[derive(Clone)]
pub(super) struct Point {
    pub coefficients: DVector<f64>,
    pub gradient: DVector<f64>,
    pub information: DMatrix<f64>,
}

/// Some rows' classes are told apart without error, so the likelihood has no maximum.
pub(super) struct Separation {
    /// The way in which the coefficients grow without end.
    pub direction: DVector<f64>,
    /// Whether that holds for all rows.
    pub is_complete: bool,
}

/// How a search for the maximum ends.
pub(super) enum Maximum<T> {
    Finite(T),
    Infinite(Separation),
}

impl Design<'_> {
    /// The fit of the intercept alone, which needs no further reading of the rows.
    pub fn null_point(&self) -> Point {
        let rate = self.with_target[0] / self.rows();
        let mut coefficients = DVector::zeros(self.gram.nrows());
        coefficients[0] = logit(rate);
        Point {
            coefficients,
            gradient: &self.with_target - self.gram.column(0) * rate - &self.flattery,
            information: &self.gram * (rate * (1.0 - rate)),
        }
    }

    /// The maximum over the intercept and the columns `free`, with derivatives along all columns.
    /// If `bounded`, no coefficient is negative but the intercept and those that are kept.
    ///
    /// The search starts from `start`, whose curvature need only be near the true one.
    pub fn maximise(&self, free: &[usize], bounded: bool, start: &Point) -> Result<Maximum<Point>> {
        let columns: Vec<usize> = [0].iter().chain(free).copied().collect();
        let mut search = Search::new(self, &columns, bounded, start)?;
        let estimates = self.has_cheap_gradient(columns.len());
        for count in 0..MOST_STEPS {
            let Some(step) = search.step() else { break };
            let size = (step.dot(&(&search.gram * &step)).max(0.0) / self.rows()).sqrt();
            if search.is_exact && (size < SETTLED || count > 8) && search.is_flat() {
                break;
            }
            if let Some(point) = search.closing.take().filter(|_| size < SETTLED) {
                return Ok(Maximum::Finite(point.moved(&columns, &step)));
            }
            // Each kind of step shrinks at a known pace, which tells when the next may be the last.
            let is_estimate = estimates && count < ESTIMATED_STEPS && size > 5.0 * SETTLED;
            let may_close = !is_estimate && size < SETTLED.sqrt();
            search.take(
                &step,
                if may_close {
                    Need::All
                } else if is_estimate {
                    Need::Gradient
                } else {
                    Need::Curvature
                },
            )?;
            if search.at.separates {
                let direction = search.spread(&search.coefficients);
                return Ok(Maximum::Infinite(Separation { direction, is_complete: true }));
            }
        }
        Ok(Maximum::Infinite(Separation { direction: search.flattest(), is_complete: false }))
    }
}

impl Point {
    /// The point after a step that is too small to change the curvature.
    fn moved(mut self, columns: &[usize], step: &DVector<f64>) -> Self {
        for (at, change) in columns.iter().zip(step) {
            self.coefficients[*at] += change;
            self.gradient.axpy(-change, &self.information.column(*at), 1.0);
        }
        self
    }
}

/// What to compute at the next coefficients.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Gradient,
    Curvature,
    /// The curvature along every column, since the search may end there.
    All,
}

/// A search under way. Its vectors and matrices hold only the `columns` that may move.
struct Search<'s> {
    design: &'s Design<'s>,
    columns: &'s [usize],
    /// Whether each coefficient may not be negative.
    bounded: Vec<bool>,
    gram: DMatrix<f64>,
    coefficients: DVector<f64>,
    at: Derivatives,
    curvature: DMatrix<f64>,
    /// Whether `curvature` is that of the rows at `coefficients`, and not an estimate.
    is_exact: bool,
    /// The point with its derivatives along all columns, if they were computed.
    closing: Option<Point>,
}

fn square(matrix: &DMatrix<f64>, columns: &[usize]) -> DMatrix<f64> {
    DMatrix::from_fn(columns.len(), columns.len(), |a, b| matrix[(columns[a], columns[b])])
}

impl<'s> Search<'s> {
    fn new(design: &'s Design, columns: &'s [usize], bounded: bool, start: &Point) -> Result<Self> {
        let coefficients = start.coefficients.select_rows(columns);
        let curvature = square(&start.information, columns);
        let mut spread = DVector::zeros(start.coefficients.len());
        columns.iter().zip(&coefficients).for_each(|(at, value)| spread[*at] = *value);
        let at = design.derivatives(&spread, columns, false)?;
        let gram = square(&design.gram, columns);
        Ok(Self {
            design,
            columns,
            bounded: columns
                .iter()
                .map(|at| bounded && *at > 0 && !design.kept.contains(at))
                .collect(),
            gram,
            coefficients,
            at,
            curvature,
            is_exact: false,
            closing: None,
        })
    }

    /// A vector over all columns, with 0 for those that don't move.
    fn spread(&self, values: &DVector<f64>) -> DVector<f64> {
        let mut all = DVector::zeros(self.design.gram.nrows());
        self.columns.iter().zip(values).for_each(|(at, value)| all[*at] = *value);
        all
    }

    /// The positions whose coefficient is not held at its bound.
    fn unbound(&self) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|at| !self.bounded[*at] || self.coefficients[*at] > 0.0)
            .collect()
    }

    /// The step to the maximum of the quadratic model, or `None` if that has none.
    ///
    /// Under the bound it guesses which coefficients end at 0, solves for the others, and swaps
    /// the wrong guesses. Swapping all at once is quick but can circle, and one at a time can't.
    fn step(&self) -> Option<DVector<f64>> {
        let (size, gradient) = (self.columns.len(), &self.at.gradient);
        let is_free =
            |at: usize| !self.bounded[at] || self.coefficients[at] > 0.0 || gradient[at] > 0.0;
        let mut is_free: Vec<bool> = (0..size).map(is_free).collect();
        let (mut fewest, mut patience) = (usize::MAX, 0);
        for _ in 0..100 + 10 * size {
            let free: Vec<usize> = (0..size).filter(|at| is_free[*at]).collect();
            let mut step =
                DVector::from_fn(
                    size,
                    |at, _| if is_free[at] { 0.0 } else { -self.coefficients[at] },
                );
            let slope = (gradient - &self.curvature * &step).select_rows(&free);
            let solved = square(&self.curvature, &free).cholesky()?.solve(&slope);
            free.iter().zip(&solved).for_each(|(at, change)| step[*at] = *change);
            let slope = gradient - &self.curvature * &step;
            let noise =
                |at: usize| 1e-13 * (self.curvature[(at, at)] * self.curvature[(0, 0)]).sqrt();
            let is_wrong = |at: &usize| match is_free[*at] {
                true => self.bounded[*at] && self.coefficients[*at] + step[*at] < 0.0,
                false => slope[*at] > noise(*at),
            };
            let wrong: Vec<usize> = (1..size).filter(is_wrong).collect();
            if wrong.is_empty() {
                return Some(step);
            }
            (fewest, patience) =
                if wrong.len() < fewest { (wrong.len(), 3) } else { (fewest, patience - 1) };
            let swapped = if patience > 0 { &wrong[..] } else { &wrong[wrong.len() - 1..] };
            swapped.iter().for_each(|at| is_free[*at] = !is_free[*at]);
        }
        None
    }

    /// Takes as much of a step as raises the likelihood.
    fn take(&mut self, step: &DVector<f64>, need: Need) -> Result<()> {
        let all: Vec<usize> = (0..self.design.gram.nrows()).collect();
        let columns = if need == Need::All { &all } else { self.columns };
        let (mut step, floor) =
            (step.clone(), self.at.log_likelihood - 1e-11 * self.at.log_likelihood.abs());
        let mut next = loop {
            let coefficients = self.spread(&(&self.coefficients + &step));
            let next = self.design.derivatives(&coefficients, columns, need != Need::Gradient)?;
            if next.log_likelihood >= floor || step.amax() < f64::EPSILON {
                break next;
            }
            step /= 3.0;
        };
        self.coefficients += &step;
        self.is_exact = need != Need::Gradient;
        match next.information.take() {
            Some(information) if need == Need::All => {
                self.curvature = square(&information, self.columns);
                let gradient = next.gradient.select_rows(self.columns);
                let (coefficients, gradient) = (
                    self.spread(&self.coefficients),
                    std::mem::replace(&mut next.gradient, gradient),
                );
                self.closing = Some(Point { coefficients, gradient, information });
            }
            Some(information) => self.curvature = information,
            None => self.improve_curvature(&step, &next),
        }
        self.at = next;
        Ok(())
    }

    /// The BFGS update, after scaling to the rows' new mean variance, which is most of the change.
    fn improve_curvature(&mut self, step: &DVector<f64>, next: &Derivatives) {
        self.curvature *= next.variance / self.at.variance;
        let (seen, predicted) = (&self.at.gradient - &next.gradient, &self.curvature * step);
        let (along_seen, along_predicted) = (seen.dot(step), predicted.dot(step));
        if along_seen > 1e-3 * along_predicted && along_predicted > 0.0 {
            self.curvature.ger(1.0 / along_seen, &seen, &seen, 1.0);
            self.curvature.ger(-1.0 / along_predicted, &predicted, &predicted, 1.0);
        }
    }

    /// Whether some change of the coefficients moves only rows that have almost no variance left.
    fn is_flat(&self) -> bool {
        square(&(&self.curvature - &self.gram * FLAT), &self.unbound()).cholesky().is_none()
    }

    /// The part of the coefficients that lies in such changes, found by inverse iteration.
    fn flattest(&self) -> DVector<f64> {
        let unbound = self.unbound();
        let (gram, mut part) =
            (square(&self.gram, &unbound), self.coefficients.select_rows(&unbound));
        if let Some(root) = (square(&self.curvature, &unbound) + &gram * FLAT).cholesky() {
            (0..3).for_each(|_| part = root.solve(&(&gram * &part)).normalize());
        }
        let mut direction = DVector::zeros(self.columns.len());
        unbound.iter().zip(&part).for_each(|(at, value)| direction[*at] = *value);
        self.spread(&direction)
    }
}
