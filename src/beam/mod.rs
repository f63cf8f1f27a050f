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

#[cfg(feature = "mpi")]
pub(crate) mod band;
mod board;
mod counts;
mod flood;
mod graph;
mod lit;
mod prepared;
mod single;
mod splitters;
mod spread;
mod start;
mod trace;
mod tracer;
mod visited;
mod walk;

use crate::names::impl_names;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{Answers, Grid, Progress, Puzzle, Result, Simd, Tiles};
use board::Board;
pub(crate) use counts::{Count, Counts, Wanted};
pub use prepared::Prepared;
pub(crate) use start::EdgeStarts;
pub use start::{Heading, Start};

/// How the edge starts are counted. Every engine gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// The fastest for the grid.
    #[default]
    Auto,
    /// One flood for each start.
    Trace,
    /// Shares work between the starts.
    Graph,
}

impl_names!(Engine, "beam engine");

impl Engine {
    /// The engine that a single start is reported under.
    pub(crate) fn for_single_start(self) -> Self {
        if self == Self::Auto { Self::Trace } else { self }
    }
}

/// What one start energizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Report {
    /// The engine that ran. It is never `Auto`. A single start is the same flood with any engine, and names the one
    /// that was asked for, or `Trace`.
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
    pub(crate) grid: &'a Grid,
    engine: Engine,
    simd: Simd,
    watch: ProgressRef<'a>,
}

impl<'a> Solver<'a> {
    /// A solver with the default options.
    pub fn new(grid: &'a Grid) -> Self {
        Self { grid, engine: Engine::Auto, simd: Simd::Auto, watch: ProgressRef::default() }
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
        Self { watch: ProgressRef(Some(progress)), ..self }
    }

    /// Both parts, for about the price of part 2.
    pub fn solve(&self) -> Result<Answers<Report>> {
        let starts = EdgeStarts::all(self.grid);
        let (counts, engine) = self.counts(starts, Wanted::both_parts(starts))?;
        let part1 = counts.energized(2 * self.grid.width());
        let best = counts.best().unwrap_or_else(|| unreachable!("every grid has edge starts"));
        Ok(self.answers(part1, best, engine))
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
        self.prepare()?.start(start)
    }

    /// Makes ready for questions about many single starts.
    pub fn prepare(&self) -> Result<Prepared<'a>> {
        Prepared::new(*self)
    }

    /// Every edge start: the top row heading south, the bottom row heading north, the left column heading east, and the
    /// right column heading west, each by rising index.
    pub fn all_starts(&self) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        let starts = EdgeStarts::all(self.grid);
        let (counts, engine) = self.counts(starts, Wanted::All)?;
        Ok((0..starts.len()).map(move |index| Report {
            engine,
            start: starts.get(index),
            energized: counts.energized(index),
        }))
    }

    /// The tiles that `start` energizes.
    pub fn energized(&self, start: Start) -> Result<Tiles> {
        self.check(start)?;
        let board = self.board()?;
        phase!("flood");
        single::lit(&board, start, self.watch)?.to_tiles(&board)
    }

    /// The counts of `starts`, and the engine that ran.
    pub(crate) fn counts(&self, starts: EdgeStarts, wanted: Wanted) -> Result<(Counts, Engine)> {
        let board = self.board()?;
        self.watch.expect(starts.len() as u64);
        // With no splitter, the starts have nothing to share.
        if self.engine == Engine::Trace || self.engine == Engine::Auto && board.splitters == 0 {
            return Ok((trace::counts(&board, starts, self.watch)?, Engine::Trace));
        }
        Ok((graph::counts(&board, starts, wanted, self.watch)?, Engine::Graph))
    }

    /// The answers, given the count of part 1 and the best among all the edge starts.
    pub(crate) fn answers(&self, part1: u64, best: Count, engine: Engine) -> Answers<Report> {
        let report = |start, energized| Report { engine, start, energized };
        let best_start = EdgeStarts::all(self.grid).get(best.index);
        Answers { part1: report(Start::PART1, part1), part2: report(best_start, best.energized) }
    }

    fn board(&self) -> Result<Board<'a>> {
        self.grid.expect(Puzzle::Beam)?;
        self.watch.check()?;
        Ok(Board::new(self.grid, self.simd.level()))
    }

    fn check(&self, start: Start) -> Result<()> {
        self.grid.expect(Puzzle::Beam)?;
        start.check_within(self.grid.width(), self.grid.height())
    }
}
