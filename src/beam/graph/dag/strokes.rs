//! The tiles of an arm, recorded so that they can be switched on and off without walking it.
//!
//! Two arms can share a tile: they cross on an empty one, or use the two sides of a mirror. So each tile has two
//! *tracks*, and each track belongs to one arm at most. Vertical legs lie on track 0, and horizontal legs on track 1. A
//! mirror's west side is on track 0, and its east side on track 1. A splitter's own tile belongs to its first arm.

use super::tuning::{LINE_BORDERS, STROKES_PER_CHECK};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::start::Heading;
use crate::beam::walk::{self, Beam, End, Leg};
use crate::memory::{self, List};
use crate::progress::ProgressRef;

/// Set in the `place` of a stroke that is a line.
const LINE: u32 = 1 << 31;

/// Some tracks: a [`Shape`] in 12 bytes.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Stroke {
    place: u32,
    bits: u64,
}

pub(super) enum Shape {
    /// Any `tracks` of one word. A word is four rows of a block: track 0 in its low half, and track 1 in its high.
    Patch {
        word: usize,
        tracks: u64,
    },
    Line(Line),
}

/// A long leg, from its top or left end.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub first_block: usize,
    /// The whole blocks between its first and its last.
    pub inner_blocks: usize,
    /// 0 if it is vertical, and 1 if horizontal.
    pub axis: usize,
    /// Its column or row within a block.
    pub offset: usize,
    /// How many of its tiles lie in its first block, and in its last.
    pub ends: [usize; 2],
}

impl Line {
    #[inline(always)]
    pub fn len(self) -> u64 {
        (8 * self.inner_blocks + self.ends[0] + self.ends[1]) as u64
    }
}

/// Fails unless the number of each word of the board fits below the flag [`LINE`].
pub(super) fn check_size(board: &Board) -> Result<()> {
    memory::index(4 * board.blocks.len()).map(drop)
}

/// The two words of a block, given the tiles of each track. It is its own inverse.
#[inline(always)]
pub(super) fn words([first, second]: [u64; 2]) -> [u64; 2] {
    const LOW: u64 = u32::MAX as u64;
    [first & LOW | second << 32, first >> 32 | second & !LOW]
}

impl Stroke {
    #[inline(always)]
    fn line(Line { first_block, inner_blocks, axis, offset, ends }: Line) -> Self {
        let bits = inner_blocks << 16 | axis << 12 | offset << 8 | ends[0] << 4 | ends[1];
        Self { place: LINE + first_block as u32, bits: bits as u64 }
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        let Self { place, bits } = self;
        if place & LINE == 0 {
            return Shape::Patch { word: place as usize, tracks: bits };
        }
        let (first_block, bits) = ((place - LINE) as usize, bits as usize);
        let ends = [bits >> 4 & 15, bits & 15];
        Shape::Line(Line { first_block, inner_blocks: bits >> 16, axis: bits >> 12 & 1, offset: bits >> 8 & 7, ends })
    }

    #[inline(always)]
    pub fn tracks(self) -> u64 {
        match self.shape() {
            Shape::Patch { tracks, .. } => tracks.count_ones().into(),
            Shape::Line(line) => line.len(),
        }
    }

    /// The same for all the patches of a word.
    #[inline(always)]
    pub fn place(self) -> u32 {
        self.place
    }

    /// Takes in `other` if both are patches of one word.
    #[inline(always)]
    pub fn merge(&mut self, other: Self) -> bool {
        let fits = self.place == other.place && self.place & LINE == 0;
        if fits {
            self.bits |= other.bits;
        }
        fits
    }
}

/// Records arms as strokes.
#[derive(Default)]
pub(super) struct Pen {
    strokes: List<Stroke>,
    /// At this many `strokes`, it makes more room and checks for cancellation.
    most: usize,
    /// The tiles of each track that have been passed in `block`, and are not yet in a stroke.
    block: usize,
    tracks: [u64; 2],
    /// The optic that the next leg begins with, or 0.
    next_tile: u64,
}

impl Pen {
    /// The most strokes that one leg and the flushes around it write.
    const ROOM: usize = 2 * LINE_BORDERS + 6;

    #[inline(always)]
    pub fn clear(&mut self) {
        self.strokes.clear();
        self.most = self.most.min(STROKES_PER_CHECK);
    }

