//! Following lines of sight across the floor.
//!
//! On a dense grid the few long lines are walked cell by cell. A sparse one gets rotated bitboards, as in chess
//! programs: a copy of the seats for each of the four axes, in which the cells of a line are the bits of a word. The
//! next seat is then one count of zeros away.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::kernel::{BLOCK_ROWS, REACH};
use super::layout::Layout;
use crate::memory::{self, Buffer};
use crate::progress::Watch;
use crate::seats::rules::DIRECTIONS;
use crate::simd::with_bit_instructions;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

/// A seat, a direction in which it looks along a link, and the parity of a generation in which one end changed.
#[derive(Clone, Copy)]
pub(super) struct LinkChange {
    pub row: u32,
    pub col: u32,
    pub direction: u8,
    pub odd: bool,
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
        let (grid, mut kept) = (layout.grid, 0);
        with_bit_instructions!(
            layout.level,
            for index in 0..changes.len() {
                let LinkChange { row, col, direction, odd } = changes[index];
                if let Some((row, col)) = self.next_seat(grid, row as usize, col as usize, direction.into(), REACH) {
                    changes[kept] = LinkChange { row: row as u32, col: col as u32, direction: 7 - direction, odd };
                    kept += 1;
                }
            }
        );
        changes.truncate(kept);
    }

    /// The first seat that a cell sees in `direction`, where the next `floor` cells are known to hold none.
    #[inline(always)]
    fn next_seat(&self, grid: &Grid, row: usize, col: usize, direction: usize, floor: usize) -> Option<(usize, usize)> {
        let (down, right) = DIRECTIONS[direction & 7];
        let at = |steps: usize| {
            (row.wrapping_add_signed(down * steps as isize), col.wrapping_add_signed(right * steps as isize))
        };
        match self {
            Self::Rotated(rotated) => rotated.distance(row, col, direction).map(at),
            Self::Walked => (floor + 1..)
                .map(at)
                .take_while(|&(row, col)| row < grid.height() && col < grid.width())
                .find(|&(row, col)| is_seat(grid, row, col)),
        }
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
                let end = LinkChange { row: row as u32, col: col as u32, direction: direction as u8, odd: true };
                memory::push(&mut ends, end)?;
            }
        }
        Ok(ends)
    }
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

/// For each of the axes 0 to 2, the columns that a line moves to the right in each row down.
const SLANTS: [isize; 3] = [1, 0, -1];

/// The seats along each axis. The directions `axis` and `7 - axis` share one.
///
/// An axis cuts its lines into *segments* of 64 rows, or of 64 columns for the horizontal one. Words of the same segment
/// lie side by side, numbered by where their line begins, plus 64.
pub(super) struct Rotated {
    words: Buffer<u64>,
    axes: [Axis; 4],
}

#[derive(Clone, Copy)]
struct Axis {
    first_word: usize,
    segments: usize,
    /// The words in a segment.
    lines: usize,
    slant: isize,
}

impl Rotated {
    fn axes(grid: &Grid) -> [Axis; 4] {
        let (segments, lines) = (grid.height().div_ceil(64), (grid.width() + 128).next_multiple_of(64));
        std::array::from_fn(|axis| {
            let first_word = axis * segments * lines;
            match SLANTS.get(axis) {
                Some(&slant) => Axis { first_word, segments, lines, slant },
                None => Axis { first_word, segments: grid.width().div_ceil(64), lines: grid.height() + 64, slant: 0 },
            }
        })
    }

    /// The words that the boards of `grid` take.
    pub fn words(grid: &Grid) -> usize {
        let last = Self::axes(grid)[3];
        last.first_word + last.segments * last.lines
    }

    pub fn new(layout: &Layout) -> Result<Self> {
        /// The horizontal segments that are copied together: one cache line of each row.
        const SIDE_BY_SIDE: usize = 8;
        let Layout { grid, level, threads, watch, .. } = *layout;
        let axes = Self::axes(grid);
        let mut words = Buffer::dense(Self::words(grid))?;
        let (crossing, horizontal) = words.split_at_mut(axes[3].first_word);
        parallel::for_each(threads, crossing.chunks_mut(axes[0].lines), |index, words| {
            let (slant, segment) = (SLANTS[index / axes[0].segments], index % axes[0].segments);
            with_bit_instructions!(level, rotate_segment(grid, 64 * segment, slant, words));
            watch.check()
        })?;
        parallel::for_each(threads, horizontal.chunks_mut(SIDE_BY_SIDE * axes[3].lines), |index, words| {
            for (words, segment) in words.chunks_mut(axes[3].lines).zip(index * SIDE_BY_SIDE..) {
                for (row, word) in words[64..].iter_mut().enumerate() {
                    *word = grid.seat_row(row)[segment];
                }
            }
            watch.check()
        })?;
        Ok(Self { words, axes })
    }

