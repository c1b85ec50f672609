//! Turns sorted keys into a cell per distinct value, one range of keys at a time.

use super::cells::Cells;
use crate::stats::Tally;
use crate::util::huge_pages::huge;
use crate::util::threads;

/// Rows in a range: few enough to merge within the cache.
const RANGE: usize = 1 << 14;

/// The keys of the non-events and of the events.
pub(super) type ByClass = [Vec<u64>; 2];

pub(super) fn rows_of(runs: &[ByClass]) -> usize {
    runs.iter().flatten().map(Vec::len).sum()
}

/// The cells of all rows of some sorted runs.
pub(super) fn count_keys(runs: &[ByClass]) -> Cells {
    let rows = rows_of(runs);
    let mut ends: Vec<u64> = runs
        .iter()
        .flatten()
        .flat_map(|keys| keys.iter().step_by(RANGE).skip(1))
        .copied()
        .collect();
    ends.push(u64::MAX);
    ends.sort_unstable();
    ends.dedup();

    // Each range gets room for a cell per row, and the gaps that ties leave are closed after.
    let (mut bounds, mut counts) = (huge(vec![[0; 2]; rows]), huge(vec![[0; 2]; rows]));
    let mut left: Vec<[&[u64]; 2]> = runs.iter().map(|run| [&run[0][..], &run[1][..]]).collect();
    let mut room = (&mut bounds[..], &mut counts[..]);
    let ranges = ends.iter().map(|end| {
        let pieces = [0, 1].map(|class| {
            let pieces = left.iter_mut().map(|run| {
                let (piece, rest) =
                    run[class].split_at(run[class].partition_point(|key| key <= end));
                run[class] = rest;
                piece
            });
            pieces.collect::<Vec<_>>()
        });
        let rows = ..pieces.iter().flatten().map(|piece| piece.len()).sum::<usize>();
        let own = room.0.split_off_mut(rows).zip(room.1.split_off_mut(rows));
        (pieces, own.expect("there is room for every row"))
    });
    let filled = threads::map(ranges, |(pieces, (bounds, counts))| {
        let [non_events, events] = pieces.map(|pieces| {
            let mut keys = pieces.concat();
            // The stable sort merges runs that are sorted already.
            keys.sort();
            keys
        });
        (bounds.len(), count_classes(&non_events, &events, bounds, counts))
    });

    let (mut from, mut to) = (0, 0);
    for (rows, cells) in filled {
        if from != to {
            bounds.copy_within(from..from + cells, to);
            counts.copy_within(from..from + cells, to);
        }
        (from, to) = (from + rows, to + cells);
    }
    bounds.truncate(to);
    counts.truncate(to);
    if 2 * to < rows {
        bounds.shrink_to_fit();
        counts.shrink_to_fit();
    }
    Cells { bounds, tally: Tally { width: 2, data: counts.into_flattened() } }
}

/// Merges the two classes into zeroed cells, and gives how many it filled.
fn count_classes(
    non_events: &[u64],
    events: &[u64],
    bounds: &mut [[u64; 2]],
    counts: &mut [[i64; 2]],
) -> usize {
    let (mut i, mut j, mut at) = (0, 0, 0);
    let next = |keys: &[u64], at: usize| keys.get(at).copied().unwrap_or(u64::MAX);
    let mut last = next(non_events, 0).min(next(events, 0));
    // Classes alternate at random, so the merge moves its positions without branching.
    for _ in 0..bounds.len() {
        let (a, b) = (next(non_events, i), next(events, j));
        let event = (b < a) | (i == non_events.len());
        let key = a.min(b);
        at += usize::from(key != last);
        bounds[at] = [key; 2];
        counts[at][usize::from(event)] += 1;
        (i, j, last) = (i + usize::from(!event), j + usize::from(event), key);
    }
    bounds.len().min(at + 1)
}
