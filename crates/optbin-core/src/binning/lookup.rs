//! Finds the bin of each row of a column.

use std::ops::Range;

use super::intervals::{Intervals, count_equal};
use super::{Binning, UnseenValues};
use crate::data::keys::{Block, FIRST_NUMBER, KeyReader, MISSING};
use crate::data::levels::LevelReader;
use crate::data::{BLOCK, Piece};
use crate::options::choices;
use crate::{Column, DataType, Kind, Result, Unseen, Value, threads};

choices! {
    /// What a transform gives for each row.
    Output {
        /// The bin's WoE.
        #[default]
        Woe = "woe",
        /// The bin's label.
        Bin = "bin",
        /// The bin's id, or -1 for an unseen value.
        Index = "index",
        /// The bin's event rate, or the mean of a continuous target.
        EventRate = "event_rate",
    }
}

/// Finds bins for the rows of one column. The *slot* of a row is the id of its bin, or the number
/// of bins if it is unseen.
pub struct Locator<'b> {
    binning: &'b Binning,
    dtype: DataType,
    finder: Finder,
    slots: [u32; BLOCK],
    unseen: UnseenValues,
}

enum Finder {
    Numbers(Box<KeyReader>, Intervals),
    /// With the slot of each code so far.
    Levels(Box<LevelReader>, Vec<u32>),
}

impl Binning {
    /// The slot of values that training never saw.
    pub fn unseen_slot(&self) -> u32 {
        self.bins.len() as u32
    }

    pub(super) fn slot_of(&self, bin: Option<usize>) -> u32 {
        bin.map_or(self.unseen_slot(), |bin| bin as u32)
    }

    /// The slot of one level of a categorical feature.
    pub(crate) fn slot_of_level(&self, level: &Value) -> u32 {
        self.level_slots().get(level).copied().unwrap_or(self.unseen_slot())
    }

    pub(super) fn level_slots(&self) -> &hashbrown::HashMap<Value, u32> {
        self.level_bins.get_or_init(|| {
            (0..self.bins.len())
                .flat_map(|bin| self.members(bin).map(move |level| (level.clone(), bin as u32)))
                .collect()
        })
    }

    /// Refuses a type whose values can't be compared with those of the fit.
    ///
    /// # Errors
    /// Names both types.
    pub fn check_dtype(&self, dtype: &DataType) -> Result<()> {
        // A column that was all missing says nothing of its real type.
        if self.dtype().matches(dtype)
            || self.bins.iter().all(|bin| bin.kind == super::BinKind::Missing)
        {
            return Ok(());
        }
        let message =
            format!("it was fitted as {0} but is now {dtype}; cast it to {0}", self.dtype());
        Err(crate::Error::new(crate::ErrorKind::Type, message).in_column(self.feature()))
    }

    /// A locator for a column of type `dtype`.
    ///
    /// # Errors
    /// As [`Binning::check_dtype`].
    pub fn locator(&self, dtype: &DataType) -> Result<Locator<'_>> {
        self.check_dtype(dtype)?;
        let missing = self.slot_of(self.missing_bin());
        let finder = if self.kind() == Kind::Categorical || *dtype == DataType::Text {
            Finder::Levels(Box::new(LevelReader::new(dtype)), vec![missing])
        } else {
            let specials = &self.options().special_values;
            let reader = KeyReader::with_specials(
                dtype,
                specials.iter().map(|special| special.values.as_slice()),
            );
            let edges: Vec<u64> =
                self.cuts().iter().filter_map(|cut| dtype.key_at_most(cut)).collect();
            let first = if self.record.regular.is_empty() {
                self.unseen_slot()
            } else {
                (self.cuts().len() - edges.len()) as u32
            };
            let reserved = [missing]
                .into_iter()
                .chain((0..specials.len()).map(|at| self.slot_of(self.special_bin(at))))
                .collect();
            Finder::Numbers(Box::new(reader), Intervals { first, edges, reserved })
        };
        Ok(Locator {
            binning: self,
            dtype: dtype.clone(),
            finder,
            slots: [0; BLOCK],
            unseen: UnseenValues::default(),
        })
    }

    /// What a numerical output gives for each slot. `class` is 0 unless the target is multiclass.
    pub fn slot_values(&self, output: Output, class: usize) -> Vec<f64> {
        let overall = self.rate(&self.total, class);
        let rates = self.bins.iter().map(|bin| {
            Some(self.rate(&bin.counts, class)).filter(|rate| !rate.is_nan()).unwrap_or(overall)
        });
        match output {
            Output::Woe => {
                self.bins.iter().map(|bin| bin.woe[class]).chain([self.unseen_woe[class]]).collect()
            }
            Output::Bin | Output::Index => {
                (0..self.bins.len()).map(|bin| bin as f64).chain([-1.0]).collect()
            }
            Output::EventRate => {
                let worst = self.bins.iter().position(|bin| {
                    self.options().unseen == Unseen::Worst
                        && bin.woe[class] == self.unseen_woe[class]
                });
                rates
                    .clone()
                    .chain([worst.and_then(|bin| rates.clone().nth(bin)).unwrap_or(overall)])
                    .collect()
            }
        }
    }

    /// The WoE of each row; for a multiclass target, that of the first class.
    ///
    /// # Errors
    /// As [`Binning::map_into`].
    pub fn transform<'a>(&self, values: impl Into<Column<'a>>) -> Result<Vec<f64>> {
        let column = values.into();
        let mut woe = vec![0.0; column.len()];
        self.map_into(&column, &self.slot_values(Output::Woe, 0), &mut woe)?;
        Ok(woe)
    }

    /// Writes `table[slot]` for each row, and reports the unseen ones.
    ///
    /// # Errors
    /// If the column's type differs from the fit's, or a value is unseen under [`Unseen::Error`].
    ///
    /// # Panics
    /// If `table` lacks a slot or `out` a row.
    pub fn map_into<T: Copy + Send + Sync>(
        &self,
        column: &Column,
        table: &[T],
        out: &mut [T],
    ) -> Result<UnseenValues> {
        assert!(
            table.len() > self.bins.len() && out.len() == column.len(),
            "one value per slot, and one place per row"
        );
        self.check_dtype(column.dtype())?;
        let runs =
            threads::runs(column.len(), threads::MORSEL).zip(out.chunks_mut(threads::MORSEL));
        let write = |locator: &mut Result<Locator>, (rows, out): (Range<usize>, &mut [T])| {
            let (Ok(locator), start) = (locator, rows.start) else { return };
            for piece in column.pieces(rows) {
                locator.write(&piece, table, &mut out[piece.row - start..][..piece.len]);
            }
        };
        let locators = threads::fold(runs, || self.locator(column.dtype()), write);
        let unseen = locators
            .into_iter()
            .flatten()
            .map(Locator::into_unseen)
            .fold(UnseenValues::default(), UnseenValues::merge);
        self.apply_policy(&unseen).map(|()| unseen)
    }
}

