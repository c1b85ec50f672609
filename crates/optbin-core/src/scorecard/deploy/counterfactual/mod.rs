//! The fewest changes of bin that bring a row to a cut-off.

mod levers;
mod search;

pub use levers::Direction;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::bins::{Sweep, TermMap, TermMaps};
use crate::count::Table;
use crate::scorecard::Scorecard;
use crate::util::error::fail;
use crate::util::{Result, threads};
use levers::Lever;
use search::Search;

/// What would bring each row to a cut-off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counterfactuals {
    /// Each row's score.
    pub scores: Vec<f64>,
    /// The fewest columns that must change: 0 if it passes already, and -1 if none would do.
    pub changes: Vec<i32>,
    /// Its score after those changes, or NaN.
    pub new_scores: Vec<f64>,
    /// For each column that may change: the labels of its bins, and the position among them that
    /// each row moves to, or -1.
    pub moves: Vec<(Vec<String>, Vec<i32>)>,
}

impl Scorecard {
    /// For each row of `table`, which lies in memory, the fewest columns that must move to another
    /// bin for its score to reach `cutoff`. Each moves no further than the others make it need to.
    ///
    /// # Errors
    /// If `change` is empty or names a column that the card does not read, if so many free columns
    /// are paired that a row's search passes its limit, and as [`Scorecard::score`].
    pub fn counterfactuals(
        &self,
        table: &Table,
        cutoff: f64,
        change: &[(impl AsRef<str>, Direction)],
    ) -> Result<(Counterfactuals, Vec<String>)> {
        if !cutoff.is_finite() || change.is_empty() {
            fail!(
                Option,
                "give a finite `cutoff`, and in `change` the features that may move, as in {{\"utilisation\": \"down\"}}"
            );
        }
        let levers = change
            .iter()
            .map(|(name, way)| Lever::new(self, name.as_ref(), *way))
            .collect::<Result<Vec<_>>>()?;
        let terms = self.totals[0].maps().terms();
        let axes = terms.iter().flat_map(TermMap::axes).chain(levers.iter().map(|it| &it.map));
        let maps: TermMaps = axes.cloned().map(TermMap::from).collect();
        let identity: Vec<Vec<u16>> =
            maps.terms().iter().map(|map| (0..map.slots() as u16).collect()).collect();
        let (slots, unseen) =
            Sweep::new(&maps, &table.pick(maps.features())?)?.collect(&identity, false);
        let mut warnings = maps.warnings(&unseen)?;
        warnings.dedup();
        let [least, most] = self.parts().score_range();
        warnings.extend((!(least..=most).contains(&cutoff)).then(|| {
            format!("`cutoff` ({cutoff}) is a score, and this card gives {least:.0} to {most:.0}")
        }));
        let has_failed = AtomicBool::new(false);
        let solve = |rows: std::ops::Range<usize>| {
            let mut search = Search::new(self, &levers, cutoff, table.watch);
            rows.take_while(|_| !has_failed.load(Relaxed))
                .map(|row| search.solve(&mut slots.iter().map(|all| usize::from(all[row]))))
                .collect::<Result<Vec<_>>>()
                .inspect_err(|_| has_failed.store(true, Relaxed))
        };
        let labels =
            |lever: &Lever| (lever.map.labels()[..lever.map.regular_bins()].to_vec(), Vec::new());
        let mut found = Counterfactuals {
            moves: levers.iter().map(labels).collect(),
            ..Counterfactuals::default()
        };
        for part in threads::map(threads::runs(slots[0].len(), 256), solve) {
            for (score, new_score, to) in part? {
                found.scores.push(score);
                found.new_scores.push(new_score.unwrap_or(f64::NAN));
                found.changes.push(new_score.map_or(-1, |_| to.iter().flatten().count() as i32));
                found
                    .moves
                    .iter_mut()
                    .zip(to)
                    .for_each(|((_, all), to)| all.push(to.map_or(-1, |it| it as i32)));
            }
        }
        Ok((found, warnings))
    }
}
