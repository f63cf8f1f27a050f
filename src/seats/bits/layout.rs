//! Cutting a grid into blocks, and moving bits between its rows and them.
//!
//! A row of blocks is a *band*, and a column of them a *strip*. Both are numbered from 1: a band of floor lies above
//! and below the grid, and strip 0 parts each band from the one before, so that every block has eight neighbors.

use std::ops::Range;

use fearless_simd::{Level, prelude::*, u32x16};

use super::kernel::{self, BLOCK_COLS, BLOCK_ROWS, OWN, Plane, REACH};
use super::window::{Window, by_parts};
use crate::memory::{self, Buffer};
use crate::progress::ProgressRef;
use crate::{Grid, Result, parallel};

/// Where a block lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub band: u32,
    pub strip: u32,
}

impl Place {
    /// The block that holds a cell.
    #[inline(always)]
    pub fn of(row: usize, col: usize) -> Self {
        Self { band: (row / BLOCK_ROWS) as u32 + 1, strip: col as u32 / BLOCK_COLS as u32 + 1 }
    }

    /// The block's first row.
    #[inline(always)]
    pub fn top(self) -> usize {
        (self.band as usize - 1) * BLOCK_ROWS
    }

    /// The block's first column.
    #[inline(always)]
    pub fn left(self) -> usize {
        (self.strip as usize - 1) * BLOCK_COLS
    }
}

/// The size of a grid, in cells and in blocks.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: usize,
    pub height: usize,
    pub bands: usize,
    pub strips: usize,
}

impl Shape {
    pub fn of(grid: &Grid) -> Self {
        let (width, height) = (grid.width(), grid.height());
        Self { width, height, bands: height.div_ceil(BLOCK_ROWS), strips: width.div_ceil(BLOCK_COLS) }
    }

    /// The distance from a block to the one below it.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        self.strips + 1
    }

    /// The blocks, with the padding.
    pub fn blocks(self) -> usize {
        (self.bands + 2) * self.pitch()
    }

    #[inline(always)]
    pub fn index(self, place: Place) -> usize {
        place.band as usize * self.pitch() + place.strip as usize
    }

    /// The bands that hold the grid.
    pub fn all_bands(self) -> Range<usize> {
        1..self.bands + 1
    }

    /// The grid's rows in a band.
    pub fn rows(self, band: usize) -> Range<usize> {
        (band - 1) * BLOCK_ROWS..self.height.min(band * BLOCK_ROWS)
    }

    /// For each direction, the `cells` of a block that see only floor within reach, and have more of the grid beyond.
    /// `seats` are those of the block above, its own and the one below.
    #[inline(always)]
    pub fn unbounded_views<S: Simd>(
        self,
        simd: S,
        place: Place,
        seats: [&Plane; 3],
        cells: &Plane,
        out: &mut [Plane; 8],
    ) {
        // The columns and rows with room for a line that is longer than the reach, backward and forward.
        let before = |col: usize| ((1 << col.saturating_sub(place.left()).min(BLOCK_COLS)) - 1) << REACH;
        let (left, right) = (!before(REACH + 1), before(self.width.saturating_sub(REACH + 1)));
        let last_row = self.height.saturating_sub(REACH + 1) as u32;
        let (cells, none) = (kernel::load(simd, cells) & OWN, u32x16::splat(simd, 0));
        let row = kernel::load(simd, &kernel::LANES) + place.top() as u32;
        let (up, down) = (row.simd_gt(REACH as u32).select(cells, none), row.simd_lt(last_row).select(cells, none));
        let seats = Window { above: seats[0], own: seats[1], below: seats[2] };
        let seen = by_parts(
            simd,
            #[inline(always)]
            |part| kernel::in_sight(part, seats, seats),
        );
        let roomy = [up & left, up, up & right, cells & left, cells & right, down & left, down, down & right];
        for direction in 0..8 {
            kernel::store(roomy[direction] & !seen[direction], &mut out[direction]);
        }
    }

    /// The bands that a thread takes at a time in a pass over the whole grid. On a large grid they fill much of a huge page, so
    /// that threads seldom wait for each other's page faults.
    pub fn batch_bands(self, threads: usize) -> usize {
        let bands_per_page = (memory::HUGE_PAGE / size_of::<Plane>()).div_ceil(self.pitch());
        self.bands.div_ceil(self.bands.div_ceil(bands_per_page).next_multiple_of(threads))
    }
}

