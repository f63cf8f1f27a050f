//! The tasks of a time tile, which threads compute with no barrier between generations.
//!
//! A change travels at most `slope` block rows in a generation. So the block rows between two cuts can go ahead on
//! their own, the outer ones less far. A second pass fills the wedge that grows from each cut. No block is computed
//! twice.
//!
//! ```text
//! generations   ...  \  wedge  /   \  wedge  /  ...
//!      ^              \       /     \       /
//!      |               \     /       \     /
//!      |     trapezoid  \___/trapezoid\___/  trapezoid
//!      +--> block rows   cut           cut
//! ```

use std::ops::Range;

/// The block rows that are computed in each generation from `first` on.
#[derive(Clone, Copy)]
pub(crate) struct Trapezoid {
    first: u64,
    top: i64,
    bottom: i64,
    /// The block rows by which both sides move inward in each generation. A wedge's is negative.
    slope: i64,
}

impl Trapezoid {
    /// A side this far out never comes near the grid.
    const FAR: i64 = 1 << 60;

    /// Every block row, in every generation.
    pub const UNBOUNDED: Self = Self { first: 0, top: -Self::FAR, bottom: Self::FAR, slope: 0 };

    /// Begins at `top` and ends before `bottom` in generation `first`. A side that is `None` lies outside the grid.
    pub fn shrinking(first: u64, top: Option<usize>, bottom: Option<usize>, slope: usize) -> Self {
        let (top, bottom) = (top.map_or(-Self::FAR, |top| top as i64), bottom.map_or(Self::FAR, |end| end as i64));
        Self { first, top, bottom, slope: slope as i64 }
    }

    /// A wedge that begins with `block_rows` in generation `first`.
    pub fn growing(first: u64, block_rows: Range<usize>, slope: usize) -> Self {
        Self { first, top: block_rows.start as i64, bottom: block_rows.end as i64, slope: -(slope as i64) }
    }

    pub fn grows(self) -> bool {
        self.slope < 0
    }

    /// Those of its block rows in `generation` that lie `within` the range.
    #[inline(always)]
    pub fn block_rows(self, generation: u64, within: Range<usize>) -> Range<usize> {
        let inset = self.slope * (generation - self.first) as i64;
        let top = (self.top + inset).max(within.start as i64).min(within.end as i64);
        top as usize..(self.bottom - inset).min(within.end as i64).max(top) as usize
    }
}
