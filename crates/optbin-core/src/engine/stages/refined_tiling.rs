//! A good tiling of a grid that is too fine for the exact search to be quick.
//!
//! Each round is the exact search on a few of the grid's lines. Those include the lines of the best
//! tiling so far, so no round loses, and the lines that promise most from there.

use std::ops::RangeInclusive;

use super::programme::{Segment, beats};
use super::tiling::{Rectangle, Tiling, best_tiling};
use crate::options::Trend;
use crate::util::{Result, Watch};

/// The cells along each axis in one round, unless the tiling so far needs more.
const CELLS: usize = 9;
/// A grid of at most this many cells is searched whole.
const EXACT_CELLS: usize = 144;
const ROUNDS: usize = 8;

/// A line across an axis, with the gain that it promises.
type Offer = (f64, usize);

/// As [`best_tiling`], but exact only on a small grid.
pub(crate) fn refined_tiling(
    whole: Rectangle,
    segment: &impl Fn(Rectangle) -> Option<Segment>,
    trends: &[[Trend; 2]],
    bins: RangeInclusive<usize>,
    watch: &Watch,
) -> Result<Option<(Tiling, [Trend; 2])>> {
    if whole.len(0) * whole.len(1) <= EXACT_CELLS {
        return best_tiling(whole, segment, trends, bins, watch);
    }
    let score = |tile| segment(tile).map_or(f64::NEG_INFINITY, |it| it.score);
    let on = |lines: [Vec<usize>; 2]| {
        let fine = |Rectangle { from, to }| Rectangle {
            from: [0, 1].map(|axis| lines[axis][from[axis]]),
            to: [0, 1].map(|axis| lines[axis][to[axis]]),
        };
        let coarse = Rectangle { from: [0, 0], to: lines.each_ref().map(|it| it.len() - 1) };
        let mut found = best_tiling(coarse, &|it| segment(fine(it)), trends, bins.clone(), watch)?;
        found.iter_mut().flat_map(|it| &mut it.0.tiles).for_each(|(tile, _)| *tile = fine(*tile));
        Result::Ok(found)
    };
    let cells = CELLS.max(bins.end() + 1).min(2 * CELLS);
    let own = [0, 1].map(|axis| alone(whole, axis, cells, &score));
    let Some(mut best) = on(own)? else {
        // Constraints that so few lines can't meet may still be met on others.
        return best_tiling(whole, segment, trends, bins, watch);
    };
    for _ in 0..ROUNDS {
        let tiles: Vec<Rectangle> = best.0.tiles.iter().map(|(tile, _)| *tile).collect();
        match on([0, 1].map(|axis| next_lines(&tiles, axis, cells, &score)))? {
            Some(found) if beats(found.0.score, best.0.score) => best = found,
            _ => break,
        }
    }
    Ok(Some(best))
}

/// The lines that part one axis best on its own, taken greedily, and then those that halve the
/// widest parts.
fn alone(
    whole: Rectangle,
    axis: usize,
    cells: usize,
    score: &impl Fn(Rectangle) -> f64,
) -> Vec<usize> {
    let mut lines = vec![whole.from[axis], whole.to[axis]];
    while lines.len() <= cells.min(whole.len(axis)) {
        let parts = || lines.windows(2).map(|it| whole.between(axis, it[0], it[1]));
        let best = strongest(parts().filter_map(|part| split(part, axis, score)));
        let widest = parts().max_by_key(|part| part.len(axis)).unwrap_or(whole);
        let line = best.map_or(widest.from[axis] + widest.len(axis) / 2, |it| it.1);
        lines.insert(lines.partition_point(|it| *it < line), line);
    }
    lines
}

/// The lines of some tiles, a better place for each of those, and the best splits of the tiles.
fn next_lines(
    tiles: &[Rectangle],
    axis: usize,
    cells: usize,
    score: &impl Fn(Rectangle) -> f64,
) -> Vec<usize> {
    let mut offers: Vec<Offer> = tiles.iter().filter_map(|it| split(*it, axis, score)).collect();
    for (first, second) in tiles.iter().flat_map(|a| tiles.iter().map(move |b| (*a, *b))) {
        let other = 1 - axis;
        let from = first.from[other].max(second.from[other]);
        if first.to[axis] == second.from[axis] && from < first.to[other].min(second.to[other]) {
            let at = |line| {
                score(first.between(axis, first.from[axis], line))
                    + score(second.between(axis, line, second.to[axis]))
            };
            let moves = (first.from[axis] + 1..second.to[axis]).map(|line| (at(line), line));
            // A move needs no further bin, so it goes before every split.
            offers.extend(strongest(moves).map(|(_, line)| (f64::INFINITY, line)));
        }
    }
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut lines: std::collections::BTreeSet<usize> =
        tiles.iter().flat_map(|it| [it.from[axis], it.to[axis]]).collect();
    let most = cells.max(lines.len() + 2);
    for (_, line) in offers {
        lines.extend((lines.len() <= most).then_some(line));
    }
    lines.into_iter().collect()
}

/// The best line across one axis of a rectangle.
fn split(tile: Rectangle, axis: usize, score: &impl Fn(Rectangle) -> f64) -> Option<Offer> {
    let (from, to) = (tile.from[axis], tile.to[axis]);
    let at = |line| score(tile.between(axis, from, line)) + score(tile.between(axis, line, to));
    strongest((from + 1..to).map(|line| (at(line), line)))
        .map(|(sum, line)| (sum - score(tile), line))
}

fn strongest(offers: impl Iterator<Item = Offer>) -> Option<Offer> {
    offers.filter(|it| it.0 > f64::NEG_INFINITY).max_by(|a, b| a.0.total_cmp(&b.0))
}
