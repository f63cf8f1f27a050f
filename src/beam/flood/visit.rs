//! One visit to a sector: [sweeps](super::sweep) where many beams are under way, and walking for the rest.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::sector::{self, BLOCK_ROWS, STRIDE, Sector, WIDTH};
use super::sweep::Sweeper;
use super::tuning::{GROWTH, Thresholds};
use crate::Result;
use crate::beam::board::{Block, Board, Spot};
use crate::beam::start::Heading;
use crate::beam::walk::{self, Beam, BeamVisitor, End};
use crate::simd::dispatch;

/// What a thread reuses from one visit to the next. Its size is bounded by a sector's.
#[derive(Default)]
pub(super) struct Workspace {
    /// The beams in the sector that have yet to be followed.
    pub pending: Vec<Beam>,
    /// By heading, the beams that have left, as they enter the neighbor.
    pub leaving: [Vec<Beam>; 4],
    sweeper: Sweeper,
}

impl Workspace {
    /// Lights what the pending beams reach within the sector.
    pub fn visit(&mut self, board: &Board, lit: &[AtomicU64], sector: Sector) -> Result<()> {
        while !self.pending.is_empty() {
            if self.pending.len() >= GROWTH
                && let thresholds = Thresholds::new(board, sector)
                && thresholds.are_met_by(&self.pending)
            {
                self.sweeper.run(board, lit, sector, thresholds, &mut self.pending, &mut self.leaving)?;
            }
            let (blocks, lit) = (&board.blocks[sector.corner..], &lit[sector.corner..]);
            let visitor =
                SectorVisitor { blocks, lit, stride: board.stride, end: sector.block_rows * STRIDE, place: 0, old: 0 };
            dispatch!(board.level, self.walk(visitor));
        }
        Ok(())
    }

    /// Follows beams depth first, until none is left or they have multiplied.
    #[inline(always)]
    fn walk(&mut self, mut visitor: SectorVisitor) {
        let mut fewest = self.pending.len();
        while self.pending.len() < fewest + GROWTH
            && let Some(beam) = self.pending.pop()
        {
            fewest = fewest.min(self.pending.len());
            match walk::follow(beam, &mut visitor) {
                End::Splitter { was_lit: true, .. } | End::Paused(_) => {}
                End::Splitter { spot, heading, .. } => self.pending.extend(walk::split(spot, heading)),
                End::Outside { block, .. } if visitor.contains(block) => {}
                End::Outside { block, bit, heading } => {
                    // A step out to the west has also left the block row.
                    let block = block.wrapping_add(usize::from(heading == Heading::West));
                    let (row, col) = Spot::new(block % (BLOCK_ROWS * STRIDE), bit).row_and_col(STRIDE);
                    self.leaving[heading as usize].push(sector::crossing(row, col, heading));
                }
            }
        }
    }
}

/// Lights the tiles of one sector.
struct SectorVisitor<'a> {
    /// The board's blocks and their lit tiles, from the sector's corner on.
    blocks: &'a [Block],
    lit: &'a [AtomicU64],
    stride: usize,
    /// The sector's blocks are numbered below this.
    end: usize,
    /// Where the block of this step lies in `blocks`, and its lit tiles.
    place: usize,
    old: u64,
}

impl SectorVisitor<'_> {
    #[inline(always)]
    fn contains(&self, number: usize) -> bool {
        (number < self.end) & (number & WIDTH == 0)
    }
}

impl BeamVisitor for SectorVisitor<'_> {
    #[inline(always)]
    fn stride(&self) -> usize {
        STRIDE
    }

    #[inline(always)]
    fn block(&mut self, number: usize) -> Option<(Block, u64)> {
        if !self.contains(number) {
            return None;
        }
        self.place = number / STRIDE * self.stride + number % STRIDE;
        self.old = self.lit[self.place].load(Relaxed);
        Some((self.blocks[self.place], self.old))
    }

    #[inline(always)]
    fn light(&mut self, tiles: u64) {
        self.lit[self.place].store(self.old | tiles, Relaxed);
    }
}
