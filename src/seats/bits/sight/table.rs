//! What a block knows of its links in a run that is not monotone. There every block is at work at once, so this is
//! small: two bytes for each end, in one table in compressed sparse rows, with a row for each block.

use bytemuck::Zeroable;

use super::ends::{self, EndsAt, LinkChange, View};
use crate::memory::Buffer;
use crate::seats::bits::block::{BLOCK_HEIGHT, Place, Plane};
use crate::seats::bits::layout::{Layout, batch_block_rows};
use crate::simd::dispatch;
use crate::{Result, parallel};

const ALL_CELLS: Plane = [!0; BLOCK_HEIGHT];

/// A [`View`], and above it two bits that tell whether the far seat is occupied in the even and in the odd generation.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct End(u16);

impl End {
    const VIEW_BITS: u32 = 12;

    #[inline(always)]
    fn occupied(odd: bool) -> u16 {
        1 << Self::VIEW_BITS << u32::from(odd)
    }

    #[inline(always)]
    pub fn view(self) -> View {
        View(self.0 % (1 << Self::VIEW_BITS))
    }

    /// A plane with only the end's seat, if the far seat is occupied in a generation of this parity. Otherwise it has
    /// only a bit of the apron, which does no harm and saves a branch.
    #[inline(always)]
    pub fn seeing(self, odd: bool) -> &'static Plane {
        /// Any 16 consecutive words have one bit set. Where they begin chooses its lane and its column.
        static ONE_CELL: [u32; 33 * BLOCK_HEIGHT] = {
            let (mut words, mut bit) = ([0; 33 * BLOCK_HEIGHT], 0);
            while bit < 32 {
                words[bit * BLOCK_HEIGHT + BLOCK_HEIGHT - 1] = 1 << bit;
                bit += 1;
            }
            words
        };
        let first = self.view().bit() * BLOCK_HEIGHT + (BLOCK_HEIGHT - 1 - self.view().lane());
        let first = std::hint::select_unpredictable(self.0 & Self::occupied(odd) != 0, first, 0);
        ONE_CELL[first..].first_chunk().expect("a plane's length follows the last bit")
    }
}

/// Where each block's ends begin in the table, and the table's length.
pub(crate) fn offsets(layout: &Layout) -> Result<Buffer<usize>> {
    let (setup, shape) = (layout.setup, layout.shape);
    let mut offsets: Buffer<usize> = Buffer::dense(shape.blocks() + 1)?;
    let batch = batch_block_rows(shape, setup.threads);
    let batches = offsets[1..][shape.indices(&shape.all_block_rows())].chunks_mut(batch * shape.pitch());
    parallel::for_each(setup.threads, batches, |number, counts| {
        for (counts, block_row) in counts.chunks_mut(shape.pitch()).zip((number * batch + 1) as u32..) {
            dispatch!(setup.level, simd => {
                for (count, block_col) in counts[1..].iter_mut().zip(1..) {
                    let ends = ends::find(simd, layout, Place { block_row, block_col });
                    *count = EndsAt::new(simd, &ends, &ALL_CELLS).count();
                }
            });
        }
        setup.progress.check()
    })?;
    for index in 0..shape.blocks() {
        offsets[index + 1] += offsets[index];
    }
    Ok(offsets)
}

/// Writes a block's row of the table, sorted by view, with no far seat occupied.
pub(crate) fn fill(layout: &Layout, place: Place, row: &mut [End]) {
    let mut len = 0;
    dispatch!(layout.setup.level, simd => {
        EndsAt::new(simd, &ends::find(simd, layout, place), &ALL_CELLS).for_each(#[inline(always)] |view| {
            row[len] = End(view.0);
            len += 1;
        })
    });
    row.sort_unstable_by_key(|end| end.0);
}

/// Notes in a block's row that a far seat has changed.
#[inline(always)]
pub(crate) fn note(row: &mut [End], change: LinkChange) {
    let index = row.partition_point(|end| end.view() < change.view);
    debug_assert!(row[index].view() == change.view);
    row[index].0 ^= End::occupied(change.odd);
}