    /// Records an arm, and returns its end. `own_tile` is that of the splitter that it leaves, or 0.
    ///
    /// An arm into a splitter's pointed end is also that splitter's arm, and must be recorded only once. `keeps_shared`
    /// gets the beam that walks it from there, and says whether to record it here.
    #[inline(always)]
    pub fn arm(
        &mut self,
        board: &Board,
        beam: Beam,
        own_tile: u64,
        keeps_shared: impl Fn(Beam) -> bool,
        progress: ProgressRef,
    ) -> Result<End> {
        self.make_room(progress)?;
        let home = beam.spot().block();
        if self.block != home {
            self.flush();
            self.block = home;
        }
        let (len_before, tracks_before) = (self.strokes.len(), [self.tracks[0] | own_tile, self.tracks[1]]);
        self.next_tile = own_tile;
        let mut rest = beam;
        let end = loop {
            let end = walk::follow_arm(
                board,
                rest,
                #[inline(always)]
                |leg| {
                    self.draw(leg, board.stride);
                    self.strokes.len() < self.most
                },
            );
            let End::Paused(beam) = end else { break end };
            self.make_room(progress)?;
            rest = beam;
        };
        if let End::Splitter { spot, heading, .. } = end
            && board.is_pointed(spot, heading) & !keeps_shared(Beam::leaving(spot, heading.reversed()))
        {
            self.strokes.truncate(len_before);
            (self.block, self.tracks) = (home, tracks_before);
        }
        Ok(end)
    }

    /// Makes strokes of all that the last arm has passed, and returns how many strokes there are.
    #[inline(always)]
    pub fn lift(&mut self) -> usize {
        self.flush();
        self.strokes.len()
    }

    #[inline(always)]
    pub fn strokes(&self) -> &[Stroke] {
        &self.strokes
    }

    #[inline(always)]
    fn make_room(&mut self, progress: ProgressRef) -> Result<()> {
        if self.strokes.len() >= self.most {
            progress.check()?;
            self.strokes.reserve(2 * Self::ROOM)?;
            self.most = self.strokes.len() + (self.strokes.spare().len() - Self::ROOM).min(STROKES_PER_CHECK);
        }
        Ok(())
    }

    #[inline(always)]
    fn draw(&mut self, leg: Leg, stride: usize) {
        let axis = leg.heading.axis();
        let faces_west = (leg.heading == Heading::East) | (leg.next == Heading::West);
        let own_mirror = if faces_west == (axis == 0) { leg.mirror } else { 0 };
        let (mut first, last) =
            (std::mem::replace(&mut self.next_tile, leg.mirror ^ own_mirror), leg.tail | own_mirror);
        if leg.borders >= LINE_BORDERS {
            let [head, tail] = [(first | leg.head).count_ones() as usize, last.count_ones() as usize];
            let ends = if leg.heading.ascends() { [head, tail] } else { [tail, head] };
            let (first_block, offset) =
                (leg.first_block.min(leg.last_block), leg.line.trailing_zeros() as usize >> (3 * axis));
            self.flush();
            self.push(Stroke::line(Line { first_block, inner_blocks: leg.borders - 1, axis, offset, ends }), true);
            self.block = leg.last_block;
            return;
        }
        let mut tiles = leg.head;
        for _ in 0..leg.borders {
            self.add(axis, first | tiles);
            self.flush();
            self.block = self.block.wrapping_add(walk::moves(stride)[leg.heading as usize]);
            (first, tiles) = (0, leg.line);
        }
        self.add(axis, first | last);
    }

    #[inline(always)]
    fn add(&mut self, axis: usize, tiles: u64) {
        let horizontal = tiles & (axis as u64).wrapping_neg();
        self.tracks = [self.tracks[0] | tiles ^ horizontal, self.tracks[1] | horizontal];
    }

    #[inline(always)]
    fn flush(&mut self) {
        let [upper, lower] = words(std::mem::take(&mut self.tracks));
        self.push(Stroke { place: 2 * self.block as u32, bits: upper }, upper != 0);
        self.push(Stroke { place: 2 * self.block as u32 + 1, bits: lower }, lower != 0);
    }

    /// Writes in any case, since a branch on `is_kept` would be mispredicted.
    #[inline(always)]
    fn push(&mut self, stroke: Stroke, is_kept: bool) {
        self.strokes.spare()[0] = stroke;
        self.strokes.keep(usize::from(is_kept));
    }
}
