//! Turning upper bounds into exact counts, for the starts whose counts are wanted.

use super::budget::Budget;
use super::prover::{Prover, Verdict};
use super::remainders::{Candidate, Outcome, RemainderTracer};
use super::search::Core;
use super::tuning::{BATCH_STARTS, FAVORITES};
use crate::beam::counts::{Count, CountState, Wanted};
use crate::beam::graph::counting::{Counting, highest};
use crate::memory::List;
use crate::phase::phase;
use crate::simd::dispatch;
use crate::{Result, parallel};

/// Counts the wanted `candidates`, by deciding whether each reaches the core. One that runs out of steps stays unknown.
/// Returns how many did.
pub(crate) fn candidates(counting: Counting, core: &Core, mut candidates: List<Candidate>) -> Result<u32> {
    phase!("proofs");
    let Counting { wanted, counts, .. } = counting;
    let budget = Budget::for_proving(counting);
    let new_settler = || Settler::new(counting, core, &budget);
    if wanted != Wanted::All {
        let (mut settler, mut leader) = (new_settler()?, counts.best());
        for favorite in highest(candidates.iter().copied(), |candidate| candidate.0, FAVORITES) {
            if Some(favorite.0) > leader {
                let Some(count) = settler.settle(favorite)? else { break };
                leader = leader.max(Some(count));
            }
        }
        candidates.retain(|Candidate(bound)| {
            let is_wanted = wanted.includes(bound, leader);
            if !is_wanted && counts.is_unknown(bound.index) {
                counts.set(bound.index, CountState::Beaten(bound.energized));
            }
            counts.is_unknown(bound.index)
        });
        // The paths that this settler has found make its next proofs short.
        if candidates.len() <= BATCH_STARTS {
            candidates.iter().try_for_each(|&candidate| settler.settle(candidate).map(drop))?;
            return Ok(budget.overruns());
        }
    }
    // A start's proof soon runs into that of its neighbor.
    candidates.sort_unstable_by_key(|candidate| candidate.0.index);
    parallel::for_each_with(budget.workers, candidates.chunks(BATCH_STARTS), new_settler, |settler, _, batch| {
        batch.iter().try_for_each(|&candidate| settler.settle(candidate).map(drop))
    })?;
    Ok(budget.overruns())
}

/// Traces the starts whose `bounds` could win, and settles those that still could. One that runs out of steps stays
/// unknown.
pub(super) fn bounded(counting: Counting, core: &Core, bounds: &[Count]) -> Result<()> {
    phase!("proofs");
    let Counting { wanted, counts, progress, .. } = counting;
    let budget = Budget::for_proving(counting);
    let (mut settler, mut leader) = (Settler::new(counting, core, &budget)?, counts.best());
    let favorites = highest(bounds.iter().copied(), |bound| bound, FAVORITES);
    for &bound in favorites.iter().chain(bounds).filter(|bound| counts.is_unknown(bound.index)) {
        if !wanted.includes(bound, leader) {
            counts.set(bound.index, CountState::Beaten(bound.energized));
        } else if !budget.is_spent() {
            match settler.tracer.trace(bound.index, Some(core))? {
                Outcome::Counted(count) => leader = leader.max(Some(count)),
                Outcome::MetBase(Candidate(tighter)) if !wanted.includes(tighter, leader) => {
                    counts.set(bound.index, CountState::Beaten(tighter.energized));
                }
                Outcome::MetBase(candidate) => leader = leader.max(settler.settle(candidate)?),
                Outcome::OutOfSteps | Outcome::Strayed => budget.overrun(),
            }
            progress.check()?;
        }
    }
    Ok(())
}

/// One worker's means of settling candidates.
struct Settler<'a> {
    counting: Counting<'a>,
    budget: &'a Budget,
    tracer: RemainderTracer<'a>,
    prover: Prover,
}

impl<'a> Settler<'a> {
    fn new(counting: Counting<'a>, core: &Core, budget: &'a Budget) -> Result<Self> {
        let (tracer, prover) =
            (RemainderTracer::new(counting, budget, None)?, Prover::new(counting.board, &core.members));
        Ok(Self { counting, budget, tracer, prover })
    }

    /// Records and returns the count of a candidate, unless that takes too many steps.
    fn settle(&mut self, Candidate(count): Candidate) -> Result<Option<Count>> {
        let Counting { board, starts, counts, progress, .. } = self.counting;
        if self.budget.is_spent() {
            return Ok(None);
        }
        progress.check()?;
        let verdict = dispatch!(board.level, self.prover.decide(board, starts.get(count.index), self.tracer.steps()));
        if verdict == Verdict::ReachesCore {
            counts.set(count.index, CountState::Exactly(count.energized));
            return Ok(Some(count));
        }
        if verdict == Verdict::MissesCore
            && let Outcome::Counted(count) = self.tracer.trace(count.index, None)?
        {
            return Ok(Some(count));
        }
        self.budget.overrun();
        Ok(None)
    }
}
