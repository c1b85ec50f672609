//! The columns of the tables about the score.

use optbin_core::validation::{Band, Finding, Rates, Sample};
use pyo3::prelude::*;

use crate::convert::cells::{Columns, Count, Tabulator};

pub type Made<'py> = PyResult<Columns<'py>>;

/// The rows of a table, each with the sample or group that it is about.
pub struct Listing<'s, T> {
    samples: &'s [Sample],
    rows: Vec<(&'s Sample, T)>,
}

type Table<'py, 'r, 's, T> = Tabulator<'py, 'r, (&'s Sample, T)>;

impl<'s, T> Listing<'s, T> {
    pub fn new<I: IntoIterator<Item = T>>(
        samples: &'s [Sample],
        rows: impl Fn(&'s Sample) -> I,
    ) -> Self {
        let of_sample = |sample| rows(sample).into_iter().map(move |row| (sample, row));
        Self { samples, rows: samples.iter().flat_map(of_sample).collect() }
    }

    fn any(&self, has: impl Fn(&Sample) -> bool) -> bool {
        self.samples.iter().any(has)
    }

    fn has_groups(&self) -> bool {
        self.any(|sample| sample.group.is_some())
    }

    /// A table that names each row's sample.
    pub fn by_sample<'py>(&self, py: Python<'py>) -> Table<'py, '_, 's, T> {
        Tabulator::new(py, &self.rows).column("sample", |(sample, _)| sample.name.as_str())
    }

    /// A table that names each row's sample, and its group if there are any.
    pub fn by_group<'py>(&self, py: Python<'py>) -> Table<'py, '_, 's, T> {
        let label = |(sample, _): &(&'s Sample, T)| Some(sample.group.as_ref()?.label.as_str());
        self.by_sample(py).column_if(self.has_groups(), "group", label)
    }

    /// Adds the rows of unknown outcome and the real rows, if any sample has such.
    pub fn with_other_counts<'py, 'r>(
        &self,
        table: Table<'py, 'r, 's, T>,
        rates: fn(&T) -> Rates,
    ) -> Table<'py, 'r, 's, T> {
        let has_unknown = self.any(|sample| sample.summary.rates.unknown > 0.0);
        let is_sampled = self.any(|sample| sample.is_sampled);
        table
            .column_if(has_unknown, "count_unknown", |(_, row)| Count(rates(row).unknown))
            .column_if(is_sampled, "real_rows", |(_, row)| rates(row).real_rows)
            .column_if(is_sampled, "real_events", |(_, row)| rates(row).real_events())
    }
}

/// Adds the events and their rate.
pub fn with_events<'py, 'r, 's, T>(
    table: Table<'py, 'r, 's, T>,
    rates: fn(&T) -> Rates,
) -> Table<'py, 'r, 's, T> {
    table
        .column("count_pos", |(_, row)| rates(row).events.map(Count))
        .column("event_rate", |(_, row)| rates(row).event_rate)
}

/// Adds the interval of the event rate.
pub fn with_interval<'py, 'r, 's, T>(
    table: Table<'py, 'r, 's, T>,
    rates: fn(&T) -> Rates,
) -> Table<'py, 'r, 's, T> {
    table
        .column("rate_low", |(_, row)| Some(rates(row).interval()?[0]))
        .column("rate_high", |(_, row)| Some(rates(row).interval()?[1]))
}

fn with_test<'py, 'r, 's, T>(
    table: Table<'py, 'r, 's, T>,
    rates: fn(&T) -> Rates,
) -> Table<'py, 'r, 's, T> {
    with_events(table.column("count", |(_, row)| Count(rates(row).count)), rates)
        .column("expected_rate", |(_, row)| rates(row).expected_rate)
        .column("p_value", |(_, row)| rates(row).p_value())
}

pub fn findings<'py>(py: Python<'py>, findings: &[Finding]) -> Made<'py> {
    Tabulator::new(py, findings)
        .column("severity", |it| it.severity.as_str())
        .column("sample", |it| it.sample.as_deref())
        .column("subject", |it| it.subject.as_str())
        .column("finding", |it| it.text.as_str())
        .finish()
}

