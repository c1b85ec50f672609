//! Applies a model that Python or Rust saved to one row:
//!
//! ```sh
//! cargo run --example fit -- model.json
//! cargo run --example score -- model.json '{"age": 41, "home": "rent"}'
//! ```

use std::collections::HashMap;
use std::error::Error;

use optbin_core::{Model, Scalar, Value};

fn main() -> Result<(), Box<dyn Error>> {
    let [path, applicant] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("give the path of a model, and a row as a JSON object".into());
    };
    let model = Model::load(path)?;
    let applicant: HashMap<String, Option<Value>> = serde_json::from_str(applicant)?;
    for binning in model.binnings() {
        let name = binning.feature();
        let value = applicant.get(name).ok_or(format!("the row has no `{name}`"))?;
        let value = Scalar::from(value.as_ref());
        let label = binning.labels().get(binning.slot(value)?).map_or("unseen", String::as_str);
        println!("{name}: {label}, WoE {:.3}", binning.woe(value)?);
    }
    Ok(())
}
