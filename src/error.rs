//! The library's one error type.

use std::panic::AssertUnwindSafe;
use std::{fmt, io};

use crate::Puzzle;
use crate::names::impl_names;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs. The [`Error`] itself says it for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io,
    /// The input holds no row.
    Empty,
    /// The input is something else than a grid's text: a directory, a binary file or a web page.
    NotAGrid,
    /// A character is no tile of this puzzle.
    BadTile,
    /// The grid belongs to the other puzzle.
    WrongPuzzle,
    /// A row is wider or narrower than the first.
    BadWidth,
    /// A row is indented otherwise than the first.
    BadIndent,
    /// A blank line lies between two rows.
    BlankLine,
    /// The grid is past the size limit, or past an engine's.
    TooLarge,
    /// The work needs more memory than the process may have.
    OutOfMemory,
    /// An option is out of range or cannot apply, such as a start outside the grid.
    BadOption,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    Cancelled,
}

impl_names!(ErrorKind, "kind of error");

/// What would mend a failure, where only the calling program knows how to tell its users to do that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Remedy {
    /// Solve the grid as one of this puzzle.
    OtherPuzzle(Puzzle),
}

/// A failure, with its place in the input where it has one.
///
/// It displays as the cause alone: the caller knows the file's name, and puts it and the place in front. If reading or
/// writing failed, it displays as the [`io::Error`] does, and that is its [`source`](std::error::Error::source).
#[derive(Debug)]
pub struct Error(pub(crate) Box<Details>);

/// Boxed, so that a `Result` costs the engines' loops no more than a pointer.
#[derive(Debug)]
pub(crate) struct Details {
    kind: ErrorKind,
    pub cause: String,
    /// The text at fault. It may be empty.
    pub excerpt: String,
    place: Option<(u64, u64)>,
    remedy: Option<Remedy>,
    /// It is only ever read, so no panic can leave it half changed.
    io: Option<AssertUnwindSafe<io::Error>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.into(),
            excerpt: String::new(),
            place: None,
            remedy: None,
            io: None,
        }))
    }

    pub(crate) fn at(mut self, line: u64, column: u64) -> Self {
        self.0.place = Some((line, column));
        self
    }

    pub(crate) fn with_excerpt(mut self, excerpt: String) -> Self {
        self.0.excerpt = excerpt;
        self
    }

    /// The error with `prefix` ahead of its cause.
    pub(crate) fn with_prefix(mut self, prefix: &str) -> Self {
        self.0.cause.insert_str(0, prefix);
        self
    }

    pub(crate) fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the system said, if reading or writing failed.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io.as_ref().map(|error| error.kind())
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.map(|(line, _)| line)
    }

    /// The column of the input at fault, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.place.map(|(_, column)| column)
    }

    /// What would mend the failure, if the message leaves that to the caller.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// The error with `advice` appended to its cause, ahead of any excerpt of the input.
    #[must_use]
    pub fn with_advice(mut self, advice: &str) -> Self {
        self.0.cause += advice;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { cause, excerpt, .. } = &*self.0;
        if excerpt.is_empty() { write!(formatter, "{cause}") } else { write!(formatter, "{cause}: {excerpt}") }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0.io.as_ref()?.0)
    }
}

impl From<io::Error> for Error {
    fn from(io: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, io.to_string());
        error.0.io = Some(AssertUnwindSafe(io));
        error
    }
}
