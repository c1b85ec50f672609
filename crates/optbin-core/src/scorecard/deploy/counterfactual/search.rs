//! The exact search for one row's fewest moves, by branch and bound.
//!
//! Each open lever has a bound on what its move could gain. That bound is exact unless the lever
//! shares a pair with another open one, so the search branches only on those.

use super::levers::Lever;
use crate::scorecard::Scorecard;
use crate::util::error::fail;
use crate::util::limits::MAX_BRANCHES;
use crate::util::{Result, Watch};

/// Bounds are summed in another order than scores, so they may differ by this much.
const ROUNDING: f64 = 1e-9;

/// A row's score, its score after the moves if any will do, and where each lever moves.
type Solution = (f64, Option<f64>, Vec<Option<usize>>);

/// A lever, and the slot of one axis at each of its positions.
type Mover<'s> = (usize, &'s [usize]);

/// The most that one lever could gain, and where.
#[derive(Clone, Copy)]
struct Bound {
    lever: usize,
    position: usize,
    gain: f64,
}

pub(super) struct Search<'s> {
    card: &'s Scorecard,
    levers: &'s [Lever],
    watch: &'s Watch<'s>,
    /// Scores are multiplied by this, so that more is always safer.
    sign: f64,
    cutoff: f64,
    /// What moves each axis of each term.
    movers: Vec<[Option<Mover<'s>>; 2]>,
    /// The row's slot on each axis of each term, after the moves so far.
    slots: Vec<[usize; 2]>,
    /// Where each lever stands, where it has moved, and whether that is still to be decided.
    from: Vec<usize>,
    to: Vec<Option<usize>>,
    is_open: Vec<bool>,
    branches: usize,
}

impl<'s> Search<'s> {
    pub fn new(card: &'s Scorecard, levers: &'s [Lever], cutoff: f64, watch: &'s Watch) -> Self {
        let (sign, terms) = (card.parts().scaling.sign(), card.parts().terms.len());
        let mut movers = vec![[None; 2]; terms];
        for (at, lever) in levers.iter().enumerate() {
            for (term, axis, slots) in &lever.reads {
                movers[*term][*axis] = Some((at, &slots[..]));
            }
        }
        Self {
            card,
            levers,
            watch,
            sign,
            cutoff: card.parts().scaling.least_passing(cutoff),
            movers,
            slots: vec![[0; 2]; terms],
            from: Vec::new(),
            to: Vec::new(),
            is_open: vec![true; levers.len()],
            branches: 0,
        }
    }

    /// `slots` gives the row's slot on each axis of each term, and then on each lever.
    pub fn solve(&mut self, slots: &mut impl Iterator<Item = usize>) -> Result<Solution> {
        for (own, map) in self.slots.iter_mut().zip(self.card.totals[0].maps().terms()) {
            own[..map.axes().len()].fill_with(|| slots.next().unwrap_or(0));
        }
        let (count, score) = (self.levers.len(), self.score());
        (self.from, self.to, self.branches) = (slots.collect(), vec![None; count], 0);
        if score < self.cutoff {
            self.is_open.fill(true);
            let bounds: Vec<_> = (0..count).filter_map(|lever| self.bound(lever)).collect();
            let (start, mut best, mut most) = (self.slots.clone(), None, count);
            // Each solution bounds the next search, until there is none with fewer moves.
            while most > 0 && self.reaches(bounds.clone(), most)? {
                most = self.to.iter().flatten().count() - 1;
                let slots = std::mem::replace(&mut self.slots, start.clone());
                best = Some((slots, std::mem::replace(&mut self.to, vec![None; count])));
                self.is_open.fill(true);
            }
            if let Some(best) = best {
                (self.slots, self.to) = best;
                (0..count).for_each(|lever| self.shorten(lever));
            }
        }
        let new_score = Some(self.score()).filter(|it| *it >= self.cutoff);
        Ok((self.sign * score, new_score.map(|it| self.sign * it), std::mem::take(&mut self.to)))
    }

    fn points(&self, term: usize, slots: [usize; 2]) -> f64 {
        let slot = self.card.totals[0].maps().terms()[term].slot(|axis| slots[axis]);
        self.sign * self.card.parts().terms[term].points[slot]
    }

    /// It adds in the order of every other path, so a row that passes here passes there.
    fn score(&self) -> f64 {
        let terms = self.slots.iter().enumerate();
        terms.fold(self.sign * self.card.parts().base, |sum, (term, slots)| {
            sum + self.points(term, *slots)
        })
    }

    fn put(&mut self, lever: usize, position: usize) {
        for (term, axis, slots) in &self.levers[lever].reads {
            self.slots[*term][*axis] = slots[position];
        }
        self.to[lever] = Some(position);
    }

