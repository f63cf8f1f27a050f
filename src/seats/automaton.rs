//! What every engine offers: a run that can be taken forward.
//!
//! Both neighbor relations are symmetric and the rule is a threshold, so every run ends with period 1 or 2 (Goles and
//! Olivos, "Periodic behaviour of generalized threshold functions", 1980). An engine therefore keeps an even and an odd
//! generation, and overwrites t−2 with t. A *change* is a difference between those two. A seat can change only if it or
//! a neighbor changed in the generation before, so nothing else is computed, and once nothing changes the run has
//! ended.

use std::ops::{Add, Range};
use std::sync::Mutex;

use fearless_simd::Level;

use super::rules::Engine;
use crate::progress::ProgressRef;
use crate::{Grid, Result, parallel};

/// One run of one engine. It holds its newest generation and the one before.
///
/// The generation before 0 is made up, so a change in generation 1 means nothing.
pub(crate) trait Automaton {
    fn engine(&self) -> Engine;

    fn newest(&self) -> u64;

    /// Computes from 1 to `most` generations: as many as suit it, which may pass the run's end.
    fn advance(&mut self, most: u64) -> Result<Steps>;

    /// Whether the next generation, which is at least 2, will change anything.
    fn will_change(&mut self) -> Result<bool>;

    fn census(&self) -> Census;

    /// Where several processes share the run, fails in all of them if it has in any, so that none is left waiting.
    fn agree(&self, result: Result<()>) -> Result<()> {
        result
    }
}

/// A run that holds the whole grid in this process.
pub(crate) trait LocalAutomaton: Automaton + Send + Sync {
    /// Sets the bits of the seats among `cols` of `row` that are occupied in the generation of that parity.
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]);
}

/// A run of either engine on one machine.
pub(crate) type AnyAutomaton<'a> = dyn LocalAutomaton + 'a;

/// A grid, and the means to work on it.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub grid: &'a Grid,
    pub level: Level,
    /// The threads that the work is cut for, however many cores there are.
    pub threads: usize,
    pub progress: ProgressRef<'a>,
}

#[cfg(test)]
impl<'a> Setup<'a> {
    pub fn on_threads(grid: &'a Grid, threads: usize) -> Self {
        Self { grid, level: crate::Simd::Auto.level(), threads, progress: ProgressRef::default() }
    }
}

/// What a run begins with. A seat is *crowded* if it has at least as many occupied neighbors as the tolerance.
///
/// Unless an occupied seat is crowded, the run is *monotone*: the even generations only gain occupied seats, and the
/// odd ones only lose them. So each seat changes at most once, and is then *decided*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    Empty,
    /// Some seats are occupied, and none of those is crowded.
    Uncrowded,
    Crowded,
}

/// Generation 0 of a run.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'o> {
    pub start: Start,
    /// The occupied seats, in rows like the grid's, or nothing if there are none.
    pub occupied: &'o [u64],
    /// The most block rows that a line of sight spans under the run's rule, if that has been measured.
    pub slope: Option<usize>,
}

impl<'o> Origin<'o> {
    pub const EMPTY: Self = Self { start: Start::Empty, occupied: &[], slope: None };

    pub fn new(occupied: &'o [u64], is_crowded: bool, slope: usize) -> Self {
        Self { start: if is_crowded { Start::Crowded } else { Start::Uncrowded }, occupied, slope: Some(slope) }
    }

    /// The occupied seats in a row of `grid`, or nothing.
    pub fn row(self, grid: &Grid, row: usize) -> &'o [u64] {
        let stride = grid.seat_row(row).len();
        self.occupied.get(row * stride..(row + 1) * stride).unwrap_or_default()
    }
}

/// Entering the pool costs more than a generation does, so it is entered once, around `work`.
pub(crate) fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    if threads == 1 { work() } else { rayon::scope(|_| work()) }
}

/// What some consecutive generations did.
#[derive(Default)]
pub(crate) struct Steps {
    /// The last of them that changed anything. If none did, any earlier one that did, or 0.
    pub last_change: u64,
    /// For each of them, its occupied seats minus those of two generations before.
    pub gains: Vec<i64>,
}

/// The seats of the two generations that a run holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    /// Those occupied in the even and in the odd one.
    pub occupied: [u64; 2],
    /// Whether any is occupied in just one of them.
    pub differ: bool,
}

impl Add for Census {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let occupied = [self.occupied[0] + other.occupied[0], self.occupied[1] + other.occupied[1]];
        Self { occupied, differ: self.differ | other.differ }
    }
}

impl Census {
    /// Adds up the `census` of each of the `parts`.
    pub fn total<T: Send>(
        threads: usize,
        parts: impl Iterator<Item = T> + Send,
        census: impl Fn(T) -> Self + Sync,
    ) -> Self {
        let total = Mutex::new(Self::default());
        let counted = parallel::for_each(threads, parts, |_, part| {
            let (census, mut total) = (census(part), parallel::lock(&total));
            *total = *total + census;
            Ok(())
        });
        debug_assert!(counted.is_ok());
        *parallel::lock(&total)
    }
}
