//! Ranks the reasons that cost each row most.
//!
//! A loss is a whole number of tiny units, whose lowest digits hold its reason's code. So sums are
//! exact, no two reasons tie, and any program that can sort integers finds the same ones.

use serde::{Deserialize, Serialize};

use super::evaluate::add_values;
use super::{Scorer, Term, ValueType};
use crate::bins::{Cursor, Sweep, TermMap, Tile};
use crate::data::Column;
use crate::util::Result;
use crate::util::huge_pages::huge;
use crate::util::simd::vectorised;

/// Losses that differ by under 2^-34 points count as equal, so that rounding breaks no tie.
const FINEST: f64 = 34.0;

/// One rank of reasons, such as the first, for every row.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The position of each row's reason among the card's texts, or -1 if no more cost it anything.
    pub codes: Vec<i32>,
    /// What that reason cost the row, or 0.
    pub lost: Vec<f64>,
}

/// How a scorer's values make reasons.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ranks {
    /// The names of the outputs: a reason and its loss for each rank.
    pub names: Vec<String>,
    /// The text of each reason.
    pub texts: Vec<String>,
    /// The terms whose values add up to each reason's key. Other terms are never a reason.
    pub groups: Vec<Vec<usize>>,
    /// A key is this times its loss in units, plus the number of texts less its reason's position.
    pub radix: f64,
    /// The units in a point.
    pub per_point: f64,
    /// Whether every loss is whole.
    pub is_whole: bool,
}

impl Ranks {
    /// The reason and the loss of a key, unless it is no loss.
    #[inline(always)]
    fn decoded(&self, key: f64) -> (i32, f64) {
        let units = (key * (1.0 / self.radix)).floor();
        let code = self.texts.len() as f64 - (key - units * self.radix);
        (if units > 0.0 { code } else { -1.0 } as i32, units * (1.0 / self.per_point))
    }

    /// The reasons of one row with their losses, given the value of each term.
    pub fn of_row(&self, values: &[f64]) -> Vec<(&str, f64)> {
        let mut keys: Vec<f64> =
            self.groups.iter().map(|terms| terms.iter().map(|at| values[*at]).sum()).collect();
        keys.sort_by(|a, b| b.total_cmp(a));
        let top = keys.into_iter().take(self.names.len() / 2).map(|key| self.decoded(key));
        top.map_while(|(code, lost)| Some((self.texts[usize::try_from(code).ok()?].as_str(), lost)))
            .collect()
    }
}

impl Scorer {
    /// The scorer of the `top` reasons, given each term's losses and the text of its reason, if it
    /// may be one. Ties go to the reason that comes first.
    pub(crate) fn of_reasons(
        mut losses: Vec<(TermMap, Term)>,
        texts: &[Option<&str>],
        top: usize,
    ) -> Self {
        let (mut groups, mut distinct) = (Vec::<Vec<usize>>::new(), Vec::<String>::new());
        for (at, text) in texts.iter().enumerate().filter_map(|(at, text)| Some((at, (*text)?))) {
            match distinct.iter().position(|other| other == text) {
                Some(group) => groups[group].push(at),
                None => {
                    groups.push(vec![at]);
                    distinct.push(text.to_owned());
                }
            }
        }
        let values = || losses.iter().map(|(_, term)| &term.values);
        let reach: f64 =
            values().map(|own| own.iter().fold(0.0, |most, x| x.abs().max(most))).sum();
        let (radix, is_whole) = (
            (groups.len() + 1).next_power_of_two() as f64,
            values().flatten().all(|x| x.fract() == 0.0),
        );
        let per_point =
            if is_whole { 1.0 } else { (52.0 - (reach * radix).log2().ceil()).min(FINEST).exp2() };
        for (at, (_, term)) in losses.iter_mut().enumerate() {
            let code = groups
                .iter()
                .position(|terms| terms[0] == at)
                .map_or(0, |group| groups.len() - group);
            term.values
                .iter_mut()
                .for_each(|x| *x = (*x * per_point).round() * radix + code as f64);
        }
        let names = (1..=top.min(losses.len()))
            .flat_map(|rank| [format!("reason_{rank}"), format!("points_lost_{rank}")]);
        let ranks =
            Ranks { names: names.collect(), texts: distinct, groups, radix, per_point, is_whole };
        Self { ranks: Some(ranks), ..Self::new(losses, None, ValueType::Reasons) }
    }

