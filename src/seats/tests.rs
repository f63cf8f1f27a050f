//! The engines against the reference solver, with thresholds so low that small grids are cut as large ones are.

#[path = "../../tests/common/reference.rs"]
mod reference;

use super::automaton::{AnyAutomaton, Setup, Start};
use super::bits::whole::scan;
use super::driver::{Driver, Tracking};
use super::prepare::Prepared;
use super::solver::SIDE_BY_SIDE_CELLS;
use super::*;
use crate::generate::{Generator, Pattern};
use crate::{Answers, Grid, Puzzle};

/// An engine, its threads, and whether a run may have an opening.
type Way = (Engine, usize, bool);

const EVERY_WAY: &[Way] = &[
    (Engine::Bits, 1, false),
    (Engine::Bits, 2, false),
    (Engine::Bits, 3, true),
    (Engine::Bits, 4, false),
    (Engine::Auto, 5, true),
    (Engine::Bits, 6, false),
    (Engine::Bits, 7, false),
    (Engine::Bits, 8, false),
    (Engine::Csr, 3, false),
    (Engine::Csr, 8, false),
];

/// A solver leaves a small grid to one thread, so this goes around it.
fn begin(grid: &Grid, (engine, threads, may_open): Way, run: Run, tracking: Tracking) -> Driver<'_, AnyAutomaton<'_>> {
    let prepared = Prepared::with_openings(Setup::on_threads(grid, threads), engine, &[run], false, may_open);
    prepared.unwrap().begin(0, tracking).unwrap()
}

fn start_of(grid: &Grid, run: Run) -> Start {
    scan::origin(Setup::on_threads(grid, 3), run).unwrap().start
}

/// The seats of `grid`, of which those are occupied that `is_occupied` names by their place in reading order.
fn occupy(grid: &Grid, is_occupied: impl Fn(usize) -> bool + Sync) -> Grid {
    let tile = |row, col| match grid.tile(row, col) {
        Some(b'.') => b'.',
        _ if is_occupied(row * grid.width() + col) => b'#',
        _ => b'L',
    };
    Grid::from_fn(Puzzle::Seats, grid.width(), grid.height(), tile).unwrap()
}

fn plain_generations(grid: &Grid, run: Run) -> Vec<Vec<bool>> {
    let rows = grid.to_string().lines().map(Vec::from).collect();
    reference::generations(&rows, run.rule == Rule::Sight, run.tolerance.into())
}

/// Checks the history, and the seats at several generations within and between time tiles, on 1 to 8 threads.
fn check(grid: &Grid, run: Run, name: &str) {
    check_in(EVERY_WAY, grid, run, name);
}

