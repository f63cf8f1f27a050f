//! The limit on a grid's size.

use crate::{Error, ErrorKind, Result};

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
