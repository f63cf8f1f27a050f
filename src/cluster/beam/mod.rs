//! Beam on a cluster: each rank holds a band of rows and a halo on either side. [`window`] has the method.
//!
//! Halos that prove too shallow are deepened, up to a whole band. If that is not enough, every rank takes the whole
//! grid, and the edge starts are dealt out round-robin.

mod core;
mod flood;
mod partition;
mod peers;
mod single;
mod starts;
mod tuning;
mod window;

use std::fmt;
use std::path::Path;

use super::job::Cluster;
use super::source::Source;
use crate::beam::counts::{Count, Wanted};
use crate::beam::start::EdgeStarts;
use crate::beam::{Engine, Report, Solver, Start};
use crate::generate::Generator;
use crate::memory::{Buffer, List};
use crate::{Answers, ErrorKind, Grid, Loader, Puzzle, Result, Simd};
use partition::Partition;
use peers::Peers;
use window::Window;

/// This rank's rows of a beam grid.
pub struct BeamBand<'a> {
    cluster: &'a Cluster,
    engine: Engine,
    simd: Simd,
    /// The rows that `sharing` gives this rank, or the whole grid if that is `None`.
    grid: Grid,
    sharing: Option<(Source<'a>, Partition)>,
}

impl Cluster {
    /// Reads this rank's band of a beam grid, with the loader's cap on vector instructions.
    ///
    /// A file that is not plain rows with LF or CRLF line ends is read whole by every rank.
    pub fn open_beam<'a>(&'a self, loader: &Loader<'a>, path: impl AsRef<Path>) -> Result<BeamBand<'a>> {
        let source = Source::file(self, loader, path.as_ref())?;
        Ok(BeamBand::new(self, source)?.simd(loader.simd))
    }

    /// Makes this rank's band of a beam grid.
    pub fn generate_beam<'a>(&'a self, generator: Generator<'a>) -> Result<BeamBand<'a>> {
        BeamBand::new(self, Source::recipe(self, generator)?)
    }

    fn count_dealt(&self, solver: &Solver, wanted: fn(EdgeStarts) -> Wanted) -> Result<OwnCounts> {
        let own = EdgeStarts::dealt(solver.grid, self.rank(), self.ranks());
        let (found, engine) = self.agree(solver.counts(own, wanted(own)))?;
        let mut counts = List::default();
        let count = |index| Count { index: own.place(index), energized: found.energized(index) };
        self.agree(counts.extend((0..own.len()).map(count)))?;
        Ok(OwnCounts { all: EdgeStarts::all(solver.grid), counts, engine })
    }

    fn both_parts(&self, OwnCounts { all, counts, engine }: &OwnCounts) -> Answers<Report> {
        // A start lights at least its own tile, so 0 can stand for none.
        let part1 = counts.iter().find(|count| all.get(count.index) == Start::PART1).map_or(0, |count| count.energized);
        let none = Count { index: 0, energized: 0 };
        let best = counts.iter().copied().fold(none, Count::max);
        let bests = self.one_from_each([best.index as u64, best.energized]).into_iter();
        let best = bests.map(|[index, energized]| Count { index: index as usize, energized }).fold(none, Count::max);
        Answers {
            part1: Report { engine: *engine, start: Start::PART1, energized: self.max(part1) },
            part2: Report { engine: *engine, start: all.get(best.index), energized: best.energized },
        }
    }

    fn every_start(&self, own: OwnCounts) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        let OwnCounts { all, counts, engine } = own;
        let mut energized: Buffer<u64> = self.agree(Buffer::dense(all.len()))?;
        counts.iter().for_each(|count| energized[count.index] = count.energized);
        self.sum(&mut energized);
        Ok((0..all.len()).map(move |index| Report { engine, start: all.get(index), energized: energized[index] }))
    }
}

/// What one rank has found. No other has a count for the same start.
struct OwnCounts {
    all: EdgeStarts,
    /// By the index among `all`. One that is not wanted may be missing, or a bound that loses to the best.
    counts: List<Count>,
    engine: Engine,
}

impl<'a> BeamBand<'a> {
    fn new(cluster: &'a Cluster, source: Source<'a>) -> Result<Self> {
        let partition = Partition::new(source.height, cluster.ranks());
        let rows = partition.map(|partition| source.plain_rows(partition.held(cluster.rank()))).transpose()?;
        let (grid, sharing) = match rows.flatten().zip(partition) {
            Some((grid, partition)) => (grid, Some((source, partition))),
            None => (source.whole()?, None),
        };
        cluster.agree(grid.expect(Puzzle::Beam))?;
        Ok(Self { cluster, engine: Engine::Auto, simd: Simd::Auto, grid, sharing })
    }

    /// Chooses the engine. With `Trace`, every rank takes the whole grid to count the edge starts.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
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
        self.sharing.as_ref().map_or(self.grid.height(), |(source, _)| source.height)
    }

    /// [`Grid::warnings`] of the whole grid.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.grid.warnings()
    }

    /// [`Solver::solve`] on the whole grid. The reports name the engine that this rank ran.
    pub fn solve(&self) -> Result<Answers<Report>> {
        Ok(self.cluster.both_parts(&self.count(Wanted::both_parts)?))
    }

    /// [`Solver::start`] on the whole grid. It never needs more rows than the rank holds.
    pub fn start(&self, start: Start) -> Result<Report> {
        let Some((_, partition)) = self.sharing else {
            return self.cluster.agree(self.solver(&self.grid).start(start));
        };
        start.check_within(self.width(), self.height())?;
        let energized = Window::new(Peers(self.cluster), partition, &self.grid, self.simd).count(start)?;
        Ok(Report { engine: self.engine.for_single_start(), start, energized })
    }

    /// [`Solver::all_starts`] of the whole grid.
    pub fn all_starts(&self) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        self.cluster.every_start(self.count(|_| Wanted::All)?)
    }

    fn count(&self, wanted: fn(EdgeStarts) -> Wanted) -> Result<OwnCounts> {
        let Some((source, first)) = &self.sharing else {
            return self.cluster.count_dealt(&self.solver(&self.grid), wanted);
        };
        let optics = Peers(self.cluster).total(self.grid.mirrors() + self.grid.splitters());
        let density = optics as f64 / Peers(self.cluster).total(self.grid.cells()) as f64;
        for partition in first.tries(density).take_while(|_| self.engine != Engine::Trace) {
            let deeper = (partition.halo > first.halo).then(|| source.rows(partition.held(self.cluster.rank())));
            let deeper = deeper.transpose()?;
            let window = Window::new(Peers(self.cluster), partition, deeper.as_ref().unwrap_or(&self.grid), self.simd);
            if let Some(counts) = window.counts(wanted)? {
                return Ok(OwnCounts {
                    all: EdgeStarts::new(self.width(), self.height()),
                    counts,
                    engine: Engine::Graph,
                });
            }
        }
        let whole = source.whole().map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory | ErrorKind::TooLarge => {
                error.with_prefix("the edge starts cannot be counted in bands, so each rank needs the whole grid: ")
            }
            _ => error,
        })?;
        self.cluster.count_dealt(&self.solver(&whole), wanted)
    }

    fn solver<'g>(&self, whole: &'g Grid) -> Solver<'g> {
        Solver::new(whole).engine(self.engine).simd(self.simd)
    }
}

impl fmt::Debug for BeamBand<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "BeamBand({}x{}, {:?})", self.width(), self.height(), self.cluster)
    }
}
