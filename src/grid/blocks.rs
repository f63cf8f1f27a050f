//! A beam grid as bitboards of 8×8 tiles.
//!
//! The tile at (row, col) is bit `row % 8 * 8 + col % 8` of block `row / 8 * stride + col / 8`. A *block row* is the
//! blocks of eight rows. Every tile right of the grid is a side wall, and each block row has at least one column of
//! those. The other tiles below the grid, if the last block row has any, are a bottom wall. So a block row is packed
//! from its own rows alone.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u8x64, u64x8};

use super::tile_rows::{self, LANES, TileRows};
use crate::prefetch::prefetch;

/// The rows, and the columns, of a block.
pub(super) const SIDE: usize = 8;
/// Up to so many blocks in a block row, packing them one by one is faster than filling most of a vector with nothing:
/// twice as fast for three columns.
const NARROW_STRIDE: usize = 3;
/// How far ahead each of a block row's rows is prefetched. Without that, reading takes 6% longer.
const PREFETCH_DISTANCE: usize = 1 << 10;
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

    /// The tiles of one of the block's rows. The bytes for walls are garbage.
    #[inline(always)]
    pub(super) fn row_tiles(&self, row: usize) -> [u8; SIDE] {
        let [vertical, horizontal] = self.stops;
        let change = |tiles: u64, tile: u8| tile_rows::spread((tiles >> (row * SIDE)) as u8) * u64::from(tile ^ b'.');
        let splitters = change(vertical & !horizontal, b'-') ^ change(horizontal & !vertical, b'|');
        let mirrors = change(self.mirrors() & !self.variant, b'/') ^ change(self.variant, b'\\');
        (tile_rows::FLOOR ^ splitters ^ mirrors).to_le_bytes()
    }

    /// The block with walls outside its first `rows` and `cols`.
    #[inline(always)]
    pub(super) fn walled(self, rows: usize, cols: usize) -> Self {
        let side = !(tile_rows::low_bits(cols.min(SIDE)) * FIRST_COLUMN);
        let bottom = !tile_rows::low_bits(rows * SIDE) & !side;
        let inside = !(side | bottom);
        Self {
            stops: [self.stops[0] & inside | bottom, self.stops[1] & inside | side],
            variant: self.variant & inside | !inside,
        }
    }
}

/// The blocks in a block row.
pub(super) fn stride(width: usize) -> usize {
    (width + 1).div_ceil(SIDE)
}

/// Packs `source` into block rows of `stride` blocks, and returns whether it is all tiles.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, source: TileRows, stride: usize, blocks: &mut [Block]) -> bool {
    if stride <= NARROW_STRIDE {
        return pack_narrow(simd, source, stride, blocks);
    }
    let zero = u8x64::splat(simd, 0);
    let (mut bad_inside, mut bad_border) = (zero, 0);
    for (block_row, top) in blocks.chunks_exact_mut(stride).zip((0..).step_by(SIDE)) {
        let rows = SIDE.min(source.height - top);
        let inner = if rows == SIDE { source.width / LANES } else { 0 };
        let (inside, border) = block_row.split_at_mut(inner * SIDE);
        // The last row stands in for those below it, until walls replace them.
        let start = |row: usize| (top + row.min(rows - 1)) * source.pitch;
        let lines = eight(
            #[inline(always)]
            |row| &source.bytes[start(row)..].as_chunks::<LANES>().0[..inner],
        );

        for (index, out) in inside.as_chunks_mut().0[..inner].iter_mut().enumerate() {
            let (packed, bad) = pack_eight(eight(
                #[inline(always)]
                |row| {
                    prefetch(&lines[row][index], PREFETCH_DISTANCE);
                    u8x64::from_slice(simd, &lines[row][index])
                },
            ));
            *out = packed;
            bad_inside |= bad;
        }
        for (out, left) in border.chunks_mut(SIDE).zip((inner * LANES..).step_by(LANES)) {
            let (packed, bad) = pack_eight(eight(
                #[inline(always)]
                |row| source.load(simd, start(row) + left),
            ));
            let cols = source.width - left;
            for (index, out) in out.iter_mut().enumerate() {
                *out = packed[index].walled(rows, cols.saturating_sub(index * SIDE));
            }
            bad_border |= !bad.simd_eq(0).to_bitmask() & tile_rows::low_bits(cols);
        }
    }
    bad_inside.simd_eq(0).all_true() && bad_border == 0
}

