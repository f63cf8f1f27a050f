//! Following lines of sight across the floor.
//!
//! Where few lines are long, those are walked cell by cell. Any other grid gets [rotated](super::rotated) bitboards.

use bitvec::prelude::*;

use super::ends::LinkChange;
use super::rotated::Rotated;
use crate::Grid;
use crate::memory::List;
use crate::seats::automaton::Setup;
use crate::seats::bits::block::{BLOCK_WIDTH, REACH};
use crate::seats::bits::tuning::BATCH;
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
    pub fn follow(&self, setup: Setup, changes: &mut List<LinkChange>) {
        let mut kept = 0;
        for first in (0..changes.len()).step_by(BATCH) {
            let end = changes.len().min(first + BATCH);
            let batch = &mut changes[first..end];
            let unresolved = match self {
                Self::Rotated(rotated) => rotated.follow_short(setup.level, batch),
                Self::Walked => u64::MAX >> (BATCH - batch.len()),
            };
            let mut dead_ends = 0u64;
            for number in ones(unresolved) {
                let LinkChange { view, odd, .. } = batch[number];
                let ((row, col), direction) = (batch[number].cell(), view.direction());
                let steps = match self {
                    Self::Rotated(rotated) => rotated.distance(row, col, direction),
                    Self::Walked => walk(setup.grid, row, col, direction),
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

/// The steps from the end of a link to the next seat in `direction`.
#[inline(always)]
fn walk(grid: &Grid, row: usize, col: usize, direction: usize) -> Option<usize> {
    let seats = |row| grid.seat_row(row).view_bits::<Lsb0>();
    // Most links are short, so a row too is walked for a while before it is searched by words.
    let longest = if DIRECTIONS[direction].0 == 0 { BLOCK_WIDTH } else { usize::MAX };
    for steps in REACH + 1..longest {
        let (row, col) = ahead(row, col, direction, steps);
        if row >= grid.height() || col >= grid.width() {
            return None;
        } else if seats(row)[col] {
            return Some(steps);
        }
    }
    match DIRECTIONS[direction] {
        (_, -1) => seats(row)[..col].last_one().map(|far| col - far),
        _ => seats(row)[col + 1..].first_one().map(|between| between + 1),
    }
}
