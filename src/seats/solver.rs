//! The questions that can be asked of a grid.

use std::ops::Range;

use fearless_simd::Level;

use super::automaton::{AnyAutomaton, Setup, in_pool};
use super::bits::block::Shape;
use super::bits::layout::Layout;
use super::bits::method::Method;
use super::driver::{Driver, Tracking};
use super::prepare::Prepared;
use super::rules::{Engine, Report, Run, Snapshot};
use super::simulation::Simulation;
use super::times;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Answers, Grid, Progress, Puzzle, Region, Result, Simd, memory, parallel};

/// The most cells whose two parts run at the same time.
pub(super) const SIDE_BY_SIDE_CELLS: u64 = if cfg!(test) { 1 << 17 } else { 1 << 27 };

/// Solves both parts with the defaults.
pub fn solve(grid: &Grid) -> Result<Answers<Report>> {
    Solver::new(grid).solve()
}

/// Fails at once if there is no room to hold a grid of this size and to run the engine `bits` on it.
///
/// This is the least that `bits` needs, so a run may still be refused. `csr` needs less only for a nearly empty grid.
pub fn check_memory(width: usize, height: usize) -> Result<()> {
    crate::grid::check_size(width, height)?;
    let shape = Shape::new(width, height);
    let grid_bytes = (width.div_ceil(64) * height * size_of::<u64>()) as u64;
    let need = grid_bytes + Layout::bytes(shape) + Method::least_bytes(shape);
    memory::ensure(need, &format_args!("solving a {width}x{height} grid"), memory::MORE_MEMORY)
}

/// How many seats `grid` has, empty or occupied. A beam grid has none.
pub fn count(grid: &Grid) -> u64 {
    if grid.puzzle() == Puzzle::Seats { count_rows(grid, 0..grid.height(), Simd::Auto.level()) } else { 0 }
}

/// The seats in some rows of a seats grid.
pub(crate) fn count_rows(grid: &Grid, rows: Range<usize>, level: Level) -> u64 {
    dispatch!(level, {
        let mut seats = 0;
        for row in rows {
            for word in grid.seat_row(row) {
                seats += u64::from(word.count_ones());
            }
        }
        seats
    })
}

/// A grid and the options to solve it with. Its work runs in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Solver<'a> {
    grid: &'a Grid,
    engine: Engine,
    simd: Simd,
    progress: ProgressRef<'a>,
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

    /// Counts generations in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { progress: ProgressRef(Some(progress)), ..self }
    }

    /// Both parts.
    pub fn solve(&self) -> Result<Answers<Report>> {
        self.pair(Run::PART1, Run::PART2)
    }

    /// Both parts, at `generation` instead of at their ends.
    pub fn solve_at(&self, generation: u64) -> Result<Answers<Report>> {
        self.pair(Run::PART1.generation(generation), Run::PART2.generation(generation))
    }

    /// One run.
    pub fn run(&self, run: Run) -> Result<Report> {
        self.with_driver(run, Tracking::Nothing, |mut driver| driver.finish())
    }

    /// One run, and the occupied seats of each generation from 0 to one past the last that it computed.
    pub fn history(&self, run: Run) -> Result<(Report, Vec<u64>)> {
        self.with_driver(run, Tracking::History, |mut driver| Ok((driver.finish()?, driver.into_history())))
    }

    /// One run, and the seats of the generation that its report names.
    pub fn snapshot(&self, run: Run) -> Result<(Report, Snapshot)> {
        self.with_driver(run, Tracking::Nothing, |mut driver| {
            let report = driver.finish()?;
            Ok((report, driver.snapshot(report.generation, self.grid.region())?))
        })
    }

    /// A run to step through. It begins at generation 0, or at the one that `run` names.
    pub fn begin(&self, run: Run) -> Result<Simulation<'a>> {
        self.with_driver(run, Tracking::Count, |driver| {
            Simulation::new(self.grid, self.setup().threads, driver, run.generation.unwrap_or(0))
        })
    }

    /// One run, which calls `visit` once for each seat in `region`, in no order: with its row, its column, and the
    /// first generation from which it keeps its state. That is `None` if it still differs between the generation that
    /// the report names and the next.
    ///
    /// A region that reaches past the grid is cut to it. The engine is always `bits`. If the grid starts with occupied
    /// seats, this takes four bytes for each cell of the region.
    pub fn times(
        &self,
        run: Run,
        region: Region,
        visit: impl FnMut(usize, usize, Option<u64>) + Send,
    ) -> Result<Report> {
        let region = region.cut_to(self.grid)?;
        let setup = self.setup();
        let begin = Prepared::in_blocks(setup, run)?;
        phase!("generations");
        in_pool(setup.threads, || {
            let automaton = Box::new(begin()?);
            times::visit_all(Driver::new(automaton, run, Tracking::Nothing, self.progress), run, region, visit)
        })
    }

    fn pair(&self, part1: Run, part2: Run) -> Result<Answers<Report>> {
        let setup = self.setup();
        // Side by side, each part fills the other's waits. In turn, they take a third less memory.
        let side_by_side = setup.threads > 1 && self.grid.cells() <= SIDE_BY_SIDE_CELLS;
        let prepared = Prepared::new(setup, self.engine, &[part1, part2], side_by_side)?;
        let finish = |number| {
            let _task = parallel::task_span(None);
            prepared.begin(number, Tracking::Nothing)?.finish()
        };
        phase!("generations");
        if side_by_side {
            let _fork = parallel::fork_span();
            let (part2, part1) = rayon::join(|| finish(1), || finish(0));
            return Ok(Answers { part1: part1?, part2: part2? });
        }
        let finish = |number| prepared.begin(number, Tracking::Nothing)?.finish();
        in_pool(setup.threads, || Ok(Answers { part1: finish(0)?, part2: finish(1)? }))
    }

    fn with_driver<T: Send>(
        &self,
        run: Run,
        tracking: Tracking,
        work: impl FnOnce(Driver<'a, AnyAutomaton<'a>>) -> Result<T> + Send,
    ) -> Result<T> {
        let setup = self.setup();
        let prepared = Prepared::new(setup, self.engine, &[run], false)?;
        phase!("generations");
        in_pool(setup.threads, || work(prepared.begin(0, tracking)?))
    }

    fn setup(&self) -> Setup<'a> {
        let Self { grid, simd, progress, .. } = *self;
        Setup { grid, level: simd.level(), threads: parallel::threads_for(grid.cells()), progress }
    }
}
