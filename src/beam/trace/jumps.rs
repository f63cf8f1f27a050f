//! Jumps from each splitter to the next, worked out once for floods that would walk them again and again.
//!
//! A lit splitter lights both of its *arms*: the paths from it, through mirrors, to the next splitter or the edge. That
//! holds whichever side a beam came from, since a splitter is lit exactly when its wire is. So a flood needs no
//! headings and no mirrors: it marks the splitters that it reaches, and then paints the tiles of their arms.

use std::ops::Range;

use bitvec::vec::BitVec;
use fearless_simd::dispatch;

use crate::beam::board::{Board, Spot};
use crate::beam::walk::{self, Beam, Ink};
use crate::progress::Watch;
use crate::tiles::ones;
use crate::{Result, memory, parallel};

/// The blocks whose splitters one task walks.
const BATCH: usize = 512;
/// The number that stands for the edge. Splitters are numbered from 1, in the board's order.
const EDGE: u32 = 0;

/// Some tiles of one block.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Stroke {
    block: u32,
    tiles: u64,
}

pub(in crate::beam) struct Jumps {
    /// The number of each block's first splitter, and one past the last.
    firsts: Vec<u32>,
    /// For each splitter, those that its arms end at.
    next: Vec<[u32; 2]>,
    /// Where each splitter's strokes begin, and the end.
    offsets: Vec<u32>,
    strokes: Vec<Stroke>,
}

/// A worker's splitters, as a set and in the order reached. Between floods, the set holds only [`EDGE`].
pub(in crate::beam) struct Reached {
    set: BitVec<u64>,
    /// With two spare places, since it is written before it is known to grow.
    queue: Vec<u32>,
}

impl Jumps {
    pub fn new(board: &Board, watch: Watch) -> Result<Self> {
        // At most one arm comes into a block by each of its 32 ways in.
        let most_strokes = 32 * board.blocks.len() as u64 + board.splitters;
        memory::index(most_strokes as usize)?;
        let need = 2 * size_of::<Stroke>() as u64 * (most_strokes + board.splitters);
        memory::ensure(need, &"a table of jumps", memory::MORE_MEMORY)?;

        let mut firsts = memory::dense(board.blocks.len() + 1)?;
        firsts[0] = EDGE + 1;
        for (index, block) in board.blocks.iter().enumerate() {
            firsts[index + 1] = firsts[index] + block.splitters().count_ones();
        }
        let mut jumps = Self { firsts, next: vec![[EDGE; 2]], offsets: vec![0, 0], strokes: Vec::new() };
        let mut batches = vec![Batch::default(); board.blocks.len().div_ceil(BATCH)];
        parallel::for_each(board.threads, batches.iter_mut(), |index, batch| {
            let blocks = index * BATCH..board.blocks.len().min((index + 1) * BATCH);
            dispatch!(board.level, _simd => jumps.walk(board, blocks, batch));
            watch.check()
        })?;
        memory::reserve_exact(&mut jumps.strokes, batches.iter().map(|batch| batch.strokes.len()).sum())?;
        for Batch { next, ends, strokes } in batches {
            jumps.next.extend(next);
            jumps.offsets.extend(ends.into_iter().map(|end| end + jumps.strokes.len() as u32));
            jumps.strokes.extend(strokes);
        }
        Ok(jumps)
    }

    pub fn none_reached(&self) -> Result<Reached> {
        let mut set = BitVec::from_vec(memory::sparse(self.next.len().div_ceil(64))?);
        set.set(EDGE as usize, true);
        Ok(Reached { set, queue: memory::sparse(self.next.len() + 2)? })
    }

    /// Calls `paint` with blocks and tiles that together are what `beam` lights. It must start a whole wire.
    #[inline(always)]
    pub fn flood(&self, board: &Board, beam: Beam, reached: &mut Reached, mut paint: impl FnMut(usize, u64)) {
        let (set, queue) = (reached.set.as_raw_mut_slice(), &mut reached.queue);
        let (mut done, mut len) = (0, 0);
        let mut found = [self.arm(board, beam, &mut paint), EDGE];
        loop {
            for splitter in found {
                let (word, bit) = (&mut set[splitter as usize / 64], 1 << (splitter % 64));
                queue[len] = splitter;
                len += usize::from(*word & bit == 0);
                *word |= bit;
            }
            if done == len {
                break;
            }
            found = self.next[queue[done] as usize];
            done += 1;
        }
        // Taken a word at a time, neighboring splitters have their strokes in one run.
        for &splitter in &queue[..len] {
            let first = splitter as usize / 64 * 64;
            let mut bits = std::mem::take(&mut set[first / 64]);
            while bits != 0 {
                let after = bits.wrapping_add(1 << bits.trailing_zeros());
                let offset = |bits: u64| self.offsets[first + bits.trailing_zeros() as usize] as usize;
                self.strokes[offset(bits)..offset(after)]
                    .iter()
                    .for_each(|each| paint(each.block as usize, each.tiles));
                bits &= after;
            }
        }
        set[0] = 1 << EDGE;
    }

    #[inline(always)]
    fn walk(&self, board: &Board, blocks: Range<usize>, Batch { next, ends, strokes }: &mut Batch) {
        for block in blocks {
            for bit in ones(board.blocks[block].splitters()) {
                let splitter = Spot::new(block, bit);
                let mut own = Stroke { block: block as u32, tiles: splitter.mask() };
                let start = strokes.len();
                let mut paint = |at: usize, tiles| match strokes[start..].last_mut() {
                    _ if at == block => own.tiles |= tiles,
                    Some(last) if last.block as usize == at => last.tiles |= tiles,
                    _ => strokes.push(Stroke { block: at as u32, tiles }),
                };
                let [one, other] = board.outputs(splitter);
                let one = self.arm(board, Beam::leaving(splitter, one), &mut paint);
                next.push([one, self.arm(board, Beam::leaving(splitter, other), &mut paint)]);
                strokes.push(own);
                ends.push(strokes.len() as u32);
            }
        }
    }

    /// Paints the way of `beam` to the next splitter, and returns its number.
    #[inline(always)]
    fn arm(&self, board: &Board, beam: Beam, paint: &mut impl FnMut(usize, u64)) -> u32 {
        let mut ink = ArmInk { paint, end: Spot::NONE };
        walk::follow(board, beam, &mut ink);
        if ink.end == Spot::NONE { EDGE } else { self.firsts[ink.end.block()] + board.rank(ink.end) as u32 }
    }
}

/// A part of the tables, with the ends of each splitter's strokes among its own.
#[derive(Clone, Default)]
struct Batch {
    next: Vec<[u32; 2]>,
    ends: Vec<u32>,
    strokes: Vec<Stroke>,
}

/// Passes every splitter for lit, so that a beam ends at the first.
struct ArmInk<F> {
    paint: F,
    end: Spot,
}

impl<F: FnMut(usize, u64)> Ink for ArmInk<F> {
    #[inline(always)]
    fn lit(&self, _: usize) -> Option<u64> {
        Some(!0)
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, _: u64) {
        (self.paint)(block, tiles);
    }

    #[inline(always)]
    fn end_at(&mut self, splitter: Spot) {
        self.end = splitter;
    }
}
