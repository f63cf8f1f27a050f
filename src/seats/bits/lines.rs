//! Following lines of sight across the floor.
//!
//! On a dense grid the few long lines are walked cell by cell. A sparse one gets [rotated](super::rotated) bitboards.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;
use fearless_simd::Level;

use super::kernel::{BLOCK_ROWS, REACH};
use super::layout::{Layout, Place};
use super::rotated::Rotated;
use super::sweep::BATCH;
use crate::memory;
use crate::prefetch::prefetch;
use crate::progress::Watch;
use crate::seats::rules::DIRECTIONS;
use crate::simd::with_bit_instructions;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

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
    fn new(row: usize, col: usize, direction: usize, odd: bool) -> Self {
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
    /// Moves each change from the seat that changed to the seat that sees it, and drops those that none sees.
    #[inline(never)]
    pub fn follow(&self, layout: &Layout, changes: &mut Vec<LinkChange>) {
        let mut dead_ends = false;
        for changes in changes.chunks_mut(BATCH) {
            let unresolved = match self {
                Self::Rotated(rotated) => rotated.follow_short(layout.level, changes),
                Self::Walked => {
                    changes.iter().for_each(|&change| prefetch_walk(layout.grid, change));
                    u64::MAX >> (BATCH - changes.len())
                }
            };
            for number in ones(unresolved) {
                let LinkChange { place, view, odd } = changes[number];
                let (row, col) = (place.top() + view.lane(), place.left() + view.bit() - REACH);
                let far = self.next_seat(layout.grid, row, col, view.direction(), REACH);
                let nowhere = LinkChange { place: Place::default(), view, odd };
                changes[number] =
                    far.map_or(nowhere, |(row, col)| LinkChange::new(row, col, 7 - view.direction(), odd));
                dead_ends |= far.is_none();
            }
        }
        if dead_ends {
            changes.retain(|change| change.place != Place::default());
        }
    }

    /// The first seat that a cell sees in `direction`, where the next `floor` cells are known to hold none.
    #[inline(always)]
    fn next_seat(&self, grid: &Grid, row: usize, col: usize, direction: usize, floor: usize) -> Option<(usize, usize)> {
        let steps = match self {
            Self::Rotated(rotated) => rotated.distance(row, col, direction)?,
            Self::Walked => walk(grid, row, col, direction, floor)?,
        };
        Some(ahead(row, col, direction, steps))
    }

    /// The seats that look in `direction` past the kernel's reach and see no seat at all, as if one had emptied there.
    pub fn dead_ends(&self, grid: &Grid, direction: usize, watch: Watch) -> Result<Vec<LinkChange>> {
        let (width, height) = (grid.width(), grid.height());
        let (down, right) = DIRECTIONS[direction];
        let mut ends = Vec::new();
        if down != 0 && height <= REACH + 1 || right != 0 && width <= REACH + 1 {
            return Ok(ends);
        }
        // The cells from which a step in `direction` leaves the grid.
        let (last_row, last_col) = (if down < 0 { 0 } else { height - 1 }, if right < 0 { 0 } else { width - 1 });
        let along_row = (0..if down == 0 { 0 } else { width }).map(|col| (last_row, col));
        let along_col = (0..if right == 0 { 0 } else { height }).filter(|&row| down == 0 || row != last_row);
        for (edge_row, edge_col) in along_row.chain(along_col.map(|row| (row, last_col))) {
            if is_seat(grid, edge_row, edge_col) {
                continue;
            }
            watch.check()?;
            if let Some((row, col)) = self.next_seat(grid, edge_row, edge_col, 7 - direction, 0)
                && row.abs_diff(edge_row).max(col.abs_diff(edge_col)) > REACH
            {
                memory::push(&mut ends, LinkChange::new(row, col, direction, true))?;
            }
        }
        Ok(ends)
    }
}

/// The cell so many `steps` away, which may lie outside the grid.
#[inline(always)]
fn ahead(row: usize, col: usize, direction: usize, steps: usize) -> (usize, usize) {
    let (down, right) = DIRECTIONS[direction % 8];
    (row.wrapping_add_signed(down * steps as isize), col.wrapping_add_signed(right * steps as isize))
}

/// Asks for the cell at which the walk along a link begins, and on a dense grid mostly ends.
#[inline(always)]
fn prefetch_walk(grid: &Grid, LinkChange { place, view, .. }: LinkChange) {
    let (row, col) = ahead(place.top() + view.lane(), place.left() + view.bit() - REACH, view.direction(), REACH + 1);
    prefetch(grid.seat_row(row.min(grid.height() - 1)), col / 64);
}

