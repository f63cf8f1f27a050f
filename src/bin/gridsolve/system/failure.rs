//! Errors as the user sees them, and their exit codes.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use gridsolve::{ErrorKind, Remedy};

use super::console;

/// Wrong usage that the argument parser cannot see.
#[derive(Debug)]
struct Usage(String);

impl Display for Usage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn usage(message: impl Into<String>) -> anyhow::Error {
    Usage(message.into()).into()
}

/// Adds which subcommand to use instead, since the library's messages name none.
pub fn advised(error: gridsolve::Error) -> gridsolve::Error {
    match error.remedy() {
        Some(Remedy::OtherPuzzle(other)) => error.with_advice(&format!(", so use `gridsolve {other}`")),
        _ => error,
    }
}

/// `error` and its causes on one line. A library error repeats its source's text, so repeats are dropped.
pub fn describe(error: &anyhow::Error) -> String {
    let mut parts: Vec<String> = error.chain().map(ToString::to_string).collect();
    parts.dedup();
    parts.join(": ")
}

/// A library error about a file, with its advice and its location.
pub fn in_file(error: gridsolve::Error, path: &Path) -> anyhow::Error {
    located(advised(error), path)
}

/// The line and column of `error` in words, if it has them.
pub fn location(error: &gridsolve::Error) -> Option<String> {
    error.line().zip(error.column()).map(|(line, column)| format!("line {line}, column {column}"))
}

/// Puts the file, and the line and column if there are any, in front of `error`.
pub fn located(error: gridsolve::Error, path: &Path) -> anyhow::Error {
    let location = location(&error).map(|location| format!(", {location}"));
    anyhow::Error::new(error).context(console::name(path) + &location.unwrap_or_default())
}

/// Whether a reader has closed its pipe. That is no failure: it has what it wanted.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let from_library = || error.downcast_ref::<gridsolve::Error>()?.io_kind();
    error.downcast_ref::<io::Error>().map(io::Error::kind).or_else(from_library) == Some(io::ErrorKind::BrokenPipe)
}

/// The line that tells the user of `error`.
pub fn message(error: &anyhow::Error) -> String {
    format!("gridsolve: {}", describe(error))
}

pub fn exit_code(error: &anyhow::Error) -> u8 {
    let kind = error.downcast_ref().map(gridsolve::Error::kind);
    if error.is::<Usage>() || kind == Some(ErrorKind::BadOption) { 2 } else { 1 }
}

/// Prints `error`, and returns the exit code for it.
pub fn report(error: &anyhow::Error) -> u8 {
    if is_closed_pipe(error) {
        return 0;
    }
    console::note(message(error));
    exit_code(error)
}
