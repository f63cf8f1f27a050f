//! How many steps tracing may take, before the graph would be the cheaper way.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::beam::board::Board;
use crate::beam::start::EdgeStarts;

/// Enough for any start of a puzzle-size grid.
const FEW_STEPS: u64 = 1 << 13;
/// The most at once, for cancelling to come through: a few tenths of a second.
const MANY_STEPS: u64 = 1 << 24;

/// The size and the rate of each worker's token bucket. An overrun by any worker halves both for all, so a grid that
/// needs the graph wastes little here.
pub(crate) struct Budget {
    pub most: u64,
    per_start: u64,
    overruns: AtomicU32,
}

impl Budget {
    pub fn for_tracing(board: &Board, starts: EdgeStarts) -> Self {
        let graph = graph_steps(board, starts);
        Self::new(starts, graph / 2, graph / 64)
    }

    /// The first proof has to cross the grid, and each further one is about as dear as tracing a few starts.
    pub fn for_deciding(board: &Board, starts: EdgeStarts) -> Self {
        let graph = graph_steps(board, starts);
        Self::new(starts, graph, graph / 4)
    }

    /// With so many steps for all the starts together, and for any one.
    fn new(starts: EdgeStarts, for_all: u64, for_one: u64) -> Self {
        let (most, per_start) = (for_one.clamp(FEW_STEPS, MANY_STEPS), for_all / starts.len().max(1) as u64);
        Self { most, per_start, overruns: AtomicU32::new(0) }
    }

    /// The steps for the next start of a worker that has so many `left`.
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

/// About what the graph would cost, in steps of tracing, as measured. It crosses empty lines faster, but walks or paints
/// each mirror three times, and has a node for each splitter and a job for each start.
fn graph_steps(board: &Board, starts: EdgeStarts) -> u64 {
    8 * board.blocks.len() as u64 + 6 * board.mirrors + 10 * board.splitters + 16 * starts.len() as u64
}
