//! Upper bounds that spare most starts from being counted, where paths do not rejoin.

use std::cmp::Reverse;

use super::core::Core;
use super::dag::{Dag, Job};
use super::remainders::Decider;
use super::{condense, tour};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::counts::{Count, Counts, Knowledge};
use crate::beam::lit::Lit;
use crate::beam::start::EdgeStarts;
use crate::memory::Buffer;
use crate::phase::phase;
use crate::progress::Watch;
use crate::simd::with_bit_instructions;

/// The nodes between two looks at whether the work is cancelled.
const NODES_PER_CHECK: usize = 1 << 16;
/// The jobs that are counted before the others are sifted. Bounds are seldom so loose that the best is not among them.
const FAVORITES: usize = 64;
/// Beyond a base, bounds are closer.
const FAVORITES_BY_BASE: usize = 8;

/// Counts the jobs with the highest bounds, and leaves at their bounds those that cannot beat them. The others stay in
/// `jobs`, in their order.
pub(super) fn drop_losers(
    board: &Board,
    starts: EdgeStarts,
    dag: &Dag,
    jobs: &mut Buffer<Job>,
    part1: Option<usize>,
    counts: &Counts,
    watch: Watch,
) -> Result<()> {
    let is_part1 = |job: &Job| Some(job.index as usize) == part1;
    let known = |job: &Job| Count { index: job.index as usize, energized: counts.energized(job.index as usize) };
    let bound = |job: &Job, bounds: &[u64]| {
        let beyond = bounds.get(job.node as usize).copied().unwrap_or(0);
        Count { energized: board.cells().min(known(job).energized + beyond), ..known(job) }
    };
    let (bounds, favorites) = {
        phase!("bounds");
        let Some(bounds) = upper_bounds(board, dag, None, watch)? else { return Ok(()) };
        let mut favorites = highest(jobs, |job| bound(job, &bounds), FAVORITES);
        favorites.retain(|job| !is_part1(job));
        favorites.extend(jobs.iter().find(|job| is_part1(job)));
        favorites.sort_unstable_by_key(|job| job.index);
        (bounds, favorites)
    };
    let mut list = Buffer::dense(favorites.len())?;
    list.copy_from_slice(&favorites);
    tour::count(board, starts, dag, list, counts, watch)?;

    phase!("bounds");
    let (leader, mut left) = (counts.best_exact(), 0);
    for place in 0..jobs.len() {
        let job = jobs[place];
        if let Knowledge::AtMost(_) = counts.get(job.index as usize) {
            let bound = bound(&job, &bounds);
            if Some(bound) > leader {
                jobs[left] = job;
                left += 1;
            } else {
                counts.set(bound.index, Knowledge::AtMost(bound.energized));
            }
        }
    }
    watch.advance((jobs.len() - favorites.len() - left) as u64)?;
    jobs.resize(left)
}

/// For the starts whose `counts` are unknown, bounds what they light beyond the core's base, and traces those whose bounds
/// could win. One that is too dear for that stays unknown.
pub(super) fn drop_losers_by_base(
    board: &Board,
    starts: EdgeStarts,
    core: &Core,
    part1: Option<usize>,
    counts: &Counts,
    watch: Watch,
) -> Result<()> {
    let (dag, jobs) = condense::condense(board, starts, Some(&core.base), counts, watch)?;
    phase!("bounds");
    let bounds = upper_bounds(board, &dag, Some(&core.base), watch)?;
    for job in jobs.iter() {
        let beyond = |bounds: &Buffer<u64>| bounds.get(job.node as usize).copied().unwrap_or(0);
        let lead_in = counts.energized(job.index as usize);
        let bound = bounds.as_ref().map(|bounds| core.base_tiles + lead_in + beyond(bounds));
        counts.set(job.index as usize, bound.map_or(Knowledge::Unknown, Knowledge::AtMost));
    }
    if bounds.is_none() {
        return Ok(());
    }
    let bound = |job: &Job| Count { index: job.index as usize, energized: counts.energized(job.index as usize) };
    let (mut decider, mut leader) = (Decider::new(board, starts, core, counts, watch)?, counts.best_exact());
    // The favorites go first, so that few of the others are traced.
    let favorites = highest(&jobs, bound, FAVORITES_BY_BASE);
    for job in favorites.iter().chain(jobs.iter()) {
        let could_win = || Some(bound(job)) > leader || Some(job.index as usize) == part1;
        if matches!(counts.get(job.index as usize), Knowledge::AtMost(_)) && could_win() {
            decider.trace(job.index as usize)?;
            if could_win() {
                leader = leader.max(decider.decide(job.index as usize)?);
            }
        }
    }
    Ok(())
}

/// So many jobs with the highest bounds, highest first.
fn highest(jobs: &[Job], bound: impl Fn(&Job) -> Count, count: usize) -> Vec<Job> {
    let (mut favorites, mut lowest) = (Vec::with_capacity(2 * count), None);
    for job in jobs {
        if Some(bound(job)) > lowest {
            favorites.push(*job);
        }
        if favorites.len() == 2 * count {
            lowest = Some(bound(favorites.select_nth_unstable_by_key(count, |job| Reverse(bound(job))).1));
            favorites.truncate(count);
        }
    }
    favorites.sort_unstable_by_key(|job| Reverse(bound(job)));
    favorites.truncate(count);
    favorites
}

/// For each node, its own tracks outside `base` plus the bounds of its successors: no fewer than the tiles that it
/// lights there.
///
/// Each path that splits and rejoins doubles a bound. So once one passes the tracks of the whole grid, the others are
/// unlikely to tell anything, and there are none.
fn upper_bounds(board: &Board, dag: &Dag, base: Option<&Lit>, watch: Watch) -> Result<Option<Buffer<u64>>> {
    let mut bounds: Buffer<u64> = Buffer::dense(dag.nodes.len())?;
    with_bit_instructions!(board.level, {
        for nodes in dag.order.chunks(NODES_PER_CHECK) {
            for &node in nodes {
                let mut bound = 0;
                for stroke in dag.nodes.strokes_of(node) {
                    bound += stroke.tracks_outside(base, board.stride);
                }
                for &next in dag.nodes.targets_of(node) {
                    bound = bound.saturating_add(bounds.get(next as usize).copied().unwrap_or(0));
                }
                if bound > 2 * board.cells() {
                    return Ok(None);
                }
                bounds[node as usize] = bound;
            }
            watch.check()?;
        }
        Ok(Some(bounds))
    })
}
