//! Features of two columns: binning a pair into rectangles, and finding the pairs that matter.

mod axes;
mod grid;
mod interaction;
mod options;
mod screen;
mod search;
mod sums;
mod update;

use std::sync::Arc;

pub(crate) use search::for_card;

use crate::count::{CodedTable, Table};
use crate::fit::Request;
use crate::model::{Binning, Feature, Model};
use crate::target::TargetKind;
use crate::util::error::fail;
use crate::util::limits::MAX_PAIRS;
use crate::util::{Finding, Result};
use grid::Grid;
use options::PairOptions;

/// Which pairs to bin.
#[derive(Clone, Debug, PartialEq)]
pub enum Pairs {
    /// These, by the names of their columns.
    Named(Vec<[String; 2]>),
    /// At most this many: those that add most, beyond chance, to their features' own effects.
    Best(usize),
}

impl Default for Pairs {
    fn default() -> Self {
        Self::Best(0)
    }
}

impl Pairs {
    /// Whether it lists the pair whose feature has this name.
    pub(crate) fn lists(&self, name: &str) -> bool {
        matches!(self, Self::Named(pairs) if pairs.iter().any(|[a, b]| pair_name([a, b]) == name))
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self::Best(0)) || matches!(self, Self::Named(pairs) if pairs.is_empty())
    }
}

/// The name of a pair's feature.
fn pair_name([first, second]: [&str; 2]) -> String {
    format!("{first}:{second}")
}

/// The binnings of each pair's columns, once their names have been checked.
fn named<'m>(
    model: &'m Model,
    pairs: &[[String; 2]],
    table: &Table,
) -> Result<Vec<[&'m Binning; 2]>> {
    if pairs.len() > MAX_PAIRS {
        fail!(
            Limit,
            "there are {} pairs, past the limit of {MAX_PAIRS}; give a number, to find the best",
            pairs.len()
        );
    }
    let checked = |(at, [a, b]): (usize, &[String; 2])| {
        let (name, both) = (pair_name([a, b]), [&**model.binning(a)?, &**model.binning(b)?]);
        if a == b {
            fail!(Option, "the pair `{name}` has one column twice; name two columns");
        }
        if pairs[..at].iter().any(|other| other.contains(a) && other.contains(b)) {
            fail!(Option, "the pair `{name}` is listed twice; list it once, in either order");
        }
        if model.binning(&name).is_ok_and(|it| it.pair().is_some()) {
            fail!(
                Option,
                "the model has the pair `{name}` already, so a card may take it; leave it out of `pairs`"
            );
        }
        if is_taken(&name, model, table) {
            fail!(
                Option,
                "the pair `{name}` would have the name of a column or a feature; rename that, or swap the two"
            );
        }
        if let Some(bad) =
            both.iter().find(|it| it.pair().is_some() || it.regular_bins().is_empty())
        {
            fail!(
                Data,
                "`{}` has no values of its own to cut; leave out the pair `{name}`",
                bad.feature()
            );
        }
        Ok(both)
    };
    pairs.iter().enumerate().map(checked).collect()
}

fn is_taken(name: &str, model: &Model, table: &Table) -> bool {
    model.features().iter().any(|it| it.name() == name)
        || table.columns.iter().any(|(own, _)| own == name)
}

impl Model {
    /// The model with pairs of its features added, each binned into the rectangles of highest IV.
    ///
    /// A pair takes the request's limits, and its `overrides` under the name `first:second`. Each
    /// column brings its own special values and explicit trend.
    ///
    /// # Errors
    /// If a pair names an unknown feature or one twice, or would have the name of a column.
    pub fn with_pairs(&self, table: &Table, pairs: &Pairs, request: &Request) -> Result<Self> {
        let coded = CodedTable::like(table, self, self.origin())?;
        let found: Vec<(_, Option<Finding>)> = match pairs {
            Pairs::Named(pairs) => {
                named(self, pairs, table)?.into_iter().map(|both| (both, None)).collect()
            }
            Pairs::Best(_) if self.target()?.kind != TargetKind::Binary => {
                fail!(
                    Option,
                    "pairs can be found only for a binary target; list them, as in pairs=[(\"a\", \"b\")]"
                )
            }
            Pairs::Best(most) => search::strongest(self, &coded, *most)?,
        };
        let settings = found.iter().map(|(both, _)| {
            let name = pair_name(both.map(Binning::feature));
            PairOptions::new(*both, &request.options, request.overrides.get(&name))
                .map_err(|it| it.in_column(&name))
        });
        let grids = Grid::all(settings.collect::<Result<_>>()?, &coded)?;
        let binned = |(grid, (_, finding)): (Grid, (_, Option<Finding>))| {
            grid.most_informative(finding, table.watch)
        };
        let binnings = crate::util::threads::map(grids.into_iter().zip(found), binned);
        let added = binnings.into_iter().map(|it| Ok(Feature::Binned(Arc::new(it?))));
        let features = self.features().iter().cloned().map(Ok).chain(added);
        Self::new(self.origin().clone(), features.collect::<Result<_>>()?)
    }
}
