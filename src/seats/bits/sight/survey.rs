//! Measuring all the lines of a grid, hundreds side by side.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::seats::automaton::Setup;
use crate::seats::bits::block::BLOCK_HEIGHT;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

/// The words that are worked on side by side: a cache line of a row.
pub(crate) const WORDS: usize = 8;

/// The cells of `row` from column `left` on, with floor for those outside it.
#[inline(always)]
pub(crate) fn words_from(row: &[u64], left: isize) -> [u64; WORDS] {
    let (first, shift) = (left >> 6, left & 63);
    let mut words = [0; WORDS + 1];
    match row.get(first as usize..).and_then(<[u64]>::first_chunk) {
        Some(inside) => words = *inside,
        None => (0..=WORDS).for_each(|index| words[index] = *row.get((first + index as isize) as usize).unwrap_or(&0)),
    }
    std::array::from_fn(|index| words[index] >> shift | words[index + 1] << 1 << (63 - shift))
}

/// For each of the axes 0 to 2, the columns that a line moves to the right in each row down.
pub(crate) const SLANTS: [isize; 3] = [1, 0, -1];

/// The lines in a [`Bundle`].
const LINES: usize = 64 * WORDS;

/// Neighboring lines of one of the axes 0 to 2.
#[derive(Clone, Copy)]
struct Bundle {
    axis: usize,
    /// The first line's column in row 0, which may lie outside the grid.
    first: isize,
}

/// All the lines that are not rows.
fn bundles(grid: &Grid) -> impl Iterator<Item = Bundle> + Send {
    let (width, height) = (grid.width() as isize, grid.height() as isize);
    SLANTS.into_iter().enumerate().flat_map(move |(axis, slant)| {
        let lines = (-slant * height).min(0)..width + (-slant * height).max(0);
        lines.step_by(LINES).map(move |first| Bundle { axis, first })
    })
}

impl Bundle {
    /// The first line's column in `row`.
    #[inline(always)]
    fn left(self, row: usize) -> isize {
        self.first + SLANTS[self.axis] * row as isize
    }

    /// The rows in which any of the lines is in the grid.
    fn rows(self, grid: &Grid) -> Range<usize> {
        let (first, width) = (self.first, grid.width() as isize);
        let (top, end) = match SLANTS[self.axis] {
            0 => (0, isize::MAX),
            1 => (1 - first - LINES as isize, width - first),
            _ => (first - width, first + LINES as isize),
        };
        top.max(0) as usize..grid.height().min(end.max(0) as usize)
    }
}

/// The most borders between block rows that a line of sight crosses, and at least 1: how far a change can travel in one
/// generation. If the grid `goes_on` below, a line that leaves it there counts as meeting a seat in the next row.
pub(crate) fn slope(setup: Setup, goes_on: bool) -> Result<usize> {
    let Setup { grid, level, threads, progress } = setup;
    let longest = AtomicUsize::new(1);
    // In a grid no wider than a block is high, a diagonal crosses at most one border.
    let may_be_longer = |bundle: &Bundle| SLANTS[bundle.axis] == 0 || grid.width() > BLOCK_HEIGHT;
    parallel::for_each(threads, bundles(grid).filter(may_be_longer), |_, bundle| {
        longest.fetch_max(dispatch!(level, longest_in_bundle(grid, bundle, goes_on)), Relaxed);
        progress.check()
    })?;
    Ok(longest.into_inner())
}

#[inline(always)]
fn longest_in_bundle(grid: &Grid, bundle: Bundle, goes_on: bool) -> usize {
    /// The rows read before looking whether every line has met a seat, as on a dense grid they soon have.
    const GLANCE: usize = 2;
    let (width, height, rows) = (grid.width() as isize, grid.height(), bundle.rows(grid));
    let block_rows = rows.start / BLOCK_HEIGHT..rows.end.div_ceil(BLOCK_HEIGHT);

    let (mut longest, mut seen, mut before, mut last_block_row) = (1, [0; WORDS], [0; WORDS], [0; LINES]);
    for block_row in block_rows.clone() {
        let mut met = [0; WORDS];
        for top in (block_row * BLOCK_HEIGHT..(block_row + 1) * BLOCK_HEIGHT).step_by(GLANCE) {
            for row in top..height.min(top + GLANCE) {
                let seats = words_from(grid.seat_row(row), bundle.left(row));
                met = std::array::from_fn(|word| met[word] | seats[word]);
            }
            if met == [!0; WORDS] {
                break;
            }
        }
        for word in 0..WORDS {
            for line in ones(before[word] & !met[word]) {
                last_block_row[64 * word + line] = block_row - 1;
            }
            for line in ones(seen[word] & !before[word] & met[word]) {
                longest = longest.max(block_row - last_block_row[64 * word + line]);
            }
            seen[word] |= met[word];
        }
        before = met;
    }
    for word in 0..if goes_on { WORDS } else { 0 } {
        for line in ones(seen[word] & !before[word]).map(|line| 64 * word + line) {
            if (0..width).contains(&(bundle.left(height) + line as isize)) {
                longest = longest.max(block_rows.end - last_block_row[line]);
            }
        }
    }
    longest
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Puzzle;

    #[test]
    fn the_slope_is_that_of_the_longest_line_of_sight() {
        let (width, height) = (1100usize, 150usize);
        for (col, slant) in
            [0, 63, 64, 361, 362, 511, 512, 949].into_iter().flat_map(|col| SLANTS.map(|slant| (col, slant)))
        {
            let col: usize = if slant < 0 { width - 1 - col } else { col };
            for (top, bottom) in [(0, 149), (15, 16), (31, 64), (70, 143)] {
                let is_seat =
                    |row, at| (row == top || row == bottom) && at == col.wrapping_add_signed(slant * row as isize);
                let tile = |row, at| if is_seat(row, at) { b'L' } else { b'.' };
                let grid = Grid::from_fn(Puzzle::Seats, width, height, tile).unwrap();
                let slope = |goes_on| slope(Setup::on_threads(&grid, 1), goes_on).unwrap();
                assert_eq!(slope(false), bottom / BLOCK_HEIGHT - top / BLOCK_HEIGHT);
                // Another line of the upper seat leaves the grid below without meeting one.
                assert_eq!(slope(true), height.div_ceil(BLOCK_HEIGHT) - top / BLOCK_HEIGHT);
            }
        }
    }
}
