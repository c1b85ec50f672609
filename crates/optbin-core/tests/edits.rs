//! Edits, screening and drift, through the crate's public interface.

use optbin_core::{Column, Criteria, Model, Request, Rule, Table, Target, Watch};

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
    let (model, rows) = (fitted(&x, &y), Table::new(&[("x", (&x).into())]).with_target("y", &y));
    let recut = model.rebin("x", Rule::Cuts(vec![2.into()]), &rows, None).unwrap();
    for edited in [recut, model.merge("x", &[0, 1], Some("alike")).unwrap()] {
        let reloaded = Model::from_json(&edited.to_json()).unwrap();
        assert_eq!(reloaded, edited);
        let woe = reloaded.binning("x").unwrap().transform(&[1]).unwrap();
        assert!((woe[0] - (30.0f64 / 70.0 / (170.0 / 230.0)).ln()).abs() < 1e-12);
    }
}

#[test]
fn psi_takes_one_call() {
    let (x, y) = table();
    let later = [1, 1, 2, 3];
    let shifts = fitted(&x, &y).psi(&Table::new(&[("x", (&later).into())])).unwrap();
    let term = |now: f64| (now - 1.0 / 3.0) * (3.0 * now).ln();
    assert!((shifts[0].psi - (term(0.5) + 2.0 * term(0.25))).abs() < 1e-12);
}

#[test]
fn a_dropped_feature_keeps_its_reason() {
    let (x, y) = table();
    let (model, rows) = (fitted(&x, &y), Table::new(&[("x", (&x).into())]));
    let select = |criteria| model.select(&rows, &[], &criteria).unwrap();
    assert_eq!(select(Criteria::default()).0, model);
    let (strict, verdicts, _) = select(Criteria { min_iv: Some(0.6), ..Criteria::default() });
    assert_eq!(verdicts[0].reason.as_deref(), Some("low_iv"));
    assert!(strict.binning("x").unwrap_err().message().contains("0.5061 is under min_iv=0.6"));
}
