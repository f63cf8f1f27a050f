//! One start on any tile.
//!
//! A start inside the grid lights only the part of its wire that lies ahead, which a flood would take for all of it. So
//! the flood begins where that part ends, and the part itself is painted last.

use super::step::{self, Beam, End, Step};
use crate::Result;
use crate::beam::board::Board;
use crate::beam::start::Start;
use crate::progress::ProgressRef;

/// The tiles from a start up to a flat side, to the edge, or once round a closed loop.
pub(crate) struct FirstWire<'a> {
    board: &'a Board<'a>,
    start: Start,
}

impl<'a> FirstWire<'a> {
    pub fn new(board: &'a Board<'a>, start: Start) -> Self {
        Self { board, start }
    }

    /// The beam that hits a flat side at its end, unless there is none or `budget` falls to 0 first.
    pub fn flat_side(&self, budget: &mut u64, progress: ProgressRef) -> Result<Option<Start>> {
        let end = self.walk(progress, |step| {
            *budget = budget.saturating_sub(step.blocks as u64);
            *budget > 0
        })?;
        Ok(match end {
            End::Splitter { spot, heading, .. } => {
                let (row, col) = spot.row_and_col(self.board.stride);
                Some(Start { row, col, heading })
            }
            _ => None,
        })
    }

    pub fn paint(&self, progress: ProgressRef, mut paint: impl FnMut(usize, u64) -> Result<()>) -> Result<()> {
        let mut painted = Ok(());
        self.walk(progress, |step| {
            painted = step.each_block(self.board.stride).try_for_each(|block| paint(block, step.tiles()));
            painted.is_ok()
        })?;
        painted
    }

    /// Ends with a pause when `visit` returns false, or the first turn comes round again.
    pub fn walk(&self, progress: ProgressRef, mut visit: impl FnMut(Step) -> bool) -> Result<End> {
        let mut first_turn = None;
        let end = step::follow_wire(self.board, Beam::from_start(self.board, self.start), |step| {
            let turn = (step.next != step.heading).then_some((step.block, step.optic, step.heading));
            let is_round = turn.is_some() && turn == first_turn;
            first_turn = first_turn.or(turn);
            visit(step) && !is_round && progress.check().is_ok()
        });
        progress.check().map(|()| end)
    }
}
