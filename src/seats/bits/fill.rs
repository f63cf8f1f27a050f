//! Writing the state that a run begins with, and its first worklist.
//!
//! A monotone run begins as if every seat had been occupied in generation -1. Away from occupied seats it then just
//! blinks, so a block whose seats all have eight neighbors sleeps until the rim comes near.

use std::ops::Range;

use super::block::{BLOCK_HEIGHT, BLOCK_WIDTH, OWN, Place, Plane, REACH};
use super::layout::{block_word, pack_row};
use super::method::Links;
use super::schedule::awake::{Life, Status};
use super::sight::pool::Lease;
use super::sight::table;
use super::state::{Blocks, Context};
use super::tuning::BATCH;
use super::worker::Worker;
use crate::Result;
use crate::memory::Buffer;
use crate::seats::automaton::{Origin, Start};

/// Fills some block rows, which `blocks` holds.
pub(super) fn fill(
    context: &Context,
    origin: Origin,
    worker: &mut Worker,
    blocks: &mut Blocks,
    block_rows: Range<usize>,
) -> Result<()> {
    let (layout, shape, method) = (&*context.layout, context.layout.shape, context.method);
    let grid = layout.setup.grid;
    let all_wake = method.links != Links::Planes || method.tolerance > 8;
    let near_end = Place::of(shape.height.saturating_sub(REACH + 1), shape.width.saturating_sub(REACH + 1));
    // The columns with an occupied seat within reach of the block row.
    let mut columns =
        Buffer::<u64>::dense(if method.start == Start::Uncrowded { shape.width.div_ceil(64) } else { 0 })?;
    // Write the pages first: one that is read first faults twice, and the second fault stops every thread.
    blocks.leases.fill_with(Lease::default);

    for block_row in block_rows.clone() {
        let (rows, first) = (shape.rows(block_row), block_row * shape.pitch() + 1);
        if method.start != Start::Empty {
            let occupied = &mut blocks.occupied[first - blocks.first..][..shape.block_cols];
            for (lane, row) in rows.clone().enumerate() {
                pack_row(origin.row(grid, row), occupied, |planes, word| planes[0][lane] = word);
            }
        }
        let wakes_near_occupied = !all_wake && method.start == Start::Uncrowded;
        if wakes_near_occupied {
            columns.fill(0);
            for row in rows.start.saturating_sub(REACH)..shape.height.min(rows.start + BLOCK_HEIGHT + REACH) {
                columns.iter_mut().zip(origin.row(grid, row)).for_each(|(all, word)| *all |= word);
            }
        }
        for (block_col, index) in (1..=shape.block_cols).zip(first..) {
            let (place, seats) =
                (Place { block_row: block_row as u32, block_col: block_col as u32 }, &layout.seats[index]);
            if method.is_monotone() {
                blocks.occupied[index - blocks.first][1] = *seats;
            }
            if !has_any(seats) {
                continue;
            }
            let at_edge = block_row == 1
                || block_col == 1
                || place.block_row >= near_end.block_row
                || place.block_col >= near_end.block_col;
            let wakes =
                all_wake || at_edge || wakes_near_occupied && block_word(&columns, (block_col - 1) * BLOCK_WIDTH) != 0;
            let life = if wakes { Life::awake(1) } else { Life::ASLEEP };
            blocks.statuses[index - blocks.first] = Status { life, watched: if all_wake { 0 } else { u8::MAX } };
            if wakes {
                worker.awake.blocks.push(index as u32)?;
                worker.lease_planes(context, blocks, index)?;
            }
            if method.links == Links::Table && !blocks.ends(context, index).is_empty() {
                table::fill(layout, place, blocks.ends(context, index));
            }
        }
        layout.setup.progress.check()?;
    }

    if method.start != Start::Empty && method.links != Links::None {
        for position in 0..worker.awake.blocks.len() {
            let index = worker.awake.blocks[position] as usize;
            let occupied = blocks.occupied[index - blocks.first][0];
            if has_any(&occupied) {
                worker.announce(context, blocks, index, &occupied, false)?;
            }
            if (position + 1) % BATCH == 0 {
                worker.send_link_changes(context, blocks, &(0..shape.blocks()))?;
            }
        }
        worker.send_link_changes(context, blocks, &(0..shape.blocks()))?;
    }
    worker.awake.merge()
}

#[inline(always)]
fn has_any(cells: &Plane) -> bool {
    cells.iter().fold(0, |any, word| any | word) & OWN != 0
}
