//! seats on a cluster: each rank runs the engine `bits` on its own rows and a ghost zone on either side.
//!
//! A rank computes its ghost zones too, the outer bands less far, so that its own rows get a whole stretch of
//! generations ahead without a message. Then it sends the blocks that changed to the ranks that hold copies of them.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use mpi::collective::SystemOperation;
use mpi::traits::*;

use super::{Cluster, Traffic};
use crate::grid::stored::Stored;
use crate::phase::phase;
use crate::progress::Watch;
use crate::seats::automaton::{Automaton, Census, Options, Stretch};
use crate::seats::bits::kernel::{BLOCK_ROWS, Plane};
use crate::seats::bits::layout::Place;
use crate::seats::bits::run::BlockAutomaton;
use crate::seats::bits::schedule::Trapezoid;
use crate::seats::bits::{self, Layout, Method, Sample, lines};
use crate::seats::timeline::{Timeline, Tracking};
use crate::seats::{Engine, Report, Rule, Run, in_pool};
use crate::{Error, Grid, Loader, Puzzle, Result, Simd, memory, parallel};

/// A ghost zone is computed twice, so it has one band for so many of a rank's own, within the two limits below.
const OWN_PER_GHOST: usize = 16;
/// Enough for a few generations between exchanges, however small a rank's share.
const SHALLOWEST_GHOST: usize = 4;
/// Past this, an exchange costs next to nothing beside the work before it.
const DEEPEST_GHOST: usize = 64;
/// The exchanges between two meetings of all the ranks, which learn there whether the run has ended.
const EXCHANGES_PER_MEETING: u64 = 16;
/// The most blocks in one message, since MPI counts bytes in 32 bits.
const LONGEST_MESSAGE: usize = 1 << 16;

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
pub struct Band<'a> {
    cluster: &'a Cluster,
    simd: Simd,
    partition: Partition,
    /// The rank's own rows and its ghost zones.
    grid: Grid<'static>,
    starts_empty: bool,
}

impl Cluster {
    /// Maps this rank's band of a seats grid. The file must be plain rows with LF or CRLF line ends.
    pub fn open_band(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<Band<'_>> {
        let stored = self.agree(Stored::open(loader, path.as_ref()))?;
        let (width, height) = stored.size().unwrap_or_default();
        self.compare_sizes((width, height))?;
        self.band_from(height, loader.simd, |rows| {
            let grid = self.agree(stored.rows(rows))?;
            // A fault can shift the rows below it, so one rank looks for the first in the whole file.
            let fault = (self.max(grid.is_none().into()) > 0 && self.rank() == 0).then(|| stored.fault());
            let Some(grid) = self.agree(fault.map_or(Ok(grid), Err))? else {
                unreachable!("rank 0 has named the fault")
            };
            Ok(grid)
        })
    }

    /// This rank's band of a grid of this height, whose rows the collective `load` gives.
    fn band_from(
        &self,
        height: usize,
        simd: Simd,
        load: impl Fn(Range<usize>) -> Result<Grid<'static>>,
    ) -> Result<Band<'_>> {
        let mut partition = Partition { height, ranks: self.ranks(), slope: 1 };
        loop {
            let held = partition.held(self.rank());
            let grid = load(held.start * BLOCK_ROWS..height.min(held.end * BLOCK_ROWS))?;
            grid.expect(Puzzle::Seats)?;
            let (goes_on, threads) = (held.end < partition.bands(), parallel::threads_for(grid.cells()));
            let slope = self.agree(lines::longest_sight(&grid, goes_on, threads, Watch::default()))?;
            let ghost = partition.ghost();
            partition.slope = partition.slope.max(self.max(slope as u64) as usize);
            // Otherwise a line of sight may be longer than it looks, and the ghost zones must grow.
            if partition.ghost() == ghost {
                let starts_empty = self.max((!grid.starts_empty()).into()) == 0;
                return Ok(Band { cluster: self, simd, partition, grid, starts_empty });
            }
        }
    }

    /// The largest of all the ranks' values.
    fn max(&self, own: u64) -> u64 {
        let mut largest = 0;
        self.world.all_reduce_into(&own, &mut largest, SystemOperation::max());
        largest
    }
}

