//! One flood on all the ranks, in supersteps: each floods its band, and sends the beams that leave it to its neighbors.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::window::Window;
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::Spot;
use crate::beam::graph::core::search::Core;
use crate::beam::{Heading, Start, flood};
use crate::memory::List;
use crate::phase::phase;
use crate::progress::ProgressRef;

impl Window<'_> {
    /// Floods from the core, and returns it with the window's part of the base.
    pub(super) fn flood_base(&self, members: Vec<Spot>) -> Result<Core> {
        let (base, base_tiles) = {
            phase!("flood");
            let base = self.peers.agree(SharedBitmap::new(&self.board, ProgressRef::default()))?;
            self.flood(&base.words()[self.blocks(self.own.clone())], &[self.core_seed(&members)])?;
            // Nothing is lit in the halos yet, so this counts only the band.
            let own_tiles = self.peers.agree(base.count(&self.board))?;
            (base, self.peers.total(own_tiles))
        };
        phase!("halos");
        self.fill_halos(base.words())?;
        Ok(Core { members, base, base_tiles })
    }

    /// A beam of the band that lights the base.
    pub(super) fn core_seed(&self, members: &[Spot]) -> Start {
        let first_block = self.blocks(self.own.clone()).start;
        self.band().flat_side(Spot::new(members[0].block() - first_block, members[0].bit()))
    }

    /// Adds to `lit`, the words of the band, what all ranks' `seeds` light. A seed's row counts from its band's first.
    pub(super) fn flood(&self, lit: &[AtomicU64], seeds: &[Start]) -> Result<()> {
        let band = self.band();
        let mut leaving = flood::extend(&band, lit, seeds.iter().copied());
        loop {
            let [upward, downward] = self.peers.agree(leaving)?;
            let [from_above, from_below] = self.peers.exchange([&upward, &downward])?;
            let arrived = from_above.len() + from_below.len();
            if self.peers.total(arrived as u64) == 0 {
                return Ok(());
            }
            let entering = |row, heading| move |&col: &u32| Start { row, col: col as usize, heading };
            let at_top = from_above.iter().map(entering(0, Heading::South));
            let at_bottom = from_below.iter().map(entering(band.height - 1, Heading::North));
            leaving =
                if arrived == 0 { Ok(Default::default()) } else { flood::extend(&band, lit, at_top.chain(at_bottom)) };
        }
    }

    /// Copies into `lit`, the words of the window, what the neighbors have lit of its halos.
    fn fill_halos(&self, lit: &[AtomicU64]) -> Result<()> {
        let own = self.blocks(self.own.clone());
        // A side with no halo has no neighbor.
        let halo = |has_neighbor: bool| if has_neighbor { self.blocks(0..self.halo).len() } else { 0 };
        let copy = |words: &[AtomicU64]| {
            let mut plain = List::default();
            plain.extend(words.iter().map(|word| word.load(Relaxed))).map(|()| plain)
        };
        let top = self.peers.agree(copy(&lit[own.start..][..halo(own.start > 0)]))?;
        let bottom = self.peers.agree(copy(&lit[own.end - halo(own.end < lit.len())..own.end]))?;
        let [above, below] = self.peers.exchange([&top, &bottom])?;
        for (words, received) in [(&lit[..own.start], above), (&lit[own.end..], below)] {
            debug_assert_eq!(words.len(), received.len());
            words.iter().zip(received.iter()).for_each(|(word, &tiles)| word.store(tiles, Relaxed));
        }
        Ok(())
    }
}
