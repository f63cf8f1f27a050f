//! From the board to a graph with no cycle.
//!
//! Batches of blocks are worked on in parallel: each walks the arms of its splitters, and makes one node of every strong
//! component that lies within it. One serial search then takes out the cycles that span batches.

use std::sync::Mutex;

use super::batch::Batch;
use super::nodes::{Dag, Job, Nodes};
use super::strokes;
use crate::Result;
use crate::beam::board::{Board, Spot};
use crate::beam::counts::{CountState, Counts};
use crate::beam::flood;
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::start::EdgeStarts;
use crate::beam::start::Start;
use crate::beam::walk::{self, Beam, End};
use crate::memory::{self, Buffer};
use crate::parallel::{self, lock};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;

/// The blocks in a batch. More of them hold more whole components, and fewer fit the cache.
const BATCH_BLOCKS: usize = 2048;
/// Long arms seldom close a cycle within a batch, and a few of them may be most of the work.
const BATCH_BLOCKS_FOR_LONG_ARMS: usize = 128;
/// The starts to walk, and the edges or jobs to renumber, in a batch.
const BATCH_STARTS: usize = 512;
const BATCH_EDGES: usize = 1 << 16;
/// To seed a flood with a start costs about a tenth of walking the arms of so many splitters.
const SPLITTERS_PER_SEED: usize = 8;
/// About what the graph takes for each splitter, with all that is needed to search and count it.
const BYTES_PER_SPLITTER: u64 = 36;

/// The graph of all that the starts light whose `counts` are unknown, and a job for each of those.
///
/// It leaves the tracks of each start's lead-in in `counts`, as if that were a bound.
pub(crate) fn condense(
    board: &Board,
    starts: EdgeStarts,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<(Dag, Buffer<Job>)> {
    strokes::check_size(board)?;
    let unknown = counts.unknown(0..starts.len()).count();
    let splitters = {
        phase!("reach");
        // A flood finds the splitters that matter. It would cost more than it could save where they are few, or where
        // the grid is so thin that the starts reach nearly all.
        if board.has_few_splitters() || board.splitters < (SPLITTERS_PER_SEED * unknown) as u64 {
            Splitters::new(board, Selection::All, progress)?
        } else {
            let seeds = counts.unknown(0..starts.len()).map(|index| starts.get(index));
            Splitters::new(board, Selection::Within(&flood::flood(board, seeds, progress)?), progress)?
        }
    };
    let (mut nodes, mut jobs) = {
        phase!("arms");
        let (nodes, node_of) = nodes(board, &splitters, progress)?;
        (
            nodes,
            jobs(
                board,
                starts,
                counts,
                unknown,
                |splitter| splitters.number(splitter).map_or(NO_NODE, |number| node_of[number as usize]),
                progress,
            )?,
        )
    };
    drop(splitters);

    phase!("components");
    let (mut components, mut targets) = (Components::default(), std::mem::take(&mut nodes.targets));
    components.search(0..nodes.len() as u32, |node| nodes.edges(node), &mut targets, progress)?;
    nodes.targets = targets;
    parallel::for_each(board.threads, jobs.chunks_mut(BATCH_EDGES), |_, jobs| {
        jobs.iter_mut().filter(|job| job.node != NO_NODE).for_each(|job| job.node = components.root(job.node));
        progress.check()
    })?;
    Ok((Dag { nodes, order: components.order }, jobs))
}

/// The nodes, and that of each splitter.
fn nodes(board: &Board, splitters: &Splitters, progress: ProgressRef) -> Result<(Nodes, Buffer<u32>)> {
    memory::ensure(splitters.len() as u64 * BYTES_PER_SPLITTER, &"the graph of this grid", memory::MORE_MEMORY)?;
    let all = Mutex::new(Nodes::with_room(splitters.len())?);

    // Until every batch has been added, an edge names a splitter and not its node.
    let mut node_of: Buffer<u32> = Buffer::dense(splitters.len())?;
    let mut rest = &mut *node_of;
    let size = if board.has_few_splitters() { BATCH_BLOCKS_FOR_LONG_ARMS } else { BATCH_BLOCKS };
    let batches = parallel::batches(board.blocks.len(), size).filter_map(|blocks| {
        let count = splitters.first(blocks.end) - splitters.first(blocks.start);
        Some((blocks, rest.split_off_mut(..count as usize)?)).filter(|_| count > 0)
    });
    parallel::for_each_with(board.threads, batches, Batch::new, |batch, _, (blocks, node_of)| {
        let numbers = splitters.first(blocks.start)..splitters.first(blocks.end);
        dispatch!(board.level, batch.walk_arms(board, splitters, blocks, progress))?;
        batch.merge_components(numbers, node_of, progress)?;
        let first = lock(&all).append(&batch.nodes)?;
        node_of.iter_mut().for_each(|node| *node += first);
        progress.check()
    })?;

    let mut nodes = std::mem::replace(&mut *lock(&all), Nodes::new());
    parallel::for_each(board.threads, nodes.targets.chunks_mut(BATCH_EDGES), |_, targets| {
        targets.iter_mut().for_each(|target| *target = node_of[*target as usize]);
        progress.check()
    })?;
    Ok((nodes, node_of))
}

/// Walks each start whose count is unknown to its first splitter.
fn jobs(
    board: &Board,
    starts: EdgeStarts,
    counts: &Counts,
    unknown: usize,
    node_of: impl Fn(Spot) -> u32 + Sync,
    progress: ProgressRef,
) -> Result<Buffer<Job>> {
    memory::index(starts.len())?;
    let mut jobs: Buffer<Job> = Buffer::dense(unknown)?;
    let mut rest = &mut *jobs;
    let batches = parallel::batches(starts.len(), BATCH_STARTS).map(|indices| {
        let count = counts.unknown(indices.clone()).count();
        (indices, rest.split_off_mut(..count).unwrap_or_default())
    });
    parallel::for_each(board.threads, batches, |_, (indices, jobs)| {
        dispatch!(board.level, {
            for (job, index) in jobs.iter_mut().zip(counts.unknown(indices)) {
                let (tracks, splitter) = first_splitter(board, starts.get(index), progress);
                counts.set(index, CountState::AtMost(tracks));
                *job = Job { index: index as u32, node: splitter.map_or(NO_NODE, &node_of) };
            }
        });
        progress.check()
    })?;
    Ok(jobs)
}

/// The tracks that lead from a start to its first splitter, and that splitter. They mean nothing once cancelled.
#[inline(always)]
fn first_splitter(board: &Board, start: Start, progress: ProgressRef) -> (u64, Option<Spot>) {
    let mut tracks = 0;
    let end = walk::follow_arm(
        board,
        Beam::from_start(board, start),
        #[inline(always)]
        |step| {
            tracks += step.blocks as u64 * u64::from(step.tiles().count_ones());
            progress.check().is_ok()
        },
    );
    match end {
        // A pointed end leads into one of the splitter's own arms, which has these tracks.
        End::Splitter { spot, heading, .. } if board.is_pointed(spot, heading) => (0, Some(spot)),
        End::Splitter { spot, .. } => (tracks - 1, Some(spot)),
        _ => (tracks, None),
    }
}
