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
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Result, memory};

/// An end has floor for the kernel's reach before it, so a line through a block has few. This is more than all have.
const MOST_ENDS: usize = 1024;

/// Set in the first word of [`LinkPlanes::linked`], whose halo is free, if a seat has several links.
const CROWDED: u32 = 1;
/// On a grid as dense as the puzzle's, only one block in thirty has more ends.
pub(super) const FEW: usize = 4;

/// A block in which some seats changed.
pub(super) struct Changed<'b, L> {
    pub place: Place,
    pub links: &'b L,
    pub seats: &'b Plane,
}

/// The links of a block in a run from an empty start, in which each seat is decided once. They are as fast for a hundred
/// links as for one, and large, but a block needs them only while it lies on the rim.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct LinkPlanes {
    /// The seats that have a link to an undecided seat. Or else the block is [crowded](Self::is_crowded), and they are
    /// all that ever had one.
    pub linked: Plane,
    /// The seats that see a seat fill for good at a far end, and so must empty for good.
    pub evicted: Plane,
    /// For each direction, the seats that have a link to an undecided seat.
    pub undecided: [Plane; 8],
}

impl LinkPlanes {
    /// Those of a block without links.
    pub const NONE: Self = Self { linked: [0; BLOCK_ROWS], evicted: [0; BLOCK_ROWS], undecided: [[0; BLOCK_ROWS]; 8] };

    /// If not, `linked` is enough for counting, and `undecided` need not be in the cache.
    #[inline(always)]
    pub fn is_crowded(&self) -> bool {
        self.linked[0] & CROWDED != 0
    }

    /// Finds the links of the block at `place`, none of whose far ends is decided yet. Returns whether it has any.
    #[inline(never)]
    pub fn reset(&mut self, layout: &Layout, place: Place) -> bool {
        dispatch!(layout.level, simd => {
            layout.link_ends(simd, place, &mut self.undecided);
            let [linked, twice] = linked_once_and_twice(simd, &self.undecided);
            kernel::store(linked, &mut self.linked);
            self.linked[0] |= if kernel::is_empty(twice) { 0 } else { CROWDED };
            self.evicted = [0; BLOCK_ROWS];
            !kernel::is_empty(linked)
        })
    }

    /// Seats fill for good in even generations, and empty for good in odd ones.
    #[inline(always)]
    pub fn note(&mut self, change: LinkChange) {
        let LinkChange { view, odd, .. } = change;
        self.undecided[view.direction()][view.lane()] &= !(1 << view.bit());
        self.linked[view.lane()] &= !(u32::from(!self.is_crowded()) << view.bit());
        self.evicted[view.lane()] |= u32::from(!odd) << view.bit();
    }

    /// Lists the links of the seats that changed, unless the far end is decided already.
    #[inline(never)]
    pub fn list<'b>(
        level: Level,
        blocks: impl Iterator<Item = Changed<'b, Self>> + Clone,
        odd: bool,
        out: &mut Vec<LinkChange>,
    ) -> Result<()> {
        dispatch!(level, simd => {
            // The loops over the ends are mispredicted, which costs less when their bounds are known long before.
            let mut occupied = [0; BATCH];
            for (number, block) in blocks.clone().enumerate() {
                occupied[number % BATCH] = pairs_with_ends(simd, &block.links.undecided, block.seats);
            }
            for (number, Changed { place, links, seats }) in blocks.enumerate() {
                memory::reserve(out, MOST_ENDS)?;
                for_each_end(occupied[number % BATCH], &links.undecided, seats, #[inline(always)] |view| out.push(LinkChange { place, view, odd }));
            }
            Ok(())
        })
    }
}

/// The seats with an end in at least one of the `planes`, and in at least two.
#[inline(always)]
fn linked_once_and_twice<S: Simd>(simd: S, planes: &[Plane; 8]) -> [u32x16<S>; 2] {
    let [mut once, mut twice] = [u32x16::splat(simd, 0); 2];
    for plane in planes {
        twice |= once & kernel::load(simd, plane);
        once |= kernel::load(simd, plane);
    }
    [once, twice]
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
    /// The ends, if they fit and no seat has two, padded with zeros. Going through all of these takes no branch.
    few: [LinkEnd; FEW],
    /// The ends otherwise, sorted by their views.
    many: Option<Box<[LinkEnd]>>,
}

