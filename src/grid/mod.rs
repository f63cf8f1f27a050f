//! From bytes to a validated grid.
//!
//! [`source`] maps or reads the bytes. [`clean`] checks at memory speed whether they are a plain rectangle, which is
//! then used in place. Anything else goes through [`encoding`] and [`lines`], which tidy it into a copy or find the
//! fault, and [`faults`] puts that into words.

mod bit_rows;
pub(crate) mod blocks;
mod clean;
mod encoding;
mod faults;
mod lines;
pub(crate) mod packed;
mod region;
mod source;
#[cfg(feature = "mpi")]
pub(crate) mod stored;
mod text;

use std::path::Path;

use fearless_simd::{Level, prelude::*, u8x32};

use crate::names::named_enum;
use crate::{Error, ErrorKind, Result};
pub(crate) use blocks::Block;
use clean::Shape;
use packed::Packed;
pub use region::Region;
pub use source::Loader;
use source::Text;

named_enum! {
    /// Which puzzle a grid belongs to, and so which tiles it may hold.
    #[non_exhaustive]
    pub enum Puzzle as "puzzle" {
        /// Mirrors and splitters: `.`, `/`, `\`, `|` and `-`.
        Beam = "beam",
        /// Floor and seats: `.`, `L` and `#`.
        Seats = "seats",
    }
}

impl Puzzle {
    #[inline(always)]
    fn tiles(self) -> &'static [u8] {
        match self {
            Self::Beam => br"./\|-",
            Self::Seats => b".L#",
        }
    }
}

/// The most rows, and the most columns: a row or column number and a direction fit in 32 bits.
const MAX_SIDE: u64 = 2_000_000_000;
/// The most cells: blocks of 8×8 are numbered in 32 bits, however thin the grid.
const MAX_CELLS: u64 = if usize::BITS < 64 { 100_000_000 } else { 100_000_000_000 };

/// Fails if a grid of this size is past the limit.
pub(crate) fn check_size(width: usize, height: usize) -> Result<()> {
    let (width, height) = (width as u64, height as u64);
    if width.max(height) <= MAX_SIDE && width * height <= MAX_CELLS {
        return Ok(());
    }
    let limit = format!("{MAX_SIDE} rows or columns and {MAX_CELLS} cells");
    Err(Error::new(ErrorKind::TooLarge, format!("{width}x{height} is past the limit of {limit}; use a smaller grid")))
}

/// A rectangle of valid tiles, from 1×1 up.
///
/// Text with LF or CRLF line ends is used in place. Other line ends, byte order marks, UTF-16, indents, trailing spaces,
/// and titles or code fences around the grid are accepted too, at the price of a copy.
pub struct Grid<'a> {
    puzzle: Puzzle,
    text: Text<'a>,
    shape: Shape,
    packed: Packed,
    warnings: Vec<String>,
}

impl Grid<'static> {
    /// Opens a file with the defaults of [`Loader`], which maps a large one into memory.
    pub fn open(puzzle: Puzzle, path: impl AsRef<Path>) -> Result<Self> {
        Loader::new(puzzle).open(path)
    }
}

impl<'a> Grid<'a> {
    fn new(puzzle: Puzzle, text: Text<'a>, shape: Shape, warnings: Vec<String>, level: Level) -> Result<Self> {
        let mut packed = Packed::new(puzzle, shape.width, shape.height)?;
        packed.fill(0, |batch| {
            let first = shape.start + batch.region.row * shape.stride + batch.region.col;
            batch.pack(&text[first..], shape.stride, level).ok_or(Error::new(ErrorKind::Io, "the file changed"))
        })?;
        Ok(Self { puzzle, text, shape, packed: packed.finish(), warnings })
    }

    /// Borrows a grid from its text.
    pub fn from_bytes(puzzle: Puzzle, text: &'a [u8]) -> Result<Self> {
        Loader::new(puzzle).borrow(text)
    }

    /// The puzzle whose tiles the grid holds.
    pub fn puzzle(&self) -> Puzzle {
        self.puzzle
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.shape.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.shape.height
    }

