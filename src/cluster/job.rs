//! This process's place in an MPI job.

use std::cell::Cell;
use std::marker::PhantomData;

use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::{Error, ErrorKind, Result};

/// This process's place in an MPI job. Dropping it finalizes MPI, which waits for every rank.
pub struct Cluster {
    pub(super) world: SimpleCommunicator,
    pub(super) traffic: Cell<Traffic>,
    _universe: Universe,
    /// Makes it `!Send`, even with an MPI library whose handles are integers.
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
    /// The times that all the ranks waited for each other, to add something up or to learn whether the work had ended.
    pub barriers: u64,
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

    pub(super) fn count_barrier(&self) {
        self.traffic.update(|traffic| Traffic { barriers: traffic.barriers + 1, ..traffic });
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Finalizing would deadlock: it waits for ranks that are waiting for this one.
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
