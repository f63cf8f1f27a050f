//! Counting each start from the one before, on several workers.
//!
//! The starts are sorted once, by landmarks from the whole graph. Those miss what is small beside the whole, such as a
//! short chain that every second start lights. So a worker that finds itself switching the same nodes on again and again
//! sorts its next starts once more, by landmarks from what they reach.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use super::bounds;
use super::cover::Cover;
use super::dag::Dag;
use super::order::{self, Subgraph};
use crate::beam::board::Board;
use crate::beam::counts::{Count, Counts, Knowledge, Wanted};
use crate::parallel::{self, lock};
use crate::phase::phase;
use crate::progress::Watch;
use crate::simd::with_bit_instructions;
use crate::{Result, memory};

/// Each worker begins by painting one start whole, so more than these gain nothing for their memory.
const MOST_WORKERS: usize = 16;
/// So many jobs are not worth sorting, or a second worker.
const FEW_JOBS: usize = 12;
/// A worker takes the jobs in about so many parts.
const CLAIMS: usize = 256;
/// A node counts as repeated if it was on within this share of the jobs. So the others cost at most so many paintings.
const RECENT_SHARE: usize = 32;
/// The least repeated weight in one start that is worth a new sort.
const LEAST_REPEATED: u64 = 24;
/// A new sort looks so many times that weight ahead, and so puts a few of its landmarks on what was repeated.
const LOOKAHEAD: u64 = 16;
/// Sorting again what was sorted must wait until so many times the cost of that has been repeated.
const PATIENCE: u64 = 2;
/// Marks below minus this belong to a lookahead, and are no times.
const LATEST_TIME: i32 = 1 << 30;

/// Counts the starts of `dag`, as far as they are `wanted`. A *job* is the node of a start that is yet to be counted.
pub(super) fn count(board: &Board, mut dag: Dag, wanted: Wanted, counts: &Counts, watch: Watch) -> Result<()> {
    let order = {
        phase!("order");
        let mut jobs = Vec::new();
        memory::reserve_exact(&mut jobs, dag.starts.len())?;
        jobs.extend(dag.start_nodes());
        if let Wanted::BothParts { part1 } = wanted {
            with_bit_instructions!(board.level, drop_losers(board, &dag, part1, &mut jobs, counts, watch))?;
        }
        watch.advance((dag.starts.len() - jobs.len()) as u64)?;
        if jobs.is_empty() {
            return Ok(());
        }
        let (nodes, members) = (&dag.nodes, &std::mem::take(&mut dag.order));
        let slot = |node| Some(node as usize).filter(|&slot| slot < members.len());
        order::sort(&mut jobs, Subgraph { nodes, members, weight: nodes.total_weight(), slot }, 0, watch)?;
        jobs
    };

    phase!("count");
    // Two workers share a stretch of the jobs, from its two ends, so they finish together and neither has to jump.
    let (jobs, workers) = (&order, parallel::within_cores(board.threads).min(MOST_WORKERS));
    let border = |worker: usize| jobs.len() * worker.min(workers) / workers;
    let stretches: Vec<_> = (0..workers).step_by(2).map(|first| Mutex::new(border(first)..border(first + 2))).collect();
    parallel::for_each(workers, 0..workers, |worker, _| {
        let (stretch, claim) = (&stretches[worker / 2], (jobs.len() / (workers * CLAIMS)).max(1));
        let queue = Queue { jobs, stretch, backward: worker % 2 == 1, claim, own: VecDeque::new() };
        let cover = Cover::new(board, &dag.nodes, watch)?;
        let mut worker = Worker { cover, queue, members: Vec::new(), path: Vec::new(), watch };
        worker.run(|job, tiles| counts.set(dag.start(job), Knowledge::Exactly(tiles)))
    })
}

/// Counts the start with the highest bound, and leaves at their bounds those that cannot beat it. If few are left then,
/// counts those too.
#[inline(always)]
fn drop_losers(
    board: &Board,
    dag: &Dag,
    part1: Option<usize>,
    jobs: &mut Vec<u32>,
    counts: &Counts,
    watch: Watch,
) -> Result<()> {
    let Some(bounds) = bounds::upper_bounds(dag, 2 * board.cells(), watch)? else { return Ok(()) };
    let bound = |job: u32| Count { index: dag.start(job), energized: bounds[job as usize] };
    let Some(mut current) = jobs.iter().copied().max_by_key(|&job| bound(job)) else { return Ok(()) };
    let mut cover = Cover::new(board, &dag.nodes, watch)?;
    cover.add(current)?;
    let leader = Count { index: dag.start(current), energized: cover.tiles };
    jobs.retain(|&job| {
        let Count { index, energized } = bound(job);
        counts.set(index, Knowledge::AtMost(energized));
        job != current && (bound(job) > leader || Some(index) == part1)
    });
    counts.set(leader.index, Knowledge::Exactly(leader.energized));
    if jobs.len() <= FEW_JOBS {
        jobs.sort_unstable_by_key(|&job| Reverse(bound(job)));
        for job in jobs.drain(..) {
            cover.add(job)?;
            cover.remove(std::mem::replace(&mut current, job))?;
            counts.set(dag.start(job), Knowledge::Exactly(cover.tiles));
        }
    }
    Ok(())
}

/// A worker's next jobs.
struct Queue<'a> {
    jobs: &'a [u32],
    /// Those that neither it nor its partner has claimed.
    stretch: &'a Mutex<Range<usize>>,
    backward: bool,
    claim: usize,
    own: VecDeque<u32>,
}

