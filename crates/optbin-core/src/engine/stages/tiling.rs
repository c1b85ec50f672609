//! The best tiling of a grid by straight cuts, each of which goes right across what it divides.
//!
//! A rectangle's best tiling is itself, or the best of its two parts at some cut. That is exact
//! where no trend is set. Under trends, each rectangle keeps a few tilings that have them, and two
//! parts are joined only if the trend holds across their cut.

use std::ops::RangeInclusive;
use std::rc::Rc;

use smallvec::SmallVec;

use super::programme::{Segment, beats, best_count};
use crate::options::Trend;
use crate::util::{Result, Watch};

/// Under trends, the tilings that are kept for each rectangle and number of bins.
const KEPT: usize = 3;

/// The cells from `from` up to, but not including, `to` on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rectangle {
    pub from: [usize; 2],
    pub to: [usize; 2],
}

impl Rectangle {
    pub fn len(&self, axis: usize) -> usize {
        self.to[axis] - self.from[axis]
    }

    /// The same rectangle, with other ends on one axis.
    pub fn between(mut self, axis: usize, from: usize, to: usize) -> Self {
        (self.from[axis], self.to[axis]) = (from, to);
        self
    }

    /// The two parts at each cut across each axis.
    #[inline]
    fn cuts(self) -> impl Iterator<Item = (usize, [Self; 2])> {
        let across = move |axis: usize| {
            (self.from[axis] + 1..self.to[axis]).map(move |cut| {
                let [mut first, mut second] = [self; 2];
                (first.to[axis], second.from[axis]) = (cut, cut);
                (axis, [first, second])
            })
        };
        across(0).chain(across(1))
    }
}

/// Some rectangles, each with its level, and their summed score.
#[derive(Clone)]
pub(crate) struct Tiling {
    pub score: f64,
    pub tiles: Vec<(Rectangle, f64)>,
}

/// The bytes that the search of a grid of this size takes.
pub(crate) fn bytes(size: [usize; 2], bins: usize) -> usize {
    size.map(|cells| cells * (cells + 1) / 2).iter().product::<usize>() * bins * size_of::<f64>()
}

/// The best tiling of `whole` whose number of bins is in `bins`, or else is as near below as can be.
/// `segment` scores a rectangle as a bin, or refuses it. The levels follow one of `trends`,
/// which is given back too.
pub(crate) fn best_tiling(
    whole: Rectangle,
    segment: &impl Fn(Rectangle) -> Option<Segment>,
    trends: &[[Trend; 2]],
    bins: RangeInclusive<usize>,
    watch: &Watch,
) -> Result<Option<(Tiling, [Trend; 2])>> {
    let free = Free::new(whole, segment, (*bins.end()).min(whole.len(0) * whole.len(1)), watch)?;
    let mut best: Vec<Option<(Tiling, [Trend; 2])>> = vec![None; free.most];
    for &trends in trends {
        let mut search = Ordered { free: &free, segment, trends, known: Default::default(), watch };
        for (extra, best) in best.iter_mut().enumerate() {
            let found = search.tilings(whole, extra)?;
            let is_better =
                |it: &&Tiling| best.as_ref().is_none_or(|best| beats(it.score, best.0.score));
            *best = found.first().filter(is_better).map(|it| (it.clone(), trends)).or(best.take());
        }
    }
    let scores: Vec<f64> =
        best.iter().map(|it| it.as_ref().map_or(f64::NEG_INFINITY, |it| it.0.score)).collect();
    Ok(best_count(&scores, bins).and_then(|count| best.swap_remove(count - 1)))
}

/// The best score of every rectangle in 1, 2, … bins, whatever their levels.
struct Free {
    whole: Rectangle,
    most: usize,
    scores: Vec<f64>,
    /// The most bins that each rectangle can have.
    counts: Vec<u16>,
}

impl Free {
    fn new(
        whole: Rectangle,
        segment: &impl Fn(Rectangle) -> Option<Segment>,
        most: usize,
        watch: &Watch,
    ) -> Result<Self> {
        let spans = |axis: usize| {
            let (start, end) = (whole.from[axis], whole.to[axis]);
            (start + 1..=end).flat_map(move |to| (start..to).rev().map(move |from| (from, to)))
        };
        let all = spans(0).count() * spans(1).count();
        let mut table =
            Self { whole, most, scores: vec![f64::NEG_INFINITY; all * most], counts: vec![0; all] };
        let mut own = vec![0.0; most];
        for down in spans(0) {
            watch.check()?;
            for across in spans(1) {
                let rectangle = Rectangle { from: [down.0, across.0], to: [down.1, across.1] };
                // Beyond each inner side lies at least one other bin.
                let inner = (0..2).map(|axis| {
                    usize::from(rectangle.from[axis] > whole.from[axis])
                        + usize::from(rectangle.to[axis] < whole.to[axis])
                });
                let own = &mut own[..most.saturating_sub(inner.sum())];
                table.fill(rectangle, own, segment);
            }
        }
        Ok(table)
    }

