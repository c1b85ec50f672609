//! Each row's slot in each term, a byte at a time. A card is fitted on these, and not on a matrix.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::bins::{Sweep, TermMap, TermMaps, UnseenRows};
use crate::data::Column;
use crate::target::Target;
use crate::util::Result;

/// The slots of some rows.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Codes {
    /// The low byte of each row's slot, term by term.
    low: Vec<Vec<u8>>,
    /// The high byte, for the rare term that has over 256 slots.
    high: Vec<Option<Vec<u8>>>,
}

impl Codes {
    pub fn new(maps: &TermMaps, columns: &[Column], target: &Target) -> Result<(Self, UnseenRows)> {
        let bytes = |sweep: Sweep, maps: &[TermMap], shift: u32| {
            let table =
                |map: &TermMap| (0..map.slots()).map(|slot| (slot >> shift) as u8).collect();
            sweep.of_target(target).collect(&maps.iter().map(table).collect::<Vec<_>>(), false)
        };
        let (low, unseen) = bytes(Sweep::new(maps, columns)?, maps.terms(), 0);
        let high = |(at, map): (usize, &TermMap)| {
            let alone = TermMaps::from_iter([map.clone()]);
            let own: Vec<_> = maps.axes(at).map(|(_, column)| columns[column].clone()).collect();
            Ok(bytes(Sweep::new(&alone, &own)?, alone.terms(), 8).0.swap_remove(0))
        };
        let terms = maps.terms().iter().enumerate();
        let high = terms.map(|term| (term.1.slots() > 256).then(|| high(term)).transpose());
        Ok((Self { low, high: high.collect::<Result<_>>()? }, unseen))
    }

    /// Adds the rows of the same terms that follow. `room` is how many there will be in the end.
    pub fn append(&mut self, more: Self, room: usize) {
        if self.low.is_empty() {
            *self = more;
            return self
                .low
                .iter_mut()
                .for_each(|low| low.reserve_exact(room.saturating_sub(low.len())));
        }
        self.low.iter_mut().zip(more.low).for_each(|(own, more)| own.extend(more));
        let high = self.high.iter_mut().flatten().zip(more.high.into_iter().flatten());
        high.for_each(|(own, more)| own.extend(more));
    }

    /// Adds a term whose slots follow from those of two others, and gives its position.
    pub fn push_pair(&mut self, terms: [usize; 2], slot: impl Fn([usize; 2]) -> usize) -> usize {
        let slots = || {
            (0..self.low[terms[0]].len()).map(|row| slot(terms.map(|term| self.slot(term, row))))
        };
        let high =
            slots().any(|slot| slot > 255).then(|| slots().map(|slot| (slot >> 8) as u8).collect());
        self.low.push(slots().map(|slot| slot as u8).collect());
        self.high.push(high);
        self.low.len() - 1
    }

    /// Calls `visit` with the position, the slot and the item of each of some rows of one term.
    #[inline(always)]
    pub fn each<T>(
        &self,
        term: usize,
        rows: Range<usize>,
        items: impl IntoIterator<Item = T>,
        mut visit: impl FnMut(usize, usize, T),
    ) {
        let low = self.low[term][rows.clone()].iter().zip(items).enumerate();
        match &self.high[term] {
            None => low.for_each(|(at, (low, item))| visit(at, usize::from(*low), item)),
            Some(high) => low.zip(&high[rows]).for_each(|((at, (low, item)), high)| {
                visit(at, usize::from(u16::from_le_bytes([*low, *high])), item);
            }),
        }
    }

    /// The slots of some rows of one term, if each fits a byte.
    pub fn bytes(&self, term: usize, rows: Range<usize>) -> Option<&[u8]> {
        self.high[term].is_none().then(|| &self.low[term][rows])
    }

    /// One row's slot in one term.
    #[inline]
    pub fn slot(&self, term: usize, row: usize) -> usize {
        let high = self.high[term].as_ref().map_or(0, |high| high[row]);
        usize::from(u16::from_le_bytes([self.low[term][row], high]))
    }

    /// Writes `table[slot]` for some rows of one term.
    #[inline]
    pub fn look_up(&self, term: usize, rows: Range<usize>, table: &[f64], out: &mut [f64]) {
        match self.high[term] {
            None => look_up_bytes(&self.low[term][rows], table, out),
            Some(_) => self.each(term, rows, out, |_, slot, to| *to = table[slot]),
        }
    }
}

#[inline]
fn look_up_bytes(codes: &[u8], table: &[f64], out: &mut [f64]) {
    #[allow(unused_mut)]
    let mut done = 0;
    #[cfg(target_arch = "x86_64")]
    if table.len() <= 16 && std::arch::is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has the instructions.
        done = unsafe { permute(codes, table, out) };
    }
    out[done..]
        .iter_mut()
        .zip(&codes[done..])
        .for_each(|(to, code)| *to = table[usize::from(*code)]);
}

/// Looks up eight codes per instruction in a table that fits two registers, which the compiler
/// does not find by itself. Returns how many codes it has done.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn permute(codes: &[u8], table: &[f64], out: &mut [f64]) -> usize {
    use std::arch::x86_64::{
        _mm_cvtsi64_si128, _mm512_cvtepu8_epi64, _mm512_loadu_pd, _mm512_permutex2var_pd,
        _mm512_storeu_pd,
    };

    let mut padded = [0.0; 16];
    padded[..table.len()].copy_from_slice(table);
    // SAFETY: each load reads eight of the sixteen values.
    let (first, second) =
        unsafe { (_mm512_loadu_pd(padded.as_ptr()), _mm512_loadu_pd(padded[8..].as_ptr())) };
    let groups = codes.as_chunks::<8>().0.iter().zip(out.as_chunks_mut::<8>().0);
    let done = 8 * groups.len();
    for (codes, out) in groups {
        let slots = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(i64::from_le_bytes(*codes)));
        // SAFETY: `out` has room for eight values.
        unsafe { _mm512_storeu_pd(out.as_mut_ptr(), _mm512_permutex2var_pd(first, slots, second)) };
    }
    done
}
