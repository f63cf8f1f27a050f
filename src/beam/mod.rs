//! Light through mirrors and splitters (Advent of Code 2023, day 16).
//!
//! `.` lets a beam pass, and `/` and `\` turn it. `|` and `-` let it pass along them, and split it when it meets their
//! flat side. A tile is energized if any beam touches it.
//!
//! ```
//! use gridsolve::beam::{Engine, Heading, Solver, Start};
//! use gridsolve::{Grid, Puzzle};
//!
//! let grid = Grid::from_bytes(Puzzle::Beam, b"..\\\n.-/\n")?;
//! let solver = Solver::new(&grid).engine(Engine::Trace);
//! assert_eq!(solver.part1()?.energized, 6);
//! assert_eq!(solver.all_starts()?.len(), 10);
//!
//! let lit = solver.energized(Start { row: 0, col: 0, heading: Heading::South })?;
//! assert!(lit.contains(1, 0) && !lit.contains(1, 1));
//! # Ok::<(), gridsolve::Error>(())
//! ```

mod bands;
mod board;
mod edges;
mod graph;
mod single;
mod start;
mod trace;
mod walk;

use std::ops::ControlFlow;

use crate::names::named_enum;
use crate::phase::phase;
use crate::progress::Watch;
use crate::{Answers, Error, ErrorKind, Grid, Progress, Puzzle, Result, Simd, Tiles, memory};
use board::Board;
pub(crate) use edges::{Best, Count};
pub(crate) use start::EdgeStarts;
pub use start::{Heading, Start};

named_enum! {
    /// How the edge starts are counted. Every engine gives the same answers.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Engine as "beam engine" {
        /// The fastest for the grid.
        #[default]
        Auto = "auto",
        /// One flood for each start.
        Trace = "trace",
        /// Shares work between the starts.
        Graph = "graph",
    }
}

/// What one start energizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The engine that ran. It is never `Auto`.
    pub engine: Engine,
    /// The start.
    pub start: Start,
    /// The number of tiles that it energizes.
    pub energized: u64,
}

/// Solves both parts with the defaults.
pub fn solve(grid: &Grid) -> Result<Answers<Report>> {
    Solver::new(grid).solve()
}

/// A grid and the options to solve it with. Its work runs in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Solver<'a> {
    pub(crate) grid: &'a Grid<'a>,
    engine: Engine,
    simd: Simd,
    watch: Watch<'a>,
}

impl<'a> Solver<'a> {
    /// A solver with the default options.
    pub fn new(grid: &'a Grid<'a>) -> Self {
        Self { grid, engine: Engine::Auto, simd: Simd::Auto, watch: Watch::default() }
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Caps the vector instructions.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Counts edge starts in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { watch: Watch(Some(progress)), ..self }
    }

    /// Both parts, for about the price of part 2.
    pub fn solve(&self) -> Result<Answers<Report>> {
        Ok(self.answers(self.best(EdgeStarts::all(self.grid))?))
    }

    /// The start at the top left, heading east.
    pub fn part1(&self) -> Result<Report> {
        self.start(Start::PART1)
    }

    /// The first best start, in the order of [`all_starts`](Self::all_starts).
    pub fn part2(&self) -> Result<Report> {
        Ok(self.solve()?.part2)
    }

    /// One start on any tile. With nothing to share between starts, the engines do the same work for it.
    pub fn start(&self, start: Start) -> Result<Report> {
        self.check(start)?;
        let energized = match single::count_if_short(self.grid, start, self.watch)? {
            Some(count) => count,
            None => {
                let board = self.board(0)?;
                bands::count(&board, &single::lit(self.grid, &board, start, self.watch)?)
            }
        };
        let engine = if self.engine == Engine::Auto { Engine::Trace } else { self.engine };
        Ok(Report { engine, start, energized })
    }

    /// Every edge start: the top row heading south, the bottom row heading north, the left column heading east, and the
    /// right column heading west, each by rising index.
    pub fn all_starts(&self) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        Ok(self.reports(self.counts(EdgeStarts::all(self.grid))?))
    }

    /// The tiles that `start` energizes.
    pub fn energized(&self, start: Start) -> Result<Tiles> {
        self.check(start)?;
        let board = self.board(0)?;
        board.tiles(&single::lit(self.grid, &board, start, self.watch)?)
    }

    /// Plays the light from `start` one tile at a time, on one thread.
    ///
    /// `visit` is called once for each tile and each heading that a beam enters it with. It gets the number of tiles
    /// that the light has crossed by then, which never falls from one call to the next.
    pub fn spread(&self, start: Start, mut visit: impl FnMut(u64, Start)) -> Result<()> {
        self.check(start)?;
        let visit = |time, beam, _| {
            visit(time, beam);
            ControlFlow::Continue(())
        };
        single::spread(self.grid, start, self.watch, visit).map(|_| ())
    }

    pub(crate) fn counts(&self, starts: EdgeStarts) -> Result<(Vec<u64>, Engine)> {
        edges::counts(&self.board(starts.len())?, starts, self.engine, self.watch)
    }

    pub(crate) fn best(&self, starts: EdgeStarts) -> Result<(Best, Engine)> {
        edges::best(&self.board(starts.len())?, starts, self.engine, self.watch)
    }

    /// The answers, given the best of all the edge starts.
    pub(crate) fn answers(&self, (best, engine): (Best, Engine)) -> Answers<Report> {
        let (Some(part1), Some(part2)) = (best.part1, best.part2) else { unreachable!("every grid has edge starts") };
        let report = |start, energized| Report { engine, start, energized };
        let best_start = EdgeStarts::all(self.grid).get(part2.index);
        Answers { part1: report(Start::PART1, part1), part2: report(best_start, part2.energized) }
    }

    /// The reports, given the counts of all the edge starts.
    pub(crate) fn reports(
        &self,
        (counts, engine): (Vec<u64>, Engine),
    ) -> impl ExactSizeIterator<Item = Report> + use<> {
        let starts = EdgeStarts::all(self.grid);
        counts.into_iter().enumerate().map(move |(index, energized)| Report {
            engine,
            start: starts.get(index),
            energized,
        })
    }

    /// Packs the grid, if there is memory for that and for counting so many `starts`.
    fn board(&self, starts: usize) -> Result<Board> {
        // The board, the base, a visited set and its index; and for each start its wire, component and count.
        const PER_BLOCK: u64 = 44;
        const PER_START: u64 = 28;
        self.grid.expect(Puzzle::Beam)?;
        let need = Board::blocks_for(self.grid) as u64 * PER_BLOCK + starts as u64 * PER_START;
        memory::ensure(need, &"solving this grid", memory::MORE_MEMORY)?;
        phase!("pack");
        Board::new(self.grid, self.simd.level())
    }

    fn check(&self, Start { row, col, .. }: Start) -> Result<()> {
        self.grid.expect(Puzzle::Beam)?;
        let (rows, cols) = (self.grid.height(), self.grid.width());
        if row < rows && col < cols {
            return Ok(());
        }
        let (last_row, last_col) = (rows - 1, cols - 1);
        let message = format!("the start {row},{col} is outside the grid, whose last tile is {last_row},{last_col}");
        Err(Error::new(ErrorKind::BadOption, message))
    }
}
