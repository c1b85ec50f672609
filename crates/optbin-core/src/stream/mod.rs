//! Fits a table wherever it lies.

mod fingerprint;
mod fit;
mod numbers_as_text;
mod passes;
mod sample;

pub(crate) use fit::run_studies;
pub(crate) use numbers_as_text::FindNumbers;
pub(crate) use passes::Passes;
pub(crate) use sample::DrawSamples;