    /// The steps from a cell to the first seat in `direction`.
    #[inline(always)]
    fn distance(&self, row: usize, col: usize, direction: usize) -> Option<usize> {
        let forward = direction >= 4;
        let index = select_unpredictable(forward, 7 - direction, direction) & 3;
        let axis = &self.axes[index];
        let (along, across) = select_unpredictable(index == 3, (col, row), (row, col));
        let (mut segment, bit) = (along / 64, along % 64);
        let mut line = (across + 64).wrapping_add_signed(-axis.slant * bit as isize);
        let zeros = |word: u64| select_unpredictable(forward, word.trailing_zeros(), word.leading_zeros()) as usize;

        let word = self.words[axis.first_word + segment * axis.lines + line];
        let ahead = select_unpredictable(forward, word >> bit >> 1, word << (63 - bit) << 1);
        if ahead != 0 {
            return Some(zeros(ahead) + 1);
        }
        let (step, mut distance) = select_unpredictable(forward, (1, 64 - bit), (-1, bit + 1));
        loop {
            (segment, line) = (segment.wrapping_add_signed(step), line.wrapping_add_signed(64 * step * axis.slant));
            if segment >= axis.segments || line >= axis.lines {
                return None;
            }
            match self.words[axis.first_word + segment * axis.lines + line] {
                0 => distance += 64,
                word => return Some(distance + zeros(word)),
            }
        }
    }
}

/// Fills one segment of an axis from the 64 rows at `top`: shears them so that lines are columns, and transposes that
/// in six rounds of swaps (Warren, Hacker's Delight, 7-3), on several squares at once.
#[inline(always)]
fn rotate_segment(grid: &Grid, top: usize, slant: isize, out: &mut [u64]) {
    const SQUARES: usize = 8;
    for (out, first_line) in out.chunks_mut(64 * SQUARES).zip((0isize..).step_by(64 * SQUARES)) {
        let mut squares = [[0u64; SQUARES]; 64];
        for (words, row) in squares.iter_mut().zip(top..grid.height()) {
            let (cells, left) = (grid.seat_row(row), first_line - 64 + slant * (row - top) as isize);
            for (square, word) in words.iter_mut().enumerate() {
                *word = cells_from(cells, left + 64 * square as isize);
            }
        }
        for span in [32, 16, 8, 4, 2, 1] {
            let mask = u64::MAX / ((1 << span) + 1);
            for pairs in squares.chunks_exact_mut(2 * span) {
                let (upper, lower) = pairs.split_at_mut(span);
                for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
                    let swapped = (*upper >> span ^ *lower) & mask;
                    (*upper, *lower) = (*upper ^ swapped << span, *lower ^ swapped);
                }
            }
        }
        for (square, out) in out.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            for (word, words) in out.iter_mut().zip(&squares) {
                *word = words[square];
            }
        }
    }
}

/// The most bands that lie from one end of a line of sight to the other, and at least 1: how far a change can travel in
/// one generation. If the grid `goes_on` below, a line that leaves it there counts as if it met a seat at once.
pub(crate) fn longest_sight(grid: &Grid, goes_on: bool, threads: usize, watch: Watch) -> Result<usize> {
    let (width, height) = (grid.width() as isize, grid.height() as isize);
    let mut longest = 1;
    for slant in SLANTS {
        // A line is named by its column in row 0, which may lie outside the grid.
        let (first, end) = ((-slant * height).min(0), width + (-slant * height).max(0));
        let measure =
            |word: usize| watch.check().map(|()| longest_in_lines(grid, first + 64 * word as isize, slant, goes_on));
        let words = 0..((end - first) as usize).div_ceil(64);
        longest = match threads {
            1 => words.into_iter().try_fold(longest, |most, word| measure(word).map(|bands| most.max(bands)))?,
            _ => words.into_par_iter().map(measure).try_reduce(|| longest, |a, b| Ok(a.max(b)))?.max(longest),
        };
    }
    Ok(longest)
}

/// [`longest_sight`] on the 64 lines from `first_line` on.
fn longest_in_lines(grid: &Grid, first_line: isize, slant: isize, goes_on: bool) -> usize {
    /// The rows read before looking whether every line has met a seat, as on a dense grid they soon have.
    const GLANCE: usize = 4;
    let (width, height) = (grid.width() as isize, grid.height());
    let (top, end) = match slant {
        0 => (0, height as isize),
        1 => (-first_line - 63, width - first_line),
        _ => (first_line - width, first_line + 64),
    };
    let bands = top.max(0) as usize / BLOCK_ROWS..(end.max(0) as usize).min(height).div_ceil(BLOCK_ROWS);

    let (mut longest, mut seen, mut before, mut last_band) = (1, 0, 0, [0; 64]);
    for band in bands.clone() {
        let mut met = 0;
        for top in (band * BLOCK_ROWS..(band + 1) * BLOCK_ROWS).step_by(GLANCE) {
            for row in top..height.min(top + GLANCE) {
                met |= cells_from(grid.seat_row(row), first_line + slant * row as isize);
            }
            if met == !0 {
                break;
            }
        }
        for line in ones(before & !met) {
            last_band[line] = band - 1;
        }
        for line in ones(seen & !before & met) {
            longest = longest.max(band - last_band[line]);
        }
        (seen, before) = (seen | met, met);
    }
    for line in ones(if goes_on { seen & !before } else { 0 }) {
        if (0..width).contains(&(first_line + line as isize + slant * height as isize)) {
            longest = longest.max(bands.end - last_band[line]);
        }
    }
    longest
}
