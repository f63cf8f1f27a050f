//! The engine `trace`: one flood for each start, fanned out over the pool.
//!
//! Each worker reuses one packed visited set. It lists the words that a flood makes nonzero, so counting and clearing
//! cost no more than the flood did. Floods walk the board, or where they are long, go by a table of [`jumps`].

mod jumps;

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use fearless_simd::dispatch;

use super::board::{Board, Lit};
use super::start::{EdgeStarts, Start};
use super::walk::{self, Beam, Ink};
use crate::progress::Watch;
use crate::{Result, memory, parallel};
use jumps::{Jumps, Reached};

/// Below this many tiles times starts, all the floods together take less time than waking the pool.
const SMALL_JOB: u64 = 1 << 18;
/// The starts whose cost stands for that of all.
const SAMPLES: usize = 16;

/// A table of jumps, if walking from all of `starts` would likely take over `steps` steps and there is room for one.
pub(super) fn jumps_if_over(board: &Board, starts: EdgeStarts, steps: i64, watch: Watch) -> Result<Option<Jumps>> {
    let long = board.splitters > 0 && !looks_cheaper_than(board, starts, steps)?;
    Ok(long.then(|| Jumps::new(board, watch).ok()).flatten())
}

/// The tiles that each of `starts` energizes, or `None` once walking has taken about `steps` steps. A step crosses one
/// block, or goes as far as an optic in it.
pub(super) fn counts(
    board: &Board,
    starts: EdgeStarts,
    jumps: Option<&Jumps>,
    steps: i64,
    watch: Watch,
) -> Result<Option<Vec<u64>>> {
    watch.expect(starts.len() as u64);
    let mut counts = memory::dense(starts.len())?;
    let small = board.cells().saturating_mul(starts.len() as u64) < SMALL_JOB;
    let workers = if small { 1 } else { board.workers(rayon::current_num_threads()) };
    // Many batches for each worker, since a start costs anything from one step to the whole grid.
    let batch = (starts.len() / (workers * 256)).clamp(1, 1024);
    let steps = AtomicI64::new(steps);
    parallel::for_each_with(
        workers,
        counts.chunks_mut(batch),
        || Ok((Tracer::new(board, jumps)?, board.dark(starts.len() / workers)?)),
        |(tracer, visited), index, counts| {
            let allowed = steps.load(Relaxed);
            tracer.fuel = allowed;
            for (count, index) in counts.iter_mut().zip(index * batch..).take_while(|_| allowed >= 0) {
                watch.check()?;
                *count = tracer.count(board, starts.get(index), visited.as_raw_mut_slice());
            }
            steps.fetch_sub(allowed - tracer.fuel, Relaxed);
            watch.advance(counts.len() as u64)
        },
    )?;
    Ok((steps.into_inner() >= 0).then_some(counts))
}

/// Whether all of `starts` are likely to take under `steps` steps, going by a sample.
pub(super) fn looks_cheaper_than(board: &Board, starts: EdgeStarts, steps: i64) -> Result<bool> {
    // A flood wanders over many small pages before its fuel runs out, so this set is on huge ones.
    let (mut tracer, mut visited) = (Tracer::new(board, None)?, Lit::new(board.blocks.len())?);
    let budget = steps / starts.len().div_ceil(SAMPLES).max(1) as i64;
    // Multiples of the golden ratio spread evenly, yet fall into step with no pattern.
    let place = |sample: usize| ((sample as f64 * 0.618_033_988_75).fract() * starts.len() as f64) as usize;
    let mut left = budget;
    Ok((1..=SAMPLES.min(starts.len())).all(|sample| {
        // A start that takes a quarter of the budget alone has most likely met a flood that many others share.
        let allowed = left.min(budget / 4);
        tracer.fuel = allowed;
        tracer.count(board, starts.get(place(sample)), &mut visited);
        left -= allowed - tracer.fuel;
        tracer.fuel >= 0
    }))
}

struct Tracer<'a> {
    jumps: Option<(&'a Jumps, Reached)>,
    /// Room for every block and one more, since `paint` writes before it decides.
    dirty: Vec<u32>,
    pending: Vec<Beam>,
    /// The steps left. Below 0, floods are cut short.
    fuel: i64,
}

impl<'a> Tracer<'a> {
    fn new(board: &Board, jumps: Option<&'a Jumps>) -> Result<Self> {
        let jumps = jumps.zip(jumps.map(Jumps::none_reached).transpose()?);
        Ok(Self { jumps, dirty: memory::sparse(board.blocks.len() + 1)?, pending: Vec::new(), fuel: 0 })
    }

    /// `words` must be all zeros, and is left so.
    fn count(&mut self, board: &Board, start: Start, words: &mut [u64]) -> u64 {
        dispatch!(board.level, _simd => self.flood(board, Beam::from_start(board, start), words))
    }

    #[inline(always)]
    fn flood(&mut self, board: &Board, beam: Beam, words: &mut [u64]) -> u64 {
        let mut ink = Marks { words, dirty: &mut self.dirty, len: 0, fuel: self.fuel };
        if let Some((jumps, reached)) = &mut self.jumps {
            jumps.flood(board, beam, reached, |block, tiles| ink.paint(block, tiles, 0));
        } else {
            self.pending.push(beam);
            walk::flood(board, &mut self.pending, &mut ink);
            self.fuel = ink.fuel;
        }
        let mut count = 0;
        for &block in &ink.dirty[..ink.len] {
            count += u64::from(std::mem::take(&mut ink.words[block as usize]).count_ones());
        }
        count
    }
}

struct Marks<'a> {
    words: &'a mut [u64],
    dirty: &'a mut [u32],
    len: usize,
    fuel: i64,
}

impl Ink for Marks<'_> {
    #[inline(always)]
    fn lit(&self, block: usize) -> Option<u64> {
        (self.fuel >= 0).then(|| self.words[block])
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, _: u64) {
        let old = self.words[block];
        self.words[block] = old | tiles;
        // The size limit keeps block numbers within 32 bits.
        self.dirty[self.len] = block as u32;
        self.len += usize::from((old == 0) & (tiles != 0));
        self.fuel -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Generator, Pattern};
    use crate::{Puzzle, Simd};

    /// Few of the grids that the reference solver can check have floods long enough to be given a table.
    #[test]
    fn jumping_equals_walking() {
        let sized = |seed: u64| Generator::new(Puzzle::Beam, 1 + seed as usize % 71, 1 + seed as usize % 59).seed(seed);
        let random = (0..400).map(|seed| sized(seed).density((seed % 21) as f64 / 20.0));
        let patterns = Pattern::ALL.iter().filter(|pattern| pattern.fits(Puzzle::Beam));
        let designed = patterns.flat_map(|&pattern| [40, 58, 130].map(|seed| sized(seed).pattern(pattern)));
        for generator in random.chain(designed) {
            let grid = generator.grid().unwrap();
            let (board, starts) = (Board::new(&grid, Simd::Auto.level()).unwrap(), EdgeStarts::all(&grid));
            let by = |jumps| counts(&board, starts, jumps, i64::MAX, Watch(None)).unwrap().unwrap();
            let jumps = Jumps::new(&board, Watch(None)).unwrap();
            assert_eq!(by(Some(&jumps)), by(None), "{generator:?}");
        }
    }
}
