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
/// The slots of the hash table in which a node's patches of the same word are merged.
pub(super) const MERGE_SLOTS: usize = 4096;
/// A leg that crosses this many borders between blocks is one line. Shorter ones are patches, which can be merged.
pub(super) const LINE_BORDERS: usize = 3;
/// A flood picks out the splitters that are reached only if there are this many for each unknown start. Seeding it with
/// a start costs about a tenth of walking their arms.
pub(super) const SPLITTERS_PER_SEED: usize = 8;
/// About what the graph takes for each splitter, with all that is needed to search and count it.
pub(super) const BYTES_PER_SPLITTER: u64 = 36;

// Bounds

/// This many starts with the highest bounds are counted first. The best start is nearly always among them.
pub(super) const FAVORITES: usize = 64;
/// From this mean length of a stroke, in tiles, painting costs several times as much as going through the graph.
pub(super) const LONG_STROKE: u64 = 16;
/// The strokes that are sampled for that mean.
pub(super) const SAMPLED_STROKES: usize = 256;

// Order

/// The words of a signature. Those of later epochs are xored onto them, which keeps small distances nearly true.
pub(super) const SIGNATURE_WORDS: usize = 4;
/// The most classes among which a nearest neighbor is sought.
pub(super) const MOST_NEIGHBORS: usize = 1024;
/// An epoch ends once each worker has wasted what a new order costs. Sorting costs this share of the graph's weight.
pub(super) const ORDER_PERCENT: u64 = 25;
/// The jump to a worker's new first start costs this share of the weight that it has on.
pub(super) const JUMP_PERCENT: u64 = 200;
/// The starts that are left must also be expected to waste this many times as much, or the epoch goes on.
pub(super) const WASTE_TO_COME: usize = 3;
/// Each epoch may waste this much more than the one before, since there are grids that no order helps.
pub(super) const WASTE_GROWTH_PERCENT: u64 = 10;

// Lookahead

/// The least weight that a start must switch on again to set off a lookahead.
pub(super) const LEAST_REPEATED: u64 = 24;
/// Its class must also have repeated this many times that weight in all.
pub(super) const PATIENCE: u64 = 8;
/// A lookahead takes starts until their new nodes, which must be painted anyway, weigh this many times as much.
pub(super) const LOOKAHEAD: u64 = 32;
/// The most landmarks on one start's new nodes. They are few, since each further class repaints what the starts share.
pub(super) const LANDMARKS_PER_START: u64 = 4;

// Workers

/// Each worker begins by painting one start whole, so more than these gain nothing for their memory.
pub(super) const MOST_WORKERS: usize = 16;
/// A worker claims its starts in about this many parts.
pub(super) const CLAIMS: usize = 256;
/// The starts that a worker counts before it reports them as progress.
pub(super) const STARTS_PER_REPORT: u64 = 256;
/// The weight, and the strokes of one arm, between two checks for cancellation.
pub(super) const WEIGHT_PER_CHECK: u64 = 1 << 16;
pub(super) const STROKES_PER_CHECK: usize = 1 << 16;
