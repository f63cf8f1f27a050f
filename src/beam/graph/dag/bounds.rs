//! Upper bounds that spare most starts from being counted, where paths do not rejoin.

use std::cmp::Reverse;

use super::nodes::{Dag, Job};
use super::tour;
use crate::Result;
use crate::beam::board::Board;
use crate::beam::counts::{Count, CountState, Counts};
use crate::beam::graph::components::NODES_PER_CHECK;
use crate::beam::start::EdgeStarts;
use crate::memory::Buffer;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;

/// The jobs that are counted before the others are sifted. Bounds are seldom so loose that the best is not among them.
const FAVORITES: usize = 64;
/// Bounds are given up once more than one node in so many has a [useless](is_useless) one.
const NODES_PER_USELESS: usize = 16;

/// Counts the jobs with the highest bounds, and leaves at their bounds those that cannot beat them. The others stay in
/// `jobs`, in their order.
pub(crate) fn drop_losers(
    board: &Board,
    starts: EdgeStarts,
    dag: &Dag,
    jobs: &mut Buffer<Job>,
    part1: Option<usize>,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<()> {
    let is_part1 = |job: &Job| Some(job.index as usize) == part1;
    let known = |job: &Job| Count { index: job.index as usize, energized: counts.energized(job.index as usize) };
    let bound = |job: &Job, bounds: &[u64]| {
        let beyond = bounds.get(job.node as usize).copied().unwrap_or(0);
        Count { energized: board.cells().min(known(job).energized.saturating_add(beyond)), ..known(job) }
    };
    let (bounds, favorites) = {
        phase!("bounds");
        let Some(bounds) = upper_bounds(board, dag, progress)? else { return Ok(()) };
        let mut favorites = highest(jobs.iter().copied(), |job| bound(&job, &bounds), FAVORITES);
        favorites.retain(|job| !is_part1(job));
        favorites.extend(jobs.iter().find(|job| is_part1(job)));
        favorites.sort_unstable_by_key(|job| job.index);
        (bounds, favorites)
    };
    let mut list = Buffer::dense(favorites.len())?;
    list.copy_from_slice(&favorites);
    tour::count(board, starts, dag, list, counts, progress)?;

    phase!("bounds");
    let (leader, mut left) = (counts.best_exact(), 0);
    for place in 0..jobs.len() {
        let job = jobs[place];
        if let CountState::AtMost(_) = counts.get(job.index as usize) {
            let bound = bound(&job, &bounds);
            if Some(bound) > leader {
                jobs[left] = job;
                left += 1;
            } else {
                counts.set(bound.index, CountState::AtMost(bound.energized));
            }
        }
    }
    progress.advance((jobs.len() - favorites.len() - left) as u64)?;
    jobs.resize(left)
}

/// So many items with the highest bounds, highest first.
pub(crate) fn highest<T: Copy>(items: impl Iterator<Item = T>, bound: impl Fn(T) -> Count, count: usize) -> Vec<T> {
    let (mut favorites, mut lowest) = (Vec::with_capacity(2 * count), None);
    for item in items {
        if Some(bound(item)) > lowest {
            favorites.push(item);
        }
        if favorites.len() == 2 * count {
            lowest = Some(bound(*favorites.select_nth_unstable_by_key(count, |&item| Reverse(bound(item))).1));
            favorites.truncate(count);
        }
    }
    favorites.sort_unstable_by_key(|&item| Reverse(bound(item)));
    favorites.truncate(count);
    favorites
}

/// Each path that splits and rejoins doubles a bound. One that passes the tracks of the whole grid tells nothing, and
/// neither do those upstream of it.
#[inline(always)]
pub(crate) fn is_useless(board: &Board, bound: u64) -> bool {
    bound > 2 * board.cells()
}

/// For each node, its own tracks plus the bounds of its successors, unless many [tell nothing](is_useless).
fn upper_bounds(board: &Board, dag: &Dag, progress: ProgressRef) -> Result<Option<Buffer<u64>>> {
    let mut bounds: Buffer<u64> = Buffer::dense(dag.nodes.len())?;
    let mut useless = 0;
    dispatch!(board.level, {
        for nodes in dag.order.chunks(NODES_PER_CHECK) {
            for &node in nodes {
                let mut bound = 0;
                for stroke in dag.nodes.strokes_of(node) {
                    bound += stroke.tracks();
                }
                for &next in dag.nodes.targets_of(node) {
                    bound = bound.saturating_add(bounds.get(next as usize).copied().unwrap_or(0));
                }
                useless += usize::from(is_useless(board, bound));
                if useless * NODES_PER_USELESS > dag.nodes.len() {
                    return Ok(None);
                }
                bounds[node as usize] = bound;
            }
            progress.check()?;
        }
        Ok(Some(bounds))
    })
}
