//! A bounded sample of a numerical column, from which the first pass is laid out.

use serde::{Deserialize, Serialize};

use crate::count::Job;
use crate::data::keys::{KeyReader, MISSING, SIGN, key_float};
use crate::data::{Chunk, Column, DataType, Values};
use crate::target::Target;
use crate::util::Result;

/// Keys in ascending order, so that nothing ties them to their rows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sample(Vec<u64>);

impl Sample {
    /// The rows to ask for. Twice as many are kept, since a random draw may overshoot.
    const SIZE: usize = 1 << 13;

    fn add(&mut self, column: &Column) {
        let mut reader = KeyReader::new(column.dtype());
        for piece in column.every((column.len() / Self::SIZE).max(1), 0..column.len()) {
            let block = reader.read(&piece);
            let rows = block.keys.iter().zip(block.places);
            self.0.extend(rows.filter(|(_, place)| **place != MISSING).map(|(key, _)| key));
        }
        self.thin();
    }

    fn merge(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self.thin();
        self
    }

    fn thin(&mut self) {
        self.0.sort_unstable();
        let gap = self.0.len().div_ceil(2 * Self::SIZE).max(1);
        self.0 = self.0.iter().copied().step_by(gap).collect();
    }

    /// Calls `read` with the sample as a column.
    pub fn as_column<T>(&self, dtype: &DataType, read: impl FnOnce(&Column) -> T) -> T {
        let column =
            |values| Column::trusted(dtype.clone(), vec![Chunk::new(values, self.0.len())]);
        let (floats, ticks): (Vec<f64>, Vec<i64>) =
            self.0.iter().map(|key| (key_float(*key), (key ^ SIGN) as i64)).unzip();
        read(&column(match dtype {
            DataType::Float | DataType::Float32 => Values::F64(&floats),
            DataType::Uint => Values::U64(&self.0),
            _ => Values::I64(&ticks),
        }))
    }
}

/// The job that draws a sample of each numerical column. Any rows give the same bins, and rows
/// from all over the table save passes.
#[derive(Serialize, Deserialize)]
pub(crate) struct DrawSamples(pub Vec<String>);

impl Job for DrawSamples {
    const NAME: &str = "draw samples";
    type State<'j> = Vec<Sample>;
    type Output = Vec<Sample>;

    fn features(&self) -> &[String] {
        &self.0
    }

    fn sample_size(&self) -> Option<usize> {
        Some(Sample::SIZE)
    }

    fn start(&self) -> Vec<Sample> {
        vec![Sample::default(); self.0.len()]
    }

    fn add(&self, samples: &mut Vec<Sample>, columns: &[Column], _: &Target) -> Result<()> {
        samples.iter_mut().zip(columns).for_each(|(sample, column)| sample.add(column));
        Ok(())
    }

    fn finish(&self, samples: Vec<Sample>) -> Result<Vec<Sample>> {
        Ok(samples)
    }

    fn merge(&self, a: Vec<Sample>, b: Vec<Sample>) -> Result<Vec<Sample>> {
        Ok(a.into_iter().zip(b).map(|(a, b)| a.merge(b)).collect())
    }
}