/// [`pack`] for a narrow grid. A vector holds one block's tiles, so each comparison gives one of its words.
#[inline(always)]
fn pack_narrow<S: Simd>(simd: S, source: TileRows, stride: usize, blocks: &mut [Block]) -> bool {
    let mut faults = 0;
    for (block_row, top) in blocks.chunks_exact_mut(stride).zip((0..).step_by(SIDE)) {
        for (block, left) in block_row.iter_mut().zip((0..).step_by(SIDE)) {
            let tiles = source.load_square(simd, top * source.pitch + left);
            let backslash = tiles.simd_eq(b'\\').to_bitmask();
            let mirrors = backslash | tiles.simd_eq(b'/').to_bitmask();
            let stops = [mirrors | tiles.simd_eq(b'-').to_bitmask(), mirrors | tiles.simd_eq(b'|').to_bitmask()];
            *block = Block { stops, variant: backslash }.walled(source.height - top, source.width - left);
            // Walls have stops too, so a byte without one is either `.` or no tile.
            faults |= !(block.stops[0] | block.stops[1] | tiles.simd_eq(b'.').to_bitmask());
        }
    }
    faults == 0
}

/// The eight blocks of 64 columns in eight rows, and a vector that is not 0 in the columns with something else than tiles.
///
/// The bytes are bit-sliced: each of their eight bits gets a vector, in which a byte is a column and its bits are the
/// rows. A few logical operations then classify all 512 at once:
///
/// ```text
/// bit  7654 3210
///  .   0010 1110
///  /   0010 1111
///  -   0010 1101
///  \   0101 1100
///  |   0111 1100
/// ```
#[inline(always)]
fn pack_eight<S: Simd>(rows: [u8x64<S>; SIDE]) -> ([Block; 8], u8x64<S>) {
    let [b0, b1, b2, b3, b4, b5, b6, b7] = bit_slice(rows);
    let is_low_tile = !b6 & b5 & !b4 & (b1 | b0);
    let is_high_tile = b6 & b4 & !b1 & !b0;
    let is_tile = !b7 & b3 & b2 & (is_low_tile | is_high_tile);
    let [vertical, horizontal, variant] = [transpose(b0 | !b5), transpose(b6 | b1 & b0), transpose(!b5)];
    let blocks = eight(
        #[inline(always)]
        |index| Block { stops: [vertical[index], horizontal[index]], variant: variant[index] },
    );
    (blocks, (!is_tile).bitcast())
}

/// Moves bit `b` of each byte of vector `r` to bit `r` of that byte of vector `b`, by swapping halves, then quarters,
/// then single bits.
#[inline(always)]
fn bit_slice<S: Simd>(rows: [u8x64<S>; 8]) -> [u64x8<S>; 8] {
    let mut words: [u64x8<S>; 8] = eight(
        #[inline(always)]
        |row| rows[row].bitcast(),
    );
    swap_bits::<S, 4>(&mut words, 0x0F * FIRST_COLUMN);
    swap_bits::<S, 2>(&mut words, 0x33 * FIRST_COLUMN);
    swap_bits::<S, 1>(&mut words, 0x55 * FIRST_COLUMN);
    words
}

/// For each two vectors that are `DISTANCE` apart, swaps the first's bits outside `low` with the second's inside it.
#[inline(always)]
fn swap_bits<S: Simd, const DISTANCE: usize>(words: &mut [u64x8<S>; 8], low: u64) {
    for pair in 0..4 {
        let first = pair / DISTANCE * 2 * DISTANCE + pair % DISTANCE;
        let (upper, lower) = (words[first], words[first + DISTANCE]);
        words[first] = upper & low | (lower << DISTANCE as u32) & !low;
        words[first + DISTANCE] = (upper >> DISTANCE as u32) & low | lower & !low;
    }
}

/// Transposes each word as a matrix of 8×8 bits, by three delta swaps (Warren, Hacker's Delight, section 7-3).
#[inline(always)]
fn transpose<S: Simd>(words: u64x8<S>) -> [u64; 8] {
    let words = delta_swap(words, 7, 0x00AA_00AA_00AA_00AA);
    let words = delta_swap(words, 14, 0x0000_CCCC_0000_CCCC);
    delta_swap(words, 28, 0x0000_0000_F0F0_F0F0).to_array()
}

/// Swaps the bits in `mask` with those that are `distance` above them.
#[inline(always)]
fn delta_swap<S: Simd>(words: u64x8<S>, distance: u32, mask: u64) -> u64x8<S> {
    let differing = (words ^ words >> distance) & mask;
    words ^ differing ^ differing << distance
}

/// `std::array::from_fn`, but inlined into a kernel in every kind of build.
#[inline(always)]
fn eight<T>(item: impl Fn(usize) -> T) -> [T; 8] {
    [item(0), item(1), item(2), item(3), item(4), item(5), item(6), item(7)]
}
