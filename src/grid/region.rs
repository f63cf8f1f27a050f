//! A window of a grid.

use std::ops::Range;

use crate::{Error, ErrorKind, Grid, Result};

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

    /// The rows in the window.
    pub fn rows(self) -> Range<usize> {
        self.row..self.row.saturating_add(self.height)
    }

    /// The columns in the window.
    pub fn cols(self) -> Range<usize> {
        self.col..self.col.saturating_add(self.width)
    }
}