/// The steps from a cell to the first seat in `direction`, which are more than `floor`.
#[inline(never)]
fn walk(grid: &Grid, row: usize, col: usize, direction: usize, floor: usize) -> Option<usize> {
    let cells = (floor + 1..).map(|steps| (steps, ahead(row, col, direction, steps)));
    let mut inside = cells.take_while(|&(_, (row, col))| row < grid.height() && col < grid.width());
    inside.find(|&(_, (row, col))| is_seat(grid, row, col)).map(|(steps, _)| steps)
}

#[inline(always)]
fn is_seat(grid: &Grid, row: usize, col: usize) -> bool {
    grid.seat_row(row)[col / 64] >> (col % 64) & 1 != 0
}

/// The 64 cells of `row` from column `left` on, with floor for those outside it.
#[inline(always)]
pub(super) fn cells_from(row: &[u64], left: isize) -> u64 {
    let word = |index: isize| row.get(index as usize).copied().unwrap_or(0);
    ((u128::from(word((left >> 6) + 1)) << 64 | u128::from(word(left >> 6))) >> (left & 63)) as u64
}

/// The words that are worked on side by side: a cache line of a row.
pub(super) const WORDS: usize = 8;

/// [`cells_from`], for several words in a row.
#[inline(always)]
pub(super) fn words_from(row: &[u64], left: isize) -> [u64; WORDS] {
    let (first, shift) = (left >> 6, left & 63);
    let mut words = [0; WORDS + 1];
    match row.get(first as usize..).and_then(<[u64]>::first_chunk) {
        Some(inside) => words = *inside,
        None => (0..=WORDS).for_each(|index| words[index] = *row.get((first + index as isize) as usize).unwrap_or(&0)),
    }
    std::array::from_fn(|index| words[index] >> shift | words[index + 1] << 1 << (63 - shift))
}

/// For each of the axes 0 to 2, the columns that a line moves to the right in each row down.
pub(super) const SLANTS: [isize; 3] = [1, 0, -1];

/// The most bands that lie from one end of a line of sight to the other, and at least 1: how far a change can travel in
/// one generation. If the grid `goes_on` below, a line that leaves it there counts as if it met a seat at once.
pub(crate) fn longest_sight(grid: &Grid, goes_on: bool, level: Level, threads: usize, watch: Watch) -> Result<usize> {
    let (width, height) = (grid.width() as isize, grid.height() as isize);
    // A line is named by its column in row 0, which may lie outside the grid.
    let batches = SLANTS.into_iter().flat_map(|slant| {
        let lines = (-slant * height).min(0)..width + (-slant * height).max(0);
        lines.step_by(64 * WORDS).map(move |first| (slant, first))
    });
    let longest = AtomicUsize::new(1);
    parallel::for_each(threads, batches, |_, (slant, first)| {
        longest.fetch_max(with_bit_instructions!(level, longest_in_lines(grid, first, slant, goes_on)), Relaxed);
        watch.check()
    })?;
    Ok(longest.into_inner())
}

/// [`longest_sight`] on the [`WORDS`] of lines from `first_line` on.
#[inline(always)]
fn longest_in_lines(grid: &Grid, first_line: isize, slant: isize, goes_on: bool) -> usize {
    const LINES: usize = 64 * WORDS;
    /// The rows read before looking whether every line has met a seat, as on a dense grid they soon have.
    const GLANCE: usize = 2;
    let (width, height) = (grid.width() as isize, grid.height());
    let (top, end) = match slant {
        0 => (0, height as isize),
        1 => (1 - first_line - LINES as isize, width - first_line),
        _ => (first_line - width, first_line + LINES as isize),
    };
    let bands = top.max(0) as usize / BLOCK_ROWS..(end.max(0) as usize).min(height).div_ceil(BLOCK_ROWS);

    let (mut longest, mut seen, mut before, mut last_band) = (1, [0; WORDS], [0; WORDS], [0; LINES]);
    for band in bands.clone() {
        let mut met = [0; WORDS];
        for top in (band * BLOCK_ROWS..(band + 1) * BLOCK_ROWS).step_by(GLANCE) {
            for row in top..height.min(top + GLANCE) {
                let seats = words_from(grid.seat_row(row), first_line + slant * row as isize);
                met = std::array::from_fn(|word| met[word] | seats[word]);
            }
            if met == [!0; WORDS] {
                break;
            }
        }
        for word in 0..WORDS {
            for line in ones(before[word] & !met[word]) {
                last_band[64 * word + line] = band - 1;
            }
            for line in ones(seen[word] & !before[word] & met[word]) {
                longest = longest.max(band - last_band[64 * word + line]);
            }
            seen[word] |= met[word];
        }
        before = met;
    }
    for word in 0..if goes_on { WORDS } else { 0 } {
        for line in ones(seen[word] & !before[word]).map(|line| 64 * word + line) {
            if (0..width).contains(&(first_line + line as isize + slant * height as isize)) {
                longest = longest.max(bands.end - last_band[line]);
            }
        }
    }
    longest
}
