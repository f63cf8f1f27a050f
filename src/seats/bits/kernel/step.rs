//! The next generation of one block, under each rule. The apron of a result is not valid.
//!
//! A monotone run needs only half of the rule in each generation. From an odd generation to an even one, seats only
//! empty, which takes a count of the neighbors. From an even one to an odd one, they only fill, which takes only a test
//! for any occupied neighbor.

use fearless_simd::{prelude::*, u32x16};

use super::neighbors::{NeighborCount, adjacent, in_sight, union};
use super::window::{Window, by_parts, load};
use crate::seats::bits::block::Plane;

/// All that the next generation of a block depends on, apart from its links.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub tolerance: u8,
    pub seats: Window<'a>,
    /// The occupied seats of the generation before.
    pub before: Window<'a>,
    /// Those of the one before that, which the next overwrites.
    pub old: &'a Plane,
}

/// The seats that see an occupied seat at the far end of a link.
#[derive(Clone, Copy)]
pub(crate) enum Far<'a> {
    /// No seat sees more than one.
    Single(&'a Plane),
    ByDirection(&'a [Plane; 8]),
}

impl Inputs<'_> {
    #[inline(always)]
    pub fn count_adjacent<S: Simd>(self, simd: S) -> NeighborCount<u32x16<S>> {
        NeighborCount(by_parts(
            simd,
            #[inline(always)]
            |part| NeighborCount::new(adjacent(part, self.before), part.none()).0,
        ))
    }

    /// Counts the neighbors within reach, and those at the far ends of links.
    #[inline(always)]
    pub fn count_in_sight<S: Simd>(self, simd: S, far: Far) -> NeighborCount<u32x16<S>> {
        NeighborCount(by_parts(
            simd,
            #[inline(always)]
            |part| {
                let mut seen = in_sight(part, self.before, self.seats);
                let by_direction = match far {
                    Far::Single(one_more) => return NeighborCount::new(seen, part.load(one_more)).0,
                    Far::ByDirection(by_direction) => by_direction,
                };
                for direction in 0..8 {
                    seen[direction] |= part.load(&by_direction[direction]);
                }
                NeighborCount::new(seen, part.none()).0
            },
        ))
    }

    /// The cells with an occupied seat beside them.
    #[inline(always)]
    pub fn any_adjacent<S: Simd>(self, simd: S) -> u32x16<S> {
        by_parts(
            simd,
            #[inline(always)]
            |part| [union(adjacent(part, self.before))],
        )[0]
    }

    /// The cells that see an occupied seat within reach.
    #[inline(always)]
    pub fn any_in_sight<S: Simd>(self, simd: S) -> u32x16<S> {
        by_parts(
            simd,
            #[inline(always)]
            |part| [union(in_sight(part, self.before, self.seats))],
        )[0]
    }

    /// The full rule, for a run that is not monotone.
    #[inline(always)]
    pub fn next<S: Simd>(self, simd: S, count: NeighborCount<u32x16<S>>) -> u32x16<S> {
        load(simd, self.before.own) & !count.at_least(self.tolerance) | load(simd, self.seats.own) & !count.any()
    }

    /// An even generation of a monotone run. A seat that is occupied for good may have a stale count of its links.
    #[inline(always)]
    pub fn next_even<S: Simd>(self, simd: S, count: NeighborCount<u32x16<S>>) -> u32x16<S> {
        load(simd, self.old) | load(simd, self.before.own) & !count.at_least(self.tolerance)
    }

    /// An odd generation of a monotone run, given the cells that have an occupied neighbor.
    #[inline(always)]
    pub fn next_odd<S: Simd>(self, simd: S, blocked: u32x16<S>) -> u32x16<S> {
        load(simd, self.before.own) | load(simd, self.old) & !blocked
    }
}
