//! Sharing out the blocks among workers, where painting long lines is most of their work.

use super::nodes::{Dag, Job};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::graph::components::{NO_NODE, NODES_PER_CHECK};
use crate::beam::walk::visited::empty_bits;
use crate::progress::ProgressRef;

/// The strokes that stand for all, and the mean blocks of one from which painting outweighs going through the graph.
const SAMPLED_STROKES: usize = 256;
const LONG_STROKE: usize = 3;
/// The most runs of blocks that the painting is added up for. A border lies between two.
const BINS: usize = 1024;

/// The borders between shares of the blocks, in each of which the `jobs` paint about as much. There are none unless a
/// sample of the strokes is long.
pub(super) fn borders(
    board: &Board,
    dag: &Dag,
    jobs: &[Job],
    workers: usize,
    progress: ProgressRef,
) -> Result<Option<Vec<usize>>> {
    let mut random = fastrand::Rng::with_seed(0);
    let sample = (0..SAMPLED_STROKES).filter_map(|_| random.choice(&dag.nodes.strokes));
    if workers == 1 || sample.map(|stroke| stroke.blocks().1).sum::<usize>() < LONG_STROKE * SAMPLED_STROKES {
        return Ok(None);
    }
    let bin_shift = board.blocks.len().div_ceil(BINS).next_power_of_two().ilog2();
    let mut painted = painted_blocks(dag, jobs, bin_shift, progress)?;
    for bin in 1..BINS {
        painted[bin] += painted[bin - 1];
    }
    let border = |worker| painted.partition_point(|&so_far| so_far < painted[BINS - 1] * worker / workers) << bin_shift;
    Ok(Some((0..workers).map(border).chain([board.blocks.len()]).collect()))
}

/// For each bin, the blocks of the strokes that begin in it and that some job reaches.
fn painted_blocks(
    Dag { nodes, order }: &Dag,
    jobs: &[Job],
    bin_shift: u32,
    progress: ProgressRef,
) -> Result<Vec<usize>> {
    let (mut reached, mut painted) = (empty_bits(nodes.len())?, vec![0; BINS]);
    for job in jobs.iter().filter(|job| job.node != NO_NODE) {
        reached.set(job.node as usize, true);
    }
    for part in order.rchunks(NODES_PER_CHECK) {
        for &node in part.iter().rev() {
            if !reached[node as usize] {
                continue;
            }
            for &next in nodes.targets_of(node).iter().filter(|&&next| next != NO_NODE) {
                reached.set(next as usize, true);
            }
            for (first, count) in nodes.strokes_of(node).iter().map(|stroke| stroke.blocks()) {
                painted[first >> bin_shift] += count;
            }
        }
        progress.check()?;
    }
    Ok(painted)
}
