//! Upper bounds that spare most starts from being counted, where paths do not rejoin.

use std::cmp::Reverse;

use super::condense;
use super::core::Core;
use super::cover::Cover;
use super::dag::{Dag, Job};
use super::remainders::Decider;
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
/// The most jobs that are counted here, in the order of their bounds.
const FAVORITES: usize = 256;

/// Counts the jobs with the highest bounds, and leaves at their bounds those that cannot beat them.
///
/// It moves the jobs that must still be counted to the front, in their order, and returns how many they are.
pub(super) fn drop_losers(
    board: &Board,
    starts: EdgeStarts,
    dag: &Dag,
    jobs: &mut [Job],
    part1: Option<usize>,
    counts: &Counts,
    watch: Watch,
) -> Result<usize> {
    phase!("bounds");
    let Some(bounds) = upper_bounds(board, dag, None, watch)? else {
        return Ok(jobs.len());
    };
    let bound = |job: &Job| {
        let (index, beyond) = (job.index as usize, bounds.get(job.node as usize).copied().unwrap_or(0));
        Count { index, energized: counts.energized(index) + beyond }
    };
    let mut favorites = highest(jobs, bound);
    favorites.extend(jobs.iter().find(|job| Some(job.index as usize) == part1));

    // Their order is not one of likeness, so this stops once it has cost as much as two paintings of everything.
    let (mut cover, mut leader) = (Cover::new(board, starts, &dag.nodes, watch)?, None);
    let is_counted = |job: &Job| matches!(counts.get(job.index as usize), Knowledge::Exactly(_));
    let is_wanted = |job: &Job, leader: Option<Count>| Some(bound(job)) > leader || Some(job.index as usize) == part1;
    for job in favorites {
        if !is_counted(&job) && is_wanted(&job, leader) && cover.switched <= 2 * dag.nodes.total_weight() {
            cover.add(job.node)?;
            cover.move_to(job, counts)?;
            leader =
                leader.max(Some(Count { index: job.index as usize, energized: counts.energized(job.index as usize) }));
        }
    }

    let mut left = 0;
    for place in 0..jobs.len() {
        let job = jobs[place];
        if is_counted(&job) {
            continue;
        }
        if is_wanted(&job, leader) {
            jobs[left] = job;
            left += 1;
        } else {
            counts.set(job.index as usize, Knowledge::AtMost(bound(&job).energized));
        }
    }
    Ok(left)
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
    let (dag, mut jobs) = condense::condense(board, starts, Some(&core.base), counts, watch)?;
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
    jobs.sort_unstable_by_key(|job| Reverse(bound(job)));
    for bound in jobs.iter().map(bound) {
        if Some(bound) > leader || Some(bound.index) == part1 {
            decider.trace(bound.index)?;
            if Some(Count { energized: counts.energized(bound.index), ..bound }) > leader || Some(bound.index) == part1
            {
                leader = leader.max(decider.decide(bound.index)?);
            }
        }
    }
    Ok(())
}

/// The [`FAVORITES`] with the highest bounds, highest first.
fn highest(jobs: &[Job], bound: impl Fn(&Job) -> Count) -> Vec<Job> {
    let (mut favorites, mut lowest) = (Vec::with_capacity(2 * FAVORITES), None);
    for job in jobs {
        if Some(bound(job)) > lowest {
            favorites.push(*job);
        }
        if favorites.len() == 2 * FAVORITES {
            lowest = Some(bound(favorites.select_nth_unstable_by_key(FAVORITES, |job| Reverse(bound(job))).1));
            favorites.truncate(FAVORITES);
        }
    }
    favorites.sort_unstable_by_key(|job| Reverse(bound(job)));
    favorites.truncate(FAVORITES);
    favorites
}

/// For each node, its own lanes outside `base` plus the bounds of its successors: no fewer than the tiles that it
/// lights there.
///
/// Each path that splits and rejoins doubles a bound. So once one passes the lanes of the whole grid, the others are
/// unlikely to tell anything, and there are none.
fn upper_bounds(board: &Board, dag: &Dag, base: Option<&Lit>, watch: Watch) -> Result<Option<Buffer<u64>>> {
    let mut bounds: Buffer<u64> = Buffer::dense(dag.nodes.len())?;
    with_bit_instructions!(board.level, {
        for nodes in dag.order.chunks(NODES_PER_CHECK) {
            for &node in nodes {
                let mut bound = 0;
                for stroke in dag.nodes.strokes_of(node) {
                    bound += stroke.lanes_outside(base, board.stride);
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
