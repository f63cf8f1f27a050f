//! Holding the library to the reference solvers on one grid. The property tests and the fuzzer share this.

#![allow(dead_code, reason = "each test and fuzz target uses some of it")]

use gridsolve::beam::{self, Heading, Start};
use gridsolve::seats::{self, Outcome, Rule, Run, Snapshot};
use gridsolve::{Grid, Region, Simd, Tiles};

use crate::reference::{self, Rows};

pub fn rows(grid: &Grid) -> Rows {
    (0..grid.height())
        .map(|row| {
            let mut tiles = vec![0; grid.width()];
            grid.copy_row(row, 0, &mut tiles);
            tiles
        })
        .collect()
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
    let mut timed = vec![false; expected.len()];
    solver.times(start, grid.region(), |row, col, _| timed[row * grid.width() + col] = true).unwrap();
    assert!(timed == expected, "{start:?}");
}

/// A run of the reference solver.
pub struct PlainRun {
    pub run: Run,
    /// Generations 0 to one past the last.
    generations: Vec<Vec<bool>>,
    counts: Vec<u64>,
}

type Summary = (Outcome, u64, [u64; 2]);

pub fn summary(report: seats::Report) -> Summary {
    (report.outcome, report.generation, [report.occupied, report.occupied_next])
}

impl PlainRun {
    /// The run, unless it takes more than `most` generations.
    pub fn within(grid: &Grid, rule: Rule, tolerance: u8, most: usize) -> Option<Self> {
        let generations = reference::generations_within(&rows(grid), rule == Rule::Sight, tolerance.into(), most)?;
        let counts = generations.iter().map(|seats| reference::count(seats)).collect();
        Some(Self { run: Run::new(rule).tolerance(tolerance), generations, counts })
    }

    pub fn new(grid: &Grid, rule: Rule, tolerance: u8) -> Self {
        Self::within(grid, rule, tolerance, usize::MAX).unwrap()
    }

    pub fn last(&self) -> u64 {
        self.generations.len() as u64 - 2
    }

    /// Where generation `at` and the next are kept.
    fn places(&self, at: u64) -> [usize; 2] {
        match at.checked_sub(self.last()) {
            Some(past) => [self.last() + past % 2, self.last() + 1 - past % 2].map(|place| place as usize),
            None => [at as usize, at as usize + 1],
        }
    }

    pub fn summary(&self, at: u64) -> Summary {
        let [now, next] = self.places(at);
        let outcome = match at < self.last() {
            true => Outcome::Running,
            false if self.generations[now] == self.generations[next] => Outcome::Settled,
            false => Outcome::Oscillating,
        };
        (outcome, at, [self.counts[now], self.counts[next]])
    }

    /// Whether `snapshot` shows `region` of its generation.
    pub fn shows(&self, grid: &Grid, region: Region, snapshot: &Snapshot) -> bool {
        [&snapshot.occupied, &snapshot.occupied_next].into_iter().zip(self.places(snapshot.generation)).all(
            |(tiles, at)| {
                let cells = region.rows().flat_map(|row| region.cols().map(move |col| (row, col)));
                let occupied = cells.filter(|(row, col)| self.generations[at][row * grid.width() + col]);
                let expected: Vec<_> = occupied.map(|(row, col)| (row - region.row, col - region.col)).collect();
                let size = (tiles.width(), tiles.height(), tiles.count() as usize);
                size == (region.width, region.height, expected.len()) && tiles.iter().eq(expected)
            },
        )
    }

    /// The generation from which a cell stays the same until one past `stop`, unless it changes even then.
    pub fn final_from(&self, cell: usize, stop: u64) -> Option<u64> {
        let states = &self.generations[..stop.min(self.last()) as usize + 2];
        let first =
            states.iter().rposition(|seats| seats[cell] != states[states.len() - 1][cell]).map_or(0, |at| at + 1);
        (first + 1 < states.len()).then_some(first as u64)
    }

    /// Checks the run's end, its history, and its seats at the generation `stop`, with each engine.
    pub fn check(&self, grid: &Grid, stop: u64, levels: &[Simd]) {
        for &engine in seats::Engine::ALL {
            for &level in levels {
                let solver = seats::Solver::new(grid).engine(engine).simd(level);
                let (report, history) = solver.history(self.run).unwrap();
                assert_eq!((summary(report), &history), (self.summary(self.last()), &self.counts), "{engine}, {level}");
                let (report, snapshot) = solver.snapshot(self.run.generation(stop)).unwrap();
                assert_eq!((summary(report), snapshot.generation), (self.summary(stop), stop), "{engine}, {level}");
                assert!(self.shows(grid, grid.region(), &snapshot), "the seats differ: {engine}, {level}");
            }
        }
    }
}

/// [`PlainRun::check`] of one run.
pub fn seats(grid: &Grid, rule: Rule, tolerance: u8, stop: u64, levels: &[Simd]) {
    PlainRun::new(grid, rule, tolerance).check(grid, stop, levels);
}
