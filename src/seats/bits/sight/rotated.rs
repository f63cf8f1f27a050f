//! Rotated bitboards, as in chess programs: a copy of the seats for each of the four axes, in which the cells of a line
//! are the bits of a word. The next seat on a line is then one count of zeros away.

use fearless_simd::Level;

use super::ends::{LinkChange, View};
use super::survey::{SLANTS, WORDS, words_from};
use crate::memory::Buffer;
use crate::seats::automaton::Setup;
use crate::seats::bits::block::{BLOCK_HEIGHT, BLOCK_WIDTH, Place, REACH};
use crate::seats::bits::tuning::BATCH;
use crate::simd::dispatch;
use crate::{Grid, Result, parallel};

/// The seats along each axis. The directions `axis` and `7 - axis` share one.
///
/// An axis cuts its lines into *segments* of 64 rows, or of 64 columns for the horizontal one. Words of the same
/// segment lie side by side, numbered by where their line begins, plus 64.
pub(crate) struct Rotated {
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

    pub fn new(setup: Setup) -> Result<Self> {
        /// The horizontal segments that are copied together: one cache line of each row.
        const SIDE_BY_SIDE: usize = 8;
        let Setup { grid, level, threads, progress } = setup;
        let axes = Self::axes(grid);
        let mut words = Buffer::dense(Self::words(grid))?;
        let (crossing, horizontal) = words.split_at_mut(axes[3].first_word);
        parallel::for_each(threads, crossing.chunks_mut(axes[0].lines), |index, words| {
            let (slant, segment) = (SLANTS[index / axes[0].segments], index % axes[0].segments);
            dispatch!(level, rotate_segment(grid, 64 * segment, slant, words));
            progress.check()
        })?;
        parallel::for_each(threads, horizontal.chunks_mut(SIDE_BY_SIDE * axes[3].lines), |index, words| {
            for (words, segment) in words.chunks_mut(axes[3].lines).zip(index * SIDE_BY_SIDE..) {
                for (row, word) in words[64..].iter_mut().enumerate() {
                    *word = grid.seat_row(row)[segment];
                }
            }
            progress.check()
        })?;
        Ok(Self { words, axes })
    }

