//! One generation of some rows, 64 cells to a word.
//!
//! What a cell sees in a direction follows from the next cell that way: that cell if it is a seat, and otherwise
//! what that cell sees. So one pass down the rows finds what every cell sees above, and one pass up what it sees below.

use std::ops::Range;

use fearless_simd::{prelude::*, u64x8};

use super::words::{Words, firsts};
use crate::memory::{self, Buffer};
use crate::seats::automaton::{Origin, Setup};
use crate::seats::bits::block::BLOCK_HEIGHT;
use crate::seats::bits::kernel::neighbors::{NeighborCount, add};
use crate::seats::bits::sight::survey;
use crate::seats::bits::tuning::SCANNED_WORDS;
use crate::seats::rules::{Rule, Run};
use crate::simd::dispatch;
use crate::{Result, parallel};

/// The rule of a run, applied to batches of rows that do not depend on each other.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub setup: Setup<'a>,
    /// The most block rows that a line of sight spans.
    pub slope: usize,
    tolerance: u8,
    /// All ones if floor stops a line of sight as a seat does.
    opaque: u64,
    /// The words in a row.
    pub stride: usize,
}

/// One worker's room for a batch.
pub(super) struct Scratch {
    /// For each cell, the occupied seats that it sees above, as the two planes of a binary number.
    above: [Buffer<u64>; 2],
    /// The same below, for one row.
    below: [Buffer<u64>; 2],
    /// For each boundary between a row's words, the lowest bit if the first seat to its left is occupied, and the
    /// highest if the first to its right is.
    beside: [Buffer<u64>; 2],
    lines: Carried,
    next: Buffer<u64>,
}

/// For each of the three directions up or down, the lines that leave a row with an occupied seat behind them.
struct Carried {
    /// Two sets, for the rows by turns. Each row has a word of zeros on either side.
    sets: [[Buffer<u64>; 3]; 2],
    turn: bool,
}

/// Generation 0 as the grid gives it, and whether it is crowded. The search stops at the first crowded seat.
pub(crate) fn origin(setup: Setup<'_>, run: Run) -> Result<Origin<'_>> {
    if setup.grid.starts_empty() {
        return Ok(Origin::EMPTY);
    }
    let slope = if run.rule == Rule::Sight { survey::slope(setup, false)? } else { 1 };
    let (scan, occupied) = (Scan::new(setup, run, slope), setup.grid.occupied_words());
    memory::ensure(scan.scratch_bytes() as u64, &"surveying the occupied seats", memory::MORE_MEMORY)?;
    let is_crowded = scan.any_next(occupied, occupied, |next, before| before & !next != 0)?;
    Ok(Origin::new(occupied, is_crowded, slope))
}

impl<'a> Scan<'a> {
    pub fn new(setup: Setup<'a>, run: Run, slope: usize) -> Self {
        let opaque = if run.rule == Rule::Sight { 0 } else { !0 };
        Self { setup, slope, tolerance: run.tolerance, opaque, stride: setup.grid.seat_row(0).len() }
    }

    /// The most rows that a line of sight can span. A pass begins that far outside its batch.
    fn margin(self) -> usize {
        if self.opaque == 0 { (self.slope + 1) * BLOCK_HEIGHT } else { 1 }
    }

    pub(super) fn batch_rows(self) -> usize {
        (SCANNED_WORDS / self.stride).max(4 * self.margin()).min(self.setup.grid.height())
    }

    /// The most that the workers' scratch space takes.
    pub(super) fn scratch_bytes(self) -> usize {
        let workers = self.setup.threads.min(self.setup.grid.height().div_ceil(self.batch_rows()));
        workers * (3 * self.batch_rows() + 10) * self.stride * size_of::<u64>()
    }

    pub(super) fn scratch(self) -> Result<Scratch> {
        let (batch, row) = (|| Buffer::dense(self.batch_rows() * self.stride), || Buffer::dense(self.stride));
        let padded = || Buffer::dense(self.stride + 2);
        let lines =
            Carried { sets: [[padded()?, padded()?, padded()?], [padded()?, padded()?, padded()?]], turn: false };
        Ok(Scratch {
            above: [batch()?, batch()?],
            below: [row()?, row()?],
            beside: [padded()?, padded()?],
            lines,
            next: batch()?,
        })
    }

    /// Whether `holds` for any word of the generation after `before`, and the word in the same place of `other`.
    pub(super) fn any_next(
        self,
        before: &[u64],
        other: &[u64],
        holds: impl Fn(u64, u64) -> bool + Sync,
    ) -> Result<bool> {
        let (rows, found) = (self.batch_rows(), std::sync::OnceLock::new());
        let batches = other.chunks(rows * self.stride).take_while(|_| found.get().is_none());
        parallel::for_each_with(
            self.setup.threads,
            batches,
            || self.scratch(),
            |scratch, number, other| {
                let next = self.next(before, number * rows, scratch)?;
                if next.iter().zip(other).any(|(&next, &other)| holds(next, other)) {
                    found.get_or_init(|| ());
                }
                Ok(())
            },
        )?;
        Ok(found.get().is_some())
    }

    /// The generation after `before`, in the batch that begins with the row `top`.
    pub(super) fn next<'s>(self, before: &[u64], top: usize, scratch: &'s mut Scratch) -> Result<&'s [u64]> {
        let rows = top..self.setup.grid.height().min(top + self.batch_rows());
        if self.stride < 8 {
            self.scan(0u64, before, rows.clone(), scratch)?;
        } else {
            dispatch!(self.setup.level, simd => self.scan(u64x8::splat(simd, 0), before, rows.clone(), scratch))?;
        }
        Ok(&scratch.next[..rows.len() * self.stride])
    }

    /// Works on as many words at a time as `like` has.
    #[inline(always)]
    fn scan(self, like: impl Words, before: &[u64], rows: Range<usize>, scratch: &mut Scratch) -> Result<()> {
        let (Setup { grid, progress, .. }, stride, opaque) = (self.setup, self.stride, like.repeat(self.opaque));
        let Scratch { above: [ones, twos], below: [below_ones, below_twos], beside, lines, next } = scratch;
        let cells = |row: usize| Row { seats: grid.seat_row(row), occupied: &before[row * stride..][..stride] };

        lines.clear();
        for row in rows.start.saturating_sub(self.margin())..rows.end {
            // What the margin writes is overwritten by the batch's first row.
            let first = row.saturating_sub(rows.start) * stride;
            lines.cross(cells(row), opaque, &mut ones[first..], &mut twos[first..]);
            progress.check()?;
        }
        lines.clear();
        for row in (rows.start..grid.height().min(rows.end + self.margin())).rev() {
            lines.cross(cells(row), opaque, below_ones, below_twos);
            if row < rows.end {
                let first = (row - rows.start) * stride;
                let sums = [&ones[first..], &twos[first..], below_ones, below_twos];
                cells(row).look_beside(opaque, self.opaque != 0, beside);
                self.apply_rule(cells(row), opaque, sums, [&beside[0], &beside[1]], &mut next[first..]);
            }
            progress.check()?;
        }
        Ok(())
    }

    /// Adds the neighbors along a row to the `sums` of those above and below, and writes the row's `next` generation.
    #[inline(always)]
    fn apply_rule<W: Words>(self, row: Row, opaque: W, sums: [&[u64]; 4], beside: [&[u64]; 2], next: &mut [u64]) {
        for first in firsts::<W>(row.seats.len()) {
            let (seats, occupied) = (opaque.load(row.seats, first), opaque.load(row.occupied, first));
            let floor = !(seats | opaque);
            // Looking left, the carry of an addition crosses the floor to the next seat. Looking right, six shifts each
            // double the distance covered.
            let left = floor.plus(occupied << 1 | opaque.load(beside[0], first)) ^ floor;
            let (mut right, mut clear) = (occupied >> 1 | opaque.load(beside[1], first + 1), floor >> 1);
            for doubling in 0..6 {
                (right, clear) = (right | clear & right >> (1 << doubling), clear & clear >> (1 << doubling));
            }
            let ones = [opaque.load(sums[0], first), opaque.load(sums[2], first), left ^ right];
            let twos = [opaque.load(sums[1], first), opaque.load(sums[3], first), left & right];
            let count = NeighborCount::of_sums(ones, twos);
            (occupied & !count.at_least(self.tolerance) | seats & !count.any()).store(next, first);
        }
    }
}

