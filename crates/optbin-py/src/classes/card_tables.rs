//! The columns of each table that a card gives.

use optbin_core::Scorecard;
use optbin_core::details::Method;
use pyo3::prelude::*;

use crate::convert::cells::{Columns, Tabulator};
use crate::convert::errors::OrRaise;

type Made<'py> = PyResult<Columns<'py>>;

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
    let rows: Vec<_> = shape.iter().zip(card.points_of(term, &log_odds).or_raise()?).collect();
    Tabulator::new(py, &rows)
        .column("bin_id", |(point, _)| point.bin as i64)
        .column("weight", |(point, _)| point.weight)
        .column("points", |(_, points)| *points)
        .finish()
}

pub fn edits<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    Tabulator::new(py, &card.parts().edits.iter().zip(1usize..).collect::<Vec<_>>())
        .column("step", |(_, step)| *step)
        .column("action", |(edit, _)| edit.action.as_str())
        .column("feature", |(edit, _)| edit.feature.as_deref())
        .column("change", |(edit, _)| edit.change.as_str())
        .column("reason", |(edit, _)| edit.reason.as_deref())
        .column("gini_before", |(edit, _)| edit.gini_before)
        .column("gini_after", |(edit, _)| edit.gini_after)
        .finish()
}

pub fn grades<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let is_riskier = card.parts().scaling.higher_is_riskier;
    Tabulator::new(py, &card.parts().grades)
        .column("grade", |grade| grade.name.as_str())
        .column("max_pd", |grade| grade.max_pd)
        .column(if is_riskier { "max_score" } else { "min_score" }, |grade| grade.bound)
        .finish()
}

pub fn reason_codes<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    let rows: Vec<_> =
        card.terms().map(|(binning, _)| binning).zip(card.baselines().or_raise()?).collect();
    Tabulator::new(py, &rows)
        .column("feature", |(binning, _)| binning.feature())
        .column("reason", |(binning, _)| card.parts().reasons.text(binning).map(str::to_owned))
        .column("baseline", |(_, baseline)| *baseline)
        .finish()
}

pub fn correlations<'py>(py: Python<'py>, card: &Scorecard) -> Made<'py> {
    Tabulator::new(py, &card.parts().correlations)
        .column("feature", |(first, ..)| first.as_str())
        .column("other", |(_, second, _)| second.as_str())
        .column("correlation", |(.., r)| *r)
        .finish()
}
