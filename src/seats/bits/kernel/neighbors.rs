//! Finding and counting the neighbors of all a block's cells at once: a shifted copy of the block for each direction,
//! and a carry-save adder across the eight.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::prelude::*;

use super::window::{Part, Rows, Window};
use crate::seats::bits::block::REACH;

/// For each direction, the cells whose adjacent cell that way is `marked`.
#[inline(always)]
pub(crate) fn adjacent<S: Simd>(part: Part<S>, marked: Window) -> [Rows<S>; 8] {
    let (above, level, below) = (part.rows_above(marked)[0], part.load(marked.own), part.rows_below(marked)[0]);
    [above << 1, above, above >> 1, level << 1, level >> 1, below << 1, below, below >> 1]
}

/// For each direction, the cells whose first seat that way is within reach and `marked`.
#[inline(always)]
pub(crate) fn in_sight<S: Simd>(part: Part<S>, marked: Window, seats: Window) -> [Rows<S>; 8] {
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
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<V: Copy + BitAnd<Output = V> + BitOr<Output = V> + BitXor<Output = V> + Not<Output = V>> Bits for V {}

/// The cells that are in any of the eight sets.
#[inline(always)]
pub(crate) fn union<V: Bits>(sets: [V; 8]) -> V {
    (sets[0] | sets[1] | sets[2]) | (sets[5] | sets[6] | sets[7]) | (sets[3] | sets[4])
}

/// Each cell's occupied neighbors, in binary. The four planes are worth 1, 2, 4 and 4 again.
#[derive(Clone, Copy)]
pub(crate) struct NeighborCount<V>(pub [V; 4]);

impl<V: Bits> NeighborCount<V> {
    /// Adds up the eight directions, plus 1 for the cells in `one_more`. Those must see nothing in some direction, so
    /// that the sum stays within 8.
    #[inline(always)]
    pub fn new(seen: [V; 8], one_more: V) -> Self {
        let (sum_a, carry_a) = add(seen[0], seen[1], seen[2]);
        let (sum_b, carry_b) = add(seen[5], seen[6], seen[7]);
        let (sum_c, carry_c) = add(seen[3], seen[4], one_more);
        Self::of_sums([sum_a, sum_b, sum_c], [carry_a, carry_b, carry_c])
    }

    /// Adds up three numbers of two bits each, which come to at most 8.
    #[inline(always)]
    pub fn of_sums(ones: [V; 3], twos: [V; 3]) -> Self {
        let (one, carry) = add(ones[0], ones[1], ones[2]);
        let (two, four) = add(twos[0], twos[1], twos[2]);
        Self([one, two ^ carry, four, two & carry])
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
pub(crate) fn add<V: Bits>(a: V, b: V, c: V) -> (V, V) {
    let differ = a ^ b;
    (differ ^ c, (a ^ c) & differ ^ a)
}
