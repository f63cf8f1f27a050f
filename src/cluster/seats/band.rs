//! A rank's rows of a seats grid, and the questions that they answer for the whole grid.

use std::path::Path;
use std::sync::Arc;

use super::local::LocalRun;
use super::partition::Partition;
use super::run::RankRun;
use crate::cluster::job::Cluster;
use crate::cluster::source::Source;
use crate::generate::Generator;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::seats::automaton::{Origin, Setup, Start};
use crate::seats::bits::block::BLOCK_HEIGHT;
use crate::seats::bits::layout::Layout;
use crate::seats::bits::method::Method;
use crate::seats::bits::run::BitsRun;
use crate::seats::bits::sight::sample::Sample;
use crate::seats::bits::sight::survey;
use crate::seats::bits::whole::scan;
use crate::seats::driver::{Driver, Tracking};
use crate::seats::solver::count_rows;
use crate::seats::{Report, Rule, Run};
use crate::{Answers, Grid, Loader, Puzzle, Result, Simd, parallel};

/// This rank's rows of a seats grid.
#[derive(Debug)]
pub struct SeatsBand<'a> {
    cluster: &'a Cluster,
    simd: Simd,
    partition: Partition,
    /// The rank's own rows and its halos.
    grid: Grid,
}

impl Cluster {
    /// Reads this rank's band of a seats grid, with the loader's cap on vector instructions.
    ///
    /// A file that is not plain rows with LF or CRLF line ends is read whole by every rank, which then keeps its band.
    pub fn open_seats(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<SeatsBand<'_>> {
        SeatsBand::new(self, &Source::file(self, loader, path.as_ref())?, loader.simd)
    }

    /// Makes this rank's band of a seats grid.
    pub fn generate_seats(&self, generator: Generator) -> Result<SeatsBand<'_>> {
        // The cap on vector instructions is set later, and portable code is within any cap.
        Ok(SeatsBand::new(self, &Source::recipe(self, generator)?, Simd::Scalar)?.simd(Simd::Auto))
    }
}

impl<'a> SeatsBand<'a> {
    fn new(cluster: &'a Cluster, source: &Source, simd: Simd) -> Result<Self> {
        let height = source.height;
        let mut partition = Partition { height, ranks: cluster.ranks(), slope: 1 };
        loop {
            let held = partition.held(cluster.rank());
            let rows = held.start * BLOCK_HEIGHT..height.min(held.end * BLOCK_HEIGHT);
            let Some(grid) = source.plain_rows(rows)? else { return Self::new(cluster, &source.loaded()?, simd) };
            grid.expect(Puzzle::Seats)?;
            let slope = cluster.agree(survey::slope(setup(&grid, simd), held.end < partition.block_rows()))?;
            let halo = partition.halo();
            partition.slope = partition.slope.max(cluster.max(slope as u64) as usize);
            // A line of sight that leaves the rows held may be longer than it looks, so deeper halos are measured
            // again.
            if partition.halo() == halo {
                return Ok(Self { cluster, simd, partition, grid });
            }
        }
    }

    /// Caps the vector instructions.
    #[must_use]
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The columns of the whole grid.
    pub fn width(&self) -> usize {
        self.grid.width()
    }

    /// The rows of the whole grid.
    pub fn height(&self) -> usize {
        self.partition.height
    }

    /// [`seats::count`](crate::seats::count) of the whole grid. This is collective.
    pub fn count(&self) -> u64 {
        let (own, first) = (self.partition.own(self.cluster.rank()), self.partition.held(self.cluster.rank()).start);
        let row = |block_row: usize| self.grid.height().min((block_row - first) * BLOCK_HEIGHT);
        let mut seats = [count_rows(&self.grid, row(own.start)..row(own.end), self.simd.level())];
        self.cluster.sum(&mut seats);
        seats[0]
    }

    /// [`Grid::warnings`] of the whole grid.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.grid.warnings()
    }

    /// [`Solver::solve`](crate::seats::Solver::solve) on the whole grid.
    pub fn solve(&self) -> Result<Answers<Report>> {
        Ok(Answers { part1: self.run(Run::PART1)?, part2: self.run(Run::PART2)? })
    }

    /// [`Solver::run`](crate::seats::Solver::run) on the whole grid.
    pub fn run(&self, run: Run) -> Result<Report> {
        Ok(self.finish(run, Tracking::Nothing)?.0)
    }

    /// [`Solver::history`](crate::seats::Solver::history) of the whole grid.
    pub fn history(&self, run: Run) -> Result<(Report, Vec<u64>)> {
        self.finish(run, Tracking::History)
    }

    fn finish(&self, run: Run, tracking: Tracking) -> Result<(Report, Vec<u64>)> {
        run.check()?;
        let setup = setup(&self.grid, self.simd);
        let (origin, method) = {
            phase!("survey");
            self.choose(setup, run)?
        };
        let layout = {
            phase!("blocks");
            Arc::new(self.cluster.agree(Layout::new(setup, method.bytes(&self.grid)))?)
        };
        phase!("generations");
        let counting = tracking != Tracking::Nothing;
        let bits = self.cluster.agree(BitsRun::new(layout, method, origin, counting))?;
        let slope = if run.rule == Rule::Adjacent { 1 } else { self.partition.slope };
        let local = LocalRun::new(bits, self.partition, self.cluster.rank(), slope);
        let automaton = Box::new(RankRun::new(self.cluster, self.partition, local, counting));
        let mut driver = Driver::new(automaton, run, tracking, ProgressRef::default());
        Ok((driver.finish()?, driver.into_history()))
    }

    /// The rank's generation 0, and a method that all the ranks can take. Each sees every neighbor of its own seats.
    fn choose<'g>(&self, setup: Setup<'g>, run: Run) -> Result<(Origin<'g>, Method)> {
        let (origin, sample) = (self.cluster.agree(scan::origin(setup, run))?, Sample::new(setup));
        let own = Method::new(run, origin, sample).within_memory(&self.grid).start;
        let start = [Start::Empty, Start::Uncrowded, Start::Crowded][self.cluster.max(own as u64) as usize];
        let origin = Origin { start, ..origin };
        Ok((origin, Method::new(run, origin, sample)))
    }
}

fn setup(grid: &Grid, simd: Simd) -> Setup<'_> {
    Setup { grid, level: simd.level(), threads: parallel::threads_for(grid.cells()), progress: ProgressRef::default() }
}
