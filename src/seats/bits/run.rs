//! One run of the engine: setting it up, and taking it forward a stretch at a time.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u32x16};

use super::bands::{Bands, Storage};
use super::kernel::{self, BLOCK_ROWS, OWN, Plane, REACH};
use super::layout::{self, Layout, Place};
use super::lines::Lines;
use super::schedule::{Loads, Plan};
use super::sharing::Sharing;
use super::trapezoid::Trapezoid;
use super::update::Update;
use super::worker::{BlockChange, Context, Probe, Worker};
use super::{dead_ends, survey};
use crate::seats::Engine;
use crate::seats::automaton::{Automaton, Census, LocalAutomaton, Options, Stretch};
use crate::simd::dispatch;
use crate::{Result, memory, parallel};

/// The blocks that an uncut stretch computes before the load is looked at again: about a tenth of a millisecond.
const UNCUT_LOAD: u64 = 1 << 13;

/// A start with many occupied seats has mostly ended by this generation. Until then it meets in each, which costs less than
/// measuring the slope does.
const SHORT_RUN: u64 = 8;

/// What this engine offers beyond the others.
pub(crate) trait BlockAutomaton: LocalAutomaton {
    /// Chooses what to record from now on.
    fn probe(&mut self) -> &mut Probe;

    /// Passes on the changes that were logged since the last call, in no order, and forgets them.
    fn drain_log(&mut self, visit: &mut dyn FnMut(&BlockChange));

    /// A block's seats.
    fn seats(&self, place: Place) -> Plane;

    /// A block's occupied seats in the even and the odd generation.
    fn block(&self, place: Place) -> [Plane; 2];

    #[cfg(feature = "mpi")]
    fn as_shared(&mut self) -> &mut dyn super::shared::SharedAutomaton;
}

pub(super) struct BitsRun<'a, U: Update> {
    pub(super) layout: Arc<Layout<'a>>,
    pub(super) lines: Lines,
    pub(super) tolerance: u8,
    threads: usize,
    sharing: Sharing,
    pub(super) storage: Storage<U>,
    loads: Loads,
    /// One for each task of a pass. The first also does the uncut stretches.
    pub(super) workers: Vec<Worker<U>>,
    /// Whether the first worker holds all the work of the next generation, rather than the bands.
    pub(super) collected: bool,
    /// How many bands a change can travel in a generation. It is measured when a cut is first considered.
    pub(super) slope: Option<usize>,
    /// The bands that a census counts.
    pub(super) own_bands: Range<usize>,
    pub(super) limit: Trapezoid,
    pub(super) probe: Probe,
    pub(super) newest: u64,
}

/// Borrows from a run what its workers read, and leaves the rest free.
macro_rules! context {
    ($run:ident) => {
        &Context {
            layout: &$run.layout,
            lines: &$run.lines,
            tolerance: $run.tolerance,
            limit: $run.limit,
            probe: &$run.probe,
        }
    };
}

#[cfg(feature = "mpi")]
pub(super) use context;

impl<'a, U: Update> BitsRun<'a, U> {
    /// The `slope` is given if it has been measured.
    pub fn new(
        layout: Arc<Layout<'a>>,
        lines: Lines,
        slope: Option<usize>,
        tolerance: u8,
        options: Options,
    ) -> Result<Self> {
        let bands = layout.shape.all_bands();
        let mut run = Self {
            storage: Storage::new(layout.shape)?,
            loads: Loads::default(),
            layout,
            lines,
            tolerance,
            threads: options.threads,
            sharing: Sharing::new(options.threads),
            workers: vec![Worker::default()],
            collected: false,
            slope: if U::HAS_LINKS { slope } else { Some(1) },
            own_bands: bands.clone(),
            limit: Trapezoid::upright(bands.clone()),
            probe: Probe { counted_bands: if options.counting { bands } else { 0..0 }, ..Probe::default() },
            newest: U::MONOTONE.into(),
        };
        run.fill()?;
        if U::MONOTONE && U::HAS_LINKS {
            run.find_dead_ends()?;
        }
        Ok(run)
    }

