//! Fits a table wherever it lies. One that is read in batches gets the bins that it would get in
//! memory, by running passes until every column has its bins.

use super::fingerprint::Fingerprint;
use super::numbers_as_text::numbers_as_text;
use super::passes::{ColumnPass, Passes, Progress};
use super::sample::{DrawSamples, Sample};
use crate::count::{CodedTable, Table, changed};
use crate::data::{Column, Kind};
use crate::fit::{Plan, Request, Study, copy_of};
use crate::model::Model;
use crate::summary::{Detail, Partial, Pass};
use crate::target::TargetOptions;
use crate::util::error::fail;
use crate::util::limits::MAX_HELD;
use crate::util::{Error, ErrorKind, Finding, Result, SkipReason, threads};

/// The room, in distinct values, that a column's unsorted rows may take while they are gathered.
const GATHERING: u64 = 1 << 20;

impl Model {
    /// Fits every column of a table against its target, which is read as `options` asks.
    ///
    /// # Errors
    /// As [`Model::fit`], if the table has no target, or if its rows change between passes.
    pub fn fit_table(table: &Table, options: TargetOptions, mut request: Request) -> Result<Self> {
        request.options.check_limits()?;
        if table.target().is_none() {
            fail!(Target, "a fit needs the target of each row; add it to the table");
        }
        let coded = CodedTable::new(table, options)?;
        request.origin = coded.origin(&request.origin);
        request.numbers_as_text = numbers_as_text(&coded, &request)?;
        let Some(target) = coded.lazy_target() else { return in_passes(&coded, &request) };
        if table.columns.len() > 1 {
            // Columns share the whole target, and all threads write it before any needs it.
            target.whole();
        }
        let (copies, watch) = (copies(table, &request), table.watch);
        let run = |study: Study, column: &Column| study.run_lazily(column, target, watch);
        Plan::fit(
            &table.columns,
            coded.coding(),
            &request,
            |at| copies.get(at)?.clone(),
            watch,
            run,
        )
    }
}

/// For each column, the reason to skip it as a copy of a target or weights that have no name.
/// If the table has no other column, they were meant as features.
fn copies(table: &Table, request: &Request) -> Vec<Option<Finding>> {
    let roles = [(SkipReason::Target, table.target()), (SkipReason::Weights, table.weights())];
    let unnamed = roles.into_iter().filter_map(|(reason, role)| {
        role.filter(|role| role.name.is_none()).map(|role| (reason, &role.values))
    });
    let unnamed: Vec<_> = unnamed.filter(|_| !request.named && !request.keep_copies).collect();
    let found: Vec<_> = table.columns.iter().map(|(_, column)| copy_of(column, &unnamed)).collect();
    if found.iter().all(Option::is_some) { Vec::new() } else { found }
}

fn in_passes(coded: &CodedTable, request: &Request) -> Result<Model> {
    let (plan, studies) = Plan::new(&coded.table.columns, coded.coding(), request, |_| None)?;
    let required = |(_, study): (usize, Study)| {
        let is_named = request.is_named(study.name());
        (study, is_named)
    };
    let studies = studies.into_iter().map(required).collect();
    plan.finish(run_studies(coded, studies, |_, study| study.finish(coded.table.watch))?)
}

