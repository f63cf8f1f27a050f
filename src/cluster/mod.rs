//! Sharing a grid among the ranks of an MPI job (feature `mpi`).
//!
//! Every method that returns a `Result` is collective: all ranks call it with the same arguments, on the thread that
//! joined, and all get the same answer or the same error. Within a rank, work runs in the rayon pool as it does on one
//! machine.
//!
//! ```no_run
//! use gridsolve::{Loader, Puzzle, cluster::Cluster, seats::Run};
//!
//! let cluster = Cluster::join()?;
//! let band = cluster.open_band(&Loader::new(Puzzle::Seats), "big.txt")?;
//! let report = band.run(Run::PART2)?;
//! if cluster.rank() == 0 {
//!     println!("{} seats", report.occupied);
//! }
//! # Ok::<(), gridsolve::Error>(())
//! ```

mod beam;
mod seats;

use std::cell::Cell;
use std::marker::PhantomData;

use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::{Error, ErrorKind, Result, memory};
pub use seats::Band;

/// This process's place in an MPI job. Dropping it leaves the job, once every rank does.
pub struct Cluster {
    world: SimpleCommunicator,
    traffic: Cell<Traffic>,
    _universe: Universe,
    /// Keeps it on the thread that joined, also with an MPI library whose handles are plain numbers.
    _thread: PhantomData<*const ()>,
}

/// What all the ranks together have sent each other between the generations of seats runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The generations computed.
    pub generations: u64,
    /// The messages from one rank to another. Collective operations are not counted.
    pub messages: u64,
    /// The bytes in those messages.
    pub bytes: u64,
    /// The times that each rank exchanged messages with its neighbors.
    pub exchanges: u64,
    /// The times that all the ranks met, to learn whether a run had ended.
    pub meetings: u64,
}

impl Cluster {
    /// Starts MPI, which a process can do once. Outside `mpirun`, the job has one rank.
    pub fn join() -> Result<Self> {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            .ok_or_else(|| Error::new(ErrorKind::BadOption, "this process has started MPI already"))?;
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
        let mut len = bytes.len() as u64;
        self.world.process_at_rank(failed).broadcast_into(&mut len);
        bytes.resize(len as usize, 0);
        self.world.process_at_rank(failed).broadcast_into(&mut bytes[..]);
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

    fn sum(&self, values: &mut [u64]) {
        // MPI counts in 32 bits.
        for values in values.chunks_mut(1 << 20) {
            self.world.all_reduce_into(&values.to_vec()[..], values, SystemOperation::sum());
        }
    }

    /// Every rank's `own`, one after the other.
    fn gather<T: Equivalence + bytemuck::Zeroable>(&self, own: &[T]) -> Result<Vec<T>> {
        let mut lens = vec![0u64; self.ranks()];
        self.world.all_gather_into(&(own.len() as u64), &mut lens[..]);
        let total = i32::try_from(lens.iter().sum::<u64>())
            .map_err(|_| Error::new(ErrorKind::TooLarge, "the ranks have more to share than one MPI message holds"))?;
        let mut all = self.agree(memory::dense(total as usize))?;
        let lens: Vec<i32> = lens.into_iter().map(|len| len as i32).collect();
        let starts: Vec<i32> = lens.iter().scan(0, |end, len| Some(std::mem::replace(end, *end + len))).collect();
        self.world.all_gather_varcount_into(own, &mut PartitionMut::new(&mut all[..], lens, starts));
        Ok(all)
    }

    /// Fails unless every rank found a grid of the same size under the name.
    fn compare_sizes(&self, (width, height): (usize, usize)) -> Result<()> {
        let sizes = self.gather(&[width as u64, height as u64])?;
        match sizes.chunks(2).position(|size| size != &sizes[..2]) {
            None => Ok(()),
            Some(rank) => Err(Error::new(ErrorKind::Io, format!("rank {rank} sees another file than rank 0 does"))),
        }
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
