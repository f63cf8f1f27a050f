//! Where each rank gets its own rows from, and the check that all get them from the same grid.

use std::ops::Range;
use std::path::Path;

use bytemuck::{Pod, Zeroable};
use flate2::Crc;

use super::Cluster;
use crate::generate::Generator;
use crate::input::stored::{self, Stored};
use crate::{Error, ErrorKind, Grid, Loader, Puzzle, Result, grid};

/// A grid that no rank has to hold whole. Every method that returns a `Result` is collective.
pub(super) struct Source<'a> {
    cluster: &'a Cluster,
    origin: Origin<'a>,
    /// It is 0 for a file that surely is not plain.
    pub height: usize,
}

enum Origin<'a> {
    File(Stored),
    Recipe(Generator<'a>),
}

impl<'a> Source<'a> {
    pub fn file(cluster: &'a Cluster, loader: &Loader, path: &Path) -> Result<Self> {
        let stored = cluster.agree(Stored::open(loader, path))?;
        let (width, height) = stored.size().unwrap_or_default();
        cluster.compare_sizes(width, height)?;
        Ok(Self { cluster, origin: Origin::File(stored), height })
    }

    pub fn recipe(cluster: &'a Cluster, generator: Generator<'a>) -> Result<Self> {
        let (width, height) = generator.size();
        cluster.compare_sizes(width, height)?;
        // The limit on cells holds for each rank's rows, and those on the sides for the whole grid.
        grid::check_size(width, 1).and(grid::check_size(1, height))?;
        Ok(Self { cluster, origin: Origin::Recipe(generator), height })
    }

    /// The `rows` that this rank asks for, or `None` on every rank if those of any are not plain text.
    ///
    /// Neither end of a rank's rows may lie above that of the rank before. For beam, they begin a strip.
    pub fn plain_rows(&self, rows: Range<usize>) -> Result<Option<Grid>> {
        let grid = self.cluster.agree(match &self.origin {
            Origin::File(stored) => stored.rows(rows.clone()),
            Origin::Recipe(generator) => generator.grid_rows(rows.clone()).map(Some),
        })?;
        let all_are_plain = self.cluster.max(grid.is_none().into()) == 0;
        let grid = grid.filter(|_| all_are_plain);
        grid.iter().try_for_each(|grid| self.cluster.compare_rows(grid, rows.start))?;
        Ok(grid)
    }

    /// Like [`plain_rows`](Self::plain_rows), but fails for text that is not plain.
    pub fn rows(&self, rows: Range<usize>) -> Result<Grid> {
        if let Some(grid) = self.plain_rows(rows)? {
            return Ok(grid);
        }
        // A fault can shift the rows below it, so one rank looks for the first in the whole file.
        let fault = match &self.origin {
            Origin::File(stored) if self.cluster.rank() == 0 => Err(stored.fault()),
            _ => Ok(()),
        };
        self.cluster.agree(fault)?;
        unreachable!("rank 0 has named the fault")
    }
}

/// The checksums of the rows that a rank shares with the one before it, and with the one after.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SharedRows {
    above: u32,
    below: u32,
}

impl Cluster {
    /// Opens a whole grid on every rank, in any form that one machine accepts.
    pub fn open(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<Grid> {
        let grid = self.agree(stored::refuse_streams(path.as_ref()).and_then(|()| loader.open(path)))?;
        self.compare_sizes(grid.width(), grid.height())?;
        self.compare_rows(&grid, 0)?;
        Ok(grid)
    }

    /// Fails unless every rank has found a grid of the same size.
    fn compare_sizes(&self, width: usize, height: usize) -> Result<()> {
        let sizes = self.one_from_each([width, height]);
        sizes.windows(2).position(|pair| pair[0] != pair[1]).map_or(Ok(()), |rank| Err(differing(rank)))
    }

    /// Fails unless neighbors agree on the rows that both hold. This rank's `grid` begins at the whole grid's row `top`.
    fn compare_rows(&self, grid: &Grid, top: usize) -> Result<()> {
        let held = self.one_from_each([top, top + grid.height()]);
        let shared_with = |rank: usize| match held.get(rank) {
            Some(&[start, end]) => {
                checksum(grid, start.saturating_sub(top)..end.saturating_sub(top).min(grid.height()))
            }
            None => 0,
        };
        let own = SharedRows { above: shared_with(self.rank().wrapping_sub(1)), below: shared_with(self.rank() + 1) };
        let all = self.one_from_each(own);
        all.windows(2).position(|pair| pair[0].below != pair[1].above).map_or(Ok(()), |rank| Err(differing(rank)))
    }
}

fn differing(rank: usize) -> Error {
    Error::new(ErrorKind::Io, format!("rank {} sees another file than rank {rank} does", rank + 1))
}

/// The CRC-32 of the packed `rows`.
fn checksum(grid: &Grid, rows: Range<usize>) -> u32 {
    let mut crc = Crc::new();
    match grid.puzzle() {
        Puzzle::Beam if rows.is_empty() => {}
        Puzzle::Beam => {
            let blocks = rows.start / 8 * grid.stride()..rows.end.div_ceil(8) * grid.stride();
            crc.update(bytemuck::cast_slice(&grid.blocks()[blocks]));
        }
        Puzzle::Seats => {
            for row in rows {
                crc.update(bytemuck::cast_slice(grid.seat_row(row)));
                // A rank whose other rows hold no `#` has no such plane at all.
                let occupied = grid.occupied_row(row).filter(|words| words.iter().any(|&word| word != 0));
                crc.update(bytemuck::cast_slice(occupied.unwrap_or_default()));
            }
        }
    }
    crc.sum()
}
