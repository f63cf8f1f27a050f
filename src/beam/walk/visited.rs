//! A worker's own set of tiles, which costs by what it holds and not by the grid.

use bitvec::vec::BitVec;

use crate::Result;
use crate::beam::board::Board;
use crate::memory::{self, Buffer};

/// The blocks in a page. Smaller pages make the table larger, and larger ones take longer to clear.
const PAGE: usize = 8;
/// Enough pages for most starts, so that the set seldom grows.
const FIRST_PAGES: usize = 256;

/// A table of up to so many entries is one huge page, and is written at once. A page of memory that is read first faults
/// twice, and the second time stops every thread.
const LARGEST_DENSE_TABLE: usize = memory::HUGE_PAGE / size_of::<u32>();

/// An empty set of so many bits.
pub(crate) fn empty_bits(len: usize) -> Result<BitVec<u64>> {
    let mut words = Vec::new();
    memory::reserve_exact(&mut words, len.div_ceil(64))?;
    words.resize(len.div_ceil(64), 0);
    Ok(BitVec::from_vec(words))
}

/// One bit for each tile, a word for each block, in pages that are handed out as they are first touched.
pub(crate) struct Visited {
    bits: BitVec<u64>,
    /// For each page of the board, 0 or its place in `bits`. Place 0 is never used.
    table: Buffer<u32>,
    /// For each place, the page that has it. It has a spare entry, since it is written before it is known to grow.
    owners: Vec<u32>,
    /// The places in use, 0 included.
    used: usize,
}

impl Visited {
    pub fn new(board: &Board) -> Result<Self> {
        let pages = board.blocks.len().div_ceil(PAGE);
        let mut table = if pages <= LARGEST_DENSE_TABLE { Buffer::dense(pages)? } else { Buffer::sparse(pages)? };
        table[0] = std::hint::black_box(0);
        let places = FIRST_PAGES.min(table.len() + 2);
        Ok(Self { bits: BitVec::repeat(false, places * PAGE * 64), table, owners: vec![0; places], used: 1 })
    }

    /// The set's raw words, since a beam lights up to eight tiles with one `or`, and how many blocks they have room for.
    #[inline(always)]
    pub fn words(&mut self) -> Result<(Words<'_>, u64)> {
        let holds_all = self.owners.len() == self.table.len() + 2;
        if !holds_all && 2 * self.used > self.owners.len() {
            self.grow()?;
        }
        let room = if holds_all { u64::MAX } else { (self.owners.len() - self.used - 1) as u64 };
        let Self { bits, table, owners, used } = self;
        Ok((Words { words: bits.as_raw_mut_slice(), table, owners, used }, room))
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let places = (2 * self.owners.len()).min(self.table.len() + 2);
        let more = places - self.owners.len();
        let mut words = std::mem::take(&mut self.bits).into_vec();
        let grown = memory::reserve_exact(&mut words, more * PAGE).and(memory::reserve_exact(&mut self.owners, more));
        if grown.is_ok() {
            words.resize(places * PAGE, 0);
            self.owners.resize(places, 0);
        }
        self.bits = BitVec::from_vec(words);
        grown
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let pages = self.bits.as_raw_mut_slice().as_chunks_mut::<PAGE>().0;
        for (page, &owner) in pages[1..self.used].iter_mut().zip(&self.owners[1..]) {
            *page = [0; PAGE];
            self.table[owner as usize] = 0;
        }
        self.used = 1;
    }
}

pub(crate) struct Words<'a> {
    words: &'a mut [u64],
    table: &'a mut [u32],
    owners: &'a mut [u32],
    used: &'a mut usize,
}

impl Words<'_> {
    /// Where the word of `block` lies.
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
