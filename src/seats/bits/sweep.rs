//! The vector loop: one generation of a batch of blocks. It has hardly a branch that depends on the seats, so the blocks'
//! cache misses overlap, and it leaves all the bookkeeping that follows from their changes to the worker.

use fearless_simd::{prelude::*, u32x16, u64x8};

use super::bands::Bands;
use super::kernel::{self, BLOCK_COLS, BLOCK_ROWS, OWN, Plane};
use super::layout::{Layout, Place};
use super::update::{Inputs, Update};
use super::window::Window;
use crate::prefetch::prefetch;
use crate::simd::dispatch;

/// The most blocks in a batch: one for each bit of a word.
pub(super) const BATCH: usize = 64;
/// How many blocks ahead memory is prefetched.
const AHEAD: usize = 2;

/// What became of the blocks of a batch.
#[repr(C, align(64))]
pub(super) struct Outcomes {
    pub changes: [Plane; BATCH],
    /// Where in each block the changes lie. It is 0 if there are none.
    pub footprints: [u64; BATCH],
    /// For each block, the place in [`Bands::flags`] of the block up and to the left of it.
    pub corners: [u64; BATCH],
    /// The flags of the [affected](kernel::affected) blocks in that word, in the one below it and in the next below.
    pub affected: [[u64; BATCH]; 3],
    /// For each of those three, a bit for each block that affects any, in that word or the one after.
    pub affecting: [u64; 3],
    /// A bit for each block whose neighbors' flags run over into the word after.
    pub straddling: u64,
    /// A bit for each block in which a seat with a link may have changed.
    pub linked: u64,
    /// A bit for each block whose seats are all decided.
    pub decided: u64,
    /// The blocks in the batch.
    pub count: usize,
}

impl Default for Outcomes {
    fn default() -> Self {
        Self {
            changes: [[0; BLOCK_ROWS]; BATCH],
            footprints: [0; BATCH],
            affected: [[0; BATCH]; 3],
            affecting: [0; 3],
            corners: [0; BATCH],
            straddling: 0,
            linked: 0,
            decided: 0,
            count: 0,
        }
    }
}

impl Outcomes {
    /// A bit for each block that changed.
    pub fn changed(&self) -> u64 {
        self.affecting[1]
    }

    /// Whether many blocks in a row seem to share a word of flags, as they do while the whole grid is at work.
    pub fn has_long_runs(&self) -> bool {
        let [early, middle, late] = [1, 2, 3].map(|quarter| self.corners[quarter * BATCH / 4]);
        self.count == BATCH && (early == middle || middle == late)
    }

