//! What a user may ask of one feature's bins, and the one place that checks it.

mod check;
mod choices;
mod constraints;
mod parameter;
mod periods;
mod violations;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub use choices::{Missing, Trend, Unseen};
pub(crate) use constraints::{Bound, multiple_from};
pub use constraints::{Constraints, Objective};
pub use parameter::{Domain, Parameter};
pub(crate) use periods::PeriodRules;
pub(crate) use violations::{MeasuredBins, Violation};

use crate::data::{Value, shown};
use crate::stats::{BetaPrior, Measure};
use crate::util::error::fail;
use crate::util::{Error, ErrorKind, Result};

/// The smallest share of rows in a bin, when none is given.
pub const DEFAULT_CUTOFF: f64 = 0.05;

/// Values that get a bin of their own, such as a code for "never asked".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Special {
    /// The name of a group; a lone value needs none.
    pub name: Option<String>,
    /// The values of the bin.
    pub values: Vec<Value>,
    /// Whether missing values share the bin.
    pub missing: bool,
}

impl<T: Into<Value>> From<T> for Special {
    fn from(value: T) -> Self {
        Self { name: None, values: vec![value.into()], missing: false }
    }
}

/// What the user asks of one feature. Every fit checks it first, through [`Settings`](crate::Settings).
///
/// ```
/// use optbin_core::{Options, Trend};
///
/// let options = Options { max_bins: 5, monotonic_trend: Trend::Ascending, ..Options::default() };
/// assert_eq!(options, Options::default().with("max_bins", 5)?.with("monotonic_trend", "ascending")?);
/// assert!(Options::default().with("max_bins", 2.5).is_err());
/// # Ok::<(), optbin_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The id of an engine in the manual; "auto" is "optimal".
    pub algorithm: String,
    /// The fewest regular bins. It yields when the data can't meet it.
    pub min_bins: usize,
    /// The most regular bins.
    pub max_bins: usize,
    /// The smallest share of all rows in a regular bin. `None` is 5%, which yields to a strong small group.
    pub bin_cutoff: Option<f64>,
    /// The most pre-bins. `None` leaves it to the engine.
    pub max_n_prebins: Option<usize>,
    /// The shape of the WoE across the bins.
    pub monotonic_trend: Trend,
    /// Rows added to each class of each bin.
    pub laplace_smoothing: f64,
    /// Whether numbers are levels.
    pub categorical: bool,
    /// Values that get bins of their own.
    pub special_values: Vec<Special>,
    /// The WoE of missing values.
    pub missing: Missing,
    /// What happens to values that training never saw.
    pub unseen: Unseen,
    /// The fewest rows from which a missing, special or level's rate is measured.
    pub min_count: usize,
    /// Whether `optimal` gives each of over 20 levels only the credibility that its rows earn.
    pub credibility: bool,
    /// Further demands on the bins, which `optimal` meets.
    pub constraints: Constraints,
    /// The engine's own parameters.
    pub params: BTreeMap<String, Json>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            algorithm: "auto".to_owned(),
            min_bins: 2,
            max_bins: 7,
            bin_cutoff: None,
            max_n_prebins: None,
            monotonic_trend: Trend::Auto,
            laplace_smoothing: 0.0,
            categorical: false,
            special_values: Vec::new(),
            missing: Missing::Separate,
            unseen: Unseen::Neutral,
            min_count: 20,
            credibility: true,
            constraints: Constraints::default(),
            params: BTreeMap::new(),
        }
    }
}

impl Options {
    /// The names that [`Options::set`] takes beside engine parameters.
    pub(crate) const NAMES: [&str; 13] = [
        "algorithm",
        "min_bins",
        "max_bins",
        "bin_cutoff",
        "max_n_prebins",
        "monotonic_trend",
        "laplace_smoothing",
        "categorical",
        "special_values",
        "missing",
        "unseen",
        "min_count",
        "credibility",
    ];

