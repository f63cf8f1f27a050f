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

pub(crate) mod bits;
mod csr;
pub(crate) mod frontier;
mod rules;

use std::num::NonZeroU64;

use crate::names::named_enum;
use crate::progress::Watch;
use crate::{Answers, Grid, Progress, Puzzle, Result, Simd, parallel};
use bits::{Layout, Share};
use csr::Table;
use frontier::{Alone, Extra, Task};
pub use rules::{Outcome, Report, Rule, Run, Snapshot};

named_enum! {
    /// How generations are computed. Every engine gives the same answers.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Engine as "seats engine" {
        /// The fastest for the grid and the rule.
        #[default]
        Auto = "auto",
        /// A table of each seat's neighbors.
        Csr = "csr",
        /// One bit for each seat.
        Bits = "bits",
    }
}

/// Solves both parts with the defaults.
pub fn solve(grid: &Grid) -> Result<Answers<Report>> {
    Solver::new(grid).solve()
}

/// A grid and the options to solve it with. Its work runs in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Solver<'a> {
    grid: &'a Grid<'a>,
    engine: Engine,
    simd: Simd,
    watch: Watch<'a>,
}

/// What an engine works out once for all the runs of a grid.
enum Prepared<'a> {
    Csr(Table),
    Bits(Layout<'a>),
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

    /// Counts generations in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { watch: Watch(Some(progress)), ..self }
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
        self.single(run, Extra::Nothing)
    }

    /// One run, and the occupied seats of each generation from 0 to one past the last that it computed.
    pub fn history(&self, run: Run) -> Result<(Report, Vec<u64>)> {
        let mut history = Vec::new();
        Ok((self.single(run, Extra::History(&mut history))?, history))
    }

    /// One run, and the seats of the generation that its report names.
    pub fn snapshot(&self, run: Run) -> Result<(Report, Snapshot)> {
        let mut snapshot = None;
        let report = self.single(run, Extra::Snapshot(&mut snapshot))?;
        Ok((report, snapshot.unwrap_or_else(|| unreachable!("a report comes with its snapshot"))))
    }

    /// One run, which shows generation 0 and `every` so many after it, up to the run's end.
    pub fn frames(&self, run: Run, every: NonZeroU64, mut show: impl FnMut(Snapshot) + Send) -> Result<Report> {
        self.single(run, Extra::Frames(every.get(), &mut show))
    }

    fn pair(&self, part1: Run, part2: Run) -> Result<Answers<Report>> {
        let prepared = self.prepare()?;
        let go = |run| self.go(&prepared, run, Extra::Nothing);
        // Side by side, the parts need no waiting between generations until the shorter has ended.
        let (part2, part1) = match parallel::threads_for(self.grid.cells()) {
            1 => (go(part2), go(part1)),
            _ => rayon::join(|| go(part2), || go(part1)),
        };
        Ok(Answers { part1: part1?, part2: part2? })
    }

    fn single(&self, run: Run, extra: Extra) -> Result<Report> {
        run.check()?;
        let go = || self.go(&self.prepare()?, run, extra);
        // Entering the pool costs more than a generation does, so it is entered once.
        if parallel::threads_for(self.grid.cells()) == 1 { go() } else { rayon::scope(|_| go()) }
    }

    fn prepare(&self) -> Result<Prepared<'a>> {
        self.grid.expect(Puzzle::Seats)?;
        self.watch.check()?;
        match self.engine {
            Engine::Csr => Table::new(self.grid, self.simd.level()).map(Prepared::Csr),
            Engine::Auto | Engine::Bits => Layout::new(Share::whole(self.grid), self.simd.level()).map(Prepared::Bits),
        }
    }

    fn go(&self, prepared: &Prepared, run: Run, extra: Extra) -> Result<Report> {
        let threads = parallel::within_cores(parallel::threads_for(self.grid.cells()));
        let task = Task { run, extra, watch: self.watch, width: self.grid.width(), threads };
        let layout = match prepared {
            Prepared::Csr(table) => return csr::run(self.grid, table, task),
            Prepared::Bits(layout) => layout,
        };
        // With no room for a table, `bits` may still do.
        if self.engine == Engine::Auto
            && run.rule == Rule::Sight
            && bits::is_too_sparse(layout)
            && let Ok(table) = Table::new(self.grid, self.simd.level())
        {
            return csr::run(self.grid, &table, task);
        }
        bits::run(layout, task, &mut Alone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Generator, Pattern};

    /// A solver takes no more helpers than the machine has cores, so this goes around it.
    #[test]
    fn any_number_of_helpers_gives_the_history_of_none() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        for (pattern, run) in [(Pattern::Random, Run::PART2), (Pattern::Mixed, Run::PART1)] {
            let grid = Generator::new(Puzzle::Seats, 600, 700).pattern(pattern).grid().unwrap();
            for engine in [Engine::Csr, Engine::Bits] {
                let history = |threads| {
                    let mut history = Vec::new();
                    let task =
                        Task { run, extra: Extra::History(&mut history), watch: Watch(None), width: 600, threads };
                    let report = match Solver::new(&grid).engine(engine).prepare().unwrap() {
                        Prepared::Csr(table) => csr::run(&grid, &table, task),
                        Prepared::Bits(layout) => bits::run(&layout, task, &mut Alone),
                    };
                    (report.unwrap(), history)
                };
                pool.install(|| {
                    let alone = history(1);
                    (2..=8).for_each(|threads| assert_eq!(history(threads), alone, "{engine}, {threads} threads"));
                });
            }
        }
    }
}
