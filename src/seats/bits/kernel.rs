//! Counting neighbors in one block, bit-sliced: a bit for each cell, a vector lane for each row, and a carry-save adder
//! (Harley and Seal's population count) across the eight directions.
//!
//! A block is 24 columns by 16 rows: small, because only a thin rim of the grid changes at any time. Each row is a word
//! that also repeats the four columns to either side, lowest bit leftmost:
//!
//! ```text
//! bit  0..4           4..28             28..32
//!      left halo | the block's columns | right halo
//! ```

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr};

use fearless_simd::{Level, prelude::*, u8x64, u32x16};

use super::window::{Part, Rows, Window};
use crate::simd::dispatch;

pub(crate) const BLOCK_ROWS: usize = 16;
pub(super) const BLOCK_COLS: usize = 24;
/// How far the kernel looks along a line of sight. Longer lines are [links](super::links).
pub(crate) const REACH: usize = 4;
/// The bits of a word that are the block's own.
pub(super) const OWN: u32 = ((1 << BLOCK_COLS) - 1) << REACH;

/// One bit for each cell of a block.
pub(crate) type Plane = [u32; BLOCK_ROWS];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, plane: &Plane) -> u32x16<S> {
    u32x16::load_array_ref(simd, plane)
}

#[inline(always)]
pub(super) fn store<S: Simd>(cells: u32x16<S>, plane: &mut Plane) {
    cells.store_array(plane);
}

/// Each lane's number.
pub(super) const LANES: Plane = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[inline(always)]
pub(super) fn is_empty<S: Simd>(cells: u32x16<S>) -> bool {
    cells.simd_eq(0).all_true()
}

/// The cells of all the `planes` that are also in `mask`.
#[inline(never)]
pub(super) fn count(level: Level, planes: &[Plane], mask: &Plane) -> u64 {
    dispatch!(level, simd => {
        let mut counts = u32x16::splat(simd, 0);
        for plane in planes {
            counts += (load(simd, plane) & load(simd, mask)).count_ones();
        }
        counts.reduce_sum().into()
    })
}

/// For each direction, the cells whose adjacent cell that way is `marked`.
#[inline(always)]
pub(super) fn adjacent<S: Simd>(part: Part<S>, marked: Window) -> [Rows<S>; 8] {
    let (above, level, below) = (part.rows_above(marked)[0], part.load(marked.own), part.rows_below(marked)[0]);
    [above << 1, above, above >> 1, level << 1, level >> 1, below << 1, below, below >> 1]
}

/// For each direction, the cells whose first seat that way is within reach and `marked`.
#[inline(always)]
pub(super) fn in_sight<S: Simd>(part: Part<S>, marked: Window, seats: Window) -> [Rows<S>; 8] {
    let up = fan(part.rows_above(marked), part.rows_above(seats));
    let down = fan(part.rows_below(marked), part.rows_below(seats));
    // Along the row, the distance covered doubles twice.
    let (level, seats) = (part.load(marked.own), part.load(seats.own));
    let (left, right) = (level | !seats & level << 1, level | !seats & level >> 1);
    let (left, right) = (left | !(seats | seats << 1) & left << 2, right | !(seats | seats >> 1) & right >> 2);
    [up[0], up[1], up[2], left << 1, right >> 1, down[0], down[1], down[2]]
}

/// The three directions up or down. Marks travel in from the farthest row, and only floor lets them through.
#[inline(always)]
fn fan<S: Simd, V: SimdInt<S>>(marked: [V; REACH], seats: [V; REACH]) -> [V; 3] {
    #[inline(always)]
    fn nearer<S: Simd, V: SimdInt<S>>(seen: [V; 3], marked: V, seats: V) -> [V; 3] {
        let floor = !seats;
        [(marked | floor & seen[0]) << 1, marked | floor & seen[1], (marked | floor & seen[2]) >> 1]
    }
    let seen = [marked[3] << 1, marked[3], marked[3] >> 1];
    let seen = nearer(seen, marked[2], seats[2]);
    let seen = nearer(seen, marked[1], seats[1]);
    nearer(seen, marked[0], seats[0])
}

/// A bit for each cell of a block, or of a [`Part`].
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<V: Copy + BitAnd<Output = V> + BitOr<Output = V> + BitXor<Output = V> + Not<Output = V>> Bits for V {}

