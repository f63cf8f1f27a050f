//! The nodes of one batch of blocks: the arms of its splitters, merged by the strong components that lie within it.

use std::ops::Range;

use super::nodes::Nodes;
use super::strokes::Pen;
use super::tuning::MERGE_SLOTS;
use crate::Result;
use crate::beam::board::{Board, Spot};
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::splitters::Splitters;
use crate::beam::walk::{Beam, End};
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::tiles::ones;

/// What a worker reuses from one batch of blocks to the next.
pub(super) struct BatchBuilder {
    /// For each of the batch's splitters, the two that its arms end at.
    targets: Vec<u32>,
    /// Where each splitter's strokes begin, and the end.
    offsets: Vec<usize>,
    pen: Pen,
    components: Components,
    /// A hash table from a word's number to the last stroke in `nodes` that may be a patch of that word.
    last_patch: Vec<u32>,
    /// For each node, the last node that was given an edge to it, so that no edge is added twice.
    last_source: Vec<u32>,
    pub nodes: Nodes,
}

impl BatchBuilder {
    pub fn new() -> Result<Self> {
        Ok(Self {
            targets: Vec::new(),
            offsets: Vec::new(),
            pen: Pen::default(),
            components: Components::default(),
            last_patch: vec![0; MERGE_SLOTS],
            last_source: Vec::new(),
            nodes: Nodes::with_room(0)?,
        })
    }

    /// Records the arms of the splitters in `blocks`.
    pub fn walk_arms(
        &mut self,
        board: &Board,
        splitters: &Splitters,
        blocks: Range<usize>,
        progress: ProgressRef,
    ) -> Result<()> {
        dispatch!(board.level, self.record_arms(board, splitters, blocks, progress))
    }

    #[inline(always)]
    fn record_arms(
        &mut self,
        board: &Board,
        splitters: &Splitters,
        blocks: Range<usize>,
        progress: ProgressRef,
    ) -> Result<()> {
        let count = (splitters.first(blocks.end) - splitters.first(blocks.start)) as usize;
        self.targets.resize(2 * count, NO_NODE);
        self.offsets.resize(count + 1, 0);
        let (targets, ends) = (self.targets.as_chunks_mut::<2>().0, &mut self.offsets[1..]);
        // As locals, they can stay in registers.
        let (board, mut pen, mut number) = (&{ *board }, std::mem::take(&mut self.pen), 0);
        pen.clear();
        for block in blocks {
            for bit in ones(splitters.in_block(block)) {
                let splitter = Spot::new(block, bit);
                let mut own_tile = splitter.mask();
                for (heading, target) in board.outputs(splitter).into_iter().zip(&mut targets[number]) {
                    let beam = Beam::leaving(splitter, heading);
                    *target = match pen.arm(board, beam, own_tile, |other_end| beam < other_end, progress)? {
                        End::Splitter { spot, .. } => splitters.number(spot).unwrap_or(NO_NODE),
                        _ => NO_NODE,
                    };
                    own_tile = 0;
                }
                ends[number] = pen.lift();
                number += 1;
            }
        }
        self.pen = pen;
        Ok(())
    }

    /// Makes a node of each strong component of the splitters with these `numbers`, and fills in `node_of` for them.
    pub fn merge_components(&mut self, numbers: Range<u32>, node_of: &mut [u32], progress: ProgressRef) -> Result<()> {
        let Self { targets, offsets, pen, components, last_patch, last_source, nodes } = self;
        components.search(numbers.clone(), |splitter| 2 * splitter..2 * splitter + 2, targets, progress)?;
        nodes.clear();
        last_source.clear();

        for (node, members) in (0..).zip(components.iter()) {
            let first_stroke = nodes.strokes.len();
            last_source.push(node);
            members.iter().for_each(|&member| node_of[member as usize] = node);
            for member in members.iter().map(|&member| member as usize) {
                for &target in &targets[2 * member..2 * member + 2] {
                    let is_new = match node_of.get(target.wrapping_sub(numbers.start) as usize) {
                        Some(&next) => std::mem::replace(&mut last_source[next as usize], node) != node,
                        None => target != NO_NODE,
                    };
                    if is_new {
                        nodes.targets.push(target)?;
                    }
                }
                for &stroke in &pen.strokes()[offsets[member]..offsets[member + 1]] {
                    let slot = &mut last_patch[stroke.place() as usize % MERGE_SLOTS];
                    let earlier = nodes.strokes[first_stroke..].get_mut((*slot as usize).wrapping_sub(first_stroke));
                    if !earlier.is_some_and(|earlier| earlier.merge(stroke)) {
                        *slot = nodes.strokes.len() as u32;
                        nodes.strokes.push(stroke)?;
                    }
                }
            }
            nodes.close_node()?;
        }
        Ok(())
    }
}