pub fn summary<'py>(py: Python<'py>, samples: &[Sample], cutoff: Option<f64>) -> Made<'py> {
    let rows = Listing::new(samples, |sample| [&sample.summary]);
    let in_use =
        |sample: &Sample| sample.cutoffs.iter().find(|it| Some(it.cutoff) == cutoff).cloned();
    let (has_groups, has_benchmark) = (rows.has_groups(), rows.any(|it| it.benchmark.is_some()));
    let table = with_test(rows.by_group(py), |it| it.rates)
        .column("gini", |(_, it)| Some(it.ranking?.gini))
        .column("ks", |(_, it)| Some(it.ranking?.ks))
        .column("brier", |(_, it)| it.brier)
        .column("psi", |(_, it)| Some(it.drift?.psi))
        .column("shift", |(_, it)| Some(it.drift?.shift.as_str()))
        .column("gini_low", |(_, it)| Some(it.ranking?.interval()?[0]))
        .column("gini_high", |(_, it)| Some(it.ranking?.interval()?[1]));
    let table = with_interval(table, |it| it.rates)
        .column("mean_score", |(_, it)| it.mean_score)
        .column_if(has_benchmark, "benchmark_gini", |(it, _)| {
            Some(it.benchmark.as_ref()?.ranking?.gini)
        })
        .column_if(has_groups, "gini_ratio", |(_, it)| it.gini_ratio)
        .column_if(cutoff.is_some(), "approval_rate", |(it, _)| in_use(it)?.approval_rate)
        .column_if(cutoff.is_some() && has_groups, "approval_ratio", |(it, _)| {
            in_use(it)?.approval_ratio
        });
    rows.with_other_counts(table, |it| it.rates).finish()
}

pub fn tests<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    Listing::new(samples, |sample| &sample.tests)
        .by_group(py)
        .column("test", |(_, it)| it.kind.as_str())
        .column("estimate", |(_, it)| it.estimate)
        .column("low", |(_, it)| Some(it.interval?[0]))
        .column("high", |(_, it)| Some(it.interval?[1]))
        .column("statistic", |(_, it)| it.statistic)
        .column("p_value", |(_, it)| it.p_value)
        .finish()
}

fn numbered(samples: &[Sample]) -> Listing<'_, (&Band, usize)> {
    Listing::new(samples, |sample| sample.bands.iter().zip(1..))
}

fn with_bounds<'py, 'r, 's>(
    py: Python<'py>,
    rows: &'r Listing<'s, (&'s Band, usize)>,
) -> Table<'py, 'r, 's, (&'s Band, usize)> {
    rows.by_group(py)
        .column("band", |(_, (_, number))| *number)
        .column("lower", |(_, (band, _))| band.lower)
        .column("upper", |(_, (band, _))| band.upper)
}

pub fn bands<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    let rows = numbered(samples);
    let table = with_bounds(py, &rows)
        .column("count", |(_, (band, _))| Count(band.rates.count))
        .column("share", |(_, (band, _))| band.share);
    let table = with_events(table, |(band, _)| band.rates)
        .column("cum_pos_share", |(_, (band, _))| band.cum_event_share)
        .column("cum_neg_share", |(_, (band, _))| band.cum_non_event_share)
        .column("psi", |(_, (band, _))| band.psi);
    rows.with_other_counts(table, |(band, _)| band.rates).finish()
}

pub fn calibration<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    let (rows, rates) = (numbered(samples), |(band, _): &(&Band, usize)| band.rates);
    rows.with_other_counts(with_interval(with_test(with_bounds(py, &rows), rates), rates), rates)
        .finish()
}

pub fn grades<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    let rows = Listing::new(samples, |sample| &sample.grades);
    let table = rows
        .by_group(py)
        .column("grade", |(_, it)| it.name.as_str())
        .column("count", |(_, it)| Count(it.rates.count))
        .column("share", |(_, it)| it.share);
    let table = with_interval(with_events(table, |it| it.rates), |it| it.rates)
        .column("expected_rate", |(_, it)| it.rates.expected_rate)
        .column("jeffreys_p", |(_, it)| it.rates.jeffreys_p())
        .column("binomial_p", |(_, it)| it.rates.binomial_p());
    rows.with_other_counts(table, |it| it.rates).finish()
}

pub fn cutoffs<'py>(py: Python<'py>, samples: &[Sample]) -> Made<'py> {
    let rows = Listing::new(samples, |sample| &sample.cutoffs);
    rows.by_group(py)
        .column("cutoff", |(_, it)| it.cutoff)
        .column("approval_rate", |(_, it)| it.approval_rate)
        .column("bad_rate", |(_, it)| it.approved.event_rate)
        .column("expected_bad_rate", |(_, it)| it.approved.expected_rate)
        .column("rejected_bad_rate", |(_, it)| it.rejected.event_rate)
        .column("bads_rejected", |(_, it)| it.events_rejected)
        .column_if(rows.has_groups(), "approval_ratio", |(_, it)| it.approval_ratio)
        .finish()
}
