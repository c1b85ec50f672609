//! The one error type of the crate.

use std::fmt;

/// What went wrong, for callers that branch on the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option or engine parameter is unknown, out of range or contradicts another.
    Option,
    /// The rows can't be used as they are: unequal lengths, no rows, an absent column.
    Data,
    /// A column has a type that the call can't take.
    Type,
    /// A text column holds numbers or dates.
    Text,
    /// The target or the weights can't be used.
    Target,
    /// The input is past a documented limit.
    Limit,
    /// A value that training never saw met [`Unseen::Error`](crate::Unseen::Error).
    Unseen,
    /// A model file is damaged, inconsistent or from a newer release.
    File,
    /// The operating system refused to read or write a file.
    Io(std::io::ErrorKind),
    /// An engine returned bins that break the limits.
    Engine,
    /// A [`Watch`](crate::Watch) asked the work to stop.
    Interrupted,
}

/// An error that names the column, the value and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    column: Option<String>,
    message: String,
}

/// The result of any call in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error that names no column yet.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, column: None, message: message.into() }
    }

    /// Names the column, unless the error has one already.
    #[must_use]
    pub fn in_column(mut self, name: &str) -> Self {
        self.column.get_or_insert_with(|| name.to_owned());
        self
    }

    /// The kind of cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The column that the error is about.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// The cause and the way out, without the column.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(f, "column `{column}`: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an error of the given kind, with a formatted message.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::util::Error::new($crate::util::ErrorKind::$kind, format!($($message)+)))
    };
}
pub(crate) use fail;
