//! A first look at every pair of features, each in four coarse groups.
//!
//! Three features share a byte, so one table of two bytes holds nine pairs.

use super::interaction::Residuals;
use crate::additive::Codes;
use crate::data::Value;
use crate::util::{Result, Watch, threads};

const GROUPS: usize = 4;
const PACKED: usize = 3;
const CODES: usize = GROUPS.pow(PACKED as u32);

/// The residual and the variance that a sum of [`Rows::residuals`](crate::additive::Rows) holds.
pub(super) fn unpacked(sum: i64, per_weight: f64) -> [f64; 2] {
    [(sum >> 32) as f64 / per_weight, (sum & 0xffff_ffff) as f64 / per_weight]
}

/// The group of each slot. Ordered slots go into quarters of the rows. Of the others, the heavier
/// ones get a group to themselves.
pub(super) fn groups(weights: &[f64], regular: usize) -> Vec<u8> {
    let (total, own) = (weights.iter().sum::<f64>(), weights[..regular].iter().sum::<f64>());
    let parts = if own < 0.98 * total { GROUPS - 1 } else { GROUPS };
    let (mut below, mut group, mut start) = (0.0, 0, 0.0);
    let place = |(slot, weight): (usize, &f64)| {
        let (room, left) = ((own - start) / (parts - group) as f64, regular.saturating_sub(slot));
        if group + 1 < parts
            && below > start
            && (below + weight / 2.0 > start + room || left < parts - group)
        {
            (group, start) = (group + 1, below);
        }
        below += weight;
        if slot < regular { group as u8 } else { GROUPS as u8 - 1 }
    };
    weights.iter().enumerate().map(place).collect()
}

/// The pairs of features, those whose coarse cells differ most from an additive fit first.
pub(super) fn ranked(
    codes: &Codes,
    groups: &[Vec<u8>],
    (rows, per_weight): (&[i64], f64),
    watch: &Watch,
) -> Result<Vec<[usize; 2]>> {
    let packed = threads::map(groups.chunks(PACKED).enumerate(), |(pack, groups)| {
        let mut bytes = vec![0u8; rows.len()];
        for (at, groups) in groups.iter().enumerate() {
            codes.each(pack * PACKED + at, 0..rows.len(), &mut bytes, |_, slot, to| {
                *to |= groups[slot] << (2 * at)
            });
        }
        bytes
    });
    let of_pack = |first: usize| {
        let mut found = Vec::new();
        for second in first..packed.len() {
            watch.check()?;
            let table = summed(&packed[first], &packed[second], rows);
            for (a, b) in (0..PACKED).flat_map(|a| (0..PACKED).map(move |b| (a, b))) {
                let pair = [first * PACKED + a, second * PACKED + b];
                if pair[0] < pair[1] && pair[1] < groups.len() {
                    let cells =
                        margin(&table[a], b).iter().map(|sum| unpacked(*sum, per_weight)).collect();
                    found.push((
                        Residuals { size: [GROUPS; 2], cells }.without_main_effects(3).spread(),
                        pair,
                    ));
                }
            }
        }
        Ok(found)
    };
    let mut all =
        threads::map(0..packed.len(), of_pack).into_iter().collect::<Result<Vec<_>>>()?.concat();
    all.sort_by_key(|(spread, _)| Value::Float(-spread));
    Ok(all.into_iter().map(|(_, pair)| pair).collect())
}

/// For each feature of the first byte: the sums by its group and by the second byte.
fn summed(first: &[u8], second: &[u8], rows: &[i64]) -> [[[i64; CODES]; GROUPS]; PACKED] {
    let mut table = [[0i64; CODES]; CODES];
    for ((a, b), row) in first.iter().zip(second).zip(rows) {
        table[usize::from(*a) % CODES][usize::from(*b) % CODES] += row;
    }
    std::array::from_fn(|feature| {
        let mut sums = [[0; CODES]; GROUPS];
        for (code, line) in table.iter().enumerate() {
            sums[(code >> (2 * feature)) % GROUPS]
                .iter_mut()
                .zip(line)
                .for_each(|(to, sum)| *to += sum);
        }
        sums
    })
}

fn margin(table: &[[i64; CODES]; GROUPS], feature: usize) -> [i64; GROUPS * GROUPS] {
    let mut cells = [0; GROUPS * GROUPS];
    for (group, line) in table.iter().enumerate() {
        line.iter().enumerate().for_each(|(code, sum)| {
            cells[group * GROUPS + (code >> (2 * feature)) % GROUPS] += sum
        });
    }
    cells
}