impl Queue<'_> {
    /// Claims more jobs, and returns how many.
    fn claim(&mut self) -> Result<usize> {
        let mut stretch = lock(self.stretch);
        let count = self.claim.min(stretch.len());
        let mut own = Vec::from(std::mem::take(&mut self.own));
        memory::reserve(&mut own, count)?;
        if self.backward {
            stretch.end -= count;
            own.extend(self.jobs[stretch.end..][..count].iter().rev());
        } else {
            own.extend(&self.jobs[stretch.start..][..count]);
            stretch.start += count;
        }
        self.own = own.into();
        Ok(count)
    }

    /// The job so many after the next.
    #[inline(always)]
    fn peek(&mut self, ahead: usize, watch: Watch) -> Result<Option<u32>> {
        // A lookahead leaves the partner at least as many jobs as it takes.
        if ahead == self.own.len() && ahead < lock(self.stretch).len() {
            watch.advance(self.claim()? as u64)?;
        }
        Ok(self.own.get(ahead).copied())
    }
}

struct Worker<'a> {
    cover: Cover<'a>,
    queue: Queue<'a>,
    /// The nodes of a lookahead.
    members: Vec<u32>,
    /// The nodes that it has come through, each with the edges that it has yet to follow.
    path: Vec<(u32, Range<u32>)>,
    watch: Watch<'a>,
}

impl Worker<'_> {
    fn run(&mut self, report: impl Fn(u32, u64)) -> Result<()> {
        let recent_jobs = (self.queue.jobs.len() / RECENT_SHARE).max(RECENT_SHARE) as i32;
        let mut current: Option<u32> = None;
        // The jobs that are left of the last lookahead, and the repeated weight at which they may be sorted again.
        let (mut sorted_ahead, mut patience_ends, mut is_just_sorted) = (0usize, 0, false);
        while let Some(job) = self.queue.peek(0, self.watch)? {
            let repeated_before = self.cover.repeated;
            self.cover.add(job)?;
            let repeated = self.cover.repeated - repeated_before;

            let may_sort = !is_just_sorted && (sorted_ahead == 0 || self.cover.repeated >= patience_ends);
            is_just_sorted = may_sort && repeated >= LEAST_REPEATED;
            if is_just_sorted {
                // A lookahead sees only the nodes that are off. So all are switched off, unless that costs more than it.
                let lookahead = LOOKAHEAD * repeated;
                self.cover.remove(job)?;
                if let Some(last) = current.take_if(|_| self.cover.weight <= lookahead) {
                    self.cover.remove(last)?;
                }
                let cost;
                (sorted_ahead, cost) = self.sort_ahead(lookahead)?;
                patience_ends = self.cover.repeated + PATIENCE * cost;
                continue;
            }

            if let Some(last) = current.replace(job) {
                self.cover.remove(last)?;
            }
            report(job, self.cover.tiles);
            self.queue.own.pop_front();
            sorted_ahead = sorted_ahead.saturating_sub(1);
            self.cover.time = (self.cover.time + 1).min(LATEST_TIME);
            self.cover.recent = (self.cover.time - recent_jobs).max(1);
        }
        Ok(())
    }

    /// Sorts the next jobs, as many as reach about `lookahead` of weight that is off. Returns their count and that weight.
    fn sort_ahead(&mut self, lookahead: u64) -> Result<(usize, u64)> {
        let (mut jobs, mut weight) = (0, 0);
        self.members.clear();
        while weight < lookahead
            && let Some(job) = self.queue.peek(jobs, self.watch)?
        {
            weight += self.add_members(job)?;
            jobs += 1;
        }
        let (nodes, marks) = (self.cover.nodes, &mut *self.cover.marks);
        let subgraph =
            Subgraph { nodes, members: &self.members, weight, slot: |node: u32| slot(*marks.get(node as usize)?) };
        order::sort(&mut self.queue.own.make_contiguous()[..jobs], subgraph, self.cover.time as u64, self.watch)?;
        self.members.iter().for_each(|&member| marks[member as usize] = 0);
        Ok((jobs, weight))
    }

    /// Lists the nodes that `first` reaches and that are off, successors first, and marks each with its slot. Returns
    /// their weight.
    fn add_members(&mut self, first: u32) -> Result<u64> {
        let (nodes, marks) = (self.cover.nodes, &mut *self.cover.marks);
        let (mut node, mut weight) = ((first, nodes.edges(first)), 0);
        loop {
            let is_new = |mark: i32| mark <= 0 && slot(mark).is_none();
            let mut targets = node.1.by_ref().map(|edge| nodes.targets[edge as usize]);
            if let Some(next) = targets.find(|&next| marks.get(next as usize).is_some_and(|&mark| is_new(mark))) {
                memory::push(&mut self.path, std::mem::replace(&mut node, (next, nodes.edges(next))))?;
                continue;
            }
            marks[node.0 as usize] = i32::MIN + self.members.len() as i32;
            memory::push(&mut self.members, node.0)?;
            weight += nodes.weight(node.0);
            self.watch.check()?;
            let Some(parent) = self.path.pop() else { return Ok(weight) };
            node = parent;
        }
    }
}

/// The slot that a lookahead has put into a mark, if any.
#[inline(always)]
fn slot(mark: i32) -> Option<usize> {
    (mark < -LATEST_TIME).then(|| mark.abs_diff(i32::MIN) as usize)
}
