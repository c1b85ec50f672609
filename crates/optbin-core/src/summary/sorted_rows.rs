//! Sorts rows by key and counts them into a cell per distinct value, one range of keys at a time.

use super::cells::Cells;
use crate::stats::Tally;
use crate::stats::tally::{count_into, wide_lanes};
use crate::target::Target;
use crate::util::simd::{prefetch, vectorised};
use crate::util::threads::{self, Shares};

/// Rows in a range: few enough to sort within the cache.
const RANGE: usize = 1 << 14;
const MOST_RANGES: usize = 1 << 10;
/// Keys that are sampled for each range.
const SAMPLED: usize = 16;
/// Below this many rows, comparing them is quicker than counting their digits.
const COMPARED: usize = 128;

/// A key, and a number that goes with it.
pub(super) type Row = (u64, u64);

/// What goes with a key to be counted: its class if the target is plain, and else its row.
#[inline(always)]
pub(super) fn tag(is_plain: bool, class: u16, row: usize) -> u64 {
    if is_plain { u64::from(class & 1) } else { row as u64 }
}

/// The cells of all rows of some lists, whose keys come with their [`tag`]. A plain `target` may be
/// left out.
pub(super) fn count_rows(lists: Vec<Vec<Row>>, width: usize, target: Option<&Target>) -> Cells {
    let (dealt, count) = dealt(lists);
    let pieces = |range: usize| {
        dealt.iter().map(move |Dealt { rows, edges }| &rows[edges[range]..edges[range + 1]])
    };
    // Each range has room for a cell per row, since it finds its ties only as it is sorted.
    let sizes = (0..count).map(|range| pieces(range).map(<[Row]>::len).sum::<usize>());
    let (mut bounds, mut data) =
        (Shares::new(sizes.clone()), Shares::new(sizes.map(|rows| rows * width)));
    threads::map(bounds.each().zip(data.each()).enumerate(), |(range, (bounds, data))| {
        let mut rows = pieces(range).collect::<Vec<_>>().concat();
        sort(&mut rows);
        let values = distinct_keys(&rows);
        let (bounds, data) = (bounds.fill(values), data.fill(values * width));
        let Some(target) = target.filter(|target| !target.is_plain()) else {
            return count_classes(&rows, bounds, data.as_chunks_mut().0);
        };
        let pairs = numbered(&rows).map(|(at, (key, row))| {
            bounds[at as usize] = [key; 2];
            (at, row as usize)
        });
        count_into(data, fetching(pairs, &rows, target), target);
    });
    Cells { bounds: bounds.into_vec(), tally: Tally { width, data: data.into_vec() } }
}

/// Writes the cell of each key of sorted rows, which come with their classes.
fn count_classes(rows: &[Row], bounds: &mut [[u64; 2]], counts: &mut [[i64; 2]]) {
    let (mut at, mut last) = (0, rows.first().map_or(0, |row| row.0));
    let (mut all, mut events) = (0, 0);
    // The counts stay in registers, so that tied rows don't wait for each other's stores.
    for &(key, class) in rows {
        let tied = -i64::from(key == last);
        (all, events) = ((all & tied) + 1, (events & tied) + class as i64);
        (at, last) = (at + usize::from(key != last), key);
        (bounds[at], counts[at]) = ([key; 2], [all - events, events]);
    }
}

/// Sorted rows lie all over the target, so this asks for each one's lanes a little before its turn.
fn fetching<T>(
    items: impl Iterator<Item = T>,
    rows: &[Row],
    target: &Target,
) -> impl Iterator<Item = T> {
    let mut later = rows.iter().skip(32).map(|(_, row)| *row as usize);
    let lanes: Vec<_> = wide_lanes(target).collect();
    items.inspect(move |_| {
        if let Some(row) = later.next() {
            prefetch(target.classes.as_ptr().wrapping_add(row));
            lanes.iter().for_each(|lane| prefetch(lane.as_ptr().wrapping_add(row)));
        }
    })
}

/// Sorted rows, each with the number of distinct keys before its own.
fn numbered(rows: &[Row]) -> impl Iterator<Item = (u32, Row)> {
    let (mut at, mut last) = (0, rows.first().map_or(0, |row| row.0));
    rows.iter().map(move |row| {
        (at, last) = (at + u32::from(row.0 != last), row.0);
        (at, *row)
    })
}

/// A list whose rows are grouped into ascending ranges of keys.
struct Dealt {
    rows: Vec<Row>,
    edges: Vec<usize>,
}

/// All lists dealt into the same ranges, and the number of those.
fn dealt(lists: Vec<Vec<Row>>) -> (Vec<Dealt>, usize) {
    let rows: usize = lists.iter().map(Vec::len).sum();
    let count = (rows / RANGE).next_power_of_two().min(MOST_RANGES);
    if count == 1 {
        return (
            lists.into_iter().map(|rows| Dealt { edges: vec![0, rows.len()], rows }).collect(),
            1,
        );
    }
    let every = lists.iter().flatten().step_by(rows / (SAMPLED * count));
    let mut sample: Vec<u64> = every.map(|row| row.0).collect();
    sample.sort_unstable();
    // The keys at which ranges start form a binary tree, with the higher child of node `i` at `2 * i`.
    let mut tree = [0; MOST_RANGES];
    for (node, start) in tree.iter_mut().enumerate().take(count).skip(1) {
        let level = 1 << node.ilog2();
        *start = sample[(2 * (2 * level - node) - 1) * sample.len() / (2 * level)];
    }
    (threads::map(lists.into_iter(), |rows| deal(rows, &tree, count)), count)
}

