//! Finds the text columns that hold nothing but numbers and the words named as special values.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::count::{CodedTable, Job};
use crate::data::{Column, Value, number_text};
use crate::fit::Request;
use crate::target::Target;
use crate::util::{Result, threads};

/// The names of such columns. Only text with a special word is read.
pub(super) fn numbers_as_text(table: &CodedTable, request: &Request) -> Result<BTreeSet<String>> {
    let columns = table.table.columns.iter();
    let words =
        columns.map(|(name, column)| (name.clone(), request.special_words(name, column.dtype())));
    let (features, words): (Vec<_>, Vec<_>) = words.filter(|(_, words)| !words.is_empty()).unzip();
    let job = FindNumbers { features, words };
    let found =
        if job.features.is_empty() { Vec::new() } else { table.run(&job, "reading text")? };
    Ok(job
        .features
        .into_iter()
        .zip(found)
        .filter(|(_, held)| *held == Held::Numbers)
        .map(|(name, _)| name)
        .collect())
}

/// What a column holds beside nulls and its special words. A later variant outweighs an earlier one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Held {
    Nothing,
    Numbers,
    Words,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FindNumbers {
    features: Vec<String>,
    words: Vec<Vec<Value>>,
}

impl Job for FindNumbers {
    const NAME: &str = "find numbers";
    type State<'j> = Vec<Held>;
    type Output = Vec<Held>;

    fn features(&self) -> &[String] {
        &self.features
    }

    fn start(&self) -> Vec<Held> {
        vec![Held::Nothing; self.features.len()]
    }

    fn add(&self, all: &mut Vec<Held>, columns: &[Column], _: &Target) -> Result<()> {
        for ((held, column), words) in all.iter_mut().zip(columns).zip(&self.words) {
            for rows in threads::runs(column.len(), threads::MORSEL) {
                *held = match (*held != Held::Words).then(|| number_text::read(column, rows, words))
                {
                    Some(Ok(numbers))
                        if numbers.iter().any(|x| *x > number_text::stand_in(words.len())) =>
                    {
                        Held::Numbers
                    }
                    Some(Ok(_)) => *held,
                    _ => Held::Words,
                };
            }
        }
        Ok(())
    }

    fn is_spent(all: &Vec<Held>) -> bool {
        all.iter().all(|held| *held == Held::Words)
    }

    fn finish(&self, all: Vec<Held>) -> Result<Vec<Held>> {
        Ok(all)
    }

    fn merge(&self, a: Vec<Held>, b: Vec<Held>) -> Result<Vec<Held>> {
        Ok(a.into_iter().zip(b).map(|(a, b)| a.max(b)).collect())
    }
}
