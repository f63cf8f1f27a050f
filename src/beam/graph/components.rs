//! Strong components, by Gabow's path-based search with no recursion.
//!
//! The search also cuts the cycles, in place. Within a component it keeps only the edges of the search tree, and it
//! points every edge from outside at the component's root. So a root still reaches all that it did.

use std::ops::Range;

use crate::Result;
use crate::memory::{self, List};
use crate::progress::ProgressRef;

/// The target of an edge that leads nowhere.
pub(crate) const NO_NODE: u32 = u32::MAX;
/// Set in the mark of a node whose component is complete. The other bits are its root.
const COMPLETE: u32 = 1 << 31;
/// The nodes between two checks for cancellation.
pub(crate) const NODES_PER_CHECK: usize = 1 << 16;

/// A node that a depth-first search has come through, and the edges that it has yet to follow.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Frame {
    node: u32,
    edges: [u32; 2],
}

impl Frame {
    #[inline(always)]
    pub fn new(node: u32, edges: Range<u32>) -> Self {
        Self { node, edges: [edges.start, edges.end] }
    }

    #[inline(always)]
    pub fn resume(self) -> (u32, Range<u32>) {
        (self.node, self.edges[0]..self.edges[1])
    }
}

/// The result of a search, and the stacks that the next one reuses.
#[derive(Default)]
pub(crate) struct Components {
    /// Each node comes after all those that it has an edge to, and each component ends with its root.
    pub order: List<u32>,
    /// For each node, 0 until it is met, then its place in `open` counted from 1, and at last [`COMPLETE`].
    marks: List<u32>,
    /// The nodes that have been met and have no component yet.
    open: List<u32>,
    /// `open` falls into runs that are known to be strongly connected. This has the mark of each run's first node.
    runs: List<u32>,
    path: List<Frame>,
}

impl Components {
    /// Searches the `nodes`, whose `edges` are places in `targets`. Any other target is left alone.
    ///
    /// `edges`, [`root`](Self::root) and [`order`](Self::order) number the nodes from 0, and `targets` from
    /// `nodes.start`.
    pub fn search(
        &mut self,
        nodes: Range<u32>,
        edges: impl Fn(u32) -> Range<u32>,
        targets: &mut [u32],
        progress: ProgressRef,
    ) -> Result<()> {
        let Self { order, marks, open, runs, path } = self;
        // Node ids must fit in 30 bits; the top two are flags.
        memory::index(4 * nodes.len())?;
        order.clear();
        marks.clear();
        order.reserve(nodes.len())?;
        marks.extend(std::iter::repeat_n(0, nodes.len()))?;
        let marks = &mut **marks;

        let mut met = 0usize;
        for first in 0..nodes.len() as u32 {
            if marks[first as usize] != 0 {
                continue;
            }
            let mut node = first;
            'meet: loop {
                met += 1;
                if met.is_multiple_of(NODES_PER_CHECK) {
                    progress.check()?;
                }
                open.push(node)?;
                marks[node as usize] = open.len() as u32;
                runs.push(open.len() as u32)?;
                let mut unfollowed = edges(node);
                loop {
                    while let Some(edge) = unfollowed.next() {
                        let target = &mut targets[edge as usize];
                        let next = target.wrapping_sub(nodes.start);
                        match marks.get(next as usize).copied() {
                            None => {}
                            Some(0) => {
                                path.push(Frame::new(node, unfollowed))?;
                                node = next;
                                continue 'meet;
                            }
                            Some(mark @ COMPLETE..) => *target = nodes.start + (mark - COMPLETE),
                            Some(mark) => {
                                *target = NO_NODE;
                                while runs.last().is_some_and(|&run| run > mark) {
                                    runs.pop();
                                }
                            }
                        }
                    }
                    let run = marks[node as usize];
                    if runs.last() == Some(&run) {
                        runs.pop();
                        while open.len() >= run as usize
                            && let Some(member) = open.pop()
                        {
                            marks[member as usize] = COMPLETE + node;
                            order.push(member)?;
                        }
                    }
                    let Some(parent) = path.pop() else { break 'meet };
                    (node, unfollowed) = parent.resume();
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn root(&self, node: u32) -> u32 {
        self.marks[node as usize] - COMPLETE
    }

    /// The nodes of each component, each after all that it has an edge to.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.order.split_inclusive(|&node| self.root(node) == node)
    }
}
