//! The ends of links: seats that see only floor within reach, in a direction in which the grid goes on.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x16, u64x8};

use crate::seats::bits::block::{BLOCK_HEIGHT, BLOCK_WIDTH, OWN, Place, Plane, REACH, Shape};
use crate::seats::bits::kernel::neighbors::in_sight;
use crate::seats::bits::kernel::window::{Window, by_parts, load};
use crate::seats::bits::layout::Layout;
use crate::tiles::ones;

/// A bound on the ends in a block. Each has four floor cells before it, so at most one cell in five of a line is an
/// end.
pub(crate) const MOST_ENDS: usize = 1024;

/// A seat of a block and a direction in which it looks, as `direction << 9 | lane << 5 | bit`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub(crate) struct View(pub u16);

impl View {
    #[inline(always)]
    pub fn direction(self) -> usize {
        usize::from(self.0 >> 9) % 8
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        usize::from(self.0 >> 5) % BLOCK_HEIGHT
    }

    #[inline(always)]
    pub fn bit(self) -> usize {
        usize::from(self.0) % 32
    }
}

/// One end of a link, and the parity of a generation in which a seat of that link changed.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct LinkChange {
    pub place: Place,
    pub view: View,
    pub odd: bool,
}

impl LinkChange {
    #[inline(always)]
    pub fn new(row: usize, col: usize, direction: usize, odd: bool) -> Self {
        let place = Place::of(row, col);
        let view = View((direction << 9 | (row % BLOCK_HEIGHT) << 5 | (col - place.left() + REACH)) as u16);
        Self { place, view, odd }
    }

    /// The row and the column of its seat.
    #[inline(always)]
    pub fn cell(self) -> (usize, usize) {
        (self.place.top() + self.view.lane(), self.place.left() + self.view.bit() - REACH)
    }
}

/// For each direction, the seats of a block at which a link begins, or a line that meets no other seat.
#[inline(always)]
pub(crate) fn find<S: Simd>(simd: S, layout: &Layout, place: Place) -> [Plane; 8] {
    let seats = layout.column(layout.shape.index(place));
    long_views(simd, layout.shape, place, Window::new(seats), seats[1])
}

/// For each direction, the `cells` of a block that see only floor within reach, and have more of the grid beyond.
#[inline(always)]
pub(crate) fn long_views<S: Simd>(simd: S, shape: Shape, place: Place, seats: Window, cells: &Plane) -> [Plane; 8] {
    const LANES: Plane = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    // The columns and rows with room for a line that is longer than the reach, backward and forward.
    let before = |col: usize| ((1 << col.saturating_sub(place.left()).min(BLOCK_WIDTH)) - 1) << REACH;
    let (left, right) = (!before(REACH + 1), before(shape.width.saturating_sub(REACH + 1)));
    let last_row = shape.height.saturating_sub(REACH + 1) as u32;
    let (cells, none) = (load(simd, cells) & OWN, u32x16::splat(simd, 0));
    let row = load(simd, &LANES) + place.top() as u32;
    let (up, down) = (row.simd_gt(REACH as u32).select(cells, none), row.simd_lt(last_row).select(cells, none));
    let roomy = [up & left, up, up & right, cells & left, cells & right, down & left, down, down & right];
    let seen = by_parts(
        simd,
        #[inline(always)]
        |part| in_sight(part, seats, seats),
    );
    let mut views = [Plane::default(); 8];
    for direction in 0..8 {
        (roomy[direction] & !seen[direction]).store_array(&mut views[direction]);
    }
    views
}

/// Those ends of a block whose seats are in a set.
#[derive(Clone, Copy)]
pub(crate) struct EndsAt<'a> {
    ends: &'a [Plane; 8],
    seats: &'a Plane,
    /// For each direction and each pair of lanes, a bit that tells whether it has any.
    pairs: u64,
}

impl<'a> EndsAt<'a> {
    pub const NONE: Self = Self { ends: &[[0; BLOCK_HEIGHT]; 8], seats: &[0; BLOCK_HEIGHT], pairs: 0 };

    #[inline(always)]
    pub fn new<S: Simd>(simd: S, ends: &'a [Plane; 8], seats: &'a Plane) -> Self {
        let mut pairs = [0; 8];
        for direction in 0..8 {
            let chosen: u64x8<S> = (load(simd, seats) & load(simd, &ends[direction])).bitcast();
            pairs[direction] = !chosen.simd_eq(0).to_bitmask() as u8;
        }
        Self { ends, seats, pairs: u64::from_le_bytes(pairs) }
    }

    #[inline(always)]
    fn in_pair(self, pair: usize) -> u64 {
        let word = |plane: &Plane| u64::from(plane[2 * (pair % 8)]) | u64::from(plane[2 * (pair % 8) + 1]) << 32;
        word(&self.ends[pair / 8 % 8]) & word(self.seats)
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        let mut count = 0;
        for pair in ones(self.pairs) {
            count += self.in_pair(pair).count_ones() as usize;
        }
        count
    }

    /// Visits them in no order. Most pairs of lanes have only one, so the others come afterwards.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(View)) {
        let mut with_more = 0;
        for pair in ones(self.pairs) {
            let ends = self.in_pair(pair);
            visit(View(64 * pair as u16 + ends.trailing_zeros() as u16));
            with_more |= u64::from(ends & ends.wrapping_sub(1) != 0) << pair;
        }
        for pair in ones(with_more) {
            let ends = self.in_pair(pair);
            for bit in ones(ends & ends.wrapping_sub(1)) {
                visit(View((64 * pair + bit) as u16));
            }
        }
    }
}
