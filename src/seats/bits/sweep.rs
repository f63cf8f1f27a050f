//! The vector loop: one generation of a batch of blocks. It has no branch that depends on the seats, so the blocks'
//! cache misses overlap, and it leaves all the bookkeeping that follows from their changes to the worker.

use fearless_simd::{prelude::*, u32x16};

use super::bands::Bands;
use super::kernel::{self, BLOCK_COLS, BLOCK_ROWS, OWN, Plane, Window, dispatch};
use super::layout::{Layout, Place};
use super::update::{Inputs, Update};

/// The most blocks in a batch: one for each bit of a word.
pub(super) const BATCH: usize = 64;

/// What became of the blocks of a batch.
#[repr(C, align(64))]
pub(super) struct Outcomes {
    pub changes: [Plane; BATCH],
    /// Where in each block the changes lie. It is 0 if there are none.
    pub footprints: [u64; BATCH],
    /// A bit for each block in which a seat with a link may have changed.
    pub linked: u64,
    /// A bit for each block whose seats are all decided.
    pub decided: u64,
}

impl Default for Outcomes {
    fn default() -> Self {
        Self { changes: [[0; BLOCK_ROWS]; BATCH], footprints: [0; BATCH], linked: 0, decided: 0 }
    }
}

/// One generation of a run.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub layout: &'a Layout<'a>,
    pub tolerance: u8,
    pub parity: usize,
    /// If not, it only looks at what would change.
    pub commits: bool,
}

impl Sweep<'_> {
    /// Computes the blocks at `places`, whose links are [ready](Update::prepare).
    #[inline(never)]
    pub fn run<U: Update>(&self, bands: &mut Bands<U>, places: &[Place], out: &mut Outcomes) {
        debug_assert!(places.len() <= BATCH);
        dispatch!(self.layout.level, simd => self.compute(simd, bands, places, out));
    }

    #[inline(always)]
    fn compute<S: Simd, U: Update>(self, simd: S, bands: &mut Bands<U>, places: &[Place], out: &mut Outcomes) {
        let Self { layout, tolerance, parity, commits } = self;
        let (parity, pitch, first) = (parity & 1, bands.pitch, bands.first);
        let occupied = &mut *bands.occupied;
        let (seats, links) = (&layout.seats[first * pitch..][..occupied.len()], &bands.links[..occupied.len()]);
        let (mut linked, mut decided) = (0, 0);
        for (number, place) in places[..places.len().min(BATCH)].iter().enumerate() {
            let index = (place.band as usize - first) * pitch + place.strip as usize;
            let (above, below) = (index - pitch, index + pitch);
            let inputs = Inputs {
                tolerance,
                odd: parity == 1,
                seats: Window::load(simd, &seats[above], &seats[index], &seats[below]),
                before: Window::load(
                    simd,
                    &occupied[above][parity ^ 1],
                    &occupied[index][parity ^ 1],
                    &occupied[below][parity ^ 1],
                ),
                old: kernel::load(simd, &occupied[index][parity]),
            };
            let next = U::next(&inputs, &links[index]);
            let changes = (next ^ inputs.old) & OWN;
            if commits {
                flip(occupied, index, parity, changes);
            }
            kernel::store(changes, &mut out.changes[number]);
            out.footprints[number] = kernel::footprint(changes, U::REACH);
            linked |= u64::from(U::is_linked(&links[index], changes)) << number;
            decided |= u64::from(U::MONOTONE && kernel::is_empty((next ^ inputs.before.own) & OWN)) << number;
        }
        (out.linked, out.decided) = (linked, decided);
    }
}

/// Makes `changes` in a block, and in the halos of the blocks beside it.
#[inline(always)]
pub(super) fn flip<S: Simd>(occupied: &mut [[Plane; 2]], index: usize, parity: usize, changes: u32x16<S>) {
    #[inline(always)]
    fn toggle<S: Simd>(plane: &mut Plane, changes: u32x16<S>) {
        kernel::store(kernel::load(changes.simd, plane) ^ changes, plane);
    }
    toggle(&mut occupied[index - 1][parity], changes << BLOCK_COLS as u32);
    toggle(&mut occupied[index][parity], changes);
    toggle(&mut occupied[index + 1][parity], changes >> BLOCK_COLS as u32);
}
