//! Following lines of sight across the floor.
//!
//! Where few lines are long, those are walked cell by cell. Any other grid gets [rotated](super::rotated) bitboards.

use bitvec::prelude::*;
use bytemuck::Zeroable;

use super::kernel::{BLOCK_COLS, BLOCK_ROWS, REACH};
use super::layout::{Layout, Place};
use super::rotated::Rotated;
use super::sweep::BATCH;
use crate::Grid;
use crate::seats::rules::DIRECTIONS;
use crate::tiles::ones;

/// So far along a link, its end is looked for in the blocks, which the kernel has just had in the cache.
const NEAR: usize = REACH + 3;

/// A seat of a block and a direction in which it looks, as `direction << 9 | lane << 5 | bit`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub(super) struct View(pub u16);

impl View {
    #[inline(always)]
    pub fn direction(self) -> usize {
        usize::from(self.0 >> 9) % 8
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        usize::from(self.0 >> 5) % BLOCK_ROWS
    }

    #[inline(always)]
    pub fn bit(self) -> usize {
        usize::from(self.0) % 32
    }
}

/// One end of a link, and the parity of a generation in which a seat of that link changed.
#[derive(Clone, Copy)]
pub(super) struct LinkChange {
    pub place: Place,
    pub view: View,
    pub odd: bool,
}

impl LinkChange {
    #[inline(always)]
    pub fn new(row: usize, col: usize, direction: usize, odd: bool) -> Self {
        let place = Place::of(row, col);
        let view = View((direction << 9 | (row % BLOCK_ROWS) << 5 | (col - place.left() + REACH)) as u16);
        Self { place, view, odd }
    }
}

/// The means to find the next seat on a line.
pub(super) enum Lines {
    Walked,
    Rotated(Rotated),
}

impl Lines {
    /// Moves each change from the `first` on from the seat that changed to the seat that sees it, and drops those that
    /// none sees.
    #[inline(never)]
    pub fn follow(&self, layout: &Layout, changes: &mut Vec<LinkChange>, first: usize) {
        let mut dead_ends = false;
        for changes in changes[first..].chunks_mut(BATCH) {
            let unresolved = match self {
                Self::Rotated(rotated) => rotated.follow_short(layout.level, changes),
                Self::Walked => follow_near(layout, changes),
            };
            for number in ones(unresolved) {
                let LinkChange { place, view, odd } = changes[number];
                let (row, col, direction) =
                    (place.top() + view.lane(), place.left() + view.bit() - REACH, view.direction());
                let steps = match self {
                    Self::Rotated(rotated) => rotated.distance(row, col, direction),
                    Self::Walked => walk(layout.grid, row, col, direction),
                };
                let far = steps.map(|steps| ahead(row, col, direction, steps));
                let nowhere = LinkChange { place: Place::default(), view, odd };
                changes[number] = far.map_or(nowhere, |(row, col)| LinkChange::new(row, col, 7 - direction, odd));
                dead_ends |= far.is_none();
            }
        }
        if dead_ends {
            changes.extract_if(first.., |change| change.place == Place::default()).for_each(drop);
        }
    }
}

/// The cell so many `steps` away, which may lie outside the grid.
#[inline(always)]
pub(super) fn ahead(row: usize, col: usize, direction: usize, steps: usize) -> (usize, usize) {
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
            let (row, col) = ahead(BLOCK_ROWS + view.lane(), BLOCK_COLS + view.bit() - REACH, view.direction(), steps);
            let mut far = LinkChange::new(row, col, 7 - view.direction(), odd);
            far.place = Place { band: place.band + far.place.band - 2, strip: place.strip + far.place.strip - 2 };
            let word = layout.seats.get(layout.shape.index(far.place)).map_or(0, |seats| seats[far.view.lane()]);
            let is_seat = word >> far.view.bit() & 1 != 0;
            changes[number] = std::hint::select_unpredictable(is_seat, far, change);
            unresolved ^= u64::from(is_seat) << number;
        }
    }
    unresolved
}

/// The steps from a seat to the next in `direction`, which are more than [`NEAR`].
#[inline(never)]
fn walk(grid: &Grid, row: usize, col: usize, direction: usize) -> Option<usize> {
    let seats = |row| grid.seat_row(row).view_bits::<Lsb0>();
    match DIRECTIONS[direction] {
        (0, -1) => seats(row)[..col].last_one().map(|far| col - far),
        (0, _) => seats(row)[col + 1..].first_one().map(|between| between + 1),
        _ => {
            let cells = (NEAR + 1..).map(|steps| (steps, ahead(row, col, direction, steps)));
            let mut inside = cells.take_while(|&(_, (row, col))| row < grid.height() && col < grid.width());
            inside.find(|&(_, (row, col))| seats(row)[col]).map(|(steps, _)| steps)
        }
    }
}
