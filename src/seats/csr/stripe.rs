//! One stripe of rows in a run of the engine `csr`.
//!
//! Each seat keeps its own count of occupied neighbors, for the even and the odd generation. A seat that changes adds 1
//! or -1 to its neighbors' counts, and lists those that would then flip. So a row of the table is read once for each
//! change, and a seat changes about once in a run.

use std::ops::Range;

use super::table::{FAR, SEES_PREVIOUS, StripeTable, TOUCHES_PREVIOUS, Table};
use super::tuning::{AHEAD, BATCH};
use crate::memory::{Buffer, List};
use crate::prefetch::prefetch;
use crate::seats::automaton::{Census, Origin, Start};
use crate::seats::rules::{Rule, Run};
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Grid, Result};

/// A seat in one generation is a byte: this bit, plus its occupied neighbors.
const OCCUPIED: u8 = 16;
/// Set in the next generation's byte while the seat is listed for it.
const LISTED: u8 = 32;
/// Room for a batch and its neighbors. A power of two, so that indexing it needs no check.
const SUSPECTS: usize = (9 * BATCH).next_power_of_two();

/// A neighbor of `seat` has filled or emptied.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct CountDelta {
    pub seat: u32,
    delta: u8,
}

/// What the stripes of a run have in common.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub grid: &'a Grid,
    pub table: &'a Table,
    pub start: Start,
    pub counting: bool,
}

/// Aligned so that two threads' stripes share no cache line.
#[repr(align(128))]
pub(super) struct Stripe {
    number: usize,
    /// Entries with this bit are no neighbors under the rule.
    ignored: u32,
    /// The flag that makes a seat and the previous one neighbors under the rule.
    beside: u32,
    /// Bit `b` tells whether a seat with the byte `b` is occupied in the next generation.
    fills: u32,
    states: Buffer<[u8; 2]>,
    /// The seats that may differ in the next generation from two generations before.
    listed: Buffer<u32>,
    listed_len: usize,
    changed: Buffer<u32>,
    pub inbox: List<CountDelta>,
    pub outbox: List<CountDelta>,
    /// Whether its last generation differed from two generations before.
    pub has_changed: bool,
    /// The rise in occupied seats between those two, if the run counts them.
    pub gained: i64,
    /// The seats that its next generation looks at.
    pub load: usize,
}

/// Whether the byte `before` makes a seat differ from the byte `old`, which the next generation overwrites.
#[inline(always)]
fn flips(fills: u32, before: u8, old: u8) -> bool {
    (fills >> (before & 31) ^ u32::from(old / OCCUPIED)) & 1 == 1
}

impl Stripe {
    pub fn new(table: &Table, number: usize, run: Run) -> Result<Self> {
        let seats = table.part(number).seats.len();
        let (ignored, beside) = if run.rule == Rule::Adjacent { (FAR, TOUCHES_PREVIOUS) } else { (0, SEES_PREVIOUS) };
        Ok(Self {
            number,
            ignored,
            beside,
            fills: ((1 << run.tolerance) - 1) << OCCUPIED | 1,
            states: Buffer::dense(seats)?,
            // The lists have one place to spare, since a seat is written first and only then kept or dropped.
            listed: Buffer::sparse(seats + 1)?,
            listed_len: 0,
            changed: Buffer::sparse(seats + 1)?,
            inbox: List::default(),
            outbox: List::default(),
            has_changed: false,
            gained: 0,
            load: seats,
        })
    }

    /// Sets generation 0, and fills the outbox.
    pub fn begin(&mut self, grid: &Grid, table: &Table, origin: Origin) -> Result<()> {
        let part = &table.part(self.number);
        dispatch!(table.level, {
            if origin.start != Start::Crowded {
                self.fill(part);
            }
            let occupied = self.read_start(grid, part, origin);
            self.announce::<0>(part, occupied)
        })
    }

    /// Takes in the inbox, computes `generation`, and fills the outbox.
    #[inline]
    pub fn step(&mut self, context: &Context, generation: u64) -> Result<()> {
        match generation % 2 {
            0 => dispatch!(context.table.level, self.advance::<0, 1>(context, generation)),
            _ => dispatch!(context.table.level, self.advance::<1, 0>(context, generation)),
        }
    }