    /// How its values make reasons, if they do.
    pub fn ranks(&self) -> Option<&Ranks> {
        self.ranks.as_ref()
    }

    /// Each rank of the reasons of some rows, and a warning for each column that held unseen values.
    ///
    /// # Errors
    /// As [`Scorer::evaluate`].
    pub fn reasons(&self, columns: &[Column]) -> Result<(Vec<Reason>, Vec<String>)> {
        let sweep = Sweep::new(&self.maps, columns)?;
        let Some(ranks) = &self.ranks else { return Ok(Default::default()) };
        let none =
            |_| Reason { codes: huge(vec![0; sweep.rows()]), lost: huge(vec![0.0; sweep.rows()]) };
        let mut found: Vec<Reason> = (0..ranks.names.len() / 2).map(none).collect();
        let mut rest: Vec<_> =
            found.iter_mut().map(|it| (&mut it.codes[..], &mut it.lost[..])).collect();
        let with_parts = |tile: Tile| {
            let rows = ..tile.rows.len();
            let parts = rest.iter_mut().filter_map(|(codes, lost)| {
                Some((codes.split_off_mut(rows)?, lost.split_off_mut(rows)?))
            });
            (tile, parts.collect())
        };
        // Terms that are never a reason are still read, for their unseen values.
        let silent: Vec<usize> = (0..self.terms.len())
            .filter(|at| ranks.groups.iter().all(|it| !it.contains(at)))
            .collect();
        let rank = |[keys, more]: &mut [Vec<f64>; 2],
                    cursor: &mut Cursor,
                    tile: Tile,
                    mut parts: Vec<Rank>| {
            keys.resize(tile.rows.len(), 0.0);
            more.resize(tile.rows.len(), 0.0);
            let mut read = |term: usize, out: &mut [f64]| {
                cursor.write(term, tile.rows.clone(), &self.terms[term].values, out)
            };
            silent.iter().for_each(|term| read(*term, more));
            for terms in &ranks.groups {
                read(terms[0], keys);
                for term in &terms[1..] {
                    read(*term, more);
                    add_values(keys, more);
                }
                let (threes, rest) = parts.as_chunks_mut();
                threes.iter_mut().for_each(|[a, b, c]| keep_three([a.1, b.1, c.1], keys));
                rest.iter_mut().for_each(|(_, largest)| keep_one(largest, keys));
            }
            parts.into_iter().for_each(|(codes, lost)| decode(ranks, codes, lost));
        };
        let tiles = sweep.across(0..sweep.rows()).into_iter().map(with_parts);
        let unseen = sweep.fold(tiles, Default::default, rank).1;
        Ok((found, self.maps.warnings(&unseen)?))
    }
}

/// One rank's codes and losses, for the rows of a tile.
type Rank<'a> = (&'a mut [i32], &'a mut [f64]);

/// Leaves the larger in `kept`, and gives the other to the next rank.
#[inline(always)]
fn pass_on(kept: &mut f64, key: f64) -> f64 {
    let smaller = if key < *kept { key } else { *kept };
    *kept = if key > *kept { key } else { *kept };
    smaller
}

vectorised! {
    fn keep_one(kept: &mut [f64], keys: &mut [f64]) {
        kept.iter_mut().zip(keys).for_each(|(kept, key)| *key = pass_on(kept, *key));
    }

    /// Three ranks in one pass read the keys once.
    fn keep_three(kept: [&mut [f64]; 3], keys: &mut [f64]) {
        let [first, second, third] = kept;
        for (((a, b), c), key) in first.iter_mut().zip(second).zip(third).zip(keys) {
            *key = pass_on(c, pass_on(b, pass_on(a, *key)));
        }
    }

    fn decode(ranks: &Ranks, codes: &mut [i32], keys: &mut [f64]) {
        codes.iter_mut().zip(keys).for_each(|(code, key)| (*code, *key) = ranks.decoded(*key));
    }
}
