//! The columns of each table that a model gives.

use optbin_core::details::{BinInPeriod, BinShift, Dropped, Feature, Period, Shift, Verdict};
use optbin_core::{Bin, Binning, Model, TargetKind, Value};
use pyo3::prelude::*;

use crate::convert::cells::{Columns, Count, Tabulator};
use crate::convert::errors::OrRaise;

type Made<'py> = PyResult<Columns<'py>>;

fn target_kind(model: &Model) -> TargetKind {
    model.binnings().next().map_or(TargetKind::Binary, |binning| binning.target().kind)
}

fn rate_name(model: &Model) -> &'static str {
    if target_kind(model) == TargetKind::Continuous { "mean" } else { "event_rate" }
}

fn unless_nan(x: f64) -> Option<f64> {
    Some(x).filter(|x| !x.is_nan())
}

pub fn summary<'py>(py: Python<'py>, model: &Model) -> Made<'py> {
    let kind = |feature: &Feature| match feature {
        Feature::Binned(binning) => super::binning::kind(binning),
        Feature::Skipped(skipped) => skipped.dtype.kind().to_string(),
    };
    let status = |feature: &Feature| match feature {
        Feature::Binned(binning) => binning.status().to_string(),
        Feature::Skipped(skipped) => skipped.finding.status.to_string(),
    };
    let note = |feature: &Feature| match feature {
        Feature::Binned(binning) => binning.note(),
        Feature::Skipped(skipped) => skipped.finding.note.clone(),
    };
    Tabulator::new(py, model.features())
        .column("feature", Feature::name)
        .column("type", kind)
        .column("algorithm", |it| Some(it.binning()?.options().algorithm.as_str()))
        .column("n_bins", |it| it.binning().map_or(0, |it| it.regular_bins().len()))
        .column("total_iv", |it| Some(it.binning()?.iv()))
        .column("iv_class", |it| it.binning()?.iv_class())
        .column("ks", |it| Some(it.binning()?.discrimination()?.ks))
        .column("gini", |it| Some(it.binning()?.discrimination()?.gini))
        .column("trend", |it| Some(super::binning::trend(it.binning()?)))
        .column("status", status)
        .column("note", note)
        .finish()
}

/// One slot of one feature.
pub struct Slot<'b> {
    pub binning: &'b Binning,
    pub slot: usize,
}

impl<'b> Slot<'b> {
    /// Its bin, unless it is that of unseen values.
    pub fn bin(&self) -> Option<&'b Bin> {
        self.binning.bins().get(self.slot)
    }

    pub fn count(&self) -> Option<f64> {
        Some(self.bin()?.counts.weight(self.binning.target()))
    }

    pub fn share(&self) -> Option<f64> {
        Some(self.count()? / self.binning.total().weight(self.binning.target()))
    }

    pub fn rate(&self, output: usize) -> Option<f64> {
        unless_nan(self.binning.rate(&self.bin()?.counts, output))
    }

    /// Starts a table with the columns that say which slot each row is.
    pub fn table<'py, 'r, R>(
        py: Python<'py>,
        rows: &'r [R],
        slot: fn(&'r R) -> &'r Self,
    ) -> Tabulator<'py, 'r, R> {
        Tabulator::new(py, rows)
            .column("feature", |row| slot(row).binning.feature())
            .column("bin_id", |row| slot(row).bin().map_or(-1, |_| slot(row).slot as i32))
            .column("bin", |row| slot(row).binning.label(slot(row).slot))
            .column("kind", |row| slot(row).binning.term_map().kind_of(slot(row).slot).as_str())
    }

    /// Its levels and special values as text, if it has any.
    pub fn categories(&self) -> Option<Vec<String>> {
        let members: Vec<_> = self.binning.map().members(self.slot).map(Value::to_string).collect();
        (!members.is_empty() && self.binning.pair().is_none()).then_some(members)
    }
}

