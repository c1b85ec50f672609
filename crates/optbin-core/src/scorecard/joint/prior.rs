//! What is believed of a feature's atoms before their rows are seen, and what follows once they are.
//!
//! Each atom is observed with a precision h, its rows' summed variance. The prior has one scale τ²,
//! and says nothing of the atoms' common level.

use super::candidate::Candidate;
use crate::stats::critical_z;

pub(super) enum Prior {
    /// Ordered atoms follow a random walk over the normal scores of their ranks, about a straight
    /// line whose slope has the variance τ². Real effects mostly have a slope, and noise has none.
    Walk { scores: Vec<f64> },
    /// Levels lie independently about their mean.
    Apart,
}

/// The posterior under one scale.
pub(super) struct Posterior {
    pub mean: Vec<f64>,
    /// The logarithm of the chance of the observations, up to a constant that no scale changes.
    pub evidence: f64,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Prior {
    pub fn of(feature: &Candidate) -> Self {
        if !feature.binning.is_ordered() {
            return Self::Apart;
        }
        let weights = || (0..feature.atoms()).map(|atom| feature.weight(atom));
        let (total, mut below) = (weights().sum::<f64>().max(1e-300), 0.0);
        let score = |weight: f64| {
            let rank = ((below + weight / 2.0) / total).clamp(1e-4, 1.0 - 1e-4);
            below += weight;
            critical_z(2.0 * rank.min(1.0 - rank)).copysign(rank - 0.5)
        };
        Self::Walk { scores: weights().map(score).collect() }
    }

    /// The posterior, given each atom's precision and its observation times that precision.
    ///
    /// Its mean is linear in `pulls`, with the posterior covariance as the matrix.
    pub fn posterior(&self, precisions: &[f64], pulls: &[f64], scale: f64) -> Posterior {
        let mut determinant = LogProduct::default();
        let (mean, level_precision) = match self {
            Self::Apart => apart(precisions, pulls, scale, &mut determinant),
            Self::Walk { scores } => walk(scores, precisions, pulls, scale, &mut determinant),
        };
        let evidence = (dot(pulls, &mean) - determinant.ln() - level_precision.ln()) / 2.0;
        Posterior { mean, evidence }
    }
}

/// The posterior mean of independent levels, and the precision of their common level.
fn apart(
    precisions: &[f64],
    pulls: &[f64],
    scale: f64,
    determinant: &mut LogProduct,
) -> (Vec<f64>, f64) {
    let (observed, mut precision, mut pull) = (precisions.iter().zip(pulls), 1e-12, 0.0);
    for (own, own_pull) in observed.clone() {
        let kept = 1.0 / determinant.times(1.0 + own * scale);
        (precision, pull) = (precision + own * kept, pull + own_pull * kept);
    }
    let mean = observed.map(|(h, b)| (pull / precision + scale * b) / (1.0 + h * scale));
    (mean.collect(), precision)
}

/// The same for a walk. A Kalman filter goes up the atoms, and the smoother comes back down.
///
/// A second lane smooths a straight line alike. The slope is fitted to what the walk leaves of it.
fn walk(
    scores: &[f64],
    precisions: &[f64],
    pulls: &[f64],
    scale: f64,
    determinant: &mut LogProduct,
) -> (Vec<f64>, f64) {
    let (mut filtered, mut precision, mut pull) =
        (Vec::with_capacity(scores.len()), 1e-12, [0.0; 2]);
    for (at, (own, own_pull)) in precisions.iter().zip(pulls).enumerate() {
        (precision, pull) = (precision + own, [pull[0] + own_pull, pull[1] + own * scores[at]]);
        let step = scores.get(at + 1).map_or(0.0, |next| scale * (next - scores[at]).abs());
        let kept = 1.0 / determinant.times(1.0 + precision * step);
        filtered.push((kept, pull.map(|it| step * it)));
        (precision, pull) = (precision * kept, pull.map(|it| it * kept));
    }
    let (mut next, mut slope_precision, mut slope_pull) = (pull.map(|it| it / precision), 0.0, 0.0);
    for (at, (kept, lanes)) in filtered.iter_mut().enumerate().rev() {
        next = [0, 1].map(|lane| *kept * (next[lane] + lanes[lane]));
        let left = scores[at] - next[1];
        *lanes = [next[0], left];
        slope_precision += precisions[at] * scores[at] * left;
        slope_pull += pulls[at] * left;
    }
    let slope = scale * slope_pull / determinant.times(1.0 + scale * slope_precision.max(0.0));
    (filtered.iter().map(|(_, [walk, left])| walk + slope * left).collect(), precision)
}

/// A product of many factors from 1 up, which takes a logarithm only before it would overflow.
struct LogProduct {
    product: f64,
    logarithm: f64,
}

impl Default for LogProduct {
    fn default() -> Self {
        Self { product: 1.0, logarithm: 0.0 }
    }
}

impl LogProduct {
    /// Takes in a factor, and gives it back.
    fn times(&mut self, factor: f64) -> f64 {
        self.product *= factor;
        if self.product > 1e200 {
            *self = Self { product: 1.0, logarithm: self.ln() };
        }
        factor
    }

    fn ln(&self) -> f64 {
        self.logarithm + self.product.ln()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn the_posterior_is_that_of_the_full_covariance_matrix() {
        let (scores, precisions) = (vec![-1.5, -0.2, 0.1, 1.2], [3.0, 10.0, 0.5, 7.0]);
        let observed = DVector::from_vec(vec![0.4, -0.3, 1.0, 0.9]);
        let pulls: Vec<f64> = observed.iter().zip(precisions).map(|(z, h)| z * h).collect();
        let walk = DMatrix::from_fn(4, 4, |a, b| scores[a.min(b)] + 1.5 + scores[a] * scores[b]);
        for (prior, unit) in
            [(Prior::Walk { scores }, walk), (Prior::Apart, DMatrix::identity(4, 4))]
        {
            let by_matrix = |scale: f64| {
                let covariance = (&unit * scale).add_scalar(1e6);
                let noise = DMatrix::from_fn(4, 4, |a, b| f64::from(a == b) / precisions[a]);
                let root = (&covariance + noise).cholesky().unwrap();
                let solved = root.solve(&observed);
                (covariance * &solved, -(observed.dot(&solved) + root.determinant().ln()) / 2.0)
            };
            let [found, null] = [0.3, 0.0].map(|scale| prior.posterior(&precisions, &pulls, scale));
            assert!((DVector::from_vec(found.mean) - by_matrix(0.3).0).amax() < 1e-5);
            let gain = by_matrix(0.3).1 - by_matrix(0.0).1;
            assert!((found.evidence - null.evidence - gain).abs() < 1e-5);
        }
    }
}
