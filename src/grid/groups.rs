//! Packing tiles that are made in vector registers, 64 at a time, so that they never become bytes.

use fearless_simd::{Level, i8x64, prelude::*, u8x64, u16x32};

use super::blocks::{Block, SIDE};
use super::packed::{Batch, TileCounts};
use super::puzzle::Puzzle;
use super::region::Region;
use super::tile_rows::{LANES, low_bits};
use crate::simd::dispatch;

/// A part of a grid that is filled group by group. A *group* is the tiles of one word: a block of 8×8 for beam, and 64
/// of a row for seats.
pub(crate) struct Groups<'p> {
    batch: Batch<'p>,
    /// The groups in a block row.
    stride: usize,
    any_occupied: bool,
}

impl<'p> Groups<'p> {
    pub(super) fn new(batch: Batch<'p>) -> Self {
        let block_row_words = batch.words.len() / batch.region.height.div_ceil(batch.puzzle.block_height());
        let group_words = if batch.puzzle == Puzzle::Beam { size_of::<Block>() / size_of::<u64>() } else { 1 };
        Self { batch, stride: block_row_words / group_words, any_occupied: false }
    }

    pub fn region(&self) -> Region {
        self.batch.region
    }

    /// The rows and the columns of one group.
    pub fn shape(&self) -> (usize, usize) {
        let rows = self.batch.puzzle.block_height();
        (rows, LANES / rows)
    }

    /// How many groups there are down and across. The last ones may reach past the grid.
    pub fn counts(&self) -> (usize, usize) {
        (self.batch.region.height.div_ceil(self.shape().0), self.stride)
    }

    /// A tile's bit in each plane of the packed grid, from the highest bit down. The code of `.` is 0.
    pub fn code(tile: u8) -> u8 {
        match tile {
            b'-' | b'L' => 0b100 << 5,
            b'|' => 0b010 << 5,
            b'/' | b'#' => 0b110 << 5,
            b'\\' => 0b111 << 5,
            _ => 0,
        }
    }

    /// Fills a row of groups, or a column if it goes `down`. `next` gives each one's [codes](Self::code), in reading order.
    #[inline(always)]
    pub fn fill_line<S: Simd>(&mut self, line: usize, down: bool, mut next: impl FnMut() -> u8x64<S>) {
        let (first, step, count) =
            if down { (line, self.stride, self.counts().0) } else { (line * self.stride, 1, self.stride) };
        let indices = (0..count).map(|number| first + number * step);
        // The codes are made a group ahead, so that nothing waits for the end of their long chain of instructions.
        let mut ahead = next();
        if self.batch.puzzle == Puzzle::Beam {
            let blocks: &mut [Block] = bytemuck::cast_slice_mut(self.batch.words);
            for index in indices {
                let stops = [plane::<S, 0>(ahead), plane::<S, 1>(ahead)];
                blocks[index] = Block { stops, variant: plane::<S, 2>(ahead) };
                ahead = next();
            }
            return;
        }
        let (seats, occupied) = (&mut *self.batch.words, &mut *self.batch.occupied);
        for index in indices {
            seats[index] = plane::<S, 0>(ahead);
            // The pages of a plane of zeros are never touched.
            if plane::<S, 1>(ahead) != 0 {
                (occupied[index], self.any_occupied) = (plane::<S, 1>(ahead), true);
            }
            ahead = next();
        }
    }

    /// Replaces a tile of a beam grid, whose group has been filled.
    pub fn replace(&mut self, row: usize, col: usize, tile: u8) {
        let (row, col) = (row - self.batch.region.row, col - self.batch.region.col);
        let bit = row % SIDE * SIDE + col % SIDE;
        let put = |word: u64, plane: u32| word & !(1 << bit) | u64::from(Self::code(tile) << plane >> 7) << bit;
        self.change_block(row / SIDE, col / SIDE, |Block { stops, variant }| Block {
            stops: [put(stops[0], 0), put(stops[1], 1)],
            variant: put(variant, 2),
        });
    }

    /// Cuts off what lies past the grid, and counts the rest.
    pub(super) fn finish(mut self) -> TileCounts {
        let Region { width, height, .. } = self.batch.region;
        if self.batch.puzzle == Puzzle::Seats {
            let inside = low_bits(width - (self.stride - 1) * LANES);
            let occupied = if self.any_occupied { self.batch.occupied } else { &mut [] };
            for row in self.batch.words.chunks_mut(self.stride).chain(occupied.chunks_mut(self.stride)) {
                row[self.stride - 1] &= inside;
            }
            return TileCounts { any_occupied: occupied.iter().any(|&word| word != 0), ..TileCounts::default() };
        }
        for down in 0..self.counts().0 {
            let rows = height - down * SIDE;
            for across in if rows < SIDE { 0 } else { width / SIDE }..self.stride {
                self.change_block(down, across, |block| block.walled(rows, width - across * SIDE));
            }
        }
        dispatch!(Level::new(), _simd => TileCounts::of(bytemuck::cast_slice(self.batch.words)))
    }

    fn change_block(&mut self, down: usize, across: usize, change: impl FnOnce(Block) -> Block) {
        let block: &mut Block = &mut bytemuck::cast_slice_mut(self.batch.words)[down * self.stride + across];
        *block = change(*block);
    }
}

/// Each code's bit for one plane.
#[inline(always)]
fn plane<S: Simd, const PLANE: u32>(codes: u8x64<S>) -> u64 {
    let signed: i8x64<S> = (codes.bitcast::<u16x32<S>>() << PLANE).bitcast();
    signed.simd_lt(0).to_bitmask()
}
