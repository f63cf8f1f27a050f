//! Putting starts that light nearly the same tiles next to each other.
//!
//! A *landmark* is a node picked at random, with a chance in proportion to its weight. A start's *signature* has a bit
//! for each landmark that it reaches. So the Hamming distance of two signatures estimates the cost of going from one
//! start to the other. Starts with the same signature are a *class*.

use foldhash::HashMap;

use super::nodes::{Entry, Nodes};
use super::tuning::{MOST_NEIGHBORS, SIGNATURE_WORDS};
use crate::beam::board::Board;
use crate::beam::graph::components::NODES_PER_CHECK;
use crate::memory::Buffer;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, parallel};

/// The landmarks of one pass over the graph: as many as a word has bits.
pub(super) const LANDMARKS: usize = 64;

type Signature = [u64; SIGNATURE_WORDS];

/// Starts, class after class.
pub(super) struct Order {
    pub entries: Buffer<Entry>,
    classes: Vec<Class>,
    /// The words that each signature has been given.
    refinements: usize,
}

#[derive(Clone, Copy)]
struct Class {
    signature: Signature,
    size: usize,
}

impl Order {
    /// All of `entries` as one class.
    pub fn new(entries: Buffer<Entry>) -> Self {
        Self { classes: vec![Class { signature: Signature::default(), size: entries.len() }], entries, refinements: 0 }
    }

    pub fn class_sizes(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.classes.iter().map(|class| class.size)
    }

    /// Adds a word to each start's signature, or drops the start if it gets none, and sorts the classes anew. Within a
    /// class, starts keep their order. Sorting compares about `effort` pairs of classes.
    pub fn refined(
        self,
        word: impl Fn(Entry) -> Option<u64>,
        effort: u64,
        board: &Board,
        progress: ProgressRef,
    ) -> Result<Self> {
        // Each start's part is numbered as it is first met, from 1.
        let (mut parts, mut sizes) = (Vec::new(), vec![0]);
        let mut part_of: Buffer<u32> = Buffer::dense(self.entries.len())?;
        let mut rest = self.entries.iter().zip(part_of.iter_mut());
        for (class, size) in self.class_sizes().enumerate() {
            let mut numbers = HashMap::<u64, u32>::default();
            for batch in parallel::batches(size, NODES_PER_CHECK) {
                for (&entry, number) in rest.by_ref().take(batch.len()) {
                    let Some(word) = word(entry) else { continue };
                    *number = *numbers.entry(word).or_insert_with(|| {
                        parts.push((Part { class, word }, sizes.len() as u32));
                        sizes.push(0);
                        sizes.len() as u32 - 1
                    });
                    sizes[*number as usize] += 1;
                }
                progress.check()?;
            }
        }

        parts.sort_unstable();
        let signature = |part: Part| {
            let mut signature = self.classes[part.class].signature;
            signature[self.refinements % SIGNATURE_WORDS] ^= part.word;
            signature
        };
        let mut path: Vec<_> = parts.into_iter().map(|(part, number)| (signature(part), number)).collect();
        let neighbors = (effort as usize / path.len().max(1)).clamp(1, MOST_NEIGHBORS);
        dispatch!(board.level, follow_nearest_neighbors(&mut path, neighbors));

        let (mut classes, mut next_places, mut total) = (Vec::with_capacity(path.len()), vec![0; sizes.len()], 0);
        for (signature, number) in path {
            let size = sizes[number as usize];
            classes.push(Class { signature, size });
            next_places[number as usize] = total;
            total += size;
        }
        let mut entries = Buffer::dense(total)?;
        for (&entry, &number) in self.entries.iter().zip(part_of.iter()).filter(|&(_, &number)| number > 0) {
            entries[next_places[number as usize]] = entry;
            next_places[number as usize] += 1;
        }
        Ok(Self { entries, classes, refinements: self.refinements + 1 })
    }
}

/// The starts of an old class that get the same new word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    class: usize,
    word: u64,
}

/// Orders `path` greedily: each signature is followed by the nearest of the next `neighbors`, by Hamming distance.
#[inline(always)]
fn follow_nearest_neighbors(path: &mut [(Signature, u32)], neighbors: usize) {
    let mut last = Signature::default();
    for done in 0..path.len() {
        let (mut nearest, mut least) = (0, u32::MAX);
        for (place, (signature, _)) in path[done..].iter().take(neighbors).enumerate() {
            let mut distance = 0;
            for (one, other) in signature.iter().zip(last) {
                distance += (one ^ other).count_ones();
            }
            if distance < least {
                (nearest, least) = (place, distance);
            }
        }
        path[done..=done + nearest].rotate_right(1);
        last = path[done].0;
    }
}

/// A stratified sample: `count` places below `weight`, one at random in each equal share of it.
pub(super) fn spread(weight: u64, count: u64, random: &mut fastrand::Rng) -> impl Iterator<Item = u64> {
    (0..count).map(move |share| (share * weight + random.u64(..weight.max(1))) / count)
}

/// For each of `members`, by its place, a word with a bit for each of the first [`LANDMARKS`] that it reaches.
///
/// Each member must come after all those that it has an edge to. `place` numbers the members from 0, in any order, and
/// is `None` for any other node.
pub(super) fn landmark_words(
    nodes: &Nodes,
    members: &[u32],
    place: impl Fn(u32) -> Option<usize>,
    landmarks: &[u32],
    progress: ProgressRef,
) -> Result<Buffer<u64>> {
    let mut words: Buffer<u64> = Buffer::dense(members.len())?;
    for (number, own) in (0..LANDMARKS as u64).zip(landmarks.iter().filter_map(|&landmark| place(landmark))) {
        // Sorting goes by the high bits, so bit reversal gives those to landmarks that lie far apart.
        words[own] |= 1 << (63 - ((number ^ 32).reverse_bits() >> 58));
    }
    for members in members.chunks(NODES_PER_CHECK) {
        for &node in members {
            let reached =
                nodes.targets_of(node).iter().filter_map(|&next| place(next)).fold(0, |all, next| all | words[next]);
            if let Some(own) = place(node) {
                words[own] |= reached;
            }
        }
        progress.check()?;
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Puzzle, Simd};

    #[test]
    fn each_word_splits_the_classes_and_like_ones_stay_neighbors() {
        let grid = Grid::from_bytes(Puzzle::Beam, b".").unwrap();
        let board = Board::new(&grid, Simd::Auto.level());
        let mut entries = Buffer::dense(6).unwrap();
        (0..6).for_each(|index| entries[index] = Entry::new(index, 0, false));
        let refined = |order: Order, words: [Option<u64>; 6]| {
            order.refined(|entry| words[entry.index()], 100, &board, ProgressRef(None)).unwrap()
        };
        let indices = |order: &Order| Vec::from_iter(order.entries.iter().map(|entry| entry.index()));

        let first = refined(Order::new(entries), [1, 0, 1, 0, 1, 0].map(Some));
        assert_eq!((indices(&first), Vec::from_iter(first.class_sizes())), (vec![1, 3, 5, 0, 2, 4], vec![3, 3]));
        let second = refined(first, [Some(0xFF), Some(0xFF), Some(0), Some(0), None, Some(0xFF)]);
        assert_eq!((indices(&second), Vec::from_iter(second.class_sizes())), (vec![3, 2, 0, 1, 5], vec![1, 1, 1, 2]));
    }
}
