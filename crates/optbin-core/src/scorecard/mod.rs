//! A model's bins with points for each. The regression behind them is fitted in Python; here a
//! card is checked, stored and applied.

mod record;
mod rows;

use std::path::Path;

pub use record::{Development, Dropped, Estimate, Record, Scaling, Selection, Term};
pub use rows::{Lookup, matrix_into, sum_into};

use crate::error::fail;
use crate::model::{Saved, write_file};
use crate::{Binning, Column, Model, Output, Result, Scalar, TargetKind};

/// Every sum of points stays within this, so that whole ones fit 32 bits.
const MAX_SCORE: f64 = 2e9;

/// Points for each bin of some of a model's features, which add up to a score.
///
/// ```no_run
/// use optbin_core::Scorecard;
///
/// let card = Scorecard::load("card.json")?;
/// assert!(card.features().eq(["age", "housing"]));
/// let score = card.score_row([41.into(), "rent".into()])?;
/// # Ok::<(), optbin_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Scorecard {
    model: Model,
    record: Record,
}

impl Scorecard {
    /// Checks a record against its model.
    ///
    /// # Errors
    /// If a feature is unknown or listed twice, or the points are not what the coefficients give.
    pub fn new(model: Model, record: Record) -> Result<Self> {
        record.scaling.check()?;
        let terms = record.terms.iter().map(|term| term.feature.as_str());
        let mut listed: Vec<_> =
            terms.chain(record.dropped.iter().map(|it| &*it.feature)).collect();
        let mut binned: Vec<_> = model.binnings().map(|binning| binning.feature()).collect();
        listed.sort_unstable();
        binned.sort_unstable();
        if listed != binned || record.terms.is_empty() {
            fail!(Data, "a card needs a feature, and must keep or drop each binned one, once");
        }
        let mut estimates = record.terms.iter().map(|term| term.estimate).chain([record.intercept]);
        if !estimates.all(|it| it.std_error > 0.0) || !record.development.is_sound() {
            fail!(Data, "a standard error or the development sample's counts can't be right");
        }
        let slopes: Vec<_> =
            record.terms.iter().map(|term| (&*term.feature, term.estimate.coefficient)).collect();
        let points = record.scaling.points_of(&model, record.intercept.coefficient, &slopes)?;
        for (term, points) in record.terms.iter().zip(points) {
            // Logarithms round otherwise on other machines, where the saved points still count.
            let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-9 * a.abs().max(1.0);
            if term.points.len() != points.len() || !points.iter().zip(&term.points).all(close) {
                fail!(Data, "the points of `{}` are not what its coefficient gives", term.feature);
            }
        }
        Ok(Self { model, record })
    }

    /// The bins, also of the features that were dropped.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The scaling, the coefficients and the points.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The columns that scoring takes, in order.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.record.terms.iter().map(|term| term.feature.as_str())
    }

    /// The bins and points of each feature, if there are `given` features.
    fn tables(&self, given: usize) -> Result<impl Iterator<Item = (&Binning, &[f64])>> {
        if given != self.record.terms.len() {
            let wanted = crate::wording::some_of(self.features());
            fail!(Data, "{given} features were given; give the card's, in order: {wanted}");
        }
        let binning = |term: &Term| self.model.binning(&term.feature).expect("checked in `new`");
        Ok(self.record.terms.iter().map(move |term| (&**binning(term), &term.points[..])))
    }

    /// The score of each row, and the warnings about unseen values. `columns` are those of
    /// [`Scorecard::features`].
    ///
    /// # Errors
    /// As [`sum_into`].
    pub fn score(&self, columns: &[Column]) -> Result<(Vec<f64>, Vec<String>)> {
        let lookups: Vec<_> = (self.tables(columns.len())?.zip(columns))
            .map(|((binning, table), column)| Lookup { binning, table, column: column.clone() })
            .collect();
        let mut scores = vec![0.0; columns[0].len()];
        sum_into(&lookups, &mut scores).map(|warnings| (scores, warnings))
    }

    /// The score of one row, whose values are those of [`Scorecard::features`].
    ///
    /// # Errors
    /// As [`Binning::slot`].
    pub fn score_row<'a>(&self, values: impl AsRef<[Scalar<'a>]>) -> Result<f64> {
        let pairs = self.tables(values.as_ref().len())?.zip(values.as_ref());
        pairs.map(|((binning, points), value)| Ok(points[binning.slot(*value)?])).sum()
    }

    /// The text of the card's file, which is its model's with one more field.
    pub fn to_json(&self) -> String {
        self.model.to_json_with(Some(&self.record))
    }

    /// Writes the card. If that fails, a file that was there stays whole.
    ///
    /// # Errors
    /// As [`write_file`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self.to_json().as_bytes())
    }

    /// Reads a card that any language saved.
    ///
    /// # Errors
    /// As [`Model::load`], or if the file holds bins only.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match Saved::load(path.as_ref())? {
            Saved::Scorecard(card) => Ok(*card),
            Saved::Model(_) => {
                let path = path.as_ref().display();
                fail!(File, "{path} holds bins but no scorecard; read it with Model::load")
            }
        }
    }
}

impl Scaling {
    /// The points of each slot of each feature, given its coefficient. The offset and the
    /// intercept are shared equally among the features.
    ///
    /// # Errors
    /// If a feature is unknown, the target is not binary, or scores would pass 2e9.
    pub fn points_of(
        &self,
        model: &Model,
        intercept: f64,
        coefficients: &[(&str, f64)],
    ) -> Result<Vec<Vec<f64>>> {
        let (factor, features) = (self.factor(), coefficients.len() as f64);
        let share = (self.offset() - factor * intercept) / features;
        let of_feature = |&(feature, coefficient): &(&str, f64)| {
            let binning = model.binning(feature)?;
            if binning.target().kind != TargetKind::Binary {
                fail!(Target, "a scorecard needs a binary target");
            }
            let woe = binning.slot_values(Output::Woe, 0).into_iter();
            let exact = woe.map(|woe| share - factor * coefficient * woe);
            let points: Vec<_> =
                exact.map(|x| if self.whole_points { x.round() + 0.0 } else { x }).collect();
            if !points.iter().all(|x| x.abs() * features < MAX_SCORE) {
                fail!(Limit, "the points of `{feature}` are too large to add; use a smaller `pdo`");
            }
            Ok(points)
        };
        coefficients.iter().map(of_feature).collect()
    }
}
