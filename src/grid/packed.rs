//! A grid's bits, and how the work of packing them is cut into batches.

use std::fmt::Display;
use std::iter::Sum;
use std::ops::{Add, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;

use super::bit_rows;
use super::blocks::{self, Block};
use super::puzzle::Puzzle;
use super::region::Region;
use super::size::check_size;
use super::tile_rows::{LANES, TileRows};
use crate::memory::Buffer;
use crate::simd::dispatch;
use crate::{Error, Result, memory, parallel};

/// The most cells in a batch: enough to dwarf the system calls around it, and few enough that cancelling is prompt.
const LARGEST_BATCH: usize = 2 << 20;
/// The fewest, below which a batch takes less time than handing it to another thread.
const SMALLEST_BATCH: usize = 64 << 10;
/// The batches for each thread, so that one that starts late or runs slowly holds up no other.
const BATCHES_PER_THREAD: usize = 8;
/// The cells in a piece of a batch, whose bytes and bits fit in the first-level cache.
pub(crate) const PIECE: usize = 32 << 10;
/// A grid of unknown height grows by its size over this. Small steps let it come near a limit on memory.
const GROWTH_DIVISOR: usize = 4;

/// What the tiles packed so far contain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TileCounts {
    pub mirrors: u64,
    pub splitters: u64,
    pub any_occupied: bool,
}

impl TileCounts {
    #[inline(always)]
    pub(crate) fn of(blocks: &[Block]) -> Self {
        let mut counts = Self::default();
        for block in blocks {
            counts.mirrors += u64::from(block.mirrors().count_ones());
            counts.splitters += u64::from(block.splitters().count_ones());
        }
        counts
    }
}

impl Add for TileCounts {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            mirrors: self.mirrors + other.mirrors,
            splitters: self.splitters + other.splitters,
            any_occupied: self.any_occupied | other.any_occupied,
        }
    }
}

impl Sum for TileCounts {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// Why packing stopped.
pub(crate) enum Stop {
    /// A byte is no tile, somewhere from the block row at this row on.
    BadTile {
        row: usize,
    },
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Puzzle {
    /// The rows that are packed together, as a *block row*. For seats, that is a single row.
    pub(crate) fn block_height(self) -> usize {
        match self {
            Self::Beam => blocks::SIDE,
            Self::Seats => 1,
        }
    }

    /// The words of a block row of this width.
    fn block_row_words(self, width: usize) -> usize {
        match self {
            Self::Beam => blocks::stride(width) * size_of::<Block>() / size_of::<u64>(),
            Self::Seats => bit_rows::stride(width),
        }
    }

    /// The words of `cols` columns of a block row, without the side wall. `cols` is a multiple of 64.
    fn inner_words(self, cols: usize) -> usize {
        self.block_row_words(cols) - self.block_row_words(0)
    }
}

/// The bits of a grid.
pub(crate) struct Packed {
    pub puzzle: Puzzle,
    pub width: usize,
    pub height: usize,
    /// The blocks of a beam grid, or the seats of a seats grid.
    pub words: Buffer<u64>,
    /// The occupied seats. It is empty for beam.
    pub occupied: Buffer<u64>,
    pub counts: TileCounts,
}

impl Packed {
    /// Room for a grid, whose rows are yet to be [filled](Self::fill).
    pub fn new(puzzle: Puzzle, width: usize, height: usize) -> Result<Self> {
        let (words, occupied) = (Buffer::default(), Buffer::default());
        let mut packed = Self { puzzle, width, height, words, occupied, counts: TileCounts::default() };
        check_size(width, height)?;
        packed.ensure_words(packed.words_for(height), &"the grid")?;
        packed.words = Buffer::dense(packed.words_for(height))?;
        if puzzle == Puzzle::Seats {
            packed.occupied = Buffer::dense(packed.words.len())?;
        }
        Ok(packed)
    }

    /// Makes room for `height` rows, or fails if they are past the limit on size or on memory.
    pub fn reserve(&mut self, height: usize) -> Result<()> {
        check_size(self.width, height)?;
        self.ensure_words(self.words_for(height), &"the rest of the grid")?;
        self.resize(in_huge_pages(self.words_for(height)).max(self.words.len()))
    }

    /// Adds rows, which are yet to be filled.
    pub fn grow_to(&mut self, height: usize) -> Result<()> {
        if self.words_for(height) > self.words.len() {
            let roomy = self.words_for(height).max(self.words.len() + self.words.len() / GROWTH_DIVISOR);
            self.ensure_words(roomy, &format_args!("reading on past row {}", self.height))?;
            self.resize(in_huge_pages(roomy))?;
        }
        self.height = height;
        Ok(())
    }

