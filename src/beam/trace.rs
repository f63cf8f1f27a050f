//! The engine `trace`: one flood for each start, fanned out over the pool.
//!
//! Each worker reuses one packed visited set. It lists the words that a flood makes nonzero, so counting and clearing
//! cost no more than the flood did.

use fearless_simd::dispatch;

use super::board::{Board, Lit};
use super::start::EdgeStarts;
use super::walk::{self, Beam, Ink};
use crate::progress::Watch;
use crate::{Result, memory, parallel};

/// Below this many tiles times starts, all the floods together take less time than waking the pool.
const SMALL_JOB: u64 = 1 << 18;

/// The tiles that each of `starts` energizes.
pub(super) fn counts(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Vec<u64>> {
    let mut counts = memory::dense(starts.len())?;
    let small = board.cells().saturating_mul(starts.len() as u64) < SMALL_JOB;
    let workers = if small { 1 } else { board.workers(rayon::current_num_threads()) };
    // Many batches for each worker, since a start costs anything from one step to the whole grid.
    let batch = (starts.len() / (workers * 256)).clamp(1, 1024);
    parallel::for_each_with(
        workers,
        counts.chunks_mut(batch),
        || Tracer::new(board),
        |tracer, index, counts| {
            for (count, index) in counts.iter_mut().zip(index * batch..) {
                watch.check()?;
                let beam = Beam::from_start(board, starts.get(index));
                *count = dispatch!(board.level, _simd => tracer.count(board, beam));
            }
            watch.advance(counts.len() as u64)
        },
    )?;
    Ok(counts)
}

struct Tracer {
    visited: Lit,
    /// Room for every block and one more, since `paint` writes before it decides.
    dirty: Vec<u32>,
    pending: Vec<Beam>,
}

impl Tracer {
    fn new(board: &Board) -> Result<Self> {
        Ok(Self { visited: board.dark()?, dirty: memory::sparse(board.blocks.len() + 1)?, pending: Vec::new() })
    }

    #[inline(always)]
    fn count(&mut self, board: &Board, beam: Beam) -> u64 {
        let mut ink = Marks { words: self.visited.as_raw_mut_slice(), dirty: &mut self.dirty, len: 0 };
        self.pending.push(beam);
        walk::flood(board, &mut self.pending, &mut ink);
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
}

impl Ink for Marks<'_> {
    #[inline(always)]
    fn lit(&self, block: usize) -> Option<u64> {
        Some(self.words[block])
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, _: u64) {
        let old = self.words[block];
        self.words[block] = old | tiles;
        // The size limit keeps block numbers within 32 bits.
        self.dirty[self.len] = block as u32;
        self.len += usize::from((old == 0) & (tiles != 0));
    }
}
