//! What a block knows of the far ends of its links.
//!
//! A *link* is a line of sight that is longer than the kernel's reach. No table pairs the ends up. A seat that changes
//! follows its links across the floor, and the seat at each far end notes the change with its own block.

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u32x16, u64x8};

use super::kernel::{self, BLOCK_ROWS, Plane};
use super::layout::{Layout, Place};
use super::lines::{LinkChange, View};
use super::sweep::BATCH;
use crate::simd::dispatch_wide;
use crate::tiles::ones;
use crate::{Result, memory};

/// An end has floor for the kernel's reach before it, so a line through a block has few. This is more than all have.
const MOST_ENDS: usize = 1024;

/// A block in which some seats changed.
pub(super) struct Changed<'b, L> {
    pub place: Place,
    pub links: &'b L,
    pub seats: &'b Plane,
}

impl<L> Clone for Changed<'_, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Changed<'_, L> {}

/// The links of a block in a run from an empty start, in which each seat is decided once. They are as fast for a hundred
/// links as for one, and large, but a block needs them only while it lies on the rim.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct LinkPlanes {
    /// The seats that had any link when these were made.
    pub linked: Plane,
    /// The seats that see a seat fill for good at a far end, and so must empty for good.
    pub evicted: Plane,
    /// For each direction, the seats that have a link to an undecided seat.
    pub undecided: [Plane; 8],
}

impl LinkPlanes {
    /// Those of a block without links.
    pub const NONE: Self = Self { linked: [0; BLOCK_ROWS], evicted: [0; BLOCK_ROWS], undecided: [[0; BLOCK_ROWS]; 8] };

    /// Finds the links of the block at `place`, none of whose far ends is decided yet. Returns whether it has any.
    #[inline(never)]
    pub fn reset(&mut self, layout: &Layout, place: Place) -> bool {
        layout.link_ends(place, &mut self.undecided);
        dispatch_wide!(layout.level, simd => {
            let mut linked = u32x16::splat(simd, 0);
            for plane in &self.undecided {
                linked |= kernel::load(simd, plane);
            }
            kernel::store(linked, &mut self.linked);
            self.evicted = [0; BLOCK_ROWS];
            !kernel::is_empty(linked)
        })
    }

    /// Seats fill for good in even generations, and empty for good in odd ones.
    #[inline(always)]
    pub fn note(&mut self, change: LinkChange) {
        let LinkChange { view, odd, .. } = change;
        self.undecided[view.direction()][view.lane()] &= !(1 << view.bit());
        self.evicted[view.lane()] |= u32::from(!odd) << view.bit();
    }

