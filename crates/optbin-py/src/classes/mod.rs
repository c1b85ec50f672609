//! The classes and functions of `optbin._core`, which `_core.pyi` describes.

pub mod binning;
mod card_tables;
pub mod engines;
pub mod files;
pub mod model;
mod model_tables;
mod points;
mod row;
pub mod scorecard;
pub mod scorer;
pub mod validation;
