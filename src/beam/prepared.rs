//! A grid that is asked about many starts.

use std::fmt;

use super::board::Board;
use super::flood;
use super::solver::{Report, Solver};
use super::start::Start;
use super::walk::tracer::Tracer;
use super::walk::tuning::{BLOCKS_PER_STEP, FEW_STEPS};
use crate::phase::phase;
use crate::simd::dispatch;
use crate::{Result, Tiles};

/// A [`Solver`] with the memory that questions about single starts reuse. From [`Solver::prepare`].
///
/// ```
/// use gridsolve::beam::Solver;
/// use gridsolve::{Grid, Puzzle};
///
/// let grid = Grid::open(Puzzle::Beam, "data/beam-example.txt")?;
/// let mut prepared = Solver::new(&grid).prepare()?;
/// assert_eq!(prepared.start("0,3,south".parse()?)?.energized, 51);
/// assert_eq!(prepared.start("0,0,north".parse()?)?.energized, 1);
/// # Ok::<(), gridsolve::Error>(())
/// ```
pub struct Prepared<'a> {
    solver: Solver<'a>,
    board: Board<'a>,
    tracer: Tracer,
}

impl<'a> Solver<'a> {
    /// The start at the top left, heading east.
    pub fn part1(&self) -> Result<Report> {
        self.start(Start::PART1)
    }

    /// One start on any tile. With nothing to share between starts, the engines do the same work for it.
    pub fn start(&self, start: Start) -> Result<Report> {
        self.prepare()?.start(start)
    }

    /// Makes ready for questions about many single starts.
    pub fn prepare(&self) -> Result<Prepared<'a>> {
        Prepared::new(*self)
    }
}

impl<'a> Prepared<'a> {
    fn new(solver: Solver<'a>) -> Result<Self> {
        let board = solver.board()?;
        Ok(Self { solver, board, tracer: Tracer::new(&board)? })
    }

    /// [`Solver::start`]. A start whose light soon leaves costs by what it lights, however large the grid.
    pub fn start(&mut self, start: Start) -> Result<Report> {
        let Self { solver, board, tracer } = self;
        solver.check(start)?;
        phase!("flood");
        let budget = FEW_STEPS.max(board.blocks.len() as u64 / BLOCKS_PER_STEP);
        let energized = match dispatch!(board.level, tracer.any_start(board, start, budget, solver.progress))? {
            Some(tiles) => tiles,
            None => flood::from_any_tile(board, start, solver.progress)?.count(board)?,
        };
        let engine = solver.engine.for_single_start();
        Ok(Report { engine, start, energized })
    }

    /// [`Solver::energized`]. The set has a bit for each tile, so this costs by the grid.
    pub fn energized(&self, start: Start) -> Result<Tiles> {
        self.solver.energized(start)
    }
}

impl fmt::Debug for Prepared<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Prepared").field(&self.solver).finish()
    }
}
