//! Counting each start as the base and a small remainder, for as long as remainders are small.
//!
//! A start that never meets the base is counted exactly by tracing it. For one that does, the base and the remainder
//! together are its count if it reaches the core, and too many if it only lights some of what lies downstream. That is
//! decided for the starts whose counts are wanted.

use super::budget::Budget;
use super::search::{Core, Prover, Verdict};
use crate::beam::board::Board;
use crate::beam::counts::{Count, CountState, Counts, Wanted};
use crate::beam::start::EdgeStarts;
use crate::beam::walk::tracer::Tracer;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, parallel};

/// A flood for each of so many starts costs less than condensing the graph.
pub(crate) const FEW_STARTS: usize = 6;
/// The fewest starts that a worker takes at a time, and the most batches that it is worth to shuffle.
const BATCH: usize = 64;
const MOST_BATCHES: usize = 4096;
/// After so many starts that were too heavy, the rest of a batch is left to the graph untried.
const OVERRUNS_PER_BATCH: usize = 2;
/// The starts with the highest bounds that are decided one by one, before all that could still win are.
const FAVORITES: usize = 8;

/// Fills in the counts that come cheaply, and leaves the others unknown. A bound that remains loses to an exact count.
pub(crate) fn count(
    board: &Board,
    starts: EdgeStarts,
    core: Option<&Core>,
    wanted: Wanted,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<()> {
    phase!("starts");
    trace_all(board, starts, core, counts, progress)?;
    let Some(core) = core else { return Ok(()) };
    if !core.has_large_base(board) && counts.has_more_unknown_than(FEW_STARTS) {
        // The graph is needed in any case, and takes in a small base for less than a proof costs.
        let bounded = (0..starts.len()).filter(|&index| matches!(counts.get(index), CountState::AtMost(_)));
        bounded.for_each(|index| counts.set(index, CountState::Unknown));
        return Ok(());
    }
    let budget = Budget::for_deciding(board, starts);
    let new_decider = || Decider::new(board, starts, core, counts, &budget, progress);
    let mut leader = None;
    if let Wanted::BothParts { part1 } = wanted {
        let mut decider = new_decider()?;
        if let Some(index) = part1 {
            decider.decide(index)?;
        }
        for _ in 0..FAVORITES {
            let Some(favorite) = counts.best() else { break };
            match decider.decide(favorite.index)? {
                Some(count) if count == favorite => return Ok(()),
                Some(_) => {}
                None => break,
            }
        }
        leader = counts.best_exact();
    }
    parallel::for_each_with(board.threads, parallel::batches(starts.len(), BATCH), new_decider, |decider, _, batch| {
        let could_win = |&index: &usize| Some(Count { index, energized: counts.energized(index) }) > leader;
        batch.filter(could_win).try_for_each(|index| decider.decide(index).map(drop))
    })
}

fn trace_all(
    board: &Board,
    starts: EdgeStarts,
    core: Option<&Core>,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<()> {
    // With a base, remainders are small, and so is each worker's visited set.
    let workers = if core.is_some() { board.threads } else { board.most_workers(board.threads) };
    // Heavy starts lie side by side. Taken in the order of their reversed bits, they are spread over the budget.
    let size = BATCH.max(starts.len().div_ceil(MOST_BATCHES));
    let count = starts.len().div_ceil(size).next_power_of_two();
    let firsts = (0..count).map(|batch: usize| batch.reverse_bits().unbounded_shr(usize::BITS - count.ilog2()));
    let batches = firsts.map(|batch| (batch * size).min(starts.len())..((batch + 1) * size).min(starts.len()));

    let budget = Budget::for_tracing(board, starts);
    let new_worker = || Worker::new(board, starts, counts, &budget, progress);
    parallel::for_each_with(workers, batches, new_worker, |worker, _, batch| {
        // With few splitters the graph holds all of them anyway, and it walks long lines faster.
        if board.has_few_splitters() && budget.overruns() as usize > FEW_STARTS {
            return Ok(());
        }
        let mut own_overruns = 0;
        for index in counts.unknown(batch) {
            own_overruns += usize::from(!worker.trace(index, core)?);
            if own_overruns == OVERRUNS_PER_BATCH {
                break;
            }
        }
        progress.check()
    })
}

struct Worker<'a> {
    board: &'a Board<'a>,
    starts: EdgeStarts,
    counts: &'a Counts,
    tracer: Tracer,
    budget: &'a Budget,
    /// What it has left of that.
    steps: u64,
    progress: ProgressRef<'a>,
}

impl<'a> Worker<'a> {
    fn new(
        board: &'a Board,
        starts: EdgeStarts,
        counts: &'a Counts,
        budget: &'a Budget,
        progress: ProgressRef<'a>,
    ) -> Result<Self> {
        Ok(Self { board, starts, counts, tracer: Tracer::new(board)?, budget, steps: budget.most, progress })
    }

    /// Traces a start as far as the core's base, and notes what that tells. Returns whether the budget was enough.
    fn trace(&mut self, index: usize, core: Option<&Core>) -> Result<bool> {
        let Self { board, starts, counts, progress, .. } = *self;
        self.steps = self.budget.refill(self.steps);
        let (base, steps) = (core.map(|core| &core.base), &mut self.steps);
        let traced = dispatch!(board.level, self.tracer.edge_start(board, starts.get(index), base, steps, progress))?;
        let Some(traced) = traced else {
            self.budget.overrun();
            return Ok(false);
        };
        let state = match core {
            Some(core) if traced.met_base => CountState::AtMost(core.base_tiles + traced.outside_base),
            _ => CountState::Exactly(traced.tiles),
        };
        counts.set(index, state);
        if let Some(twin) = traced.twin.and_then(|twin| starts.index(twin)) {
            counts.set(twin, state);
        }
        Ok(true)
    }
}

/// Makes counts of bounds, within a budget. A start that is too dear becomes unknown.
pub(crate) struct Decider<'a> {
    worker: Worker<'a>,
    core: &'a Core,
    prover: Prover,
}

