//! Reading a grid line by line, as people really save it.
//!
//! The text is blank and skipped lines, then rows, then blank and skipped lines again. No later line makes a fault go
//! away, so a stream is refused as soon as it has one.

use super::builder::Builder;
use super::faults::{self, ModelRow};
use super::line::{KeptLine, LONGEST_KEPT, Line, Split, excerpt};
use super::skipped::Doubt;
use super::spelling::Spelling;
use super::{backslashes, pairs, skipped};
use crate::input::alphabet::Alphabet;
use crate::input::bytes::foreign;
use crate::input::plain::Layout;
use crate::memory::List;
use crate::{Error, ErrorKind, Grid, Puzzle, Result, grid};

/// The most skipped lines. Past these the text is something else with a grid in it.
const MOST_SKIPPED: usize = 1000;
/// The most text without a row that is read in the hope of one, or of the end.
const LONGEST_WITHOUT_ROW: usize = 16 << 20;

pub(crate) struct Scanner {
    alphabet: Alphabet,
    /// Whether `\\` in quotes is one tile.
    escaped: bool,
    /// Set when it stops at a first beam row in quotes. The caller must then feed it all the rest of the text at once.
    pub needs_whole_text: bool,
    /// The number of the next line.
    number: u64,
    skipped: Vec<KeptLine>,
    rows: Option<Rows>,
    /// The bytes since the last row.
    since_last_row: usize,
    /// The length of the last line's end, if that line is a plain row.
    plain_end: Option<usize>,
    /// The tiles of a row that is not bare.
    tiles: List<u8>,
}

/// The rows so far. They are on consecutive lines.
struct Rows {
    first: ModelRow,
    /// A second row that differs from the first, and the error for it. The next line tells which of the two is bad.
    dissent: Option<(ModelRow, Error)>,
    height: usize,
    builder: Builder,
}

impl Rows {
    /// The number of the line after them.
    fn end(&self) -> u64 {
        self.first.kept.line().number + self.height as u64
    }
}

impl Scanner {
    pub fn new(alphabet: Alphabet) -> Self {
        Self {
            alphabet,
            escaped: false,
            needs_whole_text: false,
            number: 1,
            skipped: Vec::new(),
            rows: None,
            since_last_row: 0,
            plain_end: None,
            tiles: List::default(),
        }
    }

    /// Takes the whole lines of `text`, or all of it if it `is_last`. Returns the length of what it took.
    pub fn feed(&mut self, text: &[u8], is_last: bool) -> Result<usize> {
        let (mut rest, mut may_be_plain) = (text, true);
        while !rest.is_empty() {
            if may_be_plain && let Some(layout) = self.plain_layout(rest) {
                may_be_plain = false;
                if layout.height == 0 || self.take_plain(rest, layout)? {
                    rest = &rest[layout.offset(layout.height, 0)..];
                    if !is_last {
                        break;
                    }
                }
            }
            let split = Split::new(rest);
            if split.is_open() && !is_last {
                break;
            }
            let line = Line::new(self.number, split.line);
            let may_be_escaped = self.rows.is_none() && self.alphabet.puzzle == Puzzle::Beam;
            if may_be_escaped && Spelling::STRING.is_row(line.content, self.alphabet) {
                self.needs_whole_text = !is_last;
                if self.needs_whole_text {
                    break;
                }
                self.escaped = backslashes::are_escaped(rest, self.number, self.alphabet)?;
            }
            self.take_line(&line, &split)?;
            rest = split.rest;
        }
        Ok(text.len() - rest.len())
    }

