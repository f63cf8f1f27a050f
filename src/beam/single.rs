//! One start on any tile.
//!
//! A start inside the grid lights only the part of its wire that lies ahead, which a flood would take for all of it. So
//! the flood begins where that part ends, and the part itself is painted last.

use super::board::Board;
use super::lit::Lit;
use super::walk::{self, Beam, End, Step};
use super::{Start, flood};
use crate::Result;
use crate::progress::ProgressRef;

/// The tiles that `start` energizes, by a flood on all threads.
pub(super) fn lit(board: &Board, start: Start, watch: ProgressRef) -> Result<Lit> {
    let wire = FirstWire::new(board, start);
    let mut lit = flood::flood(board, wire.flat_side(&mut { u64::MAX }, watch)?.into_iter(), watch)?;
    wire.paint(watch, |block, tiles| {
        lit.paint(block, tiles);
        Ok(())
    })?;
    Ok(lit)
}

/// The tiles from a start up to a flat side, to the edge, or once round a closed loop.
pub(super) struct FirstWire<'a> {
    board: &'a Board<'a>,
    start: Start,
}

impl<'a> FirstWire<'a> {
    pub fn new(board: &'a Board<'a>, start: Start) -> Self {
        Self { board, start }
    }

    /// The beam that hits a flat side at its end, unless there is none or `budget` falls to 0 first.
    pub fn flat_side(&self, budget: &mut u64, watch: ProgressRef) -> Result<Option<Start>> {
        let end = self.walk(watch, |step| {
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

    pub fn paint(&self, watch: ProgressRef, mut paint: impl FnMut(usize, u64) -> Result<()>) -> Result<()> {
        let mut painted = Ok(());
        self.walk(watch, |step| {
            painted = step.each_block(self.board.stride).try_for_each(|block| paint(block, step.tiles()));
            painted.is_ok()
        })?;
        painted
    }

    /// Ends with a pause when `visit` returns false, or the first turn comes round again.
    pub fn walk(&self, watch: ProgressRef, mut visit: impl FnMut(Step) -> bool) -> Result<End> {
        let mut first_turn = None;
        let end = walk::follow_wire(self.board, Beam::from_start(self.board, self.start), |step| {
            let turn = (step.next != step.heading).then_some((step.block, step.optic, step.heading));
            let is_round = turn.is_some() && turn == first_turn;
            first_turn = first_turn.or(turn);
            visit(step) && !is_round && watch.check().is_ok()
        });
        watch.check().map(|()| end)
    }
}
