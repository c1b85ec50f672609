//! Gives the jobs each row's scores, class and weight.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::bins::{Sweep, UnseenRows};
use crate::count::{CodedTable, Table};
use crate::data::{Column, DataType};
use crate::score::Scorer;
use crate::scorecard::validation::sums::{RawSums, UNKNOWN};
use crate::target::{Target, numbers};
use crate::util::{Error, ErrorKind, Result, threads};

/// Rows that are scored at a time.
const RUN: usize = 1 << 18;
/// The flag that reject inference sets on rows whose outcome is a guess.
const INFERRED: &str = "inferred";

/// The scores of a table in memory, with its unseen values, once a job has worked them out.
type Kept = Arc<OnceLock<(Vec<f64>, UnseenRows)>>;

/// Where a score comes from.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Source {
    Card(Box<Scorer>, #[serde(skip)] Option<Kept>),
    Column(String),
}

impl Source {
    /// A card's scores of one table. In memory that is one batch, which is scored only once.
    pub fn of_card(scorer: &Scorer, table: &CodedTable) -> Result<Self> {
        let kept = table.in_memory(scorer.features())?.map(|_| Kept::default());
        Ok(Self::Card(Box::new(scorer.clone()), kept))
    }

    pub fn features(&self) -> &[String] {
        match self {
            Self::Card(scorer, _) => scorer.features(),
            Self::Column(name) => std::slice::from_ref(name),
        }
    }
}

/// How to read one or two scores from a table.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Reader {
    pub sources: Vec<Source>,
    /// The columns of each source in turn, and then the flag of inferred rows if there is one.
    pub features: Vec<String>,
    has_target: bool,
}

/// The outcome of each row of a batch.
pub(super) struct Outcomes<'t> {
    pub target: &'t Target,
    pub classes: Cow<'t, [u16]>,
}

impl Outcomes<'_> {
    #[inline]
    pub fn weight(&self, row: usize) -> i64 {
        self.target.weights.as_ref().map_or(1, |weights| weights[row])
    }

    #[inline]
    pub fn group(&self, row: usize) -> usize {
        self.target.periods.as_ref().map_or(0, |periods| usize::from(periods[row]))
    }

    #[inline]
    pub fn add(&self, row: usize, to: &mut RawSums) {
        let class = usize::from(self.classes[row]);
        to.weights[class] += self.weight(row);
        if let Some(squares) = &self.target.squares {
            to.squares[class] += squares[row];
        }
    }
}

impl Reader {
    /// A reader that takes every outcome of the table as it stands.
    pub fn new(sources: Vec<Source>, table: &Table) -> Self {
        let features = sources.iter().flat_map(Source::features).cloned().collect();
        Self { sources, features, has_target: table.target().is_some() }
    }

    /// The same reader, to which the outcomes of inferred rows are unknown.
    pub fn without_inferred(mut self, table: &Table) -> Self {
        let is_flag = |(name, column): &(String, Column)| {
            name == INFERRED && *column.dtype() == DataType::Bool
        };
        let is_read = self.features.iter().any(|name| name == INFERRED);
        if !is_read && table.columns.iter().any(is_flag) {
            self.features.push(INFERRED.to_owned());
        }
        self
    }

    pub(super) fn outcomes<'t>(
        &self,
        columns: &[Column],
        target: &'t Target,
    ) -> Result<Outcomes<'t>> {
        let mut classes = Cow::Borrowed(&target.classes[..]);
        let of_sources: usize = self.sources.iter().map(|source| source.features().len()).sum();
        if !self.has_target {
            classes.to_mut().fill(UNKNOWN as u16);
        } else if let Some(flags) = columns.get(of_sources) {
            let flags = numbers(&(INFERRED.to_owned(), flags.clone()), "a flag")?;
            let inferred = classes.to_mut().iter_mut().zip(flags).filter(|(_, flag)| *flag == 1.0);
            inferred.for_each(|(class, _)| *class = UNKNOWN as u16);
        }
        Ok(Outcomes { target, classes })
    }

    /// Passes each run of rows to `add` with each source's scores, and gives each one's unseen
    /// values. A row of no weight may have any score.
    pub(super) fn each_run(
        &self,
        mut columns: &[Column],
        target: &Target,
        mut add: impl FnMut(Range<usize>, &[Cow<[f64]>]),
    ) -> Result<Vec<UnseenRows>> {
        enum Opened<'o> {
            Card(&'o Scorer, Sweep<'o>),
            Column(Cow<'o, [f64]>),
        }
        let (mut opened, mut unseen) =
            (Vec::new(), vec![UnseenRows::default(); self.sources.len()]);
        for (source, unseen) in self.sources.iter().zip(&mut unseen) {
            let own = columns.split_off(..source.features().len()).unwrap_or_default();
            opened.push(match source {
                Source::Card(scorer, kept) => {
                    let sweep = Sweep::new(scorer.maps(), own)?.of_target(target);
                    let all = || scorer.totals(&sweep, 0..target.len(), |score| score);
                    match kept.as_ref().map(|kept| kept.get_or_init(all)) {
                        Some((scores, found)) => {
                            unseen.clone_from(found);
                            Opened::Column(scores.into())
                        }
                        None => Opened::Card(scorer, sweep),
                    }
                }
                Source::Column(name) => {
                    Opened::Column(finite_scores(name, &own[0], target)?.into())
                }
            });
        }
        for rows in threads::runs(target.len(), RUN) {
            let scores = opened.iter().zip(&mut unseen).map(|(source, unseen)| match source {
                Opened::Card(scorer, sweep) => {
                    let (scores, more) = scorer.totals(sweep, rows.clone(), |score| score);
                    unseen.add(more);
                    Cow::Owned(scores)
                }
                Opened::Column(scores) => Cow::Borrowed(&scores[rows.clone()]),
            });
            add(rows.clone(), &scores.collect::<Vec<_>>());
        }
        Ok(unseen)
    }
}

fn finite_scores(name: &str, column: &Column, target: &Target) -> Result<Vec<f64>> {
    let scores = numbers(&(name.to_owned(), column.clone()), "a score")?;
    if scores.iter().enumerate().any(|(row, x)| !x.is_finite() && target.weight(row) > 0.0) {
        let message = "the score is null or infinite in some rows; drop them or fill them in";
        return Err(Error::new(ErrorKind::Data, message).in_column(name));
    }
    Ok(scores)
}
