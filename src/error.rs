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
    /// Save the grid as plain rows, which the ranks of a cluster can share.
    PlainCopy,
}

/// A failure, with its place in the input where it has one.
///
/// It displays as the cause alone: the caller knows the file's name, and puts it and the place in front. If reading or
/// writing failed, it displays as the [`io::Error`] does, and that is its [`source`](std::error::Error::source).
#[derive(Debug)]
pub struct Error(Box<Details>);

/// Boxed, so that a `Result` costs the engines' loops no more than a pointer.
#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    /// The text at fault. It may be empty.
    excerpt: String,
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

/// An error on its way from one rank of a cluster to the others.
#[cfg(feature = "mpi")]
mod wire {
    use bytemuck::{Pod, Zeroable};

    use super::{Error, ErrorKind, Puzzle, Remedy};

    const REMEDIES: [Option<Remedy>; 4] = [
        None,
        Some(Remedy::OtherPuzzle(Puzzle::Beam)),
        Some(Remedy::OtherPuzzle(Puzzle::Seats)),
        Some(Remedy::PlainCopy),
    ];

    /// What comes before the cause and the excerpt.
    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C)]
    struct Header {
        kind: usize,
        remedy: usize,
        /// It is 0 for an error with no place.
        line: u64,
        column: u64,
        cause_len: usize,
    }

    impl Error {
        /// All but the I/O source.
        pub(crate) fn to_bytes(&self) -> Vec<u8> {
            let (line, column) = self.0.place.unwrap_or_default();
            let remedy = REMEDIES.iter().position(|&remedy| remedy == self.0.remedy).unwrap_or(0);
            let header = Header { kind: self.kind() as usize, remedy, line, column, cause_len: self.0.cause.len() };
            [bytemuck::bytes_of(&header), self.0.cause.as_bytes(), self.0.excerpt.as_bytes()].concat()
        }

        /// The error that [`to_bytes`](Self::to_bytes) was given.
        pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
            let (header, texts) = bytes.split_at(size_of::<Header>());
            let Header { kind, remedy, line, column, cause_len } = bytemuck::pod_read_unaligned(header);
            let [cause, excerpt] = [&texts[..cause_len], &texts[cause_len..]].map(String::from_utf8_lossy);
            let mut error = Self::new(ErrorKind::ALL[kind], cause).with_excerpt(excerpt.into_owned());
            error.0.remedy = REMEDIES[remedy];
            if line > 0 { error.at(line, column) } else { error }
        }

        /// The error with `prefix` ahead of its cause.
        pub(crate) fn with_prefix(mut self, prefix: &str) -> Self {
            self.0.cause.insert_str(0, prefix);
            self
        }
    }
}
