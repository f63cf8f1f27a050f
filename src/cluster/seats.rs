//! seats on a cluster: each rank runs the engine `bits` on its own rows and a ghost zone on either side.
//!
//! A rank computes its ghost zones too, the outer bands less far, so that its own rows get a whole stretch of
//! generations ahead without a message. Then it sends the blocks that changed to the ranks that hold copies of them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::job::{Cluster, Traffic};
use super::source::Source;
use crate::generate::Generator;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::seats::automaton::{Automaton, Census, Options, Stretch};
use crate::seats::bits::kernel::{BLOCK_ROWS, Plane};
use crate::seats::bits::layout::Place;
use crate::seats::bits::run::BlockAutomaton;
use crate::seats::bits::trapezoid::Trapezoid;
use crate::seats::bits::{self, Layout, Method, Sample, survey};
use crate::seats::timeline::{Timeline, Tracking};
use crate::seats::{Engine, Report, Rule, Run, in_pool};
use crate::{Answers, Error, Grid, Loader, Puzzle, Result, Simd, memory, parallel};

/// A ghost zone is computed twice, so it has one band for so many of a rank's own, within the two limits below.
const OWN_PER_GHOST: usize = 16;
/// Enough for a few generations between exchanges, however small a rank's share.
const SHALLOWEST_GHOST: usize = 4;
/// Past this, an exchange costs next to nothing beside the work before it.
const DEEPEST_GHOST: usize = 64;
/// The exchanges between two meetings of all the ranks, which learn there whether the run has ended.
const EXCHANGES_PER_MEETING: u64 = 16;

/// How the bands of the whole grid, numbered from 0, are shared among the ranks.
#[derive(Clone, Copy, Debug)]
struct Partition {
    height: usize,
    ranks: usize,
    /// The most bands that a line of sight spans.
    slope: usize,
}

impl Partition {
    fn bands(self) -> usize {
        self.height.div_ceil(BLOCK_ROWS)
    }

    /// The bands that a rank owns. On a small grid some ranks have none.
    fn own(self, rank: usize) -> Range<usize> {
        (self.bands() * rank).div_ceil(self.ranks)..(self.bands() * (rank + 1)).div_ceil(self.ranks)
    }

    /// The bands of a ghost zone. It is deeper than any line of sight is long.
    fn ghost(self) -> usize {
        (self.bands() / self.ranks / OWN_PER_GHOST).clamp(SHALLOWEST_GHOST, DEEPEST_GHOST).max(2 * self.slope)
    }

    /// The bands that a rank holds, which are never none.
    fn held(self, rank: usize) -> Range<usize> {
        let own = self.own(rank);
        own.start.saturating_sub(self.ghost())..self.bands().min(own.end + self.ghost())
    }

    /// The bands of which `owner` keeps `holder` informed.
    fn copied(self, owner: usize, holder: usize) -> Range<usize> {
        let (own, held) = (self.own(owner), self.held(holder));
        if owner == holder { 0..0 } else { own.start.max(held.start)..own.end.min(held.end) }
    }
}

/// This rank's rows of a seats grid.
#[derive(Debug)]
pub struct SeatsBand<'a> {
    cluster: &'a Cluster,
    simd: Simd,
    partition: Partition,
    /// The rank's own rows and its ghost zones.
    grid: Grid,
    starts_empty: bool,
}

impl Cluster {
    /// Reads this rank's band of a seats grid, with the loader's cap on vector instructions.
    ///
    /// A file that is not plain rows with LF or CRLF line ends is read whole by every rank, which then keeps its band.
    pub fn open_seats(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<SeatsBand<'_>> {
        Ok(SeatsBand::new(self, &Source::file(self, loader, path.as_ref())?)?.simd(loader.simd))
    }

    /// Makes this rank's band of a seats grid.
    pub fn generate_seats(&self, generator: Generator) -> Result<SeatsBand<'_>> {
        SeatsBand::new(self, &Source::recipe(self, generator)?)
    }
}

