//! The tuning constants of walking on one thread. None of them changes a count.
//!
//! Work is reckoned in *steps*: a beam's way through one block, as far as the next optic.

/// The steps between two checks for cancellation: a few milliseconds.
pub(super) const STEPS_PER_CHECK: u64 = 1 << 18;
/// The steps of a start's first wire that its budget is not charged for, beyond those that it takes to cross the grid.
pub(super) const FREE_STEPS: u64 = 1 << 13;
/// How many splitters of other cores' bases a start may light before it is left to their rounds. It is not 0, since
/// two bases can share a small dead end.
pub(super) const MOST_RIVAL_SPLITTERS: u32 = 16;

// The visited set

/// The blocks in a page. Smaller pages make the table larger, and larger ones take longer to clear.
pub(super) const PAGE: usize = 8;
/// Enough pages for most starts, so that the set seldom grows.
pub(super) const FIRST_PAGES: usize = 256;

// A single start

/// A flood on all threads costs about one step for this many blocks, before it has lit anything.
pub(crate) const BLOCKS_PER_STEP: u64 = 16;
/// Fewer steps than this are never worth such a flood.
pub(crate) const FEW_STEPS: u64 = 256;
