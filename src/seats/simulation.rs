//! A run that its caller steps through.

use super::automaton::{AnyAutomaton, in_pool};
use super::driver::Driver;
use super::rules::{Report, Snapshot};
use crate::{Error, ErrorKind, Grid, Region, Result};

/// A run that can be stepped, questioned and resumed. [`Solver::begin`](super::Solver::begin) makes one.
///
/// The cost of a step is proportional to the seats that change in it, so stepping through a run costs a small multiple
/// of running it.
///
/// ```
/// use gridsolve::seats::{Outcome, Run, Solver};
/// use gridsolve::{Grid, Puzzle};
///
/// let grid = Grid::open(Puzzle::Seats, "data/seats-example.txt")?;
/// let mut simulation = Solver::new(&grid).begin(Run::PART1)?;
/// let mut counts = vec![simulation.report().occupied];
/// while simulation.report().outcome == Outcome::Running {
///     counts.push(simulation.advance(1)?.occupied);
/// }
/// assert_eq!(counts, [0, 71, 20, 51, 30, 37]);
/// # Ok::<(), gridsolve::Error>(())
/// ```
pub struct Simulation<'a> {
    grid: &'a Grid,
    threads: usize,
    driver: Driver<'a, AnyAutomaton<'a>>,
    report: Report,
    /// What stopped it in the middle of a generation, if anything did.
    failure: Option<ErrorKind>,
}

impl<'a> Simulation<'a> {
    pub(super) fn new(
        grid: &'a Grid,
        threads: usize,
        mut driver: Driver<'a, AnyAutomaton<'a>>,
        generation: u64,
    ) -> Result<Self> {
        driver.reach(generation)?;
        Ok(Self { grid, threads, report: driver.report(generation)?, driver, failure: None })
    }

    /// How the run stands at its current generation. This costs nothing.
    pub fn report(&self) -> Report {
        self.report
    }

    /// Goes on by so many generations. Going past the run's end costs no more than the end.
    ///
    /// After an error here or in [`finish`](Self::finish), the seats are lost, and only [`report`](Self::report) works.
    pub fn advance(&mut self, generations: u64) -> Result<Report> {
        let generation = self.report.generation.saturating_add(generations);
        // One generation seldom repays entering the pool, and the engines enter it themselves if it does.
        let threads = if generations > 1 { self.threads } else { 1 };
        self.go_on(threads, |driver| driver.reach(generation).and_then(|()| driver.report(generation)))
    }

    /// Goes on to the run's end, unless it is past that already.
    pub fn finish(&mut self) -> Result<Report> {
        let current = self.report.generation;
        self.go_on(self.threads, |driver| {
            driver.reach(u64::MAX)?;
            driver.report(driver.last_known().max(current))
        })
    }

    /// The seats of the current generation and the next.
    pub fn snapshot(&self) -> Result<Snapshot> {
        self.window(self.grid.region())
    }

    /// The part of a [`snapshot`](Self::snapshot) that lies in `region`. Its cost depends on the region's size, and its
    /// rows and columns count from the region's corner.
    ///
    /// A region that reaches past the grid is cut to it. One that is empty or begins outside is an error.
    pub fn window(&self, region: Region) -> Result<Snapshot> {
        self.check()?;
        self.driver.snapshot(self.report.generation, region.cut_to(self.grid)?)
    }

    fn go_on(
        &mut self,
        threads: usize,
        work: impl FnOnce(&mut Driver<'a, AnyAutomaton<'a>>) -> Result<Report> + Send,
    ) -> Result<Report> {
        self.check()?;
        let outcome = in_pool(threads, || work(&mut self.driver));
        self.report = outcome.inspect_err(|error| self.failure = Some(error.kind()))?;
        Ok(self.report)
    }

    fn check(&self) -> Result<()> {
        match self.failure {
            None => Ok(()),
            Some(kind) => Err(Error::new(kind, "the simulation was stopped in the middle of a generation")),
        }
    }
}

impl std::fmt::Debug for Simulation<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Simulation");
        fields.field("grid", self.grid).field("report", &self.report).finish_non_exhaustive()
    }
}
