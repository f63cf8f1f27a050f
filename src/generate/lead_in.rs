//! Tiles that lead the beam of part 1 to the middle of a random grid and split it eight ways there. Left to chance, it
//! would often leave by the corner's two edges after a few tiles. These must never change.

use std::ops::Range;

use super::patterns;
use crate::Region;

/// Rectangles of one tile each, as rows, columns and the tile. Later ones overwrite earlier ones.
#[derive(Default)]
pub(super) struct LeadIn(Vec<(Range<usize>, Range<usize>, u8)>);

impl LeadIn {
    /// The size is the one before any transposition.
    pub fn new(width: usize, height: usize, transposed: bool) -> Self {
        if width.min(height) < 8 {
            return Self::default();
        }
        let (row, col, reach) = (height / 2, width / 2, width.min(height) / 4);
        let one = |row: usize, col: usize, tile| (row..row + 1, col..col + 1, tile);
        let mut parts = vec![
            (0..1, 0..col, b'.'),
            (0..row, col..col + 1, b'.'),
            (row..row + 1, col - reach..col + reach, b'.'),
            one(0, col, b'\\'),
            one(row, col, b'-'),
        ];
        for side in [col - reach, col + reach] {
            parts.push((row - reach..row + reach, side..side + 1, b'.'));
            parts.extend([one(row - reach, side, b'-'), one(row, side, b'|'), one(row + reach, side, b'-')]);
        }
        if transposed {
            parts = parts.into_iter().map(|(rows, cols, tile)| (cols, rows, patterns::transposed(tile))).collect();
        }
        Self(parts)
    }

    /// Calls `put` with the row, the column and the tile of its cells in `region`.
    pub fn plant(&self, region: Region, mut put: impl FnMut(usize, usize, u8)) {
        let within = |part: &Range<usize>, all: Range<usize>| part.start.max(all.start)..part.end.min(all.end);
        for (rows, cols, tile) in &self.0 {
            for row in within(rows, region.rows()) {
                within(cols, region.cols()).for_each(|col| put(row, col, *tile));
            }
        }
    }
}
