//! Adds an engine: a single cut, where the Kolmogorov–Smirnov distance is greatest.

use std::sync::Arc;

use optbin_core::stages::Prefix;
use optbin_core::{
    Binner, Bins, Column, Options, Partition, Result, Settings, Study, Target, Task, Watch,
};

struct KsSplit;

impl Binner for KsSplit {
    fn partition(&self, task: &Task) -> Result<Partition> {
        let (sums, end) = (Prefix::new(task.atoms), task.atoms.len());
        let share = |cut, class| sums.lane(0, cut, class) / sums.lane(0, end, class);
        let distance = |cut| (share(cut, 1) - share(cut, 0)).abs();
        let best = (1..end)
            .filter(|cut| sums.rows(0, *cut).min(sums.rows(*cut, end)) >= task.min_rows)
            .max_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        Ok(Bins::Starts(Vec::from_iter(best)).into())
    }
}

fn main() -> Result<()> {
    let age: Vec<i32> = (0..1000).map(|row| 20 + row / 20).collect();
    let defaulted: Vec<bool> =
        (0..1000).map(|row| row % 20 < if row < 300 { 8 } else { 2 }).collect();
    let (column, target) = (Column::from(&age), Target::binary(&defaulted)?);

    let options = Options::default().with("algorithm", "ks_split")?;
    let settings = Settings::with_binner(options, column.dtype(), Arc::new(KsSplit))?;
    let binning =
        Study::new("age", settings, target.coding()).run(&column, &target, &Watch::default())?;

    assert_eq!(binning.cuts(), [34.into()]);
    println!("{}, IV {:.3}", binning.labels().join(" and "), binning.iv());
    Ok(())
}
