//! Fast, exact solvers for two grid puzzles, at any size: [`beam`] (Advent of Code 2023, day 16) and [`seats`] (Advent
//! of Code 2020, day 11).
//!
//! ```
//! use gridsolve::generate::Generator;
//! use gridsolve::seats::Outcome;
//! use gridsolve::{Grid, Puzzle, beam, seats};
//!
//! let grid = Grid::open(Puzzle::Beam, "data/beam-example.txt")?;
//! let answers = beam::solve(&grid)?;
//! assert_eq!((answers.part1.energized, answers.part2.energized), (46, 51));
//!
//! // Most random grids never settle in part 1, and the report says so.
//! let grid = Generator::new(Puzzle::Seats, 500, 500).seed(7).grid()?;
//! let answers = seats::solve(&grid)?;
//! assert_eq!((answers.part1.outcome, answers.part2.outcome), (Outcome::Oscillating, Outcome::Settled));
//! # Ok::<(), gridsolve::Error>(())
//! ```
//!
//! # A tour
//!
//! | To | Use |
//! | --- | --- |
//! | get a grid | [`Grid::open`], [`Grid::from_text`], [`Grid::from_fn`], a [`Loader`] for streams and options, or [`generate`] |
//! | get its tiles back | [`Grid::tile`], [`Grid::copy_row`], [`Grid::write_to`] or `to_string` |
//! | solve both parts | [`beam::solve`], [`seats::solve`] |
//! | choose the engine, or get one part, every start, the lit [`Tiles`] or the final seats | [`beam::Solver`], [`seats::Solver`] |
//! | ask about many starts of one grid | [`beam::Solver::prepare`] |
//! | step through a seats run, and make a grid of a state | [`seats::Solver::begin`], [`seats::Snapshot::to_grid`] |
//! | watch or cancel long work | [`Progress`], given to a solver, a loader or a generator |
//! | tell faults apart | [`Error::kind`], [`Error::line`], [`Error::column`], [`Error::remedy`] |
//! | time each phase | the `tracing` spans with the target `gridsolve::phase` |
//!
//! The library never prints or exits. Its work runs in the caller's rayon pool, so `ThreadPool::install` sets the number
//! of threads. Every engine, [`Simd`] level and thread count gives the same answers.
//!
//! Outside a pool, a large grid starts rayon's global one, which panics if the system refuses its threads. Where that can
//! happen, build a pool first, which fails with an error instead. One of a single thread with `use_current_thread` needs
//! no new thread.
//!
//! # Features
//!
//! - `cli`, on by default, builds the `gridsolve` command. With `default-features = false`, its dependencies stay out.
//! - `serde` makes reports and the other plain values serializable. An enum is stored as its name.
//! - `zstd`, which `cli` turns on, lets a [`Loader`] unpack zstd. It needs a C compiler to build.
//! - `mpi` adds the module `cluster`, which shares a grid among the ranks of an MPI job.

pub mod beam;
#[cfg(feature = "mpi")]
pub mod cluster;
mod display;
mod error;
pub mod generate;
mod grid;
mod input;
mod memory;
mod names;
mod parallel;
mod parse;
mod phase;
mod prefetch;
mod progress;
pub mod seats;
mod simd;
mod tiles;

pub use error::{Error, ErrorKind, Remedy, Result};
pub use grid::{Grid, Puzzle, Region};
pub use input::Loader;
pub use memory::{ByteCount, available_memory};
pub use parallel::available_cores;
pub use progress::Progress;
pub use simd::Simd;
pub use tiles::Tiles;

/// The reports of both parts of a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Answers<R> {
    /// Part 1.
    pub part1: R,
    /// Part 2.
    pub part2: R,
}
