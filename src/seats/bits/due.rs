//! The worklist: which blocks lie near a change, and so must be computed in the next generation.
//!
//! Each block has a flag, and the list names every word of flags that is not zero. An empty one there does no harm.
//!
//! The loops here note in a mask which words are new, and list those afterwards. A branch would be mispredicted.

use std::ops::Range;

use super::bands::{Bands, Flags};
use super::kernel::{self, Plane};
use super::layout::Place;
use super::sweep::{BATCH, Outcomes};
use super::update::Update;
use crate::prefetch::prefetch;
use crate::tiles::ones;
use crate::{Result, memory};

#[derive(Default)]
pub(super) struct DueList {
    /// Places in [`Bands::flags`]. Only the first `len` count.
    indices: Vec<u32>,
    len: usize,
    /// The blocks of the generation under way, and some room.
    blocks: Vec<Place>,
}

impl DueList {
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.len].iter().map(|&index| index as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Empties the list, and leaves its blocks with their bands.
    #[inline(always)]
    pub fn park<U: Update>(&mut self, bands: &mut Bands<U>, parity: usize) {
        for index in self.indices() {
            bands.park(index, parity);
        }
        self.len = 0;
    }

    /// Wakes up to a batch of blocks, each given as a place in `flags` and a bit there.
    #[inline(always)]
    pub fn wake(&mut self, flags: &mut [Flags], blocks: &[(u32, u32)], parity: usize) -> Result<()> {
        let mut new = 0;
        for &(index, bit) in blocks.iter().rev() {
            new = 2 * new + set(&mut flags[index as usize].due[parity & 1], 1 << bit);
        }
        grow(&mut self.indices, self.len + BATCH)?;
        self.list(
            new,
            #[inline(always)]
            |number| blocks[number].0,
        );
        Ok(())
    }

    /// Lists `index` of each bit in `numbers`. There is room for them.
    #[inline(always)]
    fn list(&mut self, numbers: u64, index: impl Fn(usize) -> u32) {
        let (indices, mut len) = (&mut *self.indices, self.len);
        for number in ones(numbers) {
            indices[len] = index(number);
            len += 1;
        }
        self.len = len;
    }

    /// Lists the flags at `indices`, which are those of one band, that [wait](super::bands::Waiting::words) there.
    #[inline(always)]
    pub fn collect(&mut self, indices: Range<usize>, waiting: u64) -> Result<()> {
        grow(&mut self.indices, self.len + indices.len())?;
        for first in indices.clone().step_by(64) {
            let within = u64::MAX >> 64usize.saturating_sub(indices.end - first);
            self.list(waiting & within, |word| (first + word) as u32);
        }
        Ok(())
    }

    /// Empties the list into [`blocks`](Self::blocks), and returns their number. Those outside `range` stay with
    /// their bands.
    /// `prepare` is called for each block that is listed for the first time.
    #[inline(always)]
    pub fn take_blocks<U: Update>(
        &mut self,
        bands: &mut Bands<U>,
        range: &Range<usize>,
        parity: usize,
        mut prepare: impl FnMut(&mut U::Links, Place) -> Result<()>,
        seats: &[Plane],
    ) -> Result<usize> {
        /// A rim seldom has more blocks in a word. So many are written whether they are there or not.
        const USUAL: usize = 4;
        let (first_band, pitch, shift) = (bands.first, bands.pitch, bands.flag_shift);
        let wanted = range.start.saturating_sub(first_band) << shift..range.end.saturating_sub(first_band) << shift;
        let (indices, mut count) = (&self.indices[..std::mem::take(&mut self.len)], 0);
        for &index in indices {
            let index = index as usize;
            if !wanted.contains(&index) {
                bands.park(index, parity & 1);
                continue;
            }
            let (band, flags) = (index >> shift, &mut bands.flags[index]);
            let first = Place { band: (first_band + band) as u32, strip: 64 * (index - (band << shift)) as u32 };
            let mut due = std::mem::take(&mut flags.due[parity & 1]) & flags.open;
            if U::HAS_LINKS && due & !flags.prepared != 0 {
                for strip in ones(due & !flags.prepared).map(|bit| first.strip + bit as u32) {
                    let index = band * pitch + strip as usize;
                    prefetch_around(&seats[first_band * pitch..], bands.occupied, index, pitch);
                    prepare(&mut bands.links[index], Place { strip, ..first })?;
                }
                flags.prepared |= due;
            }
            grow(&mut self.blocks, count + 64 + 8)?;
            let out = &mut self.blocks[count..count + 64];
            count += due.count_ones() as usize;
            for places in out.as_chunks_mut::<USUAL>().0 {
                for place in places {
                    *place = Place { strip: first.strip + due.trailing_zeros(), ..first };
                    due &= due.wrapping_sub(1);
                }
                if due == 0 {
                    break;
                }
            }
        }
        Ok(count)
    }

    /// The blocks from `first` on, and at least eight places that mean nothing.
    #[inline(always)]
    pub fn blocks(&self, first: usize) -> &[Place] {
        &self.blocks[first..]
    }

    /// Wakes the blocks that are affected by a batch of [`blocks`](Self::blocks).
    #[inline(always)]
    pub fn wake_around<U: Update>(
        &mut self,
        bands: &mut Bands<U>,
        first: usize,
        outcomes: &Outcomes,
        parity: usize,
    ) -> Result<()> {
        // A block wakes three bands, in at most two words of each.
        grow(&mut self.indices, self.len + 6 * BATCH)?;
        let below = 1 << bands.flag_shift;
        if outcomes.has_long_runs() {
            self.wake_by_words(bands.flags, below, outcomes, parity);
        } else {
            self.wake_by_blocks(bands.flags, below, outcomes, parity);
        }
        for number in ones(outcomes.straddling) {
            let bit = (self.blocks[first + number].strip - 1) % 64;
            for (row, blocks) in kernel::affected(outcomes.footprints[number], U::REACH).into_iter().enumerate() {
                let index = outcomes.corners[number] as usize + row * below + 1;
                self.wake_word(bands.flags, index, blocks >> (64 - bit), parity);
            }
        }
        Ok(())
    }

    /// Sets the flags of each block in turn. `below` is the distance from a word to the one in the next band.
    #[inline(always)]
    fn wake_by_blocks(&mut self, flags: &mut [Flags], below: usize, outcomes: &Outcomes, parity: usize) {
        for row in 0..3 {
            let (mut new, index) = (0, |number: usize| outcomes.corners[number % BATCH] as usize + row * below);
            for number in ones(outcomes.affecting[row]) {
                let due = &mut flags[index(number)].due[parity & 1];
                new |= set(due, outcomes.affected[row][number % BATCH]) << number;
            }
            self.list(
                new,
                #[inline(always)]
                |number| index(number) as u32,
            );
        }
    }

    /// The same, but sets the flags of neighbors in one word together, so that they do not wait for each other.
    #[inline(always)]
    fn wake_by_words(&mut self, flags: &mut [Flags], below: usize, outcomes: &Outcomes, parity: usize) {
        let mut first = 0;
        for run in outcomes.corners[..outcomes.count].chunk_by(u64::eq) {
            for (row, affected) in outcomes.affected.iter().enumerate() {
                let blocks = affected[first..][..run.len()].iter().fold(0, |all, blocks| all | blocks);
                self.wake_word(flags, run[0] as usize + row * below, blocks, parity);
            }
            first += run.len();
        }
    }

    /// Wakes any number of `blocks` in one word. There is room to list it.
    #[inline(always)]
    fn wake_word(&mut self, flags: &mut [Flags], index: usize, blocks: u64, parity: usize) {
        self.indices[self.len] = index as u32;
        self.len += (set(&mut flags[index].due[parity & 1], blocks) & u64::from(blocks != 0)) as usize;
    }
}

/// Asks for all that the blocks around the one at `index` read. The rim has reached it, and will soon reach them.
#[inline(never)]
fn prefetch_around(seats: &[Plane], occupied: &[[Plane; 2]], index: usize, pitch: usize) {
    for bands in -2..=2 {
        for strips in -1..=1 {
            let index = index.wrapping_add_signed(bands * pitch as isize + strips);
            prefetch(seats, index);
            prefetch(occupied.as_flattened(), index.wrapping_mul(2));
            prefetch(occupied.as_flattened(), index.wrapping_mul(2) | 1);
        }
    }
}

/// Sets some flags in a word. Returns 1 if it had none, or else 0.
#[inline(always)]
fn set(word: &mut u64, flags: u64) -> u64 {
    let old = *word;
    *word = old | flags;
    u64::from(old == 0)
}

#[inline(always)]
fn grow<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
    #[cold]
    fn resize<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> Result<()> {
        memory::reserve(items, len - items.len())?;
        items.resize(items.capacity(), T::default());
        Ok(())
    }
    if items.len() < len { resize(items, len) } else { Ok(()) }
}