    /// Lists the links of the seats that changed, unless the far end is decided already.
    #[inline(never)]
    pub fn list(level: Level, blocks: &[Changed<Self>], odd: bool, out: &mut Vec<LinkChange>) -> Result<()> {
        dispatch_wide!(level, simd => {
            // The loops over the ends are mispredicted, which costs less when their bounds are known long before.
            let mut occupied = [0; BATCH];
            for number in 0..blocks.len().min(BATCH) {
                occupied[number] = pairs_with_ends(simd, &blocks[number].links.undecided, blocks[number].seats);
            }
            for number in 0..blocks.len().min(BATCH) {
                let Changed { place, links, seats } = blocks[number];
                memory::reserve(out, MOST_ENDS)?;
                for_each_end(occupied[number], &links.undecided, seats, #[inline(always)] |view| out.push(LinkChange { place, view, odd }));
            }
            Ok(())
        })
    }
}

/// For each direction and each pair of lanes, a bit that tells whether `planes` has an end whose seat is among `seats`.
#[inline(always)]
fn pairs_with_ends<S: Simd>(simd: S, planes: &[Plane; 8], seats: &Plane) -> u64 {
    let (mut pairs, seats) = ([0; 8], kernel::load(simd, seats));
    for direction in 0..8 {
        let ends: u64x8<S> = (seats & kernel::load(simd, &planes[direction])).bitcast();
        pairs[direction] = !ends.simd_eq(0).to_bitmask() as u8;
    }
    u64::from_le_bytes(pairs)
}

/// The two lanes of `plane` that one of the [`pairs_with_ends`] stands for.
#[inline(always)]
fn pair_word(plane: &Plane, pair: usize) -> u64 {
    u64::from(plane[2 * (pair % 8)]) | u64::from(plane[2 * (pair % 8) + 1]) << 32
}

/// Visits the ends in these [`pairs_with_ends`]. Most pairs have only one, so the others come afterwards.
#[inline(always)]
fn for_each_end(pairs: u64, planes: &[Plane; 8], seats: &Plane, mut visit: impl FnMut(View)) {
    let ends = |pair: usize| pair_word(&planes[pair / 8 % 8], pair) & pair_word(seats, pair);
    let mut crowded = 0;
    for pair in ones(pairs) {
        let ends = ends(pair);
        visit(View(64 * pair as u16 + ends.trailing_zeros() as u16));
        crowded |= u64::from(ends & ends.wrapping_sub(1) != 0) << pair;
    }
    for pair in ones(crowded) {
        let ends = ends(pair);
        for bit in ones(ends & ends.wrapping_sub(1)) {
            visit(View((64 * pair + bit) as u16));
        }
    }
}

/// The links of a block in a run from any start. There every block is at work at once, so these are small.
#[derive(Zeroable)]
pub(super) struct LinkEnds {
    /// Whether they have been [found](Self::find).
    pub is_found: bool,
    /// How many of `few` are in use.
    len: u8,
    /// On a grid as dense as the puzzle's, nine blocks in ten need no more.
    few: [LinkEnd; 3],
    /// All the ends, if they are more.
    many: Option<Box<[LinkEnd]>>,
}

impl LinkEnds {
    /// Finds the ends of the block at `place`, with no far seat occupied.
    #[inline(never)]
    pub fn find(&mut self, layout: &Layout, place: Place) -> Result<()> {
        let mut planes = [Plane::default(); 8];
        layout.link_ends(place, &mut planes);
        dispatch_wide!(layout.level, simd => {
            let pairs = pairs_with_ends(simd, &planes, &[!0; BLOCK_ROWS]);
            let ends = |pair: usize| pair_word(&planes[pair / 8 % 8], pair);
            let count = ones(pairs).map(|pair| ends(pair).count_ones() as usize).sum();
            if count > self.few.len() {
                self.many = Some(memory::zeroed_vec(count)?.into_boxed_slice());
            } else {
                self.len = count as u8;
            }
            self.is_found = true;
            let (all, mut index) = (self.all_mut(), 0);
            for pair in ones(pairs) {
                for bit in ones(ends(pair)) {
                    all[index].view = View((64 * pair + bit) as u16);
                    index += 1;
                }
            }
            Ok(())
        })
    }

    /// Sorted by their views.
    #[inline(always)]
    pub fn all(&self) -> &[LinkEnd] {
        debug_assert!(self.is_found);
        self.many.as_deref().unwrap_or(&self.few[..self.len.into()])
    }

    #[inline(always)]
    fn all_mut(&mut self) -> &mut [LinkEnd] {
        self.many.as_deref_mut().unwrap_or(&mut self.few[..self.len.into()])
    }

    #[inline(always)]
    pub fn note(&mut self, change: LinkChange) {
        let ends = self.all_mut();
        let index = ends.partition_point(|end| end.view < change.view);
        debug_assert!(ends[index].view == change.view);
        ends[index].occupied[usize::from(change.odd)] ^= true;
    }

    /// Lists the links of the seats that changed.
    #[inline(always)]
    pub fn list(&self, changes: &Plane, place: Place, odd: bool, out: &mut Vec<LinkChange>) -> Result<()> {
        memory::reserve(out, self.all().len())?;
        for &LinkEnd { view, .. } in self.all() {
            // A branch would be mispredicted.
            let len = out.len() + (changes[view.lane()] >> view.bit() & 1) as usize;
            out.push(LinkChange { place, view, odd });
            out.truncate(len);
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct LinkEnd {
    view: View,
    /// Whether the far seat is occupied in the even and in the odd generation.
    occupied: [bool; 2],
}

impl LinkEnd {
    /// The end's seat if the far one is occupied in a generation of this parity, or else nothing.
    #[inline(always)]
    pub fn seeing<S: Simd>(self, simd: S, odd: bool) -> u32x16<S> {
        let word = u32::from(self.occupied[usize::from(odd)]);
        static ONE_LANE: [u32; 2 * BLOCK_ROWS] = {
            let mut words = [0; 2 * BLOCK_ROWS];
            words[BLOCK_ROWS] = !0;
            words
        };
        u32x16::from_slice(simd, &ONE_LANE[BLOCK_ROWS - self.view.lane()..][..BLOCK_ROWS]) & word << self.view.bit()
    }
}
