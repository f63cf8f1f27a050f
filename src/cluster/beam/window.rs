//! One rank's part in solving a grid whose rows are shared among several.
//!
//! A rank holds a *window*: the band of rows that it owns, and a halo of its neighbors' rows on either side. The steps
//! are those of the engine `graph`:
//!
//! 1. Each rank finds a part of the [core](super::core) in its band, and proves it strongly connected with the next
//!    rank's.
//! 2. So all ranks can begin to [flood](super::flood) the base at once. They exchange the beams that cross a border
//!    until none does, and then the lit tiles of the halos.
//! 3. Each rank counts the edge [starts](super::starts) of its band within its window. A start whose light leaves the
//!    window stays unknown. A few such starts get a flood each. If there are more, the caller tries again with deeper
//!    halos.

use std::ops::Range;

use super::partition::Partition;
use super::peers::Peers;
use crate::beam::board::Board;
use crate::beam::{Heading, Start};
use crate::{Grid, Simd};

/// A rank's rows, and its peers. A method that uses `peers` is collective: all ranks must call it.
pub(super) struct Window<'a> {
    pub peers: Peers<'a>,
    pub board: Board<'a>,
    /// The rows of the whole grid.
    pub height: usize,
    /// The grid's row that is the window's first.
    pub top: usize,
    /// The window's rows that are the rank's band. They begin a block row.
    pub own: Range<usize>,
    /// The depth of a halo, in rows. Every band has at least as many.
    pub halo: usize,
}

impl<'a> Window<'a> {
    /// `grid` is the rows that this rank holds under `partition`.
    pub fn new(peers: Peers<'a>, partition: Partition, grid: &'a Grid, simd: Simd) -> Self {
        let (own, held) = (partition.own(peers.rank()), partition.held(peers.rank()));
        debug_assert_eq!(grid.height(), held.len());
        let board = Board { cut: [held.start > 0, held.end < partition.height], ..Board::new(grid, simd.level()) };
        let own = own.start - held.start..own.end - held.start;
        Self { peers, board, height: partition.height, top: held.start, own, halo: partition.halo }
    }

    /// The blocks of some of the window's rows, which begin a block row.
    pub fn blocks(&self, rows: Range<usize>) -> Range<usize> {
        rows.start / 8 * self.board.stride..rows.end.div_ceil(8) * self.board.stride
    }

    /// Some of the window's rows as a board of their own.
    pub fn part(&self, rows: Range<usize>) -> Board<'a> {
        let blocks = &self.board.blocks[self.blocks(rows.clone())];
        // The counts of optics serve only to estimate work.
        let share = |count: u64| (count as f64 * rows.len() as f64 / self.board.height as f64).ceil() as u64;
        let (mirrors, splitters) = (share(self.board.mirrors), share(self.board.splitters));
        Board { blocks, height: rows.len(), mirrors, splitters, ..self.board }
    }

    /// The rank's band as a board of its own.
    pub fn band(&self) -> Board<'a> {
        self.part(self.own.clone())
    }

    /// The grid's rows that the rank owns.
    pub fn band_rows(&self) -> Range<usize> {
        self.top + self.own.start..self.top + self.own.end
    }

    /// The beam of the window as one of the whole grid.
    pub fn to_grid(&self, beam: Start) -> Start {
        Start { row: beam.row + self.top, ..beam }
    }

    /// The inverse of [`to_grid`](Self::to_grid).
    pub fn to_window(&self, beam: Start) -> Start {
        Start { row: beam.row - self.top, ..beam }
    }

    /// The beam of the whole grid as one of the band, if it lies there.
    pub fn to_band(&self, beam: Start) -> Option<Start> {
        let rows = self.band_rows();
        rows.contains(&beam.row).then(|| Start { row: beam.row - rows.start, ..beam })
    }
}

/// A beam as ranks send it, with its row in the whole grid. Rows and columns are below 2³¹.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct SentBeam {
    row: u32,
    col: u32,
    heading: u32,
}

impl From<Start> for SentBeam {
    fn from(Start { row, col, heading }: Start) -> Self {
        Self { row: row as u32, col: col as u32, heading: heading as u32 }
    }
}

impl From<SentBeam> for Start {
    fn from(SentBeam { row, col, heading }: SentBeam) -> Self {
        Self { row: row as usize, col: col as usize, heading: Heading::from_index(heading as usize) }
    }
}
