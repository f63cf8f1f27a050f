//! The words for what is wrong with a line.

use super::format::{self, Alphabet, Escapes, Format, Spelling};
use super::line::Line;
use super::notes::Suspicion;
use crate::{Error, ErrorKind, Puzzle, Remedy, grid};

/// The bytes that an excerpt shows to either side of its place.
const CONTEXT: usize = 24;

/// What the other rows are held to.
pub(super) struct FirstRow {
    pub number: u64,
    pub indent: Vec<u8>,
    /// Its width if each `\\` were one tile.
    halved_width: usize,
}

impl FirstRow {
    pub fn new(line: &Line) -> Self {
        Self { number: line.number, indent: line.indent.to_vec(), halved_width: halved_width(line.content) }
    }
}

fn halved_width(row: &[u8]) -> usize {
    row.len() - memchr::memmem::find_iter(row, br"\\").count()
}

/// The byte at `offset` is out of place in a row of this format.
pub(super) fn bad_tile(
    line: &Line,
    offset: usize,
    alphabet: Alphabet,
    format: Format,
    suspicion: Option<Suspicion>,
) -> Error {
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
    let is_after_quotes = offset > 2 && format::unquote(&line.content[..offset]).is_some();
    let cause = match format {
        Format::Separated(separator) if offset % 2 == 1 && rest == [separator] => {
            format!("no tile follows the last {what}")
        }
        Format::Separated(separator) if offset % 2 == 1 => {
            format!("{what} stands where {:?} should separate the tiles", char::from(separator))
        }
        Format::Quoted if is_after_quotes => format!("{what} follows a row in quotes"),
        Format::Quoted if offset == 0 && alphabet.holds(rest[0]) => {
            "this row is not in quotes, but the first row is".into()
        }
        _ => format!("{what} is no {} tile (those are {})", alphabet.puzzle, grid::spell(alphabet.puzzle.tiles())),
    };
    let hint = match suspicion {
        Some(Suspicion::AsWide) => "; a title or comment as wide as the rows is not skipped",
        Some(Suspicion::BesideCode) => "; this row shares its line with code or markup, so give it a line of its own",
        Some(Suspicion::Damaged) | None => "",
    };
    fault(ErrorKind::BadTile, line, offset, cause + hint)
}

pub(super) fn wrong_puzzle(line: &Line, offset: usize, puzzle: Puzzle, other: Puzzle) -> Error {
    let tile = char::from(line.content[offset]);
    let cause = format!("'{tile}' is no {puzzle} tile; this looks like a {other} grid");
    fault(ErrorKind::WrongPuzzle, line, offset, cause).with_remedy(Remedy::OtherPuzzle(other))
}

pub(super) fn bad_width(line: &Line, spelling: Spelling, [width, expected]: [usize; 2], first: &FirstRow) -> Error {
    let mut cause = format!("this row is {width} wide, but the first row (line {}) is {expected} wide", first.number);
    if spelling.format == Format::Bare && [expected, first.halved_width].contains(&halved_width(line.content)) {
        cause += r"; the backslashes look doubled, and turning each \\ into \ would mend it";
    }
    fault(ErrorKind::BadWidth, line, spelling.offset(line.content, width.min(expected)), cause)
}

pub(super) fn endless_row(line: &Line, format: Format, [width, expected]: [usize; 2], first: &FirstRow) -> Error {
    let cause =
        format!("this row is at least {width} wide, but the first row (line {}) is {expected} wide", first.number);
    fault(ErrorKind::BadWidth, line, Spelling { format, escapes: Escapes::None }.offset(line.content, expected), cause)
}

/// Both meanings of the `\\` at `offset` give a rectangle.
pub(super) fn ambiguous(line: &Line, offset: usize) -> Error {
    let cause = r"this is ambiguous: \\ in quotes may be one backslash or two, and either gives a rectangle; save the rows without quotes, or as JSON";
    fault(ErrorKind::BadWidth, line, offset, cause.into())
}

pub(super) fn bad_indent(line: &Line, first: &FirstRow) -> Error {
    let (indent, expected) = (excerpt(line.indent, 0), excerpt(&first.indent, 0));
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
