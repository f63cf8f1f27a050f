//! How the block rows of the whole grid, numbered from 0, are shared among the ranks.

use std::ops::Range;

use crate::seats::bits::block::BLOCK_HEIGHT;

/// Two ranks compute each halo, so it gets only one block row for so many of a band's, within the two limits below.
const OWN_PER_HALO: usize = 16;
/// Enough for a few generations between exchanges, however small a rank's band.
const SHALLOWEST_HALO: usize = 4;
/// Past this, an exchange costs next to nothing beside the work before it.
const DEEPEST_HALO: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Partition {
    pub height: usize,
    pub ranks: usize,
    /// The most block rows that a line of sight spans.
    pub slope: usize,
}

impl Partition {
    pub fn block_rows(self) -> usize {
        self.height.div_ceil(BLOCK_HEIGHT)
    }

    /// The block rows that a rank owns. On a small grid some ranks have none.
    pub fn own(self, rank: usize) -> Range<usize> {
        (self.block_rows() * rank).div_ceil(self.ranks)..(self.block_rows() * (rank + 1)).div_ceil(self.ranks)
    }

    /// The block rows of a halo. It is deeper than any line of sight is long.
    pub fn halo(self) -> usize {
        (self.block_rows() / self.ranks / OWN_PER_HALO).clamp(SHALLOWEST_HALO, DEEPEST_HALO).max(2 * self.slope)
    }

    /// A rank's band and its halos. This is never empty.
    pub fn held(self, rank: usize) -> Range<usize> {
        let own = self.own(rank);
        own.start.saturating_sub(self.halo())..self.block_rows().min(own.end + self.halo())
    }

    /// The block rows of `owner` that lie in the halos of `holder`.
    pub fn copied(self, owner: usize, holder: usize) -> Range<usize> {
        let (own, held) = (self.own(owner), self.held(holder));
        if owner == holder { 0..0 } else { own.start.max(held.start)..own.end.min(held.end) }
    }
}
