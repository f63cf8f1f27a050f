//! The state of a run: what its workers all read, and what is split among them by block rows.

use std::ops::Range;
use std::sync::Arc;

use super::block::Plane;
use super::layout::Layout;
use super::method::{Links, Method};
use super::schedule::awake::Status;
use super::schedule::trapezoid::Trapezoid;
use super::sight::lines::Lines;
use super::sight::pool::{Lease, Pool};
use super::sight::table::End;
use crate::Result;
use crate::memory::Buffer;

/// What all the workers of a run read.
pub(crate) struct Context<'a> {
    pub layout: Arc<Layout<'a>>,
    pub method: Method,
    pub(super) lines: Lines,
    pub(super) pool: Pool,
    /// Where each block's ends begin in [`State::ends`], if the run has those.
    pub(super) offsets: Buffer<usize>,
    /// The block rows that are computed at all.
    pub limit: Trapezoid,
    pub probe: Probe,
}

/// What is recorded as the generations go by.
#[derive(Default)]
pub(crate) struct Probe {
    /// The block rows whose occupied seats are counted in each generation.
    pub counted: Range<usize>,
    /// Changes are logged where one of these ranges of block rows meets `logged_cols`.
    pub logged_rows: [Range<usize>; 2],
    pub logged_cols: Range<usize>,
}

impl Probe {
    #[inline(always)]
    pub(super) fn is_idle(&self) -> bool {
        self.counted.is_empty() && self.logged_cols.is_empty()
    }
}

/// The state of all blocks, by their indices.
pub(crate) struct State {
    /// The occupied seats in the even and the odd generation.
    pub occupied: Buffer<[Plane; 2]>,
    pub statuses: Buffer<Status>,
    /// It is empty unless the run keeps its links in planes.
    leases: Buffer<Lease>,
    /// It is empty unless the run keeps its links in a table.
    ends: Buffer<End>,
}

impl State {
    pub(super) fn new(context: &Context) -> Result<Self> {
        let blocks = context.layout.shape.blocks();
        Ok(Self {
            occupied: Buffer::dense(blocks)?,
            statuses: Buffer::dense(blocks)?,
            leases: Buffer::dense(if context.method.links == Links::Planes { blocks } else { 0 })?,
            ends: Buffer::dense(context.offsets.last().copied().unwrap_or(0))?,
        })
    }

    pub fn all(&mut self) -> Blocks<'_> {
        let Self { occupied, statuses, leases, ends } = self;
        Blocks { first: 0, first_end: 0, occupied, statuses, leases, ends }
    }
}

/// The part of a [`State`] that one task owns. Its slices begin with the block whose index is `first`.
pub(crate) struct Blocks<'s> {
    pub(super) first: usize,
    pub(super) first_end: usize,
    pub(super) occupied: &'s mut [[Plane; 2]],
    pub(super) statuses: &'s mut [Status],
    pub(super) leases: &'s mut [Lease],
    pub(super) ends: &'s mut [End],
}

impl Blocks<'_> {
    /// Takes the blocks before the index `end` off the front.
    pub(super) fn split_front(&mut self, context: &Context, end: usize) -> Self {
        fn front<'s, T>(items: &mut &'s mut [T], len: usize) -> &'s mut [T] {
            items.split_off_mut(..len).unwrap_or_default()
        }
        let last_end = context.offsets.get(end).copied().unwrap_or(0);
        let (count, ends) = (end - self.first, last_end - self.first_end);
        Self {
            first: std::mem::replace(&mut self.first, end),
            first_end: std::mem::replace(&mut self.first_end, last_end),
            occupied: front(&mut self.occupied, count),
            statuses: front(&mut self.statuses, count),
            leases: front(&mut self.leases, count),
            ends: front(&mut self.ends, ends),
        }
    }

    /// A block's status, if it is one of these.
    #[inline(always)]
    pub(super) fn status(&mut self, index: usize) -> Option<&mut Status> {
        self.statuses.get_mut(index.wrapping_sub(self.first))
    }

    /// A block's row of the table of links.
    #[inline(always)]
    pub(super) fn ends(&mut self, context: &Context, index: usize) -> &mut [End] {
        &mut self.ends[context.offsets[index] - self.first_end..context.offsets[index + 1] - self.first_end]
    }
}
