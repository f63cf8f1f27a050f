//! Sampling the nodes that a worker switches on again, which a better order might have spared it.

use super::order::LANDMARKS;
use super::tuning::{JUMP_PERCENT, ORDER_PERCENT, WASTE_GROWTH_PERCENT};

/// Samples wasted nodes by weight. The rate is such that the workers together have [`LANDMARKS`] samples once each has
/// wasted about what a new order would cost it.
pub(super) struct Waste {
    /// What a new order costs, while every worker waits.
    sorting: u64,
    /// The weight of the nodes that are on. After a new order, the worker has to jump to another start.
    pub weight_on: u64,
    workers: u64,
    /// The weight that is yet to come before the next sample.
    gap: u64,
    pub samples: Vec<u32>,
    random: fastrand::Rng,
}

impl Waste {
    /// For one of `workers`, where `size` is the graph's weight and its starts together.
    pub fn new(size: u64, worker: usize, workers: usize) -> Self {
        let (sorting, random) = (size * ORDER_PERCENT / 100, fastrand::Rng::with_seed(worker as u64));
        let mut waste = Self { sorting, weight_on: 0, workers: workers as u64, gap: 0, samples: Vec::new(), random };
        waste.gap = waste.next_gap();
        waste
    }

    /// Lets the next epoch waste more.
    pub fn end_epoch(&mut self) {
        self.sorting += 1 + self.sorting * WASTE_GROWTH_PERCENT / 100;
    }

    #[inline(always)]
    pub fn add(&mut self, node: u32, weight: u64) {
        match self.gap.checked_sub(weight) {
            Some(gap) => self.gap = gap,
            None => self.sample(node, weight),
        }
    }

    /// A heavy node is picked as often as it spans a gap.
    #[cold]
    fn sample(&mut self, node: u32, weight: u64) {
        while self.gap < weight {
            self.samples.push(node);
            self.gap += self.next_gap();
        }
        self.gap -= weight;
    }

    fn next_gap(&mut self) -> u64 {
        let mean = (self.sorting + self.weight_on * JUMP_PERCENT / 100) * self.workers / LANDMARKS as u64;
        // Even gaps could fall into step with a pattern of the grid.
        1 + mean / 2 + self.random.u64(..=mean)
    }
}
