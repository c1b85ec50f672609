//! Edits, screening and counts in batches, through the crate's public interface.

use std::ops::Range;

use optbin_core::binning::Rule;
use optbin_core::screen::Criteria;
use optbin_core::{Column, Counter, Model, Outcome, Recount, Request, Rows, Target, Watch};

/// 100 rows each of 1, 2 and 3, with 10, 20 and 40 events.
fn table() -> (Vec<i32>, Vec<bool>) {
    (0..300).map(|row| (1 + row / 100, row % 100 < 10 << (row / 100))).unzip()
}

fn fitted(x: &[i32], y: &[bool]) -> Model {
    let (columns, target) = ([("x".to_owned(), Column::from(x))], Target::binary(y).unwrap());
    Model::fit(&columns, &target, Request::default(), &Watch::default()).unwrap()
}

#[test]
fn an_edit_gives_the_same_woe_after_reloading() {
    let (x, y) = table();
    let (model, rows) = (fitted(&x, &y), Rows::new(vec![(&x).into()], Outcome::new("y", &y)));
    let recut = model.rebin("x", Rule::Cuts(vec![2.into()]), &rows, None).unwrap();
    for edited in [recut, model.merge("x", &[0, 1], Some("alike")).unwrap()] {
        let reloaded = Model::from_json(&edited.to_json()).unwrap();
        assert_eq!(reloaded, edited);
        let woe = reloaded.binning("x").unwrap().transform(&[1]).unwrap();
        assert!((woe[0] - (30.0f64 / 70.0 / (170.0 / 230.0)).ln()).abs() < 1e-12);
    }
}

#[test]
fn batches_that_cross_as_text_merge_to_the_counts_of_all_rows() {
    let (x, y) = table();
    let weights: Vec<f64> = (0..300).map(|row| 0.1 + f64::from(row % 7) / 3.0).collect();
    let periods: Vec<i32> = (0..300).map(|row| row / 70).collect();
    let rows = |at: Range<usize>| {
        let outcome = Outcome::new("y", &y[at.clone()]).weighted("w", &weights[at.clone()]);
        Rows::new(vec![x[at.clone()].into()], outcome.by_period("month", &periods[at]))
    };
    let sent = serde_json::to_string(&fitted(&x, &y).counter(true).unwrap()).unwrap();
    let (counter, watch): (Counter, _) = (serde_json::from_str(&sent).unwrap(), Watch::default());
    let batches = [rows(123..300), rows(0..0), rows(0..123)];
    let surveys = batches.iter().map(|batch| counter.survey(batch).unwrap());
    let coding = counter.coding(&surveys.reduce(|a, b| a.merge(b)).unwrap()).unwrap();
    let count = |batch| -> Recount {
        let counts = counter.count(batch, Some(&coding), &watch).unwrap();
        serde_json::from_str(&serde_json::to_string(&counts).unwrap()).unwrap()
    };
    let merged = batches.iter().map(count).reduce(|a, b| a.merge(b).unwrap()).unwrap();
    assert_eq!(merged, counter.count(&rows(0..300), None, &watch).unwrap());
    assert!(merged.merge(counter.count(&batches[0], None, &watch).unwrap()).is_err());
}

#[test]
fn counts_of_other_bins_are_refused() {
    let (x, y) = table();
    let (model, rows) = (fitted(&x, &y), Rows { columns: vec![(&x).into()], ..Rows::default() });
    let counter = model.counter(false).unwrap();
    let counts = counter.count(&rows, None, &Watch::default()).unwrap();
    assert_eq!(model.psi(&counter, &counts).unwrap()[0].psi, 0.0);
    assert!(model.merge("x", &[0, 1], None).unwrap().psi(&counter, &counts).is_err());
}

#[test]
fn a_dropped_feature_keeps_its_reason() {
    let (x, y) = table();
    let (model, rows) = (fitted(&x, &y), Rows { columns: vec![(&x).into()], ..Rows::default() });
    let select = |criteria| model.select(&rows, &[], &criteria, &Watch::default()).unwrap();
    assert_eq!(select(Criteria::default()).0, model);
    let (strict, verdicts) = select(Criteria { min_iv: Some(0.6), ..Criteria::default() });
    assert_eq!(verdicts[0].reason.as_deref(), Some("low_iv"));
    assert!(strict.binning("x").unwrap_err().message().contains("0.5061 is under min_iv=0.6"));
}
