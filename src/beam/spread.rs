//! Playing the light one tile at a time, in the order in which it arrives.
//!
//! A beam looks at the board once for each straight stretch within a block, and then only counts the stretch down.

use super::board::{Board, Spot};
use super::walk;
use super::{Heading, Start};
use crate::Result;
use crate::memory::{self, Buffer};
use crate::progress::Watch;

/// A beam about to enter a tile. Rows and columns fit in 32 bits, and wrap to a number outside the grid.
#[derive(Clone, Copy)]
struct Ray {
    row: u32,
    col: u32,
    heading: Heading,
    /// The empty tiles from here on that are known to be its to enter.
    claimed: u8,
}

/// Calls `visit` with the time and each beam as it first enters a tile with that heading.
pub(super) fn spread(board: &Board, start: Start, watch: Watch, mut visit: impl FnMut(u64, Start)) -> Result<()> {
    // For each block and heading, the tiles that have been entered or claimed.
    let mut entered: Buffer<[u64; 4]> = Buffer::sparse(board.blocks.len())?;
    let mut now = vec![Ray { row: start.row as u32, col: start.col as u32, heading: start.heading, claimed: 0 }];
    let (mut next, mut time) = (Vec::new(), 0);
    while !now.is_empty() {
        watch.check()?;
        memory::reserve(&mut next, 2 * now.len())?;
        for Ray { row, col, heading, claimed } in now.drain(..) {
            let beam = Start { row: row as usize, col: col as usize, heading };
            let mut leave = |heading, claimed| {
                let Start { row, col, .. } = Start { heading, ..beam }.onward();
                next.push(Ray { row: row as u32, col: col as u32, heading, claimed });
            };
            if claimed > 0 {
                visit(time, beam);
                leave(heading, claimed - 1);
                continue;
            }
            if beam.row >= board.height || beam.col >= board.width {
                continue;
            }
            let spot = board.spot(beam);
            let (block, seen) = (board.blocks[spot.block()], &mut entered[spot.block()][heading as usize]);
            if *seen & spot.mask() != 0 {
                continue;
            }
            *seen |= spot.mask();
            visit(time, beam);
            if block.stops[heading.axis()] & spot.mask() == 0 {
                // Beams merge only at splitters, so no other can reach the empty tiles ahead any sooner.
                let is_splitter = block.splitters() & spot.mask() != 0;
                let ahead =
                    if is_splitter { 0 } else { empty_run(spot, heading, block.stops[0] | block.stops[1] | *seen) };
                *seen |= ahead;
                leave(heading, ahead.count_ones() as u8);
            } else if block.mirrors() & spot.mask() != 0 {
                leave(heading.turns()[usize::from(block.variant & spot.mask() != 0)], 0);
            } else {
                heading.turns().into_iter().for_each(|turned| leave(turned, 0));
            }
        }
        std::mem::swap(&mut now, &mut next);
        time += 1;
    }
    Ok(())
}

/// The tiles of its block after `spot`, up to the first of `obstacles`.
#[inline(always)]
fn empty_run(spot: Spot, heading: Heading, obstacles: u64) -> u64 {
    let ahead = walk::ahead(spot.bit(), heading);
    match ahead & obstacles {
        0 => ahead,
        hits => {
            let first = walk::first(hits, heading);
            ahead & !walk::ahead(first, heading) & !(1 << first)
        }
    }
}