    /// Sets an option or a constraint by name. Any other name is kept as a parameter for the engine.
    ///
    /// # Errors
    /// If the value is not of the option's type.
    pub fn set(&mut self, name: &str, value: impl Into<Json>) -> Result<()> {
        let value = value.into();
        let wrong = |wanted: &str| {
            Error::new(
                ErrorKind::Option,
                format!("`{name}` must be {wanted}, not {}", shown(&value)),
            )
        };
        let whole = || value.as_f64().filter(|x| *x >= 0.0 && x.fract() == 0.0).map(|x| x as usize);
        let count = || whole().ok_or_else(|| wrong("a whole number of 0 or more"));
        let number = || value.as_f64().ok_or_else(|| wrong("a finite number"));
        let flag = || value.as_bool().ok_or_else(|| wrong("true or false"));
        let word = || value.as_str().ok_or_else(|| wrong("text"));
        match name {
            "algorithm" => self.algorithm = word()?.to_owned(),
            "min_bins" => self.min_bins = count()?,
            "max_bins" => self.max_bins = count()?,
            "bin_cutoff" => self.bin_cutoff = (!value.is_null()).then(number).transpose()?,
            "max_n_prebins" => self.max_n_prebins = (!value.is_null()).then(count).transpose()?,
            "monotonic_trend" => self.monotonic_trend = Trend::parse(name, &value)?,
            "laplace_smoothing" => self.laplace_smoothing = number()?,
            "categorical" => self.categorical = flag()?,
            "credibility" => self.credibility = flag()?,
            "special_values" => self.special_values = specials(&value)?,
            "missing" => self.missing = Missing::parse(name, &value)?,
            "unseen" => self.unseen = Unseen::parse(name, &value)?,
            "min_count" => self.min_count = count()?,
            _ if Constraints::has(name) => self.constraints.set(name, value)?,
            _ => drop(self.params.insert(name.to_owned(), value)),
        }
        Ok(())
    }

    /// The share of all rows under which a bin is rare. It allows for rounding, since 7% of 100
    /// rows is a little over 7 in floats.
    pub fn rare_share(&self) -> f64 {
        self.bin_cutoff.unwrap_or(DEFAULT_CUTOFF) * (1.0 - 1e-12)
    }

    /// Whether every WoE, a neutral one too, is shifted by the log-odds of all rows.
    pub(crate) fn reports_log_odds(&self) -> bool {
        self.params.get("bin_method").is_some_and(|method| method == "woe1")
    }

    /// The `algorithm` of bins that were read from a table of points.
    pub(crate) const IMPORTED: &str = "imported";

    pub(crate) fn is_imported(&self) -> bool {
        self.algorithm == Self::IMPORTED
    }

    /// The prior that shrinks each WoE, if the engine has one.
    pub(crate) fn prior(&self, measure: &Measure) -> Option<BetaPrior> {
        let strength = self.params.get("prior_strength").filter(|_| self.algorithm == "orbe");
        Some(BetaPrior::new(measure, strength?.as_f64()?))
    }

    /// The special values that are words.
    pub(crate) fn special_words(&self) -> Vec<Value> {
        self.special_values
            .iter()
            .flat_map(|it| &it.values)
            .filter(|it| it.is_word())
            .cloned()
            .collect()
    }

    /// The position of the special group that the missing values belong to, if any.
    pub(crate) fn group_of_missing(&self) -> Option<usize> {
        self.special_values.iter().position(|special| special.missing)
    }

    /// [`Options::set`], for chaining.
    ///
    /// # Errors
    /// If the value is not of the option's type.
    pub fn with(mut self, name: &str, value: impl Into<Json>) -> Result<Self> {
        self.set(name, value).map(|()| self)
    }
}

/// Reads a list whose items are values, or groups with a name and values.
fn specials(list: &Json) -> Result<Vec<Special>> {
    let is_missing = |item: &Json| item.is_null() || item["float"] == "nan";
    let value = |item: &Json| match Value::from_json(item) {
        Some(value) => Ok(value),
        None if is_missing(item) => fail!(
            Option,
            "`special_values` can't hold {}, which has the missing bin already; to share a bin with \
             a code, put both in a named group",
            shown(item)
        ),
        None => fail!(
            Option,
            "`special_values` can't hold {}; give single values, or named groups of them",
            shown(item)
        ),
    };
    let one = |item: &Json| match item["values"].as_array() {
        Some(items) => Ok(Special {
            name: item["name"].as_str().map(str::to_owned),
            values: items.iter().filter(|it| !is_missing(it)).map(value).collect::<Result<_>>()?,
            missing: items.iter().any(is_missing),
        }),
        None => value(item).map(Special::from),
    };
    match list {
        Json::Null => Ok(Vec::new()),
        Json::Array(items) => items.iter().map(one).collect(),
        _ => fail!(Option, "`special_values` must be a list, not {}", shown(list)),
    }
}
