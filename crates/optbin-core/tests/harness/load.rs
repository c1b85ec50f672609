//! Reads any bytes as a model file and, if they are one, uses all of it.

use optbin_core::{Column, Model, Output};

/// Panics if reading or using the model panics, or if it does not read back the same.
pub fn check(bytes: &[u8]) {
    let Ok(model) = Model::from_json(&String::from_utf8_lossy(bytes)) else { return };
    assert_eq!(Model::from_json(&model.to_json()).expect("its own file"), model);
    let (floats, integers) =
        ([f64::NAN, f64::NEG_INFINITY, -999.0, 0.5, f64::MAX], [i64::MIN, -1, 0, 3, i64::MAX]);
    for binning in model.binnings() {
        assert_eq!(binning.labels().len(), binning.bins().len());
        assert!(binning.iv().is_finite(), "{binning:?}");
        let _ = (
            binning.trend(),
            binning.discrimination(),
            binning.note(),
            binning.slot_values(Output::EventRate, 0),
        );
        let own_type = Column::from(&integers).with_dtype(binning.dtype().clone()).ok();
        for column in [
            Column::from(&floats),
            (&integers).into(),
            (&[Some("a"), None]).into(),
            (&[true]).into(),
        ]
        .into_iter()
        .chain(own_type)
        {
            if let Ok(woe) = binning.transform(column) {
                assert!(woe.iter().all(|woe| woe.is_finite()));
            }
        }
    }
}
