//! Tracing each start as far as the base, within a budget.

use std::ops::Range;
use std::sync::Mutex;

use super::budget::Budget;
use super::search::Core;
use super::tuning::{BATCH_STARTS, FEW_STARTS, MOST_BATCHES, OVERRUNS_PER_BATCH};
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::counts::Count;
use crate::beam::flood::Footprint;
use crate::beam::graph::counting::Counting;
use crate::beam::walk::tracer::{Bases, Tracer};
use crate::memory::List;
use crate::parallel::{self, lock};
use crate::phase::phase;
use crate::simd::dispatch;

/// A start that meets the base, with the tiles of the base plus its remainder. That is its count if it reaches the
/// core, and otherwise an upper bound.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Candidate(pub(super) Count);

pub(super) enum Outcome {
    /// It never met the base, so its count is exact, and has been recorded.
    Counted(Count),
    MetBase(Candidate),
    /// It leads to another core.
    Strayed,
    OutOfSteps,
}

/// What a round knows of the other cores.
#[derive(Clone, Copy, Default)]
pub(crate) struct OtherCores<'a> {
    /// All that they light.
    pub lit: Option<&'a SharedBitmap>,
    /// The sectors of this round's base. Starts outside them are left to later rounds untried.
    pub(super) footprint: Option<&'a Footprint>,
}

/// What a round's tracing leaves to do.
pub(crate) struct Remainders {
    /// The starts that meet the base. Their counts are still unknown.
    pub candidates: List<Candidate>,
    pub overruns: u32,
}

/// Traces the starts whose counts are unknown.
pub(crate) fn trace_all(counting: Counting, core: Option<&Core>, others: OtherCores) -> Result<Remainders> {
    phase!("starts");
    let Counting { board, starts, counts, progress, .. } = counting;
    let (budget, all) = (Budget::for_tracing(counting), Mutex::new(List::default()));
    // With a base, remainders are small, and so is each worker's visited set.
    let workers = if core.is_some() { budget.workers } else { board.most_workers(budget.workers) };
    let new_worker = || Ok((RemainderTracer::new(counting, &budget, others.lit)?, Vec::new()));
    parallel::for_each_with(workers, shuffled_batches(starts.len()), new_worker, |(worker, candidates), _, batch| {
        // The graph will be needed. With few splitters it holds them all anyway, and walks long lines faster.
        if board.has_few_splitters() && budget.overruns() as usize > FEW_STARTS {
            return Ok(());
        }
        let is_near = |&index: &usize| others.footprint.is_none_or(|footprint| footprint.contains(starts.get(index)));
        let mut overruns = 0;
        for index in counts.unknown(batch).filter(is_near) {
            match worker.trace(index, core)? {
                Outcome::Counted(_) | Outcome::Strayed => {}
                Outcome::MetBase(candidate) => candidates.push(candidate),
                Outcome::OutOfSteps => {
                    budget.overrun();
                    overruns += 1;
                }
            }
            if overruns == OVERRUNS_PER_BATCH {
                break;
            }
        }
        lock(&all).extend(candidates.drain(..))?;
        progress.check()
    })?;
    Ok(Remainders { candidates: std::mem::take(&mut lock(&all)), overruns: budget.overruns() })
}

/// Costly starts lie side by side, and would empty a bucket together. Bit-reversed order spreads them out.
fn shuffled_batches(len: usize) -> impl Iterator<Item = Range<usize>> {
    let size = BATCH_STARTS.max(len.div_ceil(MOST_BATCHES));
    let count = len.div_ceil(size).next_power_of_two();
    let shuffled = (0..count).map(move |batch: usize| batch.reverse_bits().unbounded_shr(usize::BITS - count.ilog2()));
    shuffled.map(move |batch| (batch * size).min(len)..((batch + 1) * size).min(len))
}

/// One worker's tracer, and its share of a budget.
pub(super) struct RemainderTracer<'a> {
    counting: Counting<'a>,
    rivals: Option<&'a SharedBitmap>,
    tracer: Tracer,
    budget: &'a Budget,
    steps_left: u64,
}

impl<'a> RemainderTracer<'a> {
    pub fn new(counting: Counting<'a>, budget: &'a Budget, rivals: Option<&'a SharedBitmap>) -> Result<Self> {
        Ok(Self { counting, rivals, tracer: Tracer::new(counting.board)?, budget, steps_left: budget.most })
    }

    /// Refills the bucket for the next start, and returns it.
    pub fn steps(&mut self) -> &mut u64 {
        self.steps_left = self.budget.refill(self.steps_left);
        &mut self.steps_left
    }

    /// Traces a start as far as the core's base, or in full if there is none.
    pub fn trace(&mut self, index: usize, core: Option<&Core>) -> Result<Outcome> {
        let Counting { board, starts, counts, progress, .. } = self.counting;
        self.steps_left = self.budget.refill(self.steps_left);
        let (bases, steps) = (Bases { own: core.map(|core| &core.base), rivals: self.rivals }, &mut self.steps_left);
        let traced = dispatch!(board.level, self.tracer.edge_start(board, starts.get(index), bases, steps, progress))?;
        let Some(traced) = traced else { return Ok(Outcome::OutOfSteps) };
        if traced.has_strayed() {
            return Ok(Outcome::Strayed);
        }
        if let Some(core) = core.filter(|_| traced.met_base) {
            return Ok(Outcome::MetBase(Candidate(Count { index, energized: core.base_tiles + traced.outside_base })));
        }
        traced.record(index, starts, counts);
        Ok(Outcome::Counted(Count { index, energized: traced.tiles }))
    }
}