pub fn bins<'py>(py: Python<'py>, model: &Model, p_values: bool) -> Made<'py> {
    let slots = model
        .binnings()
        .flat_map(|binning| (0..binning.bins().len()).map(move |slot| Slot { binning, slot }));
    let (rows, kind) = (slots.collect::<Vec<_>>(), target_kind(model));
    let suffixes = model.binnings().next().map_or(vec![String::new()], |first| first.suffixes());
    let is_sampled = model.binnings().any(|binning| !binning.total().squares.is_empty());
    let by_feature = |binning: &'_ std::sync::Arc<Binning>| {
        (
            binning.feature().to_owned(),
            (binning.credible_intervals(), p_values.then(|| binning.neighbour_p_values())),
        )
    };
    let tests: foldhash::HashMap<_, _> = model.binnings().map(by_feature).collect();
    let has_intervals = tests.values().any(|(intervals, _)| intervals.is_some());
    let belief =
        |it: &Slot, part: usize| Some(tests[it.binning.feature()].0.as_ref()?[it.slot]?[part]);
    let lane = |it: &Slot, lane: usize| Some(Count(it.bin()?.counts.lanes[lane]));
    Slot::table(py, &rows, |row| row)
        .column("lower", |it| Some(it.binning.float_bounds(it.slot)?[0]))
        .column("upper", |it| Some(it.binning.float_bounds(it.slot)?[1]))
        .column("categories", Slot::categories)
        .column("count", |it| it.count().map(Count))
        .column_if(kind == TargetKind::Binary, "count_pos", |it| lane(it, 1))
        .column_if(kind == TargetKind::Binary, "count_neg", |it| lane(it, 0))
        .per_suffix("count", if kind == TargetKind::Multiclass { &suffixes } else { &[] }, lane)
        .per_suffix(rate_name(model), &suffixes, Slot::rate)
        .column("share", Slot::share)
        .per_suffix("woe", &suffixes, |it, output| Some(it.bin()?.woe[output]))
        .column_if(has_intervals, "woe_se", |it| belief(it, 0))
        .column_if(has_intervals, "woe_low", |it| belief(it, 1))
        .column_if(has_intervals, "woe_high", |it| belief(it, 2))
        .column("iv", |it| Some(it.bin()?.iv))
        .column_if(p_values, "p_value", |it| tests[it.binning.feature()].1.as_ref()?[it.slot])
        .column_if(is_sampled, "real_rows", |it| Some(it.bin()?.counts.rows(it.binning.target())))
        .column_if(is_sampled && kind == TargetKind::Binary, "real_events", |it| {
            Some(it.bin()?.counts.class_rows(1))
        })
        .finish()
}

pub fn edits<'py>(py: Python<'py>, model: &Model) -> Made<'py> {
    let edits = model.binnings().flat_map(|it| {
        it.edits().iter().zip(1usize..).map(|(edit, step)| (it.feature(), step, edit))
    });
    Tabulator::new(py, &edits.collect::<Vec<_>>())
        .column("feature", |(feature, ..)| *feature)
        .column("step", |(_, step, _)| *step)
        .column("action", |(.., edit)| edit.action.as_str())
        .column("change", |(.., edit)| edit.change.as_str())
        .column("reason", |(.., edit)| edit.reason.as_deref())
        .column("iv_before", |(.., edit)| edit.iv_before)
        .column("iv_after", |(.., edit)| edit.iv_after)
        .column("breaks", |(.., edit)| (!edit.breaks.is_empty()).then(|| edit.breaks.join("; ")))
        .finish()
}

/// The features that a card dropped, and then the columns that have no bins.
pub fn dropped<'py>(py: Python<'py>, model: &Model, dropped: &[Dropped]) -> Made<'py> {
    let skipped = model.features().iter().filter_map(|feature| match feature {
        Feature::Skipped(it) => {
            Some((&it.feature, it.finding.status.to_string(), &it.finding.note))
        }
        Feature::Binned(_) => None,
    });
    let rows =
        dropped.iter().map(|it| (&it.feature, it.reason.to_string(), &it.note)).chain(skipped);
    Tabulator::new(py, &rows.collect::<Vec<_>>())
        .column("feature", |(feature, ..)| feature.as_str())
        .column("reason", |(_, reason, _)| reason.as_str())
        .column("note", |(.., note)| note.as_str())
        .finish()
}

