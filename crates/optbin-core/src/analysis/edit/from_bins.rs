//! A model of bins that the user gives. No engine runs: the rows are only counted.

use std::sync::Arc;

use super::logged;
use super::rule::{GivenBins, refuse_omitted};
use crate::bins::Rule;
use crate::count::{CodedTable, Recount, Table};
use crate::data::Kind;
use crate::fit::misread::lookalike_levels;
use crate::fit::{Plan, Request, Study};
use crate::model::{Action, Feature, Model};
use crate::options::Options;
use crate::target::TargetOptions;
use crate::util::Result;
use crate::util::error::fail;

impl Model {
    /// A model with the given rule for each column of `table`, in their order.
    ///
    /// The request's limits move no cut; each feature's first edit says which of them are broken.
    ///
    /// # Errors
    /// If there is not one rule per column, an option is wrong, and as [`Model::rebin`].
    pub fn from_bins(
        table: &Table,
        rules: Vec<Rule>,
        options: TargetOptions,
        mut request: Request,
        reason: Option<&str>,
    ) -> Result<Self> {
        if table.target().is_none() || rules.len() != table.columns.len() {
            fail!(
                Data,
                "given bins need a table with a target, and one rule for each of its columns"
            );
        }
        request.named = true;
        for ((name, column), rule) in table.columns.iter().zip(&rules) {
            if rule.kind() == Kind::Numerical
                && !request.special_words(name, column.dtype()).is_empty()
            {
                request.numbers_as_text.insert(name.clone());
            } else if rule.kind() == Kind::Categorical {
                let own = request.overrides.entry(name.clone()).or_default();
                own.insert("categorical".to_owned(), true.into());
            }
        }
        let coded = CodedTable::new(table, options)?;
        let origin = coded.origin(&request.origin);
        // The plan settles each column's options, and its studies are never run.
        let (_, studies) = Plan::new(&table.columns, coded.coding(), &request, |_| None)?;
        let given = |((_, study), rule): (&(usize, Study), Rule)| {
            let (name, settings) = (study.name(), study.settings());
            let options = Options { algorithm: "manual".to_owned(), ..settings.options().clone() };
            GivenBins::new(name, settings.dtype(), &options, rule)
                .map_err(|error| error.in_column(name))
        };
        let bins = studies.iter().zip(rules).map(given).collect::<Result<Vec<_>>>()?;
        let maps: Vec<_> = bins.iter().map(|bins| bins.map.clone()).collect();
        let recount = Recount::new(&coded, maps.clone(), None)?;
        let feature = |(at, bins): (usize, &GivenBins)| {
            let binning =
                refuse_omitted(recount.unseen(at).values.iter().flatten()).and_then(|()| {
                    let mut record =
                        bins.record(&recount.info, &recount.coding.periods, recount.slots(at));
                    record.tidy_reserved();
                    record.findings.extend(lookalike_levels(&record.rule.groups().concat()));
                    logged(None, record, Action::Given, bins.described(), reason)
                });
            Ok(Feature::Binned(Arc::new(
                binning.map_err(|error| error.in_column(bins.map.feature()))?,
            )))
        };
        Self::new(origin, bins.iter().enumerate().map(feature).collect::<Result<_>>()?)
    }
}
