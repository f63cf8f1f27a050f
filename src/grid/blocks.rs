//! A beam grid as bitboards of 8×8 tiles.
//!
//! The tile at (row, col) is bit `row % 8 * 8 + col % 8` of block `row / 8 * stride + col / 8`. A *strip* is the blocks
//! of eight rows. Every tile right of the grid is a side wall, and each strip has at least one column of those. The
//! other tiles below the grid, if the last strip has any, are a bottom wall. So a strip is packed from its own rows alone.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u8x64, u64x8};

use super::text::{self, LANES, Text};

/// The rows, and the columns, of a block.
pub(super) const SIDE: usize = 8;
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// Three bits for each of 64 tiles.
///
/// | Tile | `stops[0]` | `stops[1]` | `variant` |
/// | --- | --- | --- | --- |
/// | `.` | 0 | 0 | 0 |
/// | `-` | 1 | 0 | 0 |
/// | `\|` | 0 | 1 | 0 |
/// | `/` | 1 | 1 | 0 |
/// | `\` | 1 | 1 | 1 |
/// | bottom wall | 1 | 0 | 1 |
/// | side wall | 0 | 1 | 1 |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    /// The tiles that a vertical beam, and a horizontal beam, does not pass straight through.
    pub stops: [u64; 2],
    pub variant: u64,
}

impl Block {
    #[inline(always)]
    pub fn splitters(&self) -> u64 {
        (self.stops[0] ^ self.stops[1]) & !self.variant
    }

    #[inline(always)]
    pub fn mirrors(&self) -> u64 {
        self.stops[0] & self.stops[1]
    }

    /// The text of one of the block's rows. What it has for a wall means nothing.
    #[inline(always)]
    pub(super) fn row_text(&self, row: usize) -> [u8; SIDE] {
        let [vertical, horizontal] = self.stops;
        let change = |tiles: u64, tile: u8| text::spread((tiles >> (row * SIDE)) as u8) * u64::from(tile ^ b'.');
        let splitters = change(vertical & !horizontal, b'-') ^ change(horizontal & !vertical, b'|');
        let mirrors = change(self.mirrors() & !self.variant, b'/') ^ change(self.variant, b'\\');
        (text::FLOOR ^ splitters ^ mirrors).to_le_bytes()
    }

    /// The block with walls outside its first `rows` and `cols`.
    #[inline(always)]
    fn walled(self, rows: usize, cols: usize) -> Self {
        let side = !(text::low_bits(cols.min(SIDE)) * FIRST_COLUMN);
        let bottom = !text::low_bits(rows * SIDE) & !side;
        let inside = !(side | bottom);
        Self {
            stops: [self.stops[0] & inside | bottom, self.stops[1] & inside | side],
            variant: self.variant & inside | !inside,
        }
    }
}

/// The blocks in a strip.
pub(super) fn stride(width: usize) -> usize {
    (width + 1).div_ceil(SIDE)
}

/// Packs `text` into strips of `stride` blocks, and returns whether it is all tiles.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, text: Text, stride: usize, blocks: &mut [Block]) -> bool {
    let mut faults = 0;
    for (strip, top) in blocks.chunks_exact_mut(stride).zip((0..).step_by(SIDE)) {
        let rows = SIDE.min(text.height - top);
        // The last row stands in for those below it, until walls replace them.
        let starts: [usize; SIDE] = std::array::from_fn(|row| (top + row.min(rows - 1)) * text.pitch);
        let inner = if rows == SIDE { text.width / LANES } else { 0 };
        let (inside, border) = strip.split_at_mut(inner * SIDE);
        for (out, left) in inside.as_chunks_mut().0.iter_mut().zip((0..).step_by(LANES)) {
            let (packed, bad_columns) = pack_eight(simd, text, starts, left);
            *out = packed;
            faults |= bad_columns;
        }
        for (out, left) in border.chunks_mut(SIDE).zip((inner * LANES..).step_by(LANES)) {
            let (packed, bad_columns) = pack_eight(simd, text, starts, left);
            let cols = text.width - left;
            for (index, (out, block)) in out.iter_mut().zip(packed).enumerate() {
                *out = block.walled(rows, cols.saturating_sub(index * SIDE));
            }
            faults |= bad_columns & text::low_bits(cols);
        }
    }
    faults == 0
}

/// The eight blocks from column `left` on, and the columns that hold something else than tiles.
///
/// A vector lane is a column, so its eight rows gather into one byte. Transposing each word then makes a byte a row.
#[inline(always)]
fn pack_eight<S: Simd>(simd: S, text: Text, starts: [usize; SIDE], left: usize) -> ([Block; 8], u64) {
    let zero = u8x64::splat(simd, 0);
    let (mut planes, mut valid) = ([zero; 3], zero.simd_eq(0));
    for (row, start) in starts.into_iter().enumerate() {
        let tiles = text.load(simd, start + left);
        let backslash = tiles.simd_eq(b'\\');
        let mirror = backslash | tiles.simd_eq(b'/');
        let stops = [mirror | tiles.simd_eq(b'-'), mirror | tiles.simd_eq(b'|')];
        valid &= stops[0] | stops[1] | tiles.simd_eq(b'.');
        for (plane, set) in planes.iter_mut().zip([stops[0], stops[1], backslash]) {
            *plane = set.select(*plane | 1 << row, *plane);
        }
    }
    let [vertical, horizontal, variant] = [transpose(planes[0]), transpose(planes[1]), transpose(planes[2])];
    let block = |index: usize| Block { stops: [vertical[index], horizontal[index]], variant: variant[index] };
    (std::array::from_fn(block), !valid.to_bitmask())
}

/// Transposes each word as a matrix of 8×8 bits, by three delta swaps (Warren, Hacker's Delight, section 7-3).
#[inline(always)]
fn transpose<S: Simd>(bytes: u8x64<S>) -> [u64; 8] {
    let mut words: u64x8<S> = bytes.bitcast();
    for (distance, mask) in [(7, 0x00AA_00AA_00AA_00AA), (14, 0x0000_CCCC_0000_CCCC), (28, 0x0000_0000_F0F0_F0F0_u64)] {
        let swapped = (words ^ words >> distance) & mask;
        words = words ^ swapped ^ swapped << distance;
    }
    words.to_array()
}
