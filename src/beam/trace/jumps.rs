//! Jumps from each splitter to the next, worked out once for floods that would walk them again and again.
//!
//! A lit splitter lights both of its arms, whichever side a beam came from. So a flood needs no headings and no
//! mirrors: it marks the splitters that it reaches, and then paints the tiles of their arms.

use std::ops::Range;

use bitvec::vec::BitVec;

use crate::beam::board::{Board, Spot};
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::start::Start;
use crate::beam::walk::visited::empty_bits;
use crate::beam::walk::{self, Beam, End};
use crate::memory::{self, Buffer};
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Result, parallel};

/// The blocks whose splitters one task walks.
const BATCH: usize = 512;
/// The number that stands for the edge. The splitters follow it.
const EDGE: u32 = 0;

/// Some tiles of one block.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct BlockTiles {
    block: u32,
    tiles: u64,
}

pub(super) struct Jumps {
    splitters: Splitters,
    /// For each splitter, those that its arms end at.
    next: Vec<[u32; 2]>,
    /// Where each splitter's `arms` begin, and the end.
    offsets: Vec<u32>,
    arms: Vec<BlockTiles>,
}

/// A worker's visited sets. Between floods they hold only [`EDGE`].
pub(super) struct Workspace {
    splitters: BitVec<u64>,
    /// The splitters in the order reached. It has two spare places, since it is written before it is known to grow.
    queue: Buffer<u32>,
    tiles: BitVec<u64>,
    /// The words of `tiles` that are not 0, with one spare place.
    dirty: Buffer<u32>,
}

/// A part of the tables, with the ends of each splitter's arms among its own.
#[derive(Clone, Default)]
struct Batch {
    next: Vec<[u32; 2]>,
    ends: Vec<u32>,
    arms: Vec<BlockTiles>,
}

impl Jumps {
    pub fn new(board: &Board, progress: ProgressRef) -> Result<Self> {
        // At most one arm comes into a block by each of its 32 ways in. The batches are held twice while they are joined.
        let most_entries = 32 * board.blocks.len() as u64 + board.splitters;
        memory::index(most_entries as usize)?;
        let need = 2 * size_of::<BlockTiles>() as u64 * (most_entries + board.splitters);
        memory::ensure(need, &"a table of jumps", memory::MORE_MEMORY)?;

        let splitters = Splitters::new(board, Selection::All, progress)?;
        let mut jumps = Self { splitters, next: vec![[EDGE; 2]], offsets: vec![0, 0], arms: Vec::new() };
        let mut batches = vec![Batch::default(); board.blocks.len().div_ceil(BATCH)];
        let work = parallel::batches(board.blocks.len(), BATCH).zip(&mut batches);
        parallel::for_each(board.threads, work, |_, (blocks, batch)| {
            dispatch!(board.level, jumps.walk(board, blocks, batch))?;
            progress.check()
        })?;
        memory::reserve_exact(&mut jumps.next, jumps.splitters.len())?;
        memory::reserve_exact(&mut jumps.offsets, jumps.splitters.len())?;
        memory::reserve_exact(&mut jumps.arms, batches.iter().map(|batch| batch.arms.len()).sum())?;
        for Batch { next, ends, arms } in batches {
            jumps.next.extend(next);
            jumps.offsets.extend(ends.into_iter().map(|end| end + jumps.arms.len() as u32));
            jumps.arms.extend(arms);
        }
        Ok(jumps)
    }

    pub fn workspace(&self, board: &Board) -> Result<Workspace> {
        let mut splitters = empty_bits(self.next.len())?;
        splitters.set(EDGE as usize, true);
        let (queue, dirty) = (Buffer::sparse(self.next.len() + 2)?, Buffer::sparse(board.blocks.len() + 1)?);
        Ok(Workspace { splitters, queue, tiles: empty_bits(64 * board.blocks.len())?, dirty })
    }

    /// The tiles that an edge start energizes. Both sets are used as raw words, 64 bits at a time.
    #[inline(always)]
    pub fn count(&self, board: &Board, start: Start, workspace: &mut Workspace) -> u64 {
        let (reached, queue) = (workspace.splitters.as_raw_mut_slice(), &mut *workspace.queue);
        let (words, dirty) = (workspace.tiles.as_raw_mut_slice(), &mut *workspace.dirty);
        let mut dirty_len = 0;
        let mut paint = |block: usize, tiles: u64| {
            let old = words[block];
            words[block] = old | tiles;
            dirty[dirty_len] = block as u32;
            dirty_len += usize::from((old == 0) & (tiles != 0));
        };

        let (mut done, mut len) = (0, 0);
        let mut found = [self.arm(board, Beam::from_start(board, start), &mut paint), EDGE];
        loop {
            for splitter in found {
                let (word, bit) = (&mut reached[splitter as usize / 64], 1 << (splitter % 64));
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
        // Taken a word at a time, neighboring splitters have their arms in one run.
        for &splitter in &queue[..len] {
            let first = splitter as usize / 64 * 64;
            let mut bits = std::mem::take(&mut reached[first / 64]);
            while bits != 0 {
                let after = bits.wrapping_add(1 << bits.trailing_zeros());
                let offset = |bits: u64| self.offsets[first + bits.trailing_zeros() as usize] as usize;
                for arm in &self.arms[offset(bits)..offset(after)] {
                    paint(arm.block as usize, arm.tiles);
                }
                bits &= after;
            }
        }
        reached[0] = 1 << EDGE;

        let mut count = 0;
        for &block in &dirty[..dirty_len] {
            count += u64::from(std::mem::take(&mut words[block as usize]).count_ones());
        }
        count
    }

    #[inline(always)]
    fn walk(&self, board: &Board, blocks: Range<usize>, Batch { next, ends, arms }: &mut Batch) -> Result<()> {
        for block in blocks {
            for bit in ones(self.splitters.in_block(block)) {
                let splitter = Spot::new(block, bit);
                let mut own = BlockTiles { block: block as u32, tiles: splitter.mask() };
                let (start, mut outcome) = (arms.len(), Ok(()));
                let mut paint = |at: usize, tiles| match arms[start..].last_mut() {
                    _ if at == block => own.tiles |= tiles,
                    Some(last) if last.block as usize == at => last.tiles |= tiles,
                    _ if outcome.is_ok() => outcome = memory::push(arms, BlockTiles { block: at as u32, tiles }),
                    _ => {}
                };
                let [one, other] = board.outputs(splitter);
                let one = self.arm(board, Beam::leaving(splitter, one), &mut paint);
                let other = self.arm(board, Beam::leaving(splitter, other), &mut paint);
                outcome?;
                memory::push(next, [one, other])?;
                memory::push(arms, own)?;
                memory::push(ends, arms.len() as u32)?;
            }
        }
        Ok(())
    }

    /// Paints the way of `beam` to the next splitter, and returns its number.
    #[inline(always)]
    fn arm(&self, board: &Board, beam: Beam, paint: &mut impl FnMut(usize, u64)) -> u32 {
        let end = walk::follow_arm(board, beam, |step| {
            step.each_block(board.stride).for_each(|block| paint(block, step.tiles()));
            true
        });
        match end {
            End::Splitter { spot, .. } => self.splitters.number(spot).map_or(EDGE, |number| number + 1),
            _ => EDGE,
        }
    }
}
