//! A seating automaton (Advent of Code 2020, day 11).
//!
//! `.` is floor, `L` an empty seat and `#` an occupied one. All seats update at once: an empty seat with no occupied
//! neighbor fills, and an occupied seat with as many as the tolerance empties. Every run either settles or falls into
//! a cycle of two generations, and most random grids do the latter in part 1, so check [`Report::outcome`].
//!
//! ```
//! use gridsolve::seats::{Outcome, Rule, Run, Solver};
//! use gridsolve::{Grid, Puzzle};
//!
//! let grid = Grid::from_bytes(Puzzle::Seats, b".LL.\nLLLL\nLLLL\n.LL.\n")?;
//! let solver = Solver::new(&grid);
//! assert_eq!(solver.run(Run::PART1)?.outcome, Outcome::Oscillating);
//!
//! let (report, seats) = solver.snapshot(Run::new(Rule::Adjacent).tolerance(5))?;
//! assert_eq!((report.outcome, report.occupied), (Outcome::Settled, 8));
//! assert!(seats.occupied.contains(0, 1));
//! # Ok::<(), gridsolve::Error>(())
//! ```

pub(crate) mod automaton;
pub(crate) mod bits;
mod choice;
mod csr;
pub(crate) mod driver;
mod opening;
mod prepare;
mod rules;
mod simulation;
pub(crate) mod solver;
#[cfg(test)]
mod tests;
mod times;

pub use rules::{Engine, Outcome, Report, Rule, Run, Snapshot};
pub use simulation::Simulation;
pub use solver::{Solver, check_memory, count, solve};