fn check_in(ways: &[Way], grid: &Grid, run: Run, name: &str) {
    let generations = plain_generations(grid, run);
    let counts: Vec<u64> = generations.iter().map(|seats| reference::count(seats)).collect();
    let last = generations.len() - 2;
    for &way @ (engine, threads, _) in ways {
        let name = format!("{name}, {run:?}, {engine}, {threads} threads");
        let mut driver = begin(grid, way, run, Tracking::History);
        assert_eq!(driver.finish().unwrap().generation, last as u64, "{name}");
        assert_eq!(driver.into_history(), counts, "{name}");

        let mut driver = begin(grid, way, run, Tracking::Nothing);
        for stop in [last * threads / 24, last * (threads + 12) / 24, last] {
            driver.reach(stop as u64).unwrap();
            assert_eq!(driver.report(stop as u64).unwrap().outcome == Outcome::Running, stop < last, "{name}");
            let snapshot = driver.snapshot(stop as u64, grid.region()).unwrap();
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
        // Stripes of floor make lines of sight that span exactly so many block rows, or all of them. A corner of 1 seat
        // that is occupied at first keeps the run monotone, and one of 3 by 3 gives it the other kind of links.
        for (gap, corner) in [(15, 0), (17, 3), (33, 1), (49, 3), (70, 0), (740, 0), (740, 1), (740, 3)] {
            let seats = Generator::new(Puzzle::Seats, 90, 800).density(0.9).seed(gap as u64).grid().unwrap();
            let tile = |row: usize, col: usize| match (row, col) {
                _ if row.max(col) < corner => b'#',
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
        // With a crowded corner at first, the same links are followed through the rotated grid.
        for corner in [0, 1, 3] {
            let tile = |row: usize, col: usize| match (row, col) {
                _ if row.max(col) < corner => b'#',
                _ if row % 3 == 2 || row % 9 == 4 && (50..54 + row / 9).contains(&col) => b'.',
                _ => b'L',
            };
            check(&Grid::from_fn(Puzzle::Seats, 400, 200, tile).unwrap(), Run::PART2, "gaps in rows");
        }
    });
}

#[test]
fn uncrowded_starts_equal_the_reference_under_every_rule_and_tolerance() {
    in_eight_threads(|| {
        let mut random = fastrand::Rng::with_seed(25);
        for (rule, tolerance) in Rule::ALL.iter().flat_map(|&rule| (1..=9).map(move |tolerance| (rule, tolerance))) {
            let (run, mut uncrowded) = (Run::new(rule).tolerance(tolerance), 0);
            for density in [0.04, 0.3, 0.84] {
                let generator = Generator::new(Puzzle::Seats, random.usize(50..80), random.usize(60..130));
                let empty = generator.density(density).seed(random.u64(..)).grid().unwrap();
                let seats: Vec<_> = (0..empty.width() * empty.height())
                    .filter(|cell| empty.tile(cell / empty.width(), cell % empty.width()) == Some(b'L'))
                    .collect();
                let scattered = random.choose_multiple(seats, 4);
                let generations = plain_generations(&empty, run);
                let saved = generations.get((generations.len() / 4 * 2).max(2)).unwrap_or(&generations[0]);
                for grid in [occupy(&empty, |cell| scattered.contains(&cell)), occupy(&empty, |cell| saved[cell])] {
                    uncrowded += usize::from(start_of(&grid, run) == Start::Uncrowded);
                    let ways = [(Engine::Bits, random.usize(1..=8), true), (Engine::Csr, 2, false)];
                    check_in(&ways, &grid, run, &format!("a start at {density}"));
                }
            }
            assert!(uncrowded >= 2, "{run:?}");
        }
    });
}

#[test]
fn openings_end_a_run_or_hand_it_over() {
    in_eight_threads(|| {
        // Rows of several vectors, and at the least density whole words of floor. A crowded patch makes a long run.
        for (seed, density) in (0..).zip([0.02, 0.3, 0.84]) {
            let seats = Generator::new(Puzzle::Seats, 512 + 75 * seed, 140).seed(seed as u64).density(density);
            let (mixed, empty) = (seats.pattern(Pattern::Mixed).grid().unwrap(), seats.grid().unwrap());
            let patch = occupy(&empty, |cell| cell % empty.width() < 300 && cell / empty.width() > 100);
            let run = Run::PART2.tolerance(3 + seed as u8);
            for grid in [mixed, patch] {
                assert_eq!(start_of(&grid, run), Start::Crowded);
                let ways = [(Engine::Bits, 1, true), (Engine::Auto, 3, true)];
                check_in(&ways, &grid, run, &format!("an opening at {density}"));
            }
        }
    });
}

#[test]
fn a_start_is_crowded_just_if_generation_1_empties_a_seat() {
    let (mut random, mut crowded) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..300 {
        let generator = Generator::new(
            Puzzle::Seats,
            [random.usize(1..70), random.usize(440..640)][usize::from(round % 10 == 0)],
            random.usize(1..50),
        );
        let empty = generator.density(random.f64().powi(2)).seed(random.u64(..)).grid().unwrap();
        let share = random.f64().powi(2);
        let occupied: Vec<_> = (0..empty.cells()).map(|_| random.f64() < share).collect();
        let grid = occupy(&empty, |cell| occupied[cell]);
        let run = Run::new(Rule::ALL[random.usize(..2)]).tolerance(random.u8(1..=9));
        let generations = plain_generations(&grid, run);
        let empties = generations[0].iter().zip(&generations[1]).any(|(&before, &after)| before && !after);
        assert_eq!(start_of(&grid, run) == Start::Crowded, empties, "{run:?} on\n{grid}");
        crowded += usize::from(empties);
    }
    assert!((50..250).contains(&crowded));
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
fn far_ends_of_a_very_wide_block_row_are_computed() {
    let (width, height) = (98_500, 9);
    for patches in [[0..40, 98_250..98_310], [1500..1560, 98_400..width]] {
        let tile = |_, col| if patches.iter().any(|patch| patch.contains(&col)) { b'L' } else { b'.' };
        let grid = Grid::from_fn(Puzzle::Seats, width, height, tile).unwrap();
        let expected = plain_generations(&grid, Run::PART2);
        let counts: Vec<u64> = expected.iter().map(|seats| reference::count(seats)).collect();
        let mut driver = begin(&grid, (Engine::Bits, 2, false), Run::PART2, Tracking::History);
        driver.finish().unwrap();
        assert_eq!(driver.into_history(), counts);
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
