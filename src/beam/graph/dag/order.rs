//! Putting starts that light nearly the same tiles next to each other.
//!
//! Landmarks are picked at random, each node as likely as it is heavy. A start's *signature* is the word of the
//! landmarks that it reaches, so two signatures differ in about as many bits as it costs to go from one start to the
//! other. The order affects only that cost, and never a count.

use std::ops::Range;

use foldhash::HashMap;

use super::nodes::{Job, Nodes};
use crate::Result;
use crate::beam::graph::components::NODES_PER_CHECK;
use crate::memory::Buffer;
use crate::progress::ProgressRef;

/// As many as a signature has bits.
pub(super) const MOST_LANDMARKS: usize = 64;
/// The most signatures among which a nearest neighbor is sought.
const MOST_NEIGHBORS: usize = 1024;

/// Part of a graph, and where its landmarks lie.
pub(super) struct Subgraph<'a, F> {
    pub nodes: &'a Nodes,
    /// Each comes after all those that it has an edge to.
    pub members: &'a [u32],
    /// For a member, a number of its own below their count. It is `None` for any other target.
    pub slot: F,
    /// Rising places along the members, each of which is as long as it is heavy. Any past [`MOST_LANDMARKS`] are unused.
    pub landmarks: &'a [u64],
}

/// So many landmarks, one in each equal share of `places`.
pub(super) fn pick_landmarks(places: Range<u64>, count: u64, random: &mut fastrand::Rng) -> impl Iterator<Item = u64> {
    let weight = places.end - places.start;
    (0..count).map(move |share| places.start + (share * weight + random.u64(..weight.max(1))) / count)
}

pub(super) struct Sorted {
    pub jobs: Buffer<Job>,
    /// How many of them, one after another, have each signature.
    pub class_sizes: Vec<usize>,
}

/// Sorts `jobs` by what they reach of a subgraph. Those that are alike keep their order.
pub(super) fn sort(
    jobs: &[Job],
    subgraph: Subgraph<impl Fn(u32) -> Option<usize>>,
    progress: ProgressRef,
) -> Result<Sorted> {
    let signatures = signatures(&subgraph, progress)?;
    let signature = |job: &Job| (subgraph.slot)(job.node).map_or(0, |slot| signatures[slot]);

    // Jobs with one signature are a class.
    let mut classes = Classes::default();
    for jobs in jobs.chunks(NODES_PER_CHECK) {
        jobs.iter().for_each(|job| *classes.entry(signature(job)).or_default() += 1);
        progress.check()?;
    }
    let mut tour: Vec<u64> = classes.keys().copied().collect();

    // Seeking neighbors may take about as long as the signatures did.
    let weight = subgraph.landmarks.last().copied().unwrap_or(0);
    let neighbors = (weight as usize / tour.len().max(1)).clamp(1, MOST_NEIGHBORS);
    nearest_neighbor_tour(&mut tour, neighbors);
    let (mut class_sizes, mut total) = (Vec::with_capacity(tour.len()), 0);
    for signature in tour {
        let size = classes.insert(signature, total).unwrap_or(0);
        class_sizes.push(size);
        total += size;
    }

    let mut sorted = Buffer::dense(jobs.len())?;
    for jobs in jobs.chunks(NODES_PER_CHECK) {
        for job in jobs {
            let place = classes.entry(signature(job)).or_default();
            sorted[*place] = *job;
            *place += 1;
        }
        progress.check()?;
    }
    Ok(Sorted { jobs: sorted, class_sizes })
}

/// For each signature, first how many jobs have it, and then where the next of them goes.
type Classes = HashMap<u64, usize>;

/// The signature of each member, by its slot.
fn signatures(subgraph: &Subgraph<impl Fn(u32) -> Option<usize>>, progress: ProgressRef) -> Result<Buffer<u64>> {
    let Subgraph { nodes, members, ref slot, landmarks } = *subgraph;
    let landmarks = &landmarks[..landmarks.len().min(MOST_LANDMARKS)];
    // The landmarks' bits are shuffled, so that the high ones lie far apart.
    let bit = |landmark: u64| 1 << (63 - ((landmark ^ 32).reverse_bits() >> 58));
    let (mut landmark, mut passed) = (0, 0);

    let mut signatures = Buffer::dense(members.len())?;
    for members in members.chunks(NODES_PER_CHECK) {
        for &node in members {
            let mut signature = 0;
            passed += nodes.weight(node);
            while landmarks.get(landmark).is_some_and(|&place| place < passed) {
                signature |= bit(landmark as u64);
                landmark += 1;
            }
            for &next in nodes.targets_of(node) {
                signature |= slot(next).map_or(0, |slot| signatures[slot]);
            }
            if let Some(slot) = slot(node) {
                signatures[slot] = signature;
            }
        }
        progress.check()?;
    }
    Ok(signatures)
}

/// Sorts the signatures, and then lets each be followed by the likest of the next so many.
fn nearest_neighbor_tour(signatures: &mut [u64], neighbors: usize) {
    signatures.sort_unstable();
    let mut last = 0;
    for done in 0..signatures.len() {
        let candidates = done..signatures.len().min(done + neighbors);
        let nearest = candidates.min_by_key(|&place| (signatures[place] ^ last).count_ones()).unwrap_or(done);
        signatures[done..=nearest].rotate_right(1);
        last = signatures[done];
    }
}
