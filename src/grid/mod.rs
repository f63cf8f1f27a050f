//! A validated grid, packed into bits.
//!
//! A beam grid is stored as [`blocks`], and a seats grid as [`bit_rows`]. Either is [`packed`] batch by batch, from
//! [`tile_rows`] with a byte for each tile, or from [`groups`] of tiles in vector registers. Text comes as tile rows,
//! and a function that makes tiles ([`painted`]) may give either. The bytes are not kept, so the engines see only bits.

mod bit_rows;
pub(crate) mod blocks;
mod groups;
pub(crate) mod packed;
mod painted;
mod puzzle;
mod region;
mod size;
mod tile_rows;

use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Result, Tiles};
pub(crate) use blocks::Block;
pub(crate) use groups::Groups;
use packed::Packed;
pub use puzzle::Puzzle;
pub(crate) use puzzle::spell;
pub use region::Region;
pub(crate) use size::check_size;

/// A rectangle of valid tiles, from 1×1 up.
///
/// It holds three bits a tile for beam and one or two for seats, and nothing of the text that it was read from. It
/// displays as plain rows with LF line ends. Two grids are equal if their puzzles and tiles are.
pub struct Grid {
    packed: Packed,
    warnings: Vec<String>,
}

impl Grid {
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

    /// The grid whose tiles `paint` writes, a small region at a time, with nothing between its rows. `progress` counts
    /// rows.
    pub(crate) fn paint(
        puzzle: Puzzle,
        width: usize,
        height: usize,
        progress: ProgressRef,
        paint: impl Fn(Region, &mut [u8]) + Sync,
    ) -> Result<Self> {
        Ok(Self::new(painted::pack(puzzle, width, height, progress, &paint)?))
    }

    /// The grid whose groups of tiles `fill` makes, a batch at a time. `progress` counts rows.
    pub(crate) fn from_groups(
        puzzle: Puzzle,
        width: usize,
        height: usize,
        progress: ProgressRef,
        fill: impl Fn(&mut Groups) + Sync,
    ) -> Result<Self> {
        Ok(Self::new(painted::pack_groups(puzzle, width, height, progress, &fill)?))
    }

    pub(crate) fn new(packed: Packed) -> Self {
        Self { packed: packed.finish(), warnings: Vec::new() }
    }

    pub(crate) fn with_warnings(self, warnings: Vec<String>) -> Self {
        Self { warnings, ..self }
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

    /// What was skipped to read the grid, in words for people.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    pub(crate) fn cells(&self) -> u64 {
        self.width() as u64 * self.height() as u64
    }

    /// Whether the grid holds no `#`.
    pub(crate) fn starts_empty(&self) -> bool {
        !self.packed.counts.any_occupied
    }

    /// Fails unless the grid is one of `puzzle`.
    pub(crate) fn expect(&self, puzzle: Puzzle) -> Result<()> {
        if self.puzzle() == puzzle {
            return Ok(());
        }
        Err(Error::new(ErrorKind::WrongPuzzle, format!("a {} grid was given to the {puzzle} solver", self.puzzle())))
    }
}

/// The packed form of a beam grid, as the module `blocks` lays it out.
impl Grid {
    #[inline]
    pub(crate) fn blocks(&self) -> &[Block] {
        debug_assert_eq!(self.puzzle(), Puzzle::Beam);
        bytemuck::cast_slice(&self.packed.words)
    }

    /// The blocks in a block row.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        blocks::stride(self.width())
    }

    pub(crate) fn mirrors(&self) -> u64 {
        self.packed.counts.mirrors
    }

    pub(crate) fn splitters(&self) -> u64 {
        self.packed.counts.splitters
    }
}

/// The packed form of a seats grid, as the module `bit_rows` lays it out.
impl Grid {
    /// The cells of `row` that are `L` or `#`.
    #[inline]
    pub(crate) fn seat_row(&self, row: usize) -> &[u64] {
        debug_assert_eq!(self.puzzle(), Puzzle::Seats);
        let stride = bit_rows::stride(self.width());
        &self.packed.words[row * stride..][..stride]
    }

    /// The cells that are `#`, in rows like those of [`seat_row`](Self::seat_row), or nothing if the grid has none.
    pub(crate) fn occupied_words(&self) -> &[u64] {
        if self.starts_empty() { &[] } else { &self.packed.occupied[..bit_rows::stride(self.width()) * self.height()] }
    }

    /// The same seats, with exactly those of `occupied` taken.
    pub(crate) fn with_occupied(&self, occupied: &Tiles) -> Result<Grid> {
        debug_assert_eq!((occupied.width(), occupied.height()), (self.width(), self.height()));
        let mut packed = Packed::new(Puzzle::Seats, self.width(), self.height())?;
        packed.words.copy_from_slice(&self.packed.words);
        for (row, out) in packed.occupied.chunks_exact_mut(bit_rows::stride(self.width())).enumerate() {
            for ((out, seats), taken) in out.iter_mut().zip(self.seat_row(row)).zip(occupied.row_words(row)) {
                *out = seats & taken;
                packed.counts.any_occupied |= *out != 0;
            }
        }
        Ok(Grid::new(packed))
    }
}

impl Region {
    /// The part of the window that lies in `grid`. Fails if the window is empty or begins outside.
    pub fn cut_to(self, grid: &Grid) -> Result<Self> {
        let Self { row, col, .. } = self;
        let (width, height) = (grid.width(), grid.height());
        if self.width == 0 || self.height == 0 {
            return Err(Error::new(ErrorKind::BadOption, "a region has at least one row and one column"));
        }
        if row >= height || col >= width {
            let corner = format!("the last row is {} and the last column {}", height - 1, width - 1);
            let message = format!("the region begins at row {row}, column {col}, outside the grid: {corner}");
            return Err(Error::new(ErrorKind::BadOption, message));
        }
        Ok(Self { row, col, height: self.height.min(height - row), width: self.width.min(width - col) })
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

impl std::fmt::Debug for Grid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Grid({}, {}x{})", self.puzzle(), self.width(), self.height())
    }
}

#[cfg(test)]
mod tests;
