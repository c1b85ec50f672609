//! Nine measures of how far apart two distributions are.

use super::costs::Pair;
use super::{Draft, Part, Scale};

/// A divergence, as a term for each pair of shares and a way to total the terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Divergence {
    Hellinger,
    KullbackLeibler,
    Triangular,
    /// The symmetrised Kullback–Leibler divergence, which is the IV.
    Jeffreys,
    SymmetricChiSquare,
    JensenShannon,
    L1,
    L2,
    LInfinity,
}

impl Divergence {
    /// The words that `divergence_method` takes.
    pub const NAMES: [&str; 9] = ["he", "kl", "tr", "klj", "sc", "js", "l1", "l2", "ln"];

    /// The divergence that one of [`Divergence::NAMES`] stands for.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "he" => Self::Hellinger,
            "kl" => Self::KullbackLeibler,
            "tr" => Self::Triangular,
            "klj" => Self::Jeffreys,
            "sc" => Self::SymmetricChiSquare,
            "js" => Self::JensenShannon,
            "l1" => Self::L1,
            "l2" => Self::L2,
            "ln" => Self::LInfinity,
            _ => return None,
        })
    }

    /// The term for two shares. Only Jensen–Shannon and the norms take a share of zero.
    pub fn term(self, x: f64, y: f64) -> f64 {
        let against_mean = |z: f64| if z > 0.0 { z * (2.0 * z / (x + y)).ln() } else { 0.0 };
        match self {
            Self::Hellinger => (x.sqrt() - y.sqrt()).powi(2) / 2.0,
            Self::KullbackLeibler => x * (x / y).ln(),
            Self::Triangular => (x - y).powi(2) / (x + y),
            Self::Jeffreys => (x - y) * (x / y).ln(),
            Self::SymmetricChiSquare => (x - y).powi(2) * (x + y) / (x * y),
            Self::JensenShannon => (against_mean(x) + against_mean(y)) / 2.0,
            Self::L1 | Self::LInfinity => (x - y).abs(),
            Self::L2 => (x - y).powi(2),
        }
    }

    /// A bin's term of the divergence between events and non-events.
    pub fn of_bin(self, scale: Scale, part: &Part) -> f64 {
        let (p, q) = scale.shares(part);
        self.term(p, q)
    }

    /// The divergence between events and non-events over all bins.
    pub fn total(self, bins: &Draft) -> f64 {
        let terms = bins.parts().iter().map(|part| self.of_bin(bins.scale(), part));
        match self {
            Self::L2 => terms.sum::<f64>().sqrt(),
            Self::LInfinity => terms.fold(0.0, f64::max),
            _ => terms.sum(),
        }
    }

    /// How two bins differ in their shares of each class, so in size as well as in rate.
    pub fn between(self, Pair { scale, a, b, .. }: &Pair) -> f64 {
        let ((pa, qa), (pb, qb)) = (scale.shares(a), scale.shares(b));
        self.term(pa, pb) + self.term(qa, qb)
    }
}
