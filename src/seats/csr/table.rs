//! Each seat's neighbors, in compressed sparse rows.
//!
//! Seats are numbered in reading order, so a seat's neighbors along its row are the numbers next to its own, and two
//! flags stand for them. The table lists the other seats in sight, and marks those that are not adjacent, so it serves
//! both rules.
//!
//! Each stripe of rows finds its own seats' neighbors in one downward pass, remembering the last seat on every column
//! and diagonal. Then the lines that cross between stripes are joined, and the empty slots squeezed out.

use std::ops::Range;

use fearless_simd::Level;

use super::tuning::{MOST_THREADS, STRIPE_SEATS, STRIPES_PER_THREAD};
use crate::memory::{Buffer, List};
use crate::prefetch::prefetch;
use crate::progress::ProgressRef;
use crate::seats::automaton::Setup;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Error, ErrorKind, Grid, Result, memory, parallel};

/// Marks an entry for a seat that is in sight but not adjacent.
pub(super) const FAR: u32 = 1 << 31;
/// An empty slot, until it is squeezed out.
const NOBODY: u32 = u32::MAX;
/// A seat's slots: the three directions up, and then the three down. Slot `5 - d` is the opposite of `d`.
const SLOTS: usize = 6;
/// Marks the offset of a seat that sees the one before it, along their row.
pub(super) const SEES_PREVIOUS: u32 = 1 << 31;
/// Marks it if the two are also adjacent.
pub(super) const TOUCHES_PREVIOUS: u32 = 1 << 30;
/// The offset itself.
const OFFSET: u32 = TOUCHES_PREVIOUS - 1;
/// A seat's entries and its offset.
const TABLE_BYTES: u64 = 4 * SLOTS as u64 + 4;
/// A seat's state in one run, and its places in two lists.
const RUN_BYTES: u64 = 2 + 2 * 4;

pub(crate) struct Table {
    /// The number of each row's first seat, and the total.
    pub(super) row_starts: Buffer<u32>,
    /// The rows in each stripe but the last.
    stripe_rows: usize,
    /// Each stripe's entries begin at six times the number of its first seat.
    entries: Buffer<u32>,
    /// Where each seat's entries begin among its stripe's. Each stripe has one more, for the end.
    offsets: Buffer<u32>,
    pub(super) level: Level,
}

/// One stripe's part of the table.
#[derive(Clone)]
pub(super) struct StripeTable<'a> {
    pub rows: Range<usize>,
    pub seats: Range<u32>,
    entries: &'a [u32],
    offsets: &'a [u32],
}

impl<'a> StripeTable<'a> {
    /// The entries of the seat that is `index` places after the stripe's first.
    #[inline(always)]
    pub fn neighbors(&self, index: usize) -> &'a [u32] {
        &self.entries[(self.offsets[index] & OFFSET) as usize..(self.offsets[index + 1] & OFFSET) as usize]
    }

    #[inline(always)]
    pub fn prefetch_offset(&self, index: usize) {
        prefetch(self.offsets, index);
    }

    #[inline(always)]
    pub fn prefetch_neighbors(&self, index: usize) {
        let first = (self.offsets[index] & OFFSET) as usize;
        prefetch(self.entries, first);
        prefetch(self.entries, first + SLOTS - 1);
    }

    /// Whether that seat has the one before it and the one after it as neighbors, by this flag.
    #[inline(always)]
    pub fn beside(&self, index: usize, flag: u32) -> [bool; 2] {
        [self.offsets[index] & flag != 0, self.offsets[index + 1] & flag != 0]
    }
}