impl<'a> SeatsBand<'a> {
    fn new(cluster: &'a Cluster, source: &Source) -> Result<Self> {
        let height = source.height;
        let mut partition = Partition { height, ranks: cluster.ranks(), slope: 1 };
        loop {
            let held = partition.held(cluster.rank());
            let rows = held.start * BLOCK_ROWS..height.min(held.end * BLOCK_ROWS);
            let Some(grid) = source.plain_rows(rows)? else { return Self::new(cluster, &source.loaded()?) };
            grid.expect(Puzzle::Seats)?;
            let (goes_on, threads) = (held.end < partition.bands(), parallel::threads_for(grid.cells()));
            let slope = survey::longest_sight(&grid, goes_on, Simd::Auto.level(), threads, ProgressRef::default());
            let slope = cluster.agree(slope)?;
            let ghost = partition.ghost();
            partition.slope = partition.slope.max(cluster.max(slope as u64) as usize);
            // Otherwise a line of sight may be longer than it looks, and the ghost zones must grow.
            if partition.ghost() == ghost {
                let starts_empty = cluster.max((!grid.starts_empty()).into()) == 0;
                return Ok(Self { cluster, simd: Simd::Auto, partition, grid, starts_empty });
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
        let row = |band: usize| self.grid.height().min((band - first) * BLOCK_ROWS);
        let mut seats = [crate::seats::count_rows(&self.grid, row(own.start)..row(own.end))];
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
        let local = self.cluster.agree(self.begin(run, tracking))?;
        phase!("generations");
        let automaton = Box::new(RankRun::new(self, local, run.rule, tracking));
        let mut timeline = Timeline::new(automaton, run, tracking, ProgressRef::default());
        Ok((timeline.finish()?, timeline.into_history()))
    }

    fn begin(&self, run: Run, tracking: Tracking) -> Result<Box<dyn BlockAutomaton + '_>> {
        phase!("blocks");
        let (level, threads) = (self.simd.level(), parallel::threads_for(self.grid.cells()));
        let method = Method::new(run, self.starts_empty, Sample::new(&self.grid, level));
        bits::ensure_room(&self.grid, method.bytes(&self.grid))?;
        let layout = Arc::new(Layout::new(&self.grid, level, threads, ProgressRef::default())?);
        let options = Options { threads: parallel::within_cores(threads), counting: tracking != Tracking::Nothing };
        method.begin(layout, options)
    }
}

/// A block as it is sent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SentBlock {
    /// In the whole grid.
    band: u32,
    strip: u32,
    occupied: [Plane; 2],
}

/// One rank's part in a run of the whole grid. Every method of its `Automaton` is collective.
struct RankRun<'a> {
    cluster: &'a Cluster,
    partition: Partition,
    local: Box<dyn BlockAutomaton + 'a>,
    threads: usize,
    counting: bool,
    /// The bands that a change travels in a generation, under the run's rule.
    slope: usize,
    /// The ranks that hold copies of this one's bands, and those of whose bands it holds copies.
    holders: Vec<usize>,
    owners: Vec<usize>,
}

impl<'a> RankRun<'a> {
    fn new(band: &SeatsBand<'a>, local: Box<dyn BlockAutomaton + 'a>, rule: Rule, tracking: Tracking) -> Self {
        let SeatsBand { cluster, partition, .. } = *band;
        let (rank, ranks) = (cluster.rank(), 0..cluster.ranks());
        let mut run = Self {
            cluster,
            partition,
            local,
            threads: parallel::threads_for(band.grid.cells()),
            counting: tracking != Tracking::Nothing,
            slope: if rule == Rule::Adjacent { 1 } else { partition.slope },
            holders: ranks.clone().filter(|&holder| !partition.copied(rank, holder).is_empty()).collect(),
            owners: ranks.filter(|&owner| !partition.copied(owner, rank).is_empty()).collect(),
        };
        let (own, limit) = (run.to_local(partition.own(rank)), run.limit());
        run.local.as_shared().share(own.clone(), run.slope);
        run.local.as_shared().restrict(limit);
        if !run.holders.is_empty() {
            let probe = run.local.probe();
            let upper_end = own.end.min(own.start + partition.ghost());
            let lower_start = own.start.max(own.end.saturating_sub(partition.ghost()));
            (probe.logged_bands, probe.logged_strips) = ([own.start..upper_end, lower_start..own.end], 0..usize::MAX);
        }
        run
    }

    /// Turns bands of the whole grid into those of the local run, which are numbered from 1.
    fn to_local(&self, bands: Range<usize>) -> Range<usize> {
        let first = self.partition.held(self.cluster.rank()).start;
        bands.start - first + 1..bands.end - first + 1
    }

    /// The bands that can be computed from now on, if the ghost zones are up to date.
    fn limit(&self) -> Trapezoid {
        let held = self.partition.held(self.cluster.rank());
        let local = self.to_local(held.clone());
        let top = (held.start > 0).then(|| local.start + self.slope);
        let bottom = (held.end < self.partition.bands()).then(|| local.end - self.slope);
        Trapezoid::shrinking(self.local.newest() + 1, top, bottom, self.slope)
    }

