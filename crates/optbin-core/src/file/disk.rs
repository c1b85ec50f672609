//! Reads and writes whole files.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::util::error::fail;
use crate::util::limits::MAX_FILE_BYTES;
use crate::util::{Error, ErrorKind, Result};

fn refused(verb: &str, path: &Path, error: &io::Error) -> Error {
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

/// Replaces a file in one step, so that no reader ever finds half of it. A link is written
/// through, and a file keeps its permissions and, where the system allows, its owner.
///
/// # Errors
/// If the file is read-only or can't be written, or would be too large to read back.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        fail!(
            Limit,
            "the file would have {} bytes, past the limit of {MAX_FILE_BYTES}; drop the features with most levels",
            bytes.len()
        );
    }
    replace(path, bytes).map_err(|error| refused("write", path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening follows links and changes nothing, and fails wherever writing in place would.
    let old = match File::options().write(true).open(path) {
        Ok(file) => Some((file.metadata()?, file)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let old = match old {
        // A device or a pipe is no file to replace.
        Some((metadata, mut file)) if !metadata.is_file() => return file.write_all(bytes),
        // The superuser may open such a file, but its mark says that nobody means to change it.
        Some((metadata, _)) if metadata.permissions().readonly() => {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        old => old.map(|(metadata, _)| metadata),
    };
    let path = behind_links(path)?;
    let create = |draft: &Path| File::create_new(draft);
    let mut draft = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(old) = old {
        keep_owner(draft.as_file(), &old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}

/// Where a path leads, even if no file is there yet. Opening it has ruled out a loop of links.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() {
        let target = path.read_link()?;
        path.pop();
        path.push(target);
    }
    Ok(path)
}

/// Only the superuser may give a file away, but a member of its group may keep that.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &Metadata) {}