impl Locator<'_> {
    /// Calls `each` with the slots of the given rows, a block at a time.
    pub fn visit(
        &mut self,
        column: &Column,
        rows: Range<usize>,
        mut each: impl FnMut(Range<usize>, &[u32]),
    ) {
        column.pieces(rows).for_each(|piece| each(piece.rows(), self.locate(&piece)));
    }

    /// The unseen rows so far.
    pub fn into_unseen(self) -> UnseenValues {
        self.unseen
    }

    /// Writes `table[slot]` for a piece; for numbers, without going through the slots.
    fn write<T: Copy>(&mut self, piece: &Piece, table: &[T], out: &mut [T]) {
        if let Finder::Numbers(reader, intervals) = &mut self.finder
            && !intervals.look_up(
                &reader.read(piece),
                |slot| table[slot as usize],
                self.binning.unseen_slot(),
                out,
            )
        {
            return;
        }
        out.iter_mut().zip(self.locate(piece)).for_each(|(to, slot)| *to = table[*slot as usize]);
    }

    fn locate(&mut self, piece: &Piece) -> &[u32] {
        let (slots, unseen_slot) = (&mut self.slots[..piece.len], self.binning.unseen_slot());
        match &mut self.finder {
            Finder::Numbers(reader, intervals) => {
                let block = reader.read(piece);
                intervals.look_up(&block, |slot| slot, unseen_slot, slots);
                let unseen = count_equal(slots, unseen_slot);
                self.unseen.rows += unseen;
                if unseen > 0 {
                    let rows = (0..slots.len()).filter(|row| slots[*row] == unseen_slot);
                    rows.for_each(|row| {
                        self.unseen.note(value_at(&block, row, &self.dtype, self.binning))
                    });
                }
            }
            Finder::Levels(reader, known) => {
                let (codes, levels) = reader.read(piece);
                for level in &levels[known.len() - 1..] {
                    known.push(self.binning.slot_of_level(level));
                    if known.last() == Some(&unseen_slot) {
                        self.unseen.note(Some(level.clone()));
                    }
                }
                slots.iter_mut().zip(codes).for_each(|(slot, code)| *slot = known[*code as usize]);
                self.unseen.rows += count_equal(slots, unseen_slot);
                if known[0] == unseen_slot && count_equal(codes, 0) > 0 {
                    self.unseen.note(None);
                }
            }
        }
        slots
    }
}

fn value_at(block: &Block, row: usize, dtype: &DataType, binning: &Binning) -> Option<Value> {
    match block.places[row] {
        MISSING => None,
        // A float's key has been overwritten by its place, so the group's first value stands in.
        place if place < FIRST_NUMBER && *dtype == DataType::Float => {
            Some(binning.options().special_values[place as usize - 1].values[0].clone())
        }
        _ => Some(dtype.value(block.keys[row])),
    }
}
