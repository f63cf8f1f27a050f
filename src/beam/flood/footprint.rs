//! The sectors that a flood has visited. Counting or clearing its tiles goes through those, and not the whole grid.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::sector::Sectors;
use super::tuning::SECTORS_PER_TASK;
use crate::beam::bitmap::{self, SharedBitmap};
use crate::beam::board::Board;
use crate::beam::start::Start;
use crate::simd::dispatch;
use crate::{Result, parallel};

pub(crate) struct Footprint {
    sectors: Sectors,
    was_visited: Vec<bool>,
}

impl Footprint {
    pub(super) fn new(sectors: Sectors, was_visited: Vec<bool>) -> Self {
        Self { sectors, was_visited }
    }

    #[inline]
    pub fn contains(&self, start: Start) -> bool {
        self.was_visited[self.sectors.locate(start).0]
    }

    /// Its tiles, lit or not.
    pub fn area(&self) -> u64 {
        let visited = (0..self.sectors.len()).filter(|&number| self.was_visited[number]);
        visited
            .map(|number| self.sectors.get(number))
            .map(|sector| 64 * (sector.width * sector.block_rows) as u64)
            .sum()
    }

    pub fn count(&self, board: &Board, lit: &SharedBitmap) -> Result<u64> {
        self.sum(board, |blocks| dispatch!(board.level, bitmap::count_ones(&lit.words()[blocks])))
    }

    pub fn clear(&self, board: &Board, lit: &SharedBitmap) -> Result<()> {
        let clear = |blocks: Range<usize>| {
            lit.words()[blocks].iter().for_each(|word| word.store(0, Relaxed));
            0
        };
        self.sum(board, clear).map(drop)
    }

    /// Copies its part of `lit` into `copy`.
    pub fn copy(&self, board: &Board, lit: &SharedBitmap, copy: &SharedBitmap) -> Result<()> {
        let copy = |blocks: Range<usize>| {
            let pairs = copy.words()[blocks.clone()].iter().zip(&lit.words()[blocks]);
            pairs.for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
            0
        };
        self.sum(board, copy).map(drop)
    }

    /// Adds up `work` over each block row of each of its sectors.
    fn sum(&self, board: &Board, work: impl Fn(Range<usize>) -> u64 + Sync) -> Result<u64> {
        let total = AtomicU64::new(0);
        parallel::for_each(board.threads, parallel::batches(self.sectors.len(), SECTORS_PER_TASK), |_, numbers| {
            let visited = numbers.filter(|&number| self.was_visited[number]);
            let sectors: Vec<_> = visited.map(|number| self.sectors.get(number)).collect();
            let mut sum = 0;
            // Row by row, so that sectors side by side are read as one run of memory.
            for row in 0..sectors.first().map_or(0, |sector| sector.block_rows) {
                for sector in sectors.iter().filter(|sector| row < sector.block_rows) {
                    let first = sector.corner + row * board.stride;
                    sum += work(first..first + sector.width);
                }
            }
            total.fetch_add(sum, Relaxed);
            Ok(())
        })?;
        Ok(total.into_inner())
    }
}
