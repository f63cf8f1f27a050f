//! One generation of one tile, with a bit for each seat and a vector lane for each row.
//!
//! A tile is 24 columns by 8 rows: small, because only a thin rim of the grid changes at any time. Each row is a word
//! that also repeats the four columns to either side, lowest bit leftmost:
//!
//! ```text
//! bit  0..4          4..28            28..32
//!      left halo | the tile's columns | right halo
//! ```
//!
//! The words of a strip of tiles follow each other, so a load at an offset brings the rows above or below.

use fearless_simd::{prelude::*, u32x8};

pub(crate) const TILE_ROWS: usize = 8;
pub(super) const TILE_COLS: usize = 24;
/// How far the kernel looks along a line of sight. Longer lines are [links](super::links).
pub(crate) const REACH: usize = 4;
/// The bits of a word that are the tile's own.
pub(super) const OWN: u32 = ((1 << TILE_COLS) - 1) << REACH;

/// A tile's words, with those of the rows within reach above and below.
pub(super) type Window = [u32; TILE_ROWS + 2 * REACH];

/// The tile's rows, seen from `down` rows above.
#[inline(always)]
pub(super) fn rows<S: Simd>(simd: S, window: &Window, down: isize) -> u32x8<S> {
    u32x8::from_slice(simd, &window[REACH.wrapping_add_signed(down)..][..TILE_ROWS])
}

/// For each direction, the cells whose adjacent cell that way is `marked`.
#[inline(always)]
pub(super) fn adjacent<S: Simd>(simd: S, marked: &Window) -> [u32x8<S>; 8] {
    let (above, level, below) = (rows(simd, marked, -1), rows(simd, marked, 0), rows(simd, marked, 1));
    [above << 1, above, above >> 1, level << 1, level >> 1, below << 1, below, below >> 1]
}

/// For each direction, the cells whose first seat that way is within reach and `marked`.
#[inline(always)]
pub(super) fn in_sight<S: Simd>(simd: S, marked: &Window, seats: &Window) -> [u32x8<S>; 8] {
    let (up, down) = (fan(simd, marked, seats, -1), fan(simd, marked, seats, 1));
    // Along the row, the distance covered doubles twice.
    let (level, floor) = (rows(simd, marked, 0), !rows(simd, seats, 0));
    let (left, right) = (level | floor & level << 1, level | floor & level >> 1);
    let (left, right) = (left | floor & floor << 1 & left << 2, right | floor & floor >> 1 & right >> 2);
    [up[0], up[1], up[2], left << 1, right >> 1, down[0], down[1], down[2]]
}

/// The three directions up or down. Marks travel in from the farthest row, and only floor lets them through.
#[inline(always)]
fn fan<S: Simd>(simd: S, marked: &Window, seats: &Window, sign: isize) -> [u32x8<S>; 3] {
    let farthest = rows(simd, marked, sign * REACH as isize);
    let mut seen = [farthest << 1, farthest, farthest >> 1];
    for distance in (1..REACH as isize).rev() {
        let (here, floor) = (rows(simd, marked, sign * distance), !rows(simd, seats, sign * distance));
        seen = [(here | floor & seen[0]) << 1, here | floor & seen[1], (here | floor & seen[2]) >> 1];
    }
    seen
}

/// Each cell's occupied neighbors, in binary: `one + 2 two + 4 fours[0] + 4 fours[1]`.
///
/// A caller that asks only `any` or only `at_least` pays only for that, once all this is inlined.
#[derive(Clone, Copy)]
pub(super) struct Crowd<S: Simd> {
    /// The cells where it is not 0.
    pub any: u32x8<S>,
    one: u32x8<S>,
    two: u32x8<S>,
    fours: [u32x8<S>; 2],
}

impl<S: Simd> Crowd<S> {
    /// Adds up the eight directions with a carry-save adder.
    #[inline(always)]
    pub fn new(n: [u32x8<S>; 8]) -> Self {
        let (sum_a, carry_a) = add(n[0], n[1], n[2]);
        let (sum_b, carry_b) = add(n[5], n[6], n[7]);
        let (sum_c, carry_c) = add(n[3], n[4], sum_a);
        let (one, carry_d) = (sum_b ^ sum_c, sum_b & sum_c);
        let (sum_e, four) = add(carry_a, carry_b, carry_c);
        let any = (n[0] | n[1]) | (n[2] | n[3]) | ((n[4] | n[5]) | (n[6] | n[7]));
        Self { any, one, two: sum_e ^ carry_d, fours: [four, sum_e & carry_d] }
    }

    /// Gives `cells` one neighbor more.
    #[inline(always)]
    pub fn add(&mut self, cells: u32x8<S>) {
        let (two, [first, second]) = (self.one & cells, self.fours);
        let four = self.two & two;
        *self = Self {
            any: self.any | cells,
            one: self.one ^ cells,
            two: self.two ^ two,
            fours: [first | four, second | first & four],
        };
    }

    #[inline(always)]
    pub fn at_least(self, tolerance: u8) -> u32x8<S> {
        let Self { one, two, fours, .. } = self;
        let (four, eight) = (fours[0] | fours[1], fours[0] & fours[1]);
        match tolerance {
            1 => four | two | one,
            2 => four | two,
            3 => four | two & one,
            4 => four,
            5 => eight | four & (one | two),
            6 => eight | four & two,
            7 => eight | four & two & one,
            8 => eight,
            _ => u32x8::splat(one.simd, 0),
        }
    }
}

/// A tile with one `word` in one `row`, and nothing else.
#[inline(always)]
pub(super) fn only<S: Simd>(simd: S, row: usize, word: u32) -> u32x8<S> {
    static SLIDE: [u32; 15] = [0, 0, 0, 0, 0, 0, 0, !0, 0, 0, 0, 0, 0, 0, 0];
    u32x8::from_slice(simd, &SLIDE[7 - row..][..TILE_ROWS]) & word
}

/// The sum and the carry of three bits.
#[inline(always)]
fn add<S: Simd>(a: u32x8<S>, b: u32x8<S>, c: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// The rows of a tile in which any of `bits` is set, lowest bit topmost.
#[inline(always)]
pub(super) fn rows_with<S: Simd>(words: u32x8<S>, bits: u32) -> usize {
    !(words & bits).simd_eq(0).to_bitmask() as usize & 0xFF
}
