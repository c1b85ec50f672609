//! The sample that all others are set against, with the bands and cut-offs that it decides.

use super::characteristics::set_shares;
use super::options::ascending;
use super::scores::Scores;
use super::sums::{Sums, ratio};
use super::{Characteristic, GradeRates, Sample, Summary, ValidationOptions};
use crate::scorecard::Scorecard;

/// Where the scores are cut. Each list ascends.
#[derive(Clone, Debug)]
pub(super) struct Layout {
    bands: Vec<f64>,
    pub cutoffs: Vec<f64>,
    /// Those, and the ends of the grades.
    pub edges: Vec<f64>,
}

impl Layout {
    pub fn new(base: &Scores, card: Option<&Scorecard>, options: &ValidationOptions) -> Self {
        let bands = options.bands.among(base);
        let cutoffs = ascending(options.cutoffs.among(base).into_iter().chain(options.cutoff));
        // With an edge on both sides of a bound, it is no matter which grade the bound is in.
        let grades = card.into_iter().flat_map(|card| &card.parts().grades);
        let bounds = grades.flat_map(|it| [it.bound, it.bound.next_up()]).filter(|x| x.is_finite());
        let edges = ascending(bands.iter().chain(&cutoffs).copied().chain(bounds));
        Self { bands, cutoffs, edges }
    }
}

/// One sample or group, as counted.
#[derive(Clone, Debug)]
pub(super) struct Rows {
    pub scores: Scores,
    /// The rows in each slot of each term of the card.
    pub bins: Vec<Vec<Sums>>,
    pub is_sampled: bool,
}

/// The base sample.
#[derive(Clone, Debug)]
pub(super) struct Base {
    pub layout: Layout,
    rows: Rows,
}

impl Base {
    pub fn new(layout: Layout, rows: &Rows) -> Self {
        let scores = rows.scores.merged(&layout.edges);
        Self { layout, rows: Rows { scores, bins: rows.bins.clone(), ..*rows } }
    }

    /// The tables of some rows, without their tests, curve or benchmark.
    pub fn describe(&self, name: &str, rows: &Rows, card: Option<&Scorecard>) -> Sample {
        let scores = rows.scores.merged(&self.layout.edges);
        let (bands, drift) = scores.bands(&self.layout.bands, &self.rows.scores);
        let terms = card.into_iter().flat_map(Scorecard::terms);
        let mut features: Vec<Characteristic> = (terms.zip(&rows.bins).zip(&self.rows.bins))
            .map(|(((binning, term), now), base)| {
                Characteristic::new(&term.feature, &binning.term_map(), &term.points, now, base)
            })
            .collect();
        set_shares(&mut features);
        // A card's mean follows exactly from its bins, which the scores' cells only come near.
        let of_card = card.and_then(|card| {
            let points = features.iter().map(Characteristic::mean_points).sum::<Option<f64>>()?;
            Some(points + card.totals[0].total()?.base)
        });
        let grade = |name, rates: super::Rates| GradeRates {
            name,
            share: ratio(rates.count, scores.total.count()),
            rates,
        };
        let grades = match card.filter(|card| !card.parts().grades.is_empty()) {
            Some(card) => {
                let rates = |at: usize| scores.rates(|score| card.grade_of(score) == at);
                let named = card.parts().grades.iter().enumerate();
                named.map(|(at, it)| grade(it.name.clone(), rates(at))).collect()
            }
            None => {
                let numbered = bands.iter().enumerate().rev();
                numbered.map(|(at, band)| grade((at + 1).to_string(), band.rates)).collect()
            }
        };
        Sample {
            name: name.to_owned(),
            group: None,
            is_sampled: rows.is_sampled,
            summary: Summary {
                rates: scores.rates(|_| true),
                ranking: scores.ranking,
                gini_ratio: None,
                brier: scores.brier,
                mean_score: of_card.or(scores.mean),
                drift,
            },
            bands,
            cutoffs: self.layout.cutoffs.iter().map(|cutoff| scores.cutoff(*cutoff)).collect(),
            grades,
            features,
            tests: Vec::new(),
            benchmark: None,
            curve: Vec::new(),
        }
    }
}
