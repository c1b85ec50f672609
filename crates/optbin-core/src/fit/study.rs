//! The fit of one column, as a sequence of passes that any driver can run.

use super::choose::choose;
use crate::data::{Column, Value, number_text};
use crate::engine::{Settings, Task};
use crate::model::Binning;
use crate::options::Options;
use crate::summary::{Budget, Partial, Pass, Summariser, Summary};
use crate::target::{Coding, LazyTarget, Target};
use crate::util::error::fail;
use crate::util::{Result, Watch};

/// Fits one feature.
///
/// ```
/// use optbin_core::{Options, Target, fit};
///
/// let age: Vec<f64> = (0..1000).map(|row| f64::from(20 + row % 50)).collect();
/// let defaulted: Vec<bool> = (0..1000).map(|row| row / 50 < if row % 50 < 10 { 8 } else { 2 }).collect();
/// let binning = fit("age", &age, &Target::binary(&defaulted)?, &Options::default())?;
/// assert_eq!(binning.cuts(), [29.into()]);
/// # Ok::<(), optbin_core::Error>(())
/// ```
///
/// # Errors
/// If the options don't suit the column, or its length differs from the target's.
pub fn fit<'a>(
    name: &str,
    values: impl Into<Column<'a>>,
    target: &Target,
    options: &Options,
) -> Result<Binning> {
    let column = values.into();
    let settings = Settings::new(options, column.dtype(), target.coding().info.kind)
        .map_err(|error| error.in_column(name))?;
    Study::new(name, settings, target.coding()).run(&column, target, &Watch::default())
}

/// The fit of one column under checked [`Settings`]. [`Study::run`] reads the rows as often as the
/// engine needs, and gives the bins.
pub struct Study {
    name: String,
    settings: Settings,
    summariser: Summariser,
}

impl Study {
    /// A fit that has seen no rows.
    pub fn new(name: &str, settings: Settings, coding: &Coding) -> Self {
        let (options, dtype) = (settings.options(), settings.dtype());
        let words = settings.words_among_numbers();
        let sought = |value: &Value| match words.iter().position(|word| word == value) {
            Some(at) => Value::Float(number_text::stand_in(at)),
            None => value.clone(),
        };
        let specials = options
            .special_values
            .iter()
            .map(|it| it.values.iter().map(sought).collect())
            .collect();
        let summariser = Summariser::new(
            dtype.clone(),
            options.kind(dtype),
            settings.binner().detail(),
            specials,
            coding.clone(),
        );
        Self { name: name.to_owned(), settings, summariser }
    }

    /// The same fit, laid out for a table that is read in batches.
    pub(crate) fn streamed(mut self) -> Self {
        self.summariser.budget = Budget::STREAMED;
        self
    }

    /// The same fit, for an engine that wants every value of the atoms that it opens.
    pub(crate) fn gathering(mut self) -> Self {
        self.summariser.budget = Budget::GATHERING;
        self
    }

    /// What the passes so far have found.
    pub(crate) fn summary(&self) -> Option<&Summary> {
        self.summariser.summary()
    }

    /// The feature's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The options and the engine.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The pass to make next, if any. `sample` is any rows of the column: the better it stands
    /// for them all, the fewer passes follow, and the result is the same.
    #[doc(hidden)]
    pub fn next_pass(&mut self, sample: &Column) -> Option<Pass> {
        let (settings, watch) = (&self.settings, Watch::default());
        self.summariser.next(sample, |summary| match summary.atoms.len() {
            0 => Vec::new(),
            _ => settings.binner().probes(&Task::new(summary, settings.options(), &watch)),
        })
    }

    /// Takes in the counts of `pass` over all rows.
    ///
    /// # Errors
    /// If the counts don't agree with those of the passes before.
    #[doc(hidden)]
    pub fn absorb(&mut self, pass: &Pass, counts: Partial) -> Result<()> {
        self.summariser.absorb(pass, counts).map_err(|error| error.in_column(&self.name))
    }

