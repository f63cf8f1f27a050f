//! Reading a grid line by line, as people really save it.
//!
//! The text is blank lines and notes, then rows, then blank lines and notes again. No later line makes a fault go away,
//! so a stream is refused as soon as it has one.

use super::faults::{self, FirstRow};
use super::format::{Alphabet, Format};
use super::line::{KeptLine, Line, Split, characters};
use super::notes::{self, LONGEST_NOTE, Suspicion};
use super::plain::Layout;
use super::readings::Readings;
use crate::{Error, ErrorKind, Grid, Puzzle, Result, grid};

/// The most notes. Past these the text is something else with a grid in it.
const MOST_NOTES: usize = 1000;
/// The most text without a row that is read in the hope of one, or of the end.
pub(super) const LONGEST_GAP: usize = 16 << 20;
/// What DOS ends a file with.
const CTRL_Z: &[u8] = b"\x1A";

pub(super) struct Scanner {
    alphabet: Alphabet,
    /// The number of the next line.
    number: u64,
    notes: Vec<KeptLine>,
    rows: Option<Rows>,
    /// The bytes since the last row.
    gap: usize,
    /// The length of the last line's end, if that line is a plain row.
    plain_end: Option<usize>,
}

/// The rows so far. They are on consecutive lines.
struct Rows {
    format: Format,
    first: FirstRow,
    /// The first row, while it is the only one and may yet prove to be a title in quotes.
    possible_title: Option<KeptLine>,
    height: usize,
    readings: Readings,
}

impl Rows {
    /// The number of the line after them.
    fn end(&self) -> u64 {
        self.first.number + self.height as u64
    }
}

impl Scanner {
    pub fn new(alphabet: Alphabet) -> Self {
        Self { alphabet, number: 1, notes: Vec::new(), rows: None, gap: 0, plain_end: None }
    }

    /// Takes the first lines of `text`, which more text follows. Returns their length.
    pub fn feed(&mut self, text: &[u8]) -> Result<usize> {
        let (mut rest, mut may_be_plain) = (text, true);
        loop {
            if may_be_plain && let Some(layout) = self.plain_layout(rest) {
                may_be_plain = false;
                if layout.height == 0 || self.take_plain(rest, layout)? {
                    rest = &rest[layout.offset(layout.height, 0)..];
                    break;
                }
            }
            let split = Split::new(rest);
            // Only the end of the text tells whether a Ctrl-Z is its last byte.
            let may_be_last = || split.line.trim_ascii_end().ends_with(CTRL_Z) && split.rest.trim_ascii().is_empty();
            if split.is_open() || may_be_last() {
                break;
            }
            self.take_line(&split)?;
            rest = split.rest;
        }
        Ok(text.len() - rest.len())
    }

    /// Takes all of `text`, with which the input ends.
    pub fn feed_last(&mut self, text: &[u8]) -> Result<()> {
        let text = text.trim_ascii_end();
        let text = text.strip_suffix(CTRL_Z).unwrap_or(text);
        let mut rest = &text[self.feed(text)?..];
        while !rest.is_empty() {
            let split = Split::new(rest);
            self.take_line(&split)?;
            rest = split.rest;
        }
        Ok(())
    }

    /// Fails if the line that `text` begins with, whose end may be yet to come, is surely neither a row nor a note.
    pub fn check_unfinished(&mut self, text: &[u8]) -> Result<()> {
        // The window may end inside a character, or in spaces or a Ctrl-Z that nothing but the line end follows.
        const UNSURE_BYTES: usize = 4;
        let line = Line::new(self.number, Split::new(text).line);
        if line.content.len() <= LONGEST_NOTE + UNSURE_BYTES {
            return Ok(());
        }
        if self.has_possible_title() && Format::guess(line.content) != Format::Quoted {
            self.skip_title();
        }
        let format = self.format().unwrap_or_else(|| Format::guess(line.content));
        let valid_len = format.valid_len(line.content, self.alphabet);
        let rest = Line::new(0, &line.content[valid_len..]).content;
        self.check_place(&line, rest.len() <= UNSURE_BYTES)?;
        if rest.len() > UNSURE_BYTES {
            return Err(self.bad_tile(&line));
        }
        let tiles = format.fewest_tiles(valid_len);
        match &self.rows {
            // No format takes more than two bytes for a tile.
            Some(rows) if valid_len > 2 * rows.readings.widths()[0] + LONGEST_GAP => {
                Err(faults::endless_row(&line, format, [tiles, rows.readings.widths()[0]], &rows.first))
            }
            _ => grid::check_size(tiles, 1).map_err(|error| line.blame(error, 0)),
        }
    }

