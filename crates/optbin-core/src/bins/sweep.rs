//! The one threaded look-up of many rows.
//!
//! The work is cut into tiles of some terms by some rows. Transforms, scores, reasons, recounts
//! and the codes of a regression differ only in how they cut it and in what they do with a tile.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::{Locator, TermMaps, UnseenRows};
use crate::data::Column;
use crate::target::Target;
use crate::util::error::fail;
use crate::util::huge_pages::huge;
use crate::util::messages::{counted, some_of};
use crate::util::{Result, threads};

/// Rows of a tile that spans all terms. Its results, and a row-major input, stay in the cache.
const TILE_ROWS: usize = 1 << 12;
/// Rows of such a tile when the input is a row-major matrix, which is read for each term in turn.
const STRIDED_ROWS: usize = 1 << 11;

/// Some terms by some rows.
#[derive(Clone)]
pub(crate) struct Tile {
    pub terms: Range<usize>,
    pub rows: Range<usize>,
}

/// Some terms' maps, with columns whose types and lengths suit them.
pub(crate) struct Sweep<'a> {
    maps: &'a TermMaps,
    columns: &'a [Column<'a>],
    weights: Option<&'a [i64]>,
    rows: usize,
}

impl<'a> Sweep<'a> {
    /// `columns` has one column for each of the maps' features.
    pub fn new(maps: &'a TermMaps, columns: &'a [Column]) -> Result<Self> {
        let features = maps.features();
        if columns.len() != features.len() {
            let (given, wanted) = (counted(columns.len(), "column"), some_of(features));
            fail!(
                Data,
                "{given} came for {} features; give these, in order: {wanted}",
                features.len()
            );
        }
        for (axis, at) in (0..maps.terms().len()).flat_map(|term| maps.axes(term)) {
            axis.check_readable(columns[at].dtype())?;
        }
        let rows = columns.first().map_or(0, Column::len);
        if let Some(at) = columns.iter().position(|column| column.len() != rows) {
            let (first, other, own) = (&features[0], &features[at], columns[at].len());
            fail!(
                Data,
                "the columns differ in their number of rows: `{first}` has {rows}, `{other}` has {own} rows"
            );
        }
        Ok(Self { maps, columns, weights: None, rows })
    }

    /// The same sweep, in which rows of no weight are never reported as unseen.
    pub fn of_target(self, target: &'a Target) -> Self {
        Self { weights: target.weights.as_deref(), ..self }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Tiles that span all terms, for results that combine them.
    pub fn across(&self, rows: Range<usize>) -> Vec<Tile> {
        let size = if self.is_strided() { STRIDED_ROWS } else { TILE_ROWS };
        let tile = |run: Range<usize>| Tile {
            terms: 0..self.maps.terms().len(),
            rows: rows.start + run.start..rows.start + run.end,
        };
        threads::runs(rows.len(), size).map(tile).collect()
    }

    /// Tiles for results that keep the terms apart.
    pub fn apart(&self) -> Vec<Tile> {
        if self.is_strided() {
            return self.across(0..self.rows);
        }
        let of_term = |term: usize| {
            threads::runs(self.rows, threads::MORSEL)
                .map(move |rows| Tile { terms: term..term + 1, rows })
        };
        (0..self.maps.terms().len()).flat_map(of_term).collect()
    }

    fn is_strided(&self) -> bool {
        self.columns.len() > 1 && self.columns.iter().all(Column::is_strided)
    }

    /// Hands each tile, with its part of the output, to a thread that folds it into its own state.
    pub fn fold<P: Send, S: Send>(
        &self,
        tiles: impl ExactSizeIterator<Item = (Tile, P)> + Send,
        start: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, &mut Cursor, Tile, P) + Sync,
    ) -> (Vec<S>, UnseenRows) {
        let work = || {
            let step = |(state, cursor): &mut (S, Cursor), (tile, part): (Tile, P)| {
                cursor.move_to(&tile.terms);
                step(state, cursor, tile, part);
            };
            threads::fold(tiles, || (start(), Cursor::new(self)), step)
        };
        let is_small = self.rows * self.maps.terms().len() < threads::MORSEL;
        let mut unseen = UnseenRows::default();
        let close = |(state, mut cursor): (S, Cursor)| {
            cursor.move_to(&(0..0));
            unseen.add(cursor.unseen);
            state
        };
        let states = if is_small { threads::serially(work) } else { work() };
        (states.into_iter().map(close).collect(), unseen)
    }

