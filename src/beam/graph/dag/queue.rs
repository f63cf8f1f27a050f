//! A worker's next starts. Two workers take one range of the order from its two ends, so they finish together and
//! neither has to jump.

use std::ops::Range;
use std::sync::Mutex;

use super::nodes::Entry;
use super::order::Order;
use super::tuning::CLAIMS;
use crate::Result;
use crate::memory::List;
use crate::parallel::lock;

/// An order, and for each pair of workers the places in it that neither has claimed.
pub(super) struct Shares<'a> {
    order: &'a Order,
    workers: usize,
    unclaimed: Vec<Mutex<Range<usize>>>,
}

impl<'a> Shares<'a> {
    pub fn new(order: &'a Order, workers: usize) -> Self {
        let mut shares = Self { order, workers, unclaimed: Vec::new() };
        shares.unclaimed = (0..workers.div_ceil(2)).map(|pair| Mutex::new(shares.range(pair))).collect();
        shares
    }

    fn range(&self, pair: usize) -> Range<usize> {
        let border = |worker: usize| self.order.entries.len() * worker.min(self.workers) / self.workers;
        border(2 * pair)..border(2 * pair + 2)
    }

    pub fn queue(&self, worker: usize) -> Queue<'_> {
        let (range, is_backward) = (self.range(worker / 2), worker % 2 == 1);
        let mut end = 0;
        let sizes_within = self.order.class_sizes().map(|size| {
            end += size;
            end.min(range.end).saturating_sub((end - size).max(range.start))
        });
        let mut classes: Vec<_> = sizes_within.filter(|&size| size > 0).collect();
        if !is_backward {
            classes.reverse();
        }
        let (entries, unclaimed) = (&*self.order.entries, &self.unclaimed[worker / 2]);
        let claim = (entries.len() / (self.workers * CLAIMS)).max(1);
        Queue { entries, unclaimed, is_backward, claim, own: List::default(), done: 0, classes }
    }
}

pub(super) struct Queue<'a> {
    entries: &'a [Entry],
    unclaimed: &'a Mutex<Range<usize>>,
    is_backward: bool,
    /// How many starts it claims at a time.
    claim: usize,
    /// Those that it has claimed, in their order, and how many of them are done.
    own: List<Entry>,
    done: usize,
    /// The sizes of the classes to come, with the next one last.
    pub classes: Vec<usize>,
}

impl Queue<'_> {
    /// The start `ahead` places after the next, unless none can be claimed.
    #[inline(always)]
    pub fn peek(&mut self, ahead: usize) -> Result<Option<Entry>> {
        if self.done + ahead == self.own.len() {
            self.claim_more()?;
        }
        Ok(self.own.get(self.done + ahead).copied())
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.done += 1;
    }

    /// The next `count` starts, which must have been peeked at.
    pub fn next_mut(&mut self, count: usize) -> &mut [Entry] {
        &mut self.own[self.done..][..count]
    }

    fn claim_more(&mut self) -> Result<()> {
        let waiting = self.own.len() - self.done;
        if self.done > waiting {
            self.own.copy_within(self.done.., 0);
            self.own.truncate(waiting);
            self.done = 0;
        }
        let mut unclaimed = lock(self.unclaimed);
        // A lookahead claims no more once it holds as many starts as are left for the other worker.
        let count = if waiting < unclaimed.len() { self.claim.min(unclaimed.len()) } else { 0 };
        if self.is_backward {
            unclaimed.end -= count;
            self.own.extend(self.entries[unclaimed.end..][..count].iter().rev().copied())
        } else {
            unclaimed.start += count;
            self.own.extend_from_slice(&self.entries[unclaimed.start - count..][..count])
        }
    }
}