    /// Fails if too much text has passed without a row. `untaken` is what [`feed`](Self::feed) has left.
    pub fn check_gap(&self, untaken: &[u8]) -> Result<()> {
        let is_blank = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, 0x1A | 0xC2 | 0xA0);
        if self.gap + untaken.iter().rev().take_while(is_blank).count() <= LONGEST_GAP {
            return Ok(());
        }
        let cause = format!("no row of a grid follows in the next {} MB", LONGEST_GAP >> 20);
        Err(Error::new(ErrorKind::NotAGrid, cause).at(self.rows.as_ref().map_or(1, Rows::end), 1))
    }

    /// Makes room for `factor` times the rows so far, or fails if those would be past a limit.
    pub fn reserve(&mut self, factor: f64) -> Result<()> {
        self.rows.as_mut().map_or(Ok(()), |rows| rows.readings.builder_mut().reserve(factor))
    }

    /// The format of the rows, once there is one.
    pub fn format(&self) -> Option<Format> {
        self.rows.as_ref().map(|rows| rows.format)
    }

    pub fn finish(mut self) -> Result<Grid> {
        let Some(rows) = self.rows.take() else {
            let empty = || Error::new(ErrorKind::Empty, "the input is empty; a grid has at least one tile").at(1, 1);
            return Err(self.first_note_as_fault().unwrap_or_else(empty));
        };
        let notes = self.notes.iter().map(KeptLine::line);
        let is_syntax = |note: &Line| rows.format == Format::Quoted && notes::is_bracket(note.content);
        let warnings = notes.filter(|note| !is_syntax(note)).map(|note| faults::skipped(&note)).collect();
        let (above, below) =
            self.notes.split_at(self.notes.partition_point(|note| note.line().number < rows.first.number));
        Ok(Grid::new(rows.readings.finish(above, below)?, warnings))
    }

    /// The whole strips in `text`, if plain rows may go on there.
    fn plain_layout(&self, text: &[u8]) -> Option<Layout> {
        let (line_end, builder) = (self.plain_end?, self.rows.as_ref()?.readings.builder());
        let (width, strip_rows) = (builder.width(), self.alphabet.puzzle.strip_rows());
        let pitch = width + line_end;
        let height = text.len() / pitch / strip_rows * strip_rows;
        builder.is_between_strips().then_some(Layout { start: 0, width, height, pitch })
    }

    /// Takes the rows of `layout` if they are plain, and returns whether they are.
    fn take_plain(&mut self, text: &[u8], layout: Layout) -> Result<bool> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        // A grid that passes a limit here is left to be taken line by line, so that the error has its line.
        let fits = grid::check_size(layout.width, rows.height + layout.height).is_ok();
        let last_ends = layout.lines_end(text, layout.height - 1..layout.height);
        if !(fits && last_ends && rows.readings.builder_mut().push_plain(text, layout)?) {
            return Ok(false);
        }
        rows.height += layout.height;
        self.number += layout.height as u64;
        Ok(true)
    }

    fn take_line(&mut self, split: &Split) -> Result<()> {
        let line = Line::new(self.number, split.line);
        let is_row = !line.content.is_empty() && self.take_content(line)?;
        let is_bare = self.format() == Some(Format::Bare);
        let is_plain =
            is_row && is_bare && line.content.len() == split.line.len() && matches!(split.end, b"\n" | b"\r\n");
        self.plain_end = is_plain.then_some(split.end.len());
        self.gap = if is_row { 0 } else { self.gap + split.line.len() + split.end.len() };
        self.number += 1;
        Ok(())
    }

    /// Takes a line that is not blank, and returns whether it is a row.
    fn take_content(&mut self, line: Line) -> Result<bool> {
        let own_format = Format::guess(line.content);
        if self.has_possible_title()
            && own_format != Format::Quoted
            && own_format.fault(line.content, self.alphabet).is_none()
        {
            self.skip_title();
        }

        let format = self.format().unwrap_or(own_format);
        let is_valid = format.fault(line.content, self.alphabet).is_none();
        if !is_valid && notes::is_prose(line.content, self.alphabet) && self.suspect(&line).is_none() {
            self.notes.push(KeptLine::new(&line));
            let fault = (self.notes.len() > MOST_NOTES).then(|| self.first_note_as_fault()).flatten();
            return fault.map_or(Ok(false), Err);
        }
        self.check_place(&line, is_valid)?;
        if !is_valid {
            return Err(self.bad_tile(&line));
        }
        match &mut self.rows {
            None => self.take_first_row(line, format)?,
            Some(rows) if line.indent != rows.first.indent => return Err(faults::bad_indent(&line, &rows.first)),
            Some(rows) => {
                grid::check_size(rows.readings.widths()[1], rows.height + 1).map_err(|error| line.blame(error, 0))?;
                rows.readings.push(&line, &rows.first)?;
                (rows.height, rows.possible_title) = (rows.height + 1, None);
            }
        }
        Ok(true)
    }

    fn has_possible_title(&self) -> bool {
        self.rows.as_ref().is_some_and(|rows| rows.possible_title.is_some())
    }

    /// Makes a note of what was taken for the first row.
    fn skip_title(&mut self) {
        self.notes.extend(self.rows.take().and_then(|rows| rows.possible_title));
        self.notes.sort_by_key(|note| note.line().number);
    }

    fn take_first_row(&mut self, line: Line, format: Format) -> Result<()> {
        let readings = Readings::new(&line, format, self.alphabet)?;
        let possible_title = notes::is_prose(line.content, self.alphabet).then(|| KeptLine::new(&line));
        self.rows = Some(Rows { format, first: FirstRow::new(&line), possible_title, height: 1, readings });
        let suspect = self.notes.iter().map(KeptLine::line).find(|note| self.suspect(note).is_some());
        suspect.map_or(Ok(()), |note| Err(self.bad_tile(&note)))
    }

    /// Fails unless a row may stand at `line`.
    fn check_place(&self, line: &Line, is_valid: bool) -> Result<()> {
        let mut notes = self.notes.iter().map(KeptLine::line);
        let Some(end) = self.rows.as_ref().map(Rows::end) else {
            // The first bad row is an earlier line that is as wide as this one, if there is any.
            let as_wide = notes.find(|note| !is_valid && characters(note.content) == characters(line.content));
            return as_wide.map_or(Ok(()), |note| Err(self.bad_tile(&note)));
        };
        if end == line.number {
            return Ok(());
        }
        match notes.find(|note| note.number == end) {
            Some(note) => Err(self.bad_tile(&note)),
            None if is_valid => Err(faults::blank_line(end, line)),
            None => Err(self.bad_tile(line)),
        }
    }

    /// What speaks against skipping the prose in `line`, given the rows so far.
    fn suspect(&self, line: &Line) -> Option<Suspicion> {
        let rows = self.rows.as_ref()?;
        notes::suspect(line.content, self.alphabet, rows.format, rows.readings.widths())
    }

    /// The first note that is more than a bracket, as the bad row that it must be if no good one comes.
    fn first_note_as_fault(&self) -> Option<Error> {
        let mut notes = self.notes.iter().map(KeptLine::line);
        let note = notes.clone().find(|note| !notes::is_bracket(note.content)).or_else(|| notes.next())?;
        Some(self.bad_tile(&note))
    }

    /// The error for a line that is no row.
    fn bad_tile(&self, line: &Line) -> Error {
        let Self { alphabet, .. } = *self;
        let format = self.format().unwrap_or_else(|| Format::guess(line.content));
        let offset = format.fault(line.content, alphabet).unwrap_or(0);
        let fits = |&&puzzle: &&Puzzle| format.fault(line.content, Alphabet { puzzle, ..alphabet }).is_none();
        // Rows of floor alone belong to either puzzle.
        let is_undecided = || self.rows.as_ref().is_none_or(|rows| rows.readings.builder().is_all_floor());
        if let Some(&other) = Puzzle::ALL.iter().find(fits).filter(|_| is_undecided()) {
            return faults::wrong_puzzle(line, offset, alphabet.puzzle, other);
        }

        let width = match &self.rows {
            Some(rows) => rows.readings.widths()[1],
            None => notes::longest_run(line.content, alphabet).max(2),
        };
        let suspicion = if notes::is_prose(line.content, alphabet) { self.suspect(line) } else { None };
        let beside_code = notes::run_beside_code(line.content, alphabet) >= width;
        faults::bad_tile(
            line,
            offset,
            alphabet,
            format,
            if beside_code { Some(Suspicion::BesideCode) } else { suspicion },
        )
    }
}
