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
mod messages;
mod seats;
mod source;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::marker::PhantomData;

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::{Error, ErrorKind, Result};
pub use beam::BeamBand;
pub use seats::{Band, SeatsBand};

/// This process's place in an MPI job. Dropping it leaves the job, once every rank does.
pub struct Cluster {
    world: SimpleCommunicator,
    traffic: Cell<Traffic>,
    _universe: Universe,
    /// Keeps it on the thread that joined, also with an MPI library whose handles are plain numbers.
    _thread: PhantomData<*const ()>,
}

/// What all the ranks together have sent each other while solving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The generations of seats computed.
    pub generations: u64,
    /// The messages from one rank to another. Collective operations are not counted.
    pub messages: u64,
    /// The bytes in those messages.
    pub bytes: u64,
    /// The times that each rank exchanged messages with its neighbors.
    pub exchanges: u64,
    /// The times that all the ranks met, to add something up or to learn whether the work had ended.
    pub meetings: u64,
}

impl Cluster {
    /// Starts MPI, which a process can do once. Outside `mpirun`, the job has one rank.
    ///
    /// It fails if the MPI library does not allow other threads beside the one that calls it.
    pub fn join() -> Result<Self> {
        let (universe, granted) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .ok_or_else(|| Error::new(ErrorKind::BadOption, "this process has started MPI already"))?;
        if granted < mpi::Threading::Funneled {
            let message = "this MPI library allows no threads in a process; use one that grants MPI_THREAD_FUNNELED";
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(Self { world: universe.world(), traffic: Cell::default(), _universe: universe, _thread: PhantomData })
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    /// The number of processes.
    pub fn ranks(&self) -> usize {
        self.world.size() as usize
    }

    /// Passes `result` on if it is `Ok` on every rank. If not, every rank gets the error of the lowest that failed, so
    /// none is left waiting for it.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let mut failed = 0;
        let own = if result.is_err() { self.world.rank() } else { i32::MAX };
        self.world.all_reduce_into(&own, &mut failed, SystemOperation::min());
        if failed == i32::MAX {
            return result;
        }
        let mut bytes = result.err().map(|error| error.to_bytes()).unwrap_or_default();
        bytes.resize(self.one_from_each(bytes.len())[failed as usize], 0);
        self.broadcast(failed as usize, &mut bytes);
        let error = Error::from_bytes(&bytes);
        let is_local = failed > 0 && error.line().is_none();
        Err(if is_local { error.with_prefix(&format!("on rank {failed}: ")) } else { error })
    }

    /// The traffic since the last call, or since joining. This is collective too.
    pub fn take_traffic(&self) -> Traffic {
        let own = self.traffic.take();
        let mut sums = [own.messages, own.bytes];
        self.sum(&mut sums);
        Traffic { messages: sums[0], bytes: sums[1], ..own }
    }

    fn count_meeting(&self) {
        self.traffic.update(|traffic| Traffic { meetings: traffic.meetings + 1, ..traffic });
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Leaving in order would wait for ranks that are waiting for this one.
        if std::thread::panicking() {
            self.world.abort(101);
        }
    }
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Cluster(rank {} of {})", self.rank(), self.ranks())
    }
}
