//! Sweeping a sector: turning its blocks and beams into [rows](super::rows), and back once few beams are left.
//!
//! It goes by *slabs* of rows, each of which is swept only while it holds enough beams.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::prelude::*;

use super::rows::{
    Beams, LIT, Row, STOPS_SIDEWAYS, STOPS_VERTICAL, VARIANT, all_beams, nonzero_lanes, sweep_both_ways, take, vector,
};
use super::sector::{self, COLS, Sector, WIDTH};
use super::transpose::{blocks_to_rows, rows_to_blocks};
use super::tuning::{PREFETCHED_BLOCK_ROWS, SLAB_ROWS, SLABS, Thresholds};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::start::{Heading, Start};
use crate::beam::walk::Beam;
use crate::memory::Buffer;
use crate::prefetch::prefetch;
use crate::simd::dispatch;
use crate::tiles::ones;

#[derive(Clone, Copy, Default)]
struct Slab {
    /// Its rows hold the board's tiles.
    is_loaded: bool,
    /// About how many beams it holds.
    beams: usize,
}

/// A sector's rows, with an extra one above and below to collect the beams that leave. Between runs they hold no beam.
#[derive(Default)]
pub(super) struct Sweeper {
    rows: Buffer<Row>,
}

impl Sweeper {
    /// Sweeps for as long as that pays. Afterwards `beams` holds those that are left to walk.
    pub fn run(
        &mut self,
        board: &Board,
        lit: &[AtomicU64],
        sector: Sector,
        thresholds: Thresholds,
        beams: &mut Vec<Beam>,
        leaving: &mut [Vec<Beam>; 4],
    ) -> Result<()> {
        let height = 8 * sector.block_rows;
        if self.rows.len() < height + 2 {
            self.rows = Buffer::dense(height + 2)?;
        }
        let mut run = Run { board, lit, sector, rows: &mut self.rows[..height + 2], slabs: [Slab::default(); SLABS] };
        beams.retain(|&beam| !run.put(sector::to_start(beam)));
        run.sweep_busy_slabs(thresholds);
        run.finish(beams, leaving);
        Ok(())
    }
}

struct Run<'a> {
    board: &'a Board<'a>,
    lit: &'a [AtomicU64],
    sector: Sector,
    rows: &'a mut [Row],
    slabs: [Slab; SLABS],
}

