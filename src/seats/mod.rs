//! A seating automaton (Advent of Code 2020, day 11).
//!
//! `.` is floor, `L` an empty seat and `#` an occupied one. All seats update at once: an empty seat with no occupied
//! neighbor fills, and an occupied seat with as many as the tolerance empties. Every run either settles or falls into
//! a cycle of two generations, and most random grids do the latter in part 1, so check [`Report::outcome`].
//!
//! ```
//! use gridsolve::seats::{Outcome, Rule, Run, Solver};
//! use gridsolve::{Grid, Puzzle};
//!
//! let grid = Grid::from_bytes(Puzzle::Seats, b".LL.\nLLLL\nLLLL\n.LL.\n")?;
//! let solver = Solver::new(&grid);
//! assert_eq!(solver.run(Run::PART1)?.outcome, Outcome::Oscillating);
//!
//! let (report, seats) = solver.snapshot(Run::new(Rule::Adjacent).tolerance(5))?;
//! assert_eq!((report.outcome, report.occupied), (Outcome::Settled, 8));
//! assert!(seats.occupied.contains(0, 1));
//! # Ok::<(), gridsolve::Error>(())
//! ```

pub(crate) mod automaton;
pub(crate) mod bits;
mod csr;
mod prepare;
mod rules;
mod simulation;
pub(crate) mod timeline;
mod times;

use std::num::NonZeroU64;
use std::ops::Range;

use crate::names::impl_names;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Answers, Grid, Progress, Puzzle, Region, Result, Simd, parallel};
use automaton::LocalAutomaton;
use prepare::Prepared;
pub use rules::{Outcome, Report, Rule, Run, Snapshot};
pub use simulation::Simulation;
use timeline::{Timeline, Tracking};

/// The most cells whose two parts run at the same time.
const SIDE_BY_SIDE_CELLS: u64 = if cfg!(test) { 1 << 17 } else { 1 << 27 };

/// A run of either engine on one machine.
type AnyAutomaton<'a> = dyn LocalAutomaton + 'a;

/// How generations are computed. Every engine gives the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Engine {
    /// The fastest for the grid and the rule.
    #[default]
    Auto,
    /// A table of each seat's neighbors.
    Csr,
    /// One bit for each seat.
    Bits,
}

impl_names!(Engine, "seats engine");

/// Solves both parts with the defaults.
pub fn solve(grid: &Grid) -> Result<Answers<Report>> {
    Solver::new(grid).solve()
}

/// How many seats `grid` has, empty or occupied. A beam grid has none.
pub fn count(grid: &Grid) -> u64 {
    if grid.puzzle() == Puzzle::Seats { count_rows(grid, 0..grid.height()) } else { 0 }
}

/// The seats in some rows of a seats grid.
pub(crate) fn count_rows(grid: &Grid, rows: Range<usize>) -> u64 {
    dispatch!(Simd::Auto.level(), {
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

    /// Counts generations in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { watch: ProgressRef(Some(progress)), ..self }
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
        self.with_timeline(run, Tracking::Nothing, |mut timeline| timeline.finish())
    }

    /// One run, and the occupied seats of each generation from 0 to one past the last that it computed.
    pub fn history(&self, run: Run) -> Result<(Report, Vec<u64>)> {
        self.with_timeline(run, Tracking::History, |mut timeline| Ok((timeline.finish()?, timeline.into_history())))
    }

    /// One run, and the seats of the generation that its report names.
    pub fn snapshot(&self, run: Run) -> Result<(Report, Snapshot)> {
        self.with_timeline(run, Tracking::Nothing, |mut timeline| {
            let report = timeline.finish()?;
            Ok((report, timeline.snapshot(report.generation, self.grid.region())?))
        })
    }

    /// One run, which shows generation 0 and `every` so many after it, up to the run's end.
    pub fn frames(&self, run: Run, every: NonZeroU64, mut show: impl FnMut(Snapshot) + Send) -> Result<Report> {
        self.with_timeline(run, Tracking::Nothing, |mut timeline| {
            let generations = std::iter::successors(Some(0u64), |generation| generation.checked_add(every.get()));
            for generation in generations.take_while(|&generation| run.generation.is_none_or(|last| generation <= last))
            {
                timeline.reach(generation)?;
                if generation > timeline.last_known() {
                    break;
                }
                show(timeline.snapshot(generation, self.grid.region())?);
            }
            timeline.finish()
        })
    }

    /// A run to step through. It begins at generation 0, or at the one that `run` names.
    pub fn begin(&self, run: Run) -> Result<Simulation<'a>> {
        self.with_timeline(run, Tracking::Count, |timeline| {
            Simulation::new(self.grid, self.threads(), timeline, run.generation.unwrap_or(0))
        })
    }

    /// One run, which calls `visit` once for each seat in `region`, in no order: with its row, its column, and the first
    /// generation from which it keeps its state. That is `None` if it still differs between the generation that the
    /// report names and the next.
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
        let prepared = Prepared::new(&self.engine(Engine::Bits), &[run], false)?;
        phase!("generations");
        in_pool(self.threads(), || {
            let automaton = prepared.begin_bits(run, Tracking::Nothing)?;
            let timeline = Timeline::new(automaton, run, Tracking::Nothing, self.watch);
            times::visit_all(timeline, self.grid, run, region, visit)
        })
    }

    fn pair(&self, part1: Run, part2: Run) -> Result<Answers<Report>> {
        // Side by side, each part fills the other's waits. In turn, they take a third less memory.
        let side_by_side = self.threads() > 1 && self.grid.cells() <= SIDE_BY_SIDE_CELLS;
        let prepared = Prepared::new(self, &[part1, part2], side_by_side)?;
        let finish = |run| prepared.begin(run, Tracking::Nothing)?.finish();
        if side_by_side {
            phase!("both parts");
            let (part2, part1) = rayon::join(|| finish(part2), || finish(part1));
            return Ok(Answers { part1: part1?, part2: part2? });
        }
        let part1 = {
            phase!("part 1");
            in_pool(self.threads(), || finish(part1))?
        };
        phase!("part 2");
        Ok(Answers { part1, part2: in_pool(self.threads(), || finish(part2))? })
    }

    fn with_timeline<T: Send>(
        &self,
        run: Run,
        tracking: Tracking,
        work: impl FnOnce(Timeline<'a, AnyAutomaton<'a>>) -> Result<T> + Send,
    ) -> Result<T> {
        let prepared = Prepared::new(self, &[run], false)?;
        phase!("generations");
        in_pool(self.threads(), || work(prepared.begin(run, tracking)?))
    }

    fn threads(&self) -> usize {
        parallel::threads_for(self.grid.cells())
    }
}

/// Entering the pool costs more than a generation does, so it is entered once, around `work`.
pub(crate) fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    if threads == 1 { work() } else { rayon::scope(|_| work()) }
}

#[cfg(test)]
mod tests;
