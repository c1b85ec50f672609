//! Rows that are not independent, such as one customer's rows of several months.

use crate::data::levels::{LevelReader, MISSING_CODE};
use crate::data::{Column, DataType};
use crate::fit::same_length;
use crate::target::Target;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::counted;

/// With fewer clusters than this, their spread says too little about the errors.
const FEWEST: usize = 10;

/// The rows of positive weight, cluster by cluster.
pub(crate) struct Clusters {
    rows: Vec<usize>,
    /// Where each cluster's rows begin, and where the last one's end.
    starts: Vec<usize>,
}

impl Clusters {
    pub(super) fn new(column: &Column, target: &Target) -> Result<Self> {
        if let DataType::Other(_) = column.dtype() {
            fail!(
                Type,
                "clusters can't be of type {}; {}",
                column.dtype(),
                column.dtype().remedy()
            );
        }
        same_length(column, target.len())?;
        let (mut reader, mut codes) = (LevelReader::new(column.dtype()), Vec::<u32>::new());
        column.pieces(0..column.len()).for_each(|piece| codes.extend(reader.read(&piece).0));
        let mut rows: Vec<usize> =
            (0..codes.len()).filter(|row| target.weight(*row) > 0.0).collect();
        rows.sort_by_key(|row| codes[*row]);
        let missing = rows.partition_point(|row| codes[*row] == MISSING_CODE);
        if missing > 0 {
            fail!(
                Data,
                "the cluster is null in {}; drop them or fill them in",
                counted(missing, "row")
            );
        }
        let mut starts = vec![0];
        for cluster in rows.chunk_by(|a, b| codes[*a] == codes[*b]) {
            starts.push(starts[starts.len() - 1] + cluster.len());
        }
        if starts.len() <= FEWEST {
            let found = counted(starts.len() - 1, "cluster");
            fail!(
                Data,
                "it has {found}, and errors need {FEWEST} or more; name a finer column, such as the customer"
            );
        }
        Ok(Self { rows, starts })
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self, cluster: usize) -> &[usize] {
        &self.rows[self.starts[cluster]..self.starts[cluster + 1]]
    }

    /// What a sum of squared cluster totals is multiplied by, since their mean was estimated.
    pub fn correction(&self) -> f64 {
        self.len() as f64 / (self.len() - 1) as f64
    }
}
