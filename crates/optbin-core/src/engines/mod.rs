//! The engines of the catalogue. They use nothing that an outside crate could not.

mod optimal;

use crate::catalogue::Entry;

pub(crate) static ENTRIES: &[&Entry] = &[&optimal::NUMERICAL, &optimal::CATEGORICAL];
