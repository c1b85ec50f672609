//! The columns of each table that a card and its validation give.

use optbin_core::details::Method;
use optbin_core::{Output, Scorecard};
use pyo3::prelude::*;

use super::model_tables::Slot;
use crate::convert::cells::{Columns, Count, Tabulator};
use crate::convert::errors::OrRaise;

type Made<'py> = PyResult<Columns<'py>>;

pub fn points<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let mut rows = Vec::new();
    for (at, (binning, term)) in card.terms().enumerate() {
        // A value that is refused has no points, as it has no score.
        let slots = term.points.len() - usize::from(binning.map().refuses_unseen());
        let woe = binning.slot_values(Output::Woe, 0);
        let row =
            |slot| (Slot { binning, slot }, woe[slot], card.interval(at, slot), term.points[slot]);
        rows.extend((0..slots).map(row));
    }
    let (is_whole, is_joint) = (card.parts().scaling.whole_points, card.joint_terms().is_some());
    Slot::table(py, &rows, |(slot, ..)| slot)
        .column("count", |(slot, ..)| slot.count().map(Count))
        .column("share", |(slot, ..)| slot.share())
        .column("event_rate", |(slot, ..)| slot.rate(0))
        .column("woe", |(_, woe, ..)| *woe)
        .column_if(is_joint, "points_low", |(.., ends, _)| ends.map(|ends| ends[0]))
        .column_if(is_joint, "points_high", |(.., ends, _)| ends.map(|ends| ends[1]))
        .column_if(is_whole, "points", |(.., points)| *points as i64)
        .column_if(!is_whole, "points", |(.., points)| *points)
        .finish()
}

pub fn coefficients<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let names = ["(intercept)"].into_iter().chain(card.terms().map(|(_, term)| &*term.feature));
    let rows: Vec<_> = if let Method::Woe(regression) = &card.parts().method {
        let estimates = [&regression.intercept].into_iter().chain(&regression.slopes);
        names.zip(estimates).map(|(name, it)| (name, it.coefficient, Some(it), it.vif)).collect()
    } else {
        // A joint card's log-odds enter as they are, and have no one test per feature.
        let terms = card.joint_terms().into_iter().flatten().map(|term| (1.0, Some(term.vif)));
        let all = [(card.parts().intercept, None)].into_iter().chain(terms);
        names.zip(all).map(|(name, (coefficient, vif))| (name, coefficient, None, vif)).collect()
    };
    Tabulator::new(py, &rows)
        .column("feature", |(name, ..)| *name)
        .column("coefficient", |(_, coefficient, ..)| *coefficient)
        .column("std_error", |(.., test, _)| test.map(|it| it.std_error))
        .column("z", |(.., test, _)| test.map(|it| it.z()))
        .column("p_value", |(.., test, _)| test.map(|it| it.p_value()))
        .column("vif", |(.., vif)| *vif)
        .finish()
}

pub fn steps<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let rows: Vec<_> = card.parts().steps.iter().zip(1i64..).collect();
    Tabulator::new(py, &rows)
        .column("step", |(_, number)| *number)
        .column("action", |(step, _)| if step.enters { "enter" } else { "leave" })
        .column("feature", |(step, _)| step.feature.as_str())
        .column("likelihood_gained", |(step, _)| step.nats)
        .finish()
}

pub fn importance<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let terms = card.terms().zip(card.joint_terms().into_iter().flatten());
    let mut rows: Vec<_> =
        terms.map(|((binning, term), own)| (binning, own, term.disagreement(binning))).collect();
    rows.sort_by(|a, b| b.1.likelihood_lost.total_cmp(&a.1.likelihood_lost));
    Tabulator::new(py, &rows)
        .column("feature", |(binning, ..)| binning.feature())
        .column("n_bins", |(binning, ..)| binning.regular_bins().len() as i64)
        .column("likelihood_lost", |(_, own, _)| own.likelihood_lost)
        .column("gini_lost", |(_, own, _)| own.gini_lost)
        .column("vif", |(_, own, _)| own.vif)
        .column("note", |(.., note)| note.clone())
        .finish()
}

/// The smooth shape of one term of a joint card, in points.
pub fn shape<'py>(py: Python<'py>, card: &Scorecard, term: usize) -> Made<'py> {
    let shape =
        card.joint_terms().and_then(|terms| terms.get(term)).map_or(&[][..], |it| &it.shape);
    let log_odds: Vec<f64> = shape.iter().map(|point| point.log_odds).collect();
    let rows: Vec<_> = shape.iter().zip(card.points_of(&log_odds).or_raise()?).collect();
    Tabulator::new(py, &rows)
        .column("bin_id", |(point, _)| point.bin as i64)
        .column("weight", |(point, _)| point.weight)
        .column("points", |(_, points)| *points)
        .finish()
}
