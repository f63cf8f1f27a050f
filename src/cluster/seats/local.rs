//! A run on one rank's band and halos, between two exchanges. Nothing here sends a message.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Fallback;

use super::partition::Partition;
use crate::Result;
use crate::memory::List;
use crate::seats::automaton::{Automaton, Census, Steps, in_pool};
use crate::seats::bits::block::{Place, Plane};
use crate::seats::bits::kernel::window::load;
use crate::seats::bits::run::BitsRun;
use crate::seats::bits::schedule::awake::{Life, positions};
use crate::seats::bits::schedule::trapezoid::Trapezoid;
use crate::seats::bits::sweep::flip;

/// A block as it is sent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SentBlock {
    /// In the whole grid, from 0.
    pub block_row: u32,
    block_col: u32,
    occupied: [Plane; 2],
}

pub(super) struct LocalRun<'a> {
    pub bits: BitsRun<'a>,
    /// The generations that the own block rows can go ahead without an exchange.
    pub lookahead: u64,
    /// The first block row that the rank holds, in the whole grid.
    first: usize,
    /// The rank's band. Like `private`, it is in the block rows of `bits`, which count from 1.
    own: Range<usize>,
    /// The block rows that no other rank holds.
    private: Range<usize>,
    has_rank_above: bool,
    has_rank_below: bool,
    /// Where the rows that can be computed begin and end, on each side where the grid goes on.
    top: Option<usize>,
    bottom: Option<usize>,
    slope: usize,
    changed: List<u32>,
}

impl<'a> LocalRun<'a> {
    /// `bits` is new. Under its rule, a change travels at most `slope` block rows in a generation.
    pub fn new(mut bits: BitsRun<'a>, partition: Partition, rank: usize, slope: usize) -> Self {
        let (own, held, halo) = (partition.own(rank), partition.held(rank), partition.halo());
        let (has_rank_above, has_rank_below) = (rank > 0, rank + 1 < partition.ranks);
        let own = own.start - held.start + 1..own.end - held.start + 1;
        let top = (held.start > 0).then(|| 1 + slope);
        let bottom = (held.end < partition.block_rows()).then(|| held.len() + 1 - slope);

        let probe = &mut bits.context.probe;
        if !probe.counted.is_empty() {
            probe.counted = own.clone();
        }
        if partition.ranks > 1 {
            let upper = own.start..own.end.min(own.start + halo);
            let lower = own.start.max(own.end.saturating_sub(halo))..own.end;
            (probe.logged_rows, probe.logged_cols) = ([upper, lower], 0..usize::MAX);
        }
        bits.slope = Some(slope);
        let (lookahead, changed) = ((halo / slope) as u64, List::default());
        let private = own.start + halo..own.end.saturating_sub(halo);
        let mut run = Self {
            bits,
            lookahead,
            first: held.start,
            own,
            private,
            has_rank_above,
            has_rank_below,
            top,
            bottom,
            slope,
            changed,
        };
        run.reset_limit();
        run.close_outermost();
        run
    }

    /// Starts a new trapezoid at the next generation. The halos must be up to date by then.
    fn reset_limit(&mut self) {
        self.bits.context.limit = Trapezoid::shrinking(self.bits.newest + 1, self.top, self.bottom, self.slope);
    }

    /// Closes the outermost block rows of the halos. Not all their neighbors are held, so they are copied and never
    /// computed.
    fn close_outermost(&mut self) {
        let BitsRun { context, state, lead, newest, .. } = &mut self.bits;
        let shape = context.layout.shape;
        let computed = shape.indices(&context.limit.block_rows(*newest + 1, shape.all_block_rows()));
        for index in (0..computed.start).chain(computed.end..shape.blocks()) {
            state.statuses[index].life = Life::CLOSED;
        }
        let kept = positions(&lead.awake.blocks, &computed);
        lead.awake.blocks.copy_within(kept.clone(), 0);
        lead.awake.blocks.truncate(kept.len());
    }

