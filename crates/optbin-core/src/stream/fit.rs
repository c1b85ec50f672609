//! Decides which job comes next, until every column has its bins.

use std::collections::HashMap;

use super::job::{Counted, Job, Order, PastLimit, Share, Work};
use super::sample::Sample;
use super::trace::Trace;
use super::{changed, same_outcomes};
use crate::error::fail;
use crate::limits::MAX_HELD;
use crate::model::Plan;
use crate::summary::Pass;
use crate::target::{Coding, Survey};
use crate::{
    Binning, DataType, Detail, Kind, Model, Request, Result, Study, TargetOptions, Watch, threads,
};

/// The room, in distinct values, that a column's unsorted rows may take while they are gathered.
const GATHERING: u64 = 1 << 20;

/// The fit of a table that is read in batches. See the [module](super) for its use.
pub struct StreamFit {
    schema: Vec<(String, DataType)>,
    request: Request,
    target: TargetOptions,
    surveyed: Option<Surveyed>,
}

struct Surveyed {
    survey: Survey,
    coding: Coding,
    plan: Plan,
    /// The numerical columns, until they have been sampled.
    unsampled: Vec<(String, DataType)>,
    /// The columns that need another pass, in the table's order.
    open: Vec<Open>,
    /// The other columns, each with its position.
    done: Vec<(usize, Result<Binning>)>,
}

struct Open {
    at: usize,
    study: Study,
    required: bool,
    pass: Option<Pass>,
    /// What the first pass left.
    trace: Option<Trace>,
}

impl StreamFit {
    /// A fit of the features in `schema` that has read nothing.
    ///
    /// # Errors
    /// If the limits in the request contradict each other.
    pub fn new(
        schema: Vec<(String, DataType)>,
        request: Request,
        target: TargetOptions,
    ) -> Result<Self> {
        request.options.check_limits()?;
        Ok(Self { schema, request, target, surveyed: None })
    }

    /// The number of rows, once the first job has counted them.
    pub fn rows(&self) -> Option<u64> {
        self.surveyed.as_ref().map(|state| state.coding.rows)
    }

    /// The job to run next, if any.
    pub fn next_job(&self) -> Option<Job> {
        let (features, work) = match &self.surveyed {
            None => (Vec::new(), Work::Survey),
            Some(state) if !state.unsampled.is_empty() => (state.unsampled.clone(), Work::Sample),
            Some(state) if state.open.is_empty() => return None,
            Some(state) => {
                let due = &state.open[..state.due()];
                let (survey, coding) = (Box::new(state.survey.clone()), state.coding.clone());
                let orders = due.iter().filter_map(Open::order).collect();
                let features = due.iter().map(|open| self.schema[open.at].clone()).collect();
                (features, Work::Count { survey, coding, orders })
            }
        };
        Some(Job { target: self.target.clone(), features, work })
    }

    /// Takes in what the latest job found in all rows, and bins the columns that need no more.
    ///
    /// # Errors
    /// If the target or an option can't be used, or the rows are not those of the jobs before.
    pub fn absorb(&mut self, job: &Job, share: Share, watch: &Watch) -> Result<()> {
        match (&job.work, &mut self.surveyed) {
            (Work::Survey, None) => self.surveyed = Some(self.plan(share.survey)?),
            (Work::Sample, Some(state)) if !state.unsampled.is_empty() => {
                state.start(job.features().zip(share.samples).collect());
            }
            (Work::Count { .. }, Some(state)) if share.columns.len() == state.due() => {
                state.absorb(share, watch)?;
            }
            _ => fail!(Data, "these counts are not of the pass that was asked for"),
        }
        watch.check()
    }

    /// The model.
    ///
    /// # Errors
    /// If a job is still to be run, or as [`Plan::finish`].
    pub fn finish(self) -> Result<Model> {
        match self.surveyed {
            Some(Surveyed { plan, open, mut done, .. }) if open.is_empty() => {
                done.sort_by_key(|(at, _)| *at);
                plan.finish(done.into_iter().map(|(_, result)| result).collect())
            }
            _ => fail!(Data, "the fit needs another pass over the rows"),
        }
    }

