//! Jumps from each splitter to the next, worked out once for floods that would walk them again and again.
//!
//! A lit splitter lights both of its arms, whichever side a beam came from. So a flood needs no headings and no
//! mirrors: it marks the splitters that it reaches, and then paints the tiles of their arms.

use std::ops::Range;

use bitvec::prelude::*;

use super::tuning::{BATCH_BLOCKS, BATCHES_PER_WORKER};
use crate::beam::board::{Board, Spot};
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::start::Start;
use crate::beam::walk::{self, Beam, End};
use crate::memory::{self, Buffer, List};
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Result, parallel};

/// The number that stands for the edge. The splitters follow it.
const EDGE: u32 = 0;

/// Some tiles of one block.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, packed(4))]
struct BlockTiles {
    block: u32,
    tiles: u64,
}

pub(super) struct Jumps {
    splitters: Splitters,
    table: Table,
}

#[derive(Default)]
struct Table {
    /// For each splitter, those that its arms end at.
    next: List<[u32; 2]>,
    /// Where each splitter's entries in `arms` end. The whole table begins with an extra 0; a task's part does not.
    offsets: List<u32>,
    arms: List<BlockTiles>,
}

/// A worker's visited sets. Between floods they hold only [`EDGE`].
pub(super) struct Workspace {
    splitters: Buffer<u64>,
    /// The splitters in the order reached. It has two spare places, since the search writes before it tests.
    queue: Buffer<u32>,
    tiles: Buffer<u64>,
    /// The words of `tiles` that are not 0, with one spare place.
    dirty: Buffer<u32>,
}

impl Table {
    /// Moves the splitters of `part` to the end.
    fn take_in(&mut self, part: &mut Self) -> Result<()> {
        self.next.extend_from_slice(&part.next)?;
        self.offsets.extend(part.offsets.iter().map(|end| end + self.arms.len() as u32))?;
        self.arms.extend_from_slice(&part.arms)?;
        part.next.clear();
        part.offsets.clear();
        part.arms.clear();
        Ok(())
    }
}

impl Jumps {
    pub fn new(board: &Board, progress: ProgressRef) -> Result<Self> {
        // At most one arm comes into a block by each of its 32 ways in.
        let most_entries = 32 * board.blocks.len() as u64 + board.splitters;
        memory::index(most_entries as usize)?;
        let need = size_of::<BlockTiles>() as u64 * (most_entries + board.splitters);
        memory::ensure(need, &"a table of jumps", memory::MORE_MEMORY)?;

        let mut jumps = Self { splitters: Splitters::new(board, Selection::All, progress)?, table: Table::default() };
        jumps.table.next.push([EDGE; 2])?;
        jumps.table.offsets.extend_from_slice(&[0, 0])?;
        let mut parts: Vec<_> = (0..BATCHES_PER_WORKER * board.workers).map(|_| Table::default()).collect();
        for wave in parallel::batches(board.blocks.len(), parts.len() * BATCH_BLOCKS) {
            let batches = parallel::batches(wave.len(), BATCH_BLOCKS).zip(&mut parts);
            parallel::for_each(board.workers, batches, |_, (blocks, part)| {
                dispatch!(board.level, jumps.walk(board, wave.start + blocks.start..wave.start + blocks.end, part))?;
                progress.check()
            })?;
            parts.iter_mut().try_for_each(|part| jumps.table.take_in(part))?;
        }
        Ok(jumps)
    }

    pub fn workspace(&self, board: &Board) -> Result<Workspace> {
        let len = self.table.next.len();
        let mut splitters = Buffer::dense(len.div_ceil(64))?;
        splitters.view_bits_mut::<Lsb0>().set(EDGE as usize, true);
        let (queue, dirty) = (Buffer::sparse(len + 2)?, Buffer::sparse(board.blocks.len() + 1)?);
        Ok(Workspace { splitters, queue, tiles: Buffer::dense(board.blocks.len())?, dirty })
    }

    /// The tiles that an edge start energizes. Both sets are used as raw words, 64 bits at a time.
    #[inline(always)]
    pub fn count(&self, board: &Board, start: Start, workspace: &mut Workspace) -> u64 {
        let (reached, queue) = (&mut *workspace.splitters, &mut *workspace.queue);
        let (words, dirty) = (&mut *workspace.tiles, &mut *workspace.dirty);
        let (next, offsets, arms) = (&*self.table.next, &*self.table.offsets, &*self.table.arms);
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
            found = next[queue[done] as usize];
            done += 1;
        }
        // Splitters with consecutive numbers have their arms side by side, so each run of set bits is one slice.
        for &splitter in &queue[..len] {
            let first = splitter as usize / 64 * 64;
            let mut bits = std::mem::take(&mut reached[first / 64]);
            while bits != 0 {
                let after = bits.wrapping_add(1 << bits.trailing_zeros());
                let offset = |bits: u64| offsets[first + bits.trailing_zeros() as usize] as usize;
                for arm in &arms[offset(bits)..offset(after)] {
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
    fn walk(&self, board: &Board, blocks: Range<usize>, Table { next, offsets, arms }: &mut Table) -> Result<()> {
        for block in blocks {
            for bit in ones(self.splitters.in_block(block)) {
                let splitter = Spot::new(block, bit);
                let mut own = BlockTiles { block: block as u32, tiles: splitter.mask() };
                let (start, mut outcome) = (arms.len(), Ok(()));
                let mut paint = |at: usize, tiles| match arms[start..].last_mut() {
                    _ if tiles == 0 => {}
                    _ if at == block => own.tiles |= tiles,
                    Some(last) if last.block as usize == at => last.tiles |= tiles,
                    _ if outcome.is_ok() => outcome = arms.push(BlockTiles { block: at as u32, tiles }),
                    _ => {}
                };
                let [one, other] = board.outputs(splitter);
                let one = self.arm(board, Beam::leaving(splitter, one), &mut paint);
                let other = self.arm(board, Beam::leaving(splitter, other), &mut paint);
                outcome?;
                next.push([one, other])?;
                arms.push(own)?;
                offsets.push(arms.len() as u32)?;
            }
        }
        Ok(())
    }

    /// Paints the way of `beam` to the next splitter, and returns its number.
    #[inline(always)]
    fn arm(&self, board: &Board, beam: Beam, paint: &mut impl FnMut(usize, u64)) -> u32 {
        let end = walk::follow_arm(
            board,
            beam,
            #[inline(always)]
            |leg| {
                leg.for_each_block(board.stride, &mut *paint);
                true
            },
        );
        match end {
            End::Splitter { spot, .. } => self.splitters.number(spot).map_or(EDGE, |number| number + 1),
            _ => EDGE,
        }
    }
}
