//! A grid as text: plain rows with LF line ends.

use std::fmt;
use std::io::Write;

use crate::{Grid, Result};

/// The bytes that are unpacked at a time.
const PIECE: usize = 64 << 10;

impl Grid {
    /// Writes the grid as plain rows with LF line ends, in little memory whatever its size.
    pub fn write_to(&self, mut out: impl Write) -> Result<()> {
        Ok(for_each_piece(self, |text| out.write_all(text)).and_then(|()| out.flush())?)
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for_each_piece(self, |text| formatter.write_str(&String::from_utf8_lossy(text)))
    }
}

fn for_each_piece<E>(grid: &Grid, mut take: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
    let mut text = Vec::new();
    for row in 0..grid.height() {
        for left in (0..grid.width()).step_by(PIECE) {
            if text.len() >= PIECE {
                take(&text)?;
                text.clear();
            }
            let start = text.len();
            text.resize(start + PIECE.min(grid.width() - left), 0);
            grid.copy_row(row, left, &mut text[start..]);
        }
        text.push(b'\n');
    }
    take(&text)
}
