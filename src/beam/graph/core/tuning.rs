//! The tuning constants of counting from cores. None of them changes a count.
//!
//! Work is reckoned in *steps*: one beam's way through one block, which takes 5 to 10 ns.

use crate::beam::board::Board;
use crate::beam::start::EdgeStarts;

/// Up to this many starts, a flood for each costs less than building the graph.
pub(crate) const FEW_STARTS: usize = 6;

/// About what the graph would cost, as measured. It crosses empty lines faster than tracing, but walks or paints each
/// mirror three times, and has a node for each splitter and an entry for each start.
pub(super) fn graph_steps(board: &Board, starts: EdgeStarts) -> u64 {
    8 * board.blocks.len() as u64 + 6 * board.mirrors + 10 * board.splitters + 16 * starts.len() as u64
}

/// The steps that a search or a start may take in any case: enough for any start of a puzzle-size grid.
pub(super) const FEW_STEPS: u64 = 1 << 13;
/// The most steps between two checks for cancellation: a few tenths of a second.
pub(super) const MANY_STEPS: u64 = 1 << 24;
/// What it costs to look a splitter up in a hash table.
pub(super) const LOOKUP_STEPS: u64 = 4;

// Rounds

/// A base is large if it has more than one in this many of the grid's tiles.
pub(super) const CELLS_PER_BASE_TILE: u64 = 16;
/// Where there may be several, it needs only this many tiles for each start, to repay a pass over all the starts.
pub(super) const BASE_TILES_PER_START: u64 = 8;
/// A grid with fewer cells for each start is small or thin, and gets one round only.
pub(super) const CELLS_PER_START: u64 = 64;
/// How often to search afresh for a first core, among the starts that are left.
pub(super) const MOST_SEARCHES: usize = 3;
/// The most rivals of a core.
pub(super) const MOST_RIVALS: usize = 64;
/// The search for them also ends after this many components in a row that light too little.
pub(super) const MOST_MISSES: usize = 8;
/// Rounds end once their floods cost as much as lighting the whole grid this many times: a third of the graph's cost.
pub(super) const MOST_FLOODS: u64 = 16;
/// In that cost, this many tiles of the visited sectors count as one lit tile.
pub(super) const AREA_PER_TILE: u64 = 16;
/// Rounds also end once this many starts have run out of steps.
pub(super) const MOST_OVERRUNS: u32 = 16;

// The search for a core

/// The fewest splitters of a strong component that is taken for a core. Small ones arise by chance; a larger grid has
/// more of those, and loses more by choosing one.
pub(super) fn least_core_size(board: &Board) -> usize {
    (board.splitters.max(1).ilog2() as usize).pow(2).div_ceil(4).max(24)
}

/// The starts that the first search begins from. Over half of a random grid's reach its core.
pub(super) const SAMPLES: usize = 32;
/// Later searches take more, since a core may have a small share of the edge: one start in this many, up to a limit.
pub(super) const STARTS_PER_SAMPLE: usize = 256;
pub(super) const MOST_SAMPLES: usize = 256;
/// A search from one start gives up at this many times [`least_core_size`] splitters, and all together at twice that.
pub(super) const PATIENCE: usize = 32;
/// The searches may take the steps for all wires divided by this, plus one for each splitter.
pub(super) const SEARCH_SHARE: u64 = 16;

// Tracing and proving

/// The fewest starts that a worker takes at a time. Batches grow beyond that to stay within `MOST_BATCHES`.
pub(super) const BATCH_STARTS: usize = 64;
pub(super) const MOST_BATCHES: usize = 4096;
/// After this many starts have run out of steps, the rest of their batch is left untried.
pub(super) const OVERRUNS_PER_BATCH: usize = 2;
/// This many starts with the highest bounds are counted first, since the best of them rules out most others.
pub(super) const FAVORITES: usize = 8;
/// The most steps of one proof, for each row and column. Crossing a random grid takes about three.
pub(super) const PROOF_STEPS: u64 = 256;
/// The most splitters that a search remembers, which bounds its memory to some tens of megabytes.
pub(super) const MOST_REMEMBERED: usize = 1 << 20;
/// The splitters that a prover keeps room for between searches.
pub(super) const KEPT_ROOM: usize = 200;

// Bounds

/// Up to this many splitters for each start, bounding the remainders costs less than tracing them.
pub(super) const SPLITTERS_PER_START: u64 = 4;
/// The blocks whose splitters one task walks from, and the starts that one bounds.
pub(super) const BOUNDED_BLOCKS: usize = 1024;
pub(super) const BOUNDED_STARTS: usize = 512;
