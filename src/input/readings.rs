//! The grids that the rows so far may spell.
//!
//! There is one, except for a beam grid in quotes, where a backslash may be an escape. Each meaning is then followed
//! until its rows differ in width.

use super::builder::Builder;
use super::faults::{self, FirstRow};
use super::format::{Alphabet, Escapes, Format, Spelling};
use super::line::{KeptLine, Line};
use crate::grid::packed::Packed;
use crate::{Error, Puzzle, Result, grid, memory};

/// More brackets than this around a grid are not tried as JSON, whose parser recurses for each.
const MOST_BRACKETS: usize = 256;

struct Reading {
    spelling: Spelling,
    builder: Builder,
}

pub(super) struct Readings {
    /// Those that still give a rectangle, JSON's last. It is never empty.
    open: Vec<Reading>,
    /// Why the last of them that does not need a JSON file was closed.
    fault: Option<Error>,
    /// The first `\\` in quotes, as an error.
    ambiguity: Option<Error>,
    /// Whether a comma follows the last row, and each of the others.
    comma_after_last: bool,
    commas_between: bool,
    has_several_rows: bool,
    tiles: Vec<u8>,
}

impl Readings {
    pub fn new(first: &Line, format: Format, alphabet: Alphabet) -> Result<Self> {
        let meanings: &[Escapes] = match (format, alphabet.puzzle) {
            (Format::Quoted, Puzzle::Beam) => &[Escapes::None, Escapes::Doubled, Escapes::Json],
            _ => &[Escapes::None],
        };
        let (mut open, mut tiles) = (Vec::new(), Vec::new());
        memory::reserve(&mut tiles, first.content.len())?;
        for spelling in meanings.iter().map(|&escapes| Spelling { format, escapes }) {
            tiles.clear();
            if spelling.append_tiles(first.content, &mut tiles) {
                grid::check_size(tiles.len(), 1).map_err(|error| first.blame(error, 0))?;
                let mut builder = Builder::new(alphabet.puzzle, tiles.len(), alphabet.level)?;
                builder.push(&tiles)?;
                open.push(Reading { spelling, builder });
            }
        }
        let (fault, ambiguity, comma_after_last) = (None, None, first.content.ends_with(b","));
        let mut readings =
            Self { open, fault, ambiguity, comma_after_last, commas_between: true, has_several_rows: false, tiles };
        readings.note_ambiguity(first);
        Ok(readings)
    }

    /// The first reading's grid. Outside quotes there is no other.
    pub fn builder(&self) -> &Builder {
        &self.open[0].builder
    }

    pub fn builder_mut(&mut self) -> &mut Builder {
        &mut self.open[0].builder
    }

    /// The greatest and the least width that the rows may have.
    pub fn widths(&self) -> [usize; 2] {
        let widths = || self.open.iter().map(|reading| reading.builder.width());
        [widths().max().unwrap_or(0), widths().min().unwrap_or(0)]
    }

    /// Adds a later row, which has no fault in its format. Fails if no reading is left.
    pub fn push(&mut self, row: &Line, first: &FirstRow) -> Result<()> {
        let mut index = 0;
        while let Some(Reading { spelling, builder }) = self.open.get_mut(index) {
            self.tiles.clear();
            memory::reserve(&mut self.tiles, row.content.len())?;
            if spelling.append_tiles(row.content, &mut self.tiles) && self.tiles.len() == builder.width() {
                builder.push(&self.tiles)?;
                index += 1;
                continue;
            }
            if spelling.escapes != Escapes::Json {
                self.fault = Some(faults::bad_width(row, *spelling, [self.tiles.len(), builder.width()], first));
            }
            if self.open.len() == 1 {
                return Err(self.take_fault());
            }
            self.open.remove(index);
        }
        self.commas_between &= self.comma_after_last;
        (self.comma_after_last, self.has_several_rows) = (row.content.ends_with(b","), true);
        self.note_ambiguity(row);
        Ok(())
    }

    /// The grid, given the notes above and below it.
    pub fn finish(mut self, above: &[KeptLine], below: &[KeptLine]) -> Result<Packed> {
        if let Some(json) = self.open.pop_if(|reading| reading.spelling.escapes == Escapes::Json)
            && self.is_json(above, below)
        {
            return json.builder.finish();
        }
        let Some(reading) = self.open.pop() else { return Err(self.take_fault()) };
        let packed = reading.builder.finish()?;
        // Two readings are left, and they differ wherever a backslash is doubled.
        self.ambiguity.filter(|_| !self.open.is_empty()).map_or(Ok(packed), Err)
    }

    fn take_fault(&mut self) -> Error {
        self.fault.take().expect("the reading with no escapes is closed only with a fault")
    }

    fn note_ambiguity(&mut self, row: &Line) {
        if self.open.len() > 1 && self.ambiguity.is_none() {
            self.ambiguity = memchr::memmem::find(row.content, br"\\").map(|offset| faults::ambiguous(row, offset));
        }
    }

    /// Whether the file is JSON, given that each row is a JSON string. Empty strings stand in for the rows.
    fn is_json(&self, above: &[KeptLine], below: &[KeptLine]) -> bool {
        let text = |notes: &[KeptLine]| -> String {
            notes.iter().map(|note| String::from_utf8_lossy(note.line().content) + "\n").collect()
        };
        let comma = |present: bool| if present { "," } else { "" };
        let earlier_rows =
            if self.has_several_rows { format!("\"\"{}", comma(self.commas_between)) } else { String::new() };
        let outline = format!("{}{earlier_rows}\"\"{}{}", text(above), comma(self.comma_after_last), text(below));
        outline.matches(['[', '{']).count() <= MOST_BRACKETS && outline.parse::<tinyjson::JsonValue>().is_ok()
    }
}
