//! How a flood cuts up the board, and how it numbers the blocks within a sector.

use crate::beam::board::{Board, Spot};
use crate::beam::start::{Heading, Start};
use crate::beam::walk::Beam;

/// A sector's size in blocks. A row of it is one vector of 512 bits. A taller one has less border to hand beams across,
/// and leaves fewer sectors for the threads to share.
pub(super) const WIDTH: usize = 64;
pub(super) const BLOCK_ROWS: usize = 32;
/// A sector's size in tiles.
pub(super) const COLS: usize = 8 * WIDTH;
pub(super) const ROWS: usize = 8 * BLOCK_ROWS;

/// Within a sector, blocks are numbered as if block rows were twice as wide. So a step out to either side sets the bit
/// [`WIDTH`] of the number, as on the 0x88 board of chess programs.
pub(super) const STRIDE: usize = 2 * WIDTH;

/// The beam that enters a tile of a sector.
#[inline(always)]
pub(super) fn to_beam(start: Start) -> Beam {
    debug_assert!(start.row < ROWS && start.col < COLS);
    Beam::entering(Spot::at(start.row, start.col, STRIDE), start.heading)
}

/// The next tile that a beam enters, counted from its sector's corner. It may lie just outside.
#[inline(always)]
pub(super) fn to_start(beam: Beam) -> Start {
    let (row, col) = beam.spot().row_and_col(STRIDE);
    let start = Start { row, col, heading: beam.heading() };
    if beam.is_entering() { start } else { start.onward() }
}

/// A rectangle of the board, in blocks. Those at the right and the bottom may be cut short.
#[derive(Clone, Copy)]
pub(super) struct Sector {
    /// The board's number of its top left block.
    pub corner: usize,
    pub left: usize,
    pub width: usize,
    pub block_rows: usize,
}

/// All the sectors of a board, numbered in reading order.
#[derive(Clone, Copy)]
pub(super) struct Sectors {
    across: usize,
    stride: usize,
    block_rows: usize,
}

impl Sectors {
    pub fn new(board: &Board) -> Self {
        Self { across: board.stride.div_ceil(WIDTH), stride: board.stride, block_rows: board.block_rows() }
    }

    pub fn len(self) -> usize {
        self.across * self.block_rows.div_ceil(BLOCK_ROWS)
    }

    pub fn get(self, number: usize) -> Sector {
        let (top, left) = (number / self.across * BLOCK_ROWS, number % self.across * WIDTH);
        let (width, block_rows) = (WIDTH.min(self.stride - left), BLOCK_ROWS.min(self.block_rows - top));
        Sector { corner: top * self.stride + left, left, width, block_rows }
    }

    /// The sector that a start lies in, and its beam there.
    pub fn locate(self, start: Start) -> (usize, Beam) {
        let number = start.row / ROWS * self.across + start.col / COLS;
        (number, to_beam(Start { row: start.row % ROWS, col: start.col % COLS, ..start }))
    }

    pub fn neighbor(self, number: usize, heading: Heading) -> Option<usize> {
        match heading {
            Heading::North => number.checked_sub(self.across),
            Heading::South => Some(number + self.across).filter(|&below| below < self.len()),
            Heading::West => (!number.is_multiple_of(self.across)).then(|| number - 1),
            Heading::East => Some(number + 1).filter(|right| !right.is_multiple_of(self.across)),
        }
    }
}

/// The beam that enters the next sector, given one that leaves this one with `heading` in `row` or `col`.
#[inline(always)]
pub(super) fn crossing(row: usize, col: usize, heading: Heading) -> Beam {
    let (row, col) = match heading {
        Heading::North => (ROWS - 1, col),
        Heading::South => (0, col),
        Heading::West => (row, COLS - 1),
        Heading::East => (row, 0),
    };
    to_beam(Start { row, col, heading })
}
