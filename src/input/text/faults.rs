//! The words for what is wrong with a line.

use super::line::{KeptLine, Line, excerpt};
use super::skipped::Doubt;
use super::spelling::Spelling;
use crate::input::alphabet::Alphabet;
use crate::{Error, ErrorKind, Puzzle, Remedy, grid};

/// A row that others are compared with.
pub(super) struct ModelRow {
    pub kept: KeptLine,
    pub spelling: Spelling,
    pub width: usize,
}

impl ModelRow {
    pub fn matches(&self, row: &Line, spelling: Spelling, width: usize) -> bool {
        // `==` would call `memcmp` on empty indents, which doubles the time of reading a thin grid.
        (self.spelling, self.width) == (spelling, width) && self.kept.line().indent.iter().eq(row.indent)
    }

    /// How `row` differs from this one, which is called the `which` row.
    pub fn mismatch(&self, which: &str, row: &Line, spelling: Spelling, width: usize, escaped: bool) -> Error {
        let line = self.kept.line();
        let other = format!("the {which} row (line {})", line.number);
        if spelling != self.spelling {
            return row.fault(
                ErrorKind::BadTile,
                0,
                format!("this row is {spelling}, but {other} is {}", self.spelling),
            );
        }
        if row.indent != line.indent {
            let [indent, expected] = [row.indent, line.indent].map(|indent| excerpt(indent, 0));
            let cause = format!("this row is indented by {indent}, but {other} by {expected}");
            return row.fault(ErrorKind::BadIndent, 0, cause);
        }
        let mut cause = format!("this row is {width} wide, but {other} is {} wide", self.width);
        let doubled = |line: &Line| memchr::memmem::find_iter(line.content, br"\\").count();
        if spelling.is_bare() && [self.width, self.width - doubled(&line)].contains(&(width - doubled(row))) {
            cause += r"; the backslashes look doubled, and turning each \\ into \ would mend it";
        }
        let offsets = || spelling.offsets(row.content, escaped);
        // Only the beginning of a long first row is kept. If the place lies past that, the error points at the row.
        let end = || offsets().last().filter(|_| offsets().count() == width).map(|last| last + 1);
        let surplus_or_end = offsets().nth(self.width).or_else(end);
        row.fault(ErrorKind::BadWidth, surplus_or_end.unwrap_or(0), cause)
    }
}

/// The error for a line that is no row in this `spelling`, and that cannot be skipped.
pub(super) fn bad_line(line: &Line, spelling: Spelling, alphabet: Alphabet, doubt: Option<Doubt>) -> Error {
    let offset = spelling.fault(line.content, alphabet).unwrap_or(0);
    let rest = &line.content[offset..];
    let mut cause = match rest.first() {
        None if spelling.quoted => "this row has no closing quote".into(),
        None => "no tile follows the last separator".into(),
        Some(0) => {
            let cause = "a zero byte: this is binary data, not text";
            return line.place(Error::new(ErrorKind::NotAGrid, cause), offset);
        }
        Some(&tile) if alphabet.holds(tile) => format!("{} is out of place in a row of {spelling}", character(rest)),
        Some(_) => no_tile(rest, alphabet.puzzle),
    };
    if let Some(hint) = hint(line.content, rest, alphabet, doubt) {
        cause = format!("{cause}; {hint}");
    }
    line.fault(ErrorKind::BadTile, offset, cause)
}

