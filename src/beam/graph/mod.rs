//! The engine `graph`: the edge starts share their work.
//!
//! 1. If a sample of the starts meets a large strong component, that is the [`core`]. What it lights is flooded once,
//!    as the base.
//! 2. Each start is traced as far as the base, within a budget ([`remainders`]). Where splitters are few,
//!    [`base_bounds`] spare most starts even that. This settles a random grid, unless it is very sparse.
//! 3. For the starts that are left, the arms are [`condense`]d into a graph with no cycle. For the best start, [`bounds`]
//!    then rule out those that they can.
//! 4. The rest are put in an [`order`] of likeness, and each is counted from the one before by reference counts
//!    ([`cover`]).
//!
//! `docs/beam.md` defines the terms, and says why each step is exact.

mod components;
pub(crate) mod core;
mod dag;

use self::core::{bounds as base_bounds, remainders, remainders::FEW_STARTS};
use self::dag::{bounds, condense, tour};
use super::board::Board;
use super::counts::{CountState, Counts, Wanted};
use super::flood;
use super::start::EdgeStarts;
use crate::Result;
use crate::phase::phase;
use crate::progress::ProgressRef;

/// Up to so many splitters for each start, bounding the remainders costs less than tracing them, as measured.
const SPLITTERS_PER_START: u64 = 4;

/// The tiles that each of `starts` energizes, as far as they are `wanted`.
pub(super) fn counts(board: &Board, starts: EdgeStarts, wanted: Wanted, progress: ProgressRef) -> Result<Counts> {
    let counts = Counts::new(starts.len())?;
    let core = core::search::find(board, starts, progress)?;
    match (core, wanted) {
        (Some(core), Wanted::BothParts { part1 }) if core.has_large_base(board) => {
            // Tracing walks a remainder again for every start that meets it, and bounding walks even those that none do.
            let bounding_is_cheaper = board.splitters <= SPLITTERS_PER_START * starts.len() as u64;
            let trace = || remainders::count(board, starts, Some(&core), wanted, &counts, progress);
            let bound = || base_bounds::drop_losers(board, starts, &core, part1, &counts, progress);
            if bounding_is_cheaper {
                bound()?;
                // Tracing takes any bound for its own kind, so it cannot follow on bounds that have settled some starts.
                if counts.unknown(0..starts.len()).count() == starts.len() {
                    trace()?;
                }
            } else {
                trace()?;
                if board.has_few_splitters() && counts.has_more_unknown_than(FEW_STARTS) {
                    bound()?;
                }
            }
        }
        (core, _) => remainders::count(board, starts, core.as_ref(), wanted, &counts, progress)?,
    }

    let unknown = counts.unknown(0..starts.len()).count();
    progress.advance((starts.len() - unknown) as u64)?;
    if unknown > FEW_STARTS {
        count_by_graph(board, starts, wanted, &counts, progress)?;
        return Ok(counts);
    }
    for index in counts.unknown(0..starts.len()) {
        phase!("flood");
        let lit = flood::flood(board, [starts.get(index)].into_iter(), progress)?;
        counts.set(index, CountState::Exactly(lit.count(board)?));
        progress.advance(1)?;
    }
    Ok(counts)
}

fn count_by_graph(
    board: &Board,
    starts: EdgeStarts,
    wanted: Wanted,
    counts: &Counts,
    progress: ProgressRef,
) -> Result<()> {
    let (dag, mut jobs) = condense::condense(board, starts, counts, progress)?;
    if let Wanted::BothParts { part1 } = wanted {
        bounds::drop_losers(board, starts, &dag, &mut jobs, part1, counts, progress)?;
    }
    if jobs.is_empty() { Ok(()) } else { tour::count(board, starts, &dag, jobs, counts, progress) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::beam::trace;
    use crate::generate::{Generator, Pattern};
    use crate::{Puzzle, Simd};

    /// Most starts of a grid that the reference solver can check are settled before the last step.
    #[test]
    fn reference_counts_equal_tracing_for_every_start() {
        let sized = |seed: u64| Generator::new(Puzzle::Beam, 1 + seed as usize % 97, 1 + seed as usize % 83).seed(seed);
        let random = (0..400).map(|seed| sized(seed).density((seed % 21) as f64 / 20.0));
        let patterns = Pattern::ALL.iter().filter(|pattern| pattern.fits(Puzzle::Beam));
        let designed = patterns.flat_map(|&pattern| [40, 58, 165].map(|seed| sized(seed).pattern(pattern)));
        let several_batches = [0.003, 0.03].map(|density| Generator::new(Puzzle::Beam, 700, 500).density(density));
        for generator in random.chain(designed).chain(several_batches) {
            let grid = generator.grid().unwrap();
            let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
            let [all, parts] = [Wanted::All, Wanted::BothParts { part1: Some(0) }].map(|wanted| {
                let counts = Counts::new(starts.len()).unwrap();
                count_by_graph(&board, starts, wanted, &counts, ProgressRef(None)).unwrap();
                counts
            });
            let traced = trace::counts(&board, starts, ProgressRef(None)).unwrap();
            assert!((0..starts.len()).all(|index| all.get(index) == traced.get(index)), "{generator:?}");
            assert!((0..starts.len()).all(|index| parts.energized(index) >= all.energized(index)), "{generator:?}");
            assert_eq!((parts.get(0), parts.best()), (all.get(0), all.best()), "{generator:?}");
        }
    }

    /// A bound that is too low changes an answer only where its start is the best.
    #[test]
    fn no_bound_beyond_a_base_is_below_its_count() {
        for seed in 0..60 {
            let (side, density) = [(60, 0.2), (110, 0.1), (400, 0.02)][seed as usize % 3];
            let grid = Generator::new(Puzzle::Beam, side, side + 3).seed(seed).density(density).grid().unwrap();
            let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
            let bounded = counts(&board, starts, Wanted::both_parts(starts), ProgressRef(None)).unwrap();
            let traced = trace::counts(&board, starts, ProgressRef(None)).unwrap();
            assert!((0..starts.len()).all(|index| bounded.energized(index) >= traced.energized(index)), "seed {seed}");
            assert_eq!(bounded.best(), traced.best(), "seed {seed}");
        }
    }

    #[test]
    fn a_random_grid_needs_no_graph_and_a_fork_does() {
        for (pattern, needs_graph) in [(Pattern::Random, false), (Pattern::Fork, true)] {
            let grid = Generator::new(Puzzle::Beam, 600, 600).pattern(pattern).grid().unwrap();
            let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
            let (core, counts) =
                (core::search::find(&board, starts, ProgressRef(None)).unwrap(), Counts::new(starts.len()).unwrap());
            remainders::count(&board, starts, core.as_ref(), Wanted::All, &counts, ProgressRef(None)).unwrap();
            let unknown = counts.unknown(0..starts.len()).count();
            assert_eq!(unknown > FEW_STARTS, needs_graph, "{unknown} are left of {pattern}");
        }
    }
}
