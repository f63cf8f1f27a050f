//! A set of a grid's tiles, one bit each.

use std::sync::Arc;

use bitvec::prelude::*;

use crate::memory::{self, Buffer};
use crate::{Result, parallel};

/// A set of tiles: those that a beam energizes, or the seats that are occupied.
#[derive(Clone, Debug)]
pub struct Tiles {
    width: usize,
    height: usize,
    /// Row by row, each padded with zeros to whole words.
    words: Arc<Buffer<u64>>,
}

impl Tiles {
    /// Builds the set row by row. `fill` gets a row's number and its zeroed words, lowest bit leftmost.
    pub(crate) fn from_rows(width: usize, height: usize, fill: impl Fn(usize, &mut [u64]) + Sync) -> Result<Self> {
        /// The words that a thread fills at a time, unless one row has more.
        const BATCH: usize = 8 << 10;
        let stride = width.div_ceil(64);
        let batch_rows = BATCH.div_ceil(stride);
        memory::ensure((stride * height * size_of::<u64>()) as u64, &"the set of tiles", memory::MORE_MEMORY)?;
        let mut words = Buffer::dense(stride * height)?;
        let threads = parallel::threads_for(width as u64 * height as u64);
        parallel::for_each(threads, words.chunks_mut(stride * batch_rows), |batch, rows| {
            for (out, row) in rows.chunks_mut(stride).zip(batch * batch_rows..) {
                fill(row, out);
            }
            Ok(())
        })?;
        Ok(Self { width, height, words: Arc::new(words) })
    }

    /// The columns of the grid.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows of the grid.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Whether the set holds this tile. It holds none outside the grid.
    #[inline]
    pub fn contains(&self, row: usize, col: usize) -> bool {
        self.row_words(row).view_bits::<Lsb0>().get(col).is_some_and(|bit| *bit)
    }

    /// The number of tiles in the set.
    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The row and column of each tile in the set, in reading order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.height).flat_map(|row| self.columns(row).map(move |col| (row, col)))
    }

    /// The columns that the set holds in one row, from left to right.
    pub fn columns(&self, row: usize) -> impl Iterator<Item = usize> + '_ {
        self.row_words(row).view_bits::<Lsb0>().iter_ones()
    }

    /// One row as bits: column `col` is bit `col % 64` of word `col / 64`. The bits past the last column are 0, and a
    /// row outside the grid has no words.
    #[inline]
    pub fn row_words(&self, row: usize) -> &[u64] {
        let stride = self.width.div_ceil(64);
        if row < self.height { &self.words[row * stride..][..stride] } else { &[] }
    }
}

impl PartialEq for Tiles {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.words[..] == other.words[..]
    }
}

impl Eq for Tiles {}

/// The places of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_compared_with_the_free_memory_before_it_is_allocated() {
        let error = Tiles::from_rows(1 << 30, 1 << 30, |_, _| ()).unwrap_err();
        assert!(error.to_string().starts_with("the set of tiles needs"), "{error}");
    }
}
