//! One pass over a column's rows, and the mergeable result of any share of them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::buckets::BucketCounter;
use super::cells::Cells;
use super::distinct::{Batches, Gathered, Gatherer};
use super::layout::Layout;
use super::levels::{self, LevelCounter, LevelCounts};
use super::moments::{MomentCounter, Ruler};
use super::refine::{Opening, Refiner, ValueCounter};
use super::sketch::{Sketch, Sketcher};
use crate::data::keys::KeyReader;
use crate::data::{Column, DataType, Value};
use crate::target::{Blocks, LazyTarget, Target};
use crate::util::error::fail;
use crate::util::{Result, Watch, threads};

/// Counts rows for one [`Pass`].
pub trait Accumulator: Send {
    /// Counts some rows of a batch. `column` and `target` have the same length.
    ///
    /// # Errors
    /// If the rows take the column past a limit.
    fn add(&mut self, column: &Column, target: &Target, rows: Range<usize>) -> Result<()>;

    /// The counts so far.
    ///
    /// # Errors
    /// If the rows take the column past a limit.
    fn finish(self: Box<Self>) -> Result<Partial>;
}

/// What to count in one reading of a column. It can be sent to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub(super) dtype: DataType,
    pub(super) specials: Vec<Vec<Value>>,
    pub(super) width: usize,
    pub(super) step: Step,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Step {
    Levels,
    Values,
    Buckets(Layout),
    Refine(Layout, Vec<Opening>),
    Moments(Ruler, usize),
    Sketch(usize),
}

impl Pass {
    /// An accumulator that has seen no rows.
    pub fn accumulator(&self) -> Box<dyn Accumulator + '_> {
        self.accumulator_for(Batches::Many)
    }

    fn reader(&self) -> KeyReader {
        KeyReader::with_specials(&self.dtype, self.specials.iter().map(Vec::as_slice))
    }

    fn accumulator_for(&self, batches: Batches) -> Box<dyn Accumulator + '_> {
        let gatherer = Gatherer::new(self.width, batches);
        let reader = self.reader();
        match &self.step {
            Step::Levels => Box::new(LevelCounter::new(&self.dtype, self.width)),
            Step::Values => Box::new(ValueCounter::new(reader, 1 + self.specials.len(), gatherer)),
            Step::Buckets(layout) => Box::new(BucketCounter::new(layout, reader, self.width)),
            Step::Refine(layout, openings) => {
                Box::new(Refiner::new(layout, openings, &self.dtype, reader, gatherer))
            }
            Step::Moments(ruler, classes) => Box::new(MomentCounter::new(reader, *ruler, *classes)),
            Step::Sketch(k) => Box::new(Sketcher::new(reader, *k)),
        }
    }

    /// Counts all rows of a column that lies in memory, on as many threads as may be used.
    ///
    /// # Errors
    /// If the rows take the column past a limit, or `watch` stops the work.
    pub fn run(&self, column: &Column, target: &Target, watch: &Watch) -> Result<Partial> {
        let step = |state: &mut Result<Box<dyn Accumulator>>, rows| {
            if let Ok(accumulator) = state
                && let Err(error) =
                    watch.check().and_then(|()| accumulator.add(column, target, rows))
            {
                *state = Err(error);
            }
        };
        let start = || Ok(self.accumulator_for(Batches::One));
        let morsels = threads::runs(column.len(), threads::MORSEL);
        let shares = match self.step {
            // A sketch depends on order, so each morsel has its own and they merge by position.
            Step::Sketch(_) if !column.is_empty() => threads::map(morsels, |rows| {
                let mut state = start();
                step(&mut state, rows);
                state
            }),
            // One table meets the limit at a fraction of what one per thread would hold by then.
            Step::Levels if levels::may_pass_limit(column) => {
                threads::serially(|| threads::fold(morsels, start, step))
            }
            _ => threads::fold(morsels, start, step),
        };
        // The others finish at once, which is not worth waking a thread for.
        let partials: Vec<_> = match self.step {
            Step::Levels | Step::Sketch(_) => {
                threads::map(shares.into_iter(), |share| share?.finish())
            }
            _ => shares.into_iter().map(|share| share?.finish()).collect(),
        };
        let merged = partials.into_iter().reduce(|a, b| a?.merge(b?));
        merged.expect("a fold has at least one state")?.counted(Some(target))
    }

    /// As [`Pass::run`]. The first pass over buckets is most often the only one, and it can do
    /// without the whole target.
    pub(crate) fn run_lazily(
        &self,
        column: &Column,
        target: &LazyTarget,
        watch: &Watch,
    ) -> Result<Partial> {
        let (Step::Buckets(layout), true) = (&self.step, target.is_pending()) else {
            return self.run(column, target.whole(), watch);
        };
        let start =
            || (Box::new(BucketCounter::new(layout, self.reader(), self.width)), target.blocks());
        let step = |(counter, blocks): &mut (Box<BucketCounter>, Blocks), rows| {
            if watch.check().is_ok() {
                counter.add_coding(column, blocks, rows);
            }
        };
        let shares = threads::fold(threads::runs(column.len(), threads::MORSEL), start, step);
        // A watch that has stopped the work stays stopped.
        watch.check()?;
        let merged =
            shares.into_iter().map(|(counter, _)| counter.finish()).reduce(|a, b| a?.merge(b?));
        merged.expect("a fold has at least one state")
    }
}

/// The counts of one [`Pass`] over some of the rows. It can be sent to another process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partial(pub(super) Counted);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Counted {
    Levels(LevelCounts),
    /// Every bucket of the pass, empty or not, and the values that it read one by one.
    Numbers {
        buckets: Cells,
        values: Gathered,
    },
    Moments(Vec<[i128; 3]>),
    Sketch(Sketch),
}

impl Partial {
    pub(super) fn levels(counts: LevelCounts) -> Self {
        Self(Counted::Levels(counts))
    }

    pub(super) fn numbers(buckets: Cells, values: Gathered) -> Self {
        Self(Counted::Numbers { buckets, values })
    }

    pub(super) fn moments(sums: Vec<[i128; 3]>) -> Self {
        Self(Counted::Moments(sums))
    }

    /// The same counts with no entry per row, so that merged shares grow only with the values.
    pub(crate) fn compact(self) -> Result<Self> {
        self.counted(None)
    }

    fn counted(mut self, target: Option<&Target>) -> Result<Self> {
        if let Counted::Numbers { values, .. } = &mut self.0 {
            values.count_waiting(target)?;
        }
        Ok(self)
    }

    /// The counts of both sets of rows.
    ///
    /// # Errors
    /// If the two come from different passes, or together are past a limit.
    pub fn merge(self, other: Self) -> Result<Self> {
        Ok(match (self.0, other.0) {
            (Counted::Levels(a), Counted::Levels(b)) => Self::levels(a.merge(b)?),
            (
                Counted::Numbers { mut buckets, values },
                Counted::Numbers { buckets: more, values: others },
            ) => {
                buckets.add(&more);
                Self::numbers(buckets, values.merge(others)?)
            }
            (Counted::Moments(a), Counted::Moments(b)) => Self::moments(
                a.iter().zip(&b).map(|(a, b)| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]).collect(),
            ),
            (Counted::Sketch(a), Counted::Sketch(b)) => Self(Counted::Sketch(a.merge(b))),
            _ => fail!(Data, "counts of different passes can't be merged"),
        })
    }
}
