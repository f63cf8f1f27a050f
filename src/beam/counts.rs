//! What is known of each edge start's count, in a list that workers fill in side by side.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::start::{EdgeStarts, Start};
use crate::Result;
use crate::memory::{self, Buffer};

/// The count of the start at `index`. The better start is the greater: more tiles, then the earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Zeroable)]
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
    /// An upper bound, which is too low to beat a start whose count is exact.
    Beaten(u64),
    Exactly(u64),
}

/// A word for each start: its tiles, above two bits for the state. A word of 0 is an unknown count.
pub(crate) struct Counts(Buffer<AtomicU64>);

const BEATEN: u64 = 1;
const EXACT: u64 = 2;
const STATE_BITS: u32 = 2;

impl Counts {
    pub(crate) fn new(starts: usize) -> Result<Self> {
        memory::ensure((starts * size_of::<u64>()) as u64, &"counting the edge starts", memory::MORE_MEMORY)?;
        Buffer::dense(starts).map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[cfg(any(test, feature = "mpi"))]
    pub(crate) fn exact(&self, index: usize) -> Option<u64> {
        (self.0[index].load(Relaxed) & EXACT != 0).then(|| self.energized(index))
    }

    #[inline(always)]
    pub(crate) fn set(&self, index: usize, state: CountState) {
        let word = match state {
            CountState::Beaten(tiles) => tiles << STATE_BITS | BEATEN,
            CountState::Exactly(tiles) => tiles << STATE_BITS | EXACT,
        };
        self.0[index].store(word, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn is_unknown(&self, index: usize) -> bool {
        self.0[index].load(Relaxed) == 0
    }

    /// The starts among `indices` of which nothing is known.
    #[inline(always)]
    pub(crate) fn unknown(&self, indices: Range<usize>) -> impl Iterator<Item = usize> {
        indices.filter(|&index| self.is_unknown(index))
    }

    pub(crate) fn unknown_len(&self) -> usize {
        self.unknown(0..self.len()).count()
    }

    /// The count of a start, or its bound where an engine has left it at that.
    #[inline(always)]
    pub fn energized(&self, index: usize) -> u64 {
        self.0[index].load(Relaxed) >> STATE_BITS
    }

    /// The best of the starts whose counts are exact, unless there is none.
    pub fn best(&self) -> Option<Count> {
        let (mut best_index, mut best_word) = (0, 0);
        for (index, word) in self.0.iter().map(|word| word.load(Relaxed)).enumerate() {
            if (word > best_word) & (word & EXACT != 0) {
                (best_index, best_word) = (index, word);
            }
        }
        (best_word != 0).then_some(Count { index: best_index, energized: best_word >> STATE_BITS })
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

    /// Whether a start that lights at most `bound` must be counted, where `leader` is the best exact count so far.
    #[inline(always)]
    pub fn includes(self, bound: Count, leader: Option<Count>) -> bool {
        match self {
            Self::All => true,
            Self::BothParts { part1 } => Some(bound) > leader || Some(bound.index) == part1,
        }
    }
}
