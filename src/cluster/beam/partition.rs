//! Which rows each rank owns and holds.

use std::ops::Range;

use super::tuning::{HALO_GROWTH, LEAST_DENSITY, OWN_PER_HALO, SHALLOWEST_HALO};

/// Bands of whole block rows, as even as can be. No halo reaches past the next band.
#[derive(Clone, Copy, Debug)]
pub(super) struct Partition {
    pub height: usize,
    ranks: usize,
    /// In rows, a multiple of 8.
    pub halo: usize,
}

impl Partition {
    /// The partition to try first, or `None` if there is one rank, or less than a block row for each.
    pub fn new(height: usize, ranks: usize) -> Option<Self> {
        let mut partition = Self { height, ranks, halo: 0 };
        let wanted = (partition.shortest_band() / OWN_PER_HALO).next_multiple_of(8).max(SHALLOWEST_HALO);
        partition.halo = wanted.min(partition.shortest_band());
        (ranks > 1 && partition.halo > 0).then_some(partition)
    }

    /// The same bands with a deeper halo, unless it is a whole band already.
    fn deepened(self) -> Option<Self> {
        let halo = (HALO_GROWTH * self.halo).min(self.shortest_band());
        (halo > self.halo).then_some(Self { halo, ..self })
    }

    /// The partitions to try in turn, for a grid with this share of mirrors and splitters. Light goes further the fewer
    /// they are, so halos that are sure to be too shallow are left out.
    pub fn tries(self, density: f64) -> impl Iterator<Item = Self> {
        let is_too_shallow = move |partition: &Self| {
            partition.halo as f64 * density < SHALLOWEST_HALO as f64 * LEAST_DENSITY && partition.deepened().is_some()
        };
        std::iter::successors(Some(self), |partition| partition.deepened()).skip_while(is_too_shallow)
    }

    /// The rank's band. The last also has the rows of a block row that is cut short.
    pub fn own(self, rank: usize) -> Range<usize> {
        let border =
            |rank: usize| if rank == self.ranks { self.height } else { self.height / 8 * rank / self.ranks * 8 };
        border(rank)..border(rank + 1)
    }

    /// The rank's band and its halos.
    pub fn held(self, rank: usize) -> Range<usize> {
        let own = self.own(rank);
        own.start.saturating_sub(self.halo)..self.height.min(own.end + self.halo)
    }

    fn shortest_band(self) -> usize {
        self.height / 8 / self.ranks * 8
    }
}
