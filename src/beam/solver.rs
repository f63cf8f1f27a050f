//! The options of a solve, and the choice of its engine.

use super::board::{Block, Board};
use super::counts::{Counts, Wanted};
use super::start::{EdgeStarts, Start};
use super::{flood, graph, trace};
use crate::names::impl_names;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{Answers, Grid, Progress, Puzzle, Result, Simd, Tiles, memory};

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
    /// The number of tiles that the start energizes.
    pub energized: u64,
    /// The start.
    pub start: Start,
}

/// Solves both parts with the defaults.
pub fn solve(grid: &Grid) -> Result<Answers<Report>> {
    Solver::new(grid).solve()
}

/// Fails if a grid of this size and the counts of its edge starts would not fit in memory. Call it before making such a
/// grid. It counts only what every grid of the size needs, and does not apply to [`Solver::start`], which needs less.
pub fn check_memory(width: usize, height: usize) -> Result<()> {
    let blocks = (width as u64 / 8 + 1).saturating_mul(height.div_ceil(8) as u64);
    let starts = (width as u64).saturating_add(height as u64).saturating_mul(2);
    let need = blocks.saturating_mul(size_of::<Block>() as u64).saturating_add(starts.saturating_mul(8));
    memory::ensure(need, &format_args!("counting the edge starts of a {width}x{height} grid"), memory::MORE_MEMORY)
}

/// A grid and the options to solve it with. Its work runs in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Solver<'a> {
    pub(crate) grid: &'a Grid,
    pub(super) engine: Engine,
    simd: Simd,
    pub(super) progress: ProgressRef<'a>,
}

impl<'a> Solver<'a> {
    /// A solver with the default options.
    pub fn new(grid: &'a Grid) -> Self {
        Self { grid, engine: Engine::Auto, simd: Simd::Auto, progress: ProgressRef::default() }
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Caps the vector instructions.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Reports each edge start that is done to `progress`, which can also cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { progress: ProgressRef(Some(progress)), ..self }
    }

    /// Both parts, for about the price of part 2.
    pub fn solve(&self) -> Result<Answers<Report>> {
        let starts = EdgeStarts::all(self.grid);
        let (counts, engine) = self.counts(starts, Wanted::both_parts(starts))?;
        let part1 = counts.energized(2 * self.grid.width());
        let best = counts.best().unwrap_or_else(|| unreachable!("every grid has edge starts"));
        let report = |start, energized| Report { engine, start, energized };
        Ok(Answers { part1: report(Start::PART1, part1), part2: report(starts.get(best.index), best.energized) })
    }

    /// The first best start, in the order of [`all_starts`](Self::all_starts).
    pub fn part2(&self) -> Result<Report> {
        Ok(self.solve()?.part2)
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
        flood::from_any_tile(&board, start, self.progress)?.to_tiles(&board)
    }

    /// The counts of `starts`, and the engine that ran.
    pub(crate) fn counts(&self, starts: EdgeStarts, wanted: Wanted) -> Result<(Counts, Engine)> {
        let board = self.board()?;
        self.progress.expect(starts.len() as u64);
        // With no splitter, the starts have nothing to share.
        if self.engine == Engine::Trace || self.engine == Engine::Auto && board.splitters == 0 {
            return Ok((trace::counts(&board, starts, self.progress)?, Engine::Trace));
        }
        Ok((graph::counts(&board, starts, wanted, self.progress)?, Engine::Graph))
    }

    pub(super) fn board(&self) -> Result<Board<'a>> {
        self.grid.expect(Puzzle::Beam)?;
        self.progress.check()?;
        Ok(Board::new(self.grid, self.simd.level()))
    }

    pub(super) fn check(&self, start: Start) -> Result<()> {
        self.grid.expect(Puzzle::Beam)?;
        start.check_within(self.grid.width(), self.grid.height())
    }
}
