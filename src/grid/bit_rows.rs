//! A seats grid as rows of bits: one plane for the seats, and one for those that are occupied.
//!
//! Column `col` is bit `col % 64` of word `col / 64`, and a row is padded with zeros to whole words.

use fearless_simd::prelude::*;

use super::text::{self, LANES, Text};

/// The words in a row.
pub(super) fn stride(width: usize) -> usize {
    width.div_ceil(LANES)
}

/// What [`pack`] found.
pub(super) struct Found {
    pub all_tiles: bool,
    pub any_occupied: bool,
}

/// Packs `text` into both planes. Only the words of `occupied` that are not 0 are written, so that the pages of a plane
/// of zeros are never touched.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, text: Text, seats: &mut [u64], occupied: &mut [u64]) -> Found {
    let stride = stride(text.width);
    let (mut faults, mut any_occupied) = (0, false);
    for (row, (seats, occupied)) in seats.chunks_exact_mut(stride).zip(occupied.chunks_exact_mut(stride)).enumerate() {
        for (index, (seats, occupied)) in seats.iter_mut().zip(occupied).enumerate() {
            let tiles = text.load(simd, row * text.pitch + index * LANES);
            let inside = text::low_bits(text.width - index * LANES);
            let [floor, empty] = [tiles.simd_eq(b'.').to_bitmask(), tiles.simd_eq(b'L').to_bitmask()];
            let others = !(floor | empty) & inside;
            *seats = !floor & inside;
            if others != 0 {
                faults |= others & !tiles.simd_eq(b'#').to_bitmask();
                (*occupied, any_occupied) = (others, true);
            }
        }
    }
    Found { all_tiles: faults == 0, any_occupied }
}

/// The text of eight cells.
#[inline(always)]
pub(super) fn byte_text(seats: u8, occupied: u8) -> [u8; 8] {
    let change = |cells: u8, from: u8, to: u8| text::spread(cells) * u64::from(from ^ to);
    (text::FLOOR ^ change(seats, b'.', b'L') ^ change(occupied, b'L', b'#')).to_le_bytes()
}
