//! The fewest changes of bin that bring a row to a cut-off.
//!
//! The search allows one change, then two, and so on. It bounds what the remaining columns could
//! gain, and that bound is exact for a column that is in no pair, so it branches only on pairs.

mod levers;

pub use levers::Direction;

use crate::bins::{Sweep, TermMap, TermMaps};
use crate::count::Table;
use crate::scorecard::Scorecard;
use crate::util::error::fail;
use crate::util::{Result, Watch, threads};
use levers::Lever;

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
    /// If `change` is empty or names a column that the card does not read, and as [`Scorecard::score`].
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
        let solve = |rows: std::ops::Range<usize>| {
            let mut search = Search::new(self, &levers, cutoff, table.watch);
            rows.map(|row| search.solve(&mut slots.iter().map(|all| usize::from(all[row]))))
                .collect::<Result<Vec<_>>>()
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

/// A row's score, its score after the moves if any will do, and where each lever moves.
type Solution = (f64, Option<f64>, Vec<Option<usize>>);

struct Search<'s> {
    card: &'s Scorecard,
    levers: &'s [Lever],
    watch: &'s Watch<'s>,
    /// Scores are multiplied by this, so that more is always safer.
    sign: f64,
    cutoff: f64,
    /// For each axis of each term: whether a lever moves it.
    is_free: Vec<[bool; 2]>,
    /// The row's slot on each axis of each term, after the moves so far.
    slots: Vec<[usize; 2]>,
    /// Where each lever stands, and where it has moved.
    from: Vec<usize>,
    to: Vec<Option<usize>>,
}

impl<'s> Search<'s> {
    fn new(card: &'s Scorecard, levers: &'s [Lever], cutoff: f64, watch: &'s Watch) -> Self {
        let (sign, terms) = (card.parts().scaling.sign(), card.parts().terms.len());
        let mut is_free = vec![[false; 2]; terms];
        levers
            .iter()
            .flat_map(|it| &it.reads)
            .for_each(|(term, axis, _)| is_free[*term][*axis] = true);
        Self {
            card,
            levers,
            watch,
            sign,
            cutoff: card.parts().scaling.least_passing(cutoff),
            is_free,
            slots: vec![[0; 2]; terms],
            from: Vec::new(),
            to: Vec::new(),
        }
    }

    fn points(&self, term: usize, slots: [usize; 2]) -> f64 {
        self.sign
            * self.card.parts().terms[term].points
                [self.card.totals[0].maps().terms()[term].slot(|axis| slots[axis])]
    }

    /// It adds in the order of every other path, so a row that passes here passes there.
    fn score(&self) -> f64 {
        self.slots
            .iter()
            .enumerate()
            .fold(self.sign * self.card.parts().base, |sum, (term, slots)| {
                sum + self.points(term, *slots)
            })
    }

    /// `slots` gives the row's slot on each axis of each term, and then on each lever.
    fn solve(&mut self, slots: &mut impl Iterator<Item = usize>) -> Result<Solution> {
        for (own, map) in self.slots.iter_mut().zip(self.card.totals[0].maps().terms()) {
            own[..map.axes().len()].fill_with(|| slots.next().unwrap_or(0));
        }
        (self.from, self.to) = (slots.collect(), vec![None; self.levers.len()]);
        let (score, start) = (self.score(), self.slots.clone());
        let mut open: Vec<usize> = (0..self.levers.len()).collect();
        let mut passes = self.reaches(&mut open, self.levers.len())?;
        // Each solution bounds the next search, until there is none with fewer moves.
        while let Some(fewer) = self.to.iter().flatten().count().checked_sub(1).filter(|_| passes) {
            let best = (
                std::mem::replace(&mut self.slots, start.clone()),
                std::mem::replace(&mut self.to, vec![None; open.len()]),
            );
            passes = self.reaches(&mut open, fewer)?;
            if !passes {
                (self.slots, self.to) = best;
                (0..self.levers.len()).for_each(|lever| self.shorten(lever));
            }
        }
        let new_score = Some(self.score()).filter(|it| *it >= self.cutoff);
        Ok((self.sign * score, new_score.map(|it| self.sign * it), std::mem::take(&mut self.to)))
    }

    fn put(&mut self, lever: usize, position: usize) {
        self.levers[lever]
            .reads
            .iter()
            .for_each(|(term, axis, slots)| self.slots[*term][*axis] = slots[position]);
        self.to[lever] = Some(position);
    }

    /// The most that a move could gain, whatever the other column of each of its pairs then does.
    fn gain(&self, lever: usize, position: usize) -> f64 {
        let of_term = |(term, axis, slots): &(usize, usize, Vec<usize>)| {
            let (now, other) = (self.slots[*term], 1 - axis);
            let with = |other: usize| {
                self.points(
                    *term,
                    if *axis == 0 { [slots[position], other] } else { [other, slots[position]] },
                )
            };
            let choices = if self.is_free[*term][other] {
                self.card.totals[0].maps().terms()[*term].axes()[other].regular_bins()
            } else {
                0
            };
            let gain =
                (0..choices).map(with).fold(with(now[other]), f64::max) - self.points(*term, now);
            // A loss could be made good by the other column's move, which has its own bound.
            if choices > 0 { gain.max(0.0) } else { gain }
        };
        self.levers[lever].reads.iter().map(of_term).sum()
    }

    /// Whether at most `most` of the `open` levers can reach the cut-off. If so, they are moved.
    fn reaches(&mut self, open: &mut [usize], most: usize) -> Result<bool> {
        let lacking = self.cutoff - self.score();
        if lacking <= 0.0 || most == 0 {
            return Ok(lacking <= 0.0);
        }
        self.watch.check()?;
        let moves = |lever: &usize| {
            let options = self.levers[*lever]
                .options(self.from[*lever])
                .filter(|it| *it != self.from[*lever]);
            let mut moves: Vec<(f64, usize)> =
                options.map(|it| (self.gain(*lever, it), it)).collect();
            moves.sort_by(|a, b| b.0.total_cmp(&a.0));
            (moves.first().map_or(0.0, |it| it.0.max(0.0)), *lever, moves)
        };
        let mut ranked: Vec<_> = open.iter().map(moves).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        open.iter_mut().zip(&ranked).for_each(|(to, it)| *to = it.1);
        for (at, (_, lever, moves)) in ranked.iter().enumerate() {
            let others: f64 = ranked[at + 1..].iter().take(most - 1).map(|it| it.0).sum();
            let is_alone = self.levers[*lever]
                .reads
                .iter()
                .all(|(term, axis, _)| !self.is_free[*term][1 - axis]);
            let before = self.slots.clone();
            for (_, position) in moves
                .iter()
                .take(if is_alone { 1 } else { usize::MAX })
                .take_while(|it| it.0 + others >= lacking - 1e-9)
            {
                self.put(*lever, *position);
                if self.reaches(&mut open[at + 1..].to_vec(), most - 1)? {
                    return Ok(true);
                }
                self.slots.clone_from(&before);
                self.to[*lever] = None;
            }
        }
        Ok(false)
    }

    /// Takes a lever back to the nearest position that still reaches the cut-off.
    fn shorten(&mut self, lever: usize) {
        let (Some(reached), from) = (self.to[lever], self.from[lever]) else { return };
        let mut options: Vec<usize> = self.levers[lever].options(from).collect();
        options.sort_by_key(|it| it.abs_diff(from));
        let nearest = options.into_iter().find(|position| {
            self.put(lever, *position);
            self.score() >= self.cutoff
        });
        self.put(lever, nearest.unwrap_or(reached));
    }
}
