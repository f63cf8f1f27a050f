//! The engine `csr`: a neighbor table, and a list of the seats that can still change.
//!
//! Each seat keeps its own count of occupied neighbors, for the even and the odd generation. A seat that changes adds
//! or takes one from its neighbors' counts, and lists those whom that would flip. So a row of the table is read once
//! for each change, and a seat changes about once in a run.

mod table;

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::frontier::{self, Alone, Band, Extra, Step, Task};
use super::{Engine, Report, Rule};
use crate::{Grid, Result, memory};
pub(super) use table::Table;
use table::{FAR, Part};

/// A seat in one generation is a byte: this bit, plus its occupied neighbors.
const OCCUPIED: u8 = 16;
/// Set in the next generation's byte while the seat is listed for it.
const LISTED: u8 = 32;
/// Rough nanoseconds for a listed seat.
const SEAT_LOAD: u64 = 30;
/// The changed seats announced together: about as many cache misses as a core can have in flight.
const BATCH: usize = 28;
/// Room for a batch and its neighbors. A power of two, so that indexing it needs no check.
const SUSPECTS: usize = (9 * BATCH).next_power_of_two();

pub(super) fn run(grid: &Grid, table: &Table, task: Task) -> Result<Report> {
    let parts: Vec<Part> = table.parts().collect();
    let sizes = || parts.iter().map(|part| part.seats.len());
    let seats = sizes().sum();
    let (mut states, mut lists) = (memory::dense(seats)?, memory::sparse(2 * (seats + parts.len()))?);
    // A list has room for every seat and one more, since it is written before it is known to grow.
    let buffers = table::split(&mut states, sizes()).zip(table::split(&mut lists, sizes().map(|size| 2 * (size + 1))));
    let bands = parts.iter().zip(buffers).map(|(part, (states, lists))| {
        let (listed, changed) = lists.split_at_mut(states.len() + 1);
        CsrBand {
            grid,
            row_starts: &table.row_starts,
            level: table.level,
            part: part.clone(),
            ignored: if task.run.rule == Rule::Adjacent { FAR } else { 0 },
            fills: ((1 << task.run.tolerance) - 1) << OCCUPIED | 1,
            starts_empty: grid.starts_empty(),
            counting: matches!(task.extra, Extra::History(_)),
            states,
            listed,
            listed_len: 0,
            changed,
        }
    });
    frontier::drive(bands.collect(), task, &mut Alone)
}

/// A neighbor of `seat` has filled or emptied.
#[derive(Clone, Copy)]
struct Nudge {
    seat: u32,
    delta: u8,
}

struct CsrBand<'a> {
    grid: &'a Grid<'a>,
    row_starts: &'a [u32],
    level: Level,
    part: Part<'a>,
    /// Entries with this bit are no neighbors under the rule.
    ignored: u32,
    /// Bit `b` tells whether a seat with the byte `b` is occupied in the next generation.
    fills: u32,
    starts_empty: bool,
    counting: bool,
    states: &'a mut [[u8; 2]],
    /// The seats that may differ in the next generation from the last but one.
    listed: &'a mut [u32],
    listed_len: usize,
    changed: &'a mut [u32],
}

/// Whether the byte `before` makes a seat differ from the byte `old`, which the next generation overwrites.
#[inline(always)]
fn flips(fills: u32, before: u8, old: u8) -> bool {
    (fills >> (before & 31) ^ u32::from(old / OCCUPIED)) & 1 == 1
}

