//! A window of a grid.

use std::ops::Range;

/// A rectangular window of a grid. Rows and columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Region {
    /// The top row.
    pub row: usize,
    /// The leftmost column.
    pub col: usize,
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
}

impl Region {
    /// The rows in the window.
    pub fn rows(self) -> Range<usize> {
        self.row..self.row.saturating_add(self.height)
    }

    /// The columns in the window.
    pub fn cols(self) -> Range<usize> {
        self.col..self.col.saturating_add(self.width)
    }
}
