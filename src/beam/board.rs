//! The grid as bitboards of 8×8 tiles.
//!
//! A square block serves beams of both axes alike: one `and` finds the next optic or proves eight tiles empty, and one
//! `or` lights them. Byte `c` of a word is the block's column `c`, and bit `r` of that byte its row `r`:
//!
//! ```text
//!  0  8 16 .. 56
//!  1  9 17 .. 57
//!  :           :
//!  7 15 23 .. 63
//! ```
//!
//! A wall one tile thick surrounds the grid, so a beam needs no check for the edge.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bitvec::vec::BitVec;
use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*, u8x32};

use super::{Heading, Start};
use crate::memory::Aligned;
use crate::{Grid, Result, Tiles, grid, memory, parallel};

/// The tiles of a block's first row.
pub(super) const ROW: u64 = 0x0101_0101_0101_0101;
/// The tiles of a block's first column.
pub(super) const COLUMN: u64 = 0xFF;

/// Three bits for each of 64 tiles.
///
/// | Tile | `stops[0]` | `stops[1]` | `variant` |
/// | --- | --- | --- | --- |
/// | `.` | 0 | 0 | 0 |
/// | `-` | 1 | 0 | 0 |
/// | `\|` | 0 | 1 | 0 |
/// | `/` | 1 | 1 | 0 |
/// | `\` | 1 | 1 | 1 |
/// | top or bottom wall | 1 | 0 | 1 |
/// | side wall | 0 | 1 | 1 |
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Block {
    /// The tiles that a vertical beam, and a horizontal beam, does not pass straight through.
    pub stops: [u64; 2],
    pub variant: u64,
}

impl Block {
    #[inline(always)]
    pub fn splitters(&self) -> u64 {
        (self.stops[0] ^ self.stops[1]) & !self.variant
    }
}

/// A tile: its block times 64, plus its bit. Spot 0 is the wall's corner, which no beam reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Zeroable)]
pub(super) struct Spot(u64);

impl Spot {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn new(block: usize, bit: usize) -> Self {
        Self((block as u64) << 6 | bit as u64)
    }

    #[inline(always)]
    pub fn block(self) -> usize {
        (self.0 >> 6) as usize
    }

    #[inline(always)]
    pub fn bit(self) -> usize {
        (self.0 & 63) as usize
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        1 << self.bit()
    }
}

/// One bit for each tile of a board, a word for each block: a worker's own set, and the one that a shared flood fills.
pub(super) type Visited = BitVec<u64>;
pub(super) type Lit = Aligned<u64>;

pub(super) struct Board {
    pub blocks: Aligned<Block>,
    /// The blocks in a strip: eight rows, walls included.
    pub stride: usize,
    pub mirrors: u64,
    pub splitters: u64,
    pub level: Level,
    /// The threads worth using for a pass over the board.
    pub threads: usize,
    width: usize,
    height: usize,
}

impl Board {
    /// The blocks that `grid` takes.
    pub fn blocks_for(grid: &Grid) -> usize {
        (grid.width() + 2).div_ceil(8) * (grid.height() + 2).div_ceil(8)
    }

    pub fn new(grid: &Grid, level: Level) -> Result<Self> {
        let stride = (grid.width() + 2).div_ceil(8);
        let mut blocks = Aligned::new(Self::blocks_for(grid))?;
        let threads = parallel::threads_for(grid.cells());
        let optics = [0, 0].map(AtomicU64::new);
        let strips = memory::HUGE_PAGE.div_ceil(stride * size_of::<Block>());
        parallel::for_each(threads, blocks.chunks_mut(stride * strips), |batch, blocks| {
            let mut counts = [0; 2];
            for (blocks, strip) in blocks.chunks_mut(stride).zip(batch * strips..) {
                dispatch!(level, simd => pack_strip(simd, grid, strip, blocks, &mut counts));
            }
            for (total, count) in optics.iter().zip(counts) {
                total.fetch_add(count, Relaxed);
            }
            Ok(())
        })?;
        let [mirrors, splitters] = optics.map(AtomicU64::into_inner);
        Ok(Self { blocks, stride, mirrors, splitters, level, threads, width: grid.width(), height: grid.height() })
    }

    pub fn cells(&self) -> u64 {
        self.width as u64 * self.height as u64
    }

    #[inline(always)]
    pub fn spot(&self, Start { row, col, .. }: Start) -> Spot {
        let (row, col) = (row + 1, col + 1);
        Spot::new(row / 8 * self.stride + col / 8, col % 8 * 8 + row % 8)
    }

