//! The tiles that some nodes light together, kept up to date by reference counts.
//!
//! A node is on while a start or a node that is on refers to it. The graph has no cycle, so dropping the last reference
//! switches off exactly what nothing else reaches.

use bitvec::vec::BitVec;
use fearless_simd::Level;

use super::dag::Nodes;
use super::strokes::{self, Shape};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::visited::empty_bits;
use crate::beam::walk;
use crate::memory::{self, Buffer};
use crate::progress::Watch;
use crate::simd::with_bit_instructions;

/// The nodes between two looks at whether the work is cancelled.
const NODES_PER_CHECK: u32 = 1 << 14;

/// One worker's visited set, and its reference counts.
pub(super) struct Cover<'a> {
    pub nodes: &'a Nodes,
    stride: usize,
    level: Level,
    /// Two bits for each tile, as [`strokes`] lays them out.
    lanes: BitVec<u64>,
    /// For a node that is on, its references. For any other, 0 or minus the time when it was last switched off.
    pub marks: Buffer<i32>,
    stack: Vec<u32>,
    /// The tiles that are lit.
    pub tiles: u64,
    /// The weight of the nodes that are on.
    pub weight: u64,
    /// The caller's clock, from 1 up.
    pub time: i32,
    /// The weight of the nodes that were switched on again, having been off only since `recent` or later.
    pub repeated: u64,
    pub recent: i32,
    watch: Watch<'a>,
}

impl<'a> Cover<'a> {
    pub fn new(board: &Board, nodes: &'a Nodes, watch: Watch<'a>) -> Result<Self> {
        let (lanes, marks) = (empty_bits(2 * 64 * board.blocks.len())?, Buffer::dense(nodes.len())?);
        let (stride, level, stack) = (board.stride, board.level, Vec::new());
        Ok(Self {
            nodes,
            stride,
            level,
            lanes,
            marks,
            stack,
            tiles: 0,
            weight: 0,
            time: 1,
            repeated: 0,
            recent: 1,
            watch,
        })
    }

    /// Switches on a node that no other refers to, and all that it reaches.
    pub fn add(&mut self, node: u32) -> Result<()> {
        with_bit_instructions!(self.level, self.switch::<true>(node))
    }

    /// Undoes [`add`](Self::add).
    pub fn remove(&mut self, node: u32) -> Result<()> {
        with_bit_instructions!(self.level, self.switch::<false>(node))
    }

    #[inline(always)]
    fn switch<const ON: bool>(&mut self, first: u32) -> Result<()> {
        let (nodes, words, marks) = (self.nodes, self.lanes.as_raw_mut_slice(), &mut *self.marks);
        let (mut tiles, mut weight, mut repeated) = (self.tiles, 0, 0);
        let (mut node, mut switched) = (first, 0u32);
        loop {
            weight += nodes.weight(node);
            for stroke in nodes.strokes_of(node) {
                tiles = tiles.wrapping_add_signed(flip_stroke(words, stroke.shape(), self.stride));
            }
            for &next in nodes.targets_of(node) {
                let Some(mark) = marks.get_mut(next as usize) else { continue };
                let before = *mark;
                if ON {
                    *mark = before.max(0) + 1;
                    if before <= -self.recent {
                        repeated += nodes.weight(next);
                    }
                } else {
                    *mark = if before == 1 { -self.time } else { before - 1 };
                }
                if if ON { before <= 0 } else { before == 1 } {
                    memory::push(&mut self.stack, next)?;
                }
            }
            let Some(next) = self.stack.pop() else { break };
            node = next;
            switched += 1;
            if switched.is_multiple_of(NODES_PER_CHECK) {
                self.watch.check()?;
            }
        }
        self.tiles = tiles;
        self.weight = if ON { self.weight + weight } else { self.weight - weight };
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
