//! The tiles of an arm, recorded so that they can be switched on and off without walking it.
//!
//! Two arms can share a tile: they cross on an empty one, or use the two sides of a mirror. So each tile has two
//! *tracks*, and each track belongs to one arm at most. On an empty tile the track is the axis. On a mirror it is 0 for the
//! side that faces west, and 1 for the other. A splitter's tile belongs to the splitter alone.

use crate::Result;
use crate::beam::board::Board;
use crate::beam::start::Heading;
use crate::beam::walk::{self, Beam, End, Step};
use crate::memory;
use crate::progress::ProgressRef;

/// The strokes between two looks at whether the work is cancelled.
const STROKES_PER_CHECK: usize = 1 << 16;
/// Set in the `place` of a stroke that is a line.
const LINE: u32 = 1 << 31;

/// Some tracks. A *word* of tracks is four rows of a block: track 0 of their tiles in its low half, and track 1 in its high.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub(super) struct Stroke {
    place: u32,
    bits: u64,
}

pub(super) enum Shape {
    /// Any `tracks` of one word.
    Patch { word: usize, tracks: u64 },
    /// The row or column through `bit` of so many `blocks` in a row, from `block` on.
    Line { block: usize, bit: usize, heading: Heading, blocks: usize },
}

/// Fails if the board has more words than a stroke can name.
pub(super) fn check_size(board: &Board) -> Result<()> {
    memory::index(4 * board.blocks.len()).map(drop)
}

/// The two words of a block, given the tiles of each track.
#[inline(always)]
pub(super) fn words([first, second]: [u64; 2]) -> [u64; 2] {
    const LOW: u64 = u32::MAX as u64;
    [first & LOW | second << 32, first >> 32 | second & !LOW]
}

impl Stroke {
    #[inline(always)]
    pub fn shape(self) -> Shape {
        let Self { place, bits } = self;
        if place & LINE == 0 {
            return Shape::Patch { word: place as usize, tracks: bits };
        }
        let bits = bits as usize;
        let (bit, heading, blocks) = (bits & 63, Heading::from_index(bits >> 6), bits >> 8);
        Shape::Line { block: (place - LINE) as usize, bit, heading, blocks }
    }

    /// Its first block, and how many it has.
    #[inline(always)]
    pub fn blocks(self) -> (usize, usize) {
        match self.shape() {
            Shape::Patch { word, .. } => (word / 2, 1),
            Shape::Line { block, blocks, .. } => (block, blocks),
        }
    }

    #[inline(always)]
    pub fn tracks(self) -> u64 {
        match self.shape() {
            Shape::Patch { tracks, .. } => tracks.count_ones().into(),
            Shape::Line { blocks, .. } => 8 * blocks as u64,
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

/// Adds the strokes of an arm to `strokes`, and returns its end. `own_tile` is that of the splitter that it leaves, or 0.
///
/// An arm that ends by running into a splitter's pointed end is also that splitter's arm. It is recorded only if
/// `keeps_shared` says so for the beam that takes it backward.
#[inline(always)]
pub(super) fn record_arm(
    board: &Board,
    beam: Beam,
    own_tile: u64,
    strokes: &mut Vec<Stroke>,
    keeps_shared: impl Fn(Beam) -> bool,
    progress: ProgressRef,
) -> Result<End> {
    let (first, home) = (strokes.len(), beam.spot().block());
    let mut recorder = Recorder { strokes, block: home, tracks: [own_tile, 0], most: 0 };
    let mut rest = beam;
    let end = loop {
        memory::reserve(recorder.strokes, Recorder::ROOM)?;
        recorder.most = (recorder.strokes.capacity() - Recorder::ROOM).min(recorder.strokes.len() + STROKES_PER_CHECK);
        match walk::follow_arm(
            board,
            rest,
            #[inline(always)]
            |step| recorder.step(step),
        ) {
            End::Paused(beam) => rest = progress.check().map(|()| beam)?,
            end => break end,
        }
    };
    if let End::Splitter { spot, heading, .. } = end
        && board.is_pointed(spot, heading)
        && !keeps_shared(Beam::leaving(spot, heading.reversed()))
    {
        recorder.strokes.truncate(first);
        (recorder.block, recorder.tracks) = (home, [own_tile, 0]);
    }
    recorder.flush();
    Ok(end)
}

struct Recorder<'a> {
    strokes: &'a mut Vec<Stroke>,
    /// The tiles of each track that have been passed in `block`, and are not yet in `strokes`.
    block: usize,
    tracks: [u64; 2],
    /// Past so many `strokes`, the walk pauses.
    most: usize,
}

impl Recorder<'_> {
    /// The most strokes that a step and the last flush add.
    const ROOM: usize = 5;

    /// Returns whether there is room for another step.
    #[inline(always)]
    fn step(&mut self, step: Step) -> bool {
        let Step { block, blocks, straight, heading, next, .. } = step;
        if blocks > 1 {
            let bits = (blocks as u64) << 8 | (heading as u64) << 6 | u64::from(straight.trailing_zeros());
            self.strokes.push(Stroke { place: LINE + block as u32, bits });
        } else {
            if block != self.block {
                self.flush();
                self.block = block;
            }
            let mirror = step.mirror();
            let faces_west = (heading == Heading::East) | (next == Heading::West);
            let in_track_0 = (if heading.axis() == 0 { straight } else { 0 }) | (if faces_west { mirror } else { 0 });
            self.tracks[0] |= in_track_0;
            self.tracks[1] |= (straight | mirror) ^ in_track_0;
        }
        self.strokes.len() <= self.most
    }

    #[inline(always)]
    fn flush(&mut self) {
        let [upper, lower] = words(std::mem::take(&mut self.tracks));
        let (place, len) = (2 * self.block as u32, self.strokes.len());
        // Either may be empty, and a branch on that would go at random.
        let first = if upper != 0 { Stroke { place, bits: upper } } else { Stroke { place: place + 1, bits: lower } };
        self.strokes.extend([first, Stroke { place: place + 1, bits: lower }]);
        self.strokes.truncate(len + usize::from(upper != 0) + usize::from(lower != 0));
    }
}
