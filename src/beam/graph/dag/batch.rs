//! The nodes of one batch of blocks: the arms of its splitters, merged by the strong components that lie within it.

use std::ops::Range;

use super::nodes::Nodes;
use super::strokes::{self, Stroke};
use crate::beam::board::{Board, Spot};
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::splitters::Splitters;
use crate::beam::walk::{Beam, End};
use crate::progress::ProgressRef;
use crate::tiles::ones;
use crate::{Result, memory};

/// The entries of the table by which a node's patches of one word find each other.
const MERGE_SLOTS: usize = 4096;

/// What a worker reuses from one batch of blocks to the next.
pub(super) struct Batch {
    /// For each of the batch's splitters, the two that its arms end at.
    targets: Vec<u32>,
    /// Where each splitter's `strokes` begin, and the end.
    offsets: Vec<usize>,
    strokes: Vec<Stroke>,
    components: Components,
    /// By the low bits of a word's number, the last stroke in `nodes` that may be a patch of it.
    last_patch: Vec<u32>,
    /// For each node, the last one that has got an edge to it.
    last_source: Vec<u32>,
    pub nodes: Nodes,
}

impl Batch {
    pub fn new() -> Result<Self> {
        Ok(Self {
            targets: Vec::new(),
            offsets: Vec::new(),
            strokes: Vec::new(),
            components: Components::default(),
            last_patch: vec![0; MERGE_SLOTS],
            last_source: Vec::new(),
            nodes: Nodes::new(),
        })
    }

    #[inline(always)]
    pub fn walk_arms(
        &mut self,
        board: &Board,
        splitters: &Splitters,
        blocks: Range<usize>,
        progress: ProgressRef,
    ) -> Result<()> {
        let count = (splitters.first(blocks.end) - splitters.first(blocks.start)) as usize;
        self.targets.clear();
        self.offsets.clear();
        self.strokes.clear();
        memory::reserve(&mut self.targets, 2 * count)?;
        memory::reserve(&mut self.offsets, count + 1)?;
        self.offsets.push(0);
        for block in blocks {
            for bit in ones(splitters.in_block(block)) {
                let splitter = Spot::new(block, bit);
                let mut own_tile = splitter.mask();
                for heading in board.outputs(splitter) {
                    let beam = Beam::leaving(splitter, heading);
                    let is_first = |other_end| beam < other_end;
                    self.targets.push(
                        match strokes::record_arm(board, beam, own_tile, &mut self.strokes, is_first, progress)? {
                            End::Splitter { spot, .. } => splitters.number(spot).unwrap_or(NO_NODE),
                            _ => NO_NODE,
                        },
                    );
                    own_tile = 0;
                }
                self.offsets.push(self.strokes.len());
            }
        }
        Ok(())
    }

    /// Makes a node of each strong component of the splitters with these `numbers`, and notes it for each of them.
    pub fn merge_components(&mut self, numbers: Range<u32>, node_of: &mut [u32], progress: ProgressRef) -> Result<()> {
        let Self { targets, offsets, strokes, components, last_patch, last_source, nodes } = self;
        components.search(numbers.clone(), |splitter| 2 * splitter..2 * splitter + 2, targets, progress)?;
        nodes.clear();
        last_source.clear();
        memory::reserve(&mut nodes.targets, targets.len())?;
        memory::reserve(&mut nodes.strokes, strokes.len())?;
        memory::reserve(last_source, numbers.len())?;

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
                        nodes.targets.push(target);
                    }
                }
                for &stroke in &strokes[offsets[member]..offsets[member + 1]] {
                    let slot = &mut last_patch[stroke.place() as usize % MERGE_SLOTS];
                    let earlier = nodes.strokes[first_stroke..].get_mut((*slot as usize).wrapping_sub(first_stroke));
                    if !earlier.is_some_and(|earlier| earlier.merge(stroke)) {
                        *slot = nodes.strokes.len() as u32;
                        nodes.strokes.push(stroke);
                    }
                }
            }
            nodes.close_node()?;
        }
        Ok(())
    }
}