    /// Sets the first generation that is not empty, and the blocks that are due after it.
    fn fill(&mut self) -> Result<()> {
        let (context, shape, next) = (context!(self), self.layout.shape, self.newest + 1);
        // Finding every link is most of such a run, so a thread that comes late must still get its share.
        let batches_each = if U::HAS_LINKS && !U::MONOTONE { 8 } else { 1 };
        let (mut rest, batch) = (self.storage.all(), shape.batch_bands(self.layout.threads * batches_each));
        rest.split_front(1);
        let batches = shape.all_bands().step_by(batch).map(|top| rest.split_front((top + batch).min(shape.bands + 1)));
        let outbox = Mutex::new(&mut self.workers[0].findings.outbox);
        parallel::for_each(self.layout.threads, batches, |_, mut bands| {
            let mut worker = Worker::default();
            for band in bands.range() {
                fill_band(context.layout, &mut bands, band, &mut worker)?;
                worker.finish_announcing(context, &mut bands, next)?;
            }
            bands.find_waiting(next as usize & 1);
            let mut outbox = parallel::lock(&outbox);
            memory::reserve(&mut outbox, worker.findings.outbox.len())?;
            outbox.append(&mut worker.findings.outbox);
            context.layout.watch.check()
        })?;
        self.deliver()
    }

    /// Tells the seats that see no seat at all in some direction. With those at the edge, only they can stay occupied in
    /// generation 2, so the rest of the grid is left alone until the rim comes near.
    fn find_dead_ends(&mut self) -> Result<()> {
        let mut bands = self.storage.all();
        let Layout { grid, threads, watch, .. } = *self.layout;
        dead_ends::find(grid, threads, watch)?.into_iter().try_for_each(|end| bands.post(end, 0))
    }

    /// Moves the link changes that workers could not deliver to their bands.
    fn deliver(&mut self) -> Result<()> {
        let mut bands = self.storage.all();
        let mut changes = self.workers.iter_mut().flat_map(|worker| worker.findings.outbox.drain(..));
        changes.try_for_each(|change| bands.post(change, usize::from(!change.odd)))
    }

