//! Holding the library to the reference solvers on one grid. The property tests and the fuzzer share this.

#![allow(dead_code, reason = "each test and fuzz target uses some of it")]

use gridsolve::beam::{self, Heading, Start};
use gridsolve::seats::{self, Outcome, Rule, Run};
use gridsolve::{Grid, Simd, Tiles};

use crate::reference::{self, Rows};

pub fn rows(grid: &Grid) -> Rows {
    (0..grid.height()).map(|row| grid.row(row).to_vec()).collect()
}

/// The SIMD levels that this machine has.
pub fn levels() -> Vec<Simd> {
    Simd::ALL.iter().copied().filter(|&level| level.resolve() == level).collect()
}

fn flags(grid: &Grid, tiles: &Tiles) -> Vec<bool> {
    let mut flags = vec![false; grid.width() * grid.height()];
    for row in 0..grid.height() {
        tiles.columns(row).for_each(|col| flags[row * grid.width() + col] = true);
    }
    assert_eq!(tiles.count(), reference::count(&flags));
    flags
}

fn plain(start: Start) -> reference::Beam {
    (start.row as isize, start.col as isize, reference::HEADINGS[start.heading as usize])
}

/// Checks every edge start and both parts, with each engine.
pub fn edge_starts(grid: &Grid, levels: &[Simd]) {
    let rows = rows(grid);
    let expected: Vec<_> = reference::edge_starts(&rows).into_iter().zip(reference::edge_counts(&rows)).collect();
    let best = expected.iter().rev().max_by_key(|(_, count)| *count).unwrap();
    let part1 = expected.iter().find(|(start, _)| *start == (0, 0, reference::EAST)).unwrap();
    let pair = |report: beam::Report| (plain(report.start), report.energized);
    for (&engine, &level) in beam::Engine::ALL.iter().flat_map(|engine| levels.iter().map(move |level| (engine, level)))
    {
        let solver = beam::Solver::new(grid).engine(engine).simd(level);
        assert_eq!(solver.all_starts().unwrap().map(pair).collect::<Vec<_>>(), expected, "{engine}, {level}");
        let answers = solver.solve().unwrap();
        assert_eq!((pair(answers.part1), pair(answers.part2)), (*part1, *best), "{engine}, {level}");
    }
}

/// Checks one start on any tile, picked by any number.
pub fn any_start(grid: &Grid, pick: usize, level: Simd) {
    let (cell, heading) = (pick / 4 % (grid.width() * grid.height()), Heading::ALL[pick % 4]);
    let start = Start { row: cell / grid.width(), col: cell % grid.width(), heading };
    let expected = reference::energized(&rows(grid), plain(start));
    let solver = beam::Solver::new(grid).simd(level);
    assert_eq!(solver.start(start).unwrap().energized, reference::count(&expected), "{start:?}");
    assert!(flags(grid, &solver.energized(start).unwrap()) == expected, "{start:?}");
    let mut spread = vec![false; expected.len()];
    solver.spread(start, |_, beam| spread[beam.row * grid.width() + beam.col] = true).unwrap();
    assert!(spread == expected, "{start:?}");
}

/// Checks a run's end, its history, and its seats at the generation `stop`, with each engine.
pub fn seats(grid: &Grid, rule: Rule, tolerance: u8, stop: u64, levels: &[Simd]) {
    let generations = reference::generations(&rows(grid), rule == Rule::Sight, tolerance.into());
    let counts: Vec<u64> = generations.iter().map(|seats| reference::count(seats)).collect();
    let last = generations.len() as u64 - 2;
    let end = if generations[last as usize] == generations[last as usize + 1] {
        Outcome::Settled
    } else {
        Outcome::Oscillating
    };
    let places = |at: u64| match at.checked_sub(last) {
        Some(past) => [last + past % 2, last + 1 - past % 2].map(|place| place as usize),
        None => [at as usize, at as usize + 1],
    };
    let expected =
        |at: u64| (if at < last { Outcome::Running } else { end }, at, places(at).map(|place| counts[place]));
    let summary = |report: seats::Report| (report.outcome, report.generation, [report.occupied, report.occupied_next]);

    let run = Run::new(rule).tolerance(tolerance);
    for (&engine, &level) in
        seats::Engine::ALL.iter().flat_map(|engine| levels.iter().map(move |level| (engine, level)))
    {
        let solver = seats::Solver::new(grid).engine(engine).simd(level);
        let (report, history) = solver.history(run).unwrap();
        assert_eq!((summary(report), &history), (expected(last), &counts), "{engine}, {level}");
        let (report, snapshot) = solver.snapshot(run.generation(stop)).unwrap();
        assert_eq!(summary(report), expected(stop), "{engine}, {level}");
        let seats = [&flags(grid, &snapshot.occupied), &flags(grid, &snapshot.occupied_next)];
        assert!(seats == places(stop).map(|place| &generations[place]), "the seats differ: {engine}, {level}");
    }
}
