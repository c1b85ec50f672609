//! The model file: one versioned JSON document, the same for every language.
//!
//! Its types, in `format`, are apart from those in memory, so that either can change alone.

mod convert;
mod disk;
mod format;
mod version_1;

use std::path::Path;

use serde::Deserialize;

pub use disk::write_file;

use crate::model::Model;
use crate::scorecard::Scorecard;
use crate::util::error::fail;
use crate::util::{Error, ErrorKind, Result};

/// The newest version of the format, which is the one that is written.
const VERSION: u64 = 2;
const FORMAT: &str = "optbin";

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant)]
pub enum Saved {
    /// Bins alone.
    Model(Model),
    /// Bins with points.
    Scorecard(Box<Scorecard>),
}

impl Saved {
    /// Reads the text of a file of any version.
    ///
    /// # Errors
    /// If the text is cut off, inconsistent, not a model or from a newer release.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(text).map_err(damaged)?;
        let saved = match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(1)) => {
                version_1::read(serde_json::from_str(text).map_err(damaged)?)
            }
            (Some(FORMAT), Some(VERSION)) => {
                convert::read(serde_json::from_str(text).map_err(damaged)?)
            }
            (Some(FORMAT), Some(version)) if version > VERSION => fail!(
                File,
                "the model has format version {version}, newer than the {VERSION} that this release \
                 reads; upgrade optbin"
            ),
            _ => {
                fail!(File, "this is not an optbin model: it lacks a known `format` and `version`")
            }
        };
        saved.map_err(|error| match error.kind() {
            ErrorKind::File => error,
            _ => Error::new(ErrorKind::File, format!("the model is inconsistent: {error}")),
        })
    }

    /// Reads a file that any language saved.
    ///
    /// # Errors
    /// If the file can't be read, and as [`Saved::from_json`].
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_json(&disk::read_file(path)?)
            .map_err(|error| Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    /// The model, which for a scorecard is that of its bins.
    pub fn into_model(self) -> Model {
        match self {
            Self::Model(model) => model,
            Self::Scorecard(card) => card.model().clone(),
        }
    }

    fn into_scorecard(self) -> Result<Scorecard> {
        match self {
            Self::Scorecard(card) => Ok(*card),
            Self::Model(_) => fail!(File, "it holds bins but no scorecard; read it as a Model"),
        }
    }
}

impl Model {
    /// The text of the model's file.
    pub fn to_json(&self) -> String {
        convert::write(self, None)
    }

    /// Reads the text of a model file, or the bins of a scorecard's.
    ///
    /// # Errors
    /// If the text is cut off, inconsistent, not a model or from a newer release.
    pub fn from_json(text: &str) -> Result<Self> {
        Saved::from_json(text).map(Saved::into_model)
    }

    /// Writes the model. If that fails, a file that was there stays whole.
    ///
    /// # Errors
    /// If the file can't be written, or would be too large to read back.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self.to_json().as_bytes())
    }

    /// Reads a model that any language saved, or the bins of a scorecard.
    ///
    /// # Errors
    /// If the file can't be read, and as [`Model::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Saved::load(path.as_ref()).map(Saved::into_model)
    }
}

impl Scorecard {
    /// The text of the card's file, which is its model's with one more field.
    pub fn to_json(&self) -> String {
        convert::write(self.model(), Some(self.parts()))
    }

    /// Reads the text of a card's file.
    ///
    /// # Errors
    /// As [`Model::from_json`], or if the text holds bins only.
    pub fn from_json(text: &str) -> Result<Self> {
        Saved::from_json(text)?.into_scorecard()
    }

    /// Writes the card. If that fails, a file that was there stays whole.
    ///
    /// # Errors
    /// As [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self.to_json().as_bytes())
    }

    /// Reads a card that any language saved.
    ///
    /// # Errors
    /// As [`Model::load`], or if the file holds bins only.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let named = |error: Error| Error::new(error.kind(), format!("{}: {error}", path.display()));
        Saved::load(path)?.into_scorecard().map_err(named)
    }
}

fn damaged(error: serde_json::Error) -> Error {
    let fault = match error.classify() {
        serde_json::error::Category::Eof => "is cut off",
        serde_json::error::Category::Data => "is inconsistent",
        _ => "is cut off or not JSON",
    };
    Error::new(
        ErrorKind::File,
        format!("the model file {fault} ({error}); restore it or save the model again"),
    )
}
