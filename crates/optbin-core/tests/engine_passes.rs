//! What each numerical engine asks of the rows. On disk and in Spark, every pass is a full read.

use optbin_core::internal::catalogue::entries;
use optbin_core::{Column, Kind, Options, Settings, Study, Target, Watch};

const ROWS: usize = 300_000;

#[test]
fn engines_take_few_passes_and_hold_no_more_values_than_they_say() -> optbin_core::Result<()> {
    let mut random = fastrand::Rng::with_seed(0);
    let smooth: Vec<f64> = (0..ROWS).map(|_| -random.f64().ln()).collect();
    let tied: Vec<f64> = smooth.iter().map(|x| (x.max(0.3) * 10_000.0).round()).collect();
    let events: Vec<bool> = smooth.iter().map(|x| random.f64() < x / (x + 4.0)).collect();
    let (target, watch) = (Target::binary(&events)?, Watch::default());
    for entry in entries().filter(|entry| entry.kind == Kind::Numerical) {
        for (values, all_differ) in [(&smooth, true), (&tied, false)] {
            let column = Column::from(values);
            let options = Options::default().with("algorithm", entry.id)?;
            let settings = Settings::new(&options, column.dtype(), target.coding().info.kind)?;
            let (mut study, mut passes) = (Study::new("x", settings, target.coding()), 0);
            while let Some(pass) = study.next_pass(&column) {
                study.absorb(&pass, pass.run(&column, &target, &watch)?)?;
                passes += 1;
            }
            // A heavy value can move the blocks or quantiles after it, which takes one more look.
            let most = if entry.needs_distinct() { 1 } else { 3 } + usize::from(!all_differ);
            assert!(passes <= most, "{} took {passes} passes", entry.id);
            let atoms = study.summarise(&column, &target, &watch)?.atoms.len();
            assert_eq!(atoms > ROWS / 3, all_differ && entry.needs_distinct(), "{}", entry.id);
        }
    }
    Ok(())
}
