//! What is believed of a feature's atoms before their rows are seen, and what follows once they are.
//!
//! Each atom is observed with a precision h, its rows' summed variance. The prior has one scale τ²,
//! and says nothing of the atoms' common level.

use super::candidate::Candidate;
use crate::stats::critical_z;

pub(super) enum Prior {
    /// Ordered atoms follow a random walk over the normal scores of their ranks.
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
        let (mut precision, mut pull) = (1e-12, 0.0);
        let observed = precisions.iter().zip(pulls);
        let mean: Vec<f64> = match self {
            Self::Apart => {
                for (own, own_pull) in observed.clone() {
                    let kept = 1.0 / determinant.times(1.0 + own * scale);
                    (precision, pull) = (precision + own * kept, pull + own_pull * kept);
                }
                observed.map(|(h, b)| (pull / precision + scale * b) / (1.0 + h * scale)).collect()
            }
            // A Kalman filter goes up the atoms, and the smoother comes back down.
            Self::Walk { scores } => {
                let mut filtered = Vec::with_capacity(scores.len());
                for (at, (own, own_pull)) in observed.enumerate() {
                    (precision, pull) = (precision + own, pull + own_pull);
                    let step =
                        scores.get(at + 1).map_or(0.0, |next| scale * (next - scores[at]).abs());
                    let kept = 1.0 / determinant.times(1.0 + precision * step);
                    filtered.push((kept, step * pull));
                    (precision, pull) = (precision * kept, pull * kept);
                }
                let (mut mean, mut next) = (vec![0.0; scores.len()], pull / precision);
                for (to, (kept, drawn)) in mean.iter_mut().zip(filtered).rev() {
                    next = kept * (next + drawn);
                    *to = next;
                }
                mean
            }
        };
        Posterior { evidence: (dot(pulls, &mean) - determinant.ln() - precision.ln()) / 2.0, mean }
    }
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
        let walk = DMatrix::from_fn(4, 4, |a, b| scores[a.min(b)] + 1.5);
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