#[derive(Clone, Copy)]
struct Row<'a> {
    seats: &'a [u64],
    occupied: &'a [u64],
}

impl Row<'_> {
    /// Fills in [`Scratch::beside`].
    #[inline(always)]
    fn look_beside<W: Words>(self, opaque: W, is_opaque: bool, [from_left, from_right]: &mut [Buffer<u64>; 2]) {
        let (from_left, from_right, len) = (&mut from_left[1..], &mut **from_right, self.seats.len());
        for first in firsts::<W>(len) {
            let (stops, occupied) = (opaque.load(self.seats, first) | opaque, opaque.load(self.occupied, first));
            let (floor, one) = (!stops, opaque.repeat(1));
            let lowest = occupied & floor.plus(one);
            ((occupied | floor & !floor.plus(occupied << 1)) >> 63).store(from_left, first);
            ((lowest | (!lowest).plus(one)) & one << 63).store(from_right, first);
        }
        // A word of floor passes on what it is given.
        if !is_opaque && self.seats.contains(&0) {
            for word in 1..len {
                from_left[word] |= from_left[word - 1] & all_if_floor(self.seats[word]);
            }
            for word in (0..len).rev() {
                from_right[word] |= from_right[word + 1] & all_if_floor(self.seats[word]);
            }
        }
    }
}

#[inline(always)]
fn all_if_floor(seats: u64) -> u64 {
    u64::from(seats == 0).wrapping_neg()
}

impl Carried {
    fn clear(&mut self) {
        self.sets.iter_mut().flatten().for_each(|lines| lines.fill(0));
    }

    /// Takes the lines across a row, and writes how many occupied seats each cell sees along them.
    #[inline(always)]
    fn cross<W: Words>(&mut self, row: Row, opaque: W, ones: &mut [u64], twos: &mut [u64]) {
        let [even, odd] = &mut self.sets;
        let ([rightward, straight, leftward], spare) = if self.turn { (odd, even) } else { (even, odd) };
        let (rightward, straight, leftward) = (&**rightward, &**straight, &**leftward);
        let [next_rightward, next_straight, next_leftward] = spare.each_mut().map(|lines| &mut lines[1..]);
        for first in firsts::<W>(row.seats.len()) {
            let from_left = opaque.load(rightward, first + 1) << 1 | opaque.load(rightward, first) >> 63;
            let from_right = opaque.load(leftward, first + 1) >> 1 | opaque.load(leftward, first + 2) << 63;
            let (ahead, occupied) = (opaque.load(straight, first + 1), opaque.load(row.occupied, first));
            let floor = !(opaque.load(row.seats, first) | opaque);
            let (one, two) = add(from_left, ahead, from_right);
            one.store(ones, first);
            two.store(twos, first);
            (occupied | floor & from_left).store(next_rightward, first);
            (occupied | floor & ahead).store(next_straight, first);
            (occupied | floor & from_right).store(next_leftward, first);
        }
        self.turn = !self.turn;
    }
}