    /// Moves each change whose link ends within 64 cells to the far end. Returns a bit for each change that it left.
    ///
    /// Each stage is a plain loop without a branch, which the compiler turns into vectors where there are any. At a
    /// density of 0.3, a run takes a third longer with [`distance`](Self::distance) alone.
    #[inline(never)]
    pub fn follow_short(&self, level: Level, changes: &mut [LinkChange]) -> u64 {
        dispatch!(level, _simd => {
            let count = changes.len().min(BATCH);
            let (mut rows, mut cols, mut directions) = ([0u32; BATCH], [0u32; BATCH], [0u32; BATCH]);
            let (mut near, mut far) = ([0u64; BATCH], [0u64; BATCH]);
            let ([crossing, .., horizontal], words) = (self.axes, &*self.words);
            let axis_words = (crossing.segments * crossing.lines) as u64;
            let size = |axis: Axis| (axis.segments as u32, axis.lines as u32);
            let (crossing, horizontal) = (size(crossing), size(horizontal));
            // The stages take whole vectors. What they compute past `count` is not used.
            let padded = count.next_multiple_of(16).min(BATCH);
            for number in 0..count {
                let LinkChange { place, view, .. } = changes[number];
                rows[number] = (place.top() + view.lane()) as u32;
                cols[number] = (place.left() + view.bit() - REACH) as u32;
                directions[number] = view.direction() as u32;
            }
            // Find the word that holds the seat, and the next along its line. Outside the grid that is word 0, which is
            // always zero.
            for number in 0..padded {
                let (row, col, direction) = (rows[number], cols[number], directions[number]);
                let (axis, step) = if direction >= 4 { (7 - direction, 1) } else { (direction, u32::MAX) };
                let (along, across) = if axis == 3 { (col, row) } else { (row, col) };
                let slant = if axis == 3 { 0 } else { 1u32.wrapping_sub(axis) };
                let (segments, lines) = if axis == 3 { horizontal } else { crossing };
                let first_word = u64::from(axis) * axis_words;
                let index = |segment: u32, line: u32|
                    first_word + u64::from(segment) * u64::from(lines) + u64::from(line);
                let (segment, line) = (along / 64, (across + 64).wrapping_sub(slant.wrapping_mul(along % 64)));
                let next_segment = segment.wrapping_add(step);
                let next_line = line.wrapping_add(slant.wrapping_mul(step) << 6);
                let inside = (next_segment < segments) & (next_line < lines);
                near[number] = index(segment, line);
                far[number] = if inside { index(next_segment, next_line) } else { 0 };
            }
            for number in 0..count {
                (near[number], far[number]) = (words[near[number] as usize], words[far[number] as usize]);
            }
            let (mut block_cols, mut views) = ([0u32; BATCH], [0u32; BATCH]);
            for number in 0..padded {
                let (row, col, direction) = (rows[number], cols[number], directions[number]);
                let bit = u64::from(if direction == 3 || direction == 4 { col } else { row } % 64);
                let after = near[number] >> bit >> 1 | far[number] << (63 - bit);
                let before = near[number] << (63 - bit) << 1 | far[number] >> bit;
                near[number] = if direction >= 4 { after } else { before };
                let steps = 1 + if direction >= 4 { after.trailing_zeros() } else { before.leading_zeros() };
                // The direction's place in a square of three by three.
                let cell = direction + u32::from(direction >= 4);
                let down = u32::from(cell >= 3) + u32::from(cell >= 6);
                let moved = |from: u32, way: u32| from.wrapping_add(way.wrapping_sub(1).wrapping_mul(steps));
                let (row, col) = (moved(row, down), moved(col, cell - 3 * down));
                (rows[number], block_cols[number]) = (row / BLOCK_HEIGHT as u32 + 1, col / BLOCK_WIDTH as u32 + 1);
                let (lane, bit) = (row % BLOCK_HEIGHT as u32, col % BLOCK_WIDTH as u32 + REACH as u32);
                views[number] = (7 - direction) << 9 | lane << 5 | bit;
            }
            let mut unresolved = 0;
            for number in 0..count {
                if near[number] == 0 {
                    unresolved |= 1 << number;
                } else {
                    changes[number].place = Place { block_row: rows[number], block_col: block_cols[number] };
                    changes[number].view = View(views[number] as u16);
                }
            }
            unresolved
        })
    }

    /// The steps from a cell to the first seat in `direction`.
    #[inline(always)]
    pub fn distance(&self, row: usize, col: usize, direction: usize) -> Option<usize> {
        let forward = direction >= 4;
        let index = direction.min(7 - direction);
        let axis = &self.axes[index];
        let (along, across) = if index == 3 { (col, row) } else { (row, col) };
        let (mut segment, bit) = (along / 64, along % 64);
        let mut line = (across + 64).wrapping_add_signed(-axis.slant * bit as isize);
        let zeros = |word: u64| if forward { word.trailing_zeros() } else { word.leading_zeros() } as usize;

        let word = self.words[axis.first_word + segment * axis.lines + line];
        let beyond = if forward { word >> bit >> 1 } else { word << (63 - bit) << 1 };
        if beyond != 0 {
            return Some(zeros(beyond) + 1);
        }
        let (step, mut distance) = if forward { (1, 64 - bit) } else { (-1, bit + 1) };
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
    for (out, first_line) in out.chunks_mut(64 * WORDS).zip((0isize..).step_by(64 * WORDS)) {
        let mut squares = [[0u64; WORDS]; 64];
        for (words, row) in squares.iter_mut().zip(top..grid.height()) {
            *words = words_from(grid.seat_row(row), first_line - 64 + slant * (row - top) as isize);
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