    /// The open lever that moves the other axis of a term.
    fn partner(&self, term: usize, axis: usize) -> Option<Mover<'s>> {
        self.movers[term][1 - axis].filter(|(lever, _)| self.is_open[*lever])
    }

    fn partners(&self, lever: usize) -> impl Iterator<Item = usize> {
        let reads = self.levers[lever].reads.iter();
        reads.filter_map(|(term, axis, _)| Some(self.partner(*term, *axis)?.0))
    }

    /// What a move gains alone, and half of the most that it could add to each partner's move.
    fn gain(&self, lever: usize, position: usize) -> f64 {
        let of_term = |(term, axis, slots): &(usize, usize, Vec<usize>)| {
            let now = self.slots[*term];
            let beside = |other: usize| {
                let (mut before, mut after) = ([other; 2], [other; 2]);
                (before[*axis], after[*axis]) = (now[*axis], slots[position]);
                self.points(*term, after) - self.points(*term, before)
            };
            let alone = beside(now[1 - axis]);
            let Some((partner, others)) = self.partner(*term, *axis) else { return alone };
            let options = others.get(self.levers[partner].options(self.from[partner]));
            let distinct = options.unwrap_or_default().chunk_by(usize::eq);
            alone.midpoint(distinct.map(|same| beside(same[0])).fold(alone, f64::max))
        };
        self.levers[lever].reads.iter().map(of_term).sum()
    }

    fn moves(&self, lever: usize) -> impl Iterator<Item = Bound> {
        let options = self.levers[lever].options(self.from[lever]);
        options.filter(move |position| *position != self.from[lever]).map(move |position| Bound {
            lever,
            position,
            gain: self.gain(lever, position),
        })
    }

    fn bound(&self, lever: usize) -> Option<Bound> {
        self.moves(lever).max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    /// The bounds of the open levers, once `decided` has moved or is known to stay.
    fn after(&self, decided: usize, bounds: &[Bound]) -> Vec<Bound> {
        let partners: Vec<usize> = self.partners(decided).collect();
        let renewed = |old: &Bound| match partners.contains(&old.lever) {
            true => self.bound(old.lever),
            false => Some(*old),
        };
        bounds.iter().filter(|it| it.lever != decided).filter_map(renewed).collect()
    }

    /// Whether at most `most` of the open levers can reach the cut-off. If so, they are moved.
    fn reaches(&mut self, mut bounds: Vec<Bound>, most: usize) -> Result<bool> {
        let lacking = self.cutoff - self.score();
        if lacking <= 0.0 || most == 0 {
            return Ok(lacking <= 0.0);
        }
        let before = (self.slots.clone(), self.to.clone(), self.is_open.clone());
        loop {
            self.count_branch()?;
            bounds.sort_by(|a, b| b.gain.total_cmp(&a.gain));
            let useful = bounds.partition_point(|it| it.gain > 0.0);
            let sum = |bounds: &[Bound]| bounds.iter().map(|it| it.gain).sum::<f64>();
            let top = &bounds[..useful.min(most)];
            if sum(top) < lacking - ROUNDING {
                break;
            }
            let sums = top.iter().scan(0.0, |sum, it| Some(std::mem::replace(sum, *sum + it.gain)));
            let needed = &top[..sums.take_while(|sum| *sum < lacking + ROUNDING).count()];
            let is_paired = |it: &Bound| self.partners(it.lever).next().is_some();
            let Some(at) = needed.iter().position(is_paired) else {
                if self.take(needed, lacking) {
                    return Ok(true);
                }
                break;
            };
            let (lever, others) = (top[at].lever, sum(&bounds[..useful.min(most)]) - top[at].gain);
            let mut moves: Vec<Bound> = self.moves(lever).collect();
            moves.sort_by(|a, b| b.gain.total_cmp(&a.gain));
            self.is_open[lever] = false;
            for it in moves.iter().take_while(|it| it.gain + others >= lacking - ROUNDING) {
                self.put(lever, it.position);
                if self.reaches(self.after(lever, &bounds), most - 1)? {
                    return Ok(true);
                }
            }
            self.slots.clone_from(&before.0);
            self.to[lever] = None;
            bounds = self.after(lever, &bounds);
        }
        (self.slots, self.to, self.is_open) = before;
        Ok(false)
    }

    /// Makes moves whose gains are exact, until the row passes.
    fn take(&mut self, moves: &[Bound], mut lacking: f64) -> bool {
        moves.iter().any(|it| {
            self.put(it.lever, it.position);
            lacking -= it.gain;
            lacking <= ROUNDING && self.score() >= self.cutoff
        })
    }

    fn count_branch(&mut self) -> Result<()> {
        self.branches += 1;
        if self.branches > MAX_BRANCHES {
            let is_joined = |movers: &&[Option<_>; 2]| movers.iter().all(Option::is_some);
            fail!(
                Limit,
                "{} pairs join the columns in `change`, and a row's exact search passed the limit of \
                 {MAX_BRANCHES} branches; let fewer of the paired columns move",
                self.movers.iter().filter(is_joined).count()
            );
        }
        self.watch.check()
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
