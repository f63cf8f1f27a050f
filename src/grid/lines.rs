//! Reading a grid line by line, as people really save it.
//!
//! The text is blank lines and *notes*, then rows, then blank lines and notes again. A note is a title, comment or code
//! fence: it differs from the rows in width, is mostly not tiles, and has no run of five tiles. No later line makes a
//! fault go away, so the start of a stream can be refused before its end has come.

use fearless_simd::Level;

use super::{Puzzle, clean, faults};
use crate::{Error, ErrorKind, Result};

/// The most notes, and the longest. Past these the text is something else with a grid in it.
const MOST_NOTES: usize = 1000;
const LONGEST_NOTE: usize = 16 << 10;
/// The most text without a row that is read in the hope of one, or of the end.
const LONGEST_GAP: usize = 16 << 20;

/// A line without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u64,
    pub indent: &'a [u8],
    /// What follows the indent, without the spaces at its end.
    pub content: &'a [u8],
}

impl Line<'_> {
    /// Places `error` so many bytes into the content.
    pub fn blame(&self, error: Error, offset: usize) -> Error {
        error.at(self.number, (characters(self.indent) + characters(&self.content[..offset]) + 1) as u64)
    }
}

/// What [`scan`] found.
pub(super) struct Found {
    pub width: usize,
    pub height: usize,
    pub warnings: Vec<String>,
}

/// Gives each row of `text` to `take`, with `l` still in it. Fails at the first fault.
pub(super) fn scan(text: &[u8], puzzle: Puzzle, level: Level, mut take: impl FnMut(&[u8])) -> Result<Found> {
    let text = text.trim_ascii_end();
    let mut scanner = Scanner::new(puzzle, level);
    for line in split(text.strip_suffix(b"\x1A").unwrap_or(text)) {
        if scanner.accept(line)? {
            take(line.content);
        }
    }
    let Some(first) = scanner.first else {
        return Err(match scanner.notes.first() {
            Some(note) => scanner.bad_tile(note),
            None => Error::new(ErrorKind::Empty, "the input is empty; a grid has at least one tile").at(1, 1),
        });
    };
    let warnings = scanner.notes.iter().map(faults::skipped).collect();
    Ok(Found { width: first.content.len(), height: scanner.height, warnings })
}

/// Fails if no text that begins with `text` can be a grid.
pub(super) fn scan_start(text: &[u8], puzzle: Puzzle, level: Level) -> Result<()> {
    // The cut may have fallen inside a line end or a character, or just after a final Ctrl-Z.
    let text = &text[..text.len().saturating_sub(4)];
    let mut scanner = Scanner::new(puzzle, level);
    let (mut lines, mut last_row) = (split(text).peekable(), text);
    while let Some(line) = lines.next() {
        let is_row = match lines.peek() {
            _ if line.content.ends_with(b"\x1A") => break,
            Some(_) => scanner.accept(line)?,
            None => scanner.accept_unfinished(line)?,
        };
        if is_row {
            last_row = &text[line.content.as_ptr_range().end.addr() - text.as_ptr().addr()..];
        }
    }
    if last_row.len() > LONGEST_GAP {
        let message = format!("no row of a grid follows in the next {} MB", LONGEST_GAP >> 20);
        return Err(Error::new(ErrorKind::NotAGrid, message).at(scanner.last + 1, 1));
    }
    Ok(())
}

/// Splits at LF, CRLF, CR CR LF and CR. A zero byte, which no text holds, is the last of the last line.
fn split(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut rest = Some(text);
    (1..).map_while(move |number| {
        let text = rest?;
        let end = memchr::memchr3(b'\n', b'\r', 0, text).unwrap_or(text.len());
        let line;
        (line, rest) = match &text[end..] {
            [] => (text, None),
            [0, ..] => (&text[..=end], None),
            [b'\r', b'\r', b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [_, rest @ ..] => (&text[..end], Some(rest)),
        };
        // Web pages and mail turn spaces into no-break spaces, which are C2 A0. A form feed is as invisible.
        let (mut content, mut indent) = (line, 0);
        while let [b' ' | b'\t' | b'\x0C', after @ ..] | [0xC2, 0xA0, after @ ..] = content {
            (content, indent) = (after, line.len() - after.len());
        }
        while let [before @ .., b' ' | b'\t' | b'\x0C'] | [before @ .., 0xC2, 0xA0] = content {
            content = before;
        }
        Some(Line { number, indent: &line[..indent], content })
    })
}

/// The characters in `text`, if it is UTF-8.
fn characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

struct Scanner<'a> {
    puzzle: Puzzle,
    level: Level,
    first: Option<Line<'a>>,
    height: usize,
    /// The number of the last row's line.
    last: u64,
    /// No row so far has more than `.`, so the grid may yet turn out to be the other puzzle's.
    only_floor: bool,
    notes: Vec<Line<'a>>,
}