    fn plan(&self, survey: Survey) -> Result<Surveyed> {
        let coding = survey.coding(&self.target)?;
        let (plan, studies) = Plan::new(self.schema.clone(), &coding, self.request.clone())?;
        let open = studies.into_iter().map(|(at, study)| {
            let required = self.request.is_named(study.name());
            Open { at, study: study.streamed(), required, pass: None, trace: None }
        });
        let open: Vec<Open> = open.collect();
        let numerical = open.iter().filter(|open| open.is_numerical());
        let unsampled = numerical.map(|open| self.schema[open.at].clone()).collect();
        let mut state = Surveyed { survey, coding, plan, unsampled, open, done: Vec::new() };
        if state.unsampled.is_empty() {
            state.start(HashMap::new());
        }
        Ok(state)
    }
}

impl Surveyed {
    fn start(&mut self, mut samples: HashMap<&str, Sample>) {
        self.unsampled.clear();
        for open in &mut self.open {
            open.advance(&samples.remove(open.study.name()).unwrap_or_default());
        }
    }

    /// How many of the open columns the next pass takes: all, unless they would together hold
    /// more than [`MAX_HELD`] distinct values.
    fn due(&self) -> usize {
        let mut held = 0;
        let fits = |open: &&Open| {
            let distinct = open.trace.as_ref().and_then(Trace::distinct);
            let room = distinct.map_or(0, |values| values + GATHERING.min(self.coding.rows / 4));
            held += room;
            held <= MAX_HELD as u64 || held == room
        };
        self.open.iter().take_while(fits).count()
    }

    fn absorb(&mut self, share: Share, watch: &Watch) -> Result<()> {
        // Reading may have stopped early if no column was left to count.
        if share.columns.iter().any(|column| column.is_ok()) {
            self.check(&share)?;
        }
        let waiting = self.open.split_off(share.columns.len());
        let due = std::mem::take(&mut self.open).into_iter().zip(share.columns);
        let steps = threads::map(due, |(mut open, counted)| {
            match counted.map_err(PastLimit::into_error).and_then(|counted| open.absorb(counted)) {
                Ok(()) if open.pass.is_some() => (Some(open), None),
                result => (None, Some((open.at, result.and_then(|()| open.study.finish(watch))))),
            }
        });
        for (open, done) in steps {
            self.open.extend(open);
            self.done.extend(done);
        }
        self.open.extend(waiting);
        Ok(())
    }

    /// Refuses counts of other rows than the passes before have read.
    fn check(&self, share: &Share) -> Result<()> {
        same_outcomes(&self.survey, &share.survey)?;
        for (open, counted) in self.open.iter().zip(&share.columns) {
            if let (Some(first), Ok(Counted { trace: Some(now), .. })) = (&open.trace, counted)
                && first.fingerprint != now.fingerprint
            {
                let how = "the values, or the outcomes beside them, differ";
                return Err(changed(how).in_column(open.study.name()));
            }
        }
        Ok(())
    }
}

impl Open {
    fn is_numerical(&self) -> bool {
        let settings = self.study.settings();
        settings.options().kind(settings.dtype()) == Kind::Numerical
    }

    fn order(&self) -> Option<Order> {
        let holds_values = self.study.settings().binner().detail() == Detail::Distinct;
        let trace = self.is_numerical().then(|| Trace::new(holds_values && self.trace.is_none()));
        Some(Order { pass: self.pass.clone()?, trace, required: self.required })
    }

    fn advance(&mut self, sample: &Sample) {
        let dtype = self.study.settings().dtype().clone();
        self.pass = sample.as_column(&dtype, |sample| self.study.next_pass(sample));
    }

    fn absorb(&mut self, Counted { partial, trace }: Counted) -> Result<()> {
        if let Some(pass) = &self.pass {
            self.study.absorb(pass, partial)?;
        }
        self.trace = self.trace.take().or(trace);
        self.advance(&Sample::default());
        Ok(())
    }
}
