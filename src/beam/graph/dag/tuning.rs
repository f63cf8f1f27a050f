//! The tuning constants of counting on the graph. None of them changes a count.
//!
//! Work is reckoned in *weight*: one for a node, and one for each of its strokes.

// Building the graph

/// The blocks in a batch. More of them hold more whole components, and fewer fit the cache.
pub(super) const BATCH_BLOCKS: usize = 2048;
/// Long arms seldom close a cycle within a batch, and a few of them may be most of the work.
pub(super) const BATCH_BLOCKS_FOR_LONG_ARMS: usize = 128;
/// The starts that one task walks, and the edges or entries that one goes through.
pub(super) const BATCH_STARTS: usize = 512;
pub(super) const BATCH_ENTRIES: usize = 1 << 16;
pub(super) const BATCH_EDGES: usize = 1 << 16;
/// The size of the table by which a node's patches of one word find each other.
pub(super) const MERGE_SLOTS: usize = 4096;
/// A leg that crosses so many borders between blocks is one stroke. Shorter ones are patches, which can be merged.
pub(super) const LINE_BORDERS: usize = 3;
/// To seed a flood with a start costs about a tenth of walking the arms of so many splitters.
pub(super) const SPLITTERS_PER_SEED: usize = 8;
/// About what the graph takes for each splitter, with all that is needed to search and count it.
pub(super) const BYTES_PER_SPLITTER: u64 = 36;

// Bounds

/// The starts that are counted before the others are sifted. Bounds are seldom so loose that the best is not among
/// them.
pub(super) const FAVORITES: usize = 64;
/// From this mean length of a stroke, in tiles, painting costs several times as much as going through the graph.
pub(super) const LONG_STROKE: u64 = 16;
/// The strokes whose length stands for that of all.
pub(super) const SAMPLED_STROKES: usize = 256;

// Order

/// The words of a signature. Those of later epochs are folded onto them, which keeps small distances nearly true.
pub(super) const SIGNATURE_WORDS: usize = 4;
/// The most classes among which a nearest neighbor is sought.
pub(super) const MOST_NEIGHBORS: usize = 1024;
/// A epoch ends when each worker has wasted this share of the graph's weight, and this of the weight that it has on.
pub(super) const ORDER_PERCENT: u64 = 25;
pub(super) const JUMP_PERCENT: u64 = 200;
/// At that rate, the starts that are left must also waste so many times as much, or the epoch goes on.
pub(super) const WASTE_TO_COME: usize = 3;
/// Each later epoch may waste so much more, since there are grids that no order helps.
pub(super) const WASTE_GROWTH_PERCENT: u64 = 10;

// Looking ahead

/// The least repeated weight in one start that is worth a look ahead.
pub(super) const LEAST_REPEATED: u64 = 24;
/// It waits until so many times that weight has been repeated in the class.
pub(super) const PATIENCE: u64 = 8;
/// It then takes in starts until they reach so many times that weight. All of it would have to be painted anyway.
pub(super) const LOOKAHEAD: u64 = 32;
/// The most landmarks on what one start brings into it. Each smaller class goes through all that the starts have in
/// common besides, so there must not be many.
pub(super) const LANDMARKS_PER_START: u64 = 4;

// Workers

/// Each worker begins by painting one start whole, so more than these gain nothing for their memory.
pub(super) const MOST_WORKERS: usize = 16;
/// A worker takes its starts in about so many parts.
pub(super) const CLAIMS: usize = 256;
/// The starts that a worker counts before it reports them as progress.
pub(super) const STARTS_PER_REPORT: u64 = 256;
/// The weight, and the strokes of one arm, between two looks at whether the work is cancelled.
pub(super) const WEIGHT_PER_CHECK: u64 = 1 << 16;
pub(super) const STROKES_PER_CHECK: usize = 1 << 16;
