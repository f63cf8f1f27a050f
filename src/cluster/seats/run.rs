//! One rank's part in a run of the whole grid: computing, exchanging halos, and adding up what the ranks found.

use super::local::{LocalRun, SentBlock};
use super::partition::Partition;
use crate::Result;
use crate::cluster::job::{Cluster, Traffic};
use crate::memory::List;
use crate::seats::Engine;
use crate::seats::automaton::{Automaton, Census, Steps};

/// The exchanges between two barriers of all the ranks, which learn there whether the run has ended.
const EXCHANGES_PER_BARRIER: u64 = 16;
/// Limits the generations that are computed in vain after the run has ended.
const LONGEST_CLEARANCE: u64 = 1024;

/// Every method of its `Automaton` is collective.
pub(super) struct RankRun<'a> {
    cluster: &'a Cluster,
    partition: Partition,
    local: LocalRun<'a>,
    counting: bool,
    /// The ranks that hold copies of this one's block rows, and those of whose block rows it holds copies.
    holders: Vec<usize>,
    owners: Vec<usize>,
}

impl<'a> RankRun<'a> {
    pub fn new(cluster: &'a Cluster, partition: Partition, local: LocalRun<'a>, counting: bool) -> Self {
        let (rank, ranks) = (cluster.rank(), 0..cluster.ranks());
        let holders = ranks.clone().filter(|&holder| !partition.copied(rank, holder).is_empty()).collect();
        let owners = ranks.filter(|&owner| !partition.copied(owner, rank).is_empty()).collect();
        Self { cluster, partition, local, counting, holders, owners }
    }

    fn least_clearance(&self) -> u64 {
        LONGEST_CLEARANCE - self.cluster.max(LONGEST_CLEARANCE.saturating_sub(self.local.clearance()))
    }

    /// Sends each holder its part of `blocks`, and returns those that each owner sends.
    fn exchange(&self, blocks: &[SentBlock]) -> Result<Vec<List<SentBlock>>> {
        let position = |block_row| blocks.partition_point(|block| (block.block_row as usize) < block_row);
        let part = |&holder: &usize| {
            let block_rows = self.partition.copied(self.cluster.rank(), holder);
            (holder, &blocks[position(block_rows.start)..position(block_rows.end)])
        };
        self.cluster.send_and_receive(&self.holders.iter().map(part).collect::<Vec<_>>(), &self.owners)
    }
}

impl Automaton for RankRun<'_> {
    fn engine(&self) -> Engine {
        Engine::Bits
    }

    fn newest(&self) -> u64 {
        self.local.bits.newest
    }

    fn advance(&mut self, most: u64) -> Result<Steps> {
        let (mut steps, mut outcome, mut changed) = (Steps::default(), Ok(()), List::default());
        let (mut total, mut is_far) = (0, true);
        for _ in 0..EXCHANGES_PER_BARRIER {
            if total == most {
                break;
            }
            // Asking for the clearance costs as much as an exchange, so it is asked for again only if it saved one.
            let clear = if is_far { self.least_clearance() } else { 0 };
            is_far = clear >= self.local.lookahead;
            let generations = (clear + self.local.lookahead).min(most - total);
            total += generations;
            // A rank that has failed goes on exchanging until the barrier, so that none is left waiting.
            changed.clear();
            let computed = outcome.and_then(|()| self.local.compute(generations, clear, &mut steps));
            let listed = computed.and_then(|()| self.local.list_changed(&mut changed));
            let received = listed.and(self.exchange(&changed));
            outcome = received.and_then(|lists| self.local.catch_up(lists.iter().flat_map(|blocks| blocks.iter())));
        }
        self.cluster.agree(outcome)?;
        self.cluster.traffic.update(|traffic| Traffic { generations: traffic.generations + total, ..traffic });
        self.cluster.count_barrier();
        // A rank that owns no block row has counted nothing. Sums modulo 2^64 are the same with and without a sign.
        steps.gains.resize(if self.counting { total as usize } else { 0 }, 0);
        self.cluster.sum(bytemuck::cast_slice_mut(&mut steps.gains));
        Ok(Steps { last_change: self.cluster.max(steps.last_change), ..steps })
    }

    fn will_change(&mut self) -> Result<bool> {
        let will_change = self.cluster.agree(self.local.bits.will_change())?;
        Ok(self.cluster.max(will_change.into()) > 0)
    }

    fn agree(&self, result: Result<()>) -> Result<()> {
        self.cluster.agree(result)
    }

    fn census(&self) -> Census {
        let Census { occupied: [even, odd], differ } = self.local.census();
        let mut sums = [even, odd, differ.into()];
        self.cluster.sum(&mut sums);
        Census { occupied: [sums[0], sums[1]], differ: sums[2] > 0 }
    }
}