impl Table {
    /// Fails early unless there is room for the table and so many `runs` on it.
    pub fn new(setup: Setup, runs: u64) -> Result<Self> {
        let Setup { grid, level, threads, progress } = setup;
        let row_starts = number_seats(setup)?;
        let seats = row_starts[grid.height()] as usize;
        let for_threads = if threads > 1 { STRIPES_PER_THREAD * threads.min(MOST_THREADS) } else { 1 };
        let stripe_rows = grid.height().div_ceil(for_threads.max(seats.div_ceil(STRIPE_SEATS)));
        let stripes = grid.height().div_ceil(stripe_rows);
        let lines = 3 * (stripes + 1) * grid.width() + 4 * grid.height();
        let need = seats as u64 * (TABLE_BYTES + runs * RUN_BYTES) + lines as u64 * 4;
        memory::ensure(need, &"the csr engine", "use the bits engine, which needs far less")?;

        let mut table = Self { row_starts, stripe_rows, entries: Buffer::default(), offsets: Buffer::default(), level };
        let (mut entries, mut offsets) = (Buffer::dense(SLOTS * seats)?, Buffer::dense(seats + stripes)?);
        let sizes = || table.stripes().map(|(_, seats)| seats.len());
        let mut sweeps: Vec<_> = table.stripes().map(|(rows, _)| Sweep::new(rows, grid)).collect::<Result<_>>()?;
        let slots = entries.as_chunks_mut().0;
        let parts = split(slots, sizes()).zip(split(&mut offsets, sizes().map(|size| size + 1)));
        parallel::for_each(threads, sweeps.iter_mut().zip(parts), |_, (sweep, (slots, offsets))| {
            dispatch!(level, sweep.link(grid, &table.row_starts, slots, offsets, progress))
        })?;
        join_stripes(grid, &table.row_starts, sweeps, slots)?;
        let parts = split(slots, sizes()).zip(split(&mut offsets, sizes().map(|size| size + 1)));
        parallel::for_each(threads, parts, |_, (slots, offsets)| {
            squeeze(slots.as_flattened_mut(), offsets).and_then(|()| progress.check())
        })?;
        (table.entries, table.offsets) = (entries, offsets);
        Ok(table)
    }

    pub(super) fn stripes_len(&self) -> usize {
        (self.row_starts.len() - 1).div_ceil(self.stripe_rows)
    }

    /// The stripe that holds `row`.
    pub(super) fn stripe_of(&self, row: usize) -> usize {
        row / self.stripe_rows
    }

    #[inline(always)]
    pub(super) fn part(&self, stripe: usize) -> StripeTable<'_> {
        let (rows, seats) = self.stripe(stripe);
        let (first, end) = (seats.start as usize, seats.end as usize);
        let (entries, offsets) =
            (&self.entries[SLOTS * first..SLOTS * end], &self.offsets[first + stripe..=end + stripe]);
        StripeTable { rows, seats, entries, offsets }
    }

    #[inline(always)]
    fn stripe(&self, stripe: usize) -> (Range<usize>, Range<u32>) {
        let (top, end) = (stripe * self.stripe_rows, (self.row_starts.len() - 1).min((stripe + 1) * self.stripe_rows));
        (top..end, self.row_starts[top]..self.row_starts[end])
    }

    fn stripes(&self) -> impl Iterator<Item = (Range<usize>, Range<u32>)> + Send {
        (0..self.stripes_len()).map(|stripe| self.stripe(stripe))
    }
}

/// Cuts `items` into pieces of the given sizes.
fn split<T>(mut items: &mut [T], sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    sizes.map(move |size| items.split_off_mut(..size).unwrap_or_default())
}

fn number_seats(Setup { grid, level, threads, progress }: Setup) -> Result<Buffer<u32>> {
    /// The cells that a thread counts at a time.
    const BATCH_CELLS: usize = 1 << 18;
    let mut starts: Buffer<u32> = Buffer::dense(grid.height() + 1)?;
    let batch = BATCH_CELLS.div_ceil(grid.width());
    parallel::for_each(threads, starts[1..].chunks_mut(batch), |index, counts| {
        dispatch!(
            level,
            for (count, row) in counts.iter_mut().zip(index * batch..) {
                for word in grid.seat_row(row) {
                    *count += word.count_ones();
                }
            }
        );
        progress.check()
    })?;
    for row in 0..grid.height() {
        starts[row + 1] = starts[row + 1].checked_add(starts[row]).filter(|&seats| seats < FAR).ok_or_else(|| {
            Error::new(ErrorKind::TooLarge, format!("the csr engine takes fewer than {FAR} seats; use the bits engine"))
        })?;
    }
    Ok(starts)
}

/// The numbers of the three lines that run up from a cell, among the lines of each direction that cross `rows`.
#[inline(always)]
fn lines(rows: &Range<usize>, row: usize, col: usize) -> [usize; 3] {
    [col + (rows.end - 1 - row), col, col + (row - rows.start)]
}

/// Tables with room for [`lines`].
fn line_tables(rows: &Range<usize>, width: usize) -> Result<[Buffer<u32>; 3]> {
    Ok([Buffer::sparse(width + rows.len())?, Buffer::sparse(width)?, Buffer::sparse(width + rows.len())?])
}

/// The state of a stripe's downward sweep.
struct Sweep {
    rows: Range<usize>,
    /// For each line, one more than its lowest seat so far, or 0.
    lowest: [Buffer<u32>; 3],
    /// The seats that are highest on a line that goes on above the stripe.
    highest: List<Top>,
}

