//! A run on part of a grid, whose outer bands are copies of bands that another process owns.

use std::ops::Range;

use fearless_simd::Fallback;

use super::kernel::{self, OWN, Plane};
use super::layout::Place;
use super::run::{BitsRun, context};
use super::sweep;
use super::trapezoid::Trapezoid;
use super::update::Update;
use super::worker::Context;
use crate::{Result, memory};

pub(crate) trait SharedAutomaton {
    /// Counts only `own_bands` from now on. No line of sight in the whole grid spans more than `slope` bands.
    fn share(&mut self, own_bands: Range<usize>, slope: usize);

    /// Computes only the bands of `limit` from now on. The others fall behind.
    fn restrict(&mut self, limit: Trapezoid);

    /// Brings the bands that fell behind up to date, given every block of theirs that has changed meanwhile. Then
    /// computes only the bands of `limit`, which is no wider than the limit before was at first.
    fn catch_up(&mut self, blocks: &mut dyn Iterator<Item = (Place, [Plane; 2])>, limit: Trapezoid) -> Result<()>;
}

impl<U: Update> SharedAutomaton for BitsRun<'_, U> {
    fn share(&mut self, own_bands: Range<usize>, slope: usize) {
        if !self.probe.counted_bands.is_empty() {
            self.probe.counted_bands = own_bands.clone();
        }
        (self.own_bands, self.slope) = (own_bands, Some(slope));
    }

    fn restrict(&mut self, limit: Trapezoid) {
        self.limit = limit;
    }

    fn catch_up(&mut self, blocks: &mut dyn Iterator<Item = (Place, [Plane; 2])>, limit: Trapezoid) -> Result<()> {
        self.hand_back()?;
        self.limit = limit;
        let (context, next) = (context!(self), self.newest + 1);
        let (parity, mut bands, worker) = (next as usize & 1, self.storage.all(), &mut self.workers[0]);
        for (place, planes) in blocks {
            let index = bands.block_index(place);
            for (parity, plane) in planes.iter().enumerate() {
                let old = &bands.occupied[index][parity];
                let changes: Plane = std::array::from_fn(|lane| (plane[lane] ^ old[lane]) & OWN);
                if changes != Plane::default() {
                    sweep::flip(bands.occupied, index, parity, kernel::load(Fallback::new(), &changes));
                    worker.announce(context.layout, &mut bands.links[index], place, &changes, parity)?;
                }
            }
            // It may have changed and changed back, so its neighbors are woken in any case.
            for band in place.band - 1..=place.band + 1 {
                for strip in place.strip - 1..=place.strip + 1 {
                    bands.flags[bands.flag_index(Place { band, strip })].due[parity] |= 1 << (strip % 64);
                }
            }
        }
        worker.finish_announcing(context, &mut bands, next)?;

        // A band that fell behind has work waiting under either parity. One that is never computed needs none of it.
        let computed = limit.bands(next, context.layout.shape.all_bands());
        for band in bands.range().filter(|band| !self.own_bands.contains(band)) {
            let (kept, indices) = (computed.contains(&band), bands.flag_indices(band));
            for flags in &mut bands.flags[indices] {
                let stale = std::mem::take(&mut flags.due[parity ^ 1]);
                flags.due[parity] = if kept { flags.due[parity] | stale } else { 0 };
            }
            if let Some(mailbox) = bands.mailboxes.get_mut(band) {
                let stale = std::mem::take(&mut mailbox[parity ^ 1]);
                memory::reserve(&mut mailbox[parity], stale.len())?;
                mailbox[parity].extend(stale);
                mailbox[parity].truncate(if kept { usize::MAX } else { 0 });
            }
        }
        bands.find_waiting(0);
        bands.find_waiting(1);
        Ok(())
    }
}
