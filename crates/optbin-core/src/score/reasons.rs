//! Ranks the terms that cost each row most.

use super::Scorer;
use crate::bins::{Cursor, Sweep, Tile};
use crate::data::Column;
use crate::util::Result;
use crate::util::simd::vectorised;

/// One rank of reasons, such as the first, for every row.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    /// The position of each row's term among the card's features, or -1 if no more terms cost it
    /// anything.
    pub terms: Vec<i32>,
    /// What that term cost the row, or 0.
    pub lost: Vec<f64>,
}

impl Scorer {
    /// The `top` largest positive values of each row's terms, the largest first. Ties go to the
    /// earlier term.
    pub(crate) fn largest(
        &self,
        columns: &[Column],
        top: usize,
    ) -> Result<(Vec<Reason>, Vec<String>)> {
        let sweep = Sweep::new(&self.maps, columns)?;
        let none = || Reason { terms: vec![-1; sweep.rows()], lost: vec![0.0; sweep.rows()] };
        let mut ranks: Vec<Reason> = (0..top.min(self.terms.len())).map(|_| none()).collect();
        let mut rest: Vec<_> =
            ranks.iter_mut().map(|it| (&mut it.terms[..], &mut it.lost[..])).collect();
        let with_parts = |tile: Tile| {
            let rows = ..tile.rows.len();
            let parts = rest.iter_mut().filter_map(|(terms, lost)| {
                Some((terms.split_off_mut(rows)?, lost.split_off_mut(rows)?))
            });
            (tile, parts.collect())
        };
        let rank =
            |values: &mut Vec<f64>, cursor: &mut Cursor, tile: Tile, mut parts: Vec<Rank>| {
                values.resize(tile.rows.len(), 0.0);
                for term in tile.terms {
                    cursor.write(term, tile.rows.clone(), &self.terms[term].values, values);
                    insert(&mut parts, term as i32, values);
                }
            };
        let tiles = sweep.across(0..sweep.rows()).into_iter().map(with_parts);
        let unseen = sweep.fold(tiles, Vec::new, rank).1;
        Ok((ranks, self.maps.warnings(&unseen)?))
    }
}

/// One rank's terms and losses, for the rows of a tile.
type Rank<'a> = (&'a mut [i32], &'a mut [f64]);

vectorised! {
    /// Puts each row's value into its sorted ranks. Working from the last rank up, with selections
    /// in place of branches, lets the compiler handle many rows at once.
    fn insert(ranks: &mut [Rank], term: i32, values: &[f64]) {
        for at in (1..ranks.len()).rev() {
            let [.., above, own] = &mut ranks[..=at] else { continue };
            let (own, above) = (own.0.iter_mut().zip(own.1.iter_mut()), above.0.iter().zip(above.1.iter()));
            for (((own_term, own_lost), (above_term, above_lost)), value) in own.zip(above).zip(values) {
                let (passes, enters) = (*value > *above_lost, *value > *own_lost);
                *own_term = if passes { *above_term } else if enters { term } else { *own_term };
                *own_lost = if passes { *above_lost } else if enters { *value } else { *own_lost };
            }
        }
        if let Some((terms, lost)) = ranks.first_mut() {
            for ((own_term, own_lost), value) in terms.iter_mut().zip(lost.iter_mut()).zip(values) {
                let enters = *value > *own_lost;
                *own_term = if enters { term } else { *own_term };
                *own_lost = if enters { *value } else { *own_lost };
            }
        }
    }
}
