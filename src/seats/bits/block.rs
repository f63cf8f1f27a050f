//! The unit of work: a block of 24 columns by 16 rows, with a bit for each cell.
//!
//! Each of a block's rows is a word, lowest bit leftmost. Its *aprons* are copies of the four columns to either side:
//!
//! ```text
//! bit  0..4           4..28             28..32
//!     left apron | the block's columns | right apron
//! ```
//!
//! Block rows and block columns count from 1. A block row of floor lies above and below the grid, and block column 0
//! separates each block row from the one before, so every block has eight neighbors. A block's *index* is its number in
//! reading order, this padding included.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::Grid;

pub(crate) const BLOCK_HEIGHT: usize = 16;
pub(super) const BLOCK_WIDTH: usize = 24;
/// How far the kernel looks along a line of sight. A longer line is a link.
pub(crate) const REACH: usize = 4;
/// The bits of a word that are the block's own.
pub(crate) const OWN: u32 = ((1 << BLOCK_WIDTH) - 1) << REACH;

/// One bit for each cell of a block.
pub(crate) type Plane = [u32; BLOCK_HEIGHT];

/// Where a block lies.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Place {
    pub block_row: u32,
    pub block_col: u32,
}

impl Place {
    /// The block that holds a cell.
    #[inline(always)]
    pub fn of(row: usize, col: usize) -> Self {
        Self { block_row: (row / BLOCK_HEIGHT) as u32 + 1, block_col: col as u32 / BLOCK_WIDTH as u32 + 1 }
    }

    /// The block's first row.
    #[inline(always)]
    pub fn top(self) -> usize {
        (self.block_row as usize - 1) * BLOCK_HEIGHT
    }

    /// The block's first column.
    #[inline(always)]
    pub fn left(self) -> usize {
        (self.block_col as usize - 1) * BLOCK_WIDTH
    }
}

/// The size of a grid, in cells and in blocks. The limits on a grid's size keep every index within 32 bits.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub width: usize,
    pub height: usize,
    pub block_rows: usize,
    pub block_cols: usize,
}

impl Shape {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, block_rows: height.div_ceil(BLOCK_HEIGHT), block_cols: width.div_ceil(BLOCK_WIDTH) }
    }

    pub fn of(grid: &Grid) -> Self {
        Self::new(grid.width(), grid.height())
    }

    /// The distance from a block's index to that of the one below it.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        self.block_cols + 1
    }

    /// The number of blocks, with the padding.
    pub fn blocks(self) -> usize {
        (self.block_rows + 2) * self.pitch()
    }

    #[inline(always)]
    pub fn index(self, place: Place) -> usize {
        place.block_row as usize * self.pitch() + place.block_col as usize
    }

    #[inline(always)]
    pub fn place(self, index: usize) -> Place {
        let (index, pitch) = (index as u32, self.pitch() as u32);
        Place { block_row: index / pitch, block_col: index % pitch }
    }

    /// The indices of the blocks in some block rows.
    #[inline(always)]
    pub fn indices(self, block_rows: &Range<usize>) -> Range<usize> {
        block_rows.start * self.pitch()..block_rows.end * self.pitch()
    }

    /// The indices of the eight blocks around one, in the order of the directions.
    #[inline(always)]
    pub fn around(self, index: usize) -> [usize; 8] {
        let (above, below) = (index - self.pitch(), index + self.pitch());
        [above - 1, above, above + 1, index - 1, index + 1, below - 1, below, below + 1]
    }

    /// The block rows that hold the grid.
    #[inline(always)]
    pub fn all_block_rows(self) -> Range<usize> {
        1..self.block_rows + 1
    }

    /// The grid's rows in a block row.
    pub fn rows(self, block_row: usize) -> Range<usize> {
        (block_row - 1) * BLOCK_HEIGHT..self.height.min(block_row * BLOCK_HEIGHT)
    }

    /// The cells of the blocks, for each cell of the grid. It is near 1 unless the grid is thin.
    pub fn padding_factor(self) -> f64 {
        (self.block_rows * BLOCK_HEIGHT * self.block_cols * BLOCK_WIDTH) as f64 / (self.width * self.height) as f64
    }
}
