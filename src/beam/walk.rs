//! Moving beams across a board, from one optic to the next.
//!
//! Mirrors are reversible, so paths branch only at a splitter's flat side. A *wire* is a path through mirrors and along
//! splitters, from one flat side or edge to another. A beam that starts at an edge or hits a flat side lights a whole
//! wire. So **a splitter is lit exactly when its wire is**, and one bit for each tile is all that a flood remembers.

use super::Start;
use super::board::{Board, COLUMN, ROW, Spot};

/// A beam in one word: `block << 9 | entering << 8 | heading << 6 | bit`. Its low nine bits index [`RAYS`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam(u64);

const ENTERING: usize = 1 << 8;

impl Beam {
    /// A beam that has passed the tile at `spot`.
    #[inline(always)]
    pub fn leaving(spot: Spot, heading: usize) -> Self {
        Self((spot.block() as u64) << 9 | (heading << 6 | spot.bit()) as u64)
    }

    /// A beam that the tile at `spot` has yet to act on.
    #[inline(always)]
    pub fn entering(spot: Spot, heading: usize) -> Self {
        Self(Self::leaving(spot, heading).0 | ENTERING as u64)
    }

    #[inline(always)]
    pub fn from_start(board: &Board, start: Start) -> Self {
        Self::entering(board.spot(start), start.heading as usize)
    }

    #[inline(always)]
    pub fn block(self) -> usize {
        (self.0 >> 9) as usize
    }
}

/// The tiles of its block that lie ahead of a beam.
static RAYS: [u64; 512] = {
    let mut rays = [0; 512];
    let mut index = 0;
    while index < 256 {
        let (heading, bit) = (index >> 6, index & 63);
        let ahead = if ascends(heading) { !1 << bit } else { (1 << bit) - 1 };
        rays[index] = line(heading, bit) & ahead;
        rays[index | ENTERING] = rays[index] | 1 << bit;
        index += 1;
    }
    rays
};

/// Whether bit numbers rise along `heading`, as they do to the east and the south.
#[inline(always)]
const fn ascends(heading: usize) -> bool {
    heading.wrapping_sub(1) < 2
}

/// The row or column through `bit`, along `heading`.
#[inline(always)]
const fn line(heading: usize, bit: usize) -> u64 {
    if heading & 1 == 1 { ROW << (bit & 7) } else { COLUMN << (bit & 56) }
}

/// The first of `tiles` along `heading`.
#[inline(always)]
fn first(tiles: u64, heading: usize) -> usize {
    // The shift keeps the compiler from choosing `bsr`, which is slow on AMD.
    let highest = 64 - (tiles >> 1).leading_zeros();
    std::hint::select_unpredictable(ascends(heading), tiles.trailing_zeros(), highest) as usize & 63
}

/// What a beam leaves behind it.
pub(super) trait Ink {
    /// The tiles of `block` that are lit already, or `None` if the block is someone else's.
    fn lit(&self, block: usize) -> Option<u64>;

    /// Records that the beam crossed `tiles`, of which `along` are splitters that it ran along.
    fn paint(&mut self, block: usize, tiles: u64, along: u64);

    /// Takes a beam that has reached someone else's block.
    fn hand_over(&mut self, _: Beam) {}

    /// Hears of the splitter that the beam ends at, lit or not.
    fn end_at(&mut self, _: Spot) {}
}

/// Follows a beam along its wire. Returns the splitter whose flat side it hits, if that was not lit before.
#[inline(always)]
pub(super) fn follow(board: &Board, beam: Beam, ink: &mut impl Ink) -> Spot {
    let blocks = &*board.blocks;
    let steps = [board.stride.wrapping_neg(), 1, board.stride, usize::MAX];
    let (mut at, mut heading, mut bit) = (beam.block(), beam.0 as usize >> 6 & 3, beam.0 as usize & 63);
    let mut ray = RAYS[beam.0 as usize & 511];
    loop {
        let Some(lit) = ink.lit(at) else {
            ink.hand_over(Beam::entering(Spot::new(at, first(ray, heading)), heading));
            return Spot::NONE;
        };
        let block = &blocks[at];
        let (across, other) = (block.stops[heading & 1], block.stops[!heading & 1]);
        let hits = (across | other & lit) & ray;
        if hits == 0 {
            ink.paint(at, ray, ray & other);
            at = at.wrapping_add(steps[heading]);
            ray = line(heading, bit);
            continue;
        }
        bit = first(hits, heading);
        let crossed = ray & !RAYS[heading << 6 | bit];
        let (along, variant) = (crossed & other & !across, block.variant >> bit & 1);
        if (across & other) >> bit & 1 == 0 {
            let wall = variant << bit;
            ink.paint(at, crossed & !wall, along);
            if wall == 0 {
                ink.end_at(Spot::new(at, bit));
            }
            return if (lit | wall) >> bit & 1 == 0 { Spot::new(at, bit) } else { Spot::NONE };
        }
        ink.paint(at, crossed, along);
        heading ^= 1 | (variant as usize) << 1;
        ray = RAYS[heading << 6 | bit];
    }
}

/// Lights everything that the beams in `pending` reach, and leaves it empty. Each must start a whole wire, or be one
/// of the two from a splitter that is lit.
#[inline(always)]
pub(super) fn flood(board: &Board, pending: &mut Vec<Beam>, ink: &mut impl Ink) {
    while let Some(mut beam) = pending.pop() {
        loop {
            let splitter = follow(board, beam, ink);
            if splitter == Spot::NONE {
                break;
            }
            let [one, other] = board.outputs(splitter);
            pending.push(Beam::leaving(splitter, other));
            beam = Beam::leaving(splitter, one);
        }
    }
}

/// A beam that hits the flat side of `splitter`, and so lights its whole wire.
#[inline(always)]
pub(super) fn strike(board: &Board, splitter: Spot) -> Beam {
    Beam::entering(splitter, board.outputs(splitter)[0] ^ 1)
}