    /// Gives the work of the next generation to the first worker.
    fn collect(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.collected, true) {
            return Ok(());
        }
        let bands = self.limit.bands(self.newest + 1, self.layout.shape.all_bands());
        self.workers[0].collect(&mut self.storage.all(), bands, self.newest + 1)
    }

    /// Leaves the work of the next generation with the bands.
    pub(super) fn hand_back(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.collected) {
            return Ok(());
        }
        self.workers[0].hand_back(context!(self), &mut self.storage.all(), self.newest + 1)
    }

    /// How to cut the next stretch, if at all.
    fn plan(&mut self, most: u64) -> Result<Option<Plan>> {
        if self.collected && Plan::is_light(self.workers[0].load, self.threads, most) {
            return Ok(None);
        }
        self.hand_back()?;
        let parity = (self.newest + 1) as usize & 1;
        self.loads.measure(self.storage.waiting.iter().map(|waiting| waiting[parity].load))?;
        if Plan::is_light(self.loads.total(), self.threads, most) {
            return Ok(None);
        }
        let Layout { grid, level, threads, watch, .. } = *self.layout;
        let slope = match self.slope {
            Some(slope) => slope,
            None if !U::MONOTONE && self.newest < SHORT_RUN => self.layout.shape.bands,
            None => *self.slope.insert(survey::longest_sight(grid, false, level, threads, watch)?),
        };
        Ok(Plan::new(&self.loads, slope, self.threads, &self.sharing.speeds(), most))
    }

    /// Computes these trapezoids, each on the bands that come with it.
    fn run_pass(
        &mut self,
        pieces: impl Iterator<Item = (Trapezoid, Range<usize>)>,
        plan: &Plan,
        fork: bool,
        generations: Range<u64>,
    ) -> Result<()> {
        let tasks = plan.cuts.len().max(1);
        self.workers.resize_with(self.workers.len().max(tasks), Worker::default);
        let context = context!(self);
        let mut tasks: Vec<_> = self.workers[..tasks].iter_mut().map(|worker| (worker, [None, None])).collect();
        let (mut rest, count) = (self.storage.all(), tasks.len());
        // The topmost and the bottommost trapezoid have half a share each, and so make one task.
        for (index, (shape, bands)) in pieces.enumerate() {
            rest.split_front(bands.start);
            tasks[index % count].1[index / count] = Some((shape, rest.split_front(bands.end)));
        }
        self.sharing.run(fork, tasks, |(worker, pieces)| {
            let pieces = pieces.into_iter().flatten();
            pieces
                .map(|(shape, mut bands)| {
                    worker.run_trapezoid(context, &mut bands, shape, plan.slices, generations.clone())
                })
                .sum()
        })?;
        self.deliver()
    }

    /// Computes at least one generation and at most `most`, and returns how many.
    fn run_stretch(&mut self, most: u64) -> Result<u64> {
        let (first, bands) = (self.newest + 1, self.storage.waiting.len());
        if let Some(plan) = self.plan(most)? {
            let generations = first..first + plan.generations;
            self.run_pass(plan.trapezoids(first, bands), &plan, plan.fork_trapezoids, generations.clone())?;
            self.run_pass(plan.wedges(first, bands), &plan, plan.fork_wedges, generations)?;
            return Ok(plan.generations);
        }
        self.collect()?;
        let (generations, budget) = (first..first.saturating_add(most), UNCUT_LOAD.max(bands as u64));
        self.workers[0].run_whole(context!(self), &mut self.storage.all(), generations, budget)
    }
}

