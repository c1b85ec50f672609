//! The jobs that read a sample. Each keeps integers, so no order of the rows changes its result.

mod compare;
mod count;
mod grid;
mod reader;
mod steps;
mod survey;

pub(crate) use compare::CompareScores;
pub(super) use compare::Rival;
pub(crate) use count::CountScores;
pub(super) use count::{Counted, Tie};
pub(super) use grid::Grid;
pub(super) use reader::{Reader, Source};
use steps::Steps;
pub(crate) use survey::SurveyScores;
