//! The fuzzers' checks, on seeded random bytes and on what fuzzing has found.

mod harness {
    pub mod fit;
    pub mod load;
}

use optbin_core::details::{Feature, Origin};
use optbin_core::{Model, Options, Outcome, Target, TargetKind, TargetOptions, fit};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn saved_model() -> Vec<u8> {
    let x: Vec<f64> =
        (0..200).map(|row| if row % 9 == 0 { f64::NAN } else { f64::from(row % 7) }).collect();
    let y: Vec<bool> = (0..200).map(|row| row % 7 > row % 10).collect();
    let feature = |name: &str, categorical| {
        let options = Options { categorical, special_values: vec![3.into()], ..Options::default() };
        Feature::Binned(fit(name, &x, &Target::binary(&y).unwrap(), &options).unwrap().into())
    };
    Model::new(Origin::default(), vec![feature("a", false), feature("b", true)])
        .unwrap()
        .to_json()
        .into_bytes()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_rows_and_options_fit_soundly(bytes in prop::collection::vec(any::<u8>(), 0..600)) {
        harness::fit::check(&bytes);
    }

    #[test]
    fn a_damaged_file_is_refused_or_usable(at in any::<prop::sample::Index>(), byte in prop::sample::select(b"0159-e.,[]\"".as_slice())) {
        let mut file = saved_model();
        let at = at.index(file.len());
        file[at] = byte;
        harness::load::check(&file);
    }
}

#[test]
fn the_amount_of_a_dropped_row_counts_for_nothing() {
    let x = [1.0, 1.0, 2.0, 2.0, f64::NAN, f64::NAN];
    let (y, weights) =
        ([1.0, f64::NAN, 3.0, f64::MAX, 5.0, f64::INFINITY], [0.5, 0.0, 0.5, 0.0, 0.5, 0.0]);
    let options = TargetOptions { kind: TargetKind::Continuous, ..Default::default() };
    let target = Target::new(&Outcome::new("y", &y).weighted("w", &weights), &options).unwrap();
    let binning = fit("x", &x, &target, &Options::default()).unwrap();
    let means: Vec<f64> = binning.bins().iter().map(|bin| binning.rate(&bin.counts, 0)).collect();
    assert_eq!(means, [1.0, 3.0, 5.0]);
}