impl<'a> Scanner<'a> {
    fn new(puzzle: Puzzle, level: Level) -> Self {
        Self { puzzle, level, first: None, height: 0, last: 0, only_floor: true, notes: Vec::new() }
    }

    /// Whether `line` is a row.
    fn accept(&mut self, line: Line<'a>) -> Result<bool> {
        if line.content.is_empty() {
            return Ok(false);
        }
        let all_tiles = self.leading_tiles(line.content) == line.content.len();
        if !all_tiles && self.is_note(&line) {
            self.notes.push(line);
            return if self.notes.len() > MOST_NOTES { Err(self.bad_tile(&self.notes[0])) } else { Ok(false) };
        }
        let first = self.check_place(line)?;
        if !all_tiles {
            return Err(self.bad_tile(&line));
        }
        if line.indent != first.indent {
            return Err(faults::bad_indent(&line, &first));
        }
        if line.content.len() != first.content.len() {
            return Err(faults::bad_width(&line, &first));
        }
        (self.height, self.last) = (self.height + 1, line.number);
        self.only_floor = self.only_floor && line.content.iter().all(|&tile| tile == b'.');
        super::check_size(line.content.len(), self.height).map_err(|error| line.blame(error, 0))?;
        Ok(true)
    }

    /// Whether `line`, whose end is yet to come, is surely a row. Fails if it surely is a bad one.
    fn accept_unfinished(&mut self, line: Line<'a>) -> Result<bool> {
        // Half a no-break space may be left at the cut.
        let line =
            Line { content: line.content.strip_suffix(b"\xC2").unwrap_or(line.content).trim_ascii_end(), ..line };
        let tiles = self.leading_tiles(line.content);
        if line.content.len() <= LONGEST_NOTE && !line.content.ends_with(b"\0")
            || line.content[tiles..].starts_with(b"\xC2\xA0")
        {
            return Ok(false);
        }
        let first = self.check_place(line)?;
        if tiles < line.content.len() {
            return Err(self.bad_tile(&line));
        }
        if tiles > first.content.len().saturating_add(LONGEST_GAP) {
            return Err(faults::endless_row(&line, &first));
        }
        super::check_size(tiles, 1).map_err(|error| line.blame(error, 0))?;
        Ok(true)
    }

    /// Fails unless a row may stand at `line`. Returns the first row.
    fn check_place(&mut self, line: Line<'a>) -> Result<Line<'a>> {
        let Some(first) = self.first else {
            self.first = Some(line);
            let as_wide = self.notes.iter().find(|note| characters(note.content) == characters(line.content));
            return as_wide.map_or(Ok(line), |note| Err(self.bad_tile(note)));
        };
        match self.notes.iter().rev().take_while(|note| note.number > self.last).last() {
            _ if line.number == self.last + 1 => Ok(first),
            Some(note) if note.number == self.last + 1 => Err(self.bad_tile(note)),
            _ if self.leading_tiles(line.content) < line.content.len() => Err(self.bad_tile(&line)),
            _ => Err(faults::blank_line(self.last + 1, &line)),
        }
    }

    fn is_note(&self, line: &Line) -> bool {
        self.is_prose(line) && self.first.is_none_or(|first| first.content.len() != characters(line.content))
    }

    fn is_prose(&self, line: &Line) -> bool {
        let text = line.content;
        if text.len() > LONGEST_NOTE || text.iter().any(|&byte| byte < b' ' && !b"\t\x0C".contains(&byte)) {
            return false;
        }
        let runs = || text.split(|&byte| !self.is_tile(byte)).map(<[u8]>::len);
        2 * runs().sum::<usize>() < characters(text) && runs().all(|run| run < 5)
    }

    fn is_tile(&self, byte: u8) -> bool {
        self.puzzle.tiles().contains(&byte) || (self.puzzle, byte) == (Puzzle::Seats, b'l')
    }

    fn leading_tiles(&self, text: &[u8]) -> usize {
        let plain = clean::leading_tiles(text, self.puzzle, self.level);
        plain + text[plain..].iter().take_while(|&&byte| self.is_tile(byte)).count()
    }

    fn bad_tile(&self, line: &Line) -> Error {
        let offset = self.leading_tiles(line.content);
        let fits = |other: &&Puzzle| clean::leading_tiles(line.content, **other, self.level) == line.content.len();
        match Puzzle::ALL.iter().find(fits).filter(|_| self.only_floor) {
            Some(&other) => faults::wrong_puzzle(line, offset, self.puzzle, other),
            None => faults::bad_tile(line, offset, self.puzzle, self.is_prose(line) && !self.is_note(line)),
        }
    }
}
