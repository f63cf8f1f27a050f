//! The tuning constants of the engine. In unit tests, some are so low that small grids are cut as large ones are.
//!
//! A *visit* is one block, computed for one generation: about 15 ns with AVX-512.

// The worklist.

/// The blocks, or the links, that go through one stage before the next stage begins: one for each bit of a word.
pub(super) const BATCH: usize = 64;
/// The quiet generations after which a block turns drowsy. The rim takes a few to cross the apron of one that it woke.
/// Patience of 1 in both cases loses from 12% to 50% on the rule `sight`.
pub(super) const PATIENCE_AFTER_WAKING: u8 = 8;
pub(super) const PATIENCE_AFTER_CHANGE: u8 = 3;
/// The most generations that are skipped at once when the worklist is empty. Each takes a place in the list of gains.
pub(super) const IDLE_GENERATIONS: u64 = 64;

// Following links.

/// A *long view* is a cell and a direction in which it sees only floor within reach. Past so many for each cell of the
/// rotated grid, padding included, walking the lines costs more than rotating. A large random grid gets there below a
/// density of 0.73. Rotating at 0.84 loses 10%, and walking at 0.3 takes twice as long.
pub(super) const ROTATED_VIEWS: f64 = 0.04;
/// With fewer ends of links for each cell, walking is still the cheaper, if no link spans more than [`WALKED_SLOPE`]
/// block rows. A line that meets no seat may be any length, so this holds only in a monotone run, where it is walked
/// once. It gains 8% on `--pattern corridor`, and half a byte a cell.
pub(super) const WALKED_LINK_ENDS: f64 = ROTATED_VIEWS / ((WALKED_SLOPE + 1) * 16) as f64;
pub(super) const WALKED_SLOPE: usize = 2;
/// A grid with a shorter side than this would leave most of each rotated word empty.
pub(super) const ROTATED_SIDE: usize = 48;

// Time tiles.

/// What a pass on several threads costs, in visits: splitting and joining the worklist, and a fork for each doubling of
/// the threads.
pub(super) const PASS_VISITS: usize = if cfg!(test) { 0 } else { 300 };
pub(super) const FORK_VISITS: usize = if cfg!(test) { 1 } else { 100 };
/// The listed blocks that stay in a core's cache, with their neighbors. Cutting for the cache gains 17% on a grid 200
/// wide and 20% on part 1, where most blocks are at work at once.
pub(super) const CACHE_BLOCKS: usize = if cfg!(test) { 8 } else { 2048 };
/// What it costs to bring a block into the cache, in visits.
pub(super) const FETCH_VISITS: f64 = 1.0;
/// The fewest cuts on several threads; past this, each thread gets one. Two cuts for each thread gain 6% on two
/// threads, but lose a tenth of the predicted speedup on 16.
pub(super) const FEWEST_CUTS: usize = 4;
/// The most cuts that are made for the cache. Each task has a worker, and each worker its lists.
pub(super) const MOST_CUTS: usize = 256;
/// A time tile has at most [`LONGEST_TILE`] generations, or more while it stays within [`TILE_VISITS`].
pub(super) const LONGEST_TILE: usize = 64;
pub(super) const TILE_VISITS: usize = 1 << 15;
/// The visits after which work that is not cut goes back to the planner: about a tenth of a millisecond.
pub(super) const UNCUT_VISITS: usize = 1 << 13;

// Whole generations.

/// The words in a batch of rows, where the lines of sight are short. Four times as many lose 10%.
pub(super) const SCANNED_WORDS: usize = if cfg!(test) { 1 } else { 1 << 14 };
