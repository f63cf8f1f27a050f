//! The first wire of a start on any tile.
//!
//! A start inside the grid lights only the part of its wire that lies ahead, which a flood would take for all of it. So
//! the flood begins where that part ends, and the part itself is painted last.

use super::beam::{Beam, End};
use super::leg::{self, Leg};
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
        let end = self.walk(progress, |leg| {
            *budget = budget.saturating_sub(leg.steps());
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
        self.walk(progress, |leg| {
            leg.for_each_block(self.board.stride, |block, tiles| {
                if painted.is_ok() {
                    painted = paint(block, if block == leg.last_block { tiles | leg.splitter } else { tiles });
                }
            });
            painted.is_ok()
        })?;
        painted
    }

    /// Calls `visit` with each leg. It pauses when that returns false, or after one lap of a closed loop.
    pub fn walk(&self, progress: ProgressRef, mut visit: impl FnMut(Leg) -> bool) -> Result<End> {
        let mut first_turn = None;
        let end = leg::follow_wire(self.board, Beam::from_start(self.board, self.start), |leg| {
            let turn = (leg.mirror != 0).then_some((leg.last_block, leg.mirror, leg.heading));
            let is_round = turn.is_some() && turn == first_turn;
            first_turn = first_turn.or(turn);
            visit(leg) && !is_round && progress.check().is_ok()
        });
        progress.check().map(|()| end)
    }
}
