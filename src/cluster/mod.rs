//! Sharing a grid among the ranks of an MPI job (feature `mpi`).
//!
//! Every method that returns a `Result` is collective: all ranks call it with the same arguments, on the thread that
//! joined, and all get the same answer or the same error. Within a rank, work runs in the rayon pool as it does on one
//! machine.
//!
//! Both puzzles work alike. Each rank reads or makes its own band of rows, and the band answers for the whole grid.
//!
//! ```no_run
//! use gridsolve::{Loader, Puzzle, cluster::Cluster, generate::Generator};
//!
//! let cluster = Cluster::join()?;
//! let seats = cluster.open_seats(&Loader::new(Puzzle::Seats), "big.txt")?.solve()?;
//! let beam = cluster.generate_beam(Generator::new(Puzzle::Beam, 500_000, 500_000))?.solve()?;
//! if cluster.rank() == 0 {
//!     println!("{} seats, {} tiles", seats.part2.occupied, beam.part2.energized);
//! }
//! # Ok::<(), gridsolve::Error>(())
//! ```

mod beam;
mod copies;
mod errors;
mod job;
mod messages;
mod seats;
mod shared_file;
mod source;
#[cfg(test)]
mod tests;

pub use beam::BeamBand;
pub use job::{Cluster, Traffic};
pub use seats::SeatsBand;
