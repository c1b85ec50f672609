//! What others can add: an engine of their own, and a term on two columns.

use std::sync::Arc;

use optbin_core::internal::{PairMap, Scorer, Term, TermMap, ValueType};
use optbin_core::{
    BinKind, Binner, Bins, Column, Kind, Model, Options, Partition, Request, Result, Target, Task,
    Watch, fit,
};

/// Cuts after the first atom.
struct FirstApart;

impl Binner for FirstApart {
    fn partition(&self, _: &Task) -> Result<Partition> {
        Ok(Bins::Starts(vec![1]).into())
    }
}

/// 100 rows each of 1, 2 and 3, with 10, 20 and 40 events.
fn rows() -> (Vec<i32>, Target) {
    let (x, y): (_, Vec<_>) =
        (0..300).map(|row| (1 + row / 100, row % 100 < 10 << (row / 100))).unzip();
    (x, Target::binary(&y).unwrap())
}

#[test]
fn a_table_is_fitted_with_an_outside_engine() -> Result<()> {
    let (x, target) = rows();
    let options = Options::default().with("algorithm", "first")?;
    let request = Request { options, ..Request::default() };
    let request = request.with_engine("first", Kind::Numerical, FirstApart);
    let model = Model::fit(&[("x".into(), Column::from(&x))], &target, request, &Watch::default())?;
    assert_eq!(model.binning("x")?.cuts(), [1.into()]);
    assert_eq!(Model::from_json(&model.to_json())?, model);
    Ok(())
}

#[test]
fn a_term_on_two_columns_gives_the_value_of_its_cell() -> Result<()> {
    let (x, target) = rows();
    let axis = |name| fit(name, &x, &target, &Options::default()).map(|it| it.map().clone());
    // Each axis has three bins and a slot for unseen values. The term asks whether a < b.
    let cells = (0..16).map(|cell| u32::from(cell / 4 < cell % 4)).collect();
    let (labels, kinds) = (vec![String::new(); 2], vec![BinKind::Regular; 2]);
    let pair = PairMap { axes: [axis("a")?, axis("b")?], cells, labels, kinds };
    let term = Term { name: "a:b".into(), values: vec![-1.0, 1.0] };
    let scorer = Scorer::new([(TermMap::Pair(Arc::new(pair)), term)], None, ValueType::Float);

    let (a, b): (Vec<i32>, Vec<i32>) = (0..9000).map(|row| (1 + row % 3, 1 + row / 3 % 3)).unzip();
    let wanted: Vec<f64> = a.iter().zip(&b).map(|(a, b)| if a < b { 1.0 } else { -1.0 }).collect();
    assert_eq!(scorer.evaluate(&[(&a).into(), (&b).into()], |_, x| x, false)?.0, [wanted]);
    let mut value = [0.0];
    scorer.evaluate_row(&[2.into(), 3.into()], &mut value, |_, _| ())?;
    assert_eq!(value, [1.0]);
    Ok(())
}