pub fn gains<'py>(py: Python<'py>, model: &Model, confidence: f64) -> Made<'py> {
    let gains = model.binnings().map(|binning| binning.gains(confidence));
    let (rows, kind) =
        (gains.collect::<Result<Vec<_>, _>>().or_raise()?.concat(), target_kind(model));
    let has_classes = kind != TargetKind::Continuous;
    Tabulator::new(py, &rows)
        .column("feature", |it| it.feature)
        .column_if(kind == TargetKind::Multiclass, "class", |it| it.class)
        .column("bin_id", |it| it.bin_id as i32)
        .column("bin", |it| it.bin)
        .column("count", |it| Count(it.count))
        .column(rate_name(model), |it| unless_nan(it.rate))
        .column("cum_share", |it| it.cum_share)
        .column_if(has_classes, "cum_share_pos", |it| it.cum_share_pos)
        .column_if(has_classes, "cum_share_neg", |it| it.cum_share_neg)
        .column_if(has_classes, "ks", |it| it.ks)
        .column("lift", |it| unless_nan(it.lift?))
        .column("cum_lift", |it| unless_nan(it.cum_lift?))
        .column("woe", |it| it.woe)
        .column("woe_low", |it| unless_nan(it.woe_low?))
        .column("woe_high", |it| unless_nan(it.woe_high?))
        .finish()
}

pub fn verdicts<'py>(py: Python<'py>, rows: &[Verdict]) -> Made<'py> {
    Tabulator::new(py, rows)
        .column("feature", |it| it.feature.as_str())
        .column("kept", |it| it.kept)
        .column("reason", |it| it.reason.as_deref())
        .column("leak", |it| it.leak)
        .column("iv", |it| it.iv)
        .column("p_value", |it| it.p_value)
        .column("missing_share", |it| it.missing_share)
        .column("psi", |it| it.psi)
        .column("correlation", |it| it.correlation)
        .column("correlated_with", |it| it.correlated_with.as_deref())
        .column("note", |it| it.note.as_str())
        .finish()
}

pub fn psi<'py>(py: Python<'py>, rows: &[Shift]) -> Made<'py> {
    Tabulator::new(py, rows)
        .column("feature", |it| it.feature.as_str())
        .column("psi", |it| it.psi)
        .column("shift", |it| it.shift.as_str())
        .column("top_bin", |it| it.top_bin.as_str())
        .column("unseen_share", |it| it.unseen_share)
        .finish()
}

pub fn psi_by_bin<'py>(py: Python<'py>, rows: &[BinShift]) -> Made<'py> {
    Tabulator::new(py, rows)
        .column("feature", |it| it.feature.as_str())
        .column("bin_id", |it| it.bin_id)
        .column("bin", |it| it.bin.as_str())
        .column("kind", |it| it.kind.as_str())
        .column("fit_count", |it| Count(it.fit_count))
        .column("count", |it| Count(it.count))
        .column("fit_share", |it| it.fit_share)
        .column("share", |it| it.share)
        .column("psi", |it| it.psi)
        .finish()
}

pub fn stability<'py>(py: Python<'py>, model: &Model, rows: &[Period]) -> Made<'py> {
    Tabulator::new(py, rows)
        .column("feature", |it| it.feature.as_str())
        .column("period", |it| it.period)
        .column("count", |it| Count(it.count))
        .column_if(target_kind(model) != TargetKind::Multiclass, rate_name(model), |it| it.rate)
        .column("psi", |it| it.psi)
        .column("iv", |it| it.iv)
        .column("reversals", |it| it.reversals)
        .column("significant_reversals", |it| it.significant_reversals)
        .finish()
}

pub fn stability_by_bin<'py>(py: Python<'py>, model: &Model, rows: &[BinInPeriod]) -> Made<'py> {
    Tabulator::new(py, rows)
        .column("feature", |it| it.feature.as_str())
        .column("period", |it| it.period)
        .column_if(target_kind(model) == TargetKind::Multiclass, "class", |it| it.class)
        .column("bin_id", |it| it.bin_id)
        .column("bin", |it| it.bin.as_str())
        .column("count", |it| Count(it.count))
        .column("share", |it| it.share)
        .column(rate_name(model), |it| it.rate)
        .column("woe", |it| it.woe)
        .column("psi", |it| it.psi)
        .finish()
}