    /// The generations that must pass before anything can change here in a block row that two ranks hold.
    pub fn clearance(&self) -> u64 {
        let (awake, shape) = (&self.bits.lead.awake.blocks, self.bits.context.layout.shape);
        let Some((&first, &last)) = awake.first().zip(awake.last()) else { return u64::MAX };
        let block_row = |index: u32| shape.place(index as usize).block_row as usize;
        let above = block_row(first).saturating_sub(self.private.start);
        let below = self.private.end.saturating_sub(block_row(last) + 1);
        let gaps = [self.has_rank_above.then_some(above), self.has_rank_below.then_some(below)];
        gaps.into_iter().flatten().min().map_or(u64::MAX, |gap| (gap / self.slope) as u64)
    }

    /// Computes so many `generations`, and adds what it finds to `steps`. The first `clear` of them are within every
    /// rank's [clearance](Self::clearance), so the halos stay up to date. The rest must be within the lookahead.
    pub fn compute(&mut self, generations: u64, clear: u64, steps: &mut Steps) -> Result<()> {
        let clear = clear.min(generations);
        self.bits.context.limit = Trapezoid::UNBOUNDED;
        self.advance(clear, steps)?;
        self.reset_limit();
        self.advance(generations - clear, steps)
    }

    fn advance(&mut self, generations: u64, steps: &mut Steps) -> Result<()> {
        let (end, bits) = (self.bits.newest + generations, &mut self.bits);
        let threads = if bits.may_cut(generations) { bits.context.layout.setup.threads } else { 1 };
        in_pool(threads, || {
            while bits.newest < end {
                let Steps { last_change, gains } = bits.advance(end - bits.newest)?;
                steps.last_change = steps.last_change.max(last_change);
                steps.gains.extend(gains);
            }
            Ok(())
        })
    }

    /// The blocks that have changed since the last call and that other ranks may hold, from the top down.
    pub fn list_changed(&mut self, blocks: &mut List<SentBlock>) -> Result<()> {
        let (shape, mut listed) = (self.bits.context.layout.shape, Ok(()));
        self.changed.clear();
        self.bits.drain_log(|change| {
            if listed.is_ok() {
                listed = self.changed.push(shape.index(change.place) as u32);
            }
        });
        listed?;
        self.changed.sort_unstable();
        for same in self.changed.chunk_by(u32::eq) {
            let place = shape.place(same[0] as usize);
            let block_row = place.block_row - 1 + self.first as u32;
            blocks.push(SentBlock { block_row, block_col: place.block_col, occupied: self.bits.occupied(place) })?;
        }
        Ok(())
    }

    /// Brings the halos up to date, given every block of theirs that has changed since the last call.
    pub fn catch_up<'b>(&mut self, sent: impl Iterator<Item = &'b SentBlock>) -> Result<()> {
        self.reset_limit();
        let shape = self.bits.context.layout.shape;
        for &SentBlock { block_row, block_col, occupied } in sent {
            let place = Place { block_row: block_row - self.first as u32 + 1, block_col };
            let (index, old) = (shape.index(place), self.bits.occupied(place));
            let BitsRun { context, state, lead, .. } = &mut self.bits;
            for parity in (0..2).filter(|&parity| old[parity] != occupied[parity]) {
                let changes = std::array::from_fn(|lane| old[parity][lane] ^ occupied[parity][lane]);
                flip(&mut state.occupied, index, parity, load(Fallback::new(), &changes));
                lead.announce(context, &mut state.all(), index, &changes, parity == 1)?;
            }
            // It may have changed and changed back, so its neighbors are woken in any case.
            for index in shape.around(index).into_iter().chain([index]) {
                lead.wake(context, &mut state.all(), index)?;
            }
        }
        let BitsRun { context, state, lead, .. } = &mut self.bits;
        lead.send_link_changes(context, &mut state.all(), &(0..shape.blocks()))?;
        lead.awake.merge()
    }

    /// The seats of the rank's own band.
    pub fn census(&self) -> Census {
        self.bits.census_of(&self.own)
    }
}
