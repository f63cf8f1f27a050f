//! One rank's part in solving a grid whose rows are shared among several.
//!
//! A rank holds a *window*: the band of rows that it owns, and a halo of its neighbors' rows on either side. The steps are
//! those of the engine `graph`:
//!
//! 1. Each rank finds a part of the [`core`] in its band, and proves it strongly connected with the next rank's.
//! 2. So all ranks can begin to [`flood`] the base at once. They exchange the beams that cross a border until none does,
//!    and then the lit tiles of the halos.
//! 3. Each rank counts the edge [`starts`] of its band within its window. A start whose light leaves the window stays
//!    unknown. A few such starts get a flood each. If there are more, the caller tries again with a wider halo.

mod core;
mod flood;
mod partition;
mod single;
mod starts;

use std::ops::Range;

use bytemuck::Pod;

use super::board::Board;
use super::{Heading, Start};
use crate::{Grid, Result, Simd};
pub(crate) use partition::Partition;

/// The other ranks. Every rank must make the same calls in the same order, and gets the same error.
pub(crate) trait Peers {
    fn rank(&self) -> usize;

    /// Fails on every rank if `result` has on any.
    fn agree<T>(&self, result: Result<T>) -> Result<T>;

    /// The sum of every rank's value.
    fn total(&self, own: u64) -> u64;

    /// Every rank's items, one after the other.
    fn all_gather<T: Pod>(&self, own: &[T]) -> Result<Vec<T>>;

    /// Sends items to the rank above and to the one below, where there is one, and returns what those have sent.
    fn exchange<T: Pod>(&self, to_neighbors: [&[T]; 2]) -> Result<[Vec<T>; 2]>;
}

/// A rank's rows, and its way to the others. Every method that returns a `Result` is collective.
pub(crate) struct Window<'a, P> {
    peers: &'a P,
    board: Board<'a>,
    /// The rows of the whole grid.
    height: usize,
    /// The grid's row that is the window's first.
    top: usize,
    /// The window's rows that are the rank's band. They begin a strip.
    own: Range<usize>,
    /// The rows of a whole halo, which no band has fewer of.
    halo: usize,
}

impl<'a, P: Peers> Window<'a, P> {
    /// `grid` is the rows that `partition` has this rank hold.
    pub fn new(peers: &'a P, partition: Partition, grid: &'a Grid, simd: Simd) -> Self {
        let (own, held) = (partition.own(peers.rank()), partition.held(peers.rank()));
        debug_assert_eq!(grid.height(), held.len());
        let board = Board { cut: [held.start > 0, held.end < partition.height], ..Board::new(grid, simd.level()) };
        let own = own.start - held.start..own.end - held.start;
        Self { peers, board, height: partition.height, top: held.start, own, halo: partition.halo }
    }

    /// The blocks of some of the window's rows, which begin a strip.
    fn blocks(&self, rows: Range<usize>) -> Range<usize> {
        rows.start / 8 * self.board.stride..rows.end.div_ceil(8) * self.board.stride
    }

    /// Some of the window's rows as a board of their own.
    fn part(&self, rows: Range<usize>) -> Board<'a> {
        let blocks = &self.board.blocks[self.blocks(rows.clone())];
        // The counts of optics serve only to estimate work.
        let share = |count: u64| (count as f64 * rows.len() as f64 / self.board.height as f64).ceil() as u64;
        let (mirrors, splitters) = (share(self.board.mirrors), share(self.board.splitters));
        Board { blocks, height: rows.len(), mirrors, splitters, ..self.board }
    }

    /// The rank's band as a board of its own.
    fn band(&self) -> Board<'a> {
        self.part(self.own.clone())
    }

    /// The grid's rows that the rank owns.
    fn band_rows(&self) -> Range<usize> {
        self.top + self.own.start..self.top + self.own.end
    }

    /// The beam of the window as one of the whole grid.
    fn to_grid(&self, beam: Start) -> Start {
        Start { row: beam.row + self.top, ..beam }
    }

    /// The inverse of [`to_grid`](Self::to_grid).
    fn to_window(&self, beam: Start) -> Start {
        Start { row: beam.row - self.top, ..beam }
    }

    /// The beam of the whole grid as one of the band, if it lies there.
    fn to_band(&self, beam: Start) -> Option<Start> {
        let rows = self.band_rows();
        rows.contains(&beam.row).then(|| Start { row: beam.row - rows.start, ..beam })
    }
}

/// A beam as ranks send it, with its row in the whole grid. Rows and columns are below 2³¹.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SentBeam {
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
