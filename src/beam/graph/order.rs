//! Putting starts that light nearly the same tiles next to each other.
//!
//! 64 landmarks are picked at random, each node as likely as it is heavy. A start's *signature* is the word of the
//! landmarks that it reaches, so two signatures differ in about as many bits as it costs to go from one start to the
//! other. The order affects only that cost, and never a count.

use foldhash::{HashMap, HashMapExt};

use super::dag::Nodes;
use crate::Result;
use crate::memory::{self, Buffer};
use crate::progress::Watch;

/// The most signatures among which a nearest neighbor is sought.
const MOST_NEIGHBORS: usize = 1024;
/// The nodes between two looks at whether the work is cancelled.
const NODES_PER_CHECK: usize = 1 << 16;

/// Part of a graph.
pub(super) struct Subgraph<'a, F> {
    pub nodes: &'a Nodes,
    /// Each comes after all those that it has an edge to.
    pub members: &'a [u32],
    pub weight: u64,
    /// For a member, a number of its own below their count. It is `None` for any other target.
    pub slot: F,
}

/// Sorts the nodes of some `starts` by what they reach of a subgraph. Those that are alike keep their order.
pub(super) fn sort(
    starts: &mut [u32],
    subgraph: Subgraph<impl Fn(u32) -> Option<usize>>,
    seed: u64,
    watch: Watch,
) -> Result<()> {
    let signatures = signatures(&subgraph, seed, watch)?;

    // Starts with one signature are a class. Neighbors mostly share theirs, which spares looking it up.
    let (mut classes, mut numbers) = (Vec::<Class>::new(), HashMap::new());
    let mut classified: Buffer<[u32; 2]> = Buffer::dense(starts.len())?;
    let mut class = 0;
    for (&node, classified) in starts.iter().zip(classified.iter_mut()) {
        let signature = (subgraph.slot)(node).map_or(0, |slot| signatures[slot]);
        if classes.get(class).is_none_or(|class| class.signature != signature) {
            class = *numbers.entry(signature).or_insert(classes.len());
            if class == classes.len() {
                memory::push(&mut classes, Class { signature, number: class, size: 0 })?;
            }
        }
        classes[class].size += 1;
        *classified = [class as u32, node];
    }
    drop(signatures);

    // Seeking neighbors may take about as long as the signatures did.
    let neighbors = (subgraph.weight as usize / classes.len().max(1)).clamp(1, MOST_NEIGHBORS);
    nearest_neighbor_tour(&mut classes, neighbors);
    let (mut places, mut total) = (vec![0; classes.len()], 0);
    for class in &classes {
        places[class.number] = total;
        total += class.size;
    }
    for &[class, node] in classified.iter() {
        starts[places[class as usize]] = node;
        places[class as usize] += 1;
    }
    watch.check()
}

struct Class {
    signature: u64,
    number: usize,
    size: usize,
}

/// The signature of each member, by its slot.
fn signatures(subgraph: &Subgraph<impl Fn(u32) -> Option<usize>>, seed: u64, watch: Watch) -> Result<Buffer<u64>> {
    let Subgraph { nodes, members, weight, ref slot } = *subgraph;
    // One landmark lies in each 64th of the weight. Their bits are shuffled, so that the high ones lie far apart.
    let mut random = fastrand::Rng::with_seed(seed);
    let mut place = |landmark: u64| (landmark * weight + random.u64(..weight.max(1))) / 64;
    let bit = |landmark: u64| 1 << (63 - ((landmark ^ 32).reverse_bits() >> 58));
    let (mut landmark, mut next_place, mut passed) = (0, place(0), 0);

    let mut signatures = Buffer::dense(members.len())?;
    for members in members.chunks(NODES_PER_CHECK) {
        for &node in members {
            let mut signature = 0;
            passed += nodes.weight(node);
            while next_place < passed && landmark < 64 {
                signature |= bit(landmark);
                landmark += 1;
                next_place = place(landmark);
            }
            for &next in nodes.targets_of(node) {
                signature |= slot(next).map_or(0, |slot| signatures[slot]);
            }
            if let Some(slot) = slot(node) {
                signatures[slot] = signature;
            }
        }
        watch.check()?;
    }
    Ok(signatures)
}

/// Sorts the classes, and then lets each be followed by the likest of the next so many.
fn nearest_neighbor_tour(classes: &mut [Class], neighbors: usize) {
    classes.sort_unstable_by_key(|class| class.signature);
    let mut last = 0;
    for done in 0..classes.len() {
        let candidates = done..classes.len().min(done + neighbors);
        let nearest = candidates.min_by_key(|&place| (classes[place].signature ^ last).count_ones()).unwrap_or(done);
        classes[done..=nearest].rotate_right(1);
        last = classes[done].signature;
    }
}
