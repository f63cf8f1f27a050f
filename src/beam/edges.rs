//! Counting edge starts with whichever engine is chosen, and choosing one for `auto`.

use std::cmp::Ordering;

use super::board::Board;
use super::{EdgeStarts, Engine, graph, trace};
use crate::Result;
use crate::progress::Watch;

/// Where `graph` costs fewer steps than this, asking which engine is faster would cost more than a wrong choice.
const SMALL_COST: i64 = 1 << 17;
/// The second sample takes one start in so many. A prime falls into step with few patterns.
const THINNING: usize = 23;

/// The count of the start at `index`. The better start is the greater: more tiles, then the earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    pub index: usize,
    pub energized: u64,
}

impl Ord for Count {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.energized, other.index).cmp(&(other.energized, self.index))
    }
}

impl PartialOrd for Count {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Both parts, as far as some of the edge starts tell.
pub(crate) struct Best {
    pub part1: Option<u64>,
    pub part2: Option<Count>,
}

/// The count of each of `starts`, and the engine that ran.
pub(super) fn counts(board: &Board, starts: EdgeStarts, engine: Engine, watch: Watch) -> Result<(Vec<u64>, Engine)> {
    match traced(board, starts, engine, watch)? {
        Some(counts) => Ok((counts, Engine::Trace)),
        None => Ok((graph::counts(board, starts, watch)?, Engine::Graph)),
    }
}

/// The best of `starts`, and the engine that ran.
pub(super) fn best(board: &Board, starts: EdgeStarts, engine: Engine, watch: Watch) -> Result<(Best, Engine)> {
    let Some(counts) = traced(board, starts, engine, watch)? else {
        return Ok((graph::best(board, starts, watch)?, Engine::Graph));
    };
    let part2 = counts.iter().enumerate().map(|(index, &energized)| Count { index, energized }).max();
    Ok((Best { part1: starts.part1().map(|index| counts[index]), part2 }, Engine::Trace))
}

/// The counts from `trace`, if that is the engine to use.
///
/// It is the faster where the starts have little to share. So `auto` takes it if two samples say that it will cost about
/// what `graph` could: a tiny one that costs next to nothing, and then one that is likely to meet any run of heavy
/// starts. Should both be wrong, it gives up at four times that cost, when starting over adds little more.
fn traced(board: &Board, starts: EdgeStarts, engine: Engine, watch: Watch) -> Result<Option<Vec<u64>>> {
    // In steps of `trace`, as measured: `graph` may walk every wire three times and keep a record of each, on one thread.
    let all_wires = 16 * board.blocks.len() as i64 + 2 * board.mirrors as i64;
    let graph_cost = 3 * all_wires + 100 * board.splitters as i64 + 48 * starts.len() as i64;
    let looks_cheap = || -> Result<bool> {
        let (sample, steps) = (starts.thinned(THINNING), 2 * graph_cost / THINNING as i64);
        Ok(trace::looks_cheaper_than(board, starts, graph_cost)?
            && trace::counts(board, sample, None, steps, Watch(None))?.is_some())
    };
    let (jumps, steps) = match engine {
        // A table of jumps costs about what `graph` does, so it takes several times that to repay it.
        Engine::Trace => (trace::jumps_if_over(board, starts, 8 * graph_cost, watch)?, i64::MAX),
        Engine::Auto if board.splitters == 0 => (None, i64::MAX),
        Engine::Auto if graph_cost >= SMALL_COST && looks_cheap()? => (None, 4 * graph_cost),
        Engine::Auto | Engine::Graph => return Ok(None),
    };
    trace::counts(board, starts, jumps.as_ref(), steps, watch)
}
