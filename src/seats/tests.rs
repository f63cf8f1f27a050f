//! The engines against the reference solver, with thresholds so low that small grids are cut as large ones are.

#[path = "../../tests/common/reference.rs"]
mod reference;

use std::sync::Arc;

use super::automaton::Options;
use super::bits::kernel::BLOCK_ROWS;
use super::bits::survey::longest_sight;
use super::bits::{Layout, Method, Sample};
use super::csr::{CsrRun, Table};
use super::*;
use crate::Puzzle;
use crate::generate::{Generator, Pattern};

/// A solver takes no more threads than the machine has cores, so this goes around it.
fn begin<'a>(
    grid: &'a Grid,
    engine: Engine,
    run: Run,
    threads: usize,
    tracking: Tracking,
) -> Timeline<'a, AnyAutomaton<'a>> {
    let (level, watch) = (Simd::Auto.level(), ProgressRef::default());
    let options = Options { threads, counting: tracking != Tracking::Nothing };
    let automaton: Box<AnyAutomaton> = if engine == Engine::Csr {
        let table = Arc::new(Table::new(grid, level, threads, 1, watch).unwrap());
        Box::new(CsrRun::new(grid, table, run, options, watch).unwrap())
    } else {
        let layout = Arc::new(Layout::new(grid, level, threads, watch).unwrap());
        Method::new(run, grid.starts_empty(), Sample::new(grid, level)).begin(layout, options).unwrap()
    };
    Timeline::new(automaton, run, tracking, watch)
}

fn plain_generations(grid: &Grid, run: Run) -> Vec<Vec<bool>> {
    let rows = grid.to_string().lines().map(Vec::from).collect();
    reference::generations(&rows, run.rule == Rule::Sight, run.tolerance.into())
}

/// Checks the history, and the seats at several generations within and between stretches, on 1 to 8 threads.
fn check(grid: &Grid, run: Run, name: &str) {
    let generations = plain_generations(grid, run);
    let counts: Vec<u64> = generations.iter().map(|seats| reference::count(seats)).collect();
    let last = generations.len() - 2;
    for (engine, threads) in (1..=8).map(|threads| (Engine::Bits, threads)).chain([(Engine::Csr, 3), (Engine::Csr, 8)])
    {
        let name = format!("{name}, {run:?}, {engine}, {threads} threads");
        let mut timeline = begin(grid, engine, run, threads, Tracking::History);
        assert_eq!(timeline.finish().unwrap().generation, last as u64, "{name}");
        assert_eq!(timeline.into_history(), counts, "{name}");

        let mut timeline = begin(grid, engine, run, threads, Tracking::Nothing);
        for stop in [last * threads / 24, last * (threads + 12) / 24, last] {
            timeline.reach(stop as u64).unwrap();
            assert_eq!(timeline.report(stop as u64).unwrap().outcome == Outcome::Running, stop < last, "{name}");
            let snapshot = timeline.snapshot(stop as u64, grid.region()).unwrap();
            for (tiles, expected) in [snapshot.occupied, snapshot.occupied_next].iter().zip(&generations[stop..]) {
                let expected = (0..expected.len()).filter(|&cell| expected[cell]);
                assert!(
                    tiles.iter().map(|(row, col)| row * grid.width() + col).eq(expected),
                    "{name}, generation {stop}"
                );
            }
        }
    }
}

fn in_eight_threads(work: impl FnOnce() + Send) {
    rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap().install(work);
}

#[test]
fn random_grids_are_the_same_on_any_number_of_threads() {
    in_eight_threads(|| {
        for (seed, density) in (0..).zip([0.01, 0.08, 0.2, 0.45, 0.7, 0.84, 1.0]) {
            for pattern in [Pattern::Random, Pattern::Mixed] {
                let generator = Generator::new(Puzzle::Seats, 50 + 3 * seed, 650 + 31 * seed).seed(seed as u64);
                let grid = generator.pattern(pattern).density(density).grid().unwrap();
                for run in [Run::PART1, Run::PART2, Run::PART2.tolerance([3, 6, 7][seed % 3])] {
                    check(&grid, run, &format!("{pattern} at {density}"));
                }
            }
        }
    });
}

