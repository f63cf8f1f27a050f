//! Each seat's neighbors, in compressed sparse rows.
//!
//! Seats are numbered in reading order. The table lists the seats in sight, and marks those that are not adjacent, so it
//! serves both rules. Each band of rows links its own seats in one downward sweep, remembering the last seat on every
//! column and diagonal. Then the lines that cross between bands are joined, and the empty slots squeezed out.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::tiles::ones;
use crate::{Error, ErrorKind, Grid, Result, memory, parallel};

/// Marks an entry for a seat that is in sight but not adjacent.
pub(super) const FAR: u32 = 1 << 31;
/// An empty slot, until it is squeezed out.
const NOBODY: u32 = u32::MAX;
/// Eight entries and an offset, and for each of two runs a state and two lists.
const BYTES_PER_SEAT: u64 = 8 * 4 + 4 + 2 * (2 + 2 * 4);
/// Keeps a band's offsets within 32 bits.
const BAND_CELLS: usize = 1 << 28;

pub(crate) struct Table {
    /// The number of each row's first seat, and the total.
    pub(super) row_starts: Vec<u32>,
    /// The rows in each band but the last.
    band_rows: usize,
    /// Each band's entries begin at eight times the number of its first seat.
    entries: Vec<u32>,
    /// Where each seat's entries begin among its band's. Each band has one more, for the end.
    offsets: Vec<u32>,
    pub(super) level: Level,
}

/// One band's part of the table.
#[derive(Clone)]
pub(super) struct Part<'a> {
    pub rows: Range<usize>,
    pub seats: Range<u32>,
    entries: &'a [u32],
    offsets: &'a [u32],
}

