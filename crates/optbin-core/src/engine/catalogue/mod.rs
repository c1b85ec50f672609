//! The list of engines. Dispatch, parameter checks, documentation and tests all come from it.

mod params;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use params::Params;

pub use crate::options::{Domain, Parameter};

use crate::data::Kind;
use crate::engine::Binner;
use crate::engine::recipes::ENTRIES;
use crate::options::Options;
use crate::summary::Detail;
use crate::target::TargetKind;
use crate::util::Result;
use crate::util::error::fail;
use crate::util::messages::{all_of, nearest};

/// One engine for one kind of feature.
pub struct Entry {
    /// The name that `algorithm` takes.
    pub id: &'static str,
    /// The kind of feature that it bins.
    pub kind: Kind,
    /// What it really does.
    pub mechanism: &'static str,
    /// Whether it finds the best partition of its candidates.
    pub exact: bool,
    /// When to pick it.
    pub advice: &'static str,
    /// Its time beyond reading the rows, for d values or levels, P pre-bins and K bins.
    pub cost: &'static str,
    /// The engine of the same kind whose recipe it shares.
    pub same_as: Option<&'static str>,
    /// Whether its bins may move with the order of the rows, or with weights in place of repeats.
    pub order_dependent: bool,
    /// The targets that it takes, first the one that it is made for.
    pub targets: &'static [TargetKind],
    /// Its default for `max_n_prebins`.
    pub prebins: Option<usize>,
    /// Whether it meets [`Constraints`].
    pub constrained: bool,
    /// Its own parameters.
    pub parameters: &'static [Parameter],
    /// Builds it from checked parameters.
    pub build: fn(&Params) -> Result<Arc<dyn Binner>>,
    /// Settles parameters that depend on each other or on an option, once defaults are filled in.
    pub settle: fn(&mut Options) -> Result<()>,
}

impl Entry {
    /// Whether it holds every distinct value of a numerical column, at its defaults. Other engines
    /// bin such a column in bounded memory.
    pub fn needs_distinct(&self) -> bool {
        let options = Options::default();
        let binner = Params::check(self, &options).and_then(|params| (self.build)(&params));
        binner.is_ok_and(|binner| binner.detail() == Detail::Distinct)
    }
}

/// Every engine.
pub fn entries() -> impl Iterator<Item = &'static Entry> + Clone {
    ENTRIES.iter().copied()
}

/// The engine with this id for this kind of feature; "auto" is "optimal".
///
/// # Errors
/// If there is none; the message names those that there are.
pub fn find(id: &str, kind: Kind) -> Result<&'static Entry> {
    let id = if id == "auto" { "optimal" } else { id };
    if let Some(entry) = entries().find(|entry| entry.id == id && entry.kind == kind) {
        return Ok(entry);
    }
    if entries().any(|entry| entry.id == id) {
        let able = entries().filter(|entry| entry.kind == kind).map(|entry| entry.id);
        fail!(Type, "`{id}` can't bin a {kind} feature; use one of {}", all_of(able));
    }
    let ids: BTreeSet<_> = entries().map(|entry| entry.id).collect();
    fail!(
        Option,
        "there is no algorithm `{id}`{} The algorithms are {}",
        nearest(id, ids.clone()),
        all_of(ids)
    );
}

/// Whether an engine is made for several classes, so that naming it is enough to ask for them.
pub fn is_for_classes(id: &str) -> bool {
    entries().any(|entry| entry.id == id && entry.targets.first() == Some(&TargetKind::Multiclass))
}
