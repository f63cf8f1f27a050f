//! How many steps a round may take, before the graph would be the cheaper way.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::tuning::{FEW_STEPS, MANY_STEPS, PROOF_STEPS, graph_steps};
use crate::beam::graph::counting::Counting;

/// A token bucket of steps for each worker. It holds at most `most`, and gains `per_start` with each start. An
/// *overrun*, a start that runs out of steps, halves both for all workers, so a grid that needs the graph wastes little
/// here. `workers` is capped so that the buckets together hold about a quarter of the graph's cost.
///
/// Buckets eight times as large spared a few grids the graph, but made others take two to three times as long.
pub(super) struct Budget {
    pub most: u64,
    pub workers: usize,
    per_start: u64,
    overruns: AtomicU32,
}

impl Budget {
    pub fn for_tracing(counting: Counting) -> Self {
        let graph = graph_steps(counting.board, counting.starts);
        Self::new(counting, graph / 2, graph / 64.max(4 * counting.board.workers as u64))
    }

    /// The first proof has to cross the grid, and each further one costs about as much as tracing a few starts.
    pub fn for_proving(counting: Counting) -> Self {
        let Counting { board, starts, .. } = counting;
        let (graph, crossing) = (graph_steps(board, starts), PROOF_STEPS * (board.width + board.height) as u64);
        Self::new(counting, graph, if board.has_few_splitters() { graph / 4 } else { crossing.min(graph / 16) })
    }

    /// `for_all` is the steps for all the starts together, and `for_one` the most for any one.
    fn new(Counting { board, starts, .. }: Counting, for_all: u64, for_one: u64) -> Self {
        let (most, per_start) = (for_one.clamp(FEW_STEPS, MANY_STEPS), for_all / starts.len().max(1) as u64);
        let workers = board.workers.min((graph_steps(board, starts) / 4 / most).max(2) as usize);
        Self { most, workers, per_start, overruns: AtomicU32::new(0) }
    }

    /// The steps for a worker's next start, given those `left` from its last.
    #[inline(always)]
    pub fn refill(&self, left: u64) -> u64 {
        let halvings = self.overruns();
        self.most.unbounded_shr(halvings).min(left + self.per_start.unbounded_shr(halvings))
    }

    pub fn is_spent(&self) -> bool {
        self.most.unbounded_shr(self.overruns()) == 0
    }

    #[inline(always)]
    pub fn overruns(&self) -> u32 {
        self.overruns.load(Relaxed)
    }

    pub fn overrun(&self) {
        self.overruns.fetch_add(1, Relaxed);
    }
}
