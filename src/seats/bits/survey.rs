//! Measuring all the lines of a grid, hundreds side by side.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;

use super::kernel::BLOCK_ROWS;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

/// The words that are worked on side by side: a cache line of a row.
pub(super) const WORDS: usize = 8;

/// The cells of `row` from column `left` on, with floor for those outside it.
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

/// The most bands that lie from one end of a line of sight to the other, and at least 1: how far a change can travel in
/// one generation. If the grid `goes_on` below, a line that leaves it there counts as if it met a seat at once.
pub(crate) fn longest_sight(
    grid: &Grid,
    goes_on: bool,
    level: Level,
    threads: usize,
    watch: ProgressRef,
) -> Result<usize> {
    let longest = AtomicUsize::new(1);
    parallel::for_each(threads, bundles(grid), |_, bundle| {
        longest.fetch_max(dispatch!(level, longest_in_bundle(grid, bundle, goes_on)), Relaxed);
        watch.check()
    })?;
    Ok(longest.into_inner())
}

#[inline(always)]
fn longest_in_bundle(grid: &Grid, bundle: Bundle, goes_on: bool) -> usize {
    /// The rows read before looking whether every line has met a seat, as on a dense grid they soon have.
    const GLANCE: usize = 2;
    let (width, height, rows) = (grid.width() as isize, grid.height(), bundle.rows(grid));
    let bands = rows.start / BLOCK_ROWS..rows.end.div_ceil(BLOCK_ROWS);

    let (mut longest, mut seen, mut before, mut last_band) = (1, [0; WORDS], [0; WORDS], [0; LINES]);
    for band in bands.clone() {
        let mut met = [0; WORDS];
        for top in (band * BLOCK_ROWS..(band + 1) * BLOCK_ROWS).step_by(GLANCE) {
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
            if (0..width).contains(&(bundle.left(height) + line as isize)) {
                longest = longest.max(bands.end - last_band[line]);
            }
        }
    }
    longest
}