    /// How far apart two tiles are, in blocks along both axes.
    #[inline(always)]
    pub fn distance(&self, a: Spot, b: Spot) -> usize {
        let (a, b) = (a.block(), b.block());
        (a / self.stride).abs_diff(b / self.stride) + (a % self.stride).abs_diff(b % self.stride)
    }

    /// The two ways that a beam leaves the splitter at `spot`.
    #[inline(always)]
    pub fn outputs(&self, spot: Spot) -> [usize; 2] {
        let flat = usize::from(self.blocks[spot.block()].stops[0] & spot.mask() != 0);
        [Heading::North as usize + flat, Heading::South as usize + flat]
    }

    /// The splitters before this one in its block.
    #[inline(always)]
    pub fn rank(&self, splitter: Spot) -> usize {
        (self.blocks[splitter.block()].splitters() & (splitter.mask() - 1)).count_ones() as usize
    }

    /// An empty set for so many `floods`. A few may light only a few of its pages, and many will light most.
    pub fn dark(&self, floods: usize) -> Result<Visited> {
        let mut words = memory::sparse(self.blocks.len())?;
        if floods >= memory::pages(&words) / 4 {
            memory::touch(&mut words);
        }
        Ok(Visited::from_vec(words))
    }

    /// How many of `threads` may each have a set of their own: together they take at most about a byte for each tile.
    pub fn workers(&self, threads: usize) -> usize {
        const ALWAYS_AFFORDABLE: usize = 256 << 20;
        threads.min((ALWAYS_AFFORDABLE / (self.blocks.len() * size_of::<u64>())).max(8))
    }

    pub fn tiles(&self, lit: &[u64]) -> Result<Tiles> {
        Tiles::from_rows(self.width, self.height, |row, out| {
            let strip = &lit[(row + 1) / 8 * self.stride..][..self.stride];
            // The multiplication gathers one bit of every byte into the top byte.
            let eight = |word: &u64| (word >> ((row + 1) % 8) & ROW).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            for (index, out) in out.iter_mut().enumerate() {
                let bits =
                    strip[index * 8..].iter().take(9).rev().fold(0, |bits, word| bits << 8 | u128::from(eight(word)));
                *out = (bits >> 1) as u64;
            }
        })
    }
}

/// Packs eight rows, and adds their mirrors and their splitters to `counts`. A vector lane is a column, so its rows
/// gather into one byte with no transposition.
#[inline(always)]
fn pack_strip<S: Simd>(simd: S, grid: &Grid, strip: usize, blocks: &mut [Block], counts: &mut [u64; 2]) {
    let (width, height) = (grid.width(), grid.height());
    let rows: [&[u8]; 8] = std::array::from_fn(|bit| match (strip * 8 + bit).checked_sub(1) {
        Some(row) if row < height => grid.row(row),
        _ => &[],
    });
    for (chunk, blocks) in blocks.chunks_mut(4).enumerate() {
        let zero = u8x32::splat(simd, 0);
        let mut planes = [zero; 3];
        for (bit, row) in rows.iter().enumerate() {
            let tiles = grid::load(simd, row, (chunk * 32) as isize - 1);
            let (empty, flag) = (tiles.simd_eq(b'.'), u8x32::splat(simd, 1 << bit));
            planes[0] |= (empty | tiles.simd_eq(b'|')).select(zero, flag);
            planes[1] |= (empty | tiles.simd_eq(b'-')).select(zero, flag);
            planes[2] |= tiles.simd_eq(b'\\').select(flag, zero);
        }
        let planes = [planes[0].to_array(), planes[1].to_array(), planes[2].to_array()];
        for (index, block) in blocks.iter_mut().enumerate() {
            let word = |plane: usize| u64::from_le_bytes(planes[plane].as_chunks().0[index]);
            *block = Block { stops: [word(0), word(1)], variant: word(2) };
            counts[0] += u64::from((block.stops[0] & block.stops[1]).count_ones());
            counts[1] += u64::from(block.splitters().count_ones());
        }
    }
    let wall = |block: &mut Block, axis: usize, tiles: u64| {
        block.stops[axis] |= tiles;
        block.variant |= tiles;
    };
    for col in [0, width + 1] {
        wall(&mut blocks[col / 8], 1, COLUMN << (col % 8 * 8));
    }
    for row in [0, height + 1].into_iter().filter(|row| row / 8 == strip) {
        blocks.iter_mut().for_each(|block| wall(block, 0, ROW << (row % 8)));
    }
}
