//! The running response against the running rows, on which the sharpest split of any range is
//! found in one vectorised scan. It only proposes cuts, so single precision will do.

use std::ops::Range;

use crate::engine::stages::Prefix;
use crate::util::simd::vectorised;

const LANES: usize = 16;

pub(super) struct Curve {
    x: Vec<f32>,
    y: Vec<f32>,
}

impl Curve {
    /// The curve of one lane: events, or the sum of a continuous target.
    pub fn new(prefix: &Prefix, lane: usize) -> Self {
        let ((weights, totals), width) = (prefix.raw(), prefix.width());
        let per_weight = 1.0 / weights[prefix.len()];
        let mean = totals[prefix.len() * width + lane] * per_weight;
        let (mut x, mut y) = (vec![0.0; weights.len() + LANES], vec![0.0; weights.len() + LANES]);
        for (((x, y), weight), totals) in
            x.iter_mut().zip(&mut y).zip(weights).zip(totals.chunks_exact(width))
        {
            (*x, *y) = (
                (weight * per_weight) as f32,
                ((totals[lane] - weight * mean) * per_weight) as f32,
            );
        }
        Self { x, y }
    }

    /// The cut among `cuts` that splits `from..to` with the largest chi-square, of those after
    /// which the rate rises (`sign` 1) or falls (-1).
    pub fn sharpest(&self, from: usize, to: usize, cuts: Range<usize>, sign: f32) -> Option<usize> {
        if cuts.is_empty() { None } else { sharpest(self, from, to, cuts, sign) }
    }
}

vectorised! {
    fn sharpest(curve: &Curve, from: usize, to: usize, cuts: Range<usize>, sign: f32) -> Option<usize> {
        let (x0, y0, x1) = (curve.x[from], curve.y[from], curve.x[to]);
        let slope = (curve.y[to] - y0) / (x1 - x0);
        let padded = cuts.start..cuts.start + cuts.len().next_multiple_of(LANES);
        let (xs, ys) = (&curve.x[padded.clone()], &curve.y[padded]);
        // A positive float orders as its bits do, so the score's low bits can carry the position,
        // and the search is one integer maximum.
        let position_bits = u32::MAX >> (cuts.len() as u32).leading_zeros();
        let (count, mut best) = (cuts.len() as u32, 0);
        for (at, (x, y)) in (0u32..).zip(xs.iter().zip(ys)) {
            let below = sign * ((x - x0) * slope - (y - y0));
            let score = below * below / ((x - x0) * (x1 - x) + 1e-20);
            let ranked = (score.to_bits() & !position_bits) | (position_bits - (at & position_bits));
            best = best.max(if (below > 0.0) & (at < count) { ranked } else { 0 });
        }
        (best > 0).then(|| cuts.start + (position_bits - (best & position_bits)) as usize)
    }
}
