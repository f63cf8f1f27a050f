//! A seats grid as rows of bits: one plane for the seats, and one for those that are occupied.
//!
//! Column `col` is bit `col % 64` of word `col / 64`, and a row is padded with zeros to whole words.

use fearless_simd::{prelude::*, u8x64};

use super::tile_rows::{self, LANES, TileRows};
use crate::prefetch::prefetch;

/// How far ahead the bytes are prefetched: a page, since the CPU's own prefetcher stops at the end of each. Without
/// that, reading takes 17% longer.
const PREFETCH_DISTANCE: usize = 4 << 10;

/// The words in a row.
pub(super) fn stride(width: usize) -> usize {
    width.div_ceil(LANES)
}

/// What [`pack`] found.
pub(super) struct Found {
    pub all_tiles: bool,
    pub any_occupied: bool,
}

/// Packs `source` into both planes. `occupied` is written only from the first row with a `#` on, so that the pages of a
/// plane of zeros are never touched.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, source: TileRows, seats: &mut [u64], occupied: &mut [u64]) -> Found {
    if source.pitch <= LANES / 2 {
        return pack_narrow(simd, source, seats, occupied);
    }
    let stride = stride(source.width);
    let (mut faults, mut any_occupied) = (0, false);
    for (row, (seats, occupied)) in seats.chunks_exact_mut(stride).zip(occupied.chunks_exact_mut(stride)).enumerate() {
        // Until a row has something else than `.` and `L`, only the seats are packed.
        if !any_occupied {
            for_each_word(
                simd,
                source,
                row,
                #[inline(always)]
                |index, tiles, inside| {
                    seats[index] = !tiles.simd_eq(b'.').to_bitmask() & inside;
                    faults |= seats[index] & !tiles.simd_eq(b'L').to_bitmask();
                },
            );
            if faults == 0 {
                continue;
            }
            (faults, any_occupied) = (0, true);
        }
        for_each_word(
            simd,
            source,
            row,
            #[inline(always)]
            |index, tiles, inside| {
                seats[index] = !tiles.simd_eq(b'.').to_bitmask() & inside;
                occupied[index] = tiles.simd_eq(b'#').to_bitmask() & inside;
                faults |= seats[index] & !occupied[index] & !tiles.simd_eq(b'L').to_bitmask();
            },
        );
    }
    Found { all_tiles: faults == 0, any_occupied }
}

/// Visits each word of a row: its index, its tiles, and the mask of those that are inside the grid.
#[inline(always)]
fn for_each_word<S: Simd>(simd: S, source: TileRows, row: usize, mut visit: impl FnMut(usize, u8x64<S>, u64)) {
    let (start, inner) = (row * source.pitch, source.width / LANES);
    for (index, bytes) in source.bytes[start..].as_chunks::<LANES>().0[..inner].iter().enumerate() {
        prefetch(bytes, PREFETCH_DISTANCE);
        visit(index, u8x64::from_slice(simd, bytes), !0);
    }
    if inner < stride(source.width) {
        visit(inner, source.load(simd, start + inner * LANES), tile_rows::low_bits(source.width % LANES));
    }
}

/// [`pack`] for a grid so narrow that a vector holds several rows. For three columns it is 2.5 times as fast.
#[inline(always)]
fn pack_narrow<S: Simd>(simd: S, source: TileRows, seats: &mut [u64], occupied: &mut [u64]) -> Found {
    let (rows, inside) = (LANES / source.pitch, tile_rows::low_bits(source.width));
    let (mut faults, mut any_occupied) = (0, false);
    for (index, (seats, occupied)) in seats.chunks_mut(rows).zip(occupied.chunks_mut(rows)).enumerate() {
        let tiles = source.load(simd, index * rows * source.pitch);
        let [floor, empty] = [tiles.simd_eq(b'.').to_bitmask(), tiles.simd_eq(b'L').to_bitmask()];
        let taken = tiles.simd_eq(b'#').to_bitmask();
        for (row, seats) in seats.iter_mut().enumerate() {
            *seats = !floor >> (row * source.pitch) & inside;
            faults |= !(floor | empty | taken) >> (row * source.pitch) & inside;
        }
        if taken != 0 {
            for (row, occupied) in occupied.iter_mut().enumerate() {
                *occupied = taken >> (row * source.pitch) & inside;
                any_occupied |= *occupied != 0;
            }
        }
    }
    Found { all_tiles: faults == 0, any_occupied }
}

/// The tiles of eight cells.
#[inline(always)]
pub(super) fn eight_tiles(seats: u8, occupied: u8) -> [u8; 8] {
    let change = |cells: u8, from: u8, to: u8| tile_rows::spread(cells) * u64::from(from ^ to);
    (tile_rows::FLOOR ^ change(seats, b'.', b'L') ^ change(occupied, b'L', b'#')).to_le_bytes()
}
