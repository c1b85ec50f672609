//! How a score does on some samples, beside the sample that it was built on.
//!
//! ```no_run
//! use optbin_core::validation::ValidationOptions;
//! use optbin_core::{Column, Scorecard, Table};
//!
//! let (age, defaulted) = ([25, 40, 61], [true, false, false]);
//! let test = Table::new(&[("age", Column::from(&age))]).with_target("y", &defaulted);
//! let card = Scorecard::load("card.json")?;
//! let validation = card.validate(&[("test", &test)], ValidationOptions::default())?;
//! for finding in validation.findings() {
//!     println!("{}: {}", finding.severity, finding.text);
//! }
//! # Ok::<(), optbin_core::Error>(())
//! ```

mod base;
mod benchmark;
mod characteristics;
pub(super) mod development;
mod findings;
mod hypotheses;
mod options;
mod passes;
mod rates;
mod reading;
mod scale;
mod scores;
mod sums;
mod tables;

pub use benchmark::{Benchmark, Swap};
pub use characteristics::{BinRates, Characteristic};
pub use findings::{Finding, Severity, model_findings};
pub use hypotheses::{Test, TestKind};
pub use options::{Edges, Score, ScoreColumn, ValidationOptions};
pub(crate) use passes::{CompareScores, CountScores, SurveyScores};
pub use rates::Rates;
pub use scale::Scale;
pub use scores::{CurvePoint, Ranking};
pub use tables::{Band, Cutoff, GradeRates, Group, Sample, Summary};

use super::Scorecard;
use crate::count::Table;
pub use crate::stats::psi::Drift;
use crate::util::Result;
use crate::util::error::fail;
use base::{Base, Layout, Rows};
use reading::Reading;

/// The name of the sample that a card was fitted on.
pub const DEVELOPMENT: &str = "development";

/// The tables and findings of one score on some samples. The first sample is the base of all
/// comparisons: a card's development sample, or else the first that is added.
#[derive(Clone, Debug)]
pub struct Validation {
    score: Score,
    options: ValidationOptions,
    scale: Option<Scale>,
    /// Which way a benchmark column runs, once a sample has shown it.
    benchmark_scale: Option<Scale>,
    base: Option<Base>,
    /// Whether the base is the sample that the card was fitted on.
    has_development: bool,
    samples: Vec<Sample>,
    warnings: Vec<String>,
}

impl Scorecard {
    /// Scores each named table, and compares it with the rows of the card's fit. A table's periods
    /// are its groups.
    ///
    /// # Errors
    /// As [`Validation::new`] and [`Validation::add`].
    pub fn validate(
        &self,
        samples: &[(&str, &Table)],
        options: ValidationOptions,
    ) -> Result<Validation> {
        let mut validation = Validation::new(Score::Card(Box::new(self.clone())), options)?;
        samples.iter().try_for_each(|(name, table)| validation.add(name, table))?;
        Ok(validation)
    }
}

impl Validation {
    /// A validation with no sample but the one that a card remembers.
    ///
    /// # Errors
    /// If the bands or cut-offs are out of range, or part the cells that a card remembers.
    pub fn new(score: Score, options: ValidationOptions) -> Result<Self> {
        let fitted = score.card().filter(|card| !card.parts().development.scores.is_empty());
        let step = fitted.map(|card| card.parts().scaling.cell_width());
        options.bands.check("bands", step)?;
        options.cutoffs.check("cutoffs", step)?;
        options.cutoff.iter().try_for_each(|it| Edges::Scores(vec![*it]).check("cutoff", step))?;
        if let Some(Scale::Points(scaling)) = score.scale() {
            scaling.check()?;
        }
        let (base, own) = fitted.map(|card| remembered(card, &options)).unzip();
        let (scale, has_development) = (score.scale(), base.is_some());
        let samples = own.into_iter().collect();
        Ok(Self {
            score,
            options,
            scale,
            benchmark_scale: None,
            base,
            has_development,
            samples,
            warnings: Vec::new(),
        })
    }

    /// Adds a sample, and each of its periods as a group. A row's outcome is unknown if its target
    /// is null, or if the table has a boolean column `inferred` that is true in it.
    ///
    /// # Errors
    /// If the table lacks a column or has one of another type, or if the base sample has no rows.
    pub fn add(&mut self, name: &str, table: &Table) -> Result<()> {
        let (coded, card) = (reading::coded(table, &self.score)?, self.score.card());
        let reading = Reading::new(&coded, &self.score, self.scale)?;
        let layout = match &self.base {
            Some(base) => base.layout.clone(),
            None => {
                // A card's bands and cut-offs are round, also if it remembers no rows.
                let (scores, scaling) = (reading.whole()?, card.map(|it| it.parts().scaling));
                let rounded = scaling.map(|it| scores.in_steps(it.cell_width()));
                Layout::new(&rounded.unwrap_or(scores), card, &self.options)
            }
        };
        let (parts, warnings) = reading.parts(Some(&layout.edges))?;
        if self.base.is_none() && parts[0].scores.cells.is_empty() {
            fail!(Data, "the data has no rows, and the first sample is the base of the bands");
        }
        let cutoffs = self.options.cutoff.map_or_else(|| layout.cutoffs.clone(), |it| vec![it]);
        let benchmarks = match &self.options.benchmark {
            Some(other) => {
                let rival = (other, &mut self.benchmark_scale);
                Benchmark::of_parts(&coded, (&reading, &parts[0].scores), rival, &cutoffs)?
            }
            None => Vec::new(),
        };
        let base = self.base.get_or_insert_with(|| Base::new(layout, &parts[0]));
        let groups = [None].into_iter().chain(reading.groups().into_iter().map(Some));
        let (first, mut benchmarks) = (self.samples.len(), benchmarks.into_iter());
        for (rows, group) in parts.iter().zip(groups) {
            let benchmark = benchmarks.next();
            if group.is_none() || !rows.scores.cells.is_empty() {
                let curve = if group.is_none() { rows.scores.curve() } else { Vec::new() };
                let mut sample =
                    Sample { group, benchmark, curve, ..base.describe(name, rows, card) };
                sample.tests = sample.run_tests(self.samples.first(), 0);
                self.samples.push(sample);
            }
        }
        tables::set_ratios(&mut self.samples[first + 1..]);
        self.scale = Some(reading.scale);
        self.warnings.extend(warnings);
        Ok(())
    }

    /// Each sample, followed by its groups.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The settings.
    pub fn options(&self) -> &ValidationOptions {
        &self.options
    }

    /// What the scores mean, once that is known.
    pub fn scale(&self) -> Option<Scale> {
        self.scale
    }

    /// A warning for each column of each sample that held unseen values.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// The rows that a card was fitted on, as the base and as a sample.
fn remembered(card: &Scorecard, options: &ValidationOptions) -> (Base, Sample) {
    let parts = card.parts();
    let scores = development::remembered(&parts.development, &parts.scaling);
    let layout = Layout::new(&scores, Some(card), options);
    let rows = Rows {
        scores: development::at_typical_scores(scores, &parts.scaling),
        bins: parts.terms.iter().map(|term| term.counts.iter().map(Into::into).collect()).collect(),
        is_sampled: parts.development.event_rows.is_some(),
    };
    let base = Base::new(layout, &rows);
    let mut sample = base.describe(DEVELOPMENT, &rows, Some(card));
    (sample.curve, sample.tests) = (rows.scores.curve(), sample.run_tests(None, 2));
    (base, sample)
}
