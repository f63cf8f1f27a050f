//! Following lines of sight across the floor.
//!
//! Where few lines are long, those are walked cell by cell. Any other grid gets [rotated](super::rotated) bitboards.

use bitvec::prelude::*;

use super::ends::LinkChange;
use super::rotated::Rotated;
use crate::Grid;
use crate::memory::List;
use crate::seats::bits::block::{BLOCK_HEIGHT, BLOCK_WIDTH, Place, REACH};
use crate::seats::bits::layout::Layout;
use crate::seats::bits::tuning::{BATCH, NEAR};
use crate::seats::rules::DIRECTIONS;
use crate::tiles::ones;

/// The means to find the next seat on a line.
pub(crate) enum Lines {
    Walked,
    Rotated(Rotated),
}

impl Lines {
    /// Moves each change from the seat that changed to the seat that sees it, and drops those that none sees.
    #[inline(never)]
    pub fn follow(&self, layout: &Layout, changes: &mut List<LinkChange>) {
        let mut kept = 0;
        for first in (0..changes.len()).step_by(BATCH) {
            let end = changes.len().min(first + BATCH);
            let batch = &mut changes[first..end];
            let unresolved = match self {
                Self::Rotated(rotated) => rotated.follow_short(layout.setup.level, batch),
                Self::Walked => follow_near(layout, batch),
            };
            let mut dead_ends = 0u64;
            for number in ones(unresolved) {
                let LinkChange { view, odd, .. } = batch[number];
                let ((row, col), direction) = (batch[number].cell(), view.direction());
                let steps = match self {
                    Self::Rotated(rotated) => rotated.distance(row, col, direction),
                    Self::Walked => walk(layout.setup.grid, row, col, direction, NEAR),
                };
                match steps.map(|steps| ahead(row, col, direction, steps)) {
                    Some((row, col)) => batch[number] = LinkChange::new(row, col, 7 - direction, odd),
                    None => dead_ends |= 1 << number,
                }
            }
            if dead_ends == 0 && kept == first {
                kept = end;
                continue;
            }
            for index in first..end {
                changes[kept] = changes[index];
                kept += usize::from(dead_ends >> (index - first) & 1 == 0);
            }
        }
        changes.truncate(kept);
    }
}

/// The cell so many `steps` away, which may lie outside the grid.
#[inline(always)]
pub(crate) fn ahead(row: usize, col: usize, direction: usize, steps: usize) -> (usize, usize) {
    let (down, right) = DIRECTIONS[direction % 8];
    (row.wrapping_add_signed(down * steps as isize), col.wrapping_add_signed(right * steps as isize))
}

/// [`Lines::follow`] for those of a batch of changes whose links end within [`NEAR`] cells. Returns a bit for each other.
#[inline(always)]
fn follow_near(layout: &Layout, changes: &mut [LinkChange]) -> u64 {
    let mut unresolved = u64::MAX >> (BATCH - changes.len());
    for steps in REACH + 1..=NEAR {
        for number in ones(unresolved) {
            let change = changes[number];
            let LinkChange { place, view, odd } = change;
            // Counted from the block up and to the left, which is at worst padding, no cell is negative.
            let (row, col) =
                ahead(BLOCK_HEIGHT + view.lane(), BLOCK_WIDTH + view.bit() - REACH, view.direction(), steps);
            let mut far = LinkChange::new(row, col, 7 - view.direction(), odd);
            far.place = Place {
                block_row: place.block_row + far.place.block_row - 2,
                block_col: place.block_col + far.place.block_col - 2,
            };
            let word = layout.seats.get(layout.shape.index(far.place)).map_or(0, |seats| seats[far.view.lane()]);
            let is_seat = word >> far.view.bit() & 1 != 0;
            changes[number] = std::hint::select_unpredictable(is_seat, far, change);
            unresolved ^= u64::from(is_seat) << number;
        }
    }
    unresolved
}

/// The steps from a seat to the next in `direction`, given that the first `skipped` cells are floor.
#[inline(never)]
pub(crate) fn walk(grid: &Grid, row: usize, col: usize, direction: usize, skipped: usize) -> Option<usize> {
    let seats = |row| grid.seat_row(row).view_bits::<Lsb0>();
    match DIRECTIONS[direction] {
        (0, -1) => seats(row)[..col].last_one().map(|far| col - far),
        (0, _) => seats(row)[col + 1..].first_one().map(|between| between + 1),
        _ => {
            let cells = (skipped + 1..).map(|steps| (steps, ahead(row, col, direction, steps)));
            let mut inside = cells.take_while(|&(_, (row, col))| row < grid.height() && col < grid.width());
            inside.find(|&(_, (row, col))| seats(row)[col]).map(|(steps, _)| steps)
        }
    }
}
