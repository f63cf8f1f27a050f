//! A packed grid as the engines see it: block rows of [`Block`]s, each a bitboard of 8×8 tiles.
//!
//! A square block serves beams of both axes alike: one `and` finds the next optic or proves eight tiles empty, and one
//! `or` lights them.
//!
//! ```text
//!  0  1 ..  7
//!  8  9 .. 15
//!  :        :
//! 56 57 .. 63
//! ```
//!
//! Walls pad each block row on the right, so a beam that leaves by either side meets one. A beam that leaves by the top
//! or the bottom meets a wall or runs out of blocks.

use fearless_simd::Level;

use super::start::{Heading, Start};
pub(crate) use crate::grid::Block;
use crate::{Grid, parallel};

/// The tiles of a block's first row, and of its first column.
pub(crate) const ROW: u64 = 0xFF;
pub(crate) const COLUMN: u64 = 0x0101_0101_0101_0101;

/// A tile: its block times 64, plus its bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot(u64);

impl Spot {
    #[inline(always)]
    pub fn new(block: usize, bit: usize) -> Self {
        Self((block as u64) << 6 | bit as u64)
    }

    /// The tile at `row` and `col`, where a block row has `stride` blocks.
    #[inline(always)]
    pub fn at(row: usize, col: usize, stride: usize) -> Self {
        Self::new(row / 8 * stride + col / 8, row % 8 * 8 + col % 8)
    }

    /// The inverse of [`at`](Self::at).
    #[inline(always)]
    pub fn row_and_col(self, stride: usize) -> (usize, usize) {
        (self.block() / stride * 8 + self.bit() / 8, self.block() % stride * 8 + self.bit() % 8)
    }

    #[inline(always)]
    pub fn block(self) -> usize {
        (self.0 >> 6) as usize
    }

    #[inline(always)]
    pub fn bit(self) -> usize {
        (self.0 & 63) as usize
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        1 << self.bit()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Board<'a> {
    pub blocks: &'a [Block],
    /// The blocks in a block row.
    pub stride: usize,
    pub width: usize,
    pub height: usize,
    /// For the top and the bottom, whether the grid goes on beyond it. Under MPI, a board is only some of the rows.
    pub cut: [bool; 2],
    pub mirrors: u64,
    pub splitters: u64,
    pub level: Level,
    /// The threads worth using for a pass over the board.
    pub threads: usize,
    /// The threads for work that needs memory for each, or is repeated on each: no more than there are cores.
    pub workers: usize,
}

impl<'a> Board<'a> {
    pub fn new(grid: &'a Grid, level: Level) -> Self {
        let threads = parallel::threads_for(grid.cells());
        Self {
            blocks: grid.blocks(),
            stride: grid.stride(),
            width: grid.width(),
            height: grid.height(),
            cut: [false; 2],
            mirrors: grid.mirrors(),
            splitters: grid.splitters(),
            level,
            threads,
            workers: if parallel::is_predicting() { threads } else { parallel::within_cores(threads) },
        }
    }

    pub fn cells(&self) -> u64 {
        self.width as u64 * self.height as u64
    }

    pub fn block_rows(&self) -> usize {
        self.height.div_ceil(8)
    }

    /// Whether arms are long: the splitters are no more than the blocks.
    pub fn has_few_splitters(&self) -> bool {
        self.splitters <= self.blocks.len() as u64
    }

    /// The steps that it takes to walk every wire once: each line of each block, and both sides of each mirror.
    pub fn steps_for_all_wires(&self) -> u64 {
        16 * self.blocks.len() as u64 + 2 * self.mirrors
    }

    /// How many of `threads` may each have a bit for every tile: as many as fit in 256 MB, but at least eight.
    pub fn most_workers(&self, threads: usize) -> usize {
        const ALWAYS_AFFORDABLE: usize = 256 << 20;
        threads.min((ALWAYS_AFFORDABLE / (self.blocks.len() * size_of::<u64>())).max(8))
    }

    #[inline(always)]
    pub fn spot(&self, start: Start) -> Spot {
        Spot::at(start.row, start.col, self.stride)
    }

    /// Whether a beam with `heading` meets a pointed end of the splitter at `spot`, and so passes along it.
    #[inline(always)]
    pub fn is_pointed(&self, spot: Spot, heading: Heading) -> bool {
        self.blocks[spot.block()].stops[heading.axis()] & spot.mask() == 0
    }

    /// A beam that splits at `splitter`.
    pub fn flat_side(&self, splitter: Spot) -> Start {
        let (row, col) = splitter.row_and_col(self.stride);
        Start { row, col, heading: self.outputs(splitter)[0].turns()[0] }
    }

    /// The two ways that a beam leaves the splitter at `spot`.
    #[inline(always)]
    pub fn outputs(&self, spot: Spot) -> [Heading; 2] {
        let is_dash = usize::from(self.blocks[spot.block()].stops[0] & spot.mask() != 0);
        [Heading::from_index(is_dash), Heading::from_index(is_dash + 2)]
    }
}
