#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

// `docs/architecture.md` gives the order of these layers, and `tests/test_layers.py` checks it.
mod additive;
mod analysis;
mod bins;
mod count;
pub mod data;
mod engine;
mod file;
mod fit;
mod model;
mod options;
mod pairs;
mod remote;
mod score;
mod scorecard;
mod stats;
mod stream;
mod summary;
mod target;
mod util;

pub use analysis::Criteria;
pub use bins::{BinKind, Rule, UnseenValues};
pub use count::Table;
pub use data::{Column, DataType, Kind, Scalar, Value};
pub use engine::{Binner, Bins, Partition, Settings, Task, stages};
pub use fit::{Request, Study, binary_cut, fit};
pub use model::{Bin, Binning, Model, Output};
pub use options::{Constraints, Missing, Options, Special, Trend, Unseen};
pub use pairs::Pairs;
pub use scorecard::{Calibration, CardOptions, JointOptions, Scaling, Scorecard, validation};
pub use summary::{Detail, Probe};
pub use target::{Outcome, Target, TargetKind, TargetOptions, WeightType};
pub use util::{Error, ErrorKind, Finding, Result, Status, Watch, threads};

/// The types inside options and results. Most programs never have to name them.
pub mod details {
    pub use crate::analysis::{
        BinInPeriod, BinShift, Correlations, Gain, NoiseLimit, Period, Shift, Stability, Verdict,
    };
    pub use crate::fit::Breaks;
    pub use crate::model::{Action, Edit, Feature, Origin, Skipped, TableColumn, Transformed};
    pub use crate::options::Objective;
    pub use crate::score::Reason;
    pub use crate::scorecard::{
        Baseline, CardAction, CardEdit, CardParts, CardTerm, Counterfactuals, Direction,
        Distribution, DropReason, Dropped, Estimate, Grade, Import, Inference, Inferred, JointFit,
        JointTerm, Method, PointsRow, Profile, ReasonRules, Regression, SelectionRules, ShapePoint,
        Side, Step, Stepwise, WrongSign,
    };
    pub use crate::stats::{Counts, Discrimination, Evidence, Measure, ShiftSize};
    pub use crate::summary::{Atoms, Summary};
    pub use crate::target::{Coding, TargetInfo};
    pub use crate::util::{Limit, Screened, SkipReason};
}

/// What only the Python bindings need. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::bins::{BinMap, Branch, PairMap, TermMap, Test};
    pub use crate::count::{Batches, Cluster, Role, Scan, Source};
    pub use crate::engine::catalogue;
    pub use crate::file::{Saved, write_file};
    pub use crate::options::DEFAULT_CUTOFF;
    pub use crate::remote::{merge, work};
    pub use crate::score::{Link, Ranks, Scorer, Term, Total, ValueType};
    pub use crate::scorecard::CardOutput;
    pub use crate::util::messages::nearest;
}
