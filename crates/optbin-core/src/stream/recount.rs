//! Counts a table that is read in batches into bins that exist already.

use serde::{Deserialize, Serialize};

use super::{changed, same_outcomes};
use crate::error::fail;
use crate::target::{Coding, Survey};
use crate::{Counter, Recount, Result, Rows, Watch};

/// What a [`Counter`] found in some batches. It can be sent to another process.
///
/// Rows with a target, weights or periods are read twice: by [`Counter::survey_batch`], and then
/// by [`Counter::count_batch`]. Other rows need only the second reading.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batches {
    survey: Survey,
    recount: Option<Recount>,
}

impl Batches {
    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.survey.rows()
    }

    /// What was found in both sets of rows.
    ///
    /// # Errors
    /// As [`Recount::merge`].
    pub fn merge(self, other: Self) -> Result<Self> {
        let recount = match (self.recount, other.recount) {
            (Some(a), Some(b)) => Some(a.merge(b)?),
            (a, b) => a.or(b),
        };
        Ok(Self { survey: self.survey.merge(other.survey), recount })
    }
}

impl Counter {
    /// Looks at the target, weights and periods of one batch.
    ///
    /// # Errors
    /// As [`Counter::survey`].
    pub fn survey_batch(&self, rows: &Rows) -> Result<Batches> {
        Ok(Batches { survey: self.survey(rows)?, recount: None })
    }

    /// Counts one batch of the `surveyed` rows.
    ///
    /// # Errors
    /// As [`Counter::count`], or if the batch can't be of those rows.
    pub fn count_batch(&self, rows: &Rows, surveyed: Option<&Batches>) -> Result<Batches> {
        let survey = self.survey(rows)?;
        let coding = match surveyed {
            _ if survey.rows() == 0 => return Ok(Batches::default()),
            Some(all) if all.survey.could_hold(&survey) => self.coding(&all.survey)?,
            Some(_) => return Err(changed("the target, weights or periods have new values")),
            // Rows with no outcome are all coded alike, however many they are.
            None => Coding { rows: 0, ..self.coding(&survey)? },
        };
        Ok(Batches { recount: Some(self.count(rows, Some(&coding), &Watch::default())?), survey })
    }

    /// The counts of all batches.
    ///
    /// # Errors
    /// If there are no rows, or they are not the `surveyed` ones.
    pub fn complete(&self, counted: Batches, surveyed: Option<&Batches>) -> Result<Recount> {
        surveyed.map_or(Ok(()), |all| same_outcomes(&all.survey, &counted.survey))?;
        self.coding(&counted.survey)?;
        match counted.recount {
            Some(recount) => Ok(recount),
            None => fail!(Data, "the rows have been surveyed but not counted"),
        }
    }
}
