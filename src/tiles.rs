//! A set of a grid's tiles, one bit each.

use bitvec::prelude::*;

use crate::{Result, memory, parallel};

/// A set of tiles: those that a beam energizes, or the seats that are occupied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiles {
    width: usize,
    /// Row by row, each padded with zeros to whole words.
    bits: BitVec<u64>,
}

impl Tiles {
    /// Builds the set row by row. `fill` gets a row's number and its zeroed words, lowest bit leftmost.
    pub(crate) fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [u64]) + Sync) -> Result<Self> {
        const BATCH: usize = 64;
        let stride = width.div_ceil(64);
        let mut words = memory::dense(stride * height)?;
        let threads = parallel::threads_for(width as u64 * height as u64);
        parallel::for_each(threads, words.chunks_mut(stride * BATCH), |batch, rows| {
            rows.chunks_mut(stride).zip(batch * BATCH..).for_each(|(out, row)| fill(row, out));
            Ok(())
        })?;
        Ok(Self { width, bits: BitVec::from_vec(words) })
    }

    /// Whether the set holds this tile. It holds none outside the grid.
    pub fn contains(&self, row: usize, col: usize) -> bool {
        col < self.width && self.row(row).get(col).is_some_and(|bit| *bit)
    }

    /// The number of tiles in the set.
    pub fn count(&self) -> u64 {
        self.bits.as_raw_slice().iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The columns that the set holds in one row, from left to right.
    pub fn columns(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        self.row(row).iter_ones()
    }

    fn row(&self, row: usize) -> &BitSlice<u64> {
        self.bits.chunks_exact(self.width.next_multiple_of(64)).nth(row).unwrap_or_default()
    }
}

/// The places of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}
