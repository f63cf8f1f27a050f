//! The tiles that some nodes light together, kept up to date by reference counts.
//!
//! A node is on while a start or a node that is on refers to it. The graph has no cycle, so dropping the last reference
//! switches off exactly what nothing else reaches.

use std::ops::Range;

use bitvec::vec::BitVec;

use super::nodes::{Job, Nodes};
use super::strokes::{self, Shape, Stroke};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::graph::components::NO_NODE;
use crate::beam::start::EdgeStarts;
use crate::beam::walk::visited::empty_bits;
use crate::beam::walk::{self, Beam};
use crate::memory::{self, Buffer};
use crate::progress::ProgressRef;
use crate::simd::dispatch;

/// The weight between two looks at whether the work is cancelled.
const WEIGHT_PER_CHECK: u64 = 1 << 16;

/// One worker's visited set, and its reference counts.
pub(super) struct RefCountedSet<'a> {
    board: &'a Board<'a>,
    starts: EdgeStarts,
    pub nodes: &'a Nodes,
    /// The blocks whose tiles it counts.
    blocks: Range<usize>,
    /// Two bits for each of those tiles, as [`strokes`] lays them out.
    tracks: BitVec<u64>,
    /// The tiles that are lit.
    tiles: u64,
    /// For a node that is on, its references. For any other, 0 or minus the time when it was last switched off.
    pub marks: Buffer<i32>,
    /// The node of the job that was counted last.
    current: u32,
    stack: Vec<u32>,
    lead_in: Vec<Stroke>,
    /// The caller's clock, from 1 up.
    pub time: i32,
    /// The weight of the nodes that were switched off and on again at one time.
    pub repeated: u64,
    progress: ProgressRef<'a>,
}

impl<'a> RefCountedSet<'a> {
    pub fn new(
        board: &'a Board<'a>,
        starts: EdgeStarts,
        nodes: &'a Nodes,
        blocks: Range<usize>,
        progress: ProgressRef<'a>,
    ) -> Result<Self> {
        Ok(Self {
            board,
            starts,
            nodes,
            tracks: empty_bits(2 * 64 * blocks.len())?,
            blocks,
            tiles: 0,
            marks: Buffer::dense(nodes.len())?,
            current: NO_NODE,
            stack: Vec::new(),
            lead_in: Vec::new(),
            time: 1,
            repeated: 0,
            progress,
        })
    }

    /// Adds a reference to a node, and so switches on all that it reaches.
    #[inline]
    pub fn add(&mut self, node: u32) -> Result<()> {
        match self.marks.get_mut(node as usize) {
            Some(references @ 1..) => *references += 1,
            Some(_) => dispatch!(self.board.level, self.switch::<true>(node))?,
            None => {}
        }
        Ok(())
    }

    /// Undoes [`add`](Self::add).
    #[inline]
    pub fn remove(&mut self, node: u32) -> Result<()> {
        match self.marks.get_mut(node as usize) {
            Some(references @ 2..) => *references -= 1,
            Some(_) => dispatch!(self.board.level, self.switch::<false>(node))?,
            None => {}
        }
        Ok(())
    }

    /// Goes on to a job whose node has just been added, and returns its count. A lead-in with no tracks may be left out.
    #[inline]
    pub fn move_to(&mut self, job: Job, has_lead_in: bool) -> Result<u64> {
        let last = std::mem::replace(&mut self.current, job.node);
        self.remove(last)?;
        if has_lead_in { dispatch!(self.board.level, self.count_with_lead_in(job)) } else { Ok(self.tiles) }
    }

