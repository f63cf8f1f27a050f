//! Numbers for a board's splitters, in the board's order.

use super::bitmap::SharedBitmap;
use super::board::{Board, Spot};
use crate::memory::{self, Buffer};
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, parallel};

/// The blocks that one task numbers.
const BATCH: usize = 1 << 13;

/// The splitters to number.
#[derive(Clone, Copy)]
pub(crate) enum Selection<'a> {
    All,
    Within(&'a SharedBitmap),
    Outside(&'a SharedBitmap),
}

/// A succinct index of some of the splitters: for each block, a mask of those in it, and how many come before.
pub(crate) struct Splitters {
    tiles: Buffer<u64>,
    /// With one more entry, for the total.
    firsts: Buffer<u32>,
}

impl Splitters {
    pub fn new(board: &Board, selection: Selection, progress: ProgressRef) -> Result<Self> {
        let blocks = board.blocks.len();
        let need = blocks * (size_of::<u64>() + size_of::<u32>());
        memory::ensure(need as u64, &"numbering the splitters", memory::MORE_MEMORY)?;
        let (mut tiles, mut firsts) = (Buffer::dense(blocks)?, Buffer::<u32>::dense(blocks + 1)?);
        let mut offsets = vec![0; blocks.div_ceil(BATCH)];
        parallel::for_each(board.threads, tiles.chunks_mut(BATCH).zip(&mut offsets), |batch, (tiles, count)| {
            *count = dispatch!(board.level, select(board, selection, batch * BATCH, tiles));
            progress.check()
        })?;
        let mut total = 0;
        for offset in &mut offsets {
            total += std::mem::replace(offset, total);
        }
        firsts[blocks] = memory::index(total)?;
        parallel::for_each(board.threads, firsts[..blocks].chunks_mut(BATCH), |batch, firsts| {
            dispatch!(board.level, add_up(offsets[batch] as u32, &tiles[batch * BATCH..], firsts));
            progress.check()
        })?;
        Ok(Self { tiles, firsts })
    }

    pub fn len(&self) -> usize {
        self.first(self.tiles.len()) as usize
    }

    #[inline(always)]
    pub fn in_block(&self, block: usize) -> u64 {
        self.tiles[block]
    }

    /// How many lie in the blocks before this one.
    #[inline(always)]
    pub fn first(&self, block: usize) -> u32 {
        self.firsts[block]
    }

    #[inline(always)]
    pub fn number(&self, splitter: Spot) -> Option<u32> {
        let (first, tiles) = (self.first(splitter.block()), self.in_block(splitter.block()));
        (tiles & splitter.mask() != 0).then_some(first + (tiles & (splitter.mask() - 1)).count_ones())
    }
}

/// Fills `tiles` for the blocks from `first` on, and counts them.
#[inline(always)]
fn select(board: &Board, selection: Selection, first: usize, tiles: &mut [u64]) -> usize {
    let mut count = 0;
    for ((tiles, block), number) in tiles.iter_mut().zip(&board.blocks[first..]).zip(first..) {
        *tiles = block.splitters()
            & match selection {
                Selection::All => !0,
                Selection::Within(lit) => lit.word(number),
                Selection::Outside(lit) => !lit.word(number),
            };
        count += tiles.count_ones() as usize;
    }
    count
}

#[inline(always)]
fn add_up(mut total: u32, tiles: &[u64], firsts: &mut [u32]) {
    for (first, tiles) in firsts.iter_mut().zip(tiles) {
        *first = total;
        total += tiles.count_ones();
    }
}
