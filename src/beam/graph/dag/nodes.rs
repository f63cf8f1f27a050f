//! The arms as a directed graph, in compressed sparse rows. A start lights the strokes of the nodes that it reaches.

use std::ops::Range;

use bytemuck::Zeroable;

use super::strokes::Stroke;
use super::tuning::{LONG_STROKE, SAMPLED_STROKES};
use crate::Result;
use crate::memory::{self, List};
use crate::prefetch::prefetch;

/// Where a node's edges and strokes begin. They end where the next node's begin.
#[derive(Clone, Copy, Zeroable)]
struct Offsets {
    edges: u32,
    strokes: u32,
}

/// Nodes that are built one after another: first a node's targets and strokes are added, and then it is closed.
#[derive(Default)]
pub(super) struct Nodes {
    /// With one more entry than there are nodes.
    offsets: List<Offsets>,
    /// The node that each edge leads to. A number past the last node leads nowhere.
    pub targets: List<u32>,
    pub strokes: List<Stroke>,
}

/// The finished graph, which has no cycle.
pub(super) struct Dag {
    pub nodes: Nodes,
    /// Each node comes after all those that it has an edge to.
    pub order: List<u32>,
}

/// A start, and where it enters the graph.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Entry {
    index: u32,
    /// `node << 1 | has_lead_in`.
    way_in: u32,
}

impl Entry {
    #[inline(always)]
    pub fn new(index: usize, node: u32, has_lead_in: bool) -> Self {
        Self { index: index as u32, way_in: node << 1 | u32::from(has_lead_in) }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The node of the first splitter that it meets, or a number past the last node.
    #[inline(always)]
    pub fn node(self) -> u32 {
        self.way_in >> 1
    }

    /// Whether it lights any track on the way there that the graph lacks.
    #[inline(always)]
    pub fn has_lead_in(self) -> bool {
        self.way_in & 1 == 1
    }
}

impl Nodes {
    /// With room for about this many nodes, which costs no memory until it is used.
    pub fn with_room(nodes: usize) -> Result<Self> {
        let mut offsets = List::with_capacity(nodes + 1)?;
        offsets.push(Offsets::zeroed())?;
        Ok(Self { offsets, targets: List::with_capacity(2 * nodes)?, strokes: List::with_capacity(2 * nodes)? })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub fn close_node(&mut self) -> Result<()> {
        let (edges, strokes) = (memory::index(self.targets.len())?, memory::index(self.strokes.len())?);
        self.offsets.push(Offsets { edges, strokes })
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
        let (first, edges, strokes) = (self.len() as u32, self.targets.len() as u32, self.strokes.len() as u32);
        let shifted = |end: &Offsets| Offsets { edges: end.edges + edges, strokes: end.strokes + strokes };
        self.offsets.extend(other.offsets[1..].iter().map(shifted))?;
        self.targets.extend_from_slice(&other.targets)?;
        self.strokes.extend_from_slice(&other.strokes)?;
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
    pub fn strokes_of(&self, node: u32) -> &[Stroke] {
        &self.strokes[self.offsets[node as usize].strokes as usize..self.offsets[node as usize + 1].strokes as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, node: u32) {
        prefetch(&self.offsets, node as usize);
    }

    /// What it costs to switch a node on or off.
    #[inline(always)]
    pub fn weight(&self, node: u32) -> u64 {
        1 + u64::from(self.offsets[node as usize + 1].strokes - self.offsets[node as usize].strokes)
    }

    pub fn total_weight(&self) -> u64 {
        (self.len() + self.strokes.len()) as u64
    }

    /// Whether painting would be most of the work, by a sample of the strokes.
    pub fn has_long_strokes(&self) -> bool {
        let mut random = fastrand::Rng::with_seed(0);
        let sample = (0..SAMPLED_STROKES).filter_map(|_| random.choice(&*self.strokes));
        sample.map(|stroke| stroke.tracks()).sum::<u64>() >= LONG_STROKE * SAMPLED_STROKES as u64
    }

    /// The node in which the running sum of the weights passes `place`. So a random place picks a node by its weight.
    pub fn at_weight(&self, place: u64) -> u32 {
        let (mut low, mut high) = (0, self.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            if middle as u64 + u64::from(self.offsets[middle].strokes) <= place { low = middle } else { high = middle }
        }
        low as u32
    }
}