impl<'a> Decider<'a> {
    pub fn new(
        board: &'a Board,
        starts: EdgeStarts,
        core: &'a Core,
        counts: &'a Counts,
        budget: &'a Budget,
        progress: ProgressRef<'a>,
    ) -> Result<Self> {
        let worker = Worker::new(board, starts, counts, budget, progress)?;
        Ok(Self { worker, core, prover: Prover::new(board, &core.members) })
    }

    /// Replaces any other bound with the one that [`decide`](Self::decide) needs: the base and the remainder together.
    pub fn trace(&mut self, index: usize) -> Result<()> {
        self.worker.counts.set(index, CountState::Unknown);
        if !self.worker.budget.is_spent() {
            self.worker.trace(index, Some(self.core))?;
        }
        Ok(())
    }

    /// The count of a start that has been traced.
    pub fn decide(&mut self, index: usize) -> Result<Option<Count>> {
        let Worker { board, starts, counts, progress, .. } = self.worker;
        if let CountState::AtMost(bound) = counts.get(index) {
            counts.set(index, CountState::Unknown);
            if self.worker.budget.is_spent() {
                return Ok(None);
            }
            self.worker.steps = self.worker.budget.refill(self.worker.steps);
            let steps = &mut self.worker.steps;
            match dispatch!(board.level, self.prover.decide(board, starts.get(index), steps)) {
                Verdict::ReachesCore => counts.set(index, CountState::Exactly(bound)),
                Verdict::MissesCore => drop(self.worker.trace(index, None)?),
                Verdict::OutOfBudget => self.worker.budget.overrun(),
            }
            progress.check()?;
        }
        Ok(match counts.get(index) {
            CountState::Exactly(energized) => Some(Count { index, energized }),
            _ => None,
        })
    }
}
