//! One flood on all the ranks, in rounds: each floods its own band, and hands the beams that leave it to its neighbors.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::window::Window;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::Spot;
use crate::beam::graph::core::search::{self as core, Core};
use crate::beam::{Heading, Start, flood};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{Result, memory};

impl Window<'_> {
    /// Floods from the core, and returns it with the window's part of the base.
    pub(super) fn flood_base(&self, members: Vec<Spot>) -> Result<Core> {
        let (base, base_tiles) = {
            phase!("flood");
            let base = self.peers.agree(SharedBitmap::new(&self.board, ProgressRef::default()))?;
            self.flood(&base.words()[self.blocks(self.own.clone())], self.core_seeds(&members)?)?;
            // The halos are still dark.
            let own_tiles = self.peers.agree(base.count(&self.board))?;
            (base, self.peers.total(own_tiles))
        };
        phase!("halos");
        self.fill_halos(base.words())?;
        Ok(Core { members, base, base_tiles })
    }

    /// Beams of the band that light the base.
    pub(super) fn core_seeds(&self, members: &[Spot]) -> Result<Vec<Start>> {
        let (band, first_block) = (self.band(), self.blocks(self.own.clone()).start);
        let member = Spot::new(members[0].block() - first_block, members[0].bit());
        let splitters = self.peers.agree(core::spread_seeds(&band, member, ProgressRef::default()))?;
        Ok(splitters.into_iter().map(|splitter| core::flat_side(&band, splitter)).collect())
    }

    /// Lights in `lit`, the words of the band, what every rank's `seeds` reach. They are beams of its band.
    pub(super) fn flood(&self, lit: &[AtomicU64], mut seeds: Vec<Start>) -> Result<()> {
        let mut outcome = Ok(());
        loop {
            let leaving = self.peers.agree(outcome.and_then(|()| self.flood_band(lit, &seeds)))?;
            let [from_above, from_below] = self.peers.exchange([&leaving[0], &leaving[1]])?;
            if self.peers.total((from_above.len() + from_below.len()) as u64) == 0 {
                return Ok(());
            }
            let entering = |row, heading| move |col: u32| Start { row, col: col as usize, heading };
            seeds.clear();
            outcome = memory::reserve(&mut seeds, from_above.len() + from_below.len()).map(|()| {
                seeds.extend(from_above.into_iter().map(entering(0, Heading::South)));
                seeds.extend(from_below.into_iter().map(entering(self.own.len() - 1, Heading::North)));
            });
        }
    }

    /// Returns the columns in which beams leave by the top, and by the bottom.
    fn flood_band(&self, lit: &[AtomicU64], seeds: &[Start]) -> Result<[Vec<u32>; 2]> {
        let mut leaving = [Vec::new(), Vec::new()];
        if !seeds.is_empty() {
            for beam in flood::extend(&self.band(), lit, seeds.iter().copied(), ProgressRef::default())? {
                memory::push(&mut leaving[usize::from(beam.heading == Heading::South)], beam.col as u32)?;
            }
        }
        Ok(leaving)
    }

    /// Copies into `lit`, the words of the window, what the neighbors have lit of its halos.
    fn fill_halos(&self, lit: &[AtomicU64]) -> Result<()> {
        let own = self.blocks(self.own.clone());
        // A side with no halo has no neighbor.
        let halo = |has_neighbor: bool| if has_neighbor { self.blocks(0..self.halo).len() } else { 0 };
        let copy = |words: &[AtomicU64]| {
            let mut plain = Vec::new();
            memory::reserve_exact(&mut plain, words.len())?;
            plain.extend(words.iter().map(|word| word.load(Relaxed)));
            Ok(plain)
        };
        let top = self.peers.agree(copy(&lit[own.start..][..halo(own.start > 0)]))?;
        let bottom = self.peers.agree(copy(&lit[own.end - halo(own.end < lit.len())..own.end]))?;
        let [above, below] = self.peers.exchange([&top, &bottom])?;
        for (words, received) in [(&lit[..own.start], above), (&lit[own.end..], below)] {
            debug_assert_eq!(words.len(), received.len());
            words.iter().zip(received).for_each(|(word, tiles)| word.store(tiles, Relaxed));
        }
        Ok(())
    }
}
