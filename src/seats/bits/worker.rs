//! Taking some block rows through several generations on one thread.
//!
//! A generation goes through the worklist a batch at a time: it [sweeps](super::sweep) the batch, and then attends to
//! the blocks that the sweep marked. At its end, it carries the changes along the links, and lists the blocks that
//! woke.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::Fallback;

use super::block::{Place, Plane};
use super::kernel::window::load;
use super::method::Links;
use super::schedule::awake::{Life, Worklist, positions};
use super::schedule::trapezoid::Trapezoid;
use super::sight::ends::{self, EndsAt, LinkChange, MOST_ENDS};
use super::sight::pool::Lease;
use super::sight::table;
use super::state::{Blocks, Context};
use super::sweep::{self, Borders, Outcomes};
use super::tuning::*;
use crate::Result;
use crate::memory::List;
use crate::simd::dispatch;
use crate::tiles::ones;

/// The seats of a block that differ in `generation` from two generations before.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct BlockChange {
    pub place: Place,
    pub generation: u64,
    pub seats: Plane,
}

/// What a worker found since it was last asked.
#[derive(Default)]
pub(crate) struct Findings {
    /// The last generation that changed anything, or 0.
    pub last_change: u64,
    /// For each generation of the time tile, its occupied seats minus those of two generations before.
    pub gains: Vec<i64>,
    pub log: List<BlockChange>,
    /// Link changes for blocks that another task owned.
    pub outbox: List<LinkChange>,
}

/// One task's lists. It is aligned so that two threads' workers share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Worker {
    pub awake: Worklist,
    pub findings: Findings,
    outcomes: Outcomes,
    /// The links of the seats that changed in the generation under way.
    link_changes: List<LinkChange>,
    spare: Vec<Lease>,
}

impl Worker {
    /// Computes a trapezoid, and returns the last generation that it computed. Given a `budget`, it stops early: once
    /// nothing changes, or it has made so many visits.
    pub(super) fn run(
        &mut self,
        context: &Context,
        blocks: &mut Blocks,
        trapezoid: Trapezoid,
        generations: Range<u64>,
        budget: Option<usize>,
    ) -> Result<u64> {
        let (shape, mut visits) = (context.layout.shape, 0);
        for generation in generations.clone() {
            let within = context.limit.block_rows(generation, shape.all_block_rows());
            let indices = shape.indices(&trapezoid.block_rows(generation, within));
            let due = positions(&self.awake.blocks, &indices);
            if due.is_empty() && (!trapezoid.grows() || self.awake.blocks.is_empty()) {
                // Nothing is left to change, so generations pass at no cost.
                return Ok((generations.end - 1).min(generation + IDLE_GENERATIONS));
            }
            visits += due.len();
            self.step(context, blocks, due, generation, (generation - generations.start) as usize)?;
            self.send_link_changes(context, blocks, &indices)?;
            self.awake.merge()?;
            if budget.is_some_and(|budget| visits >= budget || self.findings.last_change < generation) {
                return Ok(generation);
            }
            context.layout.setup.progress.check()?;
        }
        Ok(generations.end - 1)
    }

    /// Computes the blocks at the positions `due` of the worklist, in the `tick`th generation of a time tile.
    #[inline(always)]
    fn step(
        &mut self,
        context: &Context,
        blocks: &mut Blocks,
        due: Range<usize>,
        generation: u64,
        tick: usize,
    ) -> Result<()> {
        // The list is compacted as blocks leave it. Those from `unmoved` on have yet to move down by `left` places.
        let (mut unmoved, mut left) = (0, 0);
        for first in due.clone().step_by(BATCH) {
            let batch = first..due.end.min(first + BATCH);
            sweep::run(context, blocks, &self.awake.blocks[batch], generation as usize & 1, &mut self.outcomes);
            if self.outcomes.changed != 0 {
                self.findings.last_change = self.findings.last_change.max(generation);
                if !context.probe.is_idle() {
                    self.record(context, blocks, first, generation, tick)?;
                }
            }
            if self.outcomes.linked != 0 {
                self.list_link_changes(context, blocks, first, generation % 2 == 1)?;
            }
            if self.outcomes.notable != 0 {
                for position in ones(self.attend(context, blocks, first)?).map(|number| first + number) {
                    if left > 0 {
                        self.awake.blocks.copy_within(unmoved..position, unmoved - left);
                    }
                    (unmoved, left) = (position + 1, left + 1);
                }
            }
        }
        if left > 0 {
            let len = self.awake.blocks.len();
            self.awake.blocks.copy_within(unmoved.., unmoved - left);
            self.awake.blocks.truncate(len - left);
        }
        Ok(())
    }

