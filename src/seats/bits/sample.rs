//! Judging from a few blocks how long a grid's lines of sight are.

use fearless_simd::Level;

use super::kernel::{self, BLOCK_COLS, BLOCK_ROWS, Plane, REACH};
use super::layout::{Place, Shape};
use super::survey::words_from;
use crate::Grid;
use crate::simd::dispatch;

/// Enough for a density within a few percent.
const MOST_BLOCKS: usize = 256;
/// A small grid has one block in so many looked at.
const SMALL_GRID_STEP: usize = 16;
/// The golden ratio, whose multiples spread evenly and line up with no pattern.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Means for each cell.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub seats: f64,
    /// The directions in which it sees only floor within the kernel's reach, with more of the grid beyond.
    pub unbounded_views: f64,
    /// The same, but 0 for floor.
    pub link_ends: f64,
}

impl Sample {
    pub fn new(grid: &Grid, level: Level) -> Self {
        let shape = Shape::of(grid);
        let count = MOST_BLOCKS.min((shape.bands * shape.strips).div_ceil(SMALL_GRID_STEP));
        let (mut cells, mut seats, mut unbounded_views, mut link_ends) = (0, 0, 0, 0);
        let mut views = [Plane::default(); 8];
        for index in 0..count {
            let band = (2 * index + 1) * shape.bands / (2 * count) + 1;
            let strip = ((((index as u64 + 1).wrapping_mul(GOLDEN) >> 32) * shape.strips as u64) >> 32) + 1;
            let place = Place { band: band as u32, strip: strip as u32 };
            let [above, own, below] = read_window(grid, place);
            let (rows, cols) = (shape.rows(band).len(), BLOCK_COLS.min(shape.width - place.left()));
            let inside = std::array::from_fn(|lane| if lane < rows { ((1 << cols) - 1) << REACH } else { 0 });
            dispatch!(level, simd => shape.unbounded_views(simd, place, [&above, &own, &below], &inside, &mut views));
            cells += rows * cols;
            seats += kernel::count(level, &[own], &inside);
            unbounded_views += kernel::count(level, &views, &inside);
            link_ends += kernel::count(level, &views, &own);
        }
        let mean = |total: u64| total as f64 / cells as f64;
        Self { seats: mean(seats), unbounded_views: mean(unbounded_views), link_ends: mean(link_ends) }
    }
}

/// The seats of a block, and those within reach in the blocks above and below.
fn read_window(grid: &Grid, place: Place) -> [Plane; 3] {
    let mut planes = [Plane::default(); 3];
    for row in place.top().saturating_sub(REACH)..grid.height().min(place.top() + BLOCK_ROWS + REACH) {
        let [cells, ..] = words_from(grid.seat_row(row), place.left() as isize - REACH as isize);
        planes.as_flattened_mut()[row + BLOCK_ROWS - place.top()] = cells as u32;
    }
    planes
}