impl Band<'_> {
    /// The columns of the whole grid.
    pub fn width(&self) -> usize {
        self.grid.width()
    }

    /// The rows of the whole grid.
    pub fn height(&self) -> usize {
        self.partition.height
    }

    /// [`Solver::run`](crate::seats::Solver::run) on the whole grid, with the loader's cap on vector instructions.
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
        let mut timeline = Timeline::new(automaton, run, tracking, Watch::default());
        Ok((timeline.finish()?, timeline.into_history()))
    }

    fn begin(&self, run: Run, tracking: Tracking) -> Result<Box<dyn BlockAutomaton + '_>> {
        phase!("blocks");
        let (level, threads) = (self.simd.level(), parallel::threads_for(self.grid.cells()));
        let method = Method::new(run, self.starts_empty, Sample::new(&self.grid, level));
        bits::ensure_room(&self.grid, method.bytes(&self.grid))?;
        let layout = Arc::new(Layout::new(&self.grid, level, threads, Watch::default())?);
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
    fn new(band: &Band<'a>, local: Box<dyn BlockAutomaton + 'a>, rule: Rule, tracking: Tracking) -> Self {
        let Band { cluster, partition, .. } = *band;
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

    /// Sends each holder its part of `blocks`, and returns those that the owners send. A short message ends each part.
    fn exchange(&self, blocks: &[SentBlock]) -> Result<Vec<SentBlock>> {
        let Self { cluster, partition, .. } = *self;
        let (mut received, mut traffic) = (Ok(Vec::new()), cluster.traffic.get());
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for &holder in &self.holders {
                let bands = partition.copied(cluster.rank(), holder);
                let place = |band| blocks.partition_point(|block| (block.band as usize) < band);
                let part = &blocks[place(bands.start)..place(bands.end)];
                for start in (0..=part.len()).step_by(LONGEST_MESSAGE) {
                    let bytes: &[u8] = bytemuck::cast_slice(&part[start..part.len().min(start + LONGEST_MESSAGE)]);
                    requests.push(cluster.world.process_at_rank(holder as i32).immediate_send(scope, bytes));
                    (traffic.messages, traffic.bytes) = (traffic.messages + 1, traffic.bytes + bytes.len() as u64);
                }
            }
            for &owner in &self.owners {
                loop {
                    let (bytes, _) = cluster.world.process_at_rank(owner as i32).receive_vec::<u8>();
                    let sent =
                        bytes.chunks_exact(size_of::<SentBlock>()).map(bytemuck::pod_read_unaligned::<SentBlock>);
                    let count = sent.len();
                    if let Ok(all) = &mut received {
                        match memory::reserve(all, count) {
                            Ok(()) => all.extend(sent),
                            Err(error) => received = Err(error),
                        }
                    }
                    if count < LONGEST_MESSAGE {
                        break;
                    }
                }
            }
            requests.into_iter().for_each(mpi::request::Request::wait_without_status);
        });
        cluster.traffic.set(Traffic { exchanges: traffic.exchanges + 1, ..traffic });
        received
    }

    /// Puts the blocks that other ranks sent into the ghost zones.
    fn catch_up(&mut self, blocks: Vec<SentBlock>) -> Result<()> {
        let (first, limit) = (self.partition.held(self.cluster.rank()).start as u32, self.limit());
        let place = |block: &SentBlock| Place { band: block.band - first + 1, strip: block.strip };
        self.local.as_shared().catch_up(&mut blocks.iter().map(|block| (place(block), block.occupied)), limit)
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
        self.cluster.traffic.update(|traffic| Traffic {
            generations: traffic.generations + total,
            meetings: traffic.meetings + 1,
            ..traffic
        });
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
        let Census { occupied: [even, odd], differing } = self.local.census();
        let mut sums = [even, odd, differing];
        self.cluster.sum(&mut sums);
        Census { occupied: [sums[0], sums[1]], differing: sums[2] }
    }
}
