//! How large a continuous target's sums can get, known exactly whatever the order of the rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::util::threads;

const EXPONENTS: usize = 1 << 11;

/// The rows and the whole weight of each binary exponent. A bound from the largest value alone
/// would let one far outlier take the precision of all other rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Magnitudes(BTreeMap<u16, [u64; 2]>);

impl Magnitudes {
    pub fn of(amounts: &[f64], weights: Option<&[f64]>) -> Self {
        let count = |counts: &mut Vec<[u64; 2]>, rows: std::ops::Range<usize>| {
            for row in rows {
                let weight = weights.map_or(1.0, |weights| weights[row]);
                let [rows, whole] =
                    &mut counts[(amounts[row].to_bits() >> 52) as usize % EXPONENTS];
                *rows += u64::from(weight != 0.0);
                *whole = whole.saturating_add(weight as u64);
            }
        };
        let runs = threads::runs(amounts.len(), threads::MORSEL);
        let found = |counts: Vec<[u64; 2]>| {
            Self((0..).zip(counts).filter(|(_, [rows, _])| *rows > 0).collect())
        };
        let shares = threads::fold(runs, || vec![[0; 2]; EXPONENTS], count);
        shares.into_iter().map(found).fold(Self::default(), Self::merge)
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (exponent, [rows, whole]) in other.0 {
            let own = self.0.entry(exponent).or_default();
            *own = [own[0] + rows, own[1].saturating_add(whole)];
        }
        self
    }

    /// A bound on the weighted sum of |amount|^power, where no amount counts for more than
    /// `reach`. `heaviest` is the largest sampling weight; frequencies need none.
    pub fn sum(&self, power: i32, reach: f64, heaviest: Option<f64>) -> f64 {
        let of_exponent = |(exponent, [rows, whole]): (&u16, &[u64; 2])| {
            let above = f64::from_bits(u64::from((exponent + 1).min(2046)) << 52);
            heaviest.map_or(*whole as f64, |weight| *rows as f64 * weight)
                * above.min(reach).powi(power)
        };
        self.0.iter().map(of_exponent).sum()
    }
}
