//! Counts one score of one table, for the whole and for each group.

use super::base::Rows;
use super::passes::{CountScores, Counted, Grid, Reader, Source, SurveyScores};
use super::scores::Scores;
use super::sums::RawSums;
use super::{Group, Scale, Score};
use crate::count::{CodedTable, Table};
use crate::data::Value;
use crate::target::{TargetOptions, WeightType};
use crate::util::{Error, ErrorKind, Result, threads};

/// Reads a table's outcome as the score's own was read, and keeps the rows that have none.
pub(super) fn coded<'t>(table: &'t Table, score: &Score) -> Result<CodedTable<'t>> {
    let given = |of_fit: WeightType| table.weight_type.unwrap_or(of_fit);
    let options = match score {
        Score::Card(card) => card.model().target()?.options(given(card.parts().origin.weight_type)),
        Score::Column(column) => TargetOptions {
            event: column.event.clone(),
            weight_type: given(WeightType::Auto),
            ..TargetOptions::default()
        },
    };
    CodedTable::new(table, TargetOptions { keeps_unknown: true, ..options })
}

/// One score of one table, ready to be counted.
pub(super) struct Reading<'r> {
    table: &'r CodedTable<'r>,
    pub source: Source,
    grid: Grid,
    pub scale: Scale,
}

impl<'r> Reading<'r> {
    /// `scale` is that of the earlier samples, if there were any.
    pub fn new(table: &'r CodedTable<'r>, score: &Score, scale: Option<Scale>) -> Result<Self> {
        let column = match score {
            Score::Column(column) => column,
            Score::Card(card) => {
                let (scorer, scaling) = (&card.totals[0], card.parts().scaling);
                let grid = Grid::over(scorer, scaling.cell_width());
                let source = Source::of_card(scorer, table)?;
                return Ok(Self { table, source, grid, scale: Scale::Points(scaling) });
            }
        };
        let source = Source::Column(column.name.clone());
        let job = SurveyScores(Reader::new(vec![source.clone()], table.table));
        let survey = table.run(&job, "reading the scores")?;
        let found = Scale::of_range(survey.range, column.higher_is_riskier);
        let scale = scale.or(score.scale()).unwrap_or(found);
        if scale == Scale::Probability && found != scale {
            let [least, most] = survey.range;
            let message = format!(
                "the first sample holds probabilities, but these scores run from {least} to \
                 {most}; put all samples on one scale"
            );
            return Err(Error::new(ErrorKind::Data, message).in_column(&column.name));
        }
        Ok(Self { table, source, grid: survey.grid(), scale })
    }

    fn job(&self) -> CountScores {
        let reader = Reader::new(vec![self.source.clone()], self.table.table);
        CountScores::new(self.table, reader.without_inferred(self.table.table), self.grid.clone())
    }

    /// The scores of the whole table.
    pub fn whole(&self) -> Result<Scores> {
        let found = self.table.run(&self.job().without_groups(), "scoring")?;
        Ok(Scores::of(&found.ties[0], self.table.coding(), self.scale))
    }

    /// The whole table and then each group, with the warnings about unseen values. With `edges`,
    /// the bins are counted too.
    pub fn parts(&self, edges: Option<&[f64]>) -> Result<(Vec<Rows>, Vec<String>)> {
        let job = edges.into_iter().fold(self.job(), |job, edges| job.in_detail(edges.to_vec()));
        let Counted { ties, bins, unseen } = job.run(self.table)?;
        let (coding, groups, scale) = (self.table.coding(), (ties.len() - 1).max(1), self.scale);
        let parts = threads::map(ties.iter().enumerate(), |(part, ties)| {
            let own = if part == 0 { 0..groups } else { part - 1..part };
            let of_term = |all: &Vec<RawSums>| {
                let slots = all.len() / groups;
                let sum =
                    |slot| own.clone().map(|group| all[group * slots + slot]).sum::<RawSums>();
                (0..slots).map(|slot| sum(slot).in_units(coding)).collect()
            };
            let bins = bins.iter().map(of_term).collect();
            Rows { scores: Scores::of(ties, coding, scale), bins, is_sampled: coding.sampling }
        });
        let warnings = match &self.source {
            Source::Card(scorer, _) => scorer.maps().warnings(&unseen)?,
            Source::Column(_) => Vec::new(),
        };
        Ok((parts, warnings))
    }

    /// The table's groups, of which the last is that of the rows with a null.
    ///
    /// They are periods if they are dates, numbers or texts that begin with a year, unless the card
    /// itself reads their column.
    pub fn groups(&self) -> Vec<Group> {
        let values = &self.table.coding().periods;
        let is_time = |value: &Value| match value {
            Value::Bool(_) => false,
            Value::Text(text) => text.get(..4).is_some_and(|year| year.parse::<u16>().is_ok()),
            _ => true,
        };
        let name = self.table.table.periods().and_then(|role| role.name.as_ref());
        let is_feature = name.is_some_and(|name| self.source.features().contains(name));
        let is_period = !is_feature && values.iter().all(is_time);
        // pandas holds dates as moments, whose time of day says nothing.
        let texts: Vec<String> = values.iter().map(Value::to_string).collect();
        let days: Option<Vec<_>> =
            texts.iter().map(|it| Some(it.strip_suffix(" 00:00:00")?.to_owned())).collect();
        let named = days.unwrap_or(texts).into_iter().map(|label| Group { label, is_period });
        named.chain([Group { label: "(missing)".to_owned(), is_period: false }]).collect()
    }
}
