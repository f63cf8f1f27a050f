//! A validated grid, packed into bits.
//!
//! A beam grid is [`blocks`] and a seats grid [`bit_rows`]. Either is [`packed`] batch by batch from [`text`] that is
//! read from the input, or [`painted`] by a function, or else from [`groups`] of tiles. No text is kept, so the
//! engines see only bits.

mod bit_rows;
pub(crate) mod blocks;
mod groups;
pub(crate) mod packed;
mod painted;
mod region;
mod text;
mod unpacked;

use std::io::Write;
use std::path::Path;

use crate::names::impl_names;
use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Loader, Result, Tiles};
pub(crate) use blocks::Block;
pub(crate) use groups::Groups;
use packed::Packed;
pub use region::Region;

/// Which puzzle a grid belongs to, and so which tiles it may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Puzzle {
    /// Mirrors and splitters: `.`, `/`, `\`, `|` and `-`.
    Beam,
    /// Floor and seats: `.`, `L` and `#`.
    Seats,
}

impl_names!(Puzzle, "puzzle");

impl Puzzle {
    #[inline(always)]
    pub(crate) fn tiles(self) -> &'static [u8] {
        match self {
            Self::Beam => br"./\|-",
            Self::Seats => b".L#",
        }
    }
}

/// Tiles for a message, apart by spaces.
pub(crate) fn spell(tiles: &[u8]) -> String {
    tiles.iter().map(|&tile| char::from(tile).to_string()).collect::<Vec<_>>().join(" ")
}

/// The most rows, and the most columns: a row or column number and a direction fit in 32 bits.
const MAX_SIDE: u64 = 2_000_000_000;
/// The most cells: blocks of 8×8 are numbered in 32 bits, however thin the grid.
const MAX_CELLS: u64 = 100_000_000_000;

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
/// It holds three bits a tile for beam and one or two for seats, and nothing of the text that it was read from. It
/// displays as plain rows with LF line ends. Two grids are equal if their puzzles and tiles are.
pub struct Grid {
    packed: Packed,
    warnings: Vec<String>,
}

impl Grid {
    /// Opens a file with the defaults of [`Loader`], which maps a large one into memory.
    pub fn open(puzzle: Puzzle, path: impl AsRef<Path>) -> Result<Self> {
        Loader::new(puzzle).open(path)
    }

    /// Reads a grid from its text, owned or borrowed. The grid does not hold on to it.
    pub fn from_text(puzzle: Puzzle, text: impl AsRef<[u8]>) -> Result<Self> {
        Loader::new(puzzle).unwatched().borrow(text.as_ref())
    }

    /// The grid whose tile at each row and column is the one that `tile` gives. A large one is made in parallel.
    ///
    /// ```
    /// use gridsolve::{Grid, Puzzle};
    ///
    /// let grid = Grid::from_fn(Puzzle::Beam, 3, 2, |row, col| if row == col { b'/' } else { b'.' })?;
    /// assert_eq!(grid.to_string(), "/..\n./.\n");
    /// # Ok::<(), gridsolve::Error>(())
    /// ```
    pub fn from_fn(
        puzzle: Puzzle,
        width: usize,
        height: usize,
        tile: impl Fn(usize, usize) -> u8 + Sync,
    ) -> Result<Self> {
        Self::paint(puzzle, width, height, ProgressRef::default(), |region, out| {
            for (row, out) in region.rows().zip(out.chunks_exact_mut(region.width)) {
                region.cols().zip(out).for_each(|(col, out)| *out = tile(row, col));
            }
        })
    }

    /// The grid whose tiles `paint` writes, a small region at a time, with nothing between its rows. `watch` counts rows.
    pub(crate) fn paint(
        puzzle: Puzzle,
        width: usize,
        height: usize,
        watch: ProgressRef,
        paint: impl Fn(Region, &mut [u8]) + Sync,
    ) -> Result<Self> {
        Ok(Self::new(painted::pack(puzzle, width, height, watch, &paint)?, Vec::new()))
    }

    /// The grid whose groups of tiles `fill` makes, a batch at a time. `watch` counts rows.
    pub(crate) fn from_groups(
        puzzle: Puzzle,
        width: usize,
        height: usize,
        watch: ProgressRef,
        fill: impl Fn(&mut Groups) + Sync,
    ) -> Result<Self> {
        Ok(Self::new(painted::pack_groups(puzzle, width, height, watch, &fill)?, Vec::new()))
    }
}

impl Grid {
    pub(crate) fn new(packed: Packed, warnings: Vec<String>) -> Self {
        Self { packed: packed.finish(), warnings }
    }

    /// Reads a grid from its text.
    pub fn from_bytes(puzzle: Puzzle, text: &[u8]) -> Result<Self> {
        Loader::new(puzzle).borrow(text)
    }

    /// The puzzle whose tiles the grid holds.
    pub fn puzzle(&self) -> Puzzle {
        self.packed.puzzle
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.packed.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.packed.height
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

    /// Fills `out` with the tiles of `row` from column `col` on.
    ///
    /// # Panics
    ///
    /// If some of those tiles lie outside the grid.
    pub fn copy_row(&self, row: usize, col: usize, out: &mut [u8]) {
        assert!(row < self.height() && col.saturating_add(out.len()) <= self.width(), "the tiles are outside the grid");
        self.packed.unpack(row, col, out);
    }

    /// Writes the grid as plain rows with LF line ends, in little memory whatever its size.
    pub fn write_to(&self, mut out: impl Write) -> Result<()> {
        Ok(unpacked::for_each_piece(&self.packed, |text| out.write_all(text)).and_then(|()| out.flush())?)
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
        if self.puzzle() == puzzle {
            return Ok(());
        }
        Err(Error::new(ErrorKind::WrongPuzzle, format!("a {} grid was given to the {puzzle} solver", self.puzzle())))
    }
}

/// The packed form of a beam grid, as [`blocks`] lays it out.
impl Grid {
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
impl Grid {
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

    /// The same seats, with exactly those of `occupied` taken.
    pub(crate) fn with_occupied(&self, occupied: &Tiles) -> Result<Grid> {
        debug_assert_eq!((occupied.width(), occupied.height()), (self.width(), self.height()));
        let mut packed = Packed::new(Puzzle::Seats, self.width(), self.height())?;
        packed.words.copy_from_slice(&self.packed.words);
        for (row, out) in packed.occupied.chunks_exact_mut(bit_rows::stride(self.width())).enumerate() {
            for ((out, seats), taken) in out.iter_mut().zip(self.seat_row(row)).zip(occupied.row_words(row)) {
                *out = seats & taken;
                packed.census.any_occupied |= *out != 0;
            }
        }
        Ok(Grid::new(packed, Vec::new()))
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (&self.packed, &other.packed);
        (one.puzzle, one.width, one.height) == (other.puzzle, other.width, other.height)
            && one.words[..] == other.words[..]
            && one.occupied[..] == other.occupied[..]
    }
}

impl Eq for Grid {}

impl std::fmt::Display for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        unpacked::for_each_piece(&self.packed, |text| formatter.write_str(&String::from_utf8_lossy(text)))
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Grid({}, {}x{})", self.puzzle(), self.width(), self.height())
    }
}

#[cfg(test)]
mod tests;
