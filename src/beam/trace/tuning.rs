//! The tuning constants of `trace`. None of them changes a count.

/// Below this many tiles times starts, all the floods together take less time than waking the pool.
pub(super) const LITTLE_WORK: u64 = 1 << 18;
/// Each worker gets many batches of starts, since a start costs anything from one step to the whole grid.
pub(super) const START_BATCHES_PER_WORKER: usize = 256;
pub(super) const MOST_BATCH_STARTS: usize = 1024;

// The table of jumps

/// The starts that are walked to estimate the cost of all.
pub(super) const SAMPLES: usize = 16;
/// The table pays once the starts together would walk all the wires this many times.
pub(super) const WALKS_PER_TABLE: u64 = 24;
/// What each splitter adds to the cost of the table, in steps of a walk.
pub(super) const STEPS_PER_SPLITTER: u64 = 32;
/// The blocks whose splitters one task records.
pub(super) const BATCH_BLOCKS: usize = 512;
/// The tasks that each worker runs before their parts are appended to the table.
pub(super) const BATCHES_PER_WORKER: usize = 8;