    /// The lit tiles, with those on the way from the job's start to its node.
    #[inline(always)]
    fn count_with_lead_in(&mut self, job: Job) -> Result<u64> {
        let beam = Beam::from_start(self.board, self.starts.get(job.index as usize));
        self.lead_in.clear();
        strokes::record_arm(self.board, beam, 0, &mut self.lead_in, |_| false, self.progress)?;
        let (words, mut tiles) = (self.tracks.as_raw_mut_slice(), self.tiles);
        for stroke in &self.lead_in {
            tiles = tiles.wrapping_add_signed(flip_stroke(words, self.blocks.start, stroke.shape(), self.board.stride));
        }
        for stroke in &self.lead_in {
            flip_stroke(words, self.blocks.start, stroke.shape(), self.board.stride);
        }
        Ok(tiles)
    }

    #[inline(always)]
    fn switch<const ON: bool>(&mut self, first: u32) -> Result<()> {
        let (nodes, words, marks) = (self.nodes, self.tracks.as_raw_mut_slice(), &mut *self.marks);
        let (first_block, stride, time) = (self.blocks.start, self.board.stride, self.time);
        let (mut tiles, mut weight, mut repeated, mut next_check) = (self.tiles, 0, 0, WEIGHT_PER_CHECK);
        let mut referents = std::slice::from_ref(&first);
        loop {
            // The last node that switches is taken up at once, so a chain never touches the stack.
            let mut due = None;
            for &node in referents {
                let Some(mark) = marks.get_mut(node as usize) else { continue };
                let before = *mark;
                let switches = if ON { before <= 0 } else { before == 1 };
                *mark = match (ON, switches) {
                    (true, _) => before.max(0) + 1,
                    (false, true) => -time,
                    (false, false) => before - 1,
                };
                if switches {
                    if ON && before == -time {
                        repeated += nodes.weight(node);
                    }
                    if let Some(earlier) = due.replace(node) {
                        memory::push(&mut self.stack, earlier)?;
                    }
                }
            }
            let Some(node) = due.or_else(|| self.stack.pop()) else { break };
            referents = nodes.targets_of(node);
            weight += nodes.weight(node);
            for stroke in nodes.strokes_of(node) {
                tiles = tiles.wrapping_add_signed(flip_stroke(words, first_block, stroke.shape(), stride));
            }
            if weight > next_check {
                next_check = weight + WEIGHT_PER_CHECK;
                self.progress.check()?;
            }
        }
        self.tiles = tiles;
        self.repeated += repeated;
        Ok(())
    }
}

/// Flips the tracks of a stroke as far as they lie in `words`, which begin at `first_block`. Returns the rise in lit tiles.
#[inline(always)]
fn flip_stroke(words: &mut [u64], first_block: usize, shape: Shape, stride: usize) -> i64 {
    match shape {
        Shape::Patch { word, tracks } => match words.get_mut(word.wrapping_sub(2 * first_block)) {
            Some(word) => flip(word, tracks),
            None => 0,
        },
        Shape::Line { block, bit, heading, blocks } => {
            let (pairs, step) = (words.as_chunks_mut::<2>().0, walk::moves(stride)[heading as usize]);
            let last = block.wrapping_add(step.wrapping_mul(blocks - 1));
            if block.max(last) < first_block || block.min(last) >= first_block + pairs.len() {
                return 0;
            }
            let line = walk::line(heading, bit);
            let [upper, lower] = strokes::words(if heading.axis() == 0 { [line, 0] } else { [0, line] });
            let (mut place, mut rise) = (block.wrapping_sub(first_block), 0);
            for _ in 0..blocks {
                if let Some(pair) = pairs.get_mut(place) {
                    rise += flip(&mut pair[0], upper) + flip(&mut pair[1], lower);
                }
                place = place.wrapping_add(step);
            }
            rise
        }
    }
}

#[inline(always)]
fn flip(word: &mut u64, tracks: u64) -> i64 {
    let before = lit_tiles(*word);
    *word ^= tracks;
    lit_tiles(*word) - before
}

#[inline(always)]
fn lit_tiles(word: u64) -> i64 {
    (word as u32 | (word >> 32) as u32).count_ones().into()
}