/// Makes every pass of some studies, and gives what `finish` makes of each, with its position.
/// A limit ends all work if the study's flag is set, and otherwise only that study.
pub(crate) fn run_studies<T: Send>(
    coded: &CodedTable,
    studies: Vec<(Study, bool)>,
    finish: impl Fn(usize, Study) -> Result<T> + Sync,
) -> Result<Vec<Result<T>>> {
    let names: Vec<&str> = studies.iter().map(|(study, _)| study.name()).collect();
    if let Some((columns, target)) = coded.in_memory(&names)? {
        let run = |(at, (mut study, _)): (usize, (Study, bool))| {
            study.read(&columns[at], target, coded.table.watch).and_then(|()| finish(at, study))
        };
        return Ok(threads::map_columns(studies.into_iter().enumerate(), target.len(), run));
    }
    let start = |(at, (study, required)): (usize, (Study, bool))| Open {
        at,
        study: study.streamed(),
        required,
        pass: None,
        fingerprint: None,
    };
    let mut open: Vec<Open> = studies.into_iter().enumerate().map(start).collect();
    // Numbers among words come as text, which has no keys to sample. A fit finds its way without.
    let is_sampled =
        |open: &Open| open.is_numerical() && open.study.settings().words_among_numbers().is_empty();
    let numerical = open.iter().filter(|it| is_sampled(it)).map(|it| it.study.name().to_owned());
    let draw = DrawSamples(numerical.collect());
    let samples = if draw.0.is_empty() { Vec::new() } else { coded.run(&draw, "sampling")? };
    let mut samples = samples.into_iter();
    for open in &mut open {
        let sample = is_sampled(open).then(|| samples.next()).flatten();
        open.advance(&sample.unwrap_or_default());
    }

    let (mut done, mut passes) = (Vec::new(), 0);
    while !open.is_empty() {
        let waiting = open.split_off(due(&open, coded.coding().rows));
        let features = open.iter().map(|it| it.study.name().to_owned()).collect();
        let job = Passes { features, columns: open.iter().filter_map(Open::next_pass).collect() };
        passes += 1;
        let found = coded.run(&job, &format!("pass {passes}"))?;
        open.iter().zip(&found).try_for_each(|(open, found)| open.check_same_rows(found))?;
        let steps = std::mem::take(&mut open).into_iter().zip(found);
        for step in threads::map(steps, |(open, found)| open.absorb(found, &finish)) {
            match step {
                Step::Again(unfinished) => open.push(unfinished),
                Step::Done(at, result) => done.push((at, result)),
            }
        }
        open.extend(waiting);
    }
    done.sort_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// How many of the open columns the next pass takes: all, unless they would together hold more
/// than [`MAX_HELD`] distinct values.
fn due(open: &[Open], rows: u64) -> usize {
    let mut held = 0;
    let fits = |open: &&Open| {
        let distinct = open.fingerprint.as_ref().and_then(Fingerprint::distinct);
        let room = distinct.map_or(0, |values| values + GATHERING.min(rows / 4));
        held += room;
        held <= MAX_HELD as u64 || held == room
    };
    open.iter().take_while(fits).count()
}

/// A column that needs another pass.
struct Open {
    /// Its position among the studies.
    at: usize,
    study: Study,
    required: bool,
    pass: Option<Pass>,
    /// That of its first pass.
    fingerprint: Option<Fingerprint>,
}

#[allow(clippy::large_enum_variant)]
enum Step<T> {
    Again(Open),
    Done(usize, Result<T>),
}

impl Open {
    fn is_numerical(&self) -> bool {
        let settings = self.study.settings();
        settings.options().kind(settings.dtype()) == Kind::Numerical
    }

    fn next_pass(&self) -> Option<ColumnPass> {
        let settings = self.study.settings();
        let estimates =
            settings.binner().detail() == Detail::Distinct && self.fingerprint.is_none();
        Some(ColumnPass {
            dtype: settings.dtype().clone(),
            words: settings.words_among_numbers(),
            pass: self.pass.clone()?,
            fingerprint: self.is_numerical().then(|| Fingerprint::new(estimates)),
            required: self.required,
        })
    }

    fn advance(&mut self, sample: &Sample) {
        let dtype = self.study.settings().dtype().clone();
        self.pass = sample.as_column(&dtype, |sample| self.study.next_pass(sample));
    }

    fn check_same_rows(&self, found: &Progress<Partial>) -> Result<()> {
        match (&self.fingerprint, found) {
            (Some(first), Progress::Counted(_, Some(now))) if first.sum != now.sum => {
                let how = "the values, or the outcomes beside them, differ";
                Err(changed(how).in_column(self.study.name()))
            }
            _ => Ok(()),
        }
    }

    fn absorb<T>(
        mut self,
        found: Progress<Partial>,
        finish: impl Fn(usize, Study) -> Result<T>,
    ) -> Step<T> {
        let absorbed = match (found, self.pass.take()) {
            (Progress::Counted(partial, fingerprint), Some(pass)) => {
                self.fingerprint = self.fingerprint.take().or(fingerprint);
                self.study.absorb(&pass, partial).map(|()| self.advance(&Sample::default()))
            }
            (Progress::Counted(..), None) => Ok(()),
            (Progress::OverLimit(message), _) => Err(Error::new(ErrorKind::Limit, message)),
        };
        match absorbed {
            Ok(()) if self.pass.is_some() => Step::Again(self),
            _ => Step::Done(self.at, absorbed.and_then(|()| finish(self.at, self.study))),
        }
    }
}
