//! The columns of each table that a validation gives.

use optbin_core::validation::{Band, Cutoff, Rates, Validation};
use pyo3::prelude::*;

use crate::convert::cells::{Columns, Count, Tabulator};

type Made<'py> = PyResult<Columns<'py>>;

/// Each sample's name and tables.
pub type Samples<'s> = [(&'s str, &'s Validation)];

fn with_rates<'py, 'r, R>(
    table: Tabulator<'py, 'r, R>,
    rates: fn(&R) -> Rates,
) -> Tabulator<'py, 'r, R> {
    table
        .column("count", |row| Count(rates(row).count))
        .column("count_pos", |row| rates(row).events.map(Count))
        .column("event_rate", |row| rates(row).event_rate)
        .column("expected_rate", |row| rates(row).expected_rate)
        .column("p_value", |row| rates(row).p_value)
}

pub fn summary<'py>(py: Python<'py>, samples: &Samples) -> Made<'py> {
    let is_sampled = samples.iter().any(|(_, it)| it.summary.rates.real_rows.is_some());
    let named = Tabulator::new(py, samples).column("sample", |(name, _)| *name);
    with_rates(named, |(_, it)| it.summary.rates)
        .column("gini", |(_, it)| Some(it.summary.discrimination?.gini))
        .column("ks", |(_, it)| Some(it.summary.discrimination?.ks))
        .column("brier", |(_, it)| it.summary.brier)
        .column("psi", |(_, it)| it.summary.psi)
        .column("shift", |(_, it)| it.summary.shift.as_str())
        .column_if(is_sampled, "real_rows", |(_, it)| Some(it.summary.rates.real_rows?[0]))
        .column_if(is_sampled, "real_events", |(_, it)| Some(it.summary.rates.real_rows?[1]))
        .finish()
}

/// A sample's name, the number of one of its bands, and that band.
type BandRow<'s> = (&'s str, usize, &'s Band);

fn band_rows<'s>(samples: &Samples<'s>) -> Vec<BandRow<'s>> {
    let of_sample = |&(name, found): &(&'s str, &'s Validation)| {
        found.bands.iter().zip(1..).map(move |(band, number)| (name, number, band))
    };
    samples.iter().flat_map(of_sample).collect()
}

fn with_bounds<'py, 'r, 's>(
    py: Python<'py>,
    rows: &'r [BandRow<'s>],
) -> Tabulator<'py, 'r, BandRow<'s>> {
    Tabulator::new(py, rows)
        .column("sample", |(name, ..)| *name)
        .column("band", |(_, number, _)| *number)
        .column("lower", |(.., band)| band.lower)
        .column("upper", |(.., band)| band.upper)
}

pub fn bands<'py>(py: Python<'py>, samples: &Samples) -> Made<'py> {
    with_bounds(py, &band_rows(samples))
        .column("count", |(.., band)| Count(band.rates.count))
        .column("share", |(.., band)| band.share)
        .column("count_pos", |(.., band)| band.rates.events.map(Count))
        .column("event_rate", |(.., band)| band.rates.event_rate)
        .column("cum_pos_share", |(.., band)| band.cum_event_share)
        .column("cum_neg_share", |(.., band)| band.cum_non_event_share)
        .column("psi", |(.., band)| band.psi)
        .finish()
}

pub fn calibration<'py>(py: Python<'py>, samples: &Samples) -> Made<'py> {
    with_rates(with_bounds(py, &band_rows(samples)), |(.., band)| band.rates).finish()
}

pub fn cutoffs<'py>(py: Python<'py>, samples: &Samples) -> Made<'py> {
    let rows =
        samples.iter().flat_map(|(name, found)| found.cutoffs.iter().map(move |it| (*name, it)));
    Tabulator::new(py, &rows.collect::<Vec<(&str, &Cutoff)>>())
        .column("sample", |(name, _)| *name)
        .column("cutoff", |(_, it)| it.cutoff)
        .column("approval_rate", |(_, it)| it.approval_rate)
        .column("bad_rate", |(_, it)| it.approved.event_rate)
        .column("expected_bad_rate", |(_, it)| it.approved.expected_rate)
        .column("rejected_bad_rate", |(_, it)| it.rejected.event_rate)
        .column("bads_rejected", |(_, it)| it.events_rejected)
        .finish()
}
