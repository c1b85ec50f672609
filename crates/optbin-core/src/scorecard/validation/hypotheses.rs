//! The tests of one sample as a whole.

use super::Sample;
use super::rates::Z_95;
use super::sums::ratio;
use crate::stats::psi::chi_squared_p;
use crate::stats::{two_sided_p, upper_tail};
use crate::util::choices;

choices! {
    /// What a [`Test`] asks.
    TestKind {
        /// Whether the Gini has fallen below the base sample's, which is taken as given.
        #[default]
        GiniChange = "gini_change",
        /// Whether the Gini differs from the benchmark's on the same rows.
        Benchmark = "benchmark",
        /// Whether the event rate is above the expected one, by Jeffreys' test.
        Jeffreys = "jeffreys",
        /// The same, by the exact binomial test.
        Binomial = "binomial",
        /// Whether the bands' rates are the expected ones.
        HosmerLemeshow = "hosmer_lemeshow",
        /// Whether the bands' shares have moved.
        Psi = "psi",
        /// How far the rows crowd into few grades: the HHI, and the coefficient of variation.
        Concentration = "concentration",
    }
}

/// One test of one sample.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    /// What it asks.
    pub kind: TestKind,
    /// The size of the effect.
    pub estimate: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<[f64; 2]>,
    /// The test's statistic.
    pub statistic: Option<f64>,
    /// Its p-value.
    pub p_value: Option<f64>,
}

impl Sample {
    /// One of its tests, if it has what that needs.
    pub fn test(&self, kind: TestKind) -> Option<&Test> {
        self.tests.iter().find(|test| test.kind == kind)
    }

    /// `base` is `None` for the base sample itself. `fitted` is the number of parameters that fit
    /// the bands' rates to these very rows.
    pub(super) fn run_tests(&self, base: Option<&Self>, fitted: usize) -> Vec<Test> {
        let rates = &self.summary.rates;
        let of_rate = |kind, p_value: Option<f64>| {
            let (rate, expected) = (rates.event_rate?, rates.expected_rate?);
            let interval = rates.interval().map(|ends| ends.map(|end| end - expected));
            Some(Test { kind, estimate: Some(rate - expected), interval, statistic: None, p_value })
        };
        let psi = self.summary.drift.filter(|_| base.is_some()).map(|drift| Test {
            kind: TestKind::Psi,
            estimate: Some(drift.psi),
            interval: None,
            statistic: Some(drift.statistic),
            p_value: Some(drift.p_value),
        });
        let tests = [
            base.and_then(|base| self.gini_change(base)),
            self.against_benchmark(),
            of_rate(TestKind::Jeffreys, rates.jeffreys_p()),
            of_rate(TestKind::Binomial, rates.binomial_p()),
            self.hosmer_lemeshow(fitted),
            psi,
            self.concentration(),
        ];
        tests.into_iter().flatten().collect()
    }

    fn gini_change(&self, base: &Self) -> Option<Test> {
        let (now, before) = (self.summary.ranking?, base.summary.ranking?);
        let statistic = now.std_error.and_then(|error| ratio(before.gini - now.gini, error));
        Some(Test {
            kind: TestKind::GiniChange,
            estimate: Some(now.gini - before.gini),
            interval: now.interval().map(|ends| ends.map(|end| end - before.gini)),
            statistic,
            p_value: statistic.map(upper_tail),
        })
    }

    fn against_benchmark(&self) -> Option<Test> {
        let benchmark = self.benchmark.as_ref()?;
        let gain = self.summary.ranking?.gini - benchmark.ranking?.gini;
        let error = benchmark.paired_error?;
        // Two scores that put the rows in the same order differ by nothing.
        let statistic = ratio(gain, error).or((gain.abs() < 1e-12).then_some(0.0));
        Some(Test {
            kind: TestKind::Benchmark,
            estimate: Some(gain),
            interval: Some([gain - Z_95 * error, gain + Z_95 * error]),
            statistic,
            p_value: statistic.map(two_sided_p),
        })
    }

    fn hosmer_lemeshow(&self, fitted: usize) -> Option<Test> {
        let squares: Vec<f64> =
            self.bands.iter().filter_map(|it| Some(it.rates.z()?.powi(2))).collect();
        let degrees = squares.len().checked_sub(fitted).filter(|degrees| *degrees > 0)?;
        let statistic = squares.iter().sum();
        Some(Test {
            kind: TestKind::HosmerLemeshow,
            statistic: Some(statistic),
            p_value: Some(chi_squared_p(statistic, degrees)),
            ..Test::default()
        })
    }

    fn concentration(&self) -> Option<Test> {
        let index: f64 = self.grades.iter().map(|it| Some(it.share?.powi(2))).sum::<Option<_>>()?;
        let variation = (self.grades.len() as f64 * index - 1.0).max(0.0).sqrt();
        Some(Test {
            kind: TestKind::Concentration,
            estimate: Some(index),
            statistic: Some(variation),
            ..Test::default()
        })
    }
}
