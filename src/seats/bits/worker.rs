//! Taking some bands through several generations on one thread: a worklist of the blocks near a change.

use std::ops::Range;

use super::bands::Bands;
use super::due::DueList;
use super::kernel::{self, Plane};
use super::layout::{Layout, Place};
use super::lines::{Lines, LinkChange};
use super::schedule::Trapezoid;
use super::sweep::{BATCH, Outcomes, Sweep};
use super::update::Update;
use crate::simd::with_bit_instructions;
use crate::tiles::ones;
use crate::{Result, memory};

/// What all the workers of a run read.
pub(super) struct Context<'a> {
    pub layout: &'a Layout<'a>,
    pub lines: &'a Lines,
    pub tolerance: u8,
    /// The bands that can be computed at all. On a cluster, the others wait for another rank.
    pub limit: Trapezoid,
    pub probe: &'a Probe,
}

/// What is recorded as the generations go by.
#[derive(Clone, Default)]
pub(crate) struct Probe {
    /// The bands whose occupied seats are counted in each generation.
    pub counted_bands: Range<usize>,
    /// Changes are logged where one of these ranges meets `logged_strips`.
    pub logged_bands: [Range<usize>; 2],
    pub logged_strips: Range<usize>,
}

impl Probe {
    fn is_idle(&self) -> bool {
        self.counted_bands.is_empty() && self.logged_strips.is_empty()
    }

    #[inline(always)]
    fn logs(&self, place: Place) -> bool {
        self.logged_strips.contains(&(place.strip as usize))
            && self.logged_bands.iter().any(|bands| bands.contains(&(place.band as usize)))
    }
}

/// The seats of a block in which `generation` differs from the last but one.
#[derive(Clone, Copy)]
pub(crate) struct BlockChange {
    pub place: Place,
    pub generation: u64,
    pub seats: Plane,
}

/// What a worker found since it was last asked.
#[derive(Default)]
pub(super) struct Findings {
    /// The last generation that changed anything, or 0.
    pub last_change: u64,
    /// For each generation of the stretch, the rise in occupied seats over the last but one.
    pub gains: Vec<i64>,
    pub log: Vec<BlockChange>,
    /// Link changes for bands that another worker had.
    pub outbox: Vec<LinkChange>,
}

impl Findings {
    /// Records what the probe asks for of a batch, which was computed in the `index`th generation of its stretch.
    #[inline(never)]
    fn record<U: Update>(
        &mut self,
        context: &Context,
        bands: &Bands<U>,
        places: &[Place],
        outcomes: &Outcomes,
        generation: u64,
        index: usize,
    ) -> Result<()> {
        let Context { layout, probe, .. } = *context;
        let mut gained = 0;
        for (number, &place) in places.iter().enumerate().filter(|&(number, _)| outcomes.footprints[number] != 0) {
            let seats = outcomes.changes[number];
            if probe.counted_bands.contains(&(place.band as usize)) {
                let occupied = &bands.occupied[bands.block_index(place)][generation as usize & 1];
                let (filled, all) =
                    (kernel::count(layout.level, &[seats], occupied), kernel::count(layout.level, &[seats], &seats));
                gained += 2 * filled as i64 - all as i64;
            }
            if probe.logs(place) {
                memory::push(&mut self.log, BlockChange { place, generation, seats })?;
            }
        }
        if gained != 0 {
            self.gains.resize(self.gains.len().max(index + 1), 0);
            self.gains[index] += gained;
        }
        Ok(())
    }
}

/// One thread's lists. Between generations they hold the work of the next.
#[repr(align(128))]
pub(super) struct Worker<U: Update> {
    due: DueList,
    outcomes: Outcomes,
    link_changes: Vec<LinkChange>,
    spare: U::Spare,
    /// The blocks and link changes of the last generation that it computed.
    pub load: u64,
    pub findings: Findings,
}

impl<U: Update> Default for Worker<U> {
    fn default() -> Self {
        let (due, outcomes, spare, findings) = Default::default();
        Self { due, outcomes, link_changes: Vec::new(), spare, load: 0, findings }
    }
}

