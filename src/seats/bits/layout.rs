//! Cutting a grid into bands and tiles, and packing its text into planes of bits.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

use super::kernel::{REACH, TILE_COLS, TILE_ROWS, Window};
use crate::memory::Aligned;
use crate::{Grid, Result, grid, memory, parallel};

/// The most tiles that a band has in a strip: a word has a bit for each, and a spare one at either end.
const MOST_TILES: usize = 62;
/// The fewest, where there is a choice: a band's first and last tiles pay for messages.
const FEWEST_TILES: usize = 8;

/// The part of a grid that this process works on.
#[derive(Clone)]
pub(crate) struct Share<'a> {
    /// Its own rows, and those within reach above and below.
    pub text: &'a Grid<'a>,
    /// The row of the whole grid that `text` begins with.
    pub top: usize,
    /// Its own rows. They begin at a multiple of the tile height.
    pub rows: Range<usize>,
    /// The height of the whole grid.
    pub height: usize,
    /// No seat of the whole grid is occupied at first.
    pub starts_empty: bool,
}

impl<'a> Share<'a> {
    pub fn whole(grid: &'a Grid<'a>) -> Self {
        Self { text: grid, top: 0, rows: 0..grid.height(), height: grid.height(), starts_empty: grid.starts_empty() }
    }
}

/// Where a band's words lie in a plane: strip after strip, each with a halo of rows above and below.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// The first row, and the number of tiles below it.
    pub top: usize,
    pub tiles: usize,
    pub strips: usize,
}

impl Shape {
    /// The words in a strip.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        self.tiles * TILE_ROWS + 2 * REACH
    }

    pub fn words(self) -> usize {
        self.strips * self.pitch()
    }

    /// The rows covered, which may run past the grid's last.
    #[inline(always)]
    pub fn rows(self) -> Range<usize> {
        self.top..self.top + self.tiles * TILE_ROWS
    }

    /// Where the window of a tile begins.
    #[inline(always)]
    pub fn place(self, strip: usize, tile: usize) -> usize {
        strip * self.pitch() + tile * TILE_ROWS
    }
}

#[inline(always)]
pub(super) fn window(plane: &[u32], place: usize) -> &Window {
    &plane[place..place + size_of::<Window>() / 4].as_chunks().0[0]
}

/// The seats of a share, which its runs have in common.
pub(crate) struct Layout<'a> {
    pub(super) share: Share<'a>,
    pub(super) level: Level,
    pub threads: usize,
    /// The tiles in a strip of each band but the last.
    tiles: usize,
    seats: Aligned<u32>,
}

impl<'a> Layout<'a> {
    pub fn new(share: Share<'a>, level: Level) -> Result<Self> {
        let threads = parallel::threads_for(share.text.cells());
        let tiles = share.rows.len().div_ceil(TILE_ROWS).max(1);
        let bands = tiles.div_ceil(MOST_TILES).max(parallel::bands_for(threads));
        let bands = bands.next_multiple_of(parallel::within_cores(threads));
        let tiles = tiles.div_ceil(bands).max(FEWEST_TILES);
        let mut layout = Self { share, level, threads, tiles, seats: Aligned::new(0)? };

        // This plane, and for each of two runs two more, lists of strips, and an index of the links.
        let strips: usize = layout.shapes().map(|shape| shape.strips).sum();
        let need = layout.words() as u64 * 21 + strips as u64 * 64;
        memory::ensure(need, &"the bits engine", memory::MORE_MEMORY)?;
        let mut seats = Aligned::new(layout.words())?;
        parallel::for_each(
            threads,
            layout.shapes().zip(seats.chunks_mut(layout.band_words())),
            |_, (shape, plane)| {
                dispatch!(level, simd => pack(simd, &layout.share, shape, plane, b'.', !0));
                Ok(())
            },
        )?;
        layout.seats = seats;
        Ok(layout)
    }

    /// Each band's shape and seats.
    pub(super) fn bands(&self) -> impl Iterator<Item = (Shape, &[u32])> + Send {
        self.shapes().zip(self.seats.chunks(self.band_words()))
    }

    /// The words of a plane.
    pub(super) fn words(&self) -> usize {
        self.shapes().map(Shape::words).sum()
    }

    /// The words of a plane that each band but the last takes.
    pub(super) fn band_words(&self) -> usize {
        Shape { top: 0, tiles: self.tiles, strips: self.strips() }.words()
    }

    /// The band that has `row`, if any here does.
    pub(super) fn band_of(&self, row: usize) -> Option<usize> {
        self.share.rows.contains(&row).then(|| (row - self.share.rows.start) / (self.tiles * TILE_ROWS))
    }

    fn strips(&self) -> usize {
        self.share.text.width().div_ceil(TILE_COLS)
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> + Send + use<> {
        let (rows, most, strips) = (self.share.rows.clone(), self.tiles, self.strips());
        let end = rows.end;
        rows.step_by(most * TILE_ROWS).map(move |top| Shape {
            top,
            tiles: (end - top).div_ceil(TILE_ROWS).min(most),
            strips,
        })
    }
}

/// Fills a band's plane, halos included, with the cells that are `cell`, or with the others if `invert` is all ones.
/// Outside the grid is floor.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, share: &Share, shape: Shape, plane: &mut [u32], cell: u8, invert: u32) {
    let text = share.text;
    for index in 0..shape.pitch() {
        let Some(row) = (shape.top + index).checked_sub(REACH + share.top).filter(|&row| row < text.height()) else {
            continue;
        };
        let row = text.row(row);
        for (strip, word) in plane[index..].iter_mut().step_by(shape.pitch()).enumerate() {
            let cells = grid::load(simd, row, (strip * TILE_COLS) as isize - REACH as isize);
            *word = cells.simd_eq(cell).to_bitmask() as u32 ^ invert;
        }
    }
}
