//! Plain text: rows of one width, each with LF or each with CRLF after it.
//!
//! There a row's place follows from its number, so any batch can be validated and packed on its own.

use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::alphabet::Alphabet;
use super::bytes::meter::Meter;
use super::text::line::after_marks;
use crate::grid::packed::{Batch, Packed, Stop, TileCounts};
use crate::grid::{Grid, Region};
use crate::{Result, parallel};

/// The bytes that are searched at a time for the end of the first row, and at most for the end of the last.
const SEARCH: usize = 1 << 20;
/// Before the grid is allocated, the line ends of so many rows at either end are checked, and so many first tiles.
const PROBED_ROWS: usize = 4;
const PROBED_TILES: usize = 4 << 10;

/// Text that is all at hand.
pub(crate) trait WholeText: Sync {
    fn bytes(&self) -> &[u8];

    /// Announces that these bytes have been read.
    fn release(&self, _bytes: Range<usize>) {}
}

impl WholeText for &[u8] {
    fn bytes(&self) -> &[u8] {
        self
    }
}

/// The grid, or `None` if the text is not plain. Byte order marks may come before it, and blank lines after.
pub(super) fn load(alphabet: Alphabet, text: &dyn WholeText, meter: &Meter) -> Result<Option<Grid>> {
    let Some(layout) = Layout::guess(text, alphabet, meter) else { return meter.check().map(|()| None) };
    meter.check_length(text.bytes().len())?;
    let mut packed = Packed::new(alphabet.puzzle, layout.width, layout.height)?;
    let threads = parallel::threads_for((layout.width * layout.height) as u64);
    if !layout.pack(text, &mut packed, 0, threads, alphabet.level, |bytes| meter.add(bytes))? {
        return Ok(None);
    }
    meter.reach(text.bytes().len())?;
    Ok(Some(Grid::new(packed)))
}

/// Where the rows of a plain text lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub start: usize,
    pub width: usize,
    pub height: usize,
    /// The bytes from one row to the next: one more than the width for LF, and two for CRLF.
    pub pitch: usize,
}

impl Layout {
    /// The layout of rows that end at `end`, given the first one and the bytes after it.
    pub fn fitting(first: Range<usize>, after: &[u8], end: usize) -> Option<Self> {
        let width = first.len();
        let pitch = match after {
            [b'\r', b'\n', ..] => width + 2,
            [b'\n', ..] => width + 1,
            _ if first.end == end => width + 1,
            _ => return None,
        };
        let below = end.checked_sub(first.end).filter(|below| width > 0 && below % pitch == 0)?;
        Some(Self { start: first.start, width, height: below / pitch + 1, pitch })
    }

    /// The layout that `text` has if it is plain, judged by its two ends.
    fn guess(text: &dyn WholeText, alphabet: Alphabet, meter: &Meter) -> Option<Self> {
        let bytes = text.bytes();
        let start = after_marks(bytes);
        let tail = bytes.len().saturating_sub(SEARCH);
        let end = tail + bytes[tail..].trim_ascii_end().len();
        let first_end = first_row_end(text, start..end.max(start), meter);
        let layout = Self::fitting(start..first_end, &bytes[first_end..], end)?;

        // Other text fits such a layout by chance, and must not be refused for the size of a grid that it is not.
        let ended = layout.height - 1;
        let probes = [0..ended.min(PROBED_ROWS), ended.saturating_sub(PROBED_ROWS)..ended];
        let head = &bytes[start..first_end.min(start + PROBED_TILES)];
        (alphabet.leading(head) == head.len() && probes.into_iter().all(|rows| layout.lines_end(bytes, rows)))
            .then_some(layout)
    }

    /// Validates the rows, and packs them into `packed` from its row `top` on. Returns whether they are plain.
    ///
    /// `count` is told the bytes of each batch. The last row's line end is not looked at.
    pub fn pack(
        self,
        text: &dyn WholeText,
        packed: &mut Packed,
        top: usize,
        threads: usize,
        level: Level,
        count: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<bool> {
        let pack_batch = |batch: Batch| -> Result<TileCounts, Stop> {
            let region = Region { row: batch.region.row - top, ..batch.region };
            let mut counts = TileCounts::default();
            // The line ends of a piece are checked while it is still in the cache.
            for piece in batch.pieces() {
                let Region { row, col, height, width } = Region { row: piece.region.row - top, ..piece.region };
                counts = counts + piece.pack(&text.bytes()[self.offset(row, col)..], self.pitch, level)?;
                if col + width == self.width && !self.lines_end(text.bytes(), row..(row + height).min(self.height - 1))
                {
                    return Err(Stop::BadTile { row: top + row });
                }
            }
            self.spans(region).for_each(|span| text.release(span));
            count(self.spans(region).map(|span| span.len()).sum())?;
            Ok(counts)
        };
        match packed.fill(top..top + self.height, threads, pack_batch) {
            Ok(()) => Ok(true),
            Err(Stop::BadTile { .. }) => Ok(false),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    pub fn offset(self, row: usize, col: usize) -> usize {
        self.start + row * self.pitch + col
    }

    /// The stretches of text that `region` lies in: one for whole rows, and else one for each row.
    fn spans(self, region: Region) -> impl Iterator<Item = Range<usize>> {
        let rows = if region.width == self.width { region.height } else { 1 };
        let span = move |row| self.offset(row, region.col)..self.offset(row + rows - 1, region.cols().end);
        region.rows().step_by(rows).map(span)
    }

    /// Whether each of `rows` has its line end.
    pub fn lines_end(self, bytes: &[u8], rows: Range<usize>) -> bool {
        let lines = bytes[self.offset(rows.start.min(rows.end), 0)..self.offset(rows.end, 0)].chunks_exact(self.pitch);
        // Without an early exit, the loop over the many rows of a thin grid has no branch.
        match self.pitch - self.width {
            1 => lines.fold(true, |ended, line| ended & line.ends_with(b"\n")),
            _ => lines.fold(true, |ended, line| ended & line.ends_with(b"\r\n")),
        }
    }
}

/// The first line end or zero byte in `range`, or else its end.
///
/// A long row is searched in parallel. Without that, a grid of one row takes 1.3 times as long to read on two cores.
fn first_row_end(text: &dyn WholeText, range: Range<usize>, meter: &Meter) -> usize {
    let search = |index: usize| {
        let start = range.start + index * SEARCH;
        let piece = start..range.end.min(start + SEARCH);
        let found = memchr::memchr3(b'\n', b'\r', 0, &text.bytes()[piece.clone()]);
        if index > 0 {
            text.release(piece);
        }
        // An early end is harmless, since the load then fails.
        found.map(|offset| start + offset).or_else(|| meter.check().is_err().then_some(range.start))
    };
    let pieces = range.len().div_ceil(SEARCH);
    if let Some(end) = search(0).or((pieces <= 1).then_some(range.end)) {
        return end;
    }
    let _fork = parallel::fork_span();
    let found = (1..pieces).into_par_iter().by_exponential_blocks().find_map_first(|index| {
        let _task = parallel::task_span(None);
        search(index)
    });
    found.unwrap_or(range.end)
}
