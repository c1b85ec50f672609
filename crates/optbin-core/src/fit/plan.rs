//! Decides what to do with each column of a table, and gathers the results.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::request::Usage;
use super::{Request, Study};
use crate::data::{Column, DataType};
use crate::model::{Binning, Feature, Model, Skipped};
use crate::target::{Coding, Target};
use crate::util::error::fail;
use crate::util::messages::nearest;
use crate::util::{Error, ErrorKind, Finding, Result, SkipReason, Status, Watch, threads};

/// A table's columns in order, of which some wait for their [`Study`] to finish.
pub(crate) struct Plan<'r> {
    columns: Vec<Planned>,
    request: &'r Request,
}

struct Planned {
    feature: String,
    dtype: DataType,
    fate: Fate,
}

enum Fate {
    Study,
    Skip(Finding),
}

impl Model {
    /// Fits every column of a table that lies in memory.
    ///
    /// # Errors
    /// If an option is wrong or has a meaning for no column, or a column that the request names
    /// can't be binned.
    pub fn fit(
        columns: &[(String, Column)],
        target: &Target,
        request: Request,
        watch: &Watch,
    ) -> Result<Self> {
        let run = |study: Study, column: &Column| study.run(column, target, watch);
        Plan::fit(columns, target.coding(), &request, |_| None, watch, run)
    }
}

impl<'r> Plan<'r> {
    /// Fits columns that lie in memory, except those for whose position `skip` gives a reason.
    pub fn fit(
        columns: &[(String, Column)],
        coding: &Coding,
        request: &'r Request,
        skip: impl Fn(usize) -> Option<Finding>,
        watch: &Watch,
        run: impl Fn(Study, &Column) -> Result<Binning> + Sync,
    ) -> Result<Model> {
        let (plan, studies) = Self::new(columns, coding, request, skip)?;
        watch.expect(studies.len());
        let run = |(at, study): (usize, Study)| {
            let binning = run(study, &columns[at].1);
            watch.advance();
            binning
        };
        plan.finish(threads::map_columns(studies.into_iter(), coding.rows as usize, run))
    }

    /// The plan, and a study for each column to be binned, with the column's position. Only the
    /// columns' names and types are read.
    pub fn new(
        columns: &[(String, Column)],
        coding: &Coding,
        request: &'r Request,
        skip: impl Fn(usize) -> Option<Finding>,
    ) -> Result<(Self, Vec<(usize, Study)>)> {
        request.options.check_limits()?;
        let names: BTreeSet<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(name) = request.overrides.keys().find(|name| !names.contains(name.as_str())) {
            let hint = nearest(name, names);
            fail!(Option, "options are given for `{name}`, which is not among the features{hint}");
        }
        if columns.is_empty() {
            fail!(Data, "there is no column to bin beside the target; pass a frame with features");
        }
        let (mut planned, mut studies, mut usage) = (Vec::new(), Vec::new(), Usage::default());
        for (at, (name, column)) in columns.iter().enumerate() {
            let dtype = column.dtype();
            let skipped = request.reason_to_skip(name, dtype).or_else(|| skip(at));
            if skipped.is_none() {
                let settings = request.settings_for(name, dtype, coding.info.kind, &mut usage);
                let settings = settings.map_err(|error| error.in_column(name))?;
                studies.push((at, Study::new(name, settings, coding)));
            }
            let fate = skipped.map_or(Fate::Study, Fate::Skip);
            planned.push(Planned { feature: name.clone(), dtype: dtype.clone(), fate });
        }
        if !studies.is_empty() {
            usage.check(&request.options)?;
        }
        Ok((Self { columns: planned, request }, studies))
    }

    /// Builds the model from the result of each study, in their order.
    pub fn finish(self, results: Vec<Result<Binning>>) -> Result<Model> {
        let (mut results, mut features) = (results.into_iter(), Vec::new());
        for Planned { feature, dtype, fate } in self.columns {
            let finding = match fate {
                Fate::Skip(finding) => finding,
                Fate::Study => match results.next().expect("each study has a result") {
                    Ok(binning) => {
                        features.push(Feature::Binned(Arc::new(binning)));
                        continue;
                    }
                    Err(error) if self.request.is_named(&feature) => return Err(error),
                    Err(error) => as_skip(error)?,
                },
            };
            features.push(Feature::Skipped(Skipped { feature, dtype, finding }));
        }
        Model::new(self.request.origin.clone(), features)
    }
}

/// The finding for a column that the user did not name, if this error need not end the fit.
fn as_skip(error: Error) -> Result<Finding> {
    let reason = match error.kind() {
        ErrorKind::Text => SkipReason::Text,
        ErrorKind::Limit => SkipReason::Limit,
        _ => return Err(error),
    };
    Ok(Finding::new(Status::Skipped(reason), format!("skipped: {}", error.message())).warning())
}
