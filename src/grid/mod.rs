//! From bytes to a validated grid.

use std::borrow::Cow;

use crate::names::named_enum;
use crate::{Error, ErrorKind, Result};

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

/// A rectangle of valid tiles.
#[derive(Debug)]
pub struct Grid<'a> {
    puzzle: Puzzle,
    text: Cow<'a, [u8]>,
    width: usize,
    height: usize,
    stride: usize,
}

impl<'a> Grid<'a> {
    /// Borrows a grid from its text.
    pub fn from_bytes(puzzle: Puzzle, text: &'a [u8]) -> Result<Self> {
        let width = text.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(text.len());
        let stride = width + 1 + usize::from(text.get(width) == Some(&b'\r'));
        let height = text.trim_ascii_end().len().div_ceil(stride);
        let grid = Self { puzzle, text: text.into(), width, height, stride };
        if width == 0 {
            return Err(Error::new(ErrorKind::BadTile, "the first line holds no tile").at(1, 1));
        }
        Ok(grid)
    }

    /// The puzzle whose tiles the grid holds.
    pub fn puzzle(&self) -> Puzzle {
        self.puzzle
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The tiles of one row.
    ///
    /// # Panics
    ///
    /// If the grid has no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u8] {
        &self.text[row * self.stride..][..self.width]
    }

    pub(crate) fn cells(&self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// Fails unless the grid is one of `puzzle`.
    pub(crate) fn expect(&self, puzzle: Puzzle) -> Result<()> {
        if self.puzzle == puzzle {
            return Ok(());
        }
        Err(Error::new(ErrorKind::WrongPuzzle, format!("a {} grid was given to the {puzzle} solver", self.puzzle)))
    }
}
