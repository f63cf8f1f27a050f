//! Light through mirrors and splitters (Advent of Code 2023, day 16).
//!
//! `.` lets a beam pass, and `/` and `\` turn it. `|` and `-` let it pass along them, and split it when it meets their
//! flat side. A tile is energized if any beam touches it.
//!
//! ```
//! use gridsolve::beam::{Engine, Heading, Solver, Start};
//! use gridsolve::{Grid, Puzzle};
//!
//! let grid = Grid::from_bytes(Puzzle::Beam, b"..\\\n.-/\n")?;
//! let solver = Solver::new(&grid).engine(Engine::Trace);
//! assert_eq!(solver.part1()?.energized, 6);
//! assert_eq!(solver.all_starts()?.len(), 10);
//!
//! let lit = solver.energized(Start { row: 0, col: 0, heading: Heading::South })?;
//! assert!(lit.contains(1, 0) && !lit.contains(1, 1));
//! # Ok::<(), gridsolve::Error>(())
//! ```

mod arrivals;
pub(crate) mod bitmap;
pub(crate) mod board;
pub(crate) mod counts;
pub(crate) mod flood;
pub(crate) mod graph;
mod prepared;
mod solver;
mod splitters;
pub(crate) mod start;
mod trace;
pub(crate) mod walk;

pub use prepared::Prepared;
pub use solver::{Engine, Report, Solver, check_memory, solve};
pub use start::{Heading, Start};
