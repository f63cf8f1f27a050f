//! Moving a beam from one optic to the next.
//!
//! Mirrors are reversible, so paths branch only at a splitter's flat side, and a beam that starts at an edge or hits a
//! flat side lights a whole wire. So **a splitter is lit exactly when its wire is**, and one bit for each tile is all
//! that a flood remembers.

use crate::beam::board::{Block, Board, COLUMN, ROW, Spot};
use crate::beam::start::{Heading, Start};

/// A beam in one word: `block << 9 | entering << 8 | heading << 6 | bit`. Its low nine bits index [`RAYS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Beam(u64);

/// The most blocks in a step of [`follow_arm`] or [`follow_wire`], so that steps cost about alike.
const LONGEST_STEP: usize = 32;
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

/// A beam's way through one block, as far as the next optic that acts on it.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub block: usize,
    /// For a visitor that asks for it, a step through an empty line takes in the like ones of further blocks.
    pub blocks: usize,
    /// The tiles that it passes straight through.
    pub straight: u64,
    /// The mirror or splitter after those, or 0.
    pub optic: u64,
    pub heading: Heading,
    /// Its heading after the step, which differs exactly if `optic` is a mirror.
    pub next: Heading,
}

impl Step {
    #[inline(always)]
    pub fn tiles(self) -> u64 {
        self.straight | self.optic
    }

    /// Its optic if that is a mirror, or 0.
    #[inline(always)]
    pub fn mirror(self) -> u64 {
        if self.next == self.heading { 0 } else { self.optic }
    }

    /// The numbers of its blocks, each of which has the same [`tiles`](Self::tiles).
    #[inline(always)]
    pub fn each_block(self, stride: usize) -> impl Iterator<Item = usize> {
        let onward = moves(stride)[self.heading as usize];
        (0..self.blocks).map(move |count| self.block.wrapping_add(count.wrapping_mul(onward)))
    }
}

/// What [`follow`] reads blocks from, and reports steps to.
pub(crate) trait BeamVisitor {
    /// The most [`Step::blocks`].
    const LONGEST_STEP: usize = 1;

    /// How far apart the numbers of two blocks are when one is above the other.
    fn stride(&self) -> usize;

    /// Whether to end the walk before the next step.
    #[inline(always)]
    fn wants_pause(&self) -> bool {
        false
    }

    /// The block of the next step and its tiles that count as lit, or `None` if there is no such block.
    fn block(&mut self, number: usize) -> Option<(Block, u64)>;

    fn step(&mut self, step: Step);
}

/// Why a walk has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It has hit the flat side of a splitter, or either side of one that was lit.
    Splitter { spot: Spot, heading: Heading, was_lit: bool },
    /// It has met a wall or run out of blocks, on the line through `bit`. The number may have wrapped below 0.
    Outside { block: usize, bit: usize, heading: Heading },
    /// The visitor has asked for a pause. This beam goes on from there.
    Paused(Beam),
}

/// By heading, what a move to the next block adds to its number, with wrapping.
#[inline(always)]
pub(crate) fn moves(stride: usize) -> [usize; 4] {
    [stride.wrapping_neg(), 1, stride, usize::MAX]
}

/// Follows a beam along its wire.
#[inline(always)]
pub(crate) fn follow<V: BeamVisitor>(beam: Beam, visitor: &mut V) -> End {
    let moves = moves(visitor.stride());
    let (mut at, mut heading, mut bit) = (beam.spot().block(), beam.heading(), beam.spot().bit());
    let mut ray = RAYS[beam.0 as usize & 511];
    loop {
        // A beam cannot hold a block's number that has wrapped, but there the walk ends anyway.
        if visitor.wants_pause() && (at as isize) >= 0 {
            let spot = Spot::new(at, if ray == 0 { bit } else { first(ray, heading) });
            return End::Paused(if ray == 0 { Beam::leaving(spot, heading) } else { Beam::entering(spot, heading) });
        }
        let Some((block, lit)) = visitor.block(at) else { return End::Outside { block: at, bit, heading } };
        let sideways = heading.axis() == 1;
        let across = std::hint::select_unpredictable(sideways, block.stops[1], block.stops[0]);
        let along = block.stops[0] ^ block.stops[1] ^ across;
        let hits = (across | along & lit) & ray;
        if hits == 0 {
            let (from, straight, mut blocks) = (at, ray, 1);
            (at, ray) = (at.wrapping_add(moves[heading as usize]), line(heading, bit));
            while blocks < V::LONGEST_STEP
                && straight == ray
                && let Some((block, _)) = visitor.block(at)
                && (block.stops[0] | block.stops[1]) & ray == 0
            {
                (at, blocks) = (at.wrapping_add(moves[heading as usize]), blocks + 1);
            }
            visitor.step(Step { block: from, blocks, straight, optic: 0, heading, next: heading });
            continue;
        }
        bit = first(hits, heading);
        let (optic, variant) = (1 << bit, block.variant >> bit & 1);
        let straight = ray & !RAYS[ENTERING | (heading as usize) << 6 | bit];
        if across & along & optic == 0 {
            let is_wall = variant == 1;
            let optic = if is_wall { 0 } else { optic };
            visitor.step(Step { block: at, blocks: 1, straight, optic, heading, next: heading });
            if is_wall {
                return End::Outside { block: at, bit, heading };
            }
            return End::Splitter { spot: Spot::new(at, bit), heading, was_lit: lit & optic != 0 };
        }
        let next = Heading::from_index(heading as usize ^ (1 | (variant as usize) << 1));
        visitor.step(Step { block: at, blocks: 1, straight, optic, heading, next });
        heading = next;
        ray = ahead(bit, heading);
    }
}

/// The two beams from a splitter whose flat side was hit with `heading`.
#[inline(always)]
pub(crate) fn split(spot: Spot, heading: Heading) -> [Beam; 2] {
    heading.turns().map(|turned| Beam::leaving(spot, turned))
}

/// Follows `beam` to the next splitter, whichever side it meets, and shows `step` the way. It pauses when that
/// returns false.
#[inline(always)]
pub(crate) fn follow_arm(board: &Board, beam: Beam, step: impl FnMut(Step) -> bool) -> End {
    follow(beam, &mut Passive { board: *board, lit: !0, step, go_on: true })
}

/// Like [`follow_arm`], but runs along splitters, to the end of the wire. A closed loop has none.
#[inline(always)]
pub(crate) fn follow_wire(board: &Board, beam: Beam, step: impl FnMut(Step) -> bool) -> End {
    follow(beam, &mut Passive { board: *board, lit: 0, step, go_on: true })
}

/// A visitor for which every tile is lit, or none.
struct Passive<'a, F> {
    board: Board<'a>,
    lit: u64,
    step: F,
    go_on: bool,
}

impl<F: FnMut(Step) -> bool> BeamVisitor for Passive<'_, F> {
    const LONGEST_STEP: usize = LONGEST_STEP;

    #[inline(always)]
    fn stride(&self) -> usize {
        self.board.stride
    }

    #[inline(always)]
    fn wants_pause(&self) -> bool {
        !self.go_on
    }

    #[inline(always)]
    fn block(&mut self, number: usize) -> Option<(Block, u64)> {
        self.board.blocks.get(number).map(|&block| (block, self.lit))
    }

    #[inline(always)]
    fn step(&mut self, step: Step) {
        self.go_on = (self.step)(step);
    }
}
