//! The engine `trace`: one flood for each start, fanned out over the pool.
//!
//! **Method.** A depth-first flood fill, with no paper behind it. It is n³ on a random grid of n×n tiles.
//!
//! **Data layout.** The [board](super::board) is bitboards of 8×8 tiles. Each worker has one visited set, a bit for
//! each tile, of which it clears only what it has touched.
//!
//! The plain algorithm [walks](super::walk) each start:
//!
//! ```text
//! clear the visited set, and push the start
//! while a beam can be popped:
//!     light its wire, as far as the edge, a flat side or a lit splitter
//!     if it ended at a flat side that was not lit, push the splitter's two beams
//! ```
//!
//! 1. **Twins.** A start that never splits lights the same tiles as the one that enters where it leaves, so one walk
//!    counts both. Without this, a 4000² grid of mirrors takes 1.8 times as long.
//! 2. **Jumps.** Where a sample shows that floods are long, the arms are walked once, into a table of [`jumps`].
//!    Without it, a random 400² grid takes 4.7 times as long.

mod jumps;
mod tuning;

use super::board::Board;
use super::counts::{CountState, Counts};
use super::start::EdgeStarts;
use super::walk::tracer::{Bases, Tracer};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, parallel};
use jumps::Jumps;
use tuning::{LITTLE_WORK, MOST_BATCH_STARTS, SAMPLES, START_BATCHES_PER_WORKER, STEPS_PER_SPLITTER, WALKS_PER_TABLE};

/// The tiles that each of `starts` energizes.
pub(super) fn counts(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Counts> {
    let jumps = {
        phase!("jumps");
        // If the table does not fit in memory, the starts are walked.
        floods_are_long(board, starts, progress)?.then(|| Jumps::new(board, progress).ok()).flatten()
    };
    phase!("starts");
    match jumps {
        Some(jumps) => by_jumps(board, starts, &jumps, progress),
        None => by_walking(board, starts, progress),
    }
}

fn floods_are_long(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<bool> {
    if board.splitters == 0 {
        return Ok(false);
    }
    let table_steps = WALKS_PER_TABLE * (board.steps_for_all_wires() + STEPS_PER_SPLITTER * board.splitters);
    let mut budget = table_steps / starts.len().div_ceil(SAMPLES).max(1) as u64;
    let mut tracer = Tracer::new(board)?;
    for start in starts.samples(SAMPLES) {
        if tracer.edge_start(board, start, Bases::default(), &mut budget, progress)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn by_walking(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Counts> {
    let counts = Counts::new(starts.len())?;
    fan_out(board, starts, progress, &|| Tracer::new(board), |tracer, index| {
        if counts.is_unknown(index)
            && let Some(traced) = dispatch!(board.level, {
                tracer.edge_start(board, starts.get(index), Bases::default(), &mut { u64::MAX }, progress)
            })?
        {
            traced.record(index, starts, &counts);
        }
        Ok(())
    })?;
    Ok(counts)
}

fn by_jumps(board: &Board, starts: EdgeStarts, jumps: &Jumps, progress: ProgressRef) -> Result<Counts> {
    let counts = Counts::new(starts.len())?;
    fan_out(board, starts, progress, &|| jumps.workspace(board), |workspace, index| {
        let tiles = dispatch!(board.level, jumps.count(board, starts.get(index), workspace));
        counts.set(index, CountState::Exactly(tiles));
        progress.check()
    })?;
    Ok(counts)
}

/// Calls `count` with the index of each start, and with the worker's own workspace.
fn fan_out<W>(
    board: &Board,
    starts: EdgeStarts,
    progress: ProgressRef,
    workspace: &(dyn Fn() -> Result<W> + Sync),
    count: impl Fn(&mut W, usize) -> Result<()> + Sync,
) -> Result<()> {
    let is_small = board.cells().saturating_mul(starts.len() as u64) < LITTLE_WORK;
    let workers = if is_small { 1 } else { board.most_workers(parallel::within_cores(rayon::current_num_threads())) };
    let batch = (starts.len() / (workers * START_BATCHES_PER_WORKER)).clamp(1, MOST_BATCH_STARTS);
    parallel::for_each_with(workers, parallel::batches(starts.len(), batch), workspace, |workspace, _, mut batch| {
        let len = batch.len() as u64;
        batch.try_for_each(|index| count(workspace, index))?;
        progress.advance(len)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Generator, Pattern};
    use crate::{Puzzle, Simd};

    /// Few of the grids that the reference solver can check have floods long enough to be given a table.
    #[test]
    fn jumping_equals_walking() {
        let sized = |seed: u64| Generator::new(Puzzle::Beam, 1 + seed as usize % 71, 1 + seed as usize % 59).seed(seed);
        let random = (0..400).map(|seed| sized(seed).density((seed % 21) as f64 / 20.0));
        let patterns = Pattern::ALL.iter().filter(|pattern| pattern.fits(Puzzle::Beam));
        let designed = patterns.flat_map(|&pattern| [40, 58, 130].map(|seed| sized(seed).pattern(pattern)));
        let several_batches = Generator::new(Puzzle::Beam, 300, 250).density(0.02);
        for generator in random.chain(designed).chain([several_batches]) {
            let grid = generator.grid().unwrap();
            let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
            let list = |counts: Counts| (0..counts.len()).map(|index| counts.exact(index)).collect::<Vec<_>>();
            let jumps = Jumps::new(&board, ProgressRef(None)).unwrap();
            let jumped = list(by_jumps(&board, starts, &jumps, ProgressRef(None)).unwrap());
            assert_eq!(jumped, list(by_walking(&board, starts, ProgressRef(None)).unwrap()), "{generator:?}");
        }
    }

    #[test]
    fn only_long_floods_get_a_table() {
        for (density, expected) in [(0.1, true), (0.0002, false)] {
            let grid = Generator::new(Puzzle::Beam, 400, 340).density(density).grid().unwrap();
            let board = Board::new(&grid, Simd::Auto.level());
            assert_eq!(floods_are_long(&board, EdgeStarts::all(&grid), ProgressRef(None)).unwrap(), expected);
        }
    }
}
