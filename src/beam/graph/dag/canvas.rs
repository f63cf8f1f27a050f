//! A worker's visited set: two bits for each tile, one for each of its [tracks](super::strokes).

use super::strokes::{self, Line, Shape, Stroke};
use crate::Result;
use crate::beam::board::{Board, COLUMN, ROW};
use crate::memory::{self, Buffer};

/// By axis, the tiles of a block that lie before each row or column, and all of them.
static BEFORE: [[u64; 16]; 2] = {
    let mut before = [[!0; 16]; 2];
    let mut count = 0;
    while count < 8 {
        before[0][count] = (1 << (8 * count)) - 1;
        before[1][count] = ((1 << count) - 1) * COLUMN;
        count += 1;
    }
    before
};

pub(super) struct Canvas {
    blocks: Buffer<[u64; 2]>,
    stride: usize,
}

impl Canvas {
    pub fn new(board: &Board) -> Result<Self> {
        let need = board.blocks.len() * size_of::<[u64; 2]>();
        memory::ensure(need as u64, &"counting on the graph", memory::MORE_MEMORY)?;
        Ok(Self { blocks: Buffer::dense(board.blocks.len())?, stride: board.stride })
    }

    /// Switches the tracks of a stroke, which must be all on or all off. Returns how many tiles that lights or darkens.
    #[inline(always)]
    pub fn flip(&mut self, stroke: Stroke) -> u64 {
        match stroke.shape() {
            Shape::Patch { word, tracks } => {
                let word = &mut self.blocks.as_flattened_mut()[word];
                let others = *word & !tracks;
                *word ^= tracks;
                u64::from((tiles_of(tracks) & !tiles_of(others)).count_ones())
            }
            Shape::Line(line) if line.axis == 0 => line.len() - self.flip_vertical(line),
            Shape::Line(line) => line.len() - self.flip_horizontal(line),
        }
    }

    /// Returns how many of the line's tiles have their other track on.
    #[inline(always)]
    fn flip_vertical(&mut self, line: Line) -> u64 {
        let (column, mut block) = (COLUMN << line.offset, line.first_block);
        let mut crossings = flip_column(&mut self.blocks[block], column & !BEFORE[0][8 - line.ends[0]]);
        for _ in 0..line.inner_blocks {
            block += self.stride;
            crossings += flip_column(&mut self.blocks[block], column);
        }
        crossings + flip_column(&mut self.blocks[block + self.stride], column & BEFORE[0][line.ends[1]])
    }

    /// Like [`flip_vertical`](Self::flip_vertical). A row lies in one word of each block.
    #[inline(always)]
    fn flip_horizontal(&mut self, line: Line) -> u64 {
        let (half, row) = (line.offset / 4 % 2, ROW << (line.offset % 4 * 8));
        let blocks = &mut self.blocks[line.first_block..][..line.inner_blocks + 2];
        let [first, inner @ .., last] = blocks else { unreachable!("a line has two ends") };
        let mut crossings = flip_row(&mut first[half], row & !BEFORE[1][8 - line.ends[0]]);
        for block in inner {
            crossings += flip_row(&mut block[half], row);
        }
        crossings + flip_row(&mut last[half], row & BEFORE[1][line.ends[1]])
    }
}

/// Switches track 0 of some tiles of a block, and counts those that have track 1 on.
#[inline(always)]
fn flip_column(block: &mut [u64; 2], tiles: u64) -> u64 {
    let [upper, lower] = strokes::words([tiles, 0]);
    *block = [block[0] ^ upper, block[1] ^ lower];
    (strokes::words(*block)[1] & tiles).count_ones().into()
}

/// Switches track 1 of some tiles of a word, and counts those that have track 0 on.
#[inline(always)]
fn flip_row(word: &mut u64, tiles: u64) -> u64 {
    *word ^= tiles << 32;
    (*word & tiles).count_ones().into()
}

/// The tiles of a word that have either track on.
#[inline(always)]
fn tiles_of(tracks: u64) -> u32 {
    tracks as u32 | (tracks >> 32) as u32
}