    /// Whether `generation`, which is the next and at least 2, will change anything.
    pub fn will_change(&mut self, table: &Table, generation: u64) -> bool {
        let (parity, first) = (generation as usize & 1, table.part(self.number).seats.start);
        if parity == 0 {
            self.receive::<1>(first)
        } else {
            self.receive::<0>(first)
        }
        let will_flip = |state: &[u8; 2]| flips(self.fills, state[parity ^ 1], state[parity]);
        match generation {
            2 => self.states.iter().any(will_flip),
            _ => self.listed[..self.listed_len].iter().any(|&index| will_flip(&self.states[index as usize])),
        }
    }

    pub fn census(&self) -> Census {
        let mut census = Census::default();
        // The even and the odd count are the two bytes of one `u16`, so a chunk has at most 255 seats.
        for states in self.states.chunks(usize::from(u8::MAX)) {
            let (mut counts, mut differing) = (0u16, 0);
            for &state in states {
                let occupied = (u16::from_le_bytes(state) / u16::from(OCCUPIED)) & 0x0101;
                (counts, differing) = (counts + occupied, differing | occupied ^ occupied >> 8);
            }
            census = census + Census { occupied: counts.to_le_bytes().map(u64::from), differ: differing & 1 != 0 };
        }
        census
    }

    /// Sets the bits of the occupied seats in some columns of one of its rows.
    pub fn write_row(&self, context: &Context, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let (before, words) = context.grid.seat_row(row)[..cols.end.div_ceil(64)].split_at(cols.start / 64);
        let skipped: u32 = before.iter().map(|word| word.count_ones()).sum();
        let first = context.table.row_starts[row] + skipped - context.table.part(self.number).seats.start;
        let columns = words.iter().zip(before.len()..).flat_map(|(&word, at)| ones(word).map(move |bit| 64 * at + bit));
        for (col, state) in columns.zip(&self.states[first as usize..]).filter(|(col, _)| cols.contains(col)) {
            let col = col - cols.start;
            out[col / 64] |= u64::from(state[parity] & OCCUPIED != 0) << (col % 64);
        }
    }

    /// `BEFORE` is the parity of the generation before.
    #[inline(always)]
    fn advance<const PARITY: usize, const BEFORE: usize>(&mut self, context: &Context, generation: u64) -> Result<()> {
        let part = &context.table.part(self.number);
        self.receive::<BEFORE>(part.seats.start);
        let changes = match generation {
            1 if context.start == Start::Empty => 0,
            _ => self.decide::<PARITY>(generation <= 2),
        };
        self.announce::<PARITY>(part, changes)?;
        if context.counting {
            let is_occupied = |index: &&u32| self.states[**index as usize][PARITY] & OCCUPIED != 0;
            self.gained = 2 * self.changed[..changes].iter().filter(is_occupied).count() as i64 - changes as i64;
        }
        self.has_changed = changes > 0;
        self.load = if generation < 2 { self.states.len() } else { self.listed_len };
        Ok(())
    }

    /// Takes in the changes that other stripes made in the generation of this parity.
    #[inline(always)]
    fn receive<const PARITY: usize>(&mut self, first_seat: u32) {
        let mut list = Frontier { seats: &mut self.listed, len: self.listed_len, fills: self.fills };
        for &CountDelta { seat, delta } in self.inbox.iter() {
            let index = seat - first_seat;
            let state = &mut self.states[index as usize];
            state[PARITY] = state[PARITY].wrapping_add(delta);
            list.consider::<PARITY>(index, state);
        }
        self.listed_len = list.len;
        self.inbox.clear();
    }

    /// Lists the occupied seats of generation 0 as changed.
    fn read_start(&mut self, grid: &Grid, part: &StripeTable, origin: Origin) -> usize {
        let (mut index, mut len) = (0, 0);
        for row in part.rows.clone() {
            for (&seats, occupied) in grid.seat_row(row).iter().zip(origin.row(grid, row)) {
                for bit in ones(seats) {
                    let is_occupied = (occupied >> bit & 1) as u8;
                    self.states[index][0] = OCCUPIED * is_occupied;
                    self.changed[len] = index as u32;
                    (index, len) = (index + 1, len + usize::from(is_occupied));
                }
            }
        }
        len
    }

