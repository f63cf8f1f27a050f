//! Fast, exact solvers for two grid puzzles, at any size.

pub mod beam;
#[cfg(feature = "mpi")]
pub mod cluster;
mod error;
pub mod generate;
mod grid;
mod memory;
mod names;
mod parallel;
mod progress;
pub mod seats;
mod simd;
mod tiles;

pub use error::{Error, ErrorKind, Result};
pub use grid::{Grid, Loader, Puzzle};
pub use progress::Progress;
pub use simd::Simd;
pub use tiles::Tiles;

/// The reports of both parts of a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answers<R> {
    /// Part 1.
    pub part1: R,
    /// Part 2.
    pub part2: R,
}
