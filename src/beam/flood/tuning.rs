//! The tuning constants of a flood. None of them changes what is lit.

use super::sector::{self, ROWS, Sector};
use crate::beam::board::Board;
use crate::beam::walk::Beam;
use crate::simd;

/// A neighbor that gets fewer beams than this is visited at once by the same task, since waking a thread costs more.
pub(super) const FEW_BEAMS: usize = 4;

/// The sectors whose lit tiles one task counts or clears.
pub(super) const SECTORS_PER_TASK: usize = 16;

/// Fewer beams than this are never swept. The walker checks again each time that they have grown by this many.
pub(super) const GROWTH: usize = 12;

/// The rows that are swept together for as long as they hold enough beams. They fit the first-level cache.
pub(super) const SLAB_ROWS: usize = 32;
pub(super) const SLABS: usize = ROWS / SLAB_ROWS;

/// How many block rows ahead a sweep prefetches while it transposes.
pub(super) const PREFETCHED_BLOCK_ROWS: usize = 2;

/// The blocks that are sampled for the density of a sector.
const SAMPLED_BLOCKS: usize = 8;
/// From this many optics in the sample, walking is slow: a beam turns in nearly every block, which is mispredicted.
const MANY_OPTICS: u32 = 2 * SAMPLED_BLOCKS as u32;

/// The fewest beams in a slab for which sweeping it down and up costs less than walking them as far, as measured.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    pub to_keep_sweeping: usize,
    /// Higher, since the slab must first be transposed into rows, and back afterwards.
    pub to_begin: usize,
}

impl Thresholds {
    pub fn new(board: &Board, sector: Sector) -> Self {
        let beams = match simd::vector_bits(board.level) {
            512.. => 7,
            256.. => 11,
            _ => 40,
        };
        let sample = board.blocks[sector.corner..].iter().take(SAMPLED_BLOCKS.min(sector.width));
        let optics: u32 = sample.map(|block| (block.mirrors() | block.splitters()).count_ones()).sum();
        if optics >= MANY_OPTICS {
            Self { to_keep_sweeping: beams, to_begin: 2 * beams }
        } else {
            Self { to_keep_sweeping: 2 * beams, to_begin: 9 * beams }
        }
    }

    /// Whether some slab holds enough of `beams` to be swept.
    pub fn are_met_by(self, beams: &[Beam]) -> bool {
        let mut counts = [0; SLABS];
        beams.len() >= self.to_begin
            && beams.iter().any(|beam| {
                let count = &mut counts[beam.spot().block() / (sector::STRIDE * SLAB_ROWS / 8) % SLABS];
                *count += 1;
                *count >= self.to_begin
            })
    }
}
