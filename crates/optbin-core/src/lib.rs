#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod binary_cut;
mod binner;
pub mod binning;
pub mod catalogue;
pub mod data;
mod edit;
mod engines;
mod error;
pub mod limits;
mod misread;
pub mod model;
pub mod monitor;
mod options;
pub mod pages;
mod recount;
pub mod scorecard;
pub mod screen;
mod simd;
pub mod stages;
pub mod stream;
mod study;
pub mod summary;
pub mod target;
pub mod threads;
mod watch;
mod woe;
pub mod wording;

pub use binary_cut::{Breaks, binary_cut};
pub use binner::{Binner, Bins, Partition, Task};
pub use binning::{Bin, BinKind, Binning, Finding, Output};
pub use data::{Column, DataType, Kind, Scalar, Value};
pub use error::{Error, ErrorKind, Result};
pub use model::{Model, Request};
pub use options::{DEFAULT_CUTOFF, Missing, Options, Settings, Special, Trend, Unseen};
pub use recount::{Counter, Recount, Rows, SlotSums};
pub use scorecard::Scorecard;
pub use study::{Study, fit};
pub use summary::{Detail, Probe};
pub use target::{Outcome, Target, TargetInfo, TargetKind, TargetOptions, WeightType};
pub use watch::Watch;
pub use woe::{Evidence, Measure};