    /// The tiles of one row.
    ///
    /// # Panics
    ///
    /// If the grid has no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        assert!(row < self.height(), "the row is outside the grid");
        &self.text[self.shape.start + row * self.shape.stride..][..self.width()]
    }

    /// The whole grid as a window.
    pub fn region(&self) -> Region {
        Region { row: 0, col: 0, height: self.height(), width: self.width() }
    }

    /// One tile, or `None` outside the grid.
    pub fn tile(&self, row: usize, col: usize) -> Option<u8> {
        (row < self.height() && col < self.width()).then(|| {
            let mut tile = [0];
            self.packed.unpack(row, col, &mut tile);
            tile[0]
        })
    }

    /// Fills `out` with the tiles of `row` from column `col` on. Unlike [`row`](Self::row), it keeps nothing.
    ///
    /// # Panics
    ///
    /// If some of those tiles lie outside the grid.
    pub fn copy_row(&self, row: usize, col: usize, out: &mut [u8]) {
        assert!(row < self.height() && col.saturating_add(out.len()) <= self.width(), "the tiles are outside the grid");
        self.packed.unpack(row, col, out);
    }

    /// What was skipped to read the grid, in words for people.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    pub(crate) fn cells(&self) -> u64 {
        self.width() as u64 * self.height() as u64
    }

    /// Whether the grid holds no `#`.
    pub(crate) fn starts_empty(&self) -> bool {
        !self.packed.census.any_occupied
    }

    /// Fails unless the grid is one of `puzzle`.
    pub(crate) fn expect(&self, puzzle: Puzzle) -> Result<()> {
        if self.puzzle == puzzle {
            return Ok(());
        }
        Err(Error::new(ErrorKind::WrongPuzzle, format!("a {} grid was given to the {puzzle} solver", self.puzzle)))
    }
}

/// The packed form of a beam grid, as [`blocks`] lays it out.
#[allow(dead_code)]
impl Grid<'_> {
    #[inline]
    pub(crate) fn blocks(&self) -> &[Block] {
        debug_assert_eq!(self.puzzle(), Puzzle::Beam);
        bytemuck::cast_slice(&self.packed.words)
    }

    /// The blocks in a strip.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        blocks::stride(self.width())
    }

    pub(crate) fn mirrors(&self) -> u64 {
        self.packed.census.mirrors
    }

    pub(crate) fn splitters(&self) -> u64 {
        self.packed.census.splitters
    }
}

/// The packed form of a seats grid, as [`bit_rows`] lays it out.
#[allow(dead_code)]
impl Grid<'_> {
    /// The cells of `row` that are `L` or `#`.
    #[inline]
    pub(crate) fn seat_row(&self, row: usize) -> &[u64] {
        debug_assert_eq!(self.puzzle(), Puzzle::Seats);
        let stride = bit_rows::stride(self.width());
        &self.packed.words[row * stride..][..stride]
    }

    /// The cells of `row` that are `#`, or `None` if the whole grid has none.
    #[inline]
    pub(crate) fn occupied_row(&self, row: usize) -> Option<&[u64]> {
        let stride = bit_rows::stride(self.width());
        (!self.starts_empty()).then(|| &self.packed.occupied[row * stride..][..stride])
    }
}

impl std::fmt::Debug for Grid<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Grid({}, {}x{})", self.puzzle, self.width(), self.height())
    }
}

/// The 32 cells of `row` from column `left` on, with `.` for those outside it.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, row: &[u8], left: isize) -> u8x32<S> {
    if let Some(cells) = row.get(left as usize..(left as usize).wrapping_add(32)) {
        return u8x32::from_slice(simd, cells);
    }
    let mut cells = [b'.'; 32];
    let inside = &mut cells[left.min(0).unsigned_abs()..];
    let rest = row.get(left.max(0) as usize..).unwrap_or_default();
    let len = rest.len().min(inside.len());
    inside[..len].copy_from_slice(&rest[..len]);
    u8x32::from_slice(simd, &cells)
}

#[cfg(test)]
mod tests;
