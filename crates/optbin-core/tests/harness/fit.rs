//! Reads any bytes as a column, a target and options, fits them, and checks the result.

use arbitrary::{Result, Unstructured};
use optbin_core::details::{Feature, Origin};
use optbin_core::internal::catalogue::{self, Domain};
use optbin_core::{
    Column, ErrorKind, Kind, Model, Options, Outcome, Output, Target, TargetKind, TargetOptions,
    fit,
};
use serde_json::json;

const EXTREMES: [f64; 10] = [
    0.0,
    -0.0,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN,
    5e-324,
    1e15,
    -999.0,
];

/// Panics if the fit panics, breaks a limit, miscounts or can't be read back.
pub fn check(bytes: &[u8]) {
    let _ = run(&mut Unstructured::new(bytes));
}

fn number(bytes: &mut Unstructured) -> Result<f64> {
    Ok(match bytes.int_in_range(0..=7)? {
        0 => *bytes.choose(&EXTREMES)?,
        1 => bytes.arbitrary()?,
        2 => f64::from(bytes.arbitrary::<i16>()?) / 100.0,
        _ => f64::from(bytes.arbitrary::<i8>()?),
    })
}

fn options(bytes: &mut Unstructured) -> Result<Options> {
    let entries: Vec<_> = catalogue::entries().collect();
    let entry =
        if bytes.ratio(1, 3)? { *bytes.choose(&entries[..2])? } else { *bytes.choose(&entries)? };
    let trends = ["auto", "monotonic", "ascending", "descending", "peak", "valley", "none"];
    let max_bins = bytes.int_in_range(1..=12)?;
    let mut settings = vec![
        ("algorithm", json!(entry.id)),
        ("categorical", json!(entry.kind == Kind::Categorical)),
        ("max_bins", json!(max_bins)),
        ("min_bins", json!(bytes.int_in_range(1..=max_bins)?)),
        ("bin_cutoff", json!(bytes.choose(&[None, Some(0.0), Some(0.01), Some(0.3)])?)),
        ("max_n_prebins", json!(bytes.choose(&[None, Some(12), Some(40)])?)),
        ("monotonic_trend", json!(bytes.choose(&trends)?)),
        ("laplace_smoothing", json!(bytes.choose(&[0.0, 0.0, 0.5, 1e-300, 1e9])?)),
        ("special_values", bytes.choose(&[json!([]), json!([-999, 0])])?.clone()),
        ("missing", json!(bytes.choose(&["separate", "nearest", "worst"])?)),
        ("min_count", json!(bytes.choose(&[0, 20])?)),
    ];
    for parameter in entry.parameters {
        let value = match parameter.domain {
            _ if !bytes.ratio(1, 4)? => continue,
            Domain::Flag => json!(bytes.arbitrary::<bool>()?),
            Domain::Whole(least, most) => json!(bytes.int_in_range(least..=most.min(least + 200))?),
            Domain::Word(words) => json!(bytes.choose(words)?),
            Domain::Values => json!([number(bytes)?, number(bytes)?]),
            _ => json!(number(bytes)?),
        };
        settings.push((parameter.name, value));
    }
    let set = |options: Options, (name, value)| {
        options.with(name, value).expect("each value has its option's type")
    };
    Ok(settings.into_iter().fold(Options::default(), set))
}

fn run(bytes: &mut Unstructured) -> Result<()> {
    let options = options(bytes)?;
    let kind = *bytes.choose(&[
        TargetKind::Binary,
        TargetKind::Binary,
        TargetKind::Binary,
        TargetKind::Multiclass,
        TargetKind::Continuous,
    ])?;
    let (layout, weighting, by_period) =
        (bytes.int_in_range(0..=4)?, bytes.int_in_range(0..=3)?, bytes.ratio(1, 8)?);
    // Shifted copies of the rows reach the passes that only larger tables take.
    let (copies, shift) =
        (if bytes.arbitrary::<u8>()? == 77 { 120 } else { 1 }, bytes.arbitrary::<u8>()? % 56);
    let mut rows = Vec::new();
    while !bytes.is_empty() && rows.len() < 200 {
        let (x, code) = (number(bytes)?, bytes.arbitrary::<u8>()?);
        let y = match kind {
            TargetKind::Continuous => number(bytes)?,
            TargetKind::Binary => f64::from(code % 2),
            TargetKind::Multiclass => f64::from(code % 3),
        };
        rows.push((x, y, if weighting == 0 { number(bytes)?.abs() } else { f64::from(code >> 5) }));
    }
    let shifted = |(copy, x): (u64, f64)| f64::from_bits(x.to_bits().wrapping_add(copy << shift));
    let floats: Vec<f64> = (0..copies)
        .flat_map(|copy| rows.iter().map(move |row| (copy, row.0)))
        .map(shifted)
        .collect();
    let (y, weights): (Vec<f64>, Vec<f64>) =
        rows.iter().cycle().take(floats.len()).map(|row| (row.1, row.2)).unzip();
    let integers: Vec<i64> = floats.iter().map(|x| *x as i64).collect();
    let bits: Vec<u64> = floats.iter().map(|x| x.to_bits()).collect();
    let texts: Vec<String> = floats
        .iter()
        .take(if layout == 4 { usize::MAX } else { 0 })
        .map(|x| format!("n{x:e}"))
        .collect();
    let periods: Vec<u8> = (0..floats.len()).map(|row| (row % 3) as u8).collect();
    let column = [
        Column::from(&floats),
        (&floats).into(),
        (&integers).into(),
        (&bits).into(),
        (&texts).into(),
    ][layout]
        .clone();

    let mut outcome = Outcome::new("y", &y);
    outcome.weights = (weighting < 2).then(|| ("w".to_owned(), Column::from(&weights)));
    outcome.periods = by_period.then(|| ("period".to_owned(), Column::from(&periods)));
    let Ok(target) = Target::new(&outcome, &TargetOptions { kind, ..Default::default() }) else {
        return Ok(());
    };
    let binning = match fit("x", column.clone(), &target, &options) {
        Ok(binning) => binning,
        Err(error) => {
            assert!(
                matches!(error.kind(), ErrorKind::Option | ErrorKind::Type | ErrorKind::Text),
                "{error}: {options:?}"
            );
            return Ok(());
        }
    };

    let (mut slots, mut counted) = (vec![0; column.len()], vec![0.0; binning.bins().len() + 1]);
    binning
        .map_into(&column, &(0..counted.len()).collect::<Vec<_>>(), &mut slots)
        .expect("the type is the fit's");
    slots
        .iter()
        .zip(&weights)
        .for_each(|(slot, weight)| counted[*slot] += if weighting < 2 { *weight } else { 1.0 });
    let total: f64 = counted.iter().sum();
    let reported =
        binning.bins().iter().map(|bin| bin.counts.weight(binning.target())).chain([0.0]);
    assert!(reported.zip(&counted).all(|(a, b)| (a - b).abs() <= 1e-5 * total), "{binning:?}");
    assert!(binning.slot_values(Output::Woe, 0).iter().all(|woe| woe.is_finite()));
    assert_eq!(
        binning.labels().iter().collect::<std::collections::BTreeSet<_>>().len(),
        binning.bins().len()
    );
    let model =
        Model::new(Origin::default(), vec![Feature::Binned(binning.into())]).expect("one feature");
    assert_eq!(Model::from_json(&model.to_json()).expect("its own file"), model);
    Ok(())
}
