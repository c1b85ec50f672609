//! A card is fitted, scores and is validated in Rust, and shares its file with the model.

use optbin_core::validation::ValidationOptions;
use optbin_core::{
    CardOptions, Column, ErrorKind, JointOptions, Model, Request, Scorecard, Table, TargetOptions,
};

/// One feature with event rates of 10%, 20% and 40%. Alone on a card, its coefficient is 1.
fn rows() -> (Vec<i32>, Vec<bool>) {
    (0..300).map(|row| (1 + row / 100, row % 100 < 10 << (row / 100))).unzip()
}

fn card() -> Scorecard {
    let (x, y) = rows();
    let table = Table::new(&[("x", Column::from(&x))]).with_target("y", &y);
    let model = Model::fit_table(&table, TargetOptions::default(), Request::default()).unwrap();
    Scorecard::fit(&model, &table, &CardOptions::default()).unwrap().0
}

/// 600 points at odds of 50, and 20 more for twice the odds.
fn score_at(odds: f64) -> f64 {
    600.0 + 20.0 * (odds / 50.0).log2()
}

#[track_caller]
fn assert_close(found: &[f64], wanted: &[f64]) {
    let close = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(close && found.len() == wanted.len(), "{found:?} is not {wanted:?}");
}

#[test]
fn columns_and_rows_get_the_score_of_their_odds() {
    let (card, x) = (card(), vec![Some(3), Some(1), None]);
    let (scores, warnings) = card.score(&[Column::from(&x)]).unwrap();
    assert_close(&scores, &[1.5, 9.0, 230.0 / 70.0].map(score_at));
    assert!(warnings[0].contains("`x`") && warnings[0].contains("null"), "{warnings:?}");
    assert_eq!(card.score_row([3.into()]).unwrap(), scores[0]);
    assert_eq!(card.score(&[("z", Column::from(&x))]).unwrap_err().kind(), ErrorKind::Data);
    assert_eq!(card.score_row(["a".into()]).unwrap_err().kind(), ErrorKind::Type);
}

#[test]
fn probabilities_are_the_event_rates_and_reasons_the_lost_points() {
    let (card, columns) = (card(), [("x", Column::from(&[1, 2, 3]))]);
    assert_close(&card.probability(&columns).unwrap().0, &[0.1, 0.2, 0.4]);
    assert_close(&[card.probability_row([2.into()]).unwrap()], &[0.2]);
    let first = &card.reasons(&columns, 3).unwrap().0[0];
    assert_eq!(first.codes, [-1, -1, 0]);
    let mean = (score_at(9.0) + score_at(4.0) + score_at(1.5)) / 3.0;
    assert_close(&[first.lost[2]], &[mean - score_at(1.5)]);
}

#[test]
fn a_sample_is_validated_against_the_development_rows() {
    let (x, y) = rows();
    let table = Table::new(&[("x", Column::from(&x))]).with_target("y", &y);
    let validation = card().validate(&[("again", &table)], ValidationOptions::default()).unwrap();
    let found = &validation.samples()[1].summary;
    // Of the 70 by 230 pairs of an event and a non-event, these are in order, and these reversed.
    let gini = f64::from((40 * 170 + 20 * 90) - (10 * 140 + 20 * 60)) / (70.0 * 230.0);
    assert_close(&[found.ranking.unwrap().gini, found.drift.unwrap().psi], &[gini, 0.0]);
}

#[test]
fn a_table_is_transformed_by_the_names_of_its_columns() {
    let card = card();
    let columns = [("other", Column::from(&["a"])), ("x", Column::from(&[3]))];
    let woe = (40.0f64 / 70.0 / (60.0 / 230.0)).ln();
    assert_close(&card.model().transform(&columns).unwrap().0[0], &[woe]);
    let riskiest = &card.model().binning("x").unwrap().bins()[2];
    assert_eq!((riskiest.events(), riskiest.non_events()), (40.0, 60.0));
}

#[test]
fn a_cards_file_also_loads_as_its_model() {
    let folder = tempfile::tempdir().unwrap();
    let (path, card) = (folder.path().join("card.json"), card());
    card.save(&path).unwrap();
    assert_eq!(Scorecard::load(&path).unwrap(), card);
    assert_eq!(&Model::load(&path).unwrap(), card.model());
    card.model().save(&path).unwrap();
    assert!(Scorecard::load(&path).unwrap_err().message().contains("no scorecard"));
}

#[test]
fn a_joint_card_shrinks_the_event_rates_a_little() {
    let (x, y) = rows();
    let table = Table::new(&[("x", Column::from(&x))]).with_target("y", &y);
    let options = CardOptions { joint: Some(JointOptions::default()), ..CardOptions::default() };
    let joint = Scorecard::fit(card().model(), &table, &options).unwrap().0;
    let [low, high] = [1, 3].map(|x| joint.probability_row([x.into()]).unwrap());
    assert!((0.1..0.13).contains(&low) && (0.36..0.4).contains(&high), "{low} {high}");
}