    /// Fails if the line that `text` begins with, whose end may be yet to come, can neither be a row nor be skipped.
    pub fn check_unfinished(&self, text: &[u8]) -> Result<()> {
        // The window may end inside a character, a gap or a closing quote.
        const UNSURE_BYTES: usize = 8;
        let split = Split::new(text);
        let line = Line::new(self.number, split.line);
        self.check_rowless(split.line.len() - line.content.len())?;
        if line.content.len() <= LONGEST_KEPT {
            return Ok(());
        }
        let spelling = Spelling::guess(line.content);
        if let Some(offset) = spelling.fault(line.content, self.alphabet)
            && Line::new(0, &line.content[offset..]).content.len() > UNSURE_BYTES
        {
            return Err(self.bad_line(&line));
        }
        // A tile in a string may take two bytes.
        let tiles = line.content.len() / (spelling.pitch() + usize::from(spelling == Spelling::STRING));
        match self.width() {
            Some(width) if tiles > width + LONGEST_WITHOUT_ROW / spelling.pitch() => {
                let cause = format!("this row is at least {tiles} wide, but the first row is {width} wide");
                Err(line.fault(ErrorKind::BadWidth, width * spelling.pitch(), cause))
            }
            _ => grid::check_size(tiles, 1).map_err(|error| line.place(error, 0)),
        }
    }

    /// Makes room for `factor` times the rows so far, or fails if those would be past a limit.
    pub fn reserve(&mut self, factor: f64) -> Result<()> {
        self.rows.as_mut().map_or(Ok(()), |rows| rows.builder.reserve(factor))
    }

    pub fn finish(mut self) -> Result<Grid> {
        let Some(Rows { first, dissent, builder, .. }) = self.rows.take() else { return Err(self.no_grid()) };
        if let Some((_, error)) = dissent {
            return Err(error);
        }
        let skipped: Vec<Line> = self.skipped.iter().map(KeptLine::line).collect();
        if let Some((line, mark)) = pairs::unmatched(&skipped, first.kept.line().number) {
            let cause =
                format!("the {mark} in this line is never closed or never opened, so the file may be cut short");
            return Err(line.fault(ErrorKind::NotAGrid, 0, cause));
        }
        let grid = Grid::new(builder.finish()?);
        check_markup(&grid, &first, &skipped)?;
        let is_syntax = |line: &&Line| first.spelling.quoted && matches!(line.content, b"[" | b"]" | b"]," | b"];");
        let warning = |line: &Line| {
            format!("skipped line {}, which is no row of the grid: {}", line.number, excerpt(line.content, 0))
        };
        Ok(grid.with_warnings(skipped.iter().filter(|line| !is_syntax(line)).map(warning).collect()))
    }

    fn width(&self) -> Option<usize> {
        self.rows.as_ref().map(|rows| rows.first.width)
    }

    /// The whole block rows in `text`, if plain rows may go on there.
    fn plain_layout(&self, text: &[u8]) -> Option<Layout> {
        let (line_end, builder) = (self.plain_end?, &self.rows.as_ref()?.builder);
        let (width, block_height) = (builder.width(), self.alphabet.puzzle.block_height());
        let pitch = width + line_end;
        let height = text.len() / pitch / block_height * block_height;
        builder.is_between_block_rows().then_some(Layout { start: 0, width, height, pitch })
    }

    /// Takes the rows of `layout` if they are plain, and returns whether they are.
    ///
    /// Line by line, a stream takes 1.1 times as long to read, and 13 times if its rows are three tiles wide.
    fn take_plain(&mut self, text: &[u8], layout: Layout) -> Result<bool> {
        let Some(rows) = &mut self.rows else { return Ok(false) };
        // A grid that passes a limit here is left to be taken line by line, so that the error has its line.
        let fits = grid::check_size(layout.width, rows.height + layout.height).is_ok();
        let last_ends = layout.lines_end(text, layout.height - 1..layout.height);
        if !(fits && last_ends && rows.builder.push_plain(text, layout)?) {
            return Ok(false);
        }
        rows.height += layout.height;
        self.number += layout.height as u64;
        Ok(true)
    }

    fn take_line(&mut self, line: &Line, split: &Split) -> Result<()> {
        let spelling = (!line.content.is_empty()).then(|| Spelling::guess(line.content));
        self.plain_end = None;
        match spelling.filter(|spelling| spelling.fault(line.content, self.alphabet).is_none()) {
            Some(spelling) => {
                let is_plain =
                    self.take_row(line, spelling)? && spelling.is_bare() && line.content.len() == split.line.len();
                self.plain_end = (is_plain && matches!(split.end, b"\n" | b"\r\n")).then_some(split.end.len());
                self.since_last_row = 0;
            }
            None => {
                self.skip(line)?;
                self.since_last_row += split.line.len() + split.end.len();
                self.check_rowless(0)?;
            }
        }
        self.number += 1;
        Ok(())
    }

