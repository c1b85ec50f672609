//! The columns of each table that a card and its validation give.

use optbin_core::details::{Band, Cutoff, Method, Rates, Validation};
use optbin_core::{Output, Scorecard};
use pyo3::prelude::*;

use super::model_tables::Slot;
use crate::convert::cells::{Columns, Count, Tabulator};

type Made<'py> = PyResult<Columns<'py>>;

pub fn points<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let mut rows = Vec::new();
    for (binning, term) in card.terms() {
        // A value that is refused has no points, as it has no score.
        let slots = term.points.len() - usize::from(binning.map().refuses_unseen());
        let woe = binning.slot_values(Output::Woe, 0);
        rows.extend((0..slots).map(|slot| (Slot { binning, slot }, woe[slot], term.points[slot])));
    }
    let is_whole = card.parts().scaling.whole_points;
    Slot::table(py, &rows, |(slot, ..)| slot)
        .column("count", |(slot, ..)| slot.count().map(Count))
        .column("share", |(slot, ..)| slot.share())
        .column("event_rate", |(slot, ..)| slot.rate(0))
        .column("woe", |(_, woe, _)| *woe)
        .column_if(is_whole, "points", |(.., points)| *points as i64)
        .column_if(!is_whole, "points", |(.., points)| *points)
        .finish()
}

pub fn coefficients<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let mut rows = Vec::new();
    if let Method::Woe(regression) = &card.parts().method {
        rows.push(("(intercept)", &regression.intercept));
        rows.extend(card.terms().map(|(_, term)| term.feature.as_str()).zip(&regression.slopes));
    }
    Tabulator::new(py, &rows)
        .column("feature", |(name, _)| *name)
        .column("coefficient", |(_, it)| it.coefficient)
        .column("std_error", |(_, it)| it.std_error)
        .column("z", |(_, it)| it.z())
        .column("p_value", |(_, it)| it.p_value())
        .column("vif", |(_, it)| it.vif)
        .finish()
}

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
