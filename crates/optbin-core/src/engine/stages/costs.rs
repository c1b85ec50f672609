//! What merging two bins costs. The lowest cost merges first.

use super::{Part, Scale};

/// Two bins that might merge.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The measure at the present number of bins.
    pub scale: Scale<'a>,
    /// The earlier bin.
    pub a: &'a Part,
    /// The later bin.
    pub b: &'a Part,
    /// Whether no bin lies between them.
    pub adjacent: bool,
}

impl<'a> Pair<'a> {
    /// Two bins side by side.
    pub fn neighbours(scale: Scale<'a>, a: &'a Part, b: &'a Part) -> Self {
        Self { scale, a, b, adjacent: true }
    }

    /// The bin that they would make.
    pub fn union(&self) -> Part {
        self.a.with(self.b)
    }

    /// A factor on a cost that lets neighbours go first when little else decides.
    pub fn nearness(&self) -> f64 {
        if self.adjacent { 0.95 } else { 1.0 }
    }
}

/// The IV that the merge loses.
pub fn loss(pair: &Pair) -> f64 {
    iv_sum(pair) - pair.scale.iv(&pair.union())
}

/// The IV that the two bins hold.
pub fn iv_sum(Pair { scale, a, b, .. }: &Pair) -> f64 {
    scale.iv(a) + scale.iv(b)
}

/// How far apart their terms of the IV are.
pub fn iv_gap(Pair { scale, a, b, .. }: &Pair) -> f64 {
    (scale.iv(a) - scale.iv(b)).abs()
}

/// How far apart their WoE is.
pub fn woe_gap(Pair { scale, a, b, .. }: &Pair) -> f64 {
    (scale.woe(a) - scale.woe(b)).abs()
}

/// How far apart their event rates are.
pub fn rate_gap(pair: &Pair) -> f64 {
    (pair.a.rate() - pair.b.rate()).abs()
}

/// Their rows.
pub fn size(pair: &Pair) -> f64 {
    pair.a.rows() + pair.b.rows()
}

/// The same for every pair, so that a bin joins its left neighbour.
pub fn leftwards(_: &Pair) -> f64 {
    0.0
}

/// The class entropy of their union, in bits per row.
pub fn entropy(pair: &Pair) -> f64 {
    bits(&pair.union().lanes) / size(pair)
}

/// The further bits that the classes take to describe once the bins are merged.
pub fn added_bits(pair: &Pair) -> f64 {
    bits(&pair.union().lanes) - bits(&pair.a.lanes) - bits(&pair.b.lanes)
}

/// Rows times class entropy.
#[inline]
pub fn bits(lanes: &[f64]) -> f64 {
    let rows: f64 = lanes.iter().sum();
    lanes.iter().filter(|count| **count > 0.0).map(|count| count * (rows / count).log2()).sum()
}
