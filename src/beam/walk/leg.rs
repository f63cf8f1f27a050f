//! Walking from optic to optic, without lighting anything.

use super::beam::{Beam, End, ahead, before, first, line, moves, reflect};
use crate::beam::board::{Board, Spot};
use crate::beam::start::Heading;

/// A straight piece of a beam's way, as far as the next optic or the edge.
///
/// ```text
///  first block             last block
/// |.../>>>>|>>>>>>>>|>>>>>>>>|>>>\....|     3 borders
///      head   line     line   tail
/// ```
#[derive(Clone, Copy)]
pub(crate) struct Leg {
    pub first_block: usize,
    pub last_block: usize,
    /// The borders between blocks that it crosses.
    pub borders: usize,
    /// The tiles that it passes straight through in its first block, if it crosses a border.
    pub head: u64,
    /// Those in each block between the first and the last: a whole row or column.
    pub line: u64,
    /// Those in its last block.
    pub tail: u64,
    /// The mirror or the splitter that it ends at, in its last block. Both are 0 at the edge.
    pub mirror: u64,
    pub splitter: u64,
    pub heading: Heading,
    /// The heading of the next leg.
    pub next: Heading,
}

impl Leg {
    /// The blocks that it touches, which is what it costs to walk.
    #[inline(always)]
    pub fn steps(self) -> u64 {
        self.borders as u64 + 1
    }

    /// How many tiles it has, with its mirror but not its splitter.
    #[inline(always)]
    pub fn len(self) -> u64 {
        let before_last =
            if self.borders == 0 { 0 } else { 8 * self.borders as u64 - 8 + u64::from(self.head.count_ones()) };
        before_last + u64::from((self.tail | self.mirror).count_ones())
    }

    /// Calls `visit` with each block and the leg's tiles in it, with its mirror but not its splitter.
    #[inline(always)]
    pub fn for_each_block(self, stride: usize, mut visit: impl FnMut(usize, u64)) {
        let (mut block, mut tiles) = (self.first_block, self.head);
        for _ in 0..self.borders {
            visit(block, tiles);
            (block, tiles) = (block.wrapping_add(moves(stride)[self.heading as usize]), self.line);
        }
        visit(block, self.tail | self.mirror);
    }
}

/// Follows `beam` to the next splitter, whichever side it meets, and calls `visit` with each leg. If that returns false
/// for a leg that ends at a mirror, the walk pauses there.
#[inline(always)]
pub(crate) fn follow_arm(board: &Board, beam: Beam, visit: impl FnMut(Leg) -> bool) -> End {
    follow_legs::<true>(board, beam, visit)
}

/// Like [`follow_arm`], but runs along splitters, to the end of the wire. On a closed loop, `visit` must stop it.
#[inline(always)]
pub(super) fn follow_wire(board: &Board, beam: Beam, visit: impl FnMut(Leg) -> bool) -> End {
    follow_legs::<false>(board, beam, visit)
}

#[inline(always)]
fn follow_legs<const ANY_SIDE: bool>(board: &Board, beam: Beam, mut visit: impl FnMut(Leg) -> bool) -> End {
    let (blocks, moves) = (board.blocks, moves(board.stride));
    let (mut at, mut heading, mut bit) = (beam.spot().block(), beam.heading(), beam.spot().bit());
    let (mut block, mut ray) = (&blocks[at], beam.ray());
    loop {
        let (first_block, head, mut borders) = (at, ray, 0);
        let onward = moves[heading as usize];
        let hits = loop {
            let hits = ray & if ANY_SIDE { block.stops[0] | block.stops[1] } else { block.stops[heading.axis()] };
            if hits != 0 {
                break hits;
            }
            let Some(next) = blocks.get(at.wrapping_add(onward)) else { break 0 };
            (at, block, ray, borders) = (at.wrapping_add(onward), next, line(heading, bit), borders + 1);
        };
        let (last_block, next) = (at, heading);
        let mut leg =
            Leg { first_block, last_block, borders, head, line: ray, tail: ray, mirror: 0, splitter: 0, heading, next };
        let mut end = End::Outside { block: at.wrapping_add(onward), bit, heading };
        if hits != 0 {
            bit = first(hits, heading);
            let (spot, variant) = (Spot::new(at, bit), block.variant >> bit & 1);
            leg.tail = before(ray, bit, heading);
            if block.mirrors() & spot.mask() != 0 {
                heading = reflect(heading, variant);
                if !visit(Leg { mirror: spot.mask(), next: heading, ..leg }) {
                    return End::Paused(Beam::leaving(spot, heading));
                }
                ray = ahead(bit, heading);
                continue;
            }
            (leg.splitter, end) = match variant {
                0 => (spot.mask(), End::Splitter { spot, heading, was_lit: false }),
                _wall => (0, End::Outside { block: at, bit, heading }),
            };
        }
        visit(leg);
        return end;
    }
}
