//! An error as bytes, on its way from one rank to the others. An underlying `io::Error` is not sent.

use bytemuck::{Pod, Zeroable};

use crate::{Error, ErrorKind, Puzzle, Remedy};

/// What comes before the cause and the excerpt.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    kind: usize,
    /// The puzzle that would suit the grid. It is out of range if there is none.
    other_puzzle: usize,
    /// It is 0 for an error with no line.
    line: u64,
    column: u64,
    cause_len: usize,
}

pub(super) fn to_bytes(error: &Error) -> Vec<u8> {
    let (cause, excerpt) = (&error.0.cause, &error.0.excerpt);
    let header = Header {
        kind: error.kind() as usize,
        other_puzzle: error.remedy().map_or(usize::MAX, |Remedy::OtherPuzzle(other)| other as usize),
        line: error.line().unwrap_or(0),
        column: error.column().unwrap_or(0),
        cause_len: cause.len(),
    };
    [bytemuck::bytes_of(&header), cause.as_bytes(), excerpt.as_bytes()].concat()
}

pub(super) fn from_bytes(bytes: &[u8]) -> Error {
    let (header, texts) = bytes.split_at(size_of::<Header>());
    let Header { kind, other_puzzle, line, column, cause_len } = bytemuck::pod_read_unaligned(header);
    let [cause, excerpt] = [&texts[..cause_len], &texts[cause_len..]].map(String::from_utf8_lossy);
    let mut error = Error::new(ErrorKind::ALL[kind], cause).with_excerpt(excerpt.into_owned());
    if let Some(&other) = Puzzle::ALL.get(other_puzzle) {
        error = error.with_remedy(Remedy::OtherPuzzle(other));
    }
    if line > 0 { error.at(line, column) } else { error }
}
