//! Judging from a few blocks how many of a grid's lines of sight are long.

use super::ends::long_views;
use crate::seats::automaton::Setup;
use crate::seats::bits::block::{BLOCK_WIDTH, Place, Plane, REACH, Shape};
use crate::seats::bits::kernel::window::Window;
use crate::seats::bits::layout::read_column;
use crate::simd::dispatch;

/// Enough for a density within a few percent.
const MOST_BLOCKS: usize = 256;
/// A small grid has one block in so many looked at.
const SMALL_GRID_STEP: usize = 16;
/// The golden ratio, whose multiples spread evenly and line up with no pattern.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Averages per cell, over the sampled blocks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub seats: f64,
    /// The directions in which a cell sees only floor within the kernel's reach, with more of the grid beyond.
    pub long_views: f64,
    /// The same, but 0 for floor.
    pub link_ends: f64,
}

impl Sample {
    pub fn new(Setup { grid, level, .. }: Setup) -> Self {
        let shape = Shape::of(grid);
        let count = MOST_BLOCKS.min((shape.block_rows * shape.block_cols).div_ceil(SMALL_GRID_STEP));
        let (mut cells, mut seats, mut views, mut ends) = (0, 0, 0, 0);
        for index in 0..count {
            let block_row = (2 * index + 1) * shape.block_rows / (2 * count) + 1;
            let block_col = ((((index as u64 + 1).wrapping_mul(GOLDEN) >> 32) * shape.block_cols as u64) >> 32) + 1;
            let place = Place { block_row: block_row as u32, block_col: block_col as u32 };
            let column = read_column(shape, place, |row| grid.seat_row(row));
            let (rows, cols) = (shape.rows(block_row).len(), BLOCK_WIDTH.min(shape.width - place.left()));
            let inside = std::array::from_fn(|lane| if lane < rows { ((1 << cols) - 1) << REACH } else { 0 });
            cells += rows * cols;
            dispatch!(level, simd => {
                seats += common_cells(&column[1], &inside);
                for plane in &long_views(simd, shape, place, Window::new(column.each_ref()), &inside) {
                    views += common_cells(plane, &inside);
                    ends += common_cells(plane, &column[1]);
                }
            });
        }
        let mean = |total: u32| f64::from(total) / cells as f64;
        Self { seats: mean(seats), long_views: mean(views), link_ends: mean(ends) }
    }
}

#[inline(always)]
fn common_cells(one: &Plane, other: &Plane) -> u32 {
    let mut count = 0;
    for (one, other) in one.iter().zip(other) {
        count += (one & other).count_ones();
    }
    count
}