impl CsrBand<'_> {
    /// Lists the occupied seats of the grid as changed.
    fn load(&mut self) -> usize {
        let seats = self.part.rows.clone().flat_map(|row| self.grid.row(row)).filter(|&&cell| cell != b'.');
        let mut len = 0;
        for (index, &cell) in seats.enumerate() {
            self.states[index][0] = OCCUPIED * u8::from(cell == b'#');
            self.changed[len] = index as u32;
            len += usize::from(cell == b'#');
        }
        len
    }

    /// Generation 1 from an empty start: every seat fills, so each has all its neighbors occupied.
    #[inline(always)]
    fn fill(&mut self) {
        for (index, state) in self.states.iter_mut().enumerate() {
            let neighbors = self.part.neighbors(index);
            let degree = match self.ignored {
                0 => neighbors.len(),
                _ => neighbors.iter().filter(|&&entry| entry & FAR == 0).count(),
            };
            state[1] = OCCUPIED | degree as u8;
        }
    }

    /// Computes the seats that are listed, or all, and lists those that changed.
    #[inline(always)]
    fn decide<const PARITY: usize>(&mut self, all: bool) -> usize {
        let mut len = 0;
        let mut decide = |index: u32| {
            let state = &mut self.states[index as usize];
            let flips = flips(self.fills, state[PARITY ^ 1], state[PARITY]);
            state[PARITY] = (state[PARITY] & !LISTED) ^ (OCCUPIED * u8::from(flips));
            self.changed[len] = index;
            len += usize::from(flips);
        };
        if all {
            (0..self.part.seats.len() as u32).for_each(decide);
        } else {
            self.listed[..self.listed_len].iter().for_each(|&index| decide(index));
        }
        self.listed_len = 0;
        len
    }

    /// Tells the neighbors of the first `changes` changed seats, and lists the seats that this would flip.
    #[inline(always)]
    fn announce<const PARITY: usize>(&mut self, changes: usize, outbox: &mut Vec<Nudge>) {
        let (first, ignored, fills) = (self.part.seats.start, self.ignored, self.fills);
        let (states, mut list) = (&mut *self.states, List { seats: self.listed, len: 0, fills });
        let (mut rows, mut suspects) = ([&[][..]; BATCH], [0; SUSPECTS]);
        for changed in self.changed[..changes].chunks(BATCH) {
            // The rows are all touched first, so that their cache misses overlap.
            rows.iter_mut().zip(changed).for_each(|(row, &index)| *row = self.part.neighbors(index as usize));
            let rows = &rows[..changed.len()];
            black_box(rows.iter().fold(0, |all, row| all ^ row.first().unwrap_or(&0) ^ row.last().unwrap_or(&0)));

            let mut len = 0;
            for (row, &index) in rows.iter().zip(changed) {
                // `crossed` has the bytes that a seat reaches by passing a threshold of the rule.
                let (delta, crossed) = match states[index as usize][PARITY] & OCCUPIED {
                    0 => (u8::MAX, fills ^ fills >> 1),
                    _ => (1, fills ^ fills << 1),
                };
                suspects[len % SUSPECTS] = index;
                len += 1;
                for &entry in *row {
                    let (seat, delta) = (entry & !FAR, if entry & ignored == 0 { delta } else { 0 });
                    let Some(state) = states.get_mut(seat.wrapping_sub(first) as usize) else {
                        outbox.push(Nudge { seat, delta });
                        continue;
                    };
                    state[PARITY] = state[PARITY].wrapping_add(delta);
                    suspects[len % SUSPECTS] = seat - first;
                    len += (crossed >> (state[PARITY] & 31) & 1) as usize;
                }
            }
            suspects[..len].iter().for_each(|&index| list.consider::<PARITY>(index, &mut states[index as usize]));
        }
        self.listed_len = list.len;
    }

    /// `BEFORE` is the parity of the generation before.
    #[inline(always)]
    fn advance<const PARITY: usize, const BEFORE: usize>(
        &mut self,
        generation: u64,
        inbox: &[Nudge],
        outbox: &mut Vec<Nudge>,
    ) -> Step {
        let mut list = List { seats: self.listed, len: self.listed_len, fills: self.fills };
        for &Nudge { seat, delta } in inbox {
            let index = seat - self.part.seats.start;
            let state = &mut self.states[index as usize];
            state[BEFORE] = state[BEFORE].wrapping_add(delta);
            list.consider::<BEFORE>(index, state);
        }
        self.listed_len = list.len;

        let seats = self.states.len();
        let everything = seats as u64 * SEAT_LOAD;
        let changes = match generation {
            0 if self.starts_empty => 0,
            0 => self.load(),
            1 if self.starts_empty => {
                self.fill();
                return Step { changed: true, gained: seats as i64, load: everything };
            }
            _ => self.decide::<PARITY>(generation <= 2),
        };
        self.announce::<PARITY>(changes, outbox);
        let counted = &self.changed[..if self.counting { changes } else { 0 }];
        let filled = counted.iter().filter(|&&index| self.states[index as usize][PARITY] & OCCUPIED != 0).count();
        let load = if generation < 2 { everything } else { self.listed_len as u64 * SEAT_LOAD };
        Step { changed: changes > 0, gained: 2 * filled as i64 - counted.len() as i64, load }
    }
}

/// The list of seats for the next generation, while it grows.
struct List<'a> {
    seats: &'a mut [u32],
    len: usize,
    fills: u32,
}

impl List<'_> {
    /// Lists a seat if the newest generation would flip it, and it is not listed yet. No branches.
    #[inline(always)]
    fn consider<const PARITY: usize>(&mut self, index: u32, state: &mut [u8; 2]) {
        let old = state[PARITY ^ 1];
        let listing = flips(self.fills, state[PARITY], old) & (old & LISTED == 0);
        state[PARITY ^ 1] = old | (LISTED * u8::from(listing));
        self.seats[self.len] = index;
        self.len += usize::from(listing);
    }
}

impl Band for CsrBand<'_> {
    const ENGINE: Engine = Engine::Csr;
    type Message = Nudge;

    fn address(message: &Nudge) -> u32 {
        message.seat
    }

    fn addresses(&self) -> Range<u32> {
        self.part.seats.clone()
    }

    fn rows(&self) -> Range<usize> {
        self.part.rows.clone()
    }

    fn step(&mut self, generation: u64, inbox: &[Nudge], outbox: &mut Vec<Nudge>) -> Step {
        match generation % 2 {
            0 => dispatch!(self.level, _simd => self.advance::<0, 1>(generation, inbox, outbox)),
            _ => dispatch!(self.level, _simd => self.advance::<1, 0>(generation, inbox, outbox)),
        }
    }

    fn census(&self) -> [u64; 3] {
        let mut census = [0; 3];
        for states in self.states.chunks(usize::from(u8::MAX)) {
            let count = |byte: fn(&[u8; 2]) -> u8| states.iter().map(|state| (byte(state) / OCCUPIED) & 1).sum::<u8>();
            let counts = [count(|state| state[0]), count(|state| state[1]), count(|state| state[0] ^ state[1])];
            census.iter_mut().zip(counts).for_each(|(total, count)| *total += u64::from(count));
        }
        census
    }

    fn write_row(&self, parity: usize, row: usize, out: &mut [u64]) {
        let states = &self.states[(self.row_starts[row] - self.part.seats.start) as usize..];
        let columns = self.grid.row(row).iter().enumerate().filter(|&(_, &cell)| cell != b'.');
        for ((col, _), state) in columns.zip(states) {
            out[col / 64] |= u64::from(state[parity] & OCCUPIED != 0) << (col % 64);
        }
    }
}
