//! Carries the points of a card that was cut on a sample over to all rows of a cluster.
//!
//! The executors sum how far each bin's events lie from what the card expects. The sample is then
//! fitted to its own expectation plus that gap, so it lends only the curvature.

use serde::{Deserialize, Serialize};

use super::additive::Additive;
use super::imitate::{self, Imitation};
use crate::additive::{Gathered, Moments, Rows};
use crate::bins::TermMaps;
use crate::count::{CodedTable, Job};
use crate::data::Column;
use crate::target::Target;
use crate::util::Result;

const ROUNDS: usize = 3;
/// The summed variance at which a bin's own rows count half. A tiny bin so stays shrunk.
const HALF_VARIANCE: f64 = 5.0;

/// The job that sums what a card expects of each slot of each term.
#[derive(Serialize, Deserialize)]
pub(crate) struct SumMoments {
    maps: TermMaps,
    intercept: f64,
    values: Vec<Vec<f64>>,
    class_scales: [f64; 2],
}

impl Job for SumMoments {
    const NAME: &str = "sum moments";
    type State<'j> = Vec<Vec<Moments>>;
    type Output = Vec<Vec<Moments>>;

    fn features(&self) -> &[String] {
        self.maps.features()
    }

    fn start(&self) -> Self::Output {
        self.values.iter().map(|values| vec![Moments::default(); values.len()]).collect()
    }

    fn add(&self, all: &mut Self::Output, columns: &[Column], target: &Target) -> Result<()> {
        let (codes, target) =
            Gathered::of(&self.maps, columns, target)?.into_parts(target.coding());
        let mut rows = Rows::new(codes, target, self.class_scales);
        rows.restart([self.intercept.exp(); 2]);
        let terms = self.values.iter().enumerate();
        terms.clone().for_each(|(at, values)| rows.shift(at, values.iter().copied()));
        let more = terms.map(|(at, values)| rows.moments(at, values.len())).collect();
        self.merge(std::mem::take(all), more).map(|merged| *all = merged)
    }

    fn finish(&self, all: Self::Output) -> Result<Self::Output> {
        Ok(all)
    }

    fn merge(&self, mut a: Self::Output, b: Self::Output) -> Result<Self::Output> {
        for (own, more) in a.iter_mut().flatten().zip(b.iter().flatten()) {
            *own = Moments {
                events: own.events + more.events,
                variance: own.variance + more.variance,
            };
        }
        Ok(a)
    }
}

/// What the card expects of all rows, for each of its terms.
pub(super) fn moments(
    table: &CodedTable,
    model: &Additive,
    terms: &[Imitation],
) -> Result<Vec<Vec<Moments>>> {
    let job = SumMoments {
        maps: terms.iter().map(|it| model.features[it.at].term.clone()).collect(),
        intercept: model.intercept,
        values: terms.iter().map(|it| model.values[it.at].clone()).collect(),
        class_scales: model.rows.class_scales,
    };
    table.run(&job, "points")
}

pub(super) fn refit(
    table: &CodedTable,
    model: &mut Additive,
    terms: &mut [Imitation],
) -> Result<()> {
    terms.iter_mut().for_each(Imitation::settle);
    for _ in 0..ROUNDS {
        let found = moments(table, model, terms)?;
        for (term, all) in terms.iter_mut().zip(found) {
            let (feature, sample) = (&model.features[term.at], model.moments(term.at)?);
            term.events = sample.iter().map(|it| it.events).collect();
            let reserved: Vec<usize> = (feature.atoms()..feature.slots()).collect();
            for bin in term.bins.iter().chain(reserved.chunks(1)) {
                let sum =
                    |part: fn(&Moments) -> f64| bin.iter().map(|it| part(&all[*it])).sum::<f64>();
                let events = feature.sum(bin.iter().copied()).events() * model.rows.class_scales[1];
                let gap = (events - sum(|it| it.events)) / (sum(|it| it.variance) + HALF_VARIANCE);
                bin.iter().for_each(|slot| term.events[*slot] += gap * sample[*slot].variance);
            }
        }
        imitate::sweep(model, terms, imitate::SWEEPS)?;
    }
    Ok(())
}
