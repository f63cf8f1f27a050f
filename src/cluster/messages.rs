//! Sending plain data and errors between ranks, in messages that stay below MPI's limit on counts.

use bytemuck::Pod;
use mpi::collective::SystemOperation;
use mpi::request::Request;
use mpi::traits::*;

use super::errors;
use super::job::{Cluster, Traffic};
use crate::Result;
use crate::memory::List;

/// The most bytes in one message. MPI counts in 32 bits, and a rank that is out of memory must still be able to take a
/// message in, so that its sender is not left waiting.
const LONGEST_MESSAGE: usize = if cfg!(test) { 200 } else { 1 << 20 };

/// The items in the longest message, which is at least one.
fn items_per_message<T>() -> usize {
    (LONGEST_MESSAGE / size_of::<T>()).max(1)
}

impl Cluster {
    /// Passes `result` on if it is `Ok` on every rank. If not, every rank gets the error of the lowest that failed, so
    /// none is left waiting for it.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let mut failed = 0;
        let own = if result.is_err() { self.world.rank() } else { i32::MAX };
        self.world.all_reduce_into(&own, &mut failed, SystemOperation::min());
        if failed == i32::MAX {
            return result;
        }
        let mut bytes = result.err().map(|error| errors::to_bytes(&error)).unwrap_or_default();
        bytes.resize(self.one_from_each(bytes.len())[failed as usize], 0);
        self.broadcast(failed as usize, &mut bytes);
        let error = errors::from_bytes(&bytes);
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

    /// Replaces each value by its sum over all the ranks.
    pub(super) fn sum(&self, values: &mut [u64]) {
        for values in values.chunks_mut(items_per_message::<u64>()) {
            self.world.all_reduce_into(&values.to_vec()[..], values, SystemOperation::sum());
        }
    }

    /// The largest of all the ranks' values.
    pub(super) fn max(&self, own: u64) -> u64 {
        let mut largest = 0;
        self.world.all_reduce_into(&own, &mut largest, SystemOperation::max());
        largest
    }

    /// All-gather: one item from each rank, in the ranks' order.
    pub(super) fn one_from_each<T: Pod>(&self, own: T) -> Vec<T> {
        let mut all = vec![T::zeroed(); self.ranks()];
        self.world.all_gather_into(bytemuck::bytes_of(&own), bytemuck::cast_slice_mut::<T, u8>(&mut all));
        all
    }

    /// Gives every rank the `items` of the rank `root`. The length must be the same on every rank.
    pub(super) fn broadcast<T: Pod>(&self, root: usize, items: &mut [T]) {
        for piece in items.chunks_mut(items_per_message::<T>()) {
            self.world.process_at_rank(root as i32).broadcast_into(bytemuck::cast_slice_mut::<T, u8>(piece));
        }
    }

    /// Sends each of the `parts` to its rank, and returns what each of the `senders` sends.
    ///
    /// This is not collective, so an error is this rank's alone. Every message is received even then, so no sender
    /// hangs.
    pub(super) fn send_and_receive<T: Pod>(&self, parts: &[(usize, &[T])], senders: &[usize]) -> Result<Vec<List<T>>> {
        let (full, mut traffic) = (items_per_message::<T>(), self.traffic.get());
        let received: Vec<Result<List<T>>> = mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for &(rank, items) in parts {
                // A message that is not full marks the end, so the last one may be empty.
                for first in (0..=items.len()).step_by(full) {
                    let bytes: &[u8] = bytemuck::cast_slice(&items[first..items.len().min(first + full)]);
                    requests.push(self.world.process_at_rank(rank as i32).immediate_send(scope, bytes));
                    traffic.messages += 1;
                    traffic.bytes += bytes.len() as u64;
                }
            }
            let received = senders.iter().map(|&rank| self.receive(rank)).collect();
            requests.into_iter().for_each(Request::wait_without_status);
            received
        });
        traffic.exchanges += 1;
        self.traffic.set(traffic);
        received.into_iter().collect()
    }

    fn receive<T: Pod>(&self, sender: usize) -> Result<List<T>> {
        let (mut items, mut outcome) = (List::default(), Ok(()));
        loop {
            let (bytes, _) = self.world.process_at_rank(sender as i32).receive_vec::<u8>();
            let mut piece = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
            let is_last = piece.len() < items_per_message::<T>();
            outcome = outcome.and_then(|()| piece.try_for_each(|item| items.push(item)));
            if is_last {
                return outcome.map(|()| items);
            }
        }
    }
}
