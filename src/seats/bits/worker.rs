//! Taking some bands through several generations on one thread: a worklist of the blocks near a change.

use std::ops::Range;

use super::bands::Bands;
use super::due::DueList;
use super::kernel::{self, Plane};
use super::layout::{Layout, Place};
use super::lines::{Lines, LinkChange};
use super::links::Changed;
use super::sweep::{BATCH, Outcomes, Sweep};
use super::trapezoid::{Slices, Trapezoid};
use super::update::Update;
use crate::simd::dispatch;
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
        for number in ones(outcomes.changed()) {
            let (place, seats) = (places[number], outcomes.changes[number]);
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
    /// Computes one trapezoid, whose work it finds in `bands`, and leaves there the work that follows from it. Returns
    /// the load of all its generations.
    pub fn run_trapezoid(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        shape: Trapezoid,
        slices: Slices,
        generations: Range<u64>,
    ) -> Result<u64> {
        let mut load = 0;
        for slice in slices.of(bands.range(), generations.end - generations.start) {
            // Its bands in the last generation of each parity.
            let mut earlier = [0..0, 0..0];
            for (index, generation) in (0..).zip(generations.clone()) {
                let within = context.limit.bands(generation, context.layout.shape.all_bands());
                let range = overlap(&shape.bands(generation, within), &slice(index));
                // A band has work waiting for the generation in which it joins, and for the one after.
                let collected = overlap(&range, &std::mem::replace(&mut earlier[index as usize & 1], range.clone()));
                self.collect(bands, range.start..collected.start, generation)?;
                self.collect(bands, collected.end..range.end, generation)?;
                if self.due.is_empty() && self.link_changes.is_empty() {
                    continue;
                }
                self.step(context, bands, range, generation..generation + 1, index as usize)?;
                load += self.load;
                context.layout.watch.check()?;
            }
            self.hand_back(context, bands, generations.end)?;
        }
        Ok(load)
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
        let (mut next, mut spent) = (generations.start, 0);
        while next < generations.end && spent < budget {
            let range = context.limit.bands(next, context.layout.shape.all_bands());
            // Only the last of several generations in one step would be recorded, or checked against the limit.
            let most = if context.probe.is_idle() && context.limit.is_upright() { budget } else { 1 };
            let end = generations.end.min(next + most);
            let done = self.step(context, bands, range, next..end, (next - generations.start) as usize)?;
            (next, spent) = (next + done, spent + done * self.load);
            if self.findings.last_change + 1 != next {
                break;
            }
        }
        Ok(next - generations.start)
    }

    /// Takes over the work that waits in `range` for `generation`.
    pub fn collect(&mut self, bands: &mut Bands<U>, range: Range<usize>, generation: u64) -> Result<()> {
        let parity = generation as usize & 1;
        for band in range {
            let waiting = &mut bands.waiting[band - bands.first][parity];
            if waiting.words | waiting.load == 0 {
                continue;
            }
            let words = std::mem::take(waiting).words;
            self.due.collect(bands.flag_indices(band), words)?;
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
        dispatch!(context.layout.level, self.due.park(bands, parity));
        for change in self.link_changes.drain(..) {
            post(bands, &mut self.findings.outbox, change, parity)?;
        }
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
            let due = flags.due[parity] & flags.open;
            if due == 0 || !range.contains(&(first.band as usize)) {
                continue;
            }
            places.clear();
            places.extend(ones(due).map(|bit| Place { strip: first.strip + bit as u32, ..first }));
            for &place in &places {
                U::prepare(&mut bands.links[bands.block_index(place)], layout, place, &mut self.spare)?;
            }
            places.resize(BATCH, first);
            sweep.run(bands, &places, due.count_ones() as usize, 1, &mut self.outcomes);
            if self.outcomes.changed() != 0 {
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
        let links = &*links;
        U::list(
            layout.level,
            std::iter::once_with(|| Changed { place, links, seats: changes }),
            parity == 1,
            &mut self.link_changes,
        )
    }

    /// Follows the links that were [announced](Self::announce), and leaves the changes for `generation`.
    pub fn finish_announcing(&mut self, context: &Context, bands: &mut Bands<U>, generation: u64) -> Result<()> {
        context.lines.follow(context.layout, &mut self.link_changes, 0);
        self.hand_back(context, bands, generation)
    }

    /// Computes the first of `generations`, the `index`th of its stretch, in `range`. While a few blocks concern only
    /// themselves, it goes on to the others. Returns how many it computed.
    #[inline(never)]
    fn step(
        &mut self,
        context: &Context,
        bands: &mut Bands<U>,
        range: Range<usize>,
        generations: Range<u64>,
        index: usize,
    ) -> Result<u64> {
        let (layout, link_changes) = (context.layout, self.link_changes.len());
        let sweep =
            Sweep { layout, tolerance: context.tolerance, parity: generations.start as usize & 1, commits: true };
        if U::HAS_LINKS && link_changes > 0 {
            self.note_link_changes(layout, bands, &range, sweep.parity)?;
        }
        dispatch!(layout.level, {
            let prepare = |links: &mut _, place| U::prepare(links, layout, place, &mut self.spare);
            let count = self.due.take_blocks(bands, &range, sweep.parity, prepare, &layout.seats)?;
            self.load = (count + link_changes) as u64;

            let (most, mut done) = (if count <= BATCH { generations.end - generations.start } else { 1 }, 1);
            let mut followed = 0;
            for batch in 0..count.div_ceil(BATCH) {
                let places = self.due.blocks(batch * BATCH);
                done = sweep.run(bands, places, BATCH.min(count - batch * BATCH), most, &mut self.outcomes);
                let generation = generations.start + done - 1;
                let parity = generation as usize & 1;
                if self.outcomes.changed() != 0 || done > 1 {
                    let last_change = generation - u64::from(self.outcomes.changed() == 0);
                    self.findings.last_change = self.findings.last_change.max(last_change);
                }
                if !context.probe.is_idle() {
                    self.findings.record(context, bands, places, &self.outcomes, generation, index)?;
                }
                if U::HAS_LINKS && self.outcomes.linked != 0 {
                    let blocks = ones(self.outcomes.linked).map(|number| {
                        let place = places[number];
                        Changed {
                            place,
                            links: &bands.links[bands.block_index(place)],
                            seats: &self.outcomes.changes[number],
                        }
                    });
                    U::list(layout.level, blocks, parity == 1, &mut self.link_changes)?;
                    if matches!(context.lines, Lines::Walked) {
                        context.lines.follow(layout, &mut self.link_changes, followed);
                        followed = self.link_changes.len();
                    }
                }
                for number in ones(self.outcomes.decided) {
                    let place = places[number];
                    bands.flags[bands.flag_index(place)].open &= !(1 << (place.strip % 64));
                    U::release(&mut bands.links[bands.block_index(place)], &mut self.spare);
                }
                // After generation 1, the run calls `wake_all` instead.
                if generation > 1 {
                    self.due.wake_around(bands, batch * BATCH, &self.outcomes, parity ^ 1)?;
                }
            }
            if U::HAS_LINKS && followed < self.link_changes.len() {
                context.lines.follow(layout, &mut self.link_changes, followed);
            }
            Ok(done)
        })
    }

    /// Gives each link change to its block and wakes that, or leaves it with its band if that is not in `range`.
    #[inline(never)]
    fn note_link_changes(
        &mut self,
        layout: &Layout,
        bands: &mut Bands<U>,
        range: &Range<usize>,
        parity: usize,
    ) -> Result<()> {
        dispatch!(layout.level, {
            // The blocks of a batch are all found before any is written to, so that their cache misses overlap.
            let (mut targets, mut flags) = ([(0, 0); BATCH], [(0, 0); BATCH]);
            for changes in self.link_changes.chunks(BATCH) {
                let mut count = 0;
                for (number, &change) in changes.iter().enumerate() {
                    let place = change.place;
                    if !range.contains(&(place.band as usize)) {
                        post(bands, &mut self.findings.outbox, change, parity)?;
                    } else if bands.is_open(place) {
                        let index = bands.block_index(place);
                        U::prepare(&mut bands.links[index], layout, place, &mut self.spare)?;
                        U::prefetch_for_note(&bands.links[index], change);
                        targets[count % BATCH] = (index as u32, number as u32);
                        flags[count % BATCH] = (bands.flag_index(place) as u32, place.strip % 64);
                        count += 1;
                    }
                }
                for &(index, number) in &targets[..count] {
                    U::note(&mut bands.links[index as usize], changes[number as usize]);
                }
                self.due.wake(bands.flags, &flags[..count], parity)?;
            }
            self.link_changes.clear();
            Ok(())
        })
    }
}

/// The part of `range` that lies in `other`. If that is empty, it still lies in `range`.
fn overlap(range: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    other.start.clamp(range.start, range.end)..other.end.clamp(range.start, range.end)
}

/// Leaves a link change with its band, or in the `outbox` if another worker has that.
#[inline(always)]
fn post<U: Update>(
    bands: &mut Bands<U>,
    outbox: &mut Vec<LinkChange>,
    change: LinkChange,
    parity: usize,
) -> Result<()> {
    if bands.range().contains(&(change.place.band as usize)) {
        bands.post(change, parity)
    } else {
        memory::push(outbox, change)
    }
}
