//! The worklist: which blocks lie near a change, and so must be computed in the next generation.
//!
//! Each block has a flag, and the list names the words of flags that are not zero. Waking and listing take no branch
//! that depends on the flags.

use std::ops::Range;

use super::bands::{Bands, Flags};
use super::kernel;
use super::layout::Place;
use super::sweep::BATCH;
use super::update::Update;
use crate::{Result, memory};

#[derive(Default)]
pub(super) struct DueList {
    /// Places in [`Bands::flags`]. It is longer than `len`, since one is written before it is known to be new.
    indices: Vec<u32>,
    len: usize,
    /// The blocks of the generation under way, and some room.
    blocks: Vec<Place>,
}

/// A [`DueList`] while it grows.
pub(super) struct Waker<'l> {
    indices: &'l mut [u32],
    len: &'l mut usize,
    parity: usize,
}

impl Waker<'_> {
    #[inline(always)]
    pub fn wake(&mut self, flags: &mut [Flags], index: usize, blocks: u64) {
        let due = &mut flags[index].due[self.parity & 1];
        self.indices[*self.len] = index as u32;
        *self.len += usize::from((*due == 0) & (blocks != 0));
        *due |= blocks;
    }
}

impl DueList {
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.len].iter().map(|&index| index as usize)
    }

    /// Forgets the list. The flags stay.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// For listing up to `most` more words, for the generation of this parity.
    #[inline(always)]
    pub fn waker(&mut self, most: usize, parity: usize) -> Result<Waker<'_>> {
        grow(&mut self.indices, self.len + most + 1)?;
        Ok(Waker { indices: &mut self.indices, len: &mut self.len, parity })
    }

    /// Lists the flags that are set already in `band`.
    pub fn collect<U: Update>(&mut self, bands: &Bands<U>, band: usize, parity: usize) -> Result<()> {
        let indices = bands.flag_indices(band);
        grow(&mut self.indices, self.len + indices.len())?;
        for index in indices {
            self.indices[self.len] = index as u32;
            self.len += usize::from(bands.flags[index].due[parity] != 0);
        }
        Ok(())
    }

    /// Empties the list into [`blocks`](Self::blocks), and returns their number. Those outside `range` keep their flags.
    #[inline(always)]
    pub fn take_blocks<U: Update>(
        &mut self,
        bands: &mut Bands<U>,
        range: &Range<usize>,
        parity: usize,
    ) -> Result<usize> {
        /// A rim seldom has more blocks in a word. So many are written whether they are there or not.
        const USUAL: usize = 4;
        let mut count = 0;
        for &index in &self.indices[..std::mem::take(&mut self.len)] {
            let first = bands.flag_place(index as usize);
            if !range.contains(&(first.band as usize)) {
                continue;
            }
            let flags = &mut bands.flags[index as usize];
            let mut due = std::mem::take(&mut flags.due[parity]) & flags.open;
            grow(&mut self.blocks, count + 64)?;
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
        // A block wakes three bands, in at most two words of each.
        grow(&mut self.indices, (6 * count).min(bands.flags.len()) + 1)?;
        Ok(count)
    }

    #[inline(always)]
    pub fn blocks(&self, batch: Range<usize>) -> &[Place] {
        &self.blocks[batch]
    }

    /// Wakes the blocks that the changes in a `batch` of [`blocks`](Self::blocks) affect, and returns whether it had any.
    #[inline(always)]
    pub fn wake_around<U: Update>(
        &mut self,
        bands: &mut Bands<U>,
        batch: Range<usize>,
        footprints: &[u64; BATCH],
        parity: usize,
    ) -> bool {
        let (first_band, shift, flags) = (bands.first, bands.flag_shift, &mut *bands.flags);
        let (mut len, mut changed, below) = (self.len, 0, 1 << shift);
        let mut waker = Waker { indices: &mut self.indices, len: &mut len, parity };
        for (number, place) in self.blocks[batch].iter().enumerate() {
            let footprint = footprints[number % BATCH];
            let [upper, level, lower] = kernel::affected(footprint, U::REACH);
            let (band, strip) = (place.band as usize - 1 - first_band, place.strip as usize - 1);
            let (index, bit) = ((band << shift) + strip / 64, strip % 64);
            waker.wake(flags, index, upper << bit);
            waker.wake(flags, index + below, level << bit);
            waker.wake(flags, index + 2 * below, lower << bit);
            if bit > 61 {
                waker.wake(flags, index + 1, upper >> (64 - bit));
                waker.wake(flags, index + 1 + below, level >> (64 - bit));
                waker.wake(flags, index + 1 + 2 * below, lower >> (64 - bit));
            }
            changed |= footprint;
        }
        self.len = len;
        changed != 0
    }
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