impl LinkEnds {
    /// Finds the ends of the block at `place`, with no far seat occupied.
    #[inline(never)]
    pub fn find(&mut self, layout: &Layout, place: Place) -> Result<()> {
        dispatch!(layout.level, simd => {
            let mut planes = [Plane::default(); 8];
            layout.link_ends(simd, place, &mut planes);
            let pairs = pairs_with_ends(simd, &planes, &[!0; BLOCK_ROWS]);
            let ends = |pair: usize| pair_word(&planes[pair / 8 % 8], pair);
            let count: usize = ones(pairs).map(|pair| ends(pair).count_ones() as usize).sum();
            let fit = count <= FEW && kernel::is_empty(linked_once_and_twice(simd, &planes)[1]);
            let mut many = if fit { None } else { Some(memory::zeroed_vec(count)?.into_boxed_slice()) };
            let (all, mut index) = (many.as_deref_mut().unwrap_or(&mut self.few), 0);
            for pair in ones(pairs) {
                for bit in ones(ends(pair)) {
                    all[index] = LinkEnd((64 * pair + bit) as u16);
                    index += 1;
                }
            }
            (self.many, self.is_found) = (many, true);
            Ok(())
        })
    }

    #[inline(always)]
    pub fn has_any(&self) -> bool {
        (self.few[0].0 != 0) | self.many.is_some()
    }

    #[inline(always)]
    pub fn many(&self) -> &[LinkEnd] {
        debug_assert!(self.is_found);
        self.many.as_deref().unwrap_or_default()
    }

    /// What each of the few ends is [seeing](LinkEnd::seeing).
    #[inline(always)]
    pub fn few_seeing(&self, odd: bool) -> [&'static Plane; FEW] {
        let [a, b, c, d] = self.few;
        [a.seeing(odd), b.seeing(odd), c.seeing(odd), d.seeing(odd)]
    }

    #[inline(always)]
    pub fn note(&mut self, change: LinkChange) {
        let flag = LinkEnd::occupied(change.odd);
        for end in &mut self.few {
            end.0 ^= if end.view() == change.view { flag } else { 0 };
        }
        if let Some(ends) = &mut self.many {
            let index = ends.partition_point(|end| end.view() < change.view);
            debug_assert!(ends[index].view() == change.view);
            ends[index].0 ^= flag;
        }
    }

    /// Lists the links of the seats that changed.
    #[inline(always)]
    pub fn list(&self, changes: &Plane, place: Place, odd: bool, out: &mut Vec<LinkChange>) -> Result<()> {
        memory::reserve(out, FEW + self.many().len())?;
        let has_changed = |view: View| (changes[view.lane()] >> view.bit() & 1) as usize;
        // Each end is written, and kept if its seat has changed. A branch would be mispredicted.
        let (first, mut kept) = (out.len(), 0);
        out.resize(first + FEW, LinkChange { place, view: View(0), odd });
        let few = &mut out[first..first + FEW];
        for end in self.few {
            few[kept % FEW].view = end.view();
            kept += has_changed(end.view());
        }
        out.truncate(first + kept);
        for view in self.many().iter().map(|end| end.view()) {
            let len = out.len() + has_changed(view);
            out.push(LinkChange { place, view, odd });
            out.truncate(len);
        }
        Ok(())
    }
}

/// A [`View`], and above it two bits that tell whether the far seat is occupied in the even and in the odd generation.
/// Zero is the view of a cell in the halo, which never changes.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct LinkEnd(u16);

impl LinkEnd {
    const VIEW_BITS: u32 = 12;

    #[inline(always)]
    fn occupied(odd: bool) -> u16 {
        1 << Self::VIEW_BITS << u32::from(odd)
    }

    #[inline(always)]
    fn view(self) -> View {
        View(self.0 % (1 << Self::VIEW_BITS))
    }

    /// The end's seat, if the far one is occupied in a generation of this parity. Or else only a cell of the halo.
    #[inline(always)]
    pub fn seeing(self, odd: bool) -> &'static Plane {
        /// A plane's length of these words has one bit set, and which depends on where it begins.
        static ONE_CELL: [u32; 33 * BLOCK_ROWS] = {
            let (mut words, mut bit) = ([0; 33 * BLOCK_ROWS], 0);
            while bit < 32 {
                words[bit * BLOCK_ROWS + BLOCK_ROWS - 1] = 1 << bit;
                bit += 1;
            }
            words
        };
        let first = self.view().bit() * BLOCK_ROWS + (BLOCK_ROWS - 1 - self.view().lane());
        let first = std::hint::select_unpredictable(self.0 & Self::occupied(odd) != 0, first, 0);
        ONE_CELL[first..].first_chunk().expect("a plane's length follows the last bit")
    }
}