    /// Fails unless each plane may grow to so many words. `what` is the subject of the message.
    fn ensure_words(&self, words: usize, what: &dyn Display) -> Result<()> {
        let planes = if self.puzzle == Puzzle::Seats { 2 } else { 1 };
        let bytes = words.saturating_sub(self.words.len()) * planes * size_of::<u64>();
        memory::ensure(bytes as u64, what, memory::MORE_MEMORY)
    }

    /// Drops the rows from `height` on, which begins a block row. They must not be in the counts.
    pub fn truncate(&mut self, height: usize) {
        let dropped = self.words_for(height)..self.words_for(self.height);
        // A page that is only read does not become resident.
        self.occupied.get_mut(dropped).into_iter().flatten().filter(|word| **word != 0).for_each(|word| *word = 0);
        self.height = height;
    }

    /// Gives back the room that [`grow_to`](Self::grow_to) took for more rows.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        self.resize(self.words_for(self.height))
    }

    fn resize(&mut self, words: usize) -> Result<()> {
        self.words.resize(words)?;
        self.occupied.resize(if self.puzzle == Puzzle::Seats { words } else { 0 })
    }

    fn words_for(&self, height: usize) -> usize {
        self.puzzle.block_row_words(self.width) * height.div_ceil(self.puzzle.block_height())
    }

    /// Whether every tile is `.`.
    pub fn is_all_floor(&self) -> bool {
        match self.puzzle {
            Puzzle::Beam => self.counts.mirrors + self.counts.splitters == 0,
            Puzzle::Seats => self.words[..self.words_for(self.height)].iter().all(|&word| word == 0),
        }
    }

    /// Has `pack` fill `rows`, which begin a block row, batch by batch.
    ///
    /// If batches fail, it returns the error of the topmost, and leaves the counts as they were.
    pub fn fill(
        &mut self,
        rows: Range<usize>,
        threads: usize,
        pack: impl Fn(Batch) -> Result<TileCounts, Stop> + Sync,
    ) -> Result<(), Stop> {
        let Self { puzzle, width, .. } = *self;
        debug_assert!(rows.start.is_multiple_of(puzzle.block_height()) && rows.end <= self.height);
        let region = Region { row: rows.start, col: 0, height: rows.len(), width };
        let part = self.words_for(rows.start)..self.words_for(rows.end);
        let (words, occupied) = (&mut self.words[part.clone()], self.occupied.get_mut(part).unwrap_or_default());
        let whole = Batch { puzzle, region, words, occupied };

        let cells = region.width * region.height;
        let counts = match threads {
            1 => whole.split(LARGEST_BATCH).map(pack).sum::<Result<TileCounts, Stop>>()?,
            threads => {
                let size = (cells / (threads * BATCHES_PER_THREAD)).clamp(SMALLEST_BATCH, LARGEST_BATCH);
                let first_failed = AtomicUsize::new(usize::MAX);
                let pack_unless_moot = |(index, batch)| {
                    if index > first_failed.load(Relaxed) {
                        return Ok(TileCounts::default());
                    }
                    let _task = parallel::task_span(None);
                    pack(batch).inspect_err(|_| _ = first_failed.fetch_min(index, Relaxed))
                };
                let _fork = parallel::fork_span();
                // Rayon keeps a thread on consecutive batches, so threads seldom fault on the same huge page.
                let batches = whole.split(size).collect::<Vec<Batch>>().into_par_iter().enumerate().with_max_len(1);
                batches
                    .map(pack_unless_moot)
                    .reduce(|| Ok(TileCounts::default()), |above, below| Ok(above? + below?))?
            }
        };
        self.counts = self.counts + counts;
        Ok(())
    }

    /// Gives back a plane of occupied seats that holds none.
    pub fn finish(mut self) -> Self {
        if !self.counts.any_occupied {
            self.occupied = Buffer::default();
        }
        self
    }

