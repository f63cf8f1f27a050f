//! The engine `graph`: the edge starts share their work. `docs/beam.md` defines the terms, and works an example.
//!
//! **Method.** The splitters and their arms are a directed graph, and a start lights what it reaches there. So starts
//! that reach the same nodes need not light them again.
//!
//! **Papers.** Strong components are found as in H. N. Gabow, "Path-based depth-first search for strong and biconnected
//! components", Information Processing Letters 74, 2000. The starts are ordered by the iterative reweighting of
//! E. Welzl, "Partition trees for triangle counting and other range searching problems", Symposium on Computational
//! Geometry, 1988.
//!
//! **Data layout.** The [board](super::board) is bitboards of 8×8 tiles, and a base is one more word for each block.
//! The graph is in compressed sparse rows, and each node lists its tiles in strokes of 12 bytes. Each start's result is
//! one word of [`Counts`].
//!
//! The plain algorithm is that of [`trace`](super::trace): one flood for each start, which is n³ on n×n tiles. Two
//! stages replace it, each with its constants in a module `tuning`:
//!
//! 1. **Cores** ([`core`]). Every start that reaches a core lights all of its base. So the base is flooded once, and a
//!    start adds only its remainder. This settles a random grid in n², unless it is very sparse.
//!    - *Several cores* get a round each. Without that, a random 12,000² grid with one wall goes through the graph,
//!      and takes 20 times as long.
//!    - *Bounds on the remainders* spare most starts of a sparse grid from being traced. Without them, a 4000² grid
//!      takes 1.2 times as long at density 0.005, and twice as long at 0.002.
//! 2. **The graph** ([`dag`]). For the starts that are left, the arms are recorded and the cycles cut. Each start's
//!    count is then updated from that of a similar start.
//!    - *Epochs* sort the starts anew when the order proves poor. With one order only, a 12,000² grid with optics on
//!      every 100th diagonal takes six times as long.
//!    - *Lookahead* sorts a worker's next few starts. Without it, counting all the starts of a random strip of
//!      200,000×20 tiles takes 1.6 times as long.
//!    - *Bounds from tracks* spare most starts from being painted. Without them, a 12,000² grid takes 2.9 times as long
//!      with optics on every 100th diagonal, and 1.9 times with a sparse 200² motif.
//!
//! Samples, budgets and orders affect only the cost, and never a count.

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

/// The counts of `starts`. One that is not `wanted` may be left at an upper bound.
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