/// Fills one band with generation 1 of a monotone run, or else with generation 0.
fn fill_band<U: Update>(layout: &Layout, bands: &mut Bands<U>, band: usize, worker: &mut Worker<U>) -> Result<()> {
    let (shape, first) = (layout.shape, Place { band: band as u32, strip: 1 });
    let start = bands.block_index(first);
    for (lane, row) in shape.rows(band).enumerate().filter(|_| !U::MONOTONE) {
        let cells = layout.grid.occupied_row(row).unwrap_or_default();
        layout::pack_row(cells, &mut bands.occupied[start..][..shape.strips], |planes, word| planes[0][lane] = word);
    }
    // Writes zeros over zeros, without the read that a drop would make. A page that is read first faults twice, and the
    // second time stops every thread.
    for links in &mut bands.links[start..][..shape.strips] {
        std::mem::forget(std::mem::replace(links, Zeroable::zeroed()));
    }
    let near_end = Place::of(shape.height.saturating_sub(REACH + 1), shape.width.saturating_sub(REACH + 1));
    for (seats, strip) in layout.seats[shape.index(first)..][..shape.strips].iter().zip(1..) {
        let (place, index) = (Place { strip, ..first }, start + strip as usize - 1);
        let bit = u64::from(seats.iter().fold(0, |any, word| any | word) & OWN != 0) << (strip % 64);
        let at_edge = band == 1 || strip == 1 || place.band >= near_end.band || strip >= near_end.strip;
        let flags = &mut bands.flags[bands.flag_index(place)];
        flags.open |= bit;
        if U::MONOTONE {
            bands.occupied[index][1] = *seats;
            flags.due[0] |= if !U::HAS_LINKS || at_edge { bit } else { 0 };
        } else if bit != 0 {
            flags.due[1] |= bit;
            flags.prepared |= bit;
            let occupied = bands.occupied[index][0].map(|word| word & OWN);
            worker.announce(layout, &mut bands.links[index], place, &occupied, 0)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn count_blocks(level: Level, blocks: &[[Plane; 2]]) -> Census {
    dispatch!(level, simd => {
        let [mut in_even, mut in_odd, mut differing] = [u32x16::splat(simd, 0); 3];
        for [even, odd] in blocks {
            let (even, odd) = (kernel::load(simd, even) & OWN, kernel::load(simd, odd) & OWN);
            (in_even, in_odd, differing) = (in_even + even.count_ones(), in_odd + odd.count_ones(), differing | even ^ odd);
        }
        Census { occupied: [in_even.reduce_sum().into(), in_odd.reduce_sum().into()], differ: !kernel::is_empty(differing) }
    })
}

impl<U: Update> Automaton for BitsRun<'_, U> {
    fn engine(&self) -> Engine {
        Engine::Bits
    }

    fn newest(&self) -> u64 {
        self.newest
    }

    fn advance(&mut self, most: u64) -> Result<Stretch> {
        let generations = self.run_stretch(if self.newest == 0 { 1 } else { most })?;
        self.newest += generations;
        // Generation 1 overwrote no real generation, so its changes say nothing of where generation 2 has any.
        if self.newest == 1 {
            self.hand_back()?;
            self.storage.all().wake_all(0);
        }
        let counted = if self.probe.counted_bands.is_empty() { 0 } else { generations as usize };
        let mut stretch = Stretch { last_change: 0, gains: vec![0; counted] };
        for findings in self.workers.iter_mut().map(|worker| &mut worker.findings) {
            stretch.last_change = stretch.last_change.max(findings.last_change);
            for (total, gain) in stretch.gains.iter_mut().zip(findings.gains.drain(..)) {
                *total += gain;
            }
        }
        Ok(stretch)
    }

    fn will_change(&mut self) -> Result<bool> {
        self.collect()?;
        let bands = self.limit.bands(self.newest + 1, self.layout.shape.all_bands());
        self.workers[0].will_change(context!(self), &mut self.storage.all(), bands, self.newest + 1)
    }

    fn census(&self) -> Census {
        /// Few enough for their seats to be counted in 32 bits.
        const BATCH_BLOCKS: usize = 1 << 12;
        let pitch = self.layout.shape.pitch();
        let blocks = &self.storage.occupied[self.own_bands.start * pitch..self.own_bands.end * pitch];
        let total = Mutex::new(Census::default());
        let counted = parallel::for_each(self.layout.threads, blocks.chunks(BATCH_BLOCKS), |_, blocks| {
            let census = count_blocks(self.layout.level, blocks);
            let mut total = parallel::lock(&total);
            *total = *total + census;
            Ok(())
        });
        debug_assert!(counted.is_ok());
        *parallel::lock(&total)
    }
}

impl<U: Update> LocalAutomaton for BitsRun<'_, U> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let band = &self.storage.occupied[self.layout.shape.index(Place { strip: 0, ..Place::of(row, 0) })..];
        layout::unpack_row(|strip| band[strip][parity & 1][row % BLOCK_ROWS], cols, out);
    }
}

impl<U: Update> BlockAutomaton for BitsRun<'_, U> {
    fn probe(&mut self) -> &mut Probe {
        &mut self.probe
    }

    fn drain_log(&mut self, visit: &mut dyn FnMut(&BlockChange)) {
        for worker in &mut self.workers {
            worker.findings.log.drain(..).for_each(|change| visit(&change));
        }
    }

    fn seats(&self, place: Place) -> Plane {
        self.layout.seats[self.layout.shape.index(place)].map(|word| word & OWN)
    }

    fn block(&self, place: Place) -> [Plane; 2] {
        self.storage.occupied[self.layout.shape.index(place)].map(|plane| plane.map(|word| word & OWN))
    }

    #[cfg(feature = "mpi")]
    fn as_shared(&mut self) -> &mut dyn super::shared::SharedAutomaton {
        self
    }
}
