//! Counting each start as the base and a small remainder, for as long as remainders are small.
//!
//! A start that never meets the base is counted exactly by tracing it. For one that does, the base and the remainder
//! together are its count if it reaches the core, and too many if it only lights some of what lies downstream. That is
//! decided for the starts whose counts are wanted.

use std::ops::Range;

use super::core::{Core, Prover, Verdict};
use crate::beam::board::Board;
use crate::beam::counts::{Count, Counts, Knowledge, Wanted};
use crate::beam::start::EdgeStarts;
use crate::beam::tracer::Tracer;
use crate::phase::phase;
use crate::progress::Watch;
use crate::simd::with_bit_instructions;
use crate::{Result, parallel};

/// The starts that a worker takes at a time.
const BATCH: usize = 256;
/// After so many starts that were too heavy, the rest of a batch is left to the graph untried.
const OVERRUNS_PER_BATCH: usize = 3;
/// The starts with the highest bounds that are decided one by one, before all that could still win are.
const FAVORITES: usize = 8;

/// Fills in the counts that come cheaply, and leaves the others unknown. A bound that remains loses to an exact count.
pub(in crate::beam) fn count(
    board: &Board,
    starts: EdgeStarts,
    core: Option<&Core>,
    wanted: Wanted,
    counts: &Counts,
    watch: Watch,
) -> Result<()> {
    phase!("starts");
    let job = Job { board, starts, core, counts, watch };
    // With a base, remainders are small, and so is each worker's visited set.
    let workers = if core.is_some() { board.threads } else { board.most_workers(board.threads) };
    let batches = || parallel::batches(starts.len(), BATCH);
    let new_tracer = || Ok((Tracer::new(board)?, Budget::for_tracing(board, starts)));
    parallel::for_each_with(workers, batches(), new_tracer, |(tracer, budget), _, batch| {
        with_bit_instructions!(board.level, job.trace(batch, tracer, budget))?;
        watch.check()
    })?;

    let Some(core) = core else { return Ok(()) };
    let new_decider = || {
        let (prover, tracer) = (Prover::new(board, &core.members), Tracer::new(board)?);
        Ok(Decider { prover, tracer, budget: Budget::for_deciding(board, starts) })
    };
    let mut leader = None;
    if let Wanted::BothParts { part1 } = wanted {
        let mut decider = new_decider()?;
        if let Some(index) = part1 {
            job.decide(index, &mut decider)?;
        }
        for _ in 0..FAVORITES {
            let Some(favorite) = counts.best() else { break };
            job.decide(favorite.index, &mut decider)?;
            match counts.get(favorite.index) {
                Knowledge::Exactly(energized) if energized == favorite.energized => return Ok(()),
                Knowledge::Unknown => break,
                _ => {}
            }
        }
        let exact = |index| match counts.get(index) {
            Knowledge::Exactly(energized) => Some(Count { index, energized }),
            _ => None,
        };
        leader = (0..starts.len()).filter_map(exact).max();
    }
    parallel::for_each_with(workers, batches(), new_decider, |decider, _, batch| {
        let could_win = |&index: &usize| Some(Count { index, energized: counts.energized(index) }) > leader;
        batch.filter(could_win).try_for_each(|index| job.decide(index, decider))
    })
}

struct Job<'a> {
    board: &'a Board<'a>,
    starts: EdgeStarts,
    core: Option<&'a Core>,
    counts: &'a Counts,
    watch: Watch<'a>,
}

struct Decider {
    prover: Prover,
    tracer: Tracer,
    budget: Budget,
}

impl Job<'_> {
    #[inline(always)]
    fn trace(&self, batch: Range<usize>, tracer: &mut Tracer, budget: &mut Budget) -> Result<()> {
        let Self { board, starts, core, counts, watch } = *self;
        let (base, base_tiles) = (core.map(|core| &core.base), core.map_or(0, |core| core.base_tiles));
        let mut overruns = 0;
        for index in counts.unknown(batch) {
            let Some(traced) = tracer.edge_start(board, starts.get(index), base, budget.for_next_start(), watch)?
            else {
                budget.overrun();
                overruns += 1;
                if overruns == OVERRUNS_PER_BATCH {
                    break;
                }
                continue;
            };
            let knowledge = match traced.met_base {
                true => Knowledge::AtMost(base_tiles + traced.outside_base),
                false => Knowledge::Exactly(traced.tiles),
            };
            counts.set(index, knowledge);
            counts.set(traced.twin.and_then(|twin| starts.index(twin)).unwrap_or(index), knowledge);
        }
        Ok(())
    }

    /// Turns a start's bound, if it has one, into its count or into nothing.
    fn decide(&self, index: usize, Decider { prover, tracer, budget }: &mut Decider) -> Result<()> {
        let Knowledge::AtMost(bound) = self.counts.get(index) else { return Ok(()) };
        if budget.is_spent() {
            self.counts.set(index, Knowledge::Unknown);
            return Ok(());
        }
        let (start, steps) = (self.starts.get(index), budget.for_next_start());
        let count = match with_bit_instructions!(self.board.level, prover.decide(self.board, start, steps)) {
            Verdict::ReachesCore => Some(bound),
            Verdict::MissesCore => tracer.edge_start(self.board, start, None, steps, self.watch)?.map(|all| all.tiles),
            Verdict::OutOfBudget => None,
        };
        if count.is_none() {
            budget.overrun();
        }
        self.counts.set(index, count.map_or(Knowledge::Unknown, Knowledge::Exactly));
        self.watch.check()
    }
}

/// A worker's steps, as a token bucket. Each overrun halves it, so a grid that needs the graph wastes little here.
struct Budget {
    steps: u64,
    per_start: u64,
    most: u64,
}

impl Budget {
    /// Enough for any start of a puzzle-size grid.
    const FEW_STEPS: u64 = 1 << 13;
    /// The most at once, for cancelling to come through: a few tenths of a second.
    const MANY_STEPS: u64 = 1 << 24;

    fn for_tracing(board: &Board, starts: EdgeStarts) -> Self {
        Self::new(board, starts, 256)
    }

    /// The first proof has to cross the grid, and each further one is about as dear as tracing a few starts.
    fn for_deciding(board: &Board, starts: EdgeStarts) -> Self {
        Self::new(board, starts, 64)
    }

    /// All starts together get an eighth of what the graph would cost, and one start at most that cost over `share`.
    fn new(board: &Board, starts: EdgeStarts, share: u64) -> Self {
        // As measured, in steps: the graph walks or paints each wire three times, and keeps a node for each splitter.
        let graph_steps = 3 * board.steps_for_all_wires() + 20 * (board.splitters + starts.len() as u64);
        let most = (graph_steps / share).clamp(Self::FEW_STEPS, Self::MANY_STEPS);
        Self { steps: most, per_start: graph_steps / (8 * starts.len().max(1) as u64), most }
    }

    #[inline(always)]
    fn for_next_start(&mut self) -> &mut u64 {
        self.steps = self.most.min(self.steps + self.per_start);
        &mut self.steps
    }

    fn is_spent(&self) -> bool {
        self.most == 0
    }

    #[inline(always)]
    fn overrun(&mut self) {
        self.per_start /= 2;
        self.most /= 2;
    }
}
