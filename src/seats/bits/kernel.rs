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

use std::ops::{Add, BitAnd, BitOr, Shl, Shr};

use fearless_simd::{Level, prelude::*, u8x64, u32x16};

use crate::simd::dispatch_wide;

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
    dispatch_wide!(level, simd => {
        let mut counts = u32x16::splat(simd, 0);
        for plane in planes {
            counts += (load(simd, plane) & load(simd, mask)).count_ones();
        }
        counts.reduce_sum().into()
    })
}

/// A block, with those above and below it.
#[derive(Clone, Copy)]
pub(super) struct Window<S: Simd> {
    above: u32x16<S>,
    pub own: u32x16<S>,
    below: u32x16<S>,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn load(simd: S, above: &Plane, own: &Plane, below: &Plane) -> Self {
        Self { above: load(simd, above), own: load(simd, own), below: load(simd, below) }
    }

    /// For each row, the rows 1 to [`REACH`] above it.
    #[inline(always)]
    fn rows_above(self) -> [u32x16<S>; REACH] {
        let Self { above, own, .. } = self;
        [above.slide::<15>(own), above.slide::<14>(own), above.slide::<13>(own), above.slide::<12>(own)]
    }

    /// For each row, the rows 1 to [`REACH`] below it.
    #[inline(always)]
    fn rows_below(self) -> [u32x16<S>; REACH] {
        let Self { own, below, .. } = self;
        [own.slide::<1>(below), own.slide::<2>(below), own.slide::<3>(below), own.slide::<4>(below)]
    }
}

/// For each direction, the cells whose adjacent cell that way is `marked`.
#[inline(always)]
pub(super) fn adjacent<S: Simd>(marked: Window<S>) -> [u32x16<S>; 8] {
    let (above, level, below) = (marked.rows_above()[0], marked.own, marked.rows_below()[0]);
    [above << 1, above, above >> 1, level << 1, level >> 1, below << 1, below, below >> 1]
}

/// For each direction, the cells whose first seat that way is within reach and `marked`.
#[inline(always)]
pub(super) fn in_sight<S: Simd>(marked: Window<S>, seats: Window<S>) -> [u32x16<S>; 8] {
    let up = fan(marked.rows_above(), seats.rows_above());
    let down = fan(marked.rows_below(), seats.rows_below());
    // Along the row, the distance covered doubles twice.
    let (level, floor) = (marked.own, !seats.own);
    let (left, right) = (level | floor & level << 1, level | floor & level >> 1);
    let (left, right) = (left | floor & floor << 1 & left << 2, right | floor & floor >> 1 & right >> 2);
    [up[0], up[1], up[2], left << 1, right >> 1, down[0], down[1], down[2]]
}

/// The three directions up or down. Marks travel in from the farthest row, and only floor lets them through.
#[inline(always)]
fn fan<S: Simd>(marked: [u32x16<S>; REACH], seats: [u32x16<S>; REACH]) -> [u32x16<S>; 3] {
    #[inline(always)]
    fn nearer<S: Simd>(seen: [u32x16<S>; 3], marked: u32x16<S>, seats: u32x16<S>) -> [u32x16<S>; 3] {
        let floor = !seats;
        [(marked | floor & seen[0]) << 1, marked | floor & seen[1], (marked | floor & seen[2]) >> 1]
    }
    let seen = [marked[3] << 1, marked[3], marked[3] >> 1];
    let seen = nearer(seen, marked[2], seats[2]);
    let seen = nearer(seen, marked[1], seats[1]);
    nearer(seen, marked[0], seats[0])
}

/// The cells that are in any of the eight sets.
#[inline(always)]
pub(super) fn union<S: Simd>(sets: [u32x16<S>; 8]) -> u32x16<S> {
    (sets[0] | sets[1] | sets[2]) | (sets[5] | sets[6] | sets[7]) | (sets[3] | sets[4])
}

/// Each cell's occupied neighbors, in binary: `one + 2 two + 4 fours[0] + 4 fours[1]`.
#[derive(Clone, Copy)]
pub(super) struct NeighborCount<S: Simd> {
    one: u32x16<S>,
    two: u32x16<S>,
    fours: [u32x16<S>; 2],
}

impl<S: Simd> NeighborCount<S> {
    /// Adds up the eight directions.
    #[inline(always)]
    pub fn new(seen: [u32x16<S>; 8]) -> Self {
        let (sum_a, carry_a) = add(seen[0], seen[1], seen[2]);
        let (sum_b, carry_b) = add(seen[5], seen[6], seen[7]);
        let (sum_c, carry_c) = (seen[3] ^ seen[4], seen[3] & seen[4]);
        let (one, carry_d) = add(sum_a, sum_b, sum_c);
        let (sum_e, four) = add(carry_a, carry_b, carry_c);
        Self { one, two: sum_e ^ carry_d, fours: [four, sum_e & carry_d] }
    }

    /// Gives `cells` one neighbor more.
    #[inline(always)]
    pub fn add(&mut self, cells: u32x16<S>) {
        let (two, [first, second]) = (self.one & cells, self.fours);
        let four = self.two & two;
        *self = Self { one: self.one ^ cells, two: self.two ^ two, fours: [first | four, second | first & four] };
    }

    #[inline(always)]
    pub fn any(self) -> u32x16<S> {
        self.one | self.two | self.fours[0] | self.fours[1]
    }

    #[inline(always)]
    pub fn at_least(self, tolerance: u8) -> u32x16<S> {
        let Self { one, two, fours } = self;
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
            _ => u32x16::splat(one.simd, 0),
        }
    }
}

/// The sum and the carry of three bits.
#[inline(always)]
fn add<S: Simd>(a: u32x16<S>, b: u32x16<S>, c: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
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
