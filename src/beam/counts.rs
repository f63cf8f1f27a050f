//! What is known of each edge start's count, in a list that workers fill in side by side.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::start::{EdgeStarts, Start};
use crate::Result;
use crate::memory::{self, Buffer};

/// The count of the start at `index`. The better start is the greater: more tiles, then the earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Count {
    pub index: usize,
    pub energized: u64,
}

impl Ord for Count {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.energized, other.index).cmp(&(other.energized, self.index))
    }
}

impl PartialOrd for Count {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CountState {
    Unknown,
    /// No less than its count, once an engine is done.
    ///
    /// While `graph` works, two steps give it a narrower meaning. After tracing, it is the count if the start reaches the
    /// core. For a job of the graph, it is only the lead-in's share of a bound, and may be 0.
    AtMost(u64),
    Exactly(u64),
}

/// Each is stored as twice the number of tiles, plus 1 for a bound. A start lights a tile, so 0 is free for `Unknown`.
pub(crate) struct Counts(Buffer<AtomicU64>);

impl Counts {
    pub(crate) fn new(starts: usize) -> Result<Self> {
        memory::ensure((starts * size_of::<u64>()) as u64, &"counting the edge starts", memory::MORE_MEMORY)?;
        Buffer::dense(starts).map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> CountState {
        match self.0[index].load(Relaxed) {
            0 => CountState::Unknown,
            word if word % 2 == 1 => CountState::AtMost(word / 2),
            word => CountState::Exactly(word / 2),
        }
    }

    #[inline(always)]
    pub(crate) fn set(&self, index: usize, state: CountState) {
        let word = match state {
            CountState::Unknown => 0,
            CountState::AtMost(tiles) => 2 * tiles + 1,
            CountState::Exactly(tiles) => 2 * tiles,
        };
        self.0[index].store(word, Relaxed);
    }

    /// Adds some tiles to a count that was unknown, or has only been added to.
    #[inline(always)]
    pub(crate) fn add(&self, index: usize, tiles: u64) {
        self.0[index].fetch_add(2 * tiles, Relaxed);
    }

    /// The starts among `indices` of which nothing is known.
    #[inline(always)]
    pub(crate) fn unknown(&self, indices: Range<usize>) -> impl Iterator<Item = usize> {
        indices.filter(|&index| self.get(index) == CountState::Unknown)
    }

    pub(crate) fn has_more_unknown_than(&self, count: usize) -> bool {
        self.unknown(0..self.len()).nth(count).is_some()
    }

    /// The count of a start, or its bound where an engine has left it at that.
    #[inline(always)]
    pub fn energized(&self, index: usize) -> u64 {
        self.0[index].load(Relaxed) / 2
    }

    /// The best of the starts whose counts are exact.
    pub(crate) fn best_exact(&self) -> Option<Count> {
        let exact = |index| match self.get(index) {
            CountState::Exactly(energized) => Some(Count { index, energized }),
            _ => None,
        };
        (0..self.len()).filter_map(exact).max()
    }

    /// The start with the greatest count or bound, unless there is none.
    pub fn best(&self) -> Option<Count> {
        let energized = (0..self.len()).map(|index| self.energized(index)).max()?;
        (0..self.len()).find(|&index| self.energized(index) == energized).map(|index| Count { index, energized })
    }
}

/// Which counts must be exact. An engine may leave any other at a bound that loses to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    All,
    /// The best, and that of the start with the index `part1`.
    BothParts {
        part1: Option<usize>,
    },
}

impl Wanted {
    pub fn both_parts(starts: EdgeStarts) -> Self {
        Self::BothParts { part1: starts.index(Start::PART1) }
    }
}
