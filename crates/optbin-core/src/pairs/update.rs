//! Searches one feature or pair of a model again, or adds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::grid::Grid;
use super::options::PairOptions;
use super::{named, pair_name};
use crate::analysis::logged;
use crate::count::{CodedTable, Table};
use crate::data::{Kind, shown};
use crate::fit::Request;
use crate::model::{Action, Binning, Feature, Model, Record};
use crate::options::Options;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::all_of;

impl Model {
    /// Searches the bins of one column, or of a pair of two, again; or adds them. All other bins stay.
    ///
    /// `given` has options by the names that [`Options::set`] takes. For the rest, a feature that
    /// has bins keeps its own.
    ///
    /// # Errors
    /// As [`Model::fit_table`] and [`Model::with_pairs`].
    pub fn update(
        &self,
        columns: &[&str],
        table: &Table,
        given: BTreeMap<String, Json>,
        reason: Option<&str>,
    ) -> Result<Self> {
        let settings = all_of(given.iter().map(|(name, value)| format!("{name}={}", shown(value))));
        let found = match *columns {
            [name] => self.searched(name, table, given)?,
            [first, second] => self.searched_pair([first, second], table, given)?,
            _ => fail!(Option, "a feature is one column or a pair of them, not {}", columns.len()),
        };
        let before = self.binning(found.feature()).ok().map(|it| &**it);
        let change = if before.is_some() { "searched again" } else { "added" }.to_owned();
        let change = if settings.is_empty() { change } else { format!("{change} with {settings}") };
        let record = Record {
            edits: before.map_or(Vec::new(), |it| it.edits().to_vec()),
            ..found.record().clone()
        };
        self.replacing([logged(before, record, Action::Update, change, reason)?])
    }

    fn searched(
        &self,
        name: &str,
        table: &Table,
        given: BTreeMap<String, Json>,
    ) -> Result<Binning> {
        let mut options =
            self.binning(name).map_or_else(|_| Options::default(), |it| it.options().clone());
        if options.algorithm == "manual"
            || options.is_imported()
            || given.get("algorithm").is_some_and(|new| *new != options.algorithm)
        {
            (options.algorithm, options.max_n_prebins) = (Options::default().algorithm, None);
            options.params.clear();
        }
        options.constraints.strict.take_if(|_| table.periods().is_none());
        let overrides = [(name.to_owned(), given)].into();
        let request = Request { options, overrides, named: true, ..Request::default() };
        let (column, target) = (table.pick(&[name])?.remove(0), self.target()?);
        let alone = Table { columns: vec![(name.to_owned(), column)], ..table.clone() };
        let how = target.options(table.weight_type.unwrap_or(self.origin().weight_type));
        let mut record = Self::fit_table(&alone, how, request)?.binning(name)?.record().clone();
        // Other rows may put the centre of a continuous target elsewhere.
        let shift = std::mem::replace(&mut record.target.centre, target.centre) - target.centre;
        let credible = record.credibility.iter_mut().flat_map(|it| &mut it.counts);
        let reserved = record.reserved.iter_mut().map(|entry| &mut entry.counts);
        record
            .regular
            .iter_mut()
            .chain(credible)
            .chain(reserved)
            .for_each(|counts| counts.recentre(shift));
        Binning::assemble(record)
    }

    fn searched_pair(
        &self,
        columns: [&str; 2],
        table: &Table,
        mut given: BTreeMap<String, Json>,
    ) -> Result<Binning> {
        let before = self.binning(&pair_name(columns)).ok().filter(|it| it.pair().is_some());
        let axes = before.and_then(|it| it.record().axes.as_deref());
        let single = |(at, name): (usize, &str)| match (self.binning(name), axes) {
            (Ok(binning), _) => Ok(Feature::Binned(binning.clone())),
            (Err(_), axes) => {
                let of_axis = axes.into_iter().flat_map(|axes| {
                    let specials = axes[at].specials.iter().map(|it| {
                        let values = it
                            .values
                            .iter()
                            .map(|value| json!(value))
                            .chain(it.missing.then_some(Json::Null));
                        json!({ "name": it.name, "values": values.collect::<Vec<_>>() })
                    });
                    [
                        ("special_values", specials.collect()),
                        ("categorical", json!(axes[at].rule.kind() == Kind::Categorical)),
                    ]
                });
                let own = of_axis.map(|(option, value)| (option.to_owned(), value)).collect();
                Ok(Feature::Binned(Arc::new(self.searched(name, table, own)?)))
            }
        };
        let mut singles: Vec<Feature> =
            columns.into_iter().enumerate().map(single).collect::<Result<_>>()?;
        singles.dedup();
        let taken =
            self.features().iter().filter(|it| before.is_none() && it.name() == pair_name(columns));
        let singles =
            Self::new(self.origin().clone(), singles.into_iter().chain(taken.cloned()).collect())?;
        let both = named(&singles, &[columns.map(str::to_owned)], table)?.remove(0);
        if let (Some(before), Some(axes)) = (before, axes) {
            given
                .entry("monotonic_trend".to_owned())
                .or_insert(json!(axes.each_ref().map(|it| it.trend)));
            given
                .entry("max_n_prebins".to_owned())
                .or_insert(json!(before.options().max_n_prebins));
        }
        let options =
            PairOptions::new(both, before.map_or(both[0], |it| it).options(), Some(&given));
        let options = options.map_err(|error| error.in_column(&pair_name(columns)))?;
        let coded = CodedTable::like(table, self, self.origin())?;
        Grid::all(vec![options], &coded)?.remove(0).most_informative(None, table.watch)
    }
}