/// The seats of a grid in blocks, which its runs have in common.
pub(crate) struct Layout<'a> {
    pub(super) grid: &'a Grid,
    pub(super) shape: Shape,
    pub(super) level: Level,
    pub(super) threads: usize,
    pub(super) watch: ProgressRef<'a>,
    pub(super) seats: Buffer<Plane>,
}

impl<'a> Layout<'a> {
    pub fn new(grid: &'a Grid, level: Level, threads: usize, watch: ProgressRef<'a>) -> Result<Self> {
        let shape = Shape::of(grid);
        let mut seats = Buffer::<Plane>::dense(shape.blocks())?;
        let (pitch, batch) = (shape.pitch(), shape.batch_bands(threads));
        let batches = seats[pitch..][..shape.bands * pitch].chunks_mut(batch * pitch);
        parallel::for_each(threads, batches, |index, blocks| {
            for (blocks, band) in blocks.chunks_mut(pitch).zip(index * batch + 1..) {
                for (lane, row) in shape.rows(band).enumerate() {
                    pack_row(grid.seat_row(row), &mut blocks[1..], |block, word| block[lane] = word);
                }
            }
            watch.check()
        })?;
        Ok(Self { grid, shape, level, threads, watch, seats })
    }

    /// For each direction, the seats of a block at which a link begins, or a line that meets no other seat.
    #[inline(always)]
    pub(super) fn link_ends<S: Simd>(&self, simd: S, place: Place, out: &mut [Plane; 8]) {
        let (index, pitch) = (self.shape.index(place), self.shape.pitch());
        let seats = [&self.seats[index - pitch], &self.seats[index], &self.seats[index + pitch]];
        self.shape.unbounded_views(simd, place, seats, seats[1], out);
    }
}

/// Gives each of a band's blocks its word of one `row`, halos included.
#[inline(always)]
pub(super) fn pack_row<T>(row: &[u64], blocks: &mut [T], set: impl Fn(&mut T, u32)) {
    /// Three words are eight blocks. The words on either side are for the halos.
    #[inline(always)]
    fn eight([before, a, b, c, after]: [u64; 5]) -> [u64; 8] {
        [
            a << 4 | before >> 60,
            a >> 20,
            a >> 44 | b << 20,
            b >> 4,
            b >> 28,
            b >> 52 | c << 12,
            c >> 12,
            c >> 36 | after << 28,
        ]
    }
    for (group, blocks) in blocks.chunks_mut(8).enumerate() {
        let before = (3 * group).wrapping_sub(1);
        // Away from the row's ends, the lengths are known and nothing more is checked.
        if let (Some(&words), Some(blocks)) =
            (row.get(before..).and_then(<[u64]>::first_chunk), blocks.first_chunk_mut::<8>())
        {
            blocks.iter_mut().zip(eight(words)).for_each(|(block, word)| set(block, word as u32));
        } else {
            let words = std::array::from_fn(|index| *row.get(before.wrapping_add(index)).unwrap_or(&0));
            blocks.iter_mut().zip(eight(words)).for_each(|(block, word)| set(block, word as u32));
        }
    }
}

/// The reverse of [`pack_row`], for `cols` alone. `word` gives the row's word in a strip.
#[inline(always)]
pub(super) fn unpack_row(word: impl Fn(usize) -> u32, cols: Range<usize>, out: &mut [u64]) {
    let strips = cols.start / BLOCK_COLS + 1..cols.end.div_ceil(BLOCK_COLS) + 1;
    let own = |strip| u64::from((word(strip) & OWN) >> REACH);
    let skipped = cols.start % BLOCK_COLS;
    let (mut pending, mut len, mut written) = (own(strips.start) >> skipped, BLOCK_COLS - skipped, 0);
    for strip in strips.skip(1) {
        let bits = own(strip);
        pending |= bits << len;
        len += BLOCK_COLS;
        if len >= 64 {
            out[written] = pending;
            (written, len) = (written + 1, len - 64);
            pending = bits >> (BLOCK_COLS - len);
        }
    }
    if let Some(rest) = out.get_mut(written) {
        *rest = pending;
    }
    if let Some(last) = out.get_mut(cols.len() / 64) {
        *last &= (1 << (cols.len() % 64)) - 1;
    }
}