impl<U: Update> Worker<U> {
    /// Computes one trapezoid, whose work it finds in `bands`, and leaves there the work that follows from it.
    pub fn run_trapezoid(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        shape: Trapezoid,
        generations: Range<u64>,
    ) -> Result<()> {
        let within = |generation| context.limit.bands(generation, context.layout.shape.all_bands());
        for generation in generations.clone() {
            let (range, index) = (shape.bands(generation, within(generation)), generation - generations.start);
            // A band has work waiting for the generation in which it joins a wedge, and for the one after.
            if index == 0 || index == 1 && shape.grows() {
                self.collect(bands, range.clone(), generation)?;
            } else if shape.grows() {
                let collected = shape.bands(generation - 2, range.clone());
                self.collect(bands, range.start..collected.start, generation)?;
                self.collect(bands, collected.end..range.end, generation)?;
            }
            self.step(context, bands, range, generation, index as usize)?;
            context.layout.watch.check()?;
        }
        self.hand_back(context, bands, generations.end)
    }

    /// Computes all bands, whose work it has [collected](Self::collect), and keeps the work that follows. Stops early
    /// once nothing changes, or it has computed `budget` blocks. Returns the generations done.
    pub fn run_whole(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        generations: Range<u64>,
        budget: u64,
    ) -> Result<u64> {
        let (mut done, mut spent) = (0, 0);
        for generation in generations {
            let range = context.limit.bands(generation, context.layout.shape.all_bands());
            self.step(context, bands, range, generation, done)?;
            (done, spent) = (done + 1, spent + self.load);
            if spent >= budget || self.findings.last_change != generation {
                break;
            }
        }
        Ok(done as u64)
    }

    /// Takes over the work that waits in `range` for `generation`.
    pub fn collect(&mut self, bands: &mut Bands<U>, range: Range<usize>, generation: u64) -> Result<()> {
        let parity = generation as usize & 1;
        for band in range {
            self.due.collect(bands, band, parity)?;
            if let Some(mailbox) = bands.mailboxes.get_mut(band - bands.first)
                && !mailbox[parity].is_empty()
            {
                memory::reserve(&mut self.link_changes, mailbox[parity].len())?;
                self.link_changes.append(&mut mailbox[parity]);
            }
        }
        Ok(())
    }

    /// Leaves the work that it holds for `generation` with the bands.
    pub fn hand_back(&mut self, context: &Context, bands: &mut Bands<U>, generation: u64) -> Result<()> {
        let parity = generation as usize & 1;
        self.due.clear();
        for change in self.link_changes.drain(..) {
            post(bands, &mut self.findings.outbox, change, parity)?;
        }
        with_bit_instructions!(context.layout.level, bands.measure_loads(parity));
        Ok(())
    }

