//! An additive model of the log-odds, which is fitted one feature at a time.

use super::candidate::Candidate;
use crate::additive::{Moments, Rows};
use crate::stats::logistic::logit;
use crate::util::{Result, Watch};

pub(super) struct Additive<'a> {
    pub features: &'a [Candidate<'a>],
    pub rows: Rows,
    pub intercept: f64,
    /// What each slot of each feature adds. Each feature's mean is 0.
    pub values: Vec<Vec<f64>>,
    pub watch: &'a Watch<'a>,
}

impl<'a> Additive<'a> {
    /// The model of the intercept alone, and the events in each slot of each feature.
    pub fn new(
        features: &'a [Candidate],
        mut rows: Rows,
        watch: &'a Watch,
    ) -> (Self, Vec<Vec<f64>>) {
        // A model that knows each row's outcome expects just the events that there are.
        rows.restart([0.0, f64::INFINITY]);
        let values = features.iter().map(|feature| vec![0.0; feature.slots()]).collect();
        let [others, events] = rows.class_weights();
        let intercept = logit(events / (others + events));
        let mut model = Self { features, rows, intercept, values, watch };
        let observed = (0..features.len()).map(|at| model.expected(at)).collect();
        model.rows.restart([intercept.exp(); 2]);
        (model, observed)
    }

    /// What the model expects of each slot of one feature.
    ///
    /// # Errors
    /// If the work is stopped.
    pub fn moments(&mut self, at: usize) -> Result<Vec<Moments>> {
        self.watch.check().map(|()| self.rows.moments(at, self.values[at].len()))
    }

    /// The events that it expects in each slot.
    pub fn expected(&mut self, at: usize) -> Vec<f64> {
        self.rows.moments(at, self.values[at].len()).iter().map(|it| it.events).collect()
    }

    /// Gives a feature new values, whose mean goes to the intercept.
    pub fn replace(&mut self, at: usize, mut values: Vec<f64>) {
        if values != self.values[at] {
            self.rows.shift(at, values.iter().zip(&self.values[at]).map(|(new, old)| new - old));
            let mean = self.features[at].mean(&values);
            values.iter_mut().for_each(|value| *value -= mean);
            (self.values[at], self.intercept) = (values, self.intercept + mean);
        }
    }

    pub fn remove(&mut self, at: usize) {
        self.replace(at, vec![0.0; self.values[at].len()]);
    }

    pub fn raise_intercept(&mut self, change: f64) {
        self.rows.shift(0, self.values[0].iter().map(|_| change));
        self.intercept += change;
    }

    /// Moves the intercept until `sums` of all rows expect so many events.
    pub fn calibrate(
        &mut self,
        events: f64,
        mut sums: impl FnMut(&mut Self) -> Result<Vec<Moments>>,
    ) -> Result<()> {
        for _ in 0..30 {
            let found = sums(self)?;
            let total = |part: fn(&Moments) -> f64| found.iter().map(part).sum::<f64>();
            let change = (events - total(|it| it.events)) / total(|it| it.variance).max(1e-300);
            self.raise_intercept(change.clamp(-1.0, 1.0));
            if change.abs() < 1e-4 {
                break;
            }
        }
        Ok(())
    }
}
