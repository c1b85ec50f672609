//! The model file: one versioned JSON document, the same for every language.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Feature, Model, Origin};
use crate::binning::Record;
use crate::error::fail;
use crate::limits::MAX_FILE_BYTES;
use crate::{Binning, Error, ErrorKind, Result, Scorecard, scorecard};

/// The newest version of the format, which is the one that is written.
pub const FORMAT_VERSION: u64 = 1;
const FORMAT: &str = "optbin";

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<O, F, S> {
    format: String,
    version: u64,
    origin: O,
    features: F,
    #[serde(skip_serializing_if = "Option::is_none")]
    scorecard: Option<S>,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Saved {
    /// Bins alone.
    Model(Model),
    /// Bins with points.
    Scorecard(Box<Scorecard>),
}

impl Saved {
    /// Reads the text of a file.
    ///
    /// # Errors
    /// If the text is cut off, inconsistent, not a model or from a newer release.
    pub fn from_json(text: &str) -> Result<Self> {
        let header: Header = serde_json::from_str(text).map_err(damaged)?;
        match (header.format.as_deref(), header.version) {
            (Some(FORMAT), Some(FORMAT_VERSION)) => {}
            (Some(FORMAT), Some(version)) if version > FORMAT_VERSION => {
                fail!(
                    File,
                    "the model has format version {version}, newer than the {FORMAT_VERSION} that this release reads; upgrade optbin"
                )
            }
            _ => {
                fail!(File, "this is not an optbin model: it lacks a known `format` and `version`")
            }
        }
        let document: Document<Origin, Vec<Feature>, scorecard::Record> =
            serde_json::from_str(text).map_err(damaged)?;
        let saved = Model::new(document.origin, document.features).and_then(|model| {
            Ok(match document.scorecard {
                Some(record) => Self::Scorecard(Box::new(Scorecard::new(model, record)?)),
                None => Self::Model(model),
            })
        });
        saved.map_err(|error| {
            Error::new(ErrorKind::File, format!("the model is inconsistent: {error}"))
        })
    }

    /// Reads a file that any language saved.
    ///
    /// # Errors
    /// As [`read_file`] and [`Saved::from_json`].
    pub fn load(path: &Path) -> Result<Self> {
        Self::from_json(&read_file(path)?)
            .map_err(|error| Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    fn into_model(self) -> Model {
        match self {
            Self::Model(model) => model,
            Self::Scorecard(card) => card.model().clone(),
        }
    }
}

impl Model {
    /// The text of the model's file.
    pub fn to_json(&self) -> String {
        self.to_json_with(None)
    }

    pub(crate) fn to_json_with(&self, scorecard: Option<&scorecard::Record>) -> String {
        let document = Document {
            format: FORMAT.to_owned(),
            version: FORMAT_VERSION,
            origin: &self.origin,
            features: &self.features,
            scorecard,
        };
        serde_json::to_string(&document).expect("every key is text")
    }

    /// Reads the text of a model file.
    ///
    /// # Errors
    /// As [`Saved::from_json`].
    pub fn from_json(text: &str) -> Result<Self> {
        Saved::from_json(text).map(Saved::into_model)
    }

    /// Writes the model. If that fails, a file that was there stays whole.
    ///
    /// # Errors
    /// As [`write_file`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_file(path.as_ref(), self.to_json().as_bytes())
    }

    /// Reads a model that any language saved, or the bins of a scorecard.
    ///
    /// # Errors
    /// As [`read_file`] and [`Model::from_json`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Saved::load(path.as_ref()).map(Saved::into_model)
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

fn refused(verb: &str, path: &Path, error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io(error.kind()), format!("can't {verb} {}: {error}", path.display()))
}

/// Reads a model file's text.
///
/// # Errors
/// If the file can't be read, is not text or is past the size limit.
pub fn read_file(path: &Path) -> Result<String> {
    let size = std::fs::metadata(path).map_err(|error| refused("read", path, &error))?.len();
    if size > MAX_FILE_BYTES {
        fail!(
            Limit,
            "{} has {size} bytes, past the limit of {MAX_FILE_BYTES} for a model file",
            path.display()
        );
    }
    let bytes = std::fs::read(path).map_err(|error| refused("read", path, &error))?;
    String::from_utf8(bytes).or_else(|_| {
        fail!(
            File,
            "{} is not an optbin model, or is cut off: it is not UTF-8 text",
            path.display()
        )
    })
}

/// Replaces a file in one step, so that no reader ever finds half of it.
///
/// # Errors
/// If the file can't be written, or would be too large to read back.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        fail!(
            Limit,
            "the file would have {} bytes, past the limit of {MAX_FILE_BYTES}; drop the features with most levels",
            bytes.len()
        );
    }
    let replace = || -> std::io::Result<()> {
        // A link is written through, and a file keeps its permissions.
        let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let create = |draft: &Path| std::fs::File::create_new(draft);
        let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
        if let Ok(old) = std::fs::metadata(&path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|error| refused("write", path, &error))
}

impl Serialize for Binning {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.record().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Binning {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::from_record(Record::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
