//! The library's one error type.

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs. The [`Error`] itself says it for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input could not be read.
    Io,
    /// A character is no tile of this puzzle.
    BadTile,
    /// The grid belongs to the other puzzle.
    WrongPuzzle,
    /// The grid is past the size limit.
    TooLarge,
    /// The work needs more memory than the process may have.
    OutOfMemory,
    /// An option is out of range, such as a start outside the grid.
    BadOption,
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    Cancelled,
}

impl ErrorKind {
    /// The stable name of this kind, as the command's JSON gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Io => "io",
            Self::BadTile => "bad-tile",
            Self::WrongPuzzle => "wrong-puzzle",
            Self::TooLarge => "too-large",
            Self::OutOfMemory => "out-of-memory",
            Self::BadOption => "bad-option",
            Self::Cancelled => "cancelled",
        }
    }
}

/// A failure, with its place in the input where it has one.
///
/// It displays as the cause alone: the caller knows the file's name, and puts it and the place in front.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    place: Option<(u64, u64)>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), place: None }
    }

    pub(crate) fn at(self, line: u64, column: u64) -> Self {
        Self { place: Some((line, column)), ..self }
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The line of the input at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.place.map(|(line, _)| line)
    }

    /// The column of the input at fault, counted from 1.
    pub fn column(&self) -> Option<u64> {
        self.place.map(|(_, column)| column)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}
