//! What a block knows of the far ends of its links.
//!
//! A *link* is a line of sight that is longer than the kernel's reach. No table pairs the ends up. A seat that changes
//! follows its links across the floor, and the seat at each far end notes the change with its own block.

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u32x16, u64x8};

use super::kernel::{self, BLOCK_COLS, BLOCK_ROWS, Plane, REACH, dispatch};
use super::layout::{Layout, Place};
use super::lines::LinkChange;
use crate::{Result, memory};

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
    /// Finds the links of the block at `place`, none of whose far ends is decided yet.
    #[inline(never)]
    pub fn reset(&mut self, layout: &Layout, place: Place) {
        layout.link_ends(place, &mut self.undecided);
        let (mut linked, planes) = ([0; BLOCK_ROWS], &self.undecided);
        for plane in planes {
            for lane in 0..BLOCK_ROWS {
                linked[lane] |= plane[lane];
            }
        }
        (self.linked, self.evicted) = (linked, [0; BLOCK_ROWS]);
    }

    /// Seats fill for good in even generations, and empty for good in odd ones.
    #[inline(always)]
    pub fn note(&mut self, change: LinkChange) {
        let (lane, bit) = locate(change);
        self.undecided[usize::from(change.direction) & 7][lane] &= !(1 << bit);
        self.evicted[lane] |= u32::from(!change.odd) << bit;
    }

    /// Lists the links of the seats that changed, unless the far end is decided already.
    #[inline(never)]
    pub fn list(
        &self,
        level: Level,
        changes: &Plane,
        place: Place,
        odd: bool,
        out: &mut Vec<LinkChange>,
    ) -> Result<()> {
        dispatch!(level, simd => {
            let mut ends = EndSet::new(simd, &self.undecided, changes);
            while let Some(key) = ends.pop() {
                memory::push(out, change_at(place, key, odd))?;
            }
            Ok(())
        })
    }
}

/// Some ends of a block, to be taken in the order of their keys: `direction << 9 | lane << 5 | bit`.
///
/// One loop takes all the directions and lanes, two lanes to a word, so that only its end is mispredicted.
struct EndSet {
    words: [[u64; 8]; 8],
    nonzero: u64,
}

impl EndSet {
    /// The ends in `planes` whose seats are among `seats`.
    #[inline(always)]
    fn new<S: Simd>(simd: S, planes: &[Plane; 8], seats: &Plane) -> Self {
        let (mut words, mut nonzero, seats) = ([[0; 8]; 8], 0, kernel::load(simd, seats));
        for direction in 0..8 {
            let ends: u64x8<S> = (seats & kernel::load(simd, &planes[direction])).bitcast();
            let ends = if cfg!(target_endian = "little") { ends } else { ends << 32 | ends >> 32 };
            ends.store_array(&mut words[direction]);
            nonzero |= (!ends.simd_eq(0).to_bitmask() & 0xFF) << (8 * direction);
        }
        Self { words, nonzero }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u16> {
        if self.nonzero == 0 {
            return None;
        }
        let index = self.nonzero.trailing_zeros() as usize;
        let word = &mut self.words[index / 8][index % 8];
        let bit = word.trailing_zeros() as usize;
        *word &= word.wrapping_sub(1);
        self.nonzero ^= u64::from(*word == 0) << index;
        Some((64 * index + bit) as u16)
    }
}

/// One end of a link, in a run from any start. There every block is at work at once, so these are small.
#[derive(Clone, Copy)]
pub(super) struct LinkEnd {
    /// As in an [`EndSet`]. A block's ends are sorted by it.
    key: u16,
    /// Whether the far seat is occupied in the even and in the odd generation.
    pub occupied: [bool; 2],
}

impl LinkEnd {
    /// The ends of the block at `place`, with no far seat occupied.
    #[inline(never)]
    pub fn all(layout: &Layout, place: Place) -> Result<Box<[Self]>> {
        let (mut planes, mut all, everywhere) = ([Plane::default(); 8], Vec::new(), &[!0; BLOCK_ROWS]);
        layout.link_ends(place, &mut planes);
        memory::reserve_exact(&mut all, kernel::count(layout.level, &planes, everywhere) as usize)?;
        dispatch!(layout.level, simd => {
            let mut ends = EndSet::new(simd, &planes, everywhere);
            while let Some(key) = ends.pop() {
                all.push(Self { key, occupied: [false; 2] });
            }
        });
        Ok(all.into_boxed_slice())
    }

    /// The end's seat, as a plane.
    #[inline(always)]
    pub fn seat<S: Simd>(self, simd: S) -> u32x16<S> {
        let is_lane = kernel::load(simd, &kernel::LANES).simd_eq(lane_of(self.key) as u32);
        is_lane.select(u32x16::splat(simd, 1 << bit_of(self.key)), u32x16::splat(simd, 0))
    }

    #[inline(always)]
    pub fn note(ends: &mut [Self], change: LinkChange) {
        let (lane, bit) = locate(change);
        let key = (usize::from(change.direction) << 9 | lane << 5 | bit) as u16;
        let index = ends.partition_point(|end| end.key < key);
        debug_assert_eq!(ends[index].key, key);
        ends[index].occupied[usize::from(change.odd)] ^= true;
    }

    /// Lists the links of the seats that changed.
    #[inline(always)]
    pub fn list(ends: &[Self], changes: &Plane, place: Place, odd: bool, out: &mut Vec<LinkChange>) -> Result<()> {
        for &Self { key, .. } in ends {
            if changes[lane_of(key)] >> bit_of(key) & 1 != 0 {
                memory::push(out, change_at(place, key, odd))?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn lane_of(key: u16) -> usize {
    usize::from(key >> 5) % BLOCK_ROWS
}

#[inline(always)]
fn bit_of(key: u16) -> usize {
    usize::from(key) % 32
}

/// The lane and the bit of a change's seat in its block.
#[inline(always)]
fn locate(change: LinkChange) -> (usize, usize) {
    (change.row as usize % BLOCK_ROWS, (change.col % BLOCK_COLS as u32) as usize + REACH)
}

#[inline(always)]
fn change_at(place: Place, key: u16, odd: bool) -> LinkChange {
    let (row, col) = (place.top() + lane_of(key), place.left() + bit_of(key) - REACH);
    LinkChange { row: row as u32, col: col as u32, direction: (key >> 9) as u8, odd }
}