    /// Computes so many generations alone, and adds what it finds to `stretch`.
    fn compute(&mut self, generations: u64, stretch: &mut Stretch) -> Result<()> {
        let (local, last) = (&mut self.local, stretch.gains.len() + generations as usize);
        let end = local.newest() + generations;
        in_pool(self.threads, || {
            while local.newest() < end {
                let Stretch { last_change, gains } = local.advance(end - local.newest())?;
                stretch.last_change = stretch.last_change.max(last_change);
                stretch.gains.extend(gains);
            }
            Ok::<_, Error>(())
        })?;
        // A rank that owns no band counts nothing.
        stretch.gains.resize(if self.counting { last } else { 0 }, 0);
        Ok(())
    }

    /// The blocks that have changed since the last call and that other ranks hold, from the top down.
    fn changed_blocks(&mut self) -> Result<Vec<SentBlock>> {
        let (mut places, mut listed) = (Vec::new(), Ok(()));
        self.local.drain_log(&mut |change| {
            if listed.is_ok() {
                listed = memory::push(&mut places, change.place);
            }
        });
        listed?;
        places.sort_unstable();
        places.dedup();
        let first = self.partition.held(self.cluster.rank()).start as u32;
        let mut blocks = Vec::new();
        memory::reserve_exact(&mut blocks, places.len())?;
        blocks.extend(places.into_iter().map(|place| SentBlock {
            band: place.band - 1 + first,
            strip: place.strip,
            occupied: self.local.block(place),
        }));
        Ok(blocks)
    }

    /// Sends each holder its part of `blocks`, and returns those that each owner sends.
    fn exchange(&self, blocks: &[SentBlock]) -> Result<Vec<memory::List<SentBlock>>> {
        let place = |band| blocks.partition_point(|block| (block.band as usize) < band);
        let part = |&holder: &usize| {
            let bands = self.partition.copied(self.cluster.rank(), holder);
            (holder, &blocks[place(bands.start)..place(bands.end)])
        };
        self.cluster.send_and_receive(&self.holders.iter().map(part).collect::<Vec<_>>(), &self.owners)
    }

    /// Puts the blocks that other ranks sent into the ghost zones.
    fn catch_up(&mut self, blocks: Vec<memory::List<SentBlock>>) -> Result<()> {
        let (first, limit) = (self.partition.held(self.cluster.rank()).start as u32, self.limit());
        let place = |block: &SentBlock| Place { band: block.band - first + 1, strip: block.strip };
        self.local.as_shared().catch_up(
            &mut blocks.iter().flat_map(|blocks| blocks.iter()).map(|block| (place(block), block.occupied)),
            limit,
        )
    }
}

impl Automaton for RankRun<'_> {
    fn engine(&self) -> Engine {
        Engine::Bits
    }

    fn newest(&self) -> u64 {
        self.local.newest()
    }

    fn advance(&mut self, most: u64) -> Result<Stretch> {
        let between_exchanges = (self.partition.ghost() / self.slope) as u64;
        let total = most.min(EXCHANGES_PER_MEETING * between_exchanges);
        let (mut stretch, mut outcome) = (Stretch::default(), Ok(()));
        for done in (0..total).step_by(between_exchanges as usize) {
            // A rank that has failed goes on exchanging nothing until the meeting, so that none is left waiting.
            let computed = outcome.and_then(|()| self.compute(between_exchanges.min(total - done), &mut stretch));
            let changed = computed.and_then(|()| self.changed_blocks());
            let received = self.exchange(changed.as_deref().unwrap_or_default());
            outcome = changed.and(received).and_then(|blocks| self.catch_up(blocks));
        }
        self.cluster.agree(outcome)?;
        self.cluster.traffic.update(|traffic| Traffic { generations: traffic.generations + total, ..traffic });
        self.cluster.count_barrier();
        // Sums modulo 2^64 are the same with and without a sign.
        self.cluster.sum(bytemuck::cast_slice_mut(&mut stretch.gains));
        Ok(Stretch { last_change: self.cluster.max(stretch.last_change), ..stretch })
    }

    fn will_change(&mut self) -> Result<bool> {
        let will_change = self.cluster.agree(self.local.will_change())?;
        Ok(self.cluster.max(will_change.into()) > 0)
    }

    fn agree(&self, result: Result<()>) -> Result<()> {
        self.cluster.agree(result)
    }

    fn census(&self) -> Census {
        let Census { occupied: [even, odd], differ } = self.local.census();
        let mut sums = [even, odd, differ.into()];
        self.cluster.sum(&mut sums);
        Census { occupied: [sums[0], sums[1]], differ: sums[2] > 0 }
    }
}