fn deal(mut rows: Vec<Row>, tree: &[u64; MOST_RANGES], count: usize) -> Dealt {
    /// Several searches step together, so that none waits for its own last comparison.
    #[inline(always)]
    fn leaves<const N: usize>(rows: &[Row; N], tree: &[u64; MOST_RANGES], depth: u32) -> [u16; N] {
        let mut nodes = [1; N];
        for _ in 0..depth {
            for (node, row) in nodes.iter_mut().zip(rows) {
                *node = 2 * *node + usize::from(row.0 < tree[*node % MOST_RANGES]);
            }
        }
        nodes.map(|node| node as u16)
    }
    let ((runs, rest), depth) = (rows.as_chunks::<8>(), count.ilog2());
    let runs: Vec<_> = runs.iter().map(|run| leaves(run, tree, depth)).collect();
    let mut found = runs.into_flattened();
    found.extend(rest.iter().flat_map(|row| leaves(&[*row], tree, depth)));
    let range = |leaf: &u16| usize::from(!leaf) & (count - 1) & (MOST_RANGES - 1);
    let mut next = [0; MOST_RANGES];
    found.iter().for_each(|leaf| next[range(leaf)] += 1);
    next.iter_mut().fold(0, |before, rows| before + std::mem::replace(rows, before));
    for (row, leaf) in rows.clone().into_iter().zip(&found) {
        let at = &mut next[range(leaf)];
        rows[*at] = row;
        *at += 1;
    }
    Dealt { rows, edges: [&[0], &next[..count]].concat() }
}

/// Sorts by key: by the highest 22 or 24 bits in which keys differ, and then whatever those leave.
pub(super) fn sort(rows: &mut Vec<Row>) {
    match rows.len() {
        0..COMPARED => rows.sort_unstable_by_key(|row| row.0),
        COMPARED..4096 => sort_by_digits::<3, 256>(rows),
        _ => sort_by_digits::<2, 2048>(rows),
    }
}

vectorised! {
    fn distinct_keys(sorted: &[Row]) -> usize {
        let mut count = sorted.len().min(1);
        for [a, b] in sorted.array_windows() {
            count += usize::from(a.0 != b.0);
        }
        count
    }

    fn sort_by_digits<const DIGITS: usize, const BASE: usize>(rows: &mut Vec<Row>) {
        let (mut least, mut most) = (u64::MAX, 0);
        for row in rows.iter() {
            (least, most) = (row.0.min(least), row.0.max(most));
        }
        let bits = BASE.ilog2();
        let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(DIGITS as u32 * bits);
        let head = |row: &Row| (row.0 - least) >> shift;
        let digit = |row: &Row, place: usize| (head(row) >> (bits * place as u32)) as usize % BASE;
        let mut counts = [[0u32; BASE]; DIGITS];
        for row in rows.iter() {
            for (place, counts) in counts.iter_mut().enumerate() {
                counts[digit(row, place)] += 1;
            }
        }
        let mut spare = vec![(0, 0); rows.len()];
        for (place, next) in counts.iter_mut().enumerate() {
            // The least key's digits are zero, so this is a digit that all rows share.
            if next[0] as usize == rows.len() {
                continue;
            }
            next.iter_mut().fold(0, |before, count| before + std::mem::replace(count, before));
            let sorted = &mut spare[..];
            for row in rows.iter() {
                let at = &mut next[digit(row, place)];
                sorted[*at as usize] = *row;
                *at += 1;
            }
            std::mem::swap(rows, &mut spare);
        }
        let mut rest = &mut rows[..];
        while let Some(at) = rest.array_windows().position(|[a, b]| a.0 > b.0) {
            let tied = head(&rest[at]);
            let start = rest[..at].iter().rposition(|row| head(row) != tied).map_or(0, |at| at + 1);
            let end = at + rest[at..].iter().take_while(|row| head(row) == tied).count();
            rest[start..end].sort_unstable_by_key(|row| row.0);
            rest = &mut rest[end..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_sort_as_by_comparison_however_their_keys_cluster() {
        let mut random = fastrand::Rng::with_seed(0);
        for (len, bits, outliers) in
            [(5, 64, 0), (900, 64, 0), (900, 3, 0), (5000, 44, 2), (300, 0, 0)]
        {
            let key =
                |at| if at < outliers { u64::MAX } else { random.u64(..).unbounded_shr(64 - bits) };
            let mut rows: Vec<Row> = (0..len).map(key).zip(0..).collect();
            let mut expected = rows.clone();
            sort(&mut rows);
            assert!(rows.is_sorted_by_key(|row| row.0));
            rows.sort_unstable();
            expected.sort_unstable();
            assert_eq!(rows, expected);
        }
    }
}
