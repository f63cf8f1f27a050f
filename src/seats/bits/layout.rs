//! Moving bits between a grid's rows and its blocks.

use std::ops::Range;

use super::block::{BLOCK_HEIGHT, BLOCK_WIDTH, OWN, Place, Plane, REACH, Shape};
use crate::memory::{self, Buffer};
use crate::seats::automaton::Setup;
use crate::{Result, parallel};

/// The seats of a grid in blocks, which its runs have in common.
pub(crate) struct Layout<'a> {
    pub setup: Setup<'a>,
    pub shape: Shape,
    pub seats: Buffer<Plane>,
}

impl<'a> Layout<'a> {
    /// Fails at once unless there is room for the layout, and for `run_bytes` beside it.
    pub fn new(setup: Setup<'a>, run_bytes: u64) -> Result<Self> {
        let shape = Shape::of(setup.grid);
        memory::ensure(Self::bytes(shape) + run_bytes, &"the bits engine", memory::MORE_MEMORY)?;
        let mut seats = Buffer::<Plane>::dense(shape.blocks())?;
        let (pitch, batch) = (shape.pitch(), batch_block_rows(shape, setup.threads));
        let batches = seats[shape.indices(&shape.all_block_rows())].chunks_mut(batch * pitch);
        parallel::for_each(setup.threads, batches, |number, blocks| {
            for (blocks, block_row) in blocks.chunks_mut(pitch).zip(number * batch + 1..) {
                for (lane, row) in shape.rows(block_row).enumerate() {
                    pack_row(setup.grid.seat_row(row), &mut blocks[1..], |block, word| block[lane] = word);
                }
            }
            setup.progress.check()
        })?;
        Ok(Self { setup, shape, seats })
    }

    pub fn bytes(shape: Shape) -> u64 {
        (shape.blocks() * size_of::<Plane>()) as u64
    }

    /// The seats of a block, between those of the blocks above and below it.
    #[inline(always)]
    pub(super) fn column(&self, index: usize) -> [&Plane; 3] {
        [&self.seats[index - self.shape.pitch()], &self.seats[index], &self.seats[index + self.shape.pitch()]]
    }
}

/// The block rows that a thread takes at a time in a pass over the whole grid. On a large grid they fill much of a huge
/// page, so that threads seldom wait for each other's page faults.
pub(super) fn batch_block_rows(shape: Shape, threads: usize) -> usize {
    let per_page = (memory::HUGE_PAGE / size_of::<Plane>()).div_ceil(shape.pitch());
    shape.block_rows.div_ceil(shape.block_rows.div_ceil(per_page).next_multiple_of(threads))
}

/// One block, straight from the grid's rows, between what lies within reach in the blocks above and below it.
#[inline(always)]
pub(super) fn read_column<'g>(shape: Shape, place: Place, row_words: impl Fn(usize) -> &'g [u64]) -> [Plane; 3] {
    let mut planes = [Plane::default(); 3];
    for row in place.top().saturating_sub(REACH)..shape.height.min(place.top() + BLOCK_HEIGHT + REACH) {
        planes.as_flattened_mut()[row + BLOCK_HEIGHT - place.top()] = block_word(row_words(row), place.left());
    }
    planes
}

/// The word of `row`, aprons included, for the block whose first column is `left`.
#[inline(always)]
pub(super) fn block_word(row: &[u64], left: usize) -> u32 {
    // Counted from a word before the row, no column is negative.
    let first = left + 64 - REACH;
    let word = |index: usize| u128::from(*row.get(index.wrapping_sub(1)).unwrap_or(&0));
    ((word(first / 64) | word(first / 64 + 1) << 64) >> (first % 64)) as u32
}

/// Gives each of the blocks of a block row its word of one `row`, aprons included.
#[inline(always)]
pub(super) fn pack_row<T>(row: &[u64], blocks: &mut [T], set: impl Fn(&mut T, u32)) {
    /// Three words are eight blocks. The words on either side are for the aprons.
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

/// The reverse of [`pack_row`], for `cols` alone. `word` gives the row's word in a block column.
#[inline(always)]
pub(super) fn unpack_row(word: impl Fn(usize) -> u32, cols: Range<usize>, out: &mut [u64]) {
    let block_cols = cols.start / BLOCK_WIDTH + 1..cols.end.div_ceil(BLOCK_WIDTH) + 1;
    let own = |block_col| u64::from((word(block_col) & OWN) >> REACH);
    let skipped = cols.start % BLOCK_WIDTH;
    let (mut pending, mut len, mut written) = (own(block_cols.start) >> skipped, BLOCK_WIDTH - skipped, 0);
    for block_col in block_cols.skip(1) {
        let bits = own(block_col);
        pending |= bits << len;
        len += BLOCK_WIDTH;
        if len >= 64 {
            out[written] = pending;
            (written, len) = (written + 1, len - 64);
            pending = bits >> (BLOCK_WIDTH - len);
        }
    }
    if let Some(rest) = out.get_mut(written) {
        *rest = pending;
    }
    if let Some(last) = out.get_mut(cols.len() / 64) {
        *last &= (1 << (cols.len() % 64)) - 1;
    }
}
