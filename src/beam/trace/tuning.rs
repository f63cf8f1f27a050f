//! The tuning constants of `trace`. None of them changes a count.

/// Below this many tiles times starts, all the floods together take less time than waking the pool.
pub(super) const LITTLE_WORK: u64 = 1 << 18;
/// The starts whose cost stands for that of all.
pub(super) const SAMPLES: usize = 16;
/// Walking must be likely to cover all the wires this many times before a table of jumps repays its making.
pub(super) const WALKS_PER_TABLE: u64 = 24;
/// The blocks whose splitters one task enters in that table, and the tasks for each worker that are joined at a time.
pub(super) const BATCH_BLOCKS: usize = 512;
pub(super) const BATCHES_PER_WORKER: usize = 8;