impl<'a> Part<'a> {
    /// The entries of the seat that is `index` places after the band's first.
    #[inline(always)]
    pub fn neighbors(&self, index: usize) -> &'a [u32] {
        &self.entries[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

impl Table {
    pub fn new(grid: &Grid, level: Level) -> Result<Self> {
        let threads = parallel::threads_for(grid.cells());
        let row_starts = number_seats(grid, level, threads)?;
        let seats = row_starts[grid.height()] as usize;
        let bands = parallel::bands_for(threads);
        let band_rows = grid.height().div_ceil(bands).min(BAND_CELLS.div_ceil(grid.width()));
        let bands = grid.height().div_ceil(band_rows);
        let lines = 3 * (bands + 1) * grid.width() + 4 * grid.height();
        let need = seats as u64 * BYTES_PER_SEAT + lines as u64 * 4;
        memory::ensure(need, &"the csr engine", "use the bits engine, which needs far less")?;

        let mut table = Self { row_starts, band_rows, entries: Vec::new(), offsets: Vec::new(), level };
        let (mut entries, mut offsets) = (memory::dense(8 * seats)?, memory::dense(seats + bands)?);
        let sizes = || table.bands().map(|(_, seats)| seats.len());
        let mut sweeps: Vec<_> = table.bands().map(|(rows, _)| Sweep::new(rows, grid)).collect::<Result<_>>()?;
        let slots = entries.as_chunks_mut().0;
        parallel::for_each(
            threads,
            sweeps.iter_mut().zip(split(slots, sizes())),
            |_, (sweep, slots)| dispatch!(level, simd => sweep.link(simd, grid, &table.row_starts, slots)),
        )?;
        join_bands(grid, &table.row_starts, sweeps, slots)?;
        let parts = split(slots, sizes()).zip(split(&mut offsets, sizes().map(|size| size + 1)));
        parallel::for_each(threads, parts, |_, (slots, offsets)| squeeze(slots.as_flattened_mut(), offsets))?;
        (table.entries, table.offsets) = (entries, offsets);
        Ok(table)
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> + Send {
        self.bands().enumerate().map(|(band, (rows, seats))| {
            let (first, end) = (seats.start as usize, seats.end as usize);
            Part {
                rows,
                seats,
                entries: &self.entries[8 * first..8 * end],
                offsets: &self.offsets[first + band..=end + band],
            }
        })
    }

    fn bands(&self) -> impl Iterator<Item = (Range<usize>, Range<u32>)> + Send {
        let height = self.row_starts.len() - 1;
        (0..height).step_by(self.band_rows).map(move |top| {
            let end = height.min(top + self.band_rows);
            (top..end, self.row_starts[top]..self.row_starts[end])
        })
    }
}

/// Cuts `items` into pieces of the given sizes.
pub(super) fn split<T>(mut items: &mut [T], sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    sizes.map(move |size| items.split_off_mut(..size).unwrap_or_default())
}

/// The seats among up to 64 cells, lowest bit first.
#[inline(always)]
fn seat_bits<S: Simd>(simd: S, cells: &[u8]) -> u64 {
    match cells.len() {
        64 => !u8x64::from_slice(simd, cells).simd_eq(b'.').to_bitmask(),
        _ => cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(cell != b'.')),
    }
}

#[inline(always)]
fn count_seats<S: Simd>(simd: S, row: &[u8]) -> u32 {
    let mut count = 0;
    for cells in row.chunks(64) {
        count += seat_bits(simd, cells).count_ones();
    }
    count
}

fn number_seats(grid: &Grid, level: Level, threads: usize) -> Result<Vec<u32>> {
    let mut starts: Vec<u32> = memory::dense(grid.height() + 1)?;
    let batch = (1usize << 18).div_ceil(grid.width());
    parallel::for_each(threads, starts[1..].chunks_mut(batch), |index, counts| {
        for (count, row) in counts.iter_mut().zip(index * batch..) {
            *count = dispatch!(level, simd => count_seats(simd, grid.row(row)));
        }
        Ok(())
    })?;
    for row in 0..grid.height() {
        starts[row + 1] = starts[row + 1].checked_add(starts[row]).filter(|&seats| seats < FAR).ok_or_else(|| {
            Error::new(ErrorKind::TooLarge, format!("the csr engine takes fewer than {FAR} seats; use the bits engine"))
        })?;
    }
    Ok(starts)
}

/// The lines that run up from a cell, in directions 0 to 2, numbered among those that cross `rows`.
#[inline(always)]
fn lines(rows: &Range<usize>, row: usize, col: usize) -> [usize; 3] {
    [col + (rows.end - 1 - row), col, col + (row - rows.start)]
}

/// Tables with room for [`lines`].
fn line_tables(rows: &Range<usize>, width: usize) -> Result<[Vec<u32>; 3]> {
    Ok([memory::sparse(width + rows.len())?, memory::sparse(width)?, memory::sparse(width + rows.len())?])
}

/// The state of a band's downward sweep.
struct Sweep {
    rows: Range<usize>,
    /// For each line, one more than its lowest seat so far, or 0.
    lowest: [Vec<u32>; 3],
    /// The seats that are highest on a line that goes on above the band.
    highest: Vec<Top>,
}

struct Top {
    seat: u32,
    row: u32,
    col: u32,
    direction: u8,
}

impl Sweep {
    fn new(rows: Range<usize>, grid: &Grid) -> Result<Self> {
        Ok(Self { lowest: line_tables(&rows, grid.width())?, rows, highest: Vec::new() })
    }

    /// Fills in each of the band's seats' eight slots, as far as the band itself tells.
    #[inline(always)]
    fn link<S: Simd>(&mut self, simd: S, grid: &Grid, row_starts: &[u32], slots: &mut [[u32; 8]]) -> Result<()> {
        let first = row_starts[self.rows.start];
        let mut seat = first;
        for row in self.rows.clone() {
            let row_above = row_starts[row.saturating_sub(1)];
            let mut left = None;
            for (cells, base) in grid.row(row).chunks(64).zip((0..).step_by(64)) {
                for bit in ones(seat_bits(simd, cells)) {
                    let col = base + bit;
                    let own = (seat - first) as usize;
                    slots[own] = [NOBODY; 8];
                    for (direction, line) in lines(&self.rows, row, col).into_iter().enumerate() {
                        if let Some(above) =
                            std::mem::replace(&mut self.lowest[direction][line], seat + 1).checked_sub(1)
                        {
                            let far = FAR * u32::from(above < row_above);
                            slots[own][direction] = above | far;
                            slots[(above - first) as usize][7 - direction] = seat | far;
                        } else if self.rows.start > 0 && line_goes_on(grid, row - self.rows.start + 1, col, direction) {
                            memory::push(
                                &mut self.highest,
                                Top { seat, row: row as u32, col: col as u32, direction: direction as u8 },
                            )?;
                        }
                    }
                    if let Some(left) = left.replace(col) {
                        let far = FAR * u32::from(left + 1 < col);
                        slots[own][3] = (seat - 1) | far;
                        slots[own - 1][4] = seat | far;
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

/// Links the highest seat of each line in a band to the lowest in the bands above.
fn join_bands(grid: &Grid, row_starts: &[u32], sweeps: Vec<Sweep>, slots: &mut [[u32; 8]]) -> Result<()> {
    if sweeps.len() == 1 {
        return Ok(());
    }
    let all_rows = 0..grid.height();
    let mut lowest = line_tables(&all_rows, grid.width())?;
    for sweep in sweeps {
        for Top { seat, row, col, direction } in sweep.highest {
            let direction = usize::from(direction);
            let line = lines(&all_rows, row as usize, col as usize)[direction];
            if let Some(above) = lowest[direction][line].checked_sub(1) {
                let far = FAR * u32::from(above < row_starts[row as usize - 1]);
                slots[seat as usize][direction] = above | far;
                slots[above as usize][7 - direction] = seat | far;
            }
        }
        let shifts = [all_rows.end - sweep.rows.end, 0, sweep.rows.start];
        for ((all, own), shift) in lowest.iter_mut().zip(sweep.lowest).zip(shifts) {
            all[shift..].iter_mut().zip(own).for_each(|(all, own)| *all = own.max(*all));
        }
    }
    Ok(())
}

/// Turns eight slots for each seat into compressed rows, in place.
fn squeeze(entries: &mut [u32], offsets: &mut [u32]) -> Result<()> {
    let mut end = 0;
    for (seat, offset) in offsets[1..].iter_mut().enumerate() {
        let slots: [u32; 8] = entries.as_chunks().0[seat];
        if slots.iter().fold(true, |full, &slot| full & (slot != NOBODY)) {
            entries[end..end + 8].copy_from_slice(&slots);
            end += 8;
        } else {
            for slot in slots.into_iter().filter(|&slot| slot != NOBODY) {
                entries[end] = slot;
                end += 1;
            }
        }
        *offset = memory::index(end)?;
    }
    Ok(())
}