    /// Makes the odd generation full, as it is before a monotone run: each seat has all its neighbors occupied.
    #[inline(always)]
    fn fill(&mut self, part: &StripeTable) {
        for (index, state) in self.states.iter_mut().enumerate() {
            let (neighbors, [left, right]) = (part.neighbors(index), part.beside(index, self.beside));
            let listed = match self.ignored {
                0 => neighbors.len(),
                _ => neighbors.iter().filter(|&&entry| entry & FAR == 0).count(),
            };
            state[1] = OCCUPIED | (listed as u8 + u8::from(left) + u8::from(right));
        }
    }

    /// Computes the seats that are listed, or all, and lists those that changed.
    #[inline(always)]
    fn decide<const PARITY: usize>(&mut self, all: bool) -> usize {
        let (states, changed, fills) = (&mut *self.states, &mut *self.changed, self.fills);
        let (seats, mut len) = (states.len() as u32, 0);
        let mut decide = |index: u32| {
            let state = &mut states[index as usize];
            let flips = flips(fills, state[PARITY ^ 1], state[PARITY]);
            state[PARITY] = (state[PARITY] & !LISTED) ^ (OCCUPIED * u8::from(flips));
            changed[len] = index;
            len += usize::from(flips);
        };
        if all {
            (0..seats).for_each(decide);
        } else {
            self.listed[..self.listed_len].iter().for_each(|&index| decide(index));
        }
        self.listed_len = 0;
        len
    }

    /// Tells the neighbors of the first `changes` changed seats, and lists the seats that this would flip.
    #[inline(always)]
    fn announce<const PARITY: usize>(&mut self, part: &StripeTable, changes: usize) -> Result<()> {
        let (first, ignored, beside, fills) = (part.seats.start, self.ignored, self.beside, self.fills);
        let (states, mut list) = (&mut *self.states, Frontier { seats: &mut self.listed, len: 0, fills });
        let (changed, mut suspects) = (&self.changed[..changes], [0; SUSPECTS]);
        for (batch, start) in changed.chunks(BATCH).zip((0..).step_by(BATCH)) {
            let mut len = 0;
            for (&index, number) in batch.iter().zip(start..) {
                // A seat's offset leads to its row, and each is a cache miss.
                if let Some(&far) = changed.get(number + 2 * AHEAD) {
                    part.prefetch_offset(far as usize);
                    prefetch(states, far as usize);
                }
                if let Some(&near) = changed.get(number + AHEAD) {
                    part.prefetch_neighbors(near as usize);
                }
                // `crossed` has a bit for each byte at which adding `delta` has just changed the outcome of the rule.
                let (delta, crossed) = match states[index as usize][PARITY] & OCCUPIED {
                    0 => (u8::MAX, fills ^ fills >> 1),
                    _ => (1, fills ^ fills << 1),
                };
                suspects[len % SUSPECTS] = index;
                len += 1;
                let mut tell = |state: &mut [u8; 2], index: u32, is_neighbor: bool| {
                    state[PARITY] = state[PARITY].wrapping_add(delta * u8::from(is_neighbor));
                    suspects[len % SUSPECTS] = index;
                    len += (crossed >> (state[PARITY] & 31) & 1) as usize;
                };
                let [has_left, has_right] = part.beside(index as usize, beside);
                let (left, right) = (index - u32::from(has_left), index + u32::from(has_right));
                tell(&mut states[left as usize], left, has_left);
                tell(&mut states[right as usize], right, has_right);
                for &entry in part.neighbors(index as usize) {
                    let (seat, is_neighbor) = (entry & !FAR, entry & ignored == 0);
                    match states.get_mut(seat.wrapping_sub(first) as usize) {
                        Some(state) => tell(state, seat - first, is_neighbor),
                        None if is_neighbor => self.outbox.push(CountDelta { seat, delta })?,
                        None => {}
                    }
                }
            }
            suspects[..len].iter().for_each(|&index| list.consider::<PARITY>(index, &mut states[index as usize]));
        }
        self.listed_len = list.len;
        Ok(())
    }
}

/// The list of seats for the next generation, while it grows.
struct Frontier<'a> {
    seats: &'a mut [u32],
    len: usize,
    fills: u32,
}

impl Frontier<'_> {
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
