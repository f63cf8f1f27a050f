//! Counting each start from the one before, along an order that corrects itself.
//!
//! The first order comes from landmarks spread over the whole graph. While the workers follow it, they sample the nodes
//! that they switch on *again*. Once that waste is about what a new order costs, the *epoch* ends, and the starts that
//! are left are sorted anew with the samples as further landmarks. So landmarks land where the waste is, and a good
//! order is never sorted again. This is Welzl's iterative reweighting.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::lookahead::Lookahead;
use super::nodes::{Dag, Entry};
use super::order::{self, LANDMARKS, Order};
use super::queue::{Queue, Shares};
use super::references::{Measure, RefCountedSet};
use super::tuning::{LEAST_REPEATED, MOST_WORKERS, PATIENCE, STARTS_PER_REPORT, WASTE_TO_COME};
use super::waste::Waste;
use crate::Result;
use crate::beam::counts::{CountState, Counts};
use crate::beam::graph::counting::Counting;
use crate::memory::Buffer;
use crate::parallel::{self, lock};
use crate::phase::phase;

/// Workers, each with the set that its last start lights.
pub(super) struct Workers<'a> {
    counting: Counting<'a>,
    dag: &'a Dag,
    measure: Measure,
    /// A worker makes its set when it first gets a start.
    sets: Vec<Option<RefCountedSet<'a>>>,
}

impl<'a> Workers<'a> {
    pub fn new(counting: Counting<'a>, dag: &'a Dag, measure: Measure) -> Self {
        let sets = (0..counting.board.workers.min(MOST_WORKERS)).map(|_| None).collect();
        Self { counting, dag, measure, sets }
    }

    /// Measures each of `entries` into `results`, in which they must all be unknown.
    pub fn run(&mut self, entries: Buffer<Entry>, results: &Counts) -> Result<()> {
        let (counting, nodes) = (self.counting, &self.dag.nodes);
        let mut random = fastrand::Rng::with_seed(0);
        let places = order::spread(nodes.total_weight(), LANDMARKS as u64, &mut random);
        let mut landmarks: Vec<_> = places.map(|place| nodes.at_weight(place)).collect();
        let (size, workers) = (nodes.total_weight() + entries.len() as u64, self.sets.len());
        let mut order = Order::new(entries);
        while !order.entries.is_empty() {
            order = self.refine(order, &landmarks, results)?;
            phase!("count");
            let epoch = Epoch {
                counting,
                results,
                share: order.entries.len().div_ceil(workers),
                samples: Mutex::default(),
                is_over: AtomicBool::new(false),
            };
            let shares = Shares::new(&order, workers);
            parallel::for_each(workers, self.sets.iter_mut(), |worker, set| {
                let mut queue = shares.queue(worker);
                if epoch.is_over.load(Relaxed) || queue.peek(0)?.is_none() {
                    return Ok(());
                }
                let set = match set {
                    Some(set) => set,
                    None => set.insert(RefCountedSet::new(
                        counting,
                        nodes,
                        self.measure,
                        Waste::new(size, worker, workers),
                    )?),
                };
                epoch.follow(set, queue, self.measure)
            })?;
            if !epoch.is_over.load(Relaxed) {
                break;
            }
            landmarks = std::mem::take(&mut lock(&epoch.samples));
            random.shuffle(&mut landmarks);
            self.sets.iter_mut().flatten().for_each(|set| set.waste.end_epoch());
        }
        Ok(())
    }

    /// Sorts the starts that have no result yet by more `landmarks`.
    fn refine(&self, order: Order, landmarks: &[u32], results: &Counts) -> Result<Order> {
        phase!("order");
        let (Counting { board, progress, .. }, Dag { nodes, order: members }) = (self.counting, self.dag);
        let place = |node| Some(node as usize).filter(|&place| place < members.len());
        let words = order::landmark_words(nodes, members, place, landmarks, progress)?;
        let word = |entry: Entry| {
            results.is_unknown(entry.index()).then(|| place(entry.node()).map_or(0, |place| words[place]))
        };
        order.refined(word, nodes.total_weight(), board, progress)
    }
}

/// What the workers of one epoch share.
struct Epoch<'a> {
    counting: Counting<'a>,
    results: &'a Counts,
    /// The starts for each worker.
    share: usize,
    /// Nodes that were switched on again.
    samples: Mutex<Vec<u32>>,
    is_over: AtomicBool,
}

impl Epoch<'_> {
    /// One worker's way through its starts.
    fn follow(&self, set: &mut RefCountedSet, mut queue: Queue, measure: Measure) -> Result<()> {
        let (mut lookahead, progress) = (Lookahead::default(), self.counting.progress);
        let (mut counted, mut unreported) = (0, 0);
        'classes: while let Some(size) = queue.classes.pop() {
            let mut repeated_in_class = 0;
            for done in 0..size {
                let Some(entry) = queue.peek(0)? else { break 'classes };
                let repeated = set.add(entry.node())?;
                repeated_in_class += repeated;
                if done > 0 && repeated >= LEAST_REPEATED && repeated_in_class >= PATIENCE * repeated {
                    set.remove(entry.node())?;
                    lookahead.split(self.counting, set, &mut queue, size - done, repeated)?;
                    break;
                }
                self.results.set(entry.index(), CountState::Exactly(set.move_to(entry)?));
                queue.advance();
                if done == 0 {
                    // What the jump from the last class switched is no sign of a bad order within this one.
                    repeated_in_class = 0;
                    set.begin_class();
                }
                counted += 1;
                unreported += u64::from(measure == Measure::Tiles);
                if unreported == STARTS_PER_REPORT {
                    progress.advance(std::mem::take(&mut unreported))?
                } else {
                    progress.check()?
                }
                if self.ends_with(&mut set.waste.samples, counted) {
                    break 'classes;
                }
            }
        }
        progress.advance(unreported)
    }

    /// Takes a worker's new `samples`, and returns whether the epoch is over. It is once there are [`LANDMARKS`]
    /// samples, unless too few starts are left for a new order to pay. `counted` is the worker's starts in this epoch.
    #[inline]
    fn ends_with(&self, samples: &mut Vec<u32>, counted: usize) -> bool {
        if !samples.is_empty() {
            let mut all = lock(&self.samples);
            all.append(samples);
            let to_come = all.len() * self.share.saturating_sub(counted) / counted;
            if all.len() >= LANDMARKS && to_come >= WASTE_TO_COME * LANDMARKS {
                self.is_over.store(true, Relaxed);
            }
        }
        self.is_over.load(Relaxed)
    }
}