    /// Attends to the notable blocks of the batch that begins at the position `first`. Returns a bit for each that
    /// leaves the worklist.
    #[inline(never)]
    fn attend(&mut self, context: &Context, blocks: &mut Blocks, first: usize) -> Result<u64> {
        // Decide which blocks leave before waking any, since a block that is woken from sleep joins the list anew.
        let mut leaving = 0;
        for number in ones(self.outcomes.notable) {
            let index = self.awake.blocks[first + number] as usize;
            let life = blocks.statuses[index - blocks.first].life;
            leaving |= u64::from(!life.is_listed()) << number;
            if life == Life::DROWSY {
                set_watch(context, blocks, index, true);
            } else if life == Life::CLOSED
                && let Some(lease) = blocks.leases.get_mut(index - blocks.first).filter(|lease| lease.is_some())
            {
                context.pool.give(&mut self.spare, std::mem::take(lease));
            }
        }
        for number in ones(self.outcomes.notable & self.outcomes.changed) {
            let index = self.awake.blocks[first + number] as usize;
            let status = &mut blocks.statuses[index - blocks.first];
            let reached = status.watched & directions_reached(context, &self.outcomes.changes[number]);
            status.watched ^= reached;
            for direction in ones(reached.into()) {
                self.wake(context, blocks, context.layout.shape.around(index)[direction % 8])?;
            }
        }
        Ok(leaving)
    }

    /// Keeps a block on the worklist for at least two more generations, unless it is closed.
    pub fn wake(&mut self, context: &Context, blocks: &mut Blocks, index: usize) -> Result<()> {
        let Some(status) = blocks.status(index).filter(|status| status.life != Life::CLOSED) else { return Ok(()) };
        let was_asleep = status.life == Life::ASLEEP;
        status.life = Life::awake(PATIENCE_AFTER_WAKING);
        set_watch(context, blocks, index, false);
        if was_asleep {
            self.awake.woken.push(index as u32)?;
            sweep::prefetch_around(context, blocks, index);
            self.lease_planes(context, blocks, index)?;
        }
        Ok(())
    }

    /// Finds a block's links, if the run keeps them in planes and the block has none yet. No far end is decided so far,
    /// or it would have woken the block.
    pub(super) fn lease_planes(&mut self, context: &Context, blocks: &mut Blocks, index: usize) -> Result<()> {
        let Some(held) = blocks.leases.get_mut(index - blocks.first).filter(|held| !held.is_some()) else {
            return Ok(());
        };
        let (mut lease, place) = (context.pool.take(&mut self.spare)?, context.layout.shape.place(index));
        if lease.planes_mut().is_some_and(|planes| planes.reset(&context.layout, place)) {
            *held = lease;
        } else {
            self.spare.push(lease);
        }
        Ok(())
    }

