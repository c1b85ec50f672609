//! A card scores in Rust, and shares its file with the model.

use optbin_core::scorecard::Record;
use optbin_core::{Column, ErrorKind, Model, Request, Scorecard, Target, Watch};
use serde_json::json;

/// One feature with event rates of 10%, 20% and 40%. Alone on a card, its coefficient is 1.
fn model() -> Model {
    let x: Vec<i32> = (0..300).map(|row| 1 + row / 100).collect();
    let y: Vec<bool> = (0..300).map(|row| row % 100 < [10, 20, 40][row / 100]).collect();
    let (columns, target) = ([("x".to_owned(), Column::from(&x))], Target::binary(&y).unwrap());
    Model::fit(&columns, &target, Request::default(), &Watch::default()).unwrap()
}

/// 600 points at odds of 50, and 20 more for twice the odds.
fn score_at(odds: f64) -> f64 {
    600.0 + 20.0 * (odds / 50.0).log2()
}

fn record(pdo: f64) -> Record {
    let points = [9.0, 4.0, 1.5, 230.0 / 70.0].map(score_at);
    let estimate = |coefficient: f64| json!({ "coefficient": coefficient, "std_error": 0.2 });
    serde_json::from_value(json!({
        "origin": {},
        "scaling": { "points": 600, "odds": 50, "pdo": pdo, "whole_points": false },
        "selection": { "wrong_sign": "drop" },
        "intercept": estimate((70.0_f64 / 230.0).ln()),
        "terms": [{ "feature": "x", "estimate": estimate(1.0), "vif": 1, "points": points }],
        "dropped": [],
        "development": {
            "rows": 300, "gini": 0.37, "ks": 0.31, "brier": 0.16, "scores": [498, 527, 550],
            "counts": [100, 100, 100], "events": [40, 20, 10], "expected": [40, 20, 10],
        },
    }))
    .unwrap()
}

#[test]
fn columns_and_rows_get_the_score_of_their_odds() {
    let card = Scorecard::new(model(), record(20.0)).unwrap();
    let (scores, warnings) = card.score(&[Column::from(&vec![Some(3), Some(1), None])]).unwrap();
    assert_eq!(scores, [1.5, 9.0, 230.0 / 70.0].map(score_at));
    assert!(warnings[0].contains("`x`") && warnings[0].contains("null"), "{warnings:?}");
    assert_eq!(card.score_row([2.into()]).unwrap(), score_at(4.0));
    assert_eq!(card.score(&[]).unwrap_err().kind(), ErrorKind::Data);
    assert_eq!(card.score_row(["a".into()]).unwrap_err().kind(), ErrorKind::Type);
}

#[test]
fn points_must_follow_from_the_scaling() {
    let error = Scorecard::new(model(), record(25.0)).unwrap_err();
    assert!(error.message().contains("the points of `x`"), "{error}");
}

#[test]
fn a_cards_file_also_loads_as_its_model() {
    let folder = tempfile::tempdir().unwrap();
    let (path, card) = (folder.path().join("card.json"), Scorecard::new(model(), record(20.0)));
    let card = card.unwrap();
    card.save(&path).unwrap();
    assert_eq!(Scorecard::load(&path).unwrap(), card);
    assert_eq!(Model::load(&path).unwrap(), model());
    model().save(&path).unwrap();
    assert!(Scorecard::load(&path).unwrap_err().message().contains("no scorecard"));
}
