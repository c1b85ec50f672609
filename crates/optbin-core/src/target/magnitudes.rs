//! How large a continuous target's sums can get, known exactly whatever the order of the rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const EXPONENTS: usize = 1 << 11;
const TURNS: usize = 4;

/// The rows and the whole weight of each binary exponent. A bound from the largest value alone
/// would let one far outlier take the precision of all other rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Magnitudes(BTreeMap<u16, [u64; 2]>);

impl Magnitudes {
    /// Of at most 2^32 rows.
    pub fn of(amounts: &[f64], weights: Option<&[f64]>) -> Self {
        let exponent = |amount: &f64| (amount.to_bits() >> 52) as usize % EXPONENTS;
        let Some(weights) = weights else {
            // Most rows have one of a few exponents. In one count, each would wait for the last.
            let mut counts = [[0u32; TURNS]; EXPONENTS];
            let (runs, rest) = amounts.as_chunks::<TURNS>();
            for run in runs {
                (0..TURNS).for_each(|turn| counts[exponent(&run[turn])][turn] += 1);
            }
            rest.iter().for_each(|amount| counts[exponent(amount)][0] += 1);
            return Self::present(counts.iter().map(|turns| [turns.iter().sum::<u32>().into(); 2]));
        };
        let mut counts = [[0u64; 2]; EXPONENTS];
        for (amount, weight) in amounts.iter().zip(weights) {
            let [rows, whole] = &mut counts[exponent(amount)];
            *rows += u64::from(*weight != 0.0);
            *whole = whole.saturating_add(*weight as u64);
        }
        Self::present(counts.into_iter())
    }

    fn present(counts: impl Iterator<Item = [u64; 2]>) -> Self {
        Self((0..).zip(counts).filter(|(_, [rows, _])| *rows > 0).collect())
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
