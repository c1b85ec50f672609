//! Reads and writes whole files.

use std::io::Write;
use std::path::Path;

use crate::util::error::fail;
use crate::util::limits::MAX_FILE_BYTES;
use crate::util::{Error, ErrorKind, Result};

fn refused(verb: &str, path: &Path, error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io(error.kind()), format!("can't {verb} {}: {error}", path.display()))
}

/// Reads a model file's text.
///
/// # Errors
/// If the file can't be read, is not text or is past the size limit.
pub(super) fn read_file(path: &Path) -> Result<String> {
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
