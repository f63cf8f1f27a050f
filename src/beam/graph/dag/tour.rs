//! Counting each start from the one before: sorting the jobs, and sharing them out among workers.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use super::cover::RefCountedSet;
use super::nodes::{Dag, Job};
use super::order::{self, MOST_LANDMARKS, Subgraph};
use super::shares;
use super::worker::{Queue, Worker};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::counts::{CountState, Counts};
use crate::beam::start::EdgeStarts;
use crate::memory::Buffer;
use crate::parallel;
use crate::phase::phase;
use crate::progress::ProgressRef;

/// Each worker begins by painting one start whole, so more than these gain nothing for their memory.
const MOST_WORKERS: usize = 16;
/// A worker takes the jobs in about so many parts.
const CLAIMS: usize = 256;

/// Counts all the `jobs`, and puts each count in place of the tracks of its lead-in.
///
/// The workers share out the jobs. Where painting long lines is most of the work, they share out the tiles instead, and
/// each goes through all the jobs.
pub(crate) fn count(
    board: &Board,
    starts: EdgeStarts,
    dag: &Dag,
    jobs: Buffer<Job>,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<()> {
    let Dag { nodes, order } = dag;
    let sorted = {
        phase!("order");
        let slot = |node| Some(node as usize).filter(|&slot| slot < order.len());
        let mut random = fastrand::Rng::with_seed(0);
        let landmarks =
            Vec::from_iter(order::pick_landmarks(0..nodes.total_weight(), MOST_LANDMARKS as u64, &mut random));
        order::sort(&jobs, Subgraph { nodes, members: order, slot, landmarks: &landmarks }, progress)?
    };
    drop(jobs);

    phase!("count");
    // Each pays for its first start, so threads far beyond the cores add none.
    let workers = board.threads.min(2 * parallel::within_cores(board.threads)).min(MOST_WORKERS);
    let (jobs, shares) = (&*sorted.jobs, shares::borders(board, dag, &sorted.jobs, workers, progress)?);
    if shares.is_some() {
        jobs.iter().for_each(|job| counts.set(job.index as usize, CountState::Unknown));
    }
    // Two workers share a stretch of the jobs, from its two ends, so they finish together and neither has to jump.
    let border = |worker: usize| jobs.len() * worker.min(workers) / workers;
    let stretch_of = |worker: usize| match shares {
        Some(_) => (worker, 0..jobs.len()),
        None => (worker & !1, border(worker & !1)..border((worker & !1) + 2)),
    };
    let unclaimed: Vec<_> = (0..workers).map(|worker| Mutex::new(stretch_of(worker).1)).collect();
    parallel::for_each(workers, 0..workers, |worker, _| {
        let ((owner, stretch), claim) = (stretch_of(worker), (jobs.len() / (workers * CLAIMS)).max(1));
        let (backward, mut classes) = (owner != worker, sizes_within(&sorted.class_sizes, stretch));
        if !backward {
            classes.reverse();
        }
        // Each job is one unit of progress, however many workers go through it.
        let progress = if shares.is_some() && worker > 0 { ProgressRef(None) } else { progress };
        let queue =
            Queue { jobs, stretch: &unclaimed[owner], backward, claim, own: VecDeque::new(), classes, progress };
        let blocks = shares.as_ref().map_or(0..board.blocks.len(), |borders| borders[worker]..borders[worker + 1]);
        let (cover, has_all_tiles) = (RefCountedSet::new(board, starts, nodes, blocks, progress)?, shares.is_none());
        Worker::new(cover, has_all_tiles, queue, progress).run(counts)
    })
}

/// The sizes of the classes, as far as they lie in `stretch`.
fn sizes_within(sizes: &[usize], stretch: Range<usize>) -> Vec<usize> {
    let mut end = 0;
    let within = sizes.iter().map(|size| {
        end += size;
        end.min(stretch.end).saturating_sub((end - size).max(stretch.start))
    });
    within.filter(|&size| size > 0).collect()
}
