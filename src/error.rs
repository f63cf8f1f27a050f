//! The library's one error type.

use crate::names::named_enum;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

named_enum! {
    /// What went wrong, for programs. The [`Error`] itself says it for people.
    #[non_exhaustive]
    pub enum ErrorKind as "kind of error" {
        /// Reading or writing failed.
        Io = "io",
        /// The input holds no row.
        Empty = "empty",
        /// The input is something else than a grid's text: a directory, a binary file or a web page.
        NotAGrid = "not-a-grid",
        /// A character is no tile of this puzzle.
        BadTile = "bad-tile",
        /// The grid belongs to the other puzzle.
        WrongPuzzle = "wrong-puzzle",
        /// A row is wider or narrower than the first.
        BadWidth = "bad-width",
        /// A row is indented otherwise than the first.
        BadIndent = "bad-indent",
        /// A blank line lies between two rows.
        BlankLine = "blank-line",
        /// The grid is past the size limit, or past an engine's.
        TooLarge = "too-large",
        /// The work needs more memory than the process may have.
        OutOfMemory = "out-of-memory",
        /// An option is out of range or cannot apply, such as a start outside the grid.
        BadOption = "bad-option",
        /// [`Progress::cancel`](crate::Progress::cancel) was called.
        Cancelled = "cancelled",
    }
}

/// A failure, with its place in the input where it has one.
///
/// It displays as the cause alone: the caller knows the file's name, and puts it and the place in front.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Details>);

/// Boxed, so that a `Result` costs the engines' loops no more than a pointer.
#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    place: Option<(u64, u64)>,
    io: Option<std::io::ErrorKind>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), place: None, io: None }))
    }

    pub(crate) fn at(mut self, line: u64, column: u64) -> Self {
        self.0.place = Some((line, column));
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the system said, if reading or writing failed.
    pub fn io_kind(&self) -> Option<std::io::ErrorKind> {
        self.0.io
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.place.map(|(line, _)| line)
    }

    /// The column of the input at fault, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.place.map(|(_, column)| column)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self(Box::new(Details { kind: ErrorKind::Io, message: error.to_string(), place: None, io: Some(error.kind()) }))
    }
}
