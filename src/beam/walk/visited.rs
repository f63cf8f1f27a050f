//! A worker's own set of tiles. Filling and clearing it cost in proportion to what it holds, and not to the grid.

use bitvec::prelude::*;

use super::tuning::{FIRST_PAGES, PAGE};
use crate::Result;
use crate::beam::board::Board;
use crate::memory::{self, Buffer};

/// A table up to this size is one huge page, and is written to at once. Memory that is read first faults twice, and the
/// second fault stalls every thread.
const LARGEST_DENSE_TABLE: usize = memory::HUGE_PAGE / size_of::<u32>();

/// One bit for each tile, a word for each block, in pages that are handed out as they are first touched.
pub(super) struct Visited {
    words: Buffer<u64>,
    /// For each page of the board, 0 or its place in `words`. Place 0 is never used.
    table: Buffer<u32>,
    /// For each place, the page that has it. It has a spare entry, since [`Words::place`] writes before it tests.
    owners: Buffer<u32>,
    /// The places in use, 0 included.
    used: usize,
}

impl Visited {
    pub fn new(board: &Board) -> Result<Self> {
        let pages = board.blocks.len().div_ceil(PAGE);
        let mut table = if pages <= LARGEST_DENSE_TABLE { Buffer::dense(pages)? } else { Buffer::sparse(pages)? };
        table[0] = std::hint::black_box(0);
        let places = FIRST_PAGES.min(table.len() + 2);
        Ok(Self { words: Buffer::dense(places * PAGE)?, table, owners: Buffer::dense(places)?, used: 1 })
    }

    /// The set's raw words, since a beam lights up to eight tiles with one `or`, and how many more blocks are sure to
    /// fit.
    #[inline(always)]
    pub fn words(&mut self) -> Result<(Words<'_>, u64)> {
        let holds_all = self.owners.len() == self.table.len() + 2;
        if !holds_all && 2 * self.used > self.owners.len() {
            self.grow()?;
        }
        let room = if holds_all { u64::MAX } else { (self.owners.len() - self.used - 1) as u64 };
        let Self { words, table, owners, used } = self;
        Ok((Words { words, table, owners, used }, room))
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let places = (2 * self.owners.len()).min(self.table.len() + 2);
        self.words.resize(places * PAGE)?;
        self.owners.resize(places)
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.words[PAGE..self.used * PAGE].view_bits_mut::<Lsb0>().fill(false);
        for &owner in &self.owners[1..self.used] {
            self.table[owner as usize] = 0;
        }
        self.used = 1;
    }
}

pub(super) struct Words<'a> {
    words: &'a mut [u64],
    table: &'a mut [u32],
    owners: &'a mut [u32],
    used: &'a mut usize,
}

impl Words<'_> {
    /// Where the word of `block` lies. Its page is handed out if it has none.
    #[inline(always)]
    pub fn place(&mut self, block: usize) -> usize {
        let (entry, used) = (&mut self.table[block / PAGE], *self.used);
        let is_new = *entry == 0;
        let place = std::hint::select_unpredictable(is_new, used as u32, *entry);
        (*entry, self.owners[used], *self.used) = (place, (block / PAGE) as u32, used + usize::from(is_new));
        place as usize * PAGE + block % PAGE
    }

    #[inline(always)]
    pub fn at(&mut self, place: usize) -> &mut u64 {
        &mut self.words[place]
    }
}