    /// Lists the links of the seats that changed in a batch. In a monotone run, a decided far end needs no news.
    #[inline(never)]
    fn list_link_changes(&mut self, context: &Context, blocks: &mut Blocks, first: usize, odd: bool) -> Result<()> {
        let Self { awake, outcomes, link_changes, .. } = self;
        let (batch, shape) = (&awake.blocks[first..], context.layout.shape);
        if context.method.links == Links::Table {
            for number in ones(outcomes.linked) {
                let (index, changes) = (batch[number] as usize, &outcomes.changes[number]);
                list_from_table(blocks.ends(context, index), shape.place(index), changes, odd, link_changes)?;
            }
            return Ok(());
        }
        dispatch!(context.layout.setup.level, simd => {
            // The loops over the ends are mispredicted. That costs less if their bounds are computed well before, so
            // they come first.
            let mut changed_ends = [EndsAt::NONE; BATCH];
            for number in ones(outcomes.linked).map(|number| number % BATCH) {
                let planes = blocks.leases[batch[number] as usize - blocks.first].planes();
                changed_ends[number] = EndsAt::new(simd, &planes.undecided, &outcomes.changes[number]);
            }
            for number in ones(outcomes.linked) {
                list_ends(changed_ends[number % BATCH], shape.place(batch[number] as usize), odd, link_changes)?;
            }
            Ok(())
        })
    }

    /// Lists all the links of some seats of a block.
    pub fn announce(
        &mut self,
        context: &Context,
        blocks: &mut Blocks,
        index: usize,
        seats: &Plane,
        odd: bool,
    ) -> Result<()> {
        let (layout, place) = (&*context.layout, context.layout.shape.place(index));
        match context.method.links {
            Links::None => Ok(()),
            Links::Planes => dispatch!(layout.setup.level, simd => {
                let ends = ends::find(simd, layout, place);
                list_ends(EndsAt::new(simd, &ends, seats), place, odd, &mut self.link_changes)
            }),
            Links::Table => list_from_table(blocks.ends(context, index), place, seats, odd, &mut self.link_changes),
        }
    }

    /// Follows the listed links, and tells their far ends. The blocks with the indices `computed` have been through the
    /// generation of those changes; any other may lag by one.
    #[inline(always)]
    pub fn send_link_changes(&mut self, context: &Context, blocks: &mut Blocks, computed: &Range<usize>) -> Result<()> {
        if self.link_changes.is_empty() {
            return Ok(());
        }
        let mut changes = std::mem::take(&mut self.link_changes);
        context.lines.follow(context.layout.setup, &mut changes);
        self.deliver(context, blocks, &changes, computed)?;
        changes.clear();
        self.link_changes = changes;
        Ok(())
    }

    /// Gives each link change to the block at its far end, and wakes that.
    #[inline(never)]
    pub(super) fn deliver(
        &mut self,
        context: &Context,
        blocks: &mut Blocks,
        changes: &[LinkChange],
        computed: &Range<usize>,
    ) -> Result<()> {
        let shape = context.layout.shape;
        dispatch!(context.layout.setup.level, {
            for &change in changes {
                let index = shape.index(change.place);
                match blocks.status(index).map(|status| status.life) {
                    Some(life) if life > Life::DROWSY => {}
                    Some(Life::CLOSED) => continue,
                    Some(_) => self.wake(context, blocks, index)?,
                    None => {
                        self.findings.outbox.push(change)?;
                        continue;
                    }
                }
                match blocks.leases.get_mut(index - blocks.first).and_then(Lease::planes_mut) {
                    Some(planes) => planes.note(change, !computed.contains(&index)),
                    None => table::note(blocks.ends(context, index), change),
                }
            }
            Ok(())
        })
    }

    /// Records what the probe asks for of the batch that begins at the position `first`.
    #[inline(never)]
    fn record(&mut self, context: &Context, blocks: &Blocks, first: usize, generation: u64, tick: usize) -> Result<()> {
        let (probe, mut gained) = (&context.probe, 0);
        dispatch!(context.layout.setup.level, {
            for number in ones(self.outcomes.changed) {
                let (index, seats) = (self.awake.blocks[first + number] as usize, self.outcomes.changes[number]);
                let place = context.layout.shape.place(index);
                let (block_row, block_col) = (place.block_row as usize, place.block_col as usize);
                if probe.counted.contains(&block_row) {
                    let occupied = &blocks.occupied[index - blocks.first][generation as usize & 1];
                    for (changed, occupied) in seats.iter().zip(occupied) {
                        gained += 2 * (changed & occupied).count_ones() as i32 - changed.count_ones() as i32;
                    }
                }
                let is_logged = probe.logged_rows.iter().any(|rows| rows.contains(&block_row));
                if is_logged && probe.logged_cols.contains(&block_col) {
                    self.findings.log.push(BlockChange { place, generation, seats })?;
                }
            }
            if gained != 0 {
                let gains = &mut self.findings.gains;
                gains.resize(gains.len().max(tick + 1), 0);
                gains[tick] += i64::from(gained);
            }
            Ok(())
        })
    }

