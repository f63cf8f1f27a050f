//! A moving beam, and the tiles of a block that lie in its way.

use crate::beam::board::{Board, COLUMN, ROW, Spot};
use crate::beam::start::{Heading, Start};

/// A beam in one word: `block << 9 | entering << 8 | heading << 6 | bit`. Its low nine bits index [`RAYS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub(crate) struct Beam(u64);

const ENTERING: usize = 1 << 8;

impl Beam {
    /// A beam that has passed the tile at `spot`.
    #[inline(always)]
    pub fn leaving(spot: Spot, heading: Heading) -> Self {
        Self((spot.block() as u64) << 9 | (heading as u64) << 6 | spot.bit() as u64)
    }

    /// A beam that the tile at `spot` has yet to act on.
    #[inline(always)]
    pub fn entering(spot: Spot, heading: Heading) -> Self {
        Self(Self::leaving(spot, heading).0 | ENTERING as u64)
    }

    #[inline(always)]
    pub fn from_start(board: &Board, start: Start) -> Self {
        Self::entering(board.spot(start), start.heading)
    }

    #[inline(always)]
    pub fn spot(self) -> Spot {
        Spot::new((self.0 >> 9) as usize, self.0 as usize & 63)
    }

    #[inline(always)]
    pub fn heading(self) -> Heading {
        Heading::from_index(self.0 as usize >> 6)
    }

    #[inline(always)]
    pub fn is_entering(self) -> bool {
        self.0 as usize & ENTERING != 0
    }

    /// The tiles of its block that it has yet to pass.
    #[inline(always)]
    pub fn ray(self) -> u64 {
        RAYS[self.0 as usize & 511]
    }
}

/// The tiles of its block that lie ahead of a beam.
static RAYS: [u64; 512] = {
    let mut rays = [0; 512];
    let mut index = 0;
    while index < 256 {
        let (heading, bit) = (Heading::from_index(index >> 6), index & 63);
        let ahead = if heading.ascends() { !1 << bit } else { (1 << bit) - 1 };
        rays[index] = line(heading, bit) & ahead;
        rays[index | ENTERING] = rays[index] | 1 << bit;
        index += 1;
    }
    rays
};

/// The tiles of a block that lie beyond `bit`.
#[inline(always)]
pub(crate) fn ahead(bit: usize, heading: Heading) -> u64 {
    RAYS[(heading as usize) << 6 | bit & 63]
}

/// The tiles of `ray` that come before `bit`.
#[inline(always)]
pub(super) fn before(ray: u64, bit: usize, heading: Heading) -> u64 {
    ray & !RAYS[ENTERING | (heading as usize) << 6 | bit & 63]
}

/// The heading after a mirror, whose `variant` is 0 for `/` and 1 for `\`.
#[inline(always)]
pub(super) fn reflect(heading: Heading, variant: u64) -> Heading {
    Heading::from_index(heading as usize ^ (1 | (variant as usize) << 1))
}

/// The row or column through `bit`, along `heading`.
#[inline(always)]
pub(crate) const fn line(heading: Heading, bit: usize) -> u64 {
    if heading.axis() == 1 { ROW << (bit & 56) } else { COLUMN << (bit & 7) }
}

/// The first of `tiles` along `heading`.
#[inline(always)]
pub(crate) fn first(tiles: u64, heading: Heading) -> usize {
    // The shift keeps the compiler from choosing `bsr`, which is slow on AMD.
    let highest = 64 - (tiles >> 1).leading_zeros();
    std::hint::select_unpredictable(heading.ascends(), tiles.trailing_zeros(), highest) as usize & 63
}

/// Why a walk has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It has hit the flat side of a splitter, or either side of one that was lit.
    Splitter { spot: Spot, heading: Heading, was_lit: bool },
    /// It has met a wall or run out of blocks, on the row or column through `bit`. `block` may have wrapped below 0.
    Outside { block: usize, bit: usize, heading: Heading },
    /// The visitor has asked for a pause. This beam goes on from there.
    Paused(Beam),
}

/// By heading, what a move to the next block adds to its number, with wrapping.
#[inline(always)]
pub(crate) fn moves(stride: usize) -> [usize; 4] {
    [stride.wrapping_neg(), 1, stride, usize::MAX]
}

/// The two beams from a splitter whose flat side was hit with `heading`.
#[inline(always)]
pub(crate) fn split(spot: Spot, heading: Heading) -> [Beam; 2] {
    heading.turns().map(|turned| Beam::leaving(spot, turned))
}