/// The cells that are in any of the eight sets.
#[inline(always)]
pub(super) fn union<V: Bits>(sets: [V; 8]) -> V {
    (sets[0] | sets[1] | sets[2]) | (sets[5] | sets[6] | sets[7]) | (sets[3] | sets[4])
}

/// Each cell's occupied neighbors, in binary. The four planes are worth 1, 2, 4 and 4 again.
#[derive(Clone, Copy)]
pub(super) struct NeighborCount<V>(pub [V; 4]);

impl<V: Bits> NeighborCount<V> {
    /// Adds up the eight directions, and the cells that have `one_more` neighbor in a direction where they see none.
    #[inline(always)]
    pub fn new(seen: [V; 8], one_more: V) -> Self {
        let (sum_a, carry_a) = add(seen[0], seen[1], seen[2]);
        let (sum_b, carry_b) = add(seen[5], seen[6], seen[7]);
        let (sum_c, carry_c) = add(seen[3], seen[4], one_more);
        let (one, carry_d) = add(sum_a, sum_b, sum_c);
        let (sum_e, four) = add(carry_a, carry_b, carry_c);
        Self([one, sum_e ^ carry_d, four, sum_e & carry_d])
    }

    /// Gives `cells` one neighbor more.
    #[inline(always)]
    pub fn add(&mut self, cells: V) {
        let [one, two, four, other_four] = self.0;
        let (new_two, new_four) = (one & cells, one & cells & two);
        self.0 = [one ^ cells, two ^ new_two, four | new_four, other_four | four & new_four];
    }

    #[inline(always)]
    pub fn any(self) -> V {
        self.0[0] | self.0[1] | self.0[2] | self.0[3]
    }

    #[inline(always)]
    pub fn at_least(self, tolerance: u8) -> V {
        let [one, two, four, other_four] = self.0;
        let (four, eight) = (four | other_four, four & other_four);
        match tolerance {
            1 => four | two | one,
            2 => four | two,
            3 => four | two & one,
            4 => four,
            5 => eight | four & (one | two),
            6 => eight | four & two,
            7 => eight | four & two & one,
            8 => eight,
            _ => one & !one,
        }
    }
}

/// The sum and the carry of three bits.
#[inline(always)]
fn add<V: Bits>(a: V, b: V, c: V) -> (V, V) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// Where a block's `changes` lie: four bits for each row, of which the first is set if the row has one within `reach` of
/// the left side, the last likewise for the right, and some bit if it has any at all.
#[inline(always)]
pub(super) fn footprint<S: Simd>(changes: u32x16<S>, reach: usize) -> u64 {
    // A bit stands for a byte of the row. Its outer two bytes hold just the columns within `REACH` of a side.
    let side = (1 << reach) - 1;
    let marks = match reach {
        REACH => changes,
        _ => changes & (side << REACH | side << (REACH + BLOCK_COLS - reach)) | changes.min(1) << 8,
    };
    let bytes: u8x64<S> = if cfg!(target_endian = "little") { marks } else { marks.swap_bytes() }.bitcast();
    !bytes.simd_eq(0).to_bitmask()
}

/// The blocks within `reach` of the changes with this [`footprint`], or with each of a vector of them: in the band above,
/// their own and the one below, a bit each for the block to the left, in the middle and to the right.
#[inline(always)]
pub(super) fn affected<T>(footprints: T, reach: usize) -> [T; 3]
where
    T: Copy + BitOr<Output = T> + BitAnd<u64, Output = T> + Add<u64, Output = T>,
    T: Shl<u32, Output = T> + Shr<u32, Output = T>,
{
    // The rows that matter to each band are folded into four bits, side by side in one word.
    const EACH: u64 = 1 | 1 << 16 | 1 << 32;
    let (top, bottom) = (footprints & ((1 << (4 * reach)) - 1), footprints >> (64 - 4 * reach as u32));
    let all = footprints | footprints << 32;
    let rows = top | (all | all << 16) >> 48 << 16 | bottom << 32;
    let rows = rows | rows >> 8;
    let folded = (rows | rows >> 4) & (15 * EACH);
    let blocks = folded & EACH | (folded + 15 * EACH) >> 3 & (2 * EACH) | folded >> 1 & (4 * EACH);
    [blocks & 7, blocks >> 16 & 7, blocks >> 32]
}

/// The bits of a [`footprint`] that affect another block.
pub(super) const fn outer_bits(reach: usize) -> u64 {
    0x9999_9999_9999_9999 | !(!0 << (4 * reach)) | !(!0 >> (4 * reach))
}
