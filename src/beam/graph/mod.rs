//! The engine `graph`: the edge starts share their work.
//!
//! The plain algorithm floods the grid once for each start, which is n³ on n×n tiles. But the splitters and their arms
//! are a directed graph, and a start lights what it reaches there. So starts that reach the same nodes need not light
//! them again:
//!
//! 1. **Cores.** All the starts that reach one strong component light all that it does. Large components are found by
//!    sampling and flooded once each, and a start then adds only the few tiles on its way there ([`core`]). This
//!    settles a random grid, unless it is very sparse.
//! 2. **The graph.** For the starts that are left, the arms are recorded as a graph with no cycle, and each start's
//!    count is updated from that of a similar start ([`dag`]).
//!
//! Samples, budgets and orders affect only the cost, and never a count. Each stage keeps its constants in a module
//! `tuning`. `docs/beam.md` defines the terms, and works an example.

mod components;
pub(crate) mod core;
pub(crate) mod counting;
mod dag;

use super::board::Board;
use super::counts::{CountState, Counts, Wanted};
use super::flood;
use super::start::EdgeStarts;
use crate::Result;
use crate::phase::phase;
use crate::progress::ProgressRef;
use counting::Counting;

/// The tiles that each of `starts` energizes, as far as they are `wanted`.
pub(super) fn counts(board: &Board, starts: EdgeStarts, wanted: Wanted, progress: ProgressRef) -> Result<Counts> {
    let counts = Counts::new(starts.len())?;
    let counting = Counting { board, starts, wanted, counts: &counts, progress };
    let unknown = core::count(counting)?;
    progress.advance((starts.len() - unknown) as u64)?;
    if unknown > core::tuning::FEW_STARTS {
        dag::count(counting)?;
        return Ok(counts);
    }
    for index in counts.unknown(0..starts.len()).take(unknown) {
        phase!("flood");
        let lit = flood::flood(board, [starts.get(index)].into_iter(), progress)?;
        counts.set(index, CountState::Exactly(lit.count(board)?));
        progress.advance(1)?;
    }
    Ok(counts)
}

#[cfg(test)]
mod tests;
