//! Applies a model to a table or to one row.

use super::{Model, Output};
use crate::data::{Column, Scalar};
use crate::score::Scorer;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::nearest;

/// A column that is given for scoring: with its name, or alone and in the order of the features.
pub trait TableColumn {
    /// Its name, if it has one.
    fn name(&self) -> Option<&str>;
    /// Its values.
    fn column(&self) -> Column<'_>;
}

impl TableColumn for Column<'_> {
    fn name(&self) -> Option<&str> {
        None
    }

    fn column(&self) -> Column<'_> {
        self.clone()
    }
}

impl<S: AsRef<str>> TableColumn for (S, Column<'_>) {
    fn name(&self) -> Option<&str> {
        Some(self.0.as_ref())
    }

    fn column(&self) -> Column<'_> {
        self.1.clone()
    }
}

/// The column of each feature. Columns without names are taken as they come.
pub(crate) fn pick_columns<'c>(
    columns: &'c [impl TableColumn],
    features: &[impl AsRef<str>],
) -> Result<Vec<Column<'c>>> {
    let named: foldhash::HashMap<_, _> =
        columns.iter().filter_map(|column| Some((column.name()?, column))).collect();
    if named.is_empty() && !columns.is_empty() {
        return Ok(columns.iter().map(TableColumn::column).collect());
    }
    let pick = |name: &str| match named.get(name) {
        Some(column) => Ok(column.column()),
        None => {
            fail!(Data, "the data has no column `{name}`{}", nearest(name, named.keys().copied()))
        }
    };
    features.iter().map(|name| pick(name.as_ref())).collect()
}

impl Model {
    /// The scorer of its transform.
    #[doc(hidden)]
    pub fn scorer(&self, output: Output) -> Scorer {
        let terms = self.binnings().flat_map(|binning| binning.terms(output));
        Scorer::new(terms, None, output.value_type())
    }

    /// The columns that its features read, each once. Without pairs those are the features.
    pub fn columns(&self) -> &[String] {
        self.woe_scorer().features()
    }

    fn woe_scorer(&self) -> &Scorer {
        self.woe_scorer.get_or_init(|| self.scorer(Output::Woe))
    }

    /// The WoE of each row, and a warning for each column that held unseen values. There is a
    /// vector for each of [`binnings`](Self::binnings), or for each class of a multiclass target.
    ///
    /// # Errors
    /// If a column is absent, its type differs from the fit's, or a value is unseen under
    /// [`Unseen::Error`](crate::Unseen::Error).
    pub fn transform(&self, columns: &[impl TableColumn]) -> Result<(Vec<Vec<f64>>, Vec<String>)> {
        let scorer = self.woe_scorer();
        scorer.evaluate(&pick_columns(columns, scorer.features())?, |_, woe| woe, false)
    }

    /// Writes the WoE of one row, and returns how many of its values training never saw.
    ///
    /// `row` has a value for each of [`columns`](Self::columns), in their order. `woe` has a place
    /// for each of [`binnings`](Self::binnings), or one per class of a multiclass target. After the first call, only an
    /// error allocates.
    ///
    /// # Errors
    /// If `row` or `woe` has the wrong length, and as [`Binning::slot`](crate::Binning::slot).
    pub fn transform_row(&self, row: &[Scalar], woe: &mut [f64]) -> Result<usize> {
        let mut unseen = 0;
        self.woe_scorer().evaluate_row(row, woe, |_, _| unseen += 1).map(|()| unseen)
    }
}