    /// Writes the tiles of `row` from column `left` on.
    pub fn unpack(&self, row: usize, left: usize, out: &mut [u8]) {
        let stride = self.puzzle.block_row_words(self.width);
        let block_row = row / self.puzzle.block_height() * stride..(row / self.puzzle.block_height() + 1) * stride;
        match self.puzzle {
            Puzzle::Beam => {
                let blocks: &[Block] = bytemuck::cast_slice(&self.words[block_row]);
                unpack_by_eights(left, out, |index| blocks[index].row_tiles(row % blocks::SIDE));
            }
            Puzzle::Seats => {
                let (seats, occupied) =
                    (&self.words[block_row.clone()], self.occupied.get(block_row).unwrap_or_default());
                let byte = |words: &[u64], index: usize| words.get(index / 8).map_or(0, |word| word >> (index % 8 * 8));
                unpack_by_eights(left, out, |index| {
                    bit_rows::eight_tiles(byte(seats, index) as u8, byte(occupied, index) as u8)
                });
            }
        }
    }
}

/// Rounds a large number of `words` up to whole huge pages, which Linux then keeps intact when the map grows and moves.
/// Without that, a stream takes 9% longer to read.
fn in_huge_pages(words: usize) -> usize {
    const HUGE_PAGE: usize = memory::HUGE_PAGE / size_of::<u64>();
    if words < HUGE_PAGE / 8 { words } else { words.next_multiple_of(HUGE_PAGE) }
}

/// Fills `out` from column `left` on, where `eight(i)` is the tiles from column `8 * i` on.
#[inline(always)]
fn unpack_by_eights(left: usize, out: &mut [u8], eight: impl Fn(usize) -> [u8; 8]) {
    let (head, rest) = out.split_at_mut(out.len().min(left.next_multiple_of(8) - left));
    if !head.is_empty() {
        head.copy_from_slice(&eight(left / 8)[left % 8..][..head.len()]);
    }
    let (first, (body, tail)) = (left.div_ceil(8), rest.as_chunks_mut());
    for (out, index) in body.iter_mut().zip(first..) {
        *out = eight(index);
    }
    if !tail.is_empty() {
        tail.copy_from_slice(&eight(first + body.len())[..tail.len()]);
    }
}

/// A part of a grid that is packed on its own: whole block rows, or some columns of one block row.
pub(crate) struct Batch<'p> {
    pub(crate) puzzle: Puzzle,
    pub region: Region,
    pub(crate) words: &'p mut [u64],
    pub(crate) occupied: &'p mut [u64],
}

impl<'p> Batch<'p> {
    /// Cuts the batch into pieces of at most [`PIECE`] cells.
    pub fn pieces(self) -> impl Iterator<Item = Batch<'p>> {
        self.split(PIECE)
    }

    /// Cuts the batch into batches of about so many `cells`.
    fn split(self, cells: usize) -> impl Iterator<Item = Batch<'p>> {
        let Self { puzzle, region, mut words, mut occupied } = self;
        let block_height = puzzle.block_height();
        let block_row_words = words.len() / region.height.div_ceil(block_height).max(1);
        let rows = (cells / (region.width * block_height)).max(1) * block_height;
        let cols = (cells / block_height).next_multiple_of(LANES);
        let (bottom, right) = (region.rows().end, region.cols().end);
        let corners =
            region.rows().step_by(rows).flat_map(move |row| region.cols().step_by(cols).map(move |col| (row, col)));
        corners.map(move |(row, col)| {
            let part = Region { row, col, height: rows.min(bottom - row), width: cols.min(right - col) };
            let len = if part.cols().end < right {
                puzzle.inner_words(cols)
            } else {
                part.height.div_ceil(block_height) * block_row_words - puzzle.inner_words(col - region.col)
            };
            let words = words.split_off_mut(..len).expect("the parts add up to the batch");
            Batch { puzzle, region: part, words, occupied: occupied.split_off_mut(..len).unwrap_or_default() }
        })
    }

    /// Validates and packs the batch's tiles, whose rows are `pitch` apart in `bytes`.
    pub fn pack(self, bytes: &[u8], pitch: usize, level: Level) -> Result<TileCounts, Stop> {
        let source = TileRows { bytes, pitch, width: self.region.width, height: self.region.height };
        let counts = match self.puzzle {
            Puzzle::Beam => {
                let blocks: &mut [Block] = bytemuck::cast_slice_mut(self.words);
                let stride = blocks.len() / source.height.div_ceil(blocks::SIDE);
                dispatch!(level, simd => blocks::pack(simd, source, stride, blocks).then(#[inline(always)] || TileCounts::of(blocks)))
            }
            Puzzle::Seats => {
                let found = dispatch!(level, simd => bit_rows::pack(simd, source, self.words, self.occupied));
                found.all_tiles.then_some(TileCounts { any_occupied: found.any_occupied, ..TileCounts::default() })
            }
        };
        counts.ok_or(Stop::BadTile { row: self.region.row })
    }
}