#[test]
fn long_lines_of_sight_cross_the_cuts() {
    in_eight_threads(|| {
        // Stripes of floor make lines of sight that span exactly so many bands, or all of them. One seat that is occupied
        // at first makes the same run with the other kind of links.
        for (gap, first) in [(15, b'L'), (17, b'#'), (33, b'L'), (49, b'#'), (70, b'L'), (740, b'L'), (740, b'#')] {
            let seats = Generator::new(Puzzle::Seats, 90, 800).density(0.9).seed(gap as u64).grid().unwrap();
            let tile = |row: usize, col: usize| match (row, col) {
                (0, 0) => first,
                _ if (row + gap + 7) % (gap + 30) < gap => b'.',
                _ => seats.tile(row, col).unwrap(),
            };
            check(&Grid::from_fn(Puzzle::Seats, 90, 800, tile).unwrap(), Run::PART2, &format!("gaps of {gap}"));
        }
    });
}

#[test]
fn a_few_links_along_the_rows_are_walked() {
    in_eight_threads(|| {
        // The rows of floor call for rotating the grid, but its only links are a few that cross a gap, up to 26 long.
        // With one seat occupied at first, the same links are followed through the rotated grid.
        for first in [b'L', b'#'] {
            let tile = |row: usize, col: usize| match (row, col) {
                (0, 0) => first,
                _ if row % 3 == 2 || row % 9 == 4 && (50..54 + row / 9).contains(&col) => b'.',
                _ => b'L',
            };
            check(&Grid::from_fn(Puzzle::Seats, 400, 200, tile).unwrap(), Run::PART2, "gaps in rows");
        }
    });
}

#[test]
fn auto_takes_csr_for_scattered_seats_and_bits_for_clustered_ones() {
    let engine = |generator: Generator| Solver::new(&generator.grid().unwrap()).run(Run::PART2).unwrap().engine;
    let plain = Generator::new(Puzzle::Seats, 480, 480);
    // Both have one seat in nine cells.
    assert_eq!([engine(plain.density(0.11)), engine(plain.pattern(Pattern::Aisles))], [Engine::Csr, Engine::Bits]);
    assert_eq!([engine(plain.density(0.001)), engine(plain.density(0.16))], [Engine::Csr, Engine::Bits]);
}

#[test]
fn work_waits_in_any_word_of_a_very_wide_band() {
    // A band's 65th word of flags, from column 98,280 on, shares its bit in the band's summary with the first.
    let (width, height) = (98_500, 9);
    for patches in [[0..40, 98_250..98_310], [1500..1560, 98_400..width]] {
        let tile = |_, col| if patches.iter().any(|patch| patch.contains(&col)) { b'L' } else { b'.' };
        let grid = Grid::from_fn(Puzzle::Seats, width, height, tile).unwrap();
        let expected = plain_generations(&grid, Run::PART2);
        let counts: Vec<u64> = expected.iter().map(|seats| reference::count(seats)).collect();
        let mut timeline = begin(&grid, Engine::Bits, Run::PART2, 2, Tracking::History);
        timeline.finish().unwrap();
        assert_eq!(timeline.into_history(), counts);
    }
}

#[test]
fn the_slope_is_that_of_the_longest_line_of_sight() {
    let (width, height) = (1100usize, 150usize);
    for (col, slant) in [0, 63, 64, 361, 362, 511, 512, 949].into_iter().flat_map(|col| [(col, -1), (col, 0), (col, 1)])
    {
        let col: usize = if slant < 0 { width - 1 - col } else { col };
        for (top, bottom) in [(0, 149), (15, 16), (31, 64), (70, 143)] {
            let is_seat =
                |row, at| (row == top || row == bottom) && at == col.wrapping_add_signed(slant * row as isize);
            let tile = |row, at| if is_seat(row, at) { b'L' } else { b'.' };
            let grid = Grid::from_fn(Puzzle::Seats, width, height, tile).unwrap();
            let slope = |goes_on| longest_sight(&grid, goes_on, Simd::Auto.level(), 1, ProgressRef::default()).unwrap();
            assert_eq!(slope(false), bottom / BLOCK_ROWS - top / BLOCK_ROWS);
            // Another line of the upper seat leaves the grid below without meeting one.
            assert_eq!(slope(true), height.div_ceil(BLOCK_ROWS) - top / BLOCK_ROWS);
        }
    }
}

#[test]
fn parts_that_run_in_turn_are_right() {
    let grid = Generator::new(Puzzle::Seats, 40, 3400).grid().unwrap();
    assert!(grid.cells() > SIDE_BY_SIDE_CELLS);
    in_eight_threads(|| {
        let Answers { part1, part2 } = solve(&grid).unwrap();
        for (report, run) in [(part1, Run::PART1), (part2, Run::PART2)] {
            let generations = plain_generations(&grid, run);
            let last = generations.len() - 2;
            assert_eq!((report.generation, report.occupied), (last as u64, reference::count(&generations[last])));
        }
    });
}
