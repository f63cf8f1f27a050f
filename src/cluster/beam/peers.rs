//! The collective operations that beam's ranks use.

use bytemuck::Pod;

use crate::Result;
use crate::cluster::job::Cluster;
use crate::memory::List;

/// The other ranks. Every rank must make the same calls in the same order, and gets the same error.
#[derive(Clone, Copy)]
pub(super) struct Peers<'a>(pub &'a Cluster);

impl Peers<'_> {
    pub fn rank(&self) -> usize {
        self.0.rank()
    }

    /// Fails on every rank if `result` has on any.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        self.0.agree(result)
    }

    /// The sum of every rank's value.
    pub fn total(&self, own: u64) -> u64 {
        let mut sum = [own];
        self.0.sum(&mut sum);
        self.0.count_barrier();
        sum[0]
    }

    /// Every rank's few items, one after the other.
    pub fn all_gather<T: Pod>(&self, own: &[T]) -> Vec<T> {
        let (lens, mut all) = (self.0.one_from_each(own.len()), Vec::new());
        self.0.count_barrier();
        for (rank, len) in lens.into_iter().enumerate() {
            let first = all.len();
            if rank == self.0.rank() {
                all.extend_from_slice(own);
            }
            all.resize(first + len, T::zeroed());
            self.0.broadcast(rank, &mut all[first..]);
        }
        all
    }

    /// Sends items to the rank above and to the one below, where there is one, and returns what those have sent.
    pub fn exchange<T: Pod>(&self, to_neighbors: [&[T]; 2]) -> Result<[List<T>; 2]> {
        let neighbors = [self.0.rank().checked_sub(1), Some(self.0.rank() + 1).filter(|&below| below < self.0.ranks())];
        let senders: Vec<usize> = neighbors.into_iter().flatten().collect();
        let parts: Vec<_> =
            neighbors.into_iter().zip(to_neighbors).filter_map(|(rank, items)| Some((rank?, items))).collect();
        let mut received = self.0.agree(self.0.send_and_receive(&parts, &senders))?.into_iter();
        Ok(neighbors.map(|neighbor| neighbor.and_then(|_| received.next()).unwrap_or_default()))
    }
}
