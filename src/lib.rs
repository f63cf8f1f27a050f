//! Fast, exact solvers for two grid puzzles, at any size.

mod error;
mod grid;
mod memory;
mod names;
mod progress;
mod simd;
mod tiles;

pub use error::{Error, ErrorKind, Result};
pub use grid::{Grid, Puzzle};
pub use progress::Progress;
pub use simd::Simd;
pub use tiles::Tiles;