impl Run<'_> {
    /// Takes a beam, unless it is about to leave the sector.
    #[inline(always)]
    fn put(&mut self, Start { row, col, heading }: Start) -> bool {
        let inside = row < 8 * self.sector.block_rows && col < COLS;
        if inside {
            let bit = if heading == Heading::West { 63 - col % 64 } else { col % 64 };
            self.rows[row + 1].entering[heading as usize][col / 64] |= 1 << bit;
            self.slabs[row / SLAB_ROWS].beams += 1;
        }
        inside
    }

    /// A slab's places in `rows`.
    #[inline(always)]
    fn places(&self, slab: usize) -> Range<usize> {
        slab * SLAB_ROWS + 1..((slab + 1) * SLAB_ROWS + 1).min(self.rows.len() - 1)
    }

    fn sweep_busy_slabs(&mut self, Thresholds { to_keep_sweeping, to_begin }: Thresholds) {
        let level = self.board.level;
        let slabs = (8 * self.sector.block_rows).div_ceil(SLAB_ROWS);
        let is_busy = |slab: &Slab| slab.beams >= if slab.is_loaded { to_keep_sweeping } else { to_begin };
        // The busiest slab goes first, so that the others gather beams meanwhile.
        while let Some(slab) =
            (0..slabs).filter(|&slab| is_busy(&self.slabs[slab])).max_by_key(|&slab| self.slabs[slab].beams)
        {
            let places = self.places(slab);
            if !std::mem::replace(&mut self.slabs[slab].is_loaded, true) {
                dispatch!(level, simd => self.load(simd, places.clone()));
            }
            let rows = &mut self.rows[places.start - 1..places.end + 1];
            let Beams { above, within, below } = dispatch!(level, simd => sweep_both_ways(simd, rows));
            self.slabs[slab].beams = within;
            for (neighbor, beams) in [(slab.wrapping_sub(1), above), (slab + 1, below)] {
                if neighbor < slabs {
                    self.slabs[neighbor].beams += beams;
                }
            }
        }
    }

    /// The board's blocks of the block row whose first row is at `place`.
    #[inline(always)]
    fn block_row(&self, place: usize) -> Range<usize> {
        let first = self.sector.corner + place / 8 * self.board.stride;
        first..first + self.sector.width
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, places: Range<usize>) {
        let mut planes = [[0; WIDTH]; 4];
        for place in places.step_by(8) {
            let block_row = self.block_row(place);
            // A sector's part of a block row is too short for the hardware prefetcher.
            let next = block_row.start + PREFETCHED_BLOCK_ROWS * self.board.stride;
            (0..WIDTH).step_by(2).for_each(|block| prefetch(self.board.blocks, next + block));
            (0..WIDTH).step_by(8).for_each(|block| prefetch(self.lit, next + block));
            for (index, block) in self.board.blocks[block_row.clone()].iter().take(WIDTH).enumerate() {
                planes[STOPS_VERTICAL][index] = block.stops[0];
                planes[STOPS_SIDEWAYS][index] = block.stops[1];
                planes[VARIANT][index] = block.variant;
            }
            for (copy, word) in planes[LIT].iter_mut().zip(&self.lit[block_row]) {
                *copy = word.load(Relaxed);
            }
            for (plane, blocks) in planes.iter().enumerate() {
                for (row, lanes) in self.rows[place..place + 8].iter_mut().zip(blocks_to_rows(simd, blocks)) {
                    row.planes[plane] = lanes;
                }
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, places: Range<usize>) {
        for place in places.step_by(8) {
            let mut rows = [[0; 8]; 8];
            for (lanes, row) in rows.iter_mut().zip(&self.rows[place..place + 8]) {
                let walls = (vector(simd, &row.planes[STOPS_VERTICAL]) ^ vector(simd, &row.planes[STOPS_SIDEWAYS]))
                    & vector(simd, &row.planes[VARIANT]);
                *lanes = (vector(simd, &row.planes[LIT]) & !walls).to_array();
            }
            let blocks = rows_to_blocks(simd, &rows);
            for (word, &tiles) in self.lit[self.block_row(place)].iter().zip(blocks.as_flattened()) {
                word.store(tiles, Relaxed);
            }
        }
    }

    /// Writes the lit tiles back, and turns the bits of all the beams into lists again.
    fn finish(&mut self, beams: &mut Vec<Beam>, leaving: &mut [Vec<Beam>; 4]) {
        for (slab, Slab { is_loaded, beams: count }) in self.slabs.into_iter().enumerate() {
            let places = self.places(slab);
            if is_loaded {
                dispatch!(self.board.level, simd => self.store(simd, places.clone()));
                let (mut east, mut west) = (0, 0);
                for (bit, row) in self.rows[places.clone()].iter_mut().enumerate() {
                    let flags = take(&mut row.left_lane);
                    (east, west) = (east | (flags[7] & 1) << bit, west | (flags[0] >> 1) << bit);
                }
                for (rows, heading) in [(east, Heading::East), (west, Heading::West)] {
                    let crossings = ones(rows).map(|bit| sector::crossing(slab * SLAB_ROWS + bit, 0, heading));
                    leaving[heading as usize].extend(crossings);
                }
            }
            if count > 0 {
                dispatch!(self.board.level, simd => take_beams(simd, &mut self.rows[places], slab * SLAB_ROWS, beams));
            }
        }
        for (place, heading) in [(0, Heading::North), (self.rows.len() - 1, Heading::South)] {
            let lanes = take(&mut self.rows[place].entering[heading as usize]);
            for (lane, bits) in lanes.into_iter().enumerate() {
                leaving[heading as usize].extend(ones(bits).map(|bit| sector::crossing(0, 64 * lane + bit, heading)));
            }
        }
    }
}

/// Moves the beams of a slab, whose first row is `top`, to a list.
#[inline(always)]
fn take_beams<S: Simd>(simd: S, rows: &mut [Row], top: usize, beams: &mut Vec<Beam>) {
    let mut rows_with_beams = 0;
    for (index, row) in rows.iter().enumerate() {
        rows_with_beams |= u64::from(!all_beams(simd, row).simd_eq(0).all_true()) << index;
    }
    for index in ones(rows_with_beams) {
        let entering = &mut rows[index].entering;
        let mut lanes_with_beams = 0;
        for (heading, lanes) in entering.iter().enumerate() {
            lanes_with_beams |= nonzero_lanes(simd, lanes) << (8 * heading);
        }
        for place in ones(lanes_with_beams) {
            let (heading, lane) = (Heading::from_index(place / 8), place % 8);
            let mirror = if heading == Heading::West { 63 } else { 0 };
            for bit in ones(std::mem::take(&mut entering[heading as usize][lane])) {
                beams.push(sector::to_beam(Start { row: top + index, col: 64 * lane + (bit ^ mirror), heading }));
            }
        }
    }
}
