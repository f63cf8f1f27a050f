//! The worklist: which blocks are computed in the next generation.
//!
//! A block must be computed if it, or a seat within its reach, changed in the generation before. Finding exactly those
//! anew in each generation costs as much as computing them. So a block stays on the list until it has been quiet for a
//! while, and only a block that is about to leave asks its neighbors to watch for it:
//!
//! ```text
//!          quiet for a while          quiet once more
//!   awake ------------------> drowsy ----------------> asleep
//!    | ^                        |                        |
//!    | +------------------------+------------------------+
//!    v          a change within its reach, or at the far end of a link
//!   closed: its seats are all decided, or it has none
//! ```
//!
//! A drowsy block is computed once more, for the changes that its neighbors made before they began to watch.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::Result;
use crate::memory::List;

/// Where a block is in the diagram above. From [`DROWSY`](Self::DROWSY) up, it counts the quiet generations to go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Zeroable)]
pub(crate) struct Life(u8);

impl Life {
    pub const CLOSED: Self = Self(0);
    pub const ASLEEP: Self = Self(1);
    pub const DROWSY: Self = Self(2);

    /// Drowsy after so many quiet generations, and so computed at least once more than that.
    #[inline(always)]
    pub const fn awake(patience: u8) -> Self {
        Self(Self::DROWSY.0 + patience)
    }

    #[inline(always)]
    pub fn after_quiet_generation(self) -> Self {
        Self(self.0 - 1)
    }

    #[inline(always)]
    pub fn is_listed(self) -> bool {
        self >= Self::DROWSY
    }
}

/// A block's place in the schedule. Zeros are a closed block, as the padding is.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Status {
    pub life: Life,
    /// A bit for each direction in which the next block may need waking.
    pub watched: u8,
}

/// The indices of the listed blocks, in order. Those of some block rows are therefore one slice.
#[derive(Default)]
pub(crate) struct Worklist {
    pub blocks: List<u32>,
    /// Those that join at the next [`merge`](Self::merge), in no order.
    pub woken: List<u32>,
}

impl Worklist {
    /// Moves the woken blocks to their places.
    #[inline(always)]
    pub fn merge(&mut self) -> Result<()> {
        if self.woken.is_empty() { Ok(()) } else { self.merge_some() }
    }

    fn merge_some(&mut self) -> Result<()> {
        self.woken.sort_unstable();
        let mut end = self.blocks.len();
        self.blocks.extend_from_slice(&self.woken)?;
        let blocks = &mut *self.blocks;
        for (earlier, &woken) in self.woken.iter().enumerate().rev() {
            let position = blocks[..end].partition_point(|&block| block < woken);
            blocks.copy_within(position..end, position + earlier + 1);
            blocks[position + earlier] = woken;
            end = position;
        }
        self.woken.clear();
        Ok(())
    }
}

/// The positions in a sorted list of the `blocks` with these `indices`.
#[inline(always)]
pub(crate) fn positions(blocks: &[u32], indices: &Range<usize>) -> Range<usize> {
    let position = |index: usize| match blocks {
        [first, ..] if index <= *first as usize => 0,
        [.., last] if index > *last as usize => blocks.len(),
        _ => blocks.partition_point(|&block| (block as usize) < index),
    };
    position(indices.start)..position(indices.end)
}