    /// Writes `tables[term][slot]` for each row into `outs[term]`.
    pub fn fill<T: Copy + Send + Sync>(
        &self,
        tables: &[&[T]],
        mut outs: Vec<&mut [T]>,
    ) -> UnseenRows {
        let with_parts = |tile: Tile| {
            let parts = outs[tile.terms.clone()].iter_mut();
            let parts: Vec<_> =
                parts.filter_map(|out| out.split_off_mut(..tile.rows.len())).collect();
            assert_eq!(parts.len(), tile.terms.len(), "each output has a place for each row");
            (tile, parts)
        };
        let tiles: Vec<_> = self.apart().into_iter().map(with_parts).collect();
        let write = |(): &mut (), cursor: &mut Cursor, tile: Tile, parts: Vec<&mut [T]>| {
            for (term, out) in tile.terms.zip(parts) {
                cursor.write(term, tile.rows.clone(), tables[term], out);
            }
        };
        self.fold(tiles.into_iter(), || (), write).1
    }

    /// As [`Sweep::fill`], into a new vector per term, or if `stacked` into one for all terms.
    pub fn collect<T: Copy + Send + Sync>(
        &self,
        tables: &[Vec<T>],
        stacked: bool,
    ) -> (Vec<Vec<T>>, UnseenRows) {
        assert_eq!(tables.len(), self.maps.terms().len(), "each term has a table");
        let (count, len) =
            if stacked { (1, tables.len() * self.rows) } else { (tables.len(), self.rows) };
        // Zeroing the results first would cost as much as writing them.
        let mut results: Vec<Vec<T>> = (0..count).map(|_| huge(Vec::with_capacity(len))).collect();
        let room = results.iter_mut().map(|result| &mut result.spare_capacity_mut()[..len]);
        let outs = room.flat_map(|room| room.chunks_mut(self.rows.max(1))).collect();
        let wrapped = |table: &Vec<T>| table.iter().copied().map(MaybeUninit::new).collect();
        let tables: Vec<Vec<MaybeUninit<T>>> = tables.iter().map(wrapped).collect();
        let unseen = self.fill(&tables.iter().map(Vec::as_slice).collect::<Vec<_>>(), outs);
        // SAFETY: the tiles cover every row of every term, and `fill` wrote a table's value to each.
        results.iter_mut().for_each(|result| unsafe { result.set_len(len) });
        (results, unseen)
    }
}

/// One thread's means to look up the terms of its current tile.
pub(crate) struct Cursor<'a> {
    sweep: &'a Sweep<'a>,
    terms: Range<usize>,
    /// A locator for each axis of each of those terms.
    locators: Vec<Vec<Locator<'a>>>,
    /// Each row's slot on each axis of a term that has several.
    axis_slots: [Vec<u32>; 2],
    unseen: UnseenRows,
}

impl<'a> Cursor<'a> {
    fn new(sweep: &'a Sweep) -> Self {
        let (locators, axis_slots, unseen) = Default::default();
        Self { sweep, terms: 0..0, locators, axis_slots, unseen }
    }

    fn move_to(&mut self, terms: &Range<usize>) {
        if self.terms == *terms {
            return;
        }
        for (term, locators) in self.terms.clone().zip(self.locators.drain(..)) {
            for (axis, locator) in locators.into_iter().enumerate() {
                self.unseen.add_axis(term, axis, locator.into_unseen());
            }
        }
        let Sweep { maps, columns, weights, .. } = *self.sweep;
        let of_term =
            |term| maps.axes(term).map(|(axis, at)| Locator::new(axis, &columns[at], weights));
        self.locators.extend(terms.clone().map(|term| of_term(term).collect()));
        self.terms = terms.clone();
    }

    /// Writes `table[slot]` for some rows of one of the tile's terms.
    pub fn write<T: Copy>(&mut self, term: usize, rows: Range<usize>, table: &[T], out: &mut [T]) {
        let locators = &mut self.locators[term - self.terms.start];
        if let [locator] = &mut locators[..] {
            return locator.write(rows, |slot| table[slot as usize], out);
        }
        for (locator, slots) in locators.iter_mut().zip(&mut self.axis_slots) {
            slots.resize(rows.len(), 0);
            locator.write(rows.clone(), |slot| slot, slots);
        }
        let map = &self.sweep.maps.terms()[term];
        for (row, to) in out[..rows.len()].iter_mut().enumerate() {
            *to = table[map.slot(|axis| self.axis_slots[axis][row] as usize)];
        }
    }
}
