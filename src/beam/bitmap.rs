//! The tiles that one flood has lit, in a set that all its threads share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::board::{Board, ROW, Spot};
use crate::memory::{self, Buffer};
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, Tiles, parallel};

/// The words that one task counts.
const BATCH: usize = 1 << 14;

/// One bit for each tile, a word for each block.
///
/// One thread at a time writes to a block, so its word is only loaded and stored, which costs what plain memory does.
pub(crate) struct SharedBitmap(Buffer<AtomicU64>);

impl SharedBitmap {
    pub fn new(board: &Board, progress: ProgressRef) -> Result<Self> {
        let blocks = board.blocks.len();
        memory::ensure((blocks * size_of::<u64>()) as u64, &"solving this grid", memory::MORE_MEMORY)?;
        let words: Buffer<AtomicU64> = Buffer::dense(blocks)?;
        // Write to each page now. One that is read first faults twice, and the second fault stalls every thread.
        parallel::for_each(board.threads, words.chunks(memory::HUGE_PAGE / size_of::<u64>()), |_, page| {
            page.iter().step_by(512).for_each(|word| word.store(0, Relaxed));
            progress.check()
        })?;
        Ok(Self(words))
    }

    #[inline(always)]
    pub fn contains(&self, spot: Spot) -> bool {
        self.word(spot.block()) & spot.mask() != 0
    }

    #[inline(always)]
    pub fn words(&self) -> &[AtomicU64] {
        &self.0
    }

    #[inline(always)]
    pub fn word(&self, block: usize) -> u64 {
        self.0[block].load(Relaxed)
    }

    #[inline(always)]
    pub fn paint(&mut self, block: usize, tiles: u64) {
        *self.0[block].get_mut() |= tiles;
    }

    pub fn count(&self, board: &Board) -> Result<u64> {
        let total = AtomicU64::new(0);
        parallel::for_each(board.threads, self.0.chunks(BATCH), |_, words| {
            total.fetch_add(dispatch!(board.level, count_ones(words)), Relaxed);
            Ok(())
        })?;
        Ok(total.into_inner())
    }

    pub fn to_tiles(&self, board: &Board) -> Result<Tiles> {
        Tiles::from_rows(board.width, board.height, |row, out| {
            let block_row = &self.0[row / 8 * board.stride..][..board.stride];
            let eight_tiles = |word: &AtomicU64| word.load(Relaxed) >> (row % 8 * 8) & ROW;
            for (out, words) in out.iter_mut().zip(block_row.chunks(8)) {
                *out = words.iter().rev().fold(0, |bits, word| bits << 8 | eight_tiles(word));
            }
        })
    }
}

#[inline(always)]
pub(super) fn count_ones(words: &[AtomicU64]) -> u64 {
    let mut count = 0;
    for word in words {
        count += u64::from(word.load(Relaxed).count_ones());
    }
    count
}
