//! The parts of a stretch of generations that threads compute without meeting (split tiling, after Frigo and
//! Strumpen's cache-oblivious stencils).
//!
//! A change travels at most `slope` bands in a generation. So the bands between two cuts can go ahead on their own, the
//! outer ones less far. A second pass fills the wedge that grows from each cut. No block is computed twice.
//!
//! ```text
//! generations   ...  \  wedge  /   \  wedge  /  ...
//!      ^              \       /     \       /
//!      |               \     /       \     /
//!      |     trapezoid  \___/trapezoid\___/  trapezoid
//!      +--> bands        cut           cut
//! ```
//!
//! A large one is computed in [`Slices`], one after the other, so that more of it stays in the cache.

use std::ops::Range;

/// The bands that are computed in each generation from `first` on.
#[derive(Clone, Copy)]
pub(crate) struct Trapezoid {
    first: u64,
    top: i64,
    bottom: i64,
    /// The bands by which both sides move inward in each generation. A wedge's is negative.
    slope: i64,
}

impl Trapezoid {
    /// A side this far out never comes near the grid.
    const FAR: i64 = 1 << 60;

    /// `bands`, in every generation.
    pub(super) fn upright(bands: Range<usize>) -> Self {
        Self { first: 0, top: bands.start as i64, bottom: bands.end as i64, slope: 0 }
    }

    /// Begins at `top` and ends before `bottom` in generation `first`. A side that is `None` lies outside the grid.
    pub fn shrinking(first: u64, top: Option<usize>, bottom: Option<usize>, slope: usize) -> Self {
        let (top, bottom) = (top.map_or(-Self::FAR, |top| top as i64), bottom.map_or(Self::FAR, |end| end as i64));
        Self { first, top, bottom, slope: slope as i64 }
    }

    /// A wedge that begins with `bands` in generation `first`.
    pub(super) fn growing(first: u64, bands: Range<usize>, slope: usize) -> Self {
        Self { first, top: bands.start as i64, bottom: bands.end as i64, slope: -(slope as i64) }
    }

    pub(super) fn is_upright(self) -> bool {
        self.slope == 0
    }

    /// Those of its bands in `generation` that lie `within` the range.
    #[inline(always)]
    pub fn bands(self, generation: u64, within: Range<usize>) -> Range<usize> {
        let inset = self.slope * (generation - self.first) as i64;
        let top = (self.top + inset).max(within.start as i64).min(within.end as i64);
        top as usize..(self.bottom - inset).min(within.end as i64).max(top) as usize
    }
}

/// Cuts any trapezoid into slices that move up by the slope in each generation (time skewing). A slice then depends only on
/// those above it, and in each generation it reads little that it did not read in the last.
#[derive(Clone, Copy)]
pub(super) struct Slices {
    pub bands: usize,
    pub slope: usize,
}

impl Slices {
    /// Those that cover `bands` in all of so many `generations`, from the top. Each gives its bands by the generations done.
    pub fn of(self, bands: Range<usize>, generations: u64) -> impl Iterator<Item = impl Fn(u64) -> Range<usize>> {
        let end = bands.end + (generations as usize - 1) * self.slope;
        (bands.start..end).step_by(self.bands).map(move |top| {
            move |done| {
                let moved = |band: usize| band.saturating_sub(done as usize * self.slope);
                moved(top)..moved(top.saturating_add(self.bands))
            }
        })
    }
}
