//! Binning a window's cells, so that sums over them take memory in proportion to the picture, not the window.

use std::ops::Range;

use gridsolve::Region;

use super::canvas::Canvas;

/// A bin for each pixel where a window is averaged down, and for each cell where it is scaled up.
pub struct Bins {
    region: Region,
    /// For each of the window's rows and columns, the row or the column of its bin.
    bin_row: Vec<u16>,
    bin_col: Vec<u16>,
    width: usize,
    len: usize,
}

impl Bins {
    pub fn new(canvas: &Canvas) -> Self {
        let number = |under: &[Range<usize>]| {
            let mut distinct = under.to_vec();
            distinct.dedup();
            let bins = (0..).zip(&distinct).flat_map(|(bin, cells)| std::iter::repeat_n(bin, cells.len()));
            (bins.collect(), distinct.len())
        };
        let ((bin_row, height), (bin_col, width)) = (number(&canvas.rows_under), number(&canvas.cols_under));
        Self { region: canvas.region, bin_row, bin_col, width, len: width * height }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The bin of a cell in the window, by its row and column in the grid.
    #[inline]
    pub fn of(&self, row: usize, col: usize) -> usize {
        usize::from(self.bin_row[row - self.region.row]) * self.width + usize::from(self.bin_col[col - self.region.col])
    }
}
