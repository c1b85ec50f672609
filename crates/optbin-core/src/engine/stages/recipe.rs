//! Makes an engine of a list of stages.

use std::sync::Arc;

use super::prebins::{Known, Prebins};
use super::{Draft, lowest};
use crate::engine::{Binner, Partition, Task};
use crate::options::{DEFAULT_CUTOFF, Trend};
use crate::summary::{Detail, Probe};
use crate::util::messages::counted;
use crate::util::{Error, ErrorKind, Finding, Result};

impl<'t> Draft<'t> {
    /// Takes intervals that begin at `starts` through `stages` and [`Draft::finish`]. Under
    /// `Monotonic` it does so in both directions and keeps the higher IV. A column of two values
    /// has nothing to choose, and skips the stages.
    ///
    /// # Errors
    /// If the task's watch has stopped the work.
    pub fn run(
        task: &'t Task,
        starts: &[usize],
        stages: impl Fn(Self) -> Self,
    ) -> Result<Partition> {
        let under = |trend: &Trend| {
            let bins = match task.atoms.len() {
                2 => Self::of_intervals(task, &[1], *trend).finish(),
                _ => stages(Self::of_intervals(task, starts, *trend)).finish(),
            };
            (-bins.iv(), bins)
        };
        let trends = match &task.options.monotonic_trend {
            Trend::Monotonic => &[Trend::Ascending, Trend::Descending],
            trend => std::slice::from_ref(trend),
        };
        let best = lowest(trends.iter().map(under)).expect("there is a trend");
        task.watch.check().map(|()| best.into_bins().into())
    }
}

/// A numerical engine that reads only what its pre-binner asks for.
///
/// ```
/// use optbin_core::stages::{Pick, costs, prebins, recipe, trend};
/// use optbin_core::{Column, Options, Settings, Study, Target, Watch};
///
/// let engine = recipe::probed(prebins::quantiles, |bins| {
///     bins.rare(Pick::First, costs::size).repair(trend::left, trend::vote).reduce(costs::loss)
/// })?;
///
/// let x: Vec<i32> = (0..1000).collect();
/// let y: Vec<bool> = x.iter().map(|x| x % 10 < if *x < 500 { 1 } else { 4 }).collect();
/// let (x, y) = (Column::from(&x), Target::binary(&y)?);
/// let options = Options { max_bins: 2, max_n_prebins: Some(10), ..Options::default() };
/// let settings = Settings::with_binner(options, x.dtype(), engine)?;
/// let binning = Study::new("x", settings, y.coding()).run(&x, &y, &Watch::default())?;
/// assert_eq!(binning.cuts(), [499.into()]);
/// # Ok::<(), optbin_core::Error>(())
/// ```
///
/// # Errors
/// Never: the type is that of [`Entry::build`](crate::engine::catalogue::Entry::build).
pub fn probed(
    prebins: impl Fn(&Task) -> Prebins + Send + Sync + 'static,
    stages: impl Fn(Draft) -> Draft + Send + Sync + 'static,
) -> Result<Arc<dyn Binner>> {
    Ok(Arc::new(Intervals { detail: Detail::Probed, prebins, stages }))
}

/// A numerical engine that reads every distinct value.
///
/// # Errors
/// As [`probed`].
pub fn distinct(
    prebins: impl Fn(&Task) -> Prebins + Send + Sync + 'static,
    stages: impl Fn(Draft) -> Draft + Send + Sync + 'static,
) -> Result<Arc<dyn Binner>> {
    Ok(Arc::new(Intervals { detail: Detail::Distinct, prebins, stages }))
}

/// A categorical engine, whose stages start from a bin for each level.
///
/// # Errors
/// As [`probed`].
pub fn levels(stages: impl Fn(Draft) -> Draft + Send + Sync + 'static) -> Result<Arc<dyn Binner>> {
    Ok(Arc::new(Groups(stages)))
}

/// Pre-bins at the time of choosing, when every probe has been answered.
///
/// # Errors
/// If some are still open, because a driver stopped before the last pass.
pub fn settled<T>(prebins: Known<T>) -> Result<T> {
    prebins
        .map_err(|_| Error::new(ErrorKind::Engine, "the engine needs another pass over the rows"))
}

struct Intervals<P, S> {
    detail: Detail,
    prebins: P,
    stages: S,
}

impl<P, S> Binner for Intervals<P, S>
where
    P: Fn(&Task) -> Prebins + Send + Sync,
    S: Fn(Draft) -> Draft + Send + Sync,
{
    fn detail(&self) -> Detail {
        self.detail
    }

    fn probes(&self, task: &Task) -> Vec<Probe> {
        match self.detail {
            Detail::Distinct => Vec::new(),
            _ => (self.prebins)(task).err().unwrap_or_default(),
        }
    }

    fn partition(&self, task: &Task) -> Result<Partition> {
        Draft::run(task, &settled((self.prebins)(task))?, &self.stages)
    }
}

struct Groups<S>(S);

impl<S: Fn(Draft) -> Draft + Send + Sync> Binner for Groups<S> {
    fn partition(&self, task: &Task) -> Result<Partition> {
        let bins = self.0(Draft::of_levels(task)).finish();
        task.watch.check()?;
        Ok(Partition {
            findings: fitted_noise(&bins).into_iter().collect(),
            ..bins.into_bins().into()
        })
    }
}

/// Says so if levels too small to measure hold many rows and were told apart all the same.
fn fitted_noise(bins: &Draft) -> Option<Finding> {
    let (task, min_count) = (bins.task, bins.task.options.min_count);
    let small = (0..task.atoms.len()).filter(|level| task.atoms.rows(*level) < min_count as f64);
    if small.clone().map(|level| task.atoms.rows(level)).sum::<f64>()
        < 2.0 * DEFAULT_CUTOFF * task.rows
    {
        return None;
    }
    let bin_of = bins.bin_of_levels();
    let first = bin_of[small.clone().next()?];
    small.clone().any(|level| bin_of[level] != first).then(|| {
        Finding::note(format!(
            "{} of under {min_count} rows are spread over the bins, so chance may inflate the IV; \
             `optimal` keeps such levels together",
            counted(small.count(), "level")
        ))
    })
}
