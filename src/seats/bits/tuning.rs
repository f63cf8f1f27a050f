//! The tuning constants of the engine.

/// The blocks, or the links, that go through one stage before the next stage begins: one for each bit of a word.
pub(super) const BATCH: usize = 64;
pub(super) const PATIENCE_AFTER_WAKING: u8 = 8;
pub(super) const PATIENCE_AFTER_CHANGE: u8 = 3;
pub(super) const ROTATED_VIEWS: f64 = 0.04;
pub(super) const WALKED_SLOPE: usize = 2;
pub(super) const WALKED_LINK_ENDS: f64 = ROTATED_VIEWS / ((WALKED_SLOPE + 1) * 16) as f64;
pub(super) const ROTATED_SIDE: usize = 48;
pub(super) const FORK_VISITS: usize = if cfg!(test) { 1 } else { 400 };
pub(super) const CACHE_BLOCKS: usize = if cfg!(test) { 8 } else { 2048 };
pub(super) const TILE_VISITS: usize = 1 << 15;
pub(super) const UNCUT_VISITS: usize = 1 << 13;
pub(super) const MOST_CUTS: usize = 256;
pub(super) const SCANNED_WORDS: usize = if cfg!(test) { 1 } else { 1 << 14 };
pub(super) const FETCH_VISITS: f64 = 1.0;
pub(super) const CUTS_PER_THREAD: usize = 2;