    #[inline]
    fn fill(
        &mut self,
        rectangle: Rectangle,
        own: &mut [f64],
        segment: &impl Fn(Rectangle) -> Option<Segment>,
    ) {
        own.fill(f64::NEG_INFINITY);
        let Some((alone, parted)) = own.split_first_mut() else { return };
        *alone = segment(rectangle).map_or(f64::NEG_INFINITY, |it| it.score);
        if !parted.is_empty() {
            rectangle.cuts().for_each(|(_, [first, second])| {
                let second = self.of(second);
                for (extra, a) in self.of(first).iter().enumerate().take(parted.len()) {
                    for (best, b) in parted[extra..].iter_mut().zip(second) {
                        *best = if a + b > *best { a + b } else { *best };
                    }
                }
            });
        }
        let at = self.position(rectangle);
        self.counts[at] =
            own.iter().rposition(|score| score.is_finite()).map_or(0, |last| last as u16 + 1);
        self.scores[at * self.most..][..own.len()].copy_from_slice(own);
    }

    #[inline(always)]
    fn position(&self, rectangle: Rectangle) -> usize {
        let span = |axis: usize| {
            let to = rectangle.to[axis] - self.whole.from[axis];
            to * (to - 1) / 2 + rectangle.from[axis] - self.whole.from[axis]
        };
        span(0) * (self.whole.len(1) * (self.whole.len(1) + 1) / 2) + span(1)
    }

    #[inline(always)]
    fn of(&self, rectangle: Rectangle) -> &[f64] {
        let at = self.position(rectangle);
        &self.scores[at * self.most..][..usize::from(self.counts[at])]
    }
}

/// The search for tilings that have two trends. The free scores bound it, so it visits few rectangles.
struct Ordered<'o, F> {
    free: &'o Free,
    segment: &'o F,
    trends: [Trend; 2],
    known: foldhash::HashMap<(usize, usize), Rc<[Tiling]>>,
    watch: &'o Watch<'o>,
}

impl<F: Fn(Rectangle) -> Option<Segment>> Ordered<'_, F> {
    /// The best tilings of a rectangle in `extra + 1` bins, the best first.
    fn tilings(&mut self, rectangle: Rectangle, extra: usize) -> Result<Rc<[Tiling]>> {
        let key = (self.free.position(rectangle), extra);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let alone = |it: Segment| Tiling { score: it.score, tiles: vec![(rectangle, it.level)] };
        let found: Rc<[Tiling]> = match extra {
            0 => (self.segment)(rectangle).map(alone).into_iter().collect(),
            _ => self.joined(rectangle, extra)?.into(),
        };
        self.known.insert(key, found.clone());
        Ok(found)
    }

    fn joined(&mut self, rectangle: Rectangle, extra: usize) -> Result<Vec<Tiling>> {
        self.watch.check()?;
        let (free, mut ways, mut best) = (self.free, Vec::new(), Vec::<Tiling>::new());
        for (axis, parts) in rectangle.cuts() {
            for (own, first) in free.of(parts[0]).iter().enumerate().take(extra) {
                let bound = free.of(parts[1]).get(extra - 1 - own).map(|second| first + second);
                ways.extend(
                    bound.filter(|it| it.is_finite()).map(|bound| (bound, axis, parts, own)),
                );
            }
        }
        ways.sort_by(|a, b| b.0.total_cmp(&a.0));
        let kept = if self.trends == [Trend::None; 2] { 1 } else { KEPT };
        let could_enter = |best: &[Tiling], score: f64| {
            best.get(kept - 1).is_none_or(|it| beats(score, it.score))
        };
        for (bound, axis, parts, own) in ways {
            if !could_enter(&best, bound) {
                break;
            }
            for first in self.tilings(parts[0], own)?.iter() {
                for second in self.tilings(parts[1], extra - 1 - own)?.iter() {
                    let score = first.score + second.score;
                    if could_enter(&best, score) && holds(self.trends[axis], axis, [first, second])
                    {
                        let mut tiles = [&first.tiles[..], &second.tiles].concat();
                        tiles.sort_by_key(|(tile, _)| *tile);
                        if best.iter().all(|it| it.tiles != tiles) {
                            best.insert(
                                best.partition_point(|it| it.score >= score),
                                Tiling { score, tiles },
                            );
                            best.truncate(kept);
                        }
                    }
                }
            }
        }
        Ok(best)
    }
}

/// Whether each line along an axis, through two parts that follow each other, has the trend.
fn holds(trend: Trend, axis: usize, parts: [&Tiling; 2]) -> bool {
    let (other, tiles) = (1 - axis, || parts[0].tiles.iter().chain(&parts[1].tiles));
    let along = |line: usize| {
        let crossed =
            tiles().filter(|(tile, _)| (tile.from[other]..tile.to[other]).contains(&line));
        let mut crossed: SmallVec<[(usize, f64); 8]> =
            crossed.map(|(tile, level)| (tile.from[axis], *level)).collect();
        crossed.sort_unstable_by_key(|(start, _)| *start);
        trend.holds(&crossed.iter().map(|(_, level)| *level).collect::<SmallVec<[f64; 8]>>())
    };
    trend == Trend::None || tiles().all(|(tile, _)| along(tile.from[other]))
}
