//! One start on any tile, at a cost that follows the tiles it lights.

use std::ops::ControlFlow;

use bitvec::vec::BitVec;

use super::board::{Board, Lit};
use super::{Start, bands, walk};
use crate::progress::Watch;
use crate::{Grid, Result, memory};

/// A step on the text costs about as much as packing this many tiles into a board, page faults included.
const TILES_PER_STEP: u64 = 2048;

/// The count for a beam that ends so soon that packing a board would be the larger cost.
pub(super) fn count_if_short(grid: &Grid, start: Start, watch: Watch) -> Result<Option<u64>> {
    let (mut steps_left, mut count) = (grid.cells() / TILES_PER_STEP, 0);
    let flow = spread(grid, start, watch, |_, _, new_tile| {
        count += u64::from(new_tile);
        steps_left = steps_left.saturating_sub(1);
        if steps_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(flow.is_continue().then_some(count))
}

/// Moves all beams one tile at a time. `visit` gets the time, each beam as it first enters a tile with that heading,
/// and whether it is the first of any heading there.
pub(super) fn spread(
    grid: &Grid,
    start: Start,
    watch: Watch,
    mut visit: impl FnMut(u64, Start, bool) -> ControlFlow<()>,
) -> Result<ControlFlow<()>> {
    // Four bits for each tile, one for each heading, in strips of 16 rows so that a vertical beam touches few pages.
    let mut seen = BitVec::<u64>::from_vec(memory::sparse(grid.height().div_ceil(16) * grid.width())?);
    let seen = seen.as_raw_mut_slice();
    let (mut now, mut next, mut time) = (vec![start], Vec::new(), 0);
    while !now.is_empty() {
        watch.check()?;
        for beam in now.drain(..) {
            let (word, shift) = (&mut seen[beam.row / 16 * grid.width() + beam.col], beam.row % 16 * 4);
            let before = *word >> shift & 15;
            if before >> beam.heading as usize & 1 == 1 {
                continue;
            }
            *word |= 1 << (shift + beam.heading as usize);
            if visit(time, beam, before == 0).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            let (one, other) = beam.heading.past(grid.row(beam.row)[beam.col]);
            next.extend(beam.onward(one, grid));
            next.extend(other.and_then(|other| beam.onward(other, grid)));
        }
        std::mem::swap(&mut now, &mut next);
        time += 1;
    }
    Ok(ControlFlow::Continue(()))
}

/// The tiles that `start` energizes.
///
/// A start inside the grid lights only part of its first wire, which a flood would take for all of it. So that part is
/// painted last.
pub(super) fn lit(grid: &Grid, board: &Board, start: Start, watch: Watch) -> Result<Lit> {
    let splits = |beam: &Start| beam.heading.past(grid.row(beam.row)[beam.col]).1.is_some();
    let mut lit = match first_wire(grid, start).last().filter(splits) {
        Some(beam) => bands::flood(board, walk::strike(board, board.spot(beam)), watch)?,
        None => Lit::new(board.blocks.len())?,
    };
    first_wire(grid, start).map(|beam| board.spot(beam)).for_each(|spot| lit[spot.block()] |= spot.mask());
    Ok(lit)
}

/// The tiles from `start` up to a flat side, the edge, or `start` again on a closed loop.
fn first_wire(grid: &Grid, start: Start) -> impl Iterator<Item = Start> {
    std::iter::successors(Some(start), move |beam| match beam.heading.past(grid.row(beam.row)[beam.col]) {
        (heading, None) => beam.onward(heading, grid).filter(|&next| next != start),
        _ => None,
    })
}