    /// Lets the engine choose the bins.
    ///
    /// # Errors
    /// If the column can't be binned as it is, or the engine fails.
    #[doc(hidden)]
    pub fn finish(self, watch: &Watch) -> Result<Binning> {
        let binning = self
            .summariser
            .finish()
            .and_then(|summary| choose(&self.name, summary, &self.settings, watch));
        binning.map_err(|error| error.in_column(&self.name))
    }

    /// Makes every pass over a column that lies in memory, and finishes.
    ///
    /// # Errors
    /// As [`fit`], and if `watch` stops the work.
    pub fn run(mut self, column: &Column, target: &Target, watch: &Watch) -> Result<Binning> {
        self.read(column, target, watch).and_then(|()| self.finish(watch))
    }

    /// [`Study::run`] for several fits of one column. Each goes on from the last summary that
    /// suits it, and so reads only what no engine before it has asked for.
    ///
    /// # Errors
    /// As [`Study::run`].
    #[doc(hidden)]
    pub fn run_each(
        studies: Vec<Self>,
        column: &Column,
        target: &Target,
        watch: &Watch,
    ) -> Result<Vec<Binning>> {
        let mut summaries: Vec<Summariser> = Vec::new();
        let run = |mut study: Self| {
            if let Some(at) = summaries.iter().position(|it| study.summariser.go_on_from(it)) {
                summaries.remove(at);
            }
            study.read(column, target, watch)?;
            summaries.push(study.summariser.clone());
            study.finish(watch)
        };
        studies.into_iter().map(run).collect()
    }

    /// [`Study::run`], for a target that is coded only as far as the passes need.
    pub(crate) fn run_lazily(
        mut self,
        column: &Column,
        target: &LazyTarget,
        watch: &Watch,
    ) -> Result<Binning> {
        let run = |pass: &Pass, column: &Column| pass.run_lazily(column, target, watch);
        self.make_passes(column, (target.coding(), target.len()), run)?;
        self.finish(watch)
    }

    /// Makes every pass over a column that lies in memory.
    pub(crate) fn read(&mut self, column: &Column, target: &Target, watch: &Watch) -> Result<()> {
        let run = |pass: &Pass, column: &Column| pass.run(column, target, watch);
        self.make_passes(column, (target.coding(), target.len()), run)
    }

    /// What the engine would see.
    pub(crate) fn into_summary(self) -> Result<Summary> {
        self.summariser.finish().map_err(|error| error.in_column(&self.name))
    }

    /// Makes every pass over a column that lies in memory, and gives what the engine would see.
    ///
    /// # Errors
    /// As [`Study::run`].
    #[doc(hidden)]
    pub fn summarise(mut self, column: &Column, target: &Target, watch: &Watch) -> Result<Summary> {
        self.read(column, target, watch).and_then(|()| self.into_summary())
    }

    fn check(&self, column: &Column, (coding, rows): (&Coding, usize)) -> Result<()> {
        if column.dtype() != self.settings.dtype() {
            fail!(
                Type,
                "the settings are for a column of type {}, not {}",
                self.settings.dtype(),
                column.dtype()
            );
        }
        if coding != self.summariser.coding() {
            fail!(Target, "the study was made for another target");
        }
        same_length(column, rows)
    }

    /// `target` is the target's coding and its number of rows.
    fn make_passes(
        &mut self,
        column: &Column,
        target: (&Coding, usize),
        run: impl Fn(&Pass, &Column) -> Result<Partial>,
    ) -> Result<()> {
        let words = self.settings.words_among_numbers();
        let read = number_text::as_numbers(column, &words, |column| {
            self.check(column, target)?;
            while let Some(pass) = self.next_pass(column) {
                self.absorb(&pass, run(&pass, column)?)?;
            }
            Ok(())
        });
        read.map_err(|error| error.in_column(&self.name))
    }
}

pub(crate) fn same_length(column: &Column, rows: usize) -> Result<()> {
    if column.len() != rows {
        fail!(
            Data,
            "it has {} rows but the target has {rows}; give one target value per row",
            column.len()
        );
    }
    Ok(())
}
