//! A run that computes every generation whole.

use std::ops::Range;
use std::sync::Mutex;

use super::scan::Scan;
use crate::memory::{self, Buffer};
use crate::seats::automaton::{Automaton, Census, LocalAutomaton, Steps};
use crate::seats::rules::Engine;
use crate::simd::dispatch;
use crate::{Result, parallel};

pub(crate) struct WholeRun<'a> {
    pub scan: Scan<'a>,
    /// The occupied seats in the even and the odd generation, in rows like the grid's.
    pub occupied: [Buffer<u64>; 2],
    /// For each of those, how many words differ from two generations before.
    pub changed_words: [u64; 2],
    counts: [u64; 2],
    newest: u64,
}

/// What a batch of rows holds after a generation.
#[derive(Default)]
struct Tally {
    occupied: u64,
    changed_words: u64,
}

impl<'a> WholeRun<'a> {
    /// A run at generation 0.
    pub fn new(scan: Scan<'a>) -> Result<Self> {
        let grid = scan.setup.grid;
        let words = scan.stride * grid.height();
        let need = 2 * words * size_of::<u64>() + scan.scratch_bytes();
        memory::ensure(need as u64, &"the bits engine", memory::MORE_MEMORY)?;
        let occupied = [Buffer::dense(words)?, Buffer::dense(words)?];
        let mut run = Self { scan, occupied, changed_words: [0; 2], counts: [0; 2], newest: 0 };
        let (batch, count) = (scan.batch_rows() * scan.stride, Mutex::new(0));
        let batches = run.occupied[0].chunks_mut(batch).zip(grid.occupied_words().chunks(batch));
        parallel::for_each(scan.setup.threads, batches, |_, (old, start)| {
            let Tally { occupied, .. } = overwrite(scan, old, start);
            *parallel::lock(&count) += occupied;
            scan.setup.progress.check()
        })?;
        run.counts[0] = *parallel::lock(&count);
        Ok(run)
    }
}

fn overwrite(scan: Scan, old: &mut [u64], next: &[u64]) -> Tally {
    dispatch!(scan.setup.level, {
        let mut tally = Tally::default();
        for (old, &next) in old.iter_mut().zip(next) {
            tally.occupied += u64::from(next.count_ones());
            tally.changed_words += u64::from(std::mem::replace(old, next) != next);
        }
        tally
    })
}

impl Automaton for WholeRun<'_> {
    fn engine(&self) -> Engine {
        Engine::Bits
    }

    fn newest(&self) -> u64 {
        self.newest
    }

    fn advance(&mut self, _most: u64) -> Result<Steps> {
        let (scan, generation, [even, odd]) = (self.scan, self.newest + 1, &mut self.occupied);
        let (parity, rows, total) = (generation as usize & 1, scan.batch_rows(), Mutex::new(Tally::default()));
        let (old, before) = if parity == 0 { (even, &**odd) } else { (odd, &**even) };
        let batches = old.chunks_mut(rows * scan.stride);
        parallel::for_each_with(
            scan.setup.threads,
            batches,
            || scan.scratch(),
            |scratch, number, old| {
                let tally = overwrite(scan, old, scan.next(before, number * rows, scratch)?);
                let total = &mut *parallel::lock(&total);
                total.occupied += tally.occupied;
                total.changed_words += tally.changed_words;
                Ok(())
            },
        )?;
        let Tally { occupied, changed_words } = *parallel::lock(&total);
        let gain = occupied.wrapping_sub(std::mem::replace(&mut self.counts[parity], occupied)) as i64;
        (self.newest, self.changed_words[parity]) = (generation, changed_words);
        Ok(Steps { last_change: if changed_words > 0 { generation } else { 0 }, gains: vec![gain] })
    }

    fn will_change(&mut self) -> Result<bool> {
        let parity = self.newest as usize & 1;
        self.scan.any_next(&self.occupied[parity], &self.occupied[parity ^ 1], |next, old| next != old)
    }

    fn census(&self) -> Census {
        Census { occupied: self.counts, differ: *self.occupied[0] != *self.occupied[1] }
    }
}

impl LocalAutomaton for WholeRun<'_> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let words = &self.occupied[parity][row * self.scan.stride..][..self.scan.stride];
        let word = |index: usize| u128::from(*words.get(index).unwrap_or(&0));
        for (out, col) in out.iter_mut().zip(cols.clone().step_by(64)) {
            let cells = ((word(col / 64) | word(col / 64 + 1) << 64) >> (col % 64)) as u64;
            *out = cells & u64::MAX >> 64usize.saturating_sub(cols.end - col);
        }
    }
}