#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Top {
    seat: u32,
    row: u32,
    col: u32,
    direction: u8,
}

impl Sweep {
    fn new(rows: Range<usize>, grid: &Grid) -> Result<Self> {
        Ok(Self { lowest: line_tables(&rows, grid.width())?, rows, highest: List::default() })
    }

    /// Fills in each of the stripe's seats' slots and flags, as far as the stripe itself tells.
    #[inline(always)]
    fn link(
        &mut self,
        grid: &Grid,
        row_starts: &[u32],
        slots: &mut [[u32; SLOTS]],
        offsets: &mut [u32],
        progress: ProgressRef,
    ) -> Result<()> {
        let first = row_starts[self.rows.start];
        let mut seat = first;
        for row in self.rows.clone() {
            let row_above = row_starts[row.saturating_sub(1)];
            let mut left = None;
            progress.check()?;
            for (&word, base) in grid.seat_row(row).iter().zip((0..).step_by(64)) {
                for bit in ones(word) {
                    let col = base + bit;
                    let own = (seat - first) as usize;
                    slots[own] = [NOBODY; SLOTS];
                    for (direction, line) in lines(&self.rows, row, col).into_iter().enumerate() {
                        if let Some(above) =
                            std::mem::replace(&mut self.lowest[direction][line], seat + 1).checked_sub(1)
                        {
                            let far = FAR * u32::from(above < row_above);
                            slots[own][direction] = above | far;
                            slots[(above - first) as usize][SLOTS - 1 - direction] = seat | far;
                        } else if self.rows.start > 0 && line_goes_on(grid, row - self.rows.start + 1, col, direction) {
                            self.highest.push(Top {
                                seat,
                                row: row as u32,
                                col: col as u32,
                                direction: direction as u8,
                            })?;
                        }
                    }
                    if let Some(left) = left.replace(col) {
                        offsets[own] = SEES_PREVIOUS | (TOUCHES_PREVIOUS * u32::from(left + 1 == col));
                    }
                    seat += 1;
                }
            }
        }
        Ok(())
    }
}

/// Whether the cell so many `steps` up from `col` is between the grid's sides.
fn line_goes_on(grid: &Grid, steps: usize, col: usize, direction: usize) -> bool {
    [col >= steps, true, col + steps < grid.width()][direction]
}

/// Links the highest seat of each line in a stripe to the lowest in the stripes above.
fn join_stripes(grid: &Grid, row_starts: &[u32], sweeps: Vec<Sweep>, slots: &mut [[u32; SLOTS]]) -> Result<()> {
    if sweeps.len() == 1 {
        return Ok(());
    }
    let all_rows = 0..grid.height();
    let mut lowest = line_tables(&all_rows, grid.width())?;
    for sweep in sweeps {
        for &Top { seat, row, col, direction } in sweep.highest.iter() {
            let direction = usize::from(direction);
            let line = lines(&all_rows, row as usize, col as usize)[direction];
            if let Some(above) = lowest[direction][line].checked_sub(1) {
                let far = FAR * u32::from(above < row_starts[row as usize - 1]);
                slots[seat as usize][direction] = above | far;
                slots[above as usize][SLOTS - 1 - direction] = seat | far;
            }
        }
        let shifts = [all_rows.end - sweep.rows.end, 0, sweep.rows.start];
        for ((all, own), shift) in lowest.iter_mut().zip(sweep.lowest).zip(shifts) {
            all[shift..].iter_mut().zip(own.iter()).for_each(|(all, &own)| *all = own.max(*all));
        }
    }
    Ok(())
}

/// Turns the slots of each seat into compressed rows, in place.
fn squeeze(entries: &mut [u32], offsets: &mut [u32]) -> Result<()> {
    let mut end = 0;
    for (seat, offset) in offsets[1..].iter_mut().enumerate() {
        let slots: [u32; SLOTS] = entries.as_chunks().0[seat];
        if slots.iter().fold(true, |full, &slot| full & (slot != NOBODY)) {
            entries[end..end + SLOTS].copy_from_slice(&slots);
            end += SLOTS;
        } else {
            for slot in slots.into_iter().filter(|&slot| slot != NOBODY) {
                entries[end] = slot;
                end += 1;
            }
        }
        *offset |= end as u32;
    }
    if end > OFFSET as usize {
        return Err(Error::new(ErrorKind::TooLarge, "the rows are too long for the csr engine; use the bits engine"));
    }
    Ok(())
}
