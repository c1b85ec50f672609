//! Bins a small table and prints the bins. With a path as its argument, it saves the model there.

use optbin_core::{Column, Model, Options, Request, Target, Watch};

fn main() -> optbin_core::Result<()> {
    let rows = 0..6000;
    let age: Vec<Option<i32>> =
        rows.clone().map(|row| (row % 13 > 0).then_some(20 + row % 50)).collect();
    let home: Vec<&str> =
        rows.clone().map(|row| ["own", "rent", "family"][row as usize % 3]).collect();
    let risk = |row: i32| 30 - row % 50 / 2 + if row % 3 == 1 { 15 } else { 0 };
    let defaulted: Vec<bool> = rows.map(|row| row * 37 % 101 < risk(row)).collect();

    let columns =
        [("age".to_owned(), Column::from(&age)), ("home".to_owned(), Column::from(&home))];
    let request =
        Request { options: Options::default().with("max_bins", 4)?, ..Request::default() };
    let model = Model::fit(&columns, &Target::binary(&defaulted)?, request, &Watch::default())?;

    for binning in model.binnings() {
        println!("{}: IV {:.3}", binning.feature(), binning.iv());
        for (label, bin) in binning.labels().iter().zip(binning.bins()) {
            let rows = bin.counts.weight(binning.target());
            println!("  {label:<14} {rows:>5} rows, WoE {:>6.3}", bin.woe[0]);
        }
    }
    std::env::args().nth(1).map_or(Ok(()), |path| model.save(path))
}