    /// `places` begins with the batch's `count` blocks, and has a multiple of eight.
    #[inline(always)]
    fn find_affected<S: Simd, U: Update>(&mut self, simd: S, bands: &Bands<U>, places: &[Place], count: usize) {
        let (mut affecting, mut straddling, places) = ([0; 3], 0, places.as_chunks::<8>().0);
        for group in 0..count.div_ceil(8).min(BATCH / 8) {
            let places = u64x8::from_fn(
                simd,
                #[inline(always)]
                |lane| u64::from(places[group][lane].band) | u64::from(places[group][lane].strip) << 32,
            );
            let (band, strip) = ((places & 0xFFFF_FFFF) - (bands.first as u64 + 1), (places >> 32) - 1);
            ((band << bands.flag_shift) + (strip >> 6)).store_array(&mut self.corners.as_chunks_mut().0[group]);
            let bit = strip & 63;
            straddling |= (bit.simd_gt(61).to_bitmask() & 0xFF) << (8 * group);
            let affected =
                kernel::affected(u64x8::load_array_ref(simd, &self.footprints.as_chunks().0[group]), U::REACH);
            for row in 0..3 {
                (affected[row] << bit).store_array(&mut self.affected[row].as_chunks_mut().0[group]);
                affecting[row] |= (!affected[row].simd_eq(0).to_bitmask() & 0xFF) << (8 * group);
            }
        }
        let all = u64::MAX >> (BATCH - count);
        self.affecting = [affecting[0] & all, affecting[1] & all, affecting[2] & all];
        (self.straddling, self.count) = (straddling & self.changed(), count);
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
    /// Computes the first `count` blocks of `places`, whose links are [prepared](Update::prepare). The others pad it to
    /// a multiple of eight.
    ///
    /// If these are all the blocks that are due, it may go on for up to `most` generations: as long as their changes
    /// concern no other block. It returns how many it computed, and leaves the outcomes of the last.
    #[inline(never)]
    pub fn run<U: Update>(
        &self,
        bands: &mut Bands<U>,
        places: &[Place],
        count: usize,
        most: u64,
        out: &mut Outcomes,
    ) -> u64 {
        debug_assert!((1..=BATCH).contains(&count));
        dispatch!(self.layout.level, simd => {
            let (mut sweep, mut done) = (*self, 1);
            loop {
                // The even and the odd generations of a monotone run have little in common, so each gets its own loop.
                let footprint = match (const { U::MONOTONE }, sweep.parity) {
                    (true, 0) => Sweep { parity: 0, ..sweep }.compute(simd, bands, &places[..count], out),
                    (true, _) => Sweep { parity: 1, ..sweep }.compute(simd, bands, &places[..count], out),
                    (false, _) => sweep.compute(simd, bands, &places[..count], out),
                };
                if done == most || footprint == 0 || footprint & kernel::outer_bits(U::REACH) | out.linked != 0 {
                    break;
                }
                (sweep.parity, done) = (sweep.parity ^ 1, done + 1);
            }
            out.find_affected(simd, bands, places, count);
            done
        })
    }

    /// Returns the union of the footprints.
    #[inline(always)]
    fn compute<S: Simd, U: Update>(self, simd: S, bands: &mut Bands<U>, places: &[Place], out: &mut Outcomes) -> u64 {
        let Self { layout, tolerance, parity, commits } = self;
        let (parity, pitch, first) = (parity & 1, bands.pitch, bands.first);
        let occupied = &mut *bands.occupied;
        let (seats, links) = (&layout.seats[first * pitch..][..occupied.len()], &bands.links[..occupied.len()]);
        // A block's surroundings run from the one above it to the one below. With these checks made here, the compiler
        // needs only one for each block.
        assert!((2..1 << 32).contains(&pitch) && 2 * pitch < occupied.len());
        let (above, index, below) = (0, pitch, 2 * pitch);
        let (span, starts) = (below + 1, occupied.len() - below);

        let start_of =
            |place: &Place| (place.band as usize * pitch + place.strip as usize).wrapping_sub((first + 1) * pitch);
        let (mut linked, mut decided, mut union) = (0, 0, 0);
        for (number, place) in places[..places.len().min(BATCH)].iter().enumerate() {
            let start = start_of(place);
            assert!(start < starts);
            if U::HAS_LINKS
                && let Some(ahead) = places.get(number + AHEAD)
            {
                // The rest of what it reads, a block above or to the left has mostly just had.
                let start = start_of(ahead);
                prefetch(seats, start + below);
                prefetch(occupied.as_flattened(), 2 * (start + below) + (parity ^ 1));
                prefetch(occupied.as_flattened(), 2 * (start + index + 1) + parity);
                U::prefetch_for_next(&links[start + index]);
            }
            let (seats, occupied) = (&seats[start..][..span], &mut occupied[start..][..span]);
            let links = &links[start..][..span][index];
            let inputs = Inputs {
                tolerance,
                odd: parity == 1,
                seats: Window { above: &seats[above], own: &seats[index], below: &seats[below] },
                before: Window {
                    above: &occupied[above][parity ^ 1],
                    own: &occupied[index][parity ^ 1],
                    below: &occupied[below][parity ^ 1],
                },
                old: &occupied[index][parity],
            };
            let next = U::next(simd, &inputs, links);
            let changes = (next ^ kernel::load(simd, inputs.old)) & OWN;
            let undecided = (next ^ kernel::load(simd, inputs.before.own)) & OWN;
            if commits {
                flip(occupied, index, parity, changes);
            }
            kernel::store(changes, &mut out.changes[number]);
            let footprint = kernel::footprint(changes, U::REACH);
            (out.footprints[number], union) = (footprint, union | footprint);
            linked |= u64::from(U::is_linked(links, changes)) << number;
            decided |= u64::from(U::MONOTONE && kernel::is_empty(undecided)) << number;
        }
        (out.linked, out.decided) = (linked, decided);
        union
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