    /// Takes a line that is a row in this `spelling`. Returns whether it matches the first.
    fn take_row(&mut self, line: &Line, spelling: Spelling) -> Result<bool> {
        let escaped = self.escaped;
        if !spelling.is_bare() {
            self.tiles.clear();
            spelling.offsets(line.content, escaped).try_for_each(|offset| self.tiles.push(line.content[offset]))?;
        }
        let width = if spelling.is_bare() { line.content.len() } else { self.tiles.len() };
        let model = || ModelRow { kept: KeptLine::new(line), spelling, width };
        if self.rows.is_none() {
            grid::check_size(width, 1).map_err(|error| line.place(error, 0))?;
            let builder = Builder::new(self.alphabet.puzzle, width, self.alphabet.level)?;
            self.rows = Some(Rows { first: model(), dissent: None, height: 0, builder });
            self.check_above(line)?;
        }
        self.check_place(line)?;

        let Some(rows) = &mut self.rows else { unreachable!("the first row is in") };
        if let Some((second, error)) = rows.dissent.take() {
            let ModelRow { kept, spelling: first_spelling, width: first_width } = &rows.first;
            let first_is_bad = second.matches(line, spelling, width);
            return Err(if first_is_bad {
                second.mismatch("next", &kept.line(), *first_spelling, *first_width, escaped)
            } else {
                error
            });
        }
        if !rows.first.matches(line, spelling, width) {
            let error = rows.first.mismatch("first", line, spelling, width, escaped);
            if rows.height > 1 {
                return Err(error);
            }
            (rows.dissent, rows.height) = (Some((model(), error)), 2);
            return Ok(false);
        }
        grid::check_size(width, rows.height + 1).map_err(|error| line.place(error, 0))?;
        rows.builder.push(if spelling.is_bare() { line.content } else { &self.tiles })?;
        rows.height += 1;
        Ok(true)
    }

    /// Takes a line that is no row.
    fn skip(&mut self, line: &Line) -> Result<()> {
        if let Some((_, error)) = self.rows.as_mut().and_then(|rows| rows.dissent.take()) {
            return Err(error);
        }
        if line.content.is_empty() {
            return Ok(());
        }
        // A line such as `#####` or `-----` is no more than decoration.
        let is_other_grid = line.content.iter().any(|byte| b".L".contains(byte))
            && faults::wrong_puzzle(line, Spelling::guess(line.content), self.alphabet).is_some();
        if is_other_grid || self.doubt(line).is_some() {
            return Err(self.bad_line(line));
        }
        self.skipped.push(KeptLine::new(line));
        if self.skipped.len() > MOST_SKIPPED {
            let cause = format!("more than {MOST_SKIPPED} lines are no rows of a grid");
            return Err(self.skipped[0].line().fault(ErrorKind::NotAGrid, 0, cause));
        }
        Ok(())
    }

    /// Why `line`, which is no row, cannot be skipped beside the rows so far.
    fn doubt(&self, line: &Line) -> Option<Doubt> {
        let is_under_rows = self.rows.as_ref().is_some_and(|rows| rows.end() == line.number);
        skipped::doubt(line.content, self.alphabet, self.width()).or_else(|| {
            (is_under_rows && skipped::may_be_cut_row(line.content, self.alphabet)).then_some(Doubt::SharedLine)
        })
    }

    /// Judges the lines above the `first` row again, given its width.
    fn check_above(&self, first: &Line) -> Result<()> {
        let mut above = self.skipped.iter().map(KeptLine::line);
        if let Some(line) = above.clone().find(|line| self.doubt(line).is_some()) {
            return Err(self.bad_line(&line));
        }
        let is_under_title =
            above.next_back().is_some_and(|line| line.number + 1 == first.number && skipped::is_title(line.content));
        if is_under_title && first.content.iter().all(|&tile| tile == b'-') {
            let cause = "this is ambiguous: the line may be the title's underline, or the first row; remove it if it is an underline, or else put a blank line above it";
            return Err(first.fault(ErrorKind::BadTile, 0, cause));
        }
        Ok(())
    }

