//! The arms as a directed graph, in compressed sparse rows. A start lights the strokes of the nodes that it reaches.

use std::ops::Range;

use bytemuck::Zeroable;

use super::strokes::Stroke;
use crate::{Result, memory};

/// Where a node's edges and strokes begin. They end where the next node's begin.
#[derive(Clone, Copy, Default)]
struct Offsets {
    edges: u32,
    strokes: u32,
}

/// Nodes that are built one after another: first a node's targets and strokes are added, and then it is closed.
pub(crate) struct Nodes {
    /// With one more entry than there are nodes.
    offsets: Vec<Offsets>,
    /// The node that each edge leads to, or [`NO_NODE`](crate::beam::graph::components::NO_NODE).
    pub targets: Vec<u32>,
    pub(super) strokes: Vec<Stroke>,
}

/// The finished graph, which has no cycle.
pub(crate) struct Dag {
    pub nodes: Nodes,
    /// Each node comes after all those that it has an edge to.
    pub order: Vec<u32>,
}

/// A start that is yet to be counted.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Job {
    pub index: u32,
    /// The node of the first splitter that it meets, or `NO_NODE`.
    pub node: u32,
}

impl Nodes {
    pub fn new() -> Self {
        Self { offsets: vec![Offsets::default()], targets: Vec::new(), strokes: Vec::new() }
    }

    /// Growing copies a list or breaks up its huge pages, and room that is never used costs no memory.
    pub fn with_room(nodes: usize) -> Result<Self> {
        let mut empty = Self::new();
        memory::reserve_exact(&mut empty.offsets, nodes)?;
        memory::reserve_exact(&mut empty.targets, 2 * nodes)?;
        memory::reserve_exact(&mut empty.strokes, 2 * nodes)?;
        Ok(empty)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub fn close_node(&mut self) -> Result<()> {
        let (edges, strokes) = (memory::index(self.targets.len())?, memory::index(self.strokes.len())?);
        memory::push(&mut self.offsets, Offsets { edges, strokes })
    }

    pub fn clear(&mut self) {
        self.offsets.truncate(1);
        self.targets.clear();
        self.strokes.clear();
    }

    /// Copies `other` to the end, and returns the number that its first node has got.
    pub fn append(&mut self, other: &Self) -> Result<u32> {
        memory::index(self.len() + other.len())?;
        memory::index(self.targets.len() + other.targets.len())?;
        memory::index(self.strokes.len() + other.strokes.len())?;
        memory::reserve(&mut self.offsets, other.len())?;
        memory::reserve(&mut self.targets, other.targets.len())?;
        memory::reserve(&mut self.strokes, other.strokes.len())?;
        let (first, edges, strokes) = (self.len() as u32, self.targets.len() as u32, self.strokes.len() as u32);
        let shifted = |end: &Offsets| Offsets { edges: end.edges + edges, strokes: end.strokes + strokes };
        self.offsets.extend(other.offsets[1..].iter().map(shifted));
        self.targets.extend_from_slice(&other.targets);
        self.strokes.extend_from_slice(&other.strokes);
        Ok(first)
    }

    /// A node's places in `targets`.
    #[inline(always)]
    pub fn edges(&self, node: u32) -> Range<u32> {
        self.offsets[node as usize].edges..self.offsets[node as usize + 1].edges
    }

    #[inline(always)]
    pub fn targets_of(&self, node: u32) -> &[u32] {
        let Range { start, end } = self.edges(node);
        &self.targets[start as usize..end as usize]
    }

    #[inline(always)]
    pub(super) fn strokes_of(&self, node: u32) -> &[Stroke] {
        &self.strokes[self.offsets[node as usize].strokes as usize..self.offsets[node as usize + 1].strokes as usize]
    }

    /// What it costs to switch a node on or off, in strokes.
    #[inline(always)]
    pub fn weight(&self, node: u32) -> u64 {
        1 + u64::from(self.offsets[node as usize + 1].strokes - self.offsets[node as usize].strokes)
    }

    pub fn total_weight(&self) -> u64 {
        (self.len() + self.strokes.len()) as u64
    }
}
