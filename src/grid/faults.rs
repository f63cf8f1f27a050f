//! The words for what is wrong with a line.

use super::Puzzle;
use super::lines::Line;
use crate::{Error, ErrorKind, Remedy};

/// The bytes that an excerpt shows to either side of its place.
const CONTEXT: usize = 24;

/// `wide_note` says that the line would be skipped, were it not as wide as the rows.
pub(super) fn bad_tile(line: &Line, offset: usize, puzzle: Puzzle, wide_note: bool) -> Error {
    let rest = &line.content[offset..];
    let first = rest[..rest.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    let what = match first {
        Some('\0') => {
            return line.blame(Error::new(ErrorKind::NotAGrid, "a zero byte: this is binary data, not text"), offset);
        }
        Some(character) if character.is_ascii() => format!("{character:?}"),
        Some(character) => format!("{character:?} (U+{:04X})", u32::from(character)),
        None => format!("the byte 0x{:02X}", rest[0]),
    };
    let tiles: Vec<String> = puzzle.tiles().iter().map(|&tile| char::from(tile).into()).collect();
    let hint = if wide_note { "; a title or comment as wide as the rows is not skipped" } else { "" };
    fault(ErrorKind::BadTile, line, offset, format!("{what} is no {puzzle} tile (those are {}){hint}", tiles.join(" ")))
}

pub(super) fn wrong_puzzle(line: &Line, offset: usize, puzzle: Puzzle, other: Puzzle) -> Error {
    let tile = char::from(line.content[offset]);
    let cause = format!("'{tile}' is no {puzzle} tile; this looks like a {other} grid");
    fault(ErrorKind::WrongPuzzle, line, offset, cause).with_remedy(Remedy::OtherPuzzle(other))
}

pub(super) fn bad_width(line: &Line, first: &Line) -> Error {
    let (width, expected) = (line.content.len(), first.content.len());
    let mut cause = format!("this row is {width} wide, but the first row (line {}) is {expected} wide", first.number);
    let halved = |row: &[u8]| row.len() - memchr::memmem::find_iter(row, br"\\").count();
    if [expected, halved(first.content)].contains(&halved(line.content)) {
        cause += r"; the backslashes look doubled, and turning each \\ into \ would mend it";
    }
    fault(ErrorKind::BadWidth, line, width.min(expected), cause)
}

pub(super) fn endless_row(line: &Line, first: &Line) -> Error {
    let (width, expected) = (line.content.len(), first.content.len());
    let cause =
        format!("this row is at least {width} wide, but the first row (line {}) is {expected} wide", first.number);
    fault(ErrorKind::BadWidth, line, expected, cause)
}

pub(super) fn bad_indent(line: &Line, first: &Line) -> Error {
    let (indent, expected) = (excerpt(line.indent, 0), excerpt(first.indent, 0));
    let cause = format!("this row is indented by {indent}, but the first row (line {}) by {expected}", first.number);
    fault(ErrorKind::BadIndent, line, 0, cause)
}

pub(super) fn blank_line(number: u64, next: &Line) -> Error {
    let (line, text) = (next.number, excerpt(next.content, 0));
    let message =
        format!("a blank line inside the grid, which goes on at line {line} with {text}; a file holds one grid");
    Error::new(ErrorKind::BlankLine, message).at(number, 1)
}

pub(super) fn skipped(note: &Line) -> String {
    format!("skipped line {}, which is no row of the grid: {}", note.number, excerpt(note.content, 0))
}

fn fault(kind: ErrorKind, line: &Line, offset: usize, cause: String) -> Error {
    line.blame(Error::new(kind, cause).with_excerpt(excerpt(line.content, offset)), offset)
}

/// The text around `offset`, in quotes, with nothing in it that a terminal would act on.
fn excerpt(text: &[u8], offset: usize) -> String {
    let start = offset.saturating_sub(CONTEXT);
    let end = text.len().min(start + 2 * CONTEXT);
    let mut shown = String::from(if start > 0 { "…\"" } else { "\"" });
    for character in String::from_utf8_lossy(&text[start..end]).chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown + if end < text.len() { "\"…" } else { "\"" }
}