    /// Whether `generation`, whose work it has collected, will change anything in `range`.
    pub fn will_change(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        range: Range<usize>,
        generation: u64,
    ) -> Result<bool> {
        let parity = generation as usize & 1;
        let (layout, mut places) = (context.layout, Vec::new());
        self.note_link_changes(layout, bands, &range, parity)?;
        let sweep = Sweep { layout, tolerance: context.tolerance, parity, commits: false };
        for index in self.due.indices() {
            let (flags, first) = (bands.flags[index], bands.flag_place(index));
            let due = if range.contains(&(first.band as usize)) { flags.due[parity] & flags.open } else { 0 };
            places.clear();
            places.extend(ones(due).map(|bit| Place { strip: first.strip + bit as u32, ..first }));
            prepare_links(layout, bands, &places, &mut self.spare)?;
            sweep.run(bands, &places, &mut self.outcomes);
            if self.outcomes.footprints[..places.len()].iter().any(|&footprint| footprint != 0) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Tells the far ends of a block's links that its `changes` were made elsewhere, in a generation of this parity.
    pub fn announce(
        &mut self,
        layout: &Layout,
        links: &mut U::Links,
        place: Place,
        changes: &Plane,
        parity: usize,
    ) -> Result<()> {
        U::prepare(links, layout, place, &mut self.spare)?;
        U::list(links, layout.level, changes, place, parity == 1, &mut self.link_changes)
    }

    /// Follows the links that were [announced](Self::announce), and leaves the changes for `generation`.
    pub fn finish_announcing(&mut self, context: &Context, bands: &mut Bands<U>, generation: u64) -> Result<()> {
        context.lines.follow(context.layout, &mut self.link_changes);
        self.hand_back(context, bands, generation)
    }

    /// Computes `generation`, the `index`th of its stretch, in `range`.
    #[inline(never)]
    fn step(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        range: Range<usize>,
        generation: u64,
        index: usize,
    ) -> Result<()> {
        with_bit_instructions!(context.layout.level, {
            let (layout, parity, link_changes) = (context.layout, generation as usize & 1, self.link_changes.len());
            self.note_link_changes(layout, bands, &range, parity)?;
            let count = self.due.take_blocks(bands, &range, parity)?;
            self.load = (count + link_changes) as u64;

            let sweep = Sweep { layout, tolerance: context.tolerance, parity, commits: true };
            let mut first = 0;
            while first < count {
                let batch = first..count.min(first + BATCH);
                let places = self.due.blocks(batch.clone());
                prepare_links(layout, bands, places, &mut self.spare)?;
                sweep.run(bands, places, &mut self.outcomes);
                if !context.probe.is_idle() {
                    self.findings.record(context, bands, places, &self.outcomes, generation, index)?;
                }
                for number in ones(if U::HAS_LINKS { self.outcomes.linked } else { 0 }) {
                    let (place, changes) = (places[number], &self.outcomes.changes[number]);
                    let links = &bands.links[bands.block_index(place)];
                    U::list(links, layout.level, changes, place, parity == 1, &mut self.link_changes)?;
                }
                for number in ones(self.outcomes.decided) {
                    let place = places[number];
                    bands.flags[bands.flag_index(place)].open &= !(1 << (place.strip % 64));
                    U::release(&mut bands.links[bands.block_index(place)], &mut self.spare);
                }
                if self.due.wake_around(bands, batch, &self.outcomes.footprints, parity ^ 1) {
                    self.findings.last_change = self.findings.last_change.max(generation);
                }
                first += BATCH;
            }
            if U::HAS_LINKS && !self.link_changes.is_empty() {
                context.lines.follow(layout, &mut self.link_changes);
            }
            Ok(())
        })
    }

    /// Gives each link change to its block and wakes that, or leaves it with its band if that is not in `range`.
    #[inline(always)]
    fn note_link_changes(
        &mut self,
        layout: &Layout,
        bands: &mut Bands<U>,
        range: &Range<usize>,
        parity: usize,
    ) -> Result<()> {
        if !U::HAS_LINKS || self.link_changes.is_empty() {
            return Ok(());
        }
        let mut waker = self.due.waker(self.link_changes.len().min(bands.flags.len()), parity)?;
        for &change in &self.link_changes {
            let place = Place::of(change.row as usize, change.col as usize);
            if !range.contains(&(place.band as usize)) {
                post(bands, &mut self.findings.outbox, change, parity)?;
            } else if bands.is_open(place) {
                let (flag_index, links) = (bands.flag_index(place), &mut bands.links[bands.block_index(place)]);
                U::prepare(links, layout, place, &mut self.spare)?;
                U::note(links, change);
                waker.wake(bands.flags, flag_index, 1 << (place.strip % 64));
            }
        }
        self.link_changes.clear();
        Ok(())
    }
}

#[inline(always)]
fn prepare_links<U: Update>(
    layout: &Layout,
    bands: &mut Bands<U>,
    places: &[Place],
    spare: &mut U::Spare,
) -> Result<()> {
    for &place in if U::HAS_LINKS { places } else { &[] } {
        U::prepare(&mut bands.links[bands.block_index(place)], layout, place, spare)?;
    }
    Ok(())
}

/// Leaves a link change with its band, or in the `outbox` if another worker has that.
#[inline(always)]
fn post<U: Update>(
    bands: &mut Bands<U>,
    outbox: &mut Vec<LinkChange>,
    change: LinkChange,
    parity: usize,
) -> Result<()> {
    let band = Place::of(change.row as usize, 0).band as usize;
    if bands.range().contains(&band) { bands.post(change, parity) } else { memory::push(outbox, change) }
}