/// What the line probably is, and what to do about it. `rest` begins at its first fault.
fn hint(content: &[u8], rest: &[u8], alphabet: Alphabet, doubt: Option<Doubt>) -> Option<&'static str> {
    let digits = content.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let has_tiles = content.iter().any(|&byte| alphabet.holds(byte));
    let is_numbered = digits > 0
        && content.get(digits).is_some_and(|byte| b" \t,;:.)|".contains(byte))
        && content.last().is_some_and(|&byte| alphabet.holds(byte));
    let is_table = content.starts_with(b"|") && content.ends_with(b"|") && content.contains(&b' ');
    let other_letters = content.iter().filter(|&&byte| byte.is_ascii_alphabetic() && !alphabet.holds(byte)).count();
    let is_mostly_letters = 2 * other_letters > content.len();
    Some(match doubt {
        _ if rest.starts_with("…".as_bytes()) => "an editor has turned three dots into an ellipsis",
        _ if rest.starts_with("–".as_bytes()) || rest.starts_with("—".as_bytes()) => {
            "an editor has turned hyphens into a dash"
        }
        Some(Doubt::OtherEncoding) => "the text goes on in another encoding, so save it all as UTF-8",
        Some(Doubt::Omission) => {
            "this line says that text was left out, so save the whole grid; or else remove the line"
        }
        Some(Doubt::SpreadsheetError) => {
            "a spreadsheet has put an error in place of tiles, so format the cells as text"
        }
        _ if rest.starts_with("\u{FFFD}".as_bytes()) => "the text is cut short here, or goes on in another encoding",
        _ if is_numbered => "the rows seem to have line numbers, so remove those",
        _ if is_table => MARKDOWN_TABLE,
        Some(Doubt::SharedLine) => {
            "a row seems to share this line with other text, code or markup, so give it a line of its own; or remove the line if it is only a title"
        }
        _ if std::str::from_utf8(&rest[..rest.len().min(4)]).is_err_and(|error| error.valid_up_to() == 0) => {
            "this line is not UTF-8 text"
        }
        Some(Doubt::Encoded) => {
            "this line may hold a row in a code such as hex, so write it as tiles, or else remove it"
        }
        Some(doubt) if !has_tiles || doubt == Doubt::RowShaped && is_mostly_letters => {
            "a title or header that is as wide as the rows, or has no word, may be a row, so remove it"
        }
        _ => return None,
    })
}

pub(super) const MARKDOWN_TABLE: &str = "this looks like a Markdown table, so save the cells alone";

/// Says that the first character of `text` is no tile.
fn no_tile(text: &[u8], puzzle: Puzzle) -> String {
    format!("{} is no {puzzle} tile (those are {})", character(text), grid::spell(puzzle.tiles()))
}

/// The first character of `text`, for a message.
fn character(text: &[u8]) -> String {
    match text[..text.len().min(4)].utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some(character) if character.is_ascii() => format!("{character:?}"),
        Some(character) => format!("{character:?} (U+{:04X})", u32::from(character)),
        None => format!("the byte 0x{:02X}", text[0]),
    }
}

/// The error for a line that is a row of the other puzzle, if it is one.
pub(super) fn wrong_puzzle(line: &Line, spelling: Spelling, alphabet: Alphabet) -> Option<Error> {
    let offset = spelling.fault(line.content, alphabet)?;
    let fits = |&&puzzle: &&Puzzle| spelling.fault(line.content, Alphabet { puzzle, ..alphabet }).is_none();
    let (&other, tile) = (Puzzle::ALL.iter().find(fits)?, char::from(line.content[offset]));
    let cause = format!("'{tile}' is no {} tile; this looks like a {other} grid", alphabet.puzzle);
    Some(line.fault(ErrorKind::WrongPuzzle, offset, cause).with_remedy(Remedy::OtherPuzzle(other)))
}

pub(super) fn blank_line(number: u64, next: &Line) -> Error {
    let (line, text) = (next.number, excerpt(next.content, 0));
    let message =
        format!("a blank line inside the grid, which goes on at line {line} with {text}; a file holds one grid");
    Error::new(ErrorKind::BlankLine, message).at(number, 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Grid;

    #[test]
    fn a_bad_first_row_is_never_blamed_at_a_column_that_is_sound() {
        for (first, others, column) in [(7, 6, 7), (5, 6, 6), (20_000, 6, 7), (20_001, 20_000, 1)] {
            let text = [first, others, others].map(|width| "L".repeat(width)).join("\n");
            let error = Grid::from_text(Puzzle::Seats, text).unwrap_err();
            assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::BadWidth, Some(1), Some(column)));
        }
    }
}
