//! The tuning constants of the engine. In unit tests, some are so low that small grids are cut as large ones are.

/// Several, so that they can be grouped by load as the work moves.
pub(super) const STRIPES_PER_THREAD: usize = 4;
/// Each border between stripes costs messages, so threads beyond so many get no more stripes.
pub(super) const MOST_THREADS: usize = 128;
/// The most seats in a stripe, where rows allow it. Work can be cancelled between stripes.
pub(super) const STRIPE_SEATS: usize = if cfg!(test) { 1 << 11 } else { 1 << 22 };
/// The fewest listed seats that repay handing them to another thread.
pub(super) const TASK_SEATS: usize = if cfg!(test) { 4 } else { 128 };
/// The seats that are looked at between two reports of progress: about a millisecond's work.
pub(super) const REPORT_SEATS: usize = 1 << 16;
/// How many changed seats ahead the table is prefetched.
pub(super) const AHEAD: usize = 6;
/// The changed seats whose neighbors are considered together. With those neighbors, they just fit 256 places.
pub(super) const BATCH: usize = 28;
