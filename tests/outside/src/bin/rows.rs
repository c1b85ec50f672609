//! Prints the WoE that a saved model gives each row of a JSON list on standard input.

use optbin_core::{Model, Scalar, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Model::load(std::env::args().nth(1).ok_or("give the path of a model")?)?;
    let rows: Vec<Vec<Option<Value>>> = serde_json::from_reader(std::io::stdin())?;
    for row in rows {
        let row: Vec<Scalar> = row.iter().map(|value| value.as_ref().into()).collect();
        let mut woe = vec![0.0; row.len()];
        model.transform_row(&row, &mut woe)?;
        println!("{}", serde_json::to_string(&woe)?);
    }
    Ok(())
}