    /// Whether a generation of this parity would change any block of `batch`. It computes them, and takes that back.
    pub(super) fn would_change(
        &mut self,
        context: &Context,
        blocks: &mut Blocks,
        batch: &[u32],
        parity: usize,
    ) -> bool {
        let slot = |number: usize| batch[number] as usize - blocks.first;
        let slots: Vec<_> = (0..batch.len()).map(|number| (slot(number), blocks.statuses[slot(number)])).collect();
        sweep::run(context, blocks, batch, parity, &mut self.outcomes);
        for ((slot, status), changes) in slots.into_iter().zip(&self.outcomes.changes) {
            sweep::flip(blocks.occupied, slot, parity, load(Fallback::new(), changes));
            blocks.statuses[slot] = status;
        }
        self.outcomes.changed != 0
    }
}

/// Tells the neighbors of a block whether to watch for it. Those that another task owns are skipped: a task owns all
/// the neighbors of the blocks that it computes.
#[inline(always)]
fn set_watch(context: &Context, blocks: &mut Blocks, index: usize, is_watched: bool) {
    for (direction, neighbor) in context.layout.shape.around(index).into_iter().enumerate() {
        if let Some(status) = blocks.status(neighbor) {
            let back = 1 << (7 - direction);
            status.watched = if is_watched { status.watched | back } else { status.watched & !back };
        }
    }
}

/// A bit for each direction in which the next block can see any of a block's `changes`.
#[inline(always)]
fn directions_reached(context: &Context, changes: &Plane) -> u8 {
    let borders = &Borders::of(context.method.links).0;
    let union =
        |direction: usize| changes.iter().zip(&borders[1 << direction]).fold(0, |all, (row, seen)| all | row & seen);
    let (top, bottom, all) = (union(1), union(6), changes.iter().fold(0, |all, row| all | row));
    let (left, right) = (borders[1 << 3][0], borders[1 << 4][0]);
    let seen = [top & left, top, top & right, all & left, all & right, bottom & left, bottom, bottom & right];
    seen.iter().rev().fold(0, |directions, &cells| 2 * directions + u8::from(cells != 0))
}

#[inline(always)]
fn list_ends(ends: EndsAt, place: Place, odd: bool, out: &mut List<LinkChange>) -> Result<()> {
    out.reserve(MOST_ENDS)?;
    let (room, mut len) = (&mut out.spare()[..MOST_ENDS], 0);
    ends.for_each(
        #[inline(always)]
        |view| {
            room[len % MOST_ENDS] = LinkChange { place, view, odd };
            len += 1;
        },
    );
    out.keep(len);
    Ok(())
}

/// Lists those of a block's `ends` whose seats are among `seats`.
#[inline(always)]
fn list_from_table(
    ends: &[table::End],
    place: Place,
    seats: &Plane,
    odd: bool,
    out: &mut List<LinkChange>,
) -> Result<()> {
    out.reserve(ends.len())?;
    let (room, mut len) = (out.spare(), 0);
    // Each end is written, and then kept or not. A branch would be mispredicted.
    for view in ends.iter().map(|end| end.view()) {
        room[len] = LinkChange { place, view, odd };
        len += (seats[view.lane()] >> view.bit() & 1) as usize;
    }
    out.keep(len);
    Ok(())
}
