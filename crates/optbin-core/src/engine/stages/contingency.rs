//! Costs from tests of whether two bins share an event rate.

use std::f64::consts::PI;

use statrs::function::erf::{erfc, erfc_inv};
use statrs::function::factorial::ln_binomial;

use super::costs::Pair;

/// Past this many rows the exact sum is slow, and its logarithms have lost their last digits.
const EXACT_ROWS: f64 = 1e9;
/// Tables within this factor of the observed one's probability count as equally likely.
const AS_LIKELY: f64 = 1e-7;

/// Pearson's χ² of the 2×2 table, with Yates's correction.
pub fn chi_square(pair: &Pair) -> f64 {
    let ((a, b), (c, d)) = (pair.scale.real_outcomes(pair.a), pair.scale.real_outcomes(pair.b));
    let (rows, margins) = (a + b + c + d, (a + b) * (c + d) * (a + c) * (b + d));
    let excess = ((a * d - b * c).abs() - rows / 2.0).max(0.0);
    if margins > 0.0 { rows * excess * excess / margins } else { 0.0 }
}

/// The χ² that chance exceeds with the given probability, on one degree of freedom.
pub fn critical_chi_square(level: f64) -> f64 {
    2.0 * erfc_inv(level).powi(2)
}

/// Minus the logarithm of Fisher's two-sided p-value. Effective rows are rounded.
pub fn fisher(pair: &Pair) -> f64 {
    let ((a, b), (c, d)) = (pair.scale.real_outcomes(pair.a), pair.scale.real_outcomes(pair.b));
    if a + b + c + d > EXACT_ROWS {
        let half = chi_square(pair) / 2.0;
        return if half < 500.0 { -erfc(half.sqrt()).ln() } else { half + (PI * half).ln() / 2.0 };
    }
    let [a, b, c, d] = [a, b, c, d].map(|count| count.round() as u64);
    // Put the observed table below the mode; the same law read by non-events is its mirror image.
    let [a, b, c, d] = if a * d > b * c { [b, a, d, c] } else { [a, b, c, d] };
    let law = Hypergeometric { drawn: a + b, left: c + d, marked: a + c };
    let (mode, observed) = (law.mode(), law.ln_probability(a));
    let is_likelier = |count| law.ln_probability(count) > observed + AS_LIKELY;
    if !is_likelier(mode) {
        return 0.0;
    }
    let (mut inside, mut beyond) = (mode, law.drawn.min(law.marked) + 1);
    while beyond - inside > 1 {
        let middle = inside.midpoint(beyond);
        *if is_likelier(middle) { &mut inside } else { &mut beyond } = middle;
    }
    let mirror = Hypergeometric { marked: b + d, ..law };
    let upper = match beyond <= law.drawn.min(law.marked) {
        true => (law.ln_probability(beyond) - observed).exp() * mirror.tail(law.drawn - beyond),
        false => 0.0,
    };
    (-observed - (law.tail(a) + upper).ln()).max(0.0)
}

/// The law of the marked rows among those drawn.
#[derive(Clone, Copy)]
struct Hypergeometric {
    drawn: u64,
    left: u64,
    marked: u64,
}

impl Hypergeometric {
    fn mode(self) -> u64 {
        (self.drawn + 1) * (self.marked + 1) / (self.drawn + self.left + 2)
    }

    fn ln_probability(self, count: u64) -> f64 {
        ln_binomial(self.drawn, count) + ln_binomial(self.left, self.marked - count)
            - ln_binomial(self.drawn + self.left, self.marked)
    }

    /// The probability of `count` or fewer, as a multiple of that of `count`.
    fn tail(self, count: u64) -> f64 {
        let (mut sum, mut term) = (1.0, 1.0);
        for count in (self.marked.saturating_sub(self.left) + 1..=count).rev() {
            term *= (count * (self.left + count - self.marked)) as f64
                / ((self.drawn - count + 1) * (self.marked - count + 1)) as f64;
            sum += term;
            if term < 1e-14 * sum {
                break;
            }
        }
        sum
    }
}
