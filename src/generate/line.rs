//! Tiles are made a line at a time, along either axis.

/// A row or a column of a grid, before any transposition.
#[derive(Clone, Copy)]
pub(super) enum Line {
    Row(usize),
    Column(usize),
}

impl Line {
    /// The row and column of the cell at index `along` of the line.
    #[inline(always)]
    pub fn cell(self, along: usize) -> (usize, usize) {
        match self {
            Self::Row(row) => (row, along),
            Self::Column(col) => (along, col),
        }
    }
}
