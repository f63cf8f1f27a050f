//! Upper bounds that spare most starts from being counted, where paths do not rejoin.

use super::dag::Dag;
use crate::Result;
use crate::memory::Buffer;
use crate::progress::Watch;

/// The nodes between two looks at whether the work is cancelled.
const NODES_PER_CHECK: usize = 1 << 16;

/// For each node, its own lanes plus the bounds of its successors: no fewer than the tiles that it lights.
///
/// Each path that splits and rejoins doubles a bound. So once one passes `useless`, the others are unlikely to tell
/// anything, and there are none.
#[inline(always)]
pub(super) fn upper_bounds(dag: &Dag, useless: u64, watch: Watch) -> Result<Option<Buffer<u64>>> {
    let mut bounds: Buffer<u64> = Buffer::dense(dag.nodes.len())?;
    for nodes in dag.order.chunks(NODES_PER_CHECK) {
        for &node in nodes {
            let mut bound = 0;
            for stroke in dag.nodes.strokes_of(node) {
                bound += stroke.lanes();
            }
            for &next in dag.nodes.targets_of(node) {
                bound = bound.saturating_add(bounds.get(next as usize).copied().unwrap_or(0));
            }
            if bound > useless {
                return Ok(None);
            }
            bounds[node as usize] = bound;
        }
        watch.check()?;
    }
    Ok(Some(bounds))
}