    /// Fails unless `row` comes right after the rows so far.
    fn check_place(&self, row: &Line) -> Result<()> {
        let Some(end) = self.rows.as_ref().map(Rows::end).filter(|&end| end != row.number) else { return Ok(()) };
        Err(match self.skipped.iter().map(KeptLine::line).find(|line| line.number == end) {
            Some(line) => self.bad_line(&line).with_advice("; only lines above and below the grid are skipped"),
            None => faults::blank_line(end, row),
        })
    }

    /// Fails if too much text has passed without a row, with so many `more` bytes.
    fn check_rowless(&self, more: usize) -> Result<()> {
        if self.since_last_row + more <= LONGEST_WITHOUT_ROW {
            return Ok(());
        }
        let cause = format!("no row of a grid follows in the next {} MB", LONGEST_WITHOUT_ROW >> 20);
        Err(Error::new(ErrorKind::NotAGrid, cause).at(self.rows.as_ref().map_or(1, Rows::end), 1))
    }

    /// The error for a text in which every line is blank or skipped.
    fn no_grid(&self) -> Error {
        match self.skipped.first().map(KeptLine::line) {
            None => Error::new(ErrorKind::Empty, "the input is empty; a grid has at least one tile").at(1, 1),
            Some(line) if foreign::is_error_reply(line.content) => {
                line.fault(ErrorKind::NotAGrid, 0, foreign::ERROR_REPLY)
            }
            Some(line) => self.bad_line(&line).with_advice("; no line is a row, so there is no grid"),
        }
    }

    /// The error for a line that is no row.
    fn bad_line(&self, line: &Line) -> Error {
        let own = Spelling::guess(line.content);
        // Rows of floor alone belong to either puzzle.
        let is_undecided = self.rows.as_ref().is_none_or(|rows| rows.height > 0 && rows.builder.is_all_floor());
        if let Some(error) = faults::wrong_puzzle(line, own, self.alphabet).filter(|_| is_undecided) {
            return error;
        }
        let spelling = self.rows.as_ref().map(|rows| rows.first.spelling).filter(|rows| rows.quoted == own.quoted);
        faults::bad_line(line, spelling.unwrap_or(own), self.alphabet, self.doubt(line))
    }
}

/// Fails if the rows may be markup that happens to be made of tiles.
fn check_markup(grid: &Grid, first: &ModelRow, skipped: &[Line]) -> Result<()> {
    let line = first.kept.line();
    let is_all = |col, tile| (0..grid.height()).all(|row| grid.tile(row, col) == Some(tile));
    let is_odd = grid.width() % 2 == 1;
    if first.spelling.gap() == b" " && is_odd && (0..grid.width()).step_by(2).all(|col| is_all(col, b'|')) {
        let cause = format!(
            "this is ambiguous: the bars may be tiles, or only divide the cells; {}, or else remove the spaces",
            faults::MARKDOWN_TABLE
        );
        return Err(line.fault(ErrorKind::BadTile, 0, cause));
    }
    let is_key =
        |key: &Line| key.number < line.number && pairs::code_ends_with(&String::from_utf8_lossy(key.content), ":");
    if first.spelling.gap() == b" " && is_all(0, b'-') && skipped.iter().any(is_key) {
        let cause = "this is ambiguous: the dashes may be the first column, or mark the items of a YAML list; remove them if they are marks, or else remove the lines above";
        return Err(line.fault(ErrorKind::BadTile, 0, cause));
    }
    // One mark repeated, such as the `---` that begins a YAML file, or the `...` that ends it.
    let mark = line.content[0];
    let is_repeated = grid.height() == 1 && line.content.iter().all(|&byte| byte == mark);
    let is_rule = is_repeated && (!b".Ll".contains(&mark) || line.content == b"...");
    if is_rule && skipped.iter().any(|line| skipped::is_title(line.content)) {
        let cause = "there is no grid here, unless this line alone is one; in that case remove the other lines";
        return Err(line.fault(ErrorKind::NotAGrid, 0, cause));
    }
    Ok(())
}
