//! The tiles that some nodes light together, kept up to date by reference counts.
//!
//! A node is on while a start or a node that is on refers to it. The graph has no cycle, so dropping the last reference
//! switches off exactly what nothing else reaches.

use bitvec::vec::BitVec;

use super::components::NO_NODE;
use super::dag::{Job, Nodes};
use super::strokes::{self, Shape, Stroke};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::counts::{Counts, Knowledge};
use crate::beam::start::EdgeStarts;
use crate::beam::visited::empty_bits;
use crate::beam::walk::{self, Beam};
use crate::memory::{self, Buffer};
use crate::progress::Watch;
use crate::simd::with_bit_instructions;

/// The weight between two looks at whether the work is cancelled.
const WEIGHT_PER_CHECK: u64 = 1 << 16;

/// One worker's visited set, and its reference counts.
pub(super) struct Cover<'a> {
    board: &'a Board<'a>,
    starts: EdgeStarts,
    pub nodes: &'a Nodes,
    /// Two bits for each tile, as [`strokes`] lays them out.
    lanes: BitVec<u64>,
    /// The tiles that are lit.
    tiles: u64,
    /// For a node that is on, its references. For any other, 0 or minus the time when it was last switched off.
    pub marks: Buffer<i32>,
    /// The node of the job that was counted last.
    current: u32,
    stack: Vec<u32>,
    lead_in: Vec<Stroke>,
    /// The weight of the nodes that are on, and of all that have been switched either way.
    pub weight: u64,
    pub switched: u64,
    /// The caller's clock, from 1 up.
    pub time: i32,
    /// The weight of the nodes that were switched off and on again at one time.
    pub repeated: u64,
    watch: Watch<'a>,
}

impl<'a> Cover<'a> {
    pub fn new(board: &'a Board<'a>, starts: EdgeStarts, nodes: &'a Nodes, watch: Watch<'a>) -> Result<Self> {
        Ok(Self {
            board,
            starts,
            nodes,
            lanes: empty_bits(2 * 64 * board.blocks.len())?,
            tiles: 0,
            marks: Buffer::dense(nodes.len())?,
            current: NO_NODE,
            stack: Vec::new(),
            lead_in: Vec::new(),
            weight: 0,
            switched: 0,
            time: 1,
            repeated: 0,
            watch,
        })
    }

    /// Adds a reference to a node, and so switches on all that it reaches.
    #[inline]
    pub fn add(&mut self, node: u32) -> Result<()> {
        match self.marks.get_mut(node as usize) {
            Some(references @ 1..) => *references += 1,
            Some(_) => with_bit_instructions!(self.board.level, self.switch::<true>(node))?,
            None => {}
        }
        Ok(())
    }

    /// Undoes [`add`](Self::add).
    #[inline]
    pub fn remove(&mut self, node: u32) -> Result<()> {
        match self.marks.get_mut(node as usize) {
            Some(references @ 2..) => *references -= 1,
            Some(_) => with_bit_instructions!(self.board.level, self.switch::<false>(node))?,
            None => {}
        }
        Ok(())
    }

    /// Removes the node of the last job.
    pub fn release(&mut self) -> Result<()> {
        let last = std::mem::replace(&mut self.current, NO_NODE);
        self.remove(last)
    }

    /// Goes on to a job whose node has just been added, and puts its count in place of the lanes of its lead-in.
    #[inline]
    pub fn move_to(&mut self, job: Job, counts: &Counts) -> Result<()> {
        self.release()?;
        self.current = job.node;
        let tiles = match counts.energized(job.index as usize) {
            0 => self.tiles,
            _ => with_bit_instructions!(self.board.level, self.count_with_lead_in(job))?,
        };
        counts.set(job.index as usize, Knowledge::Exactly(tiles));
        Ok(())
    }

    /// The lit tiles, with those on the way from the job's start to its node.
    #[inline(always)]
    fn count_with_lead_in(&mut self, job: Job) -> Result<u64> {
        let beam = Beam::from_start(self.board, self.starts.get(job.index as usize));
        self.lead_in.clear();
        strokes::record_arm(self.board, beam, 0, &mut self.lead_in, |_, _| false)?;
        let (words, mut tiles) = (self.lanes.as_raw_mut_slice(), self.tiles);
        for stroke in &self.lead_in {
            tiles = tiles.wrapping_add_signed(flip_stroke(words, stroke.shape(), self.board.stride));
        }
        for stroke in &self.lead_in {
            flip_stroke(words, stroke.shape(), self.board.stride);
        }
        Ok(tiles)
    }

    #[inline(always)]
    fn switch<const ON: bool>(&mut self, first: u32) -> Result<()> {
        let (nodes, words, marks) = (self.nodes, self.lanes.as_raw_mut_slice(), &mut *self.marks);
        let (stride, time) = (self.board.stride, self.time);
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
                tiles = tiles.wrapping_add_signed(flip_stroke(words, stroke.shape(), stride));
            }
            if weight > next_check {
                next_check = weight + WEIGHT_PER_CHECK;
                self.watch.check()?;
            }
        }
        self.tiles = tiles;
        self.weight = if ON { self.weight + weight } else { self.weight - weight };
        self.switched += weight;
        self.repeated += repeated;
        Ok(())
    }
}

/// Flips the lanes of a stroke, as raw words. Returns the rise in lit tiles.
#[inline(always)]
fn flip_stroke(words: &mut [u64], shape: Shape, stride: usize) -> i64 {
    match shape {
        Shape::Patch { word, lanes } => flip(&mut words[word], lanes),
        Shape::Line { mut block, bit, heading, blocks } => {
            let line = walk::line(heading, bit);
            let [upper, lower] = strokes::words(if heading.axis() == 0 { [line, 0] } else { [0, line] });
            let step = walk::moves(stride)[heading as usize];
            let (pairs, mut rise) = (words.as_chunks_mut::<2>().0, 0);
            for _ in 0..blocks {
                let pair = &mut pairs[block];
                rise += flip(&mut pair[0], upper) + flip(&mut pair[1], lower);
                block = block.wrapping_add(step);
            }
            rise
        }
    }
}

#[inline(always)]
fn flip(word: &mut u64, lanes: u64) -> i64 {
    let before = lit_tiles(*word);
    *word ^= lanes;
    lit_tiles(*word) - before
}

#[inline(always)]
fn lit_tiles(word: u64) -> i64 {
    (word as u32 | (word >> 32) as u32).count_ones().into()
}
