//! Finding out whether a run is monotone.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::prelude::*;

use super::block::{BLOCK_WIDTH, OWN, Place, Plane, REACH, Shape};
use super::kernel::neighbors::{NeighborCount, adjacent, in_sight};
use super::kernel::window::{Window, by_parts, load};
use super::layout::{batch_block_rows, block_word, read_column};
use super::sight::lines::{ahead, walk};
use crate::memory::Buffer;
use crate::seats::automaton::{Setup, Start};
use crate::seats::rules::{Rule, Run};
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

/// Looks only at the blocks with an occupied seat, and stops at the first seat that is crowded.
pub(crate) fn classify(setup: Setup, run: Run) -> Result<Start> {
    let Setup { grid, threads, progress, .. } = setup;
    if grid.starts_empty() {
        return Ok(Start::Empty);
    }
    let (shape, is_crowded) = (Shape::of(grid), AtomicBool::new(false));
    let batches = parallel::batches(shape.block_rows, batch_block_rows(shape, threads));
    parallel::for_each(threads, batches, |_, batch| {
        let mut columns = OccupiedColumns::new(shape)?;
        for block_row in batch.map(|above| above + 1).take_while(|_| !is_crowded.load(Relaxed)) {
            columns.gather(grid, shape.rows(block_row));
            let block_cols = (1..=shape.block_cols).filter(|&block_col| columns.any_near(block_col));
            let mut places = block_cols.map(|col| Place { block_row: block_row as u32, block_col: col as u32 });
            if places.any(|place| has_crowded_seat(setup, run, place)) {
                is_crowded.store(true, Relaxed);
            }
        }
        progress.check()
    })?;
    Ok(if is_crowded.into_inner() { Start::Crowded } else { Start::Uncrowded })
}

/// The columns in which some rows have an occupied seat.
pub(super) struct OccupiedColumns(Buffer<u64>);

impl OccupiedColumns {
    pub fn new(shape: Shape) -> Result<Self> {
        Ok(Self(Buffer::dense(shape.width.div_ceil(64))?))
    }

    pub fn gather(&mut self, grid: &Grid, rows: Range<usize>) {
        self.0.fill(0);
        for row in rows {
            for (all, word) in self.0.iter_mut().zip(grid.occupied_row(row).unwrap_or_default()) {
                *all |= word;
            }
        }
    }

    /// Whether any lies in a block column, or within reach of it.
    pub fn any_near(&self, block_col: usize) -> bool {
        block_word(&self.0, (block_col - 1) * BLOCK_WIDTH) != 0
    }
}

fn has_crowded_seat(setup: Setup, run: Run, place: Place) -> bool {
    let (grid, shape) = (setup.grid, Shape::of(setup.grid));
    let occupied = read_column(shape, place, |row| grid.occupied_row(row).unwrap_or_default());
    let seats = if run.rule == Rule::Sight { read_column(shape, place, |row| grid.seat_row(row)) } else { occupied };
    let (occupied, seats) = (Window::new(occupied.each_ref()), Window::new(seats.each_ref()));

    // Counts as if an occupied seat lay beyond reach wherever none is seen within it.
    let mut suspects = Plane::default();
    dispatch!(setup.level, simd => {
        let count = NeighborCount(by_parts(simd, #[inline(always)] |part| {
            let mut seen = adjacent(part, occupied);
            if run.rule == Rule::Sight {
                let any = in_sight(part, seats, seats);
                seen = in_sight(part, occupied, seats);
                for direction in 0..8 {
                    seen[direction] |= !any[direction];
                }
            }
            NeighborCount::new(seen, part.none()).0
        }));
        (load(simd, occupied.own) & count.at_least(run.tolerance) & OWN).store_array(&mut suspects);
    });

    let occupied_in_sight = |row, col| {
        let far = |direction| walk(grid, row, col, direction, 0).map(|steps| ahead(row, col, direction, steps));
        (0..8).filter_map(far).filter(|&(row, col)| grid.tile(row, col) == Some(b'#')).count()
    };
    suspects.iter().zip(place.top()..).any(|(&word, row)| {
        let mut cols = ones(word.into()).map(|bit| place.left() + bit - REACH);
        cols.any(|col| run.rule == Rule::Adjacent || occupied_in_sight(row, col) >= run.tolerance.into())
    })
}
