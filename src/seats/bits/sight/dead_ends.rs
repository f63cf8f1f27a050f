//! Finding the *dead ends*: seats that look past the kernel's reach in some direction, and see no seat at all.
//!
//! Only these and the seats at the edge have fewer than eight neighbors, so the rim begins with them.

use std::sync::Mutex;

use bitvec::prelude::*;

use super::ends::LinkChange;
use super::lines::ahead;
use crate::memory::{Buffer, List};
use crate::progress::ProgressRef;
use crate::seats::automaton::Setup;
use crate::seats::bits::block::REACH;
use crate::seats::rules::DIRECTIONS;
use crate::tiles::ones;
use crate::{Grid, Result, parallel};

/// A link change for each dead end, as if a seat at its far end had emptied for good.
pub(crate) fn find(setup: Setup) -> Result<List<LinkChange>> {
    let Setup { grid, threads, progress, .. } = setup;
    let all = Mutex::new(List::default());
    parallel::for_each(threads, DIRECTIONS.into_iter(), |direction, (down, right)| {
        if down != 0 && grid.height() <= REACH + 1 || right != 0 && grid.width() <= REACH + 1 {
            return Ok(());
        }
        let mut ends = List::default();
        let found = |row: usize, col: usize| {
            let (far_row, far_col) = ahead(row, col, direction, REACH + 1);
            if far_row >= grid.height() || far_col >= grid.width() {
                return Ok(());
            }
            ends.push(LinkChange::new(row, col, direction, true))
        };
        match down {
            0 => last_along_rows(grid, right, progress, found)?,
            _ => last_across_rows(grid, (down, right), progress, found)?,
        }
        parallel::lock(&all).extend_from_slice(&ends)
    })?;
    Ok(std::mem::take(&mut parallel::lock(&all)))
}

/// Visits the row and the column of each row's last seat, going `right` by 1 or by -1.
fn last_along_rows(
    grid: &Grid,
    right: isize,
    progress: ProgressRef,
    mut visit: impl FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    for row in 0..grid.height() {
        let seats = grid.seat_row(row).view_bits::<Lsb0>();
        let last = if right > 0 { seats.last_one() } else { seats.first_one() };
        last.map_or(Ok(()), |col| visit(row, col))?;
        progress.check()?;
    }
    Ok(())
}

/// The same for the lines of any other direction, but not in the rows within reach of their end. It follows them all
/// backward from the edge, until each meets a seat.
fn last_across_rows(
    grid: &Grid,
    (down, right): (isize, isize),
    progress: ProgressRef,
    mut visit: impl FnMut(usize, usize) -> Result<()>,
) -> Result<()> {
    let (width, height) = (grid.width(), grid.height());
    // A bit for each column whose line has met no seat yet. The words outside `live` are zero.
    let mut open: Buffer<u64> = Buffer::dense(width.div_ceil(64))?;
    open.view_bits_mut::<Lsb0>()[..width].fill(true);
    let mut live = 0..open.len();
    for number in 0..height {
        let row = if down < 0 { number } else { height - 1 - number };
        let seats = &grid.seat_row(row)[live.clone()];
        for ((lines, seats), word) in open[live.clone()].iter_mut().zip(seats).zip(live.clone()) {
            if number > REACH {
                ones(*lines & seats).try_for_each(|bit| visit(row, 64 * word + bit))?;
            }
            *lines &= !seats;
        }
        // Slanted lines move by a column, and a new one comes in at the side.
        if right < 0 {
            live.end = open.len().min(live.end + 1);
            open[live.clone()].iter_mut().fold(1, |carry, word| std::mem::replace(word, *word << 1 | carry) >> 63);
        } else if right > 0 {
            live.start = live.start.saturating_sub(1);
            open[live.clone()].iter_mut().rfold(0, |carry, word| std::mem::replace(word, *word >> 1 | carry) << 63);
            open[(width - 1) / 64] |= 1 << ((width - 1) % 64);
        }
        let is_open = |&word: &usize| open[word] != 0;
        let Some((first, last)) = live.clone().find(is_open).zip(live.rfind(is_open)) else { break };
        live = first..last + 1;
        progress.check()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Puzzle;
    use crate::generate::Generator;

    #[test]
    fn the_dead_ends_are_those_that_a_walk_finds() {
        for (width, height, density) in
            [(1100, 70, 0.02), (70, 1100, 0.3), (513, 6, 0.1), (128, 200, 0.01), (6, 513, 0.1), (5, 40, 0.2)]
        {
            let grid = Generator::new(Puzzle::Seats, width, height).density(density).grid().unwrap();
            let key = |end: LinkChange| (end.cell(), end.view.direction());
            let mut expected = Vec::new();
            for (row, col) in (0..height).flat_map(|row| (0..width).map(move |col| (row, col))) {
                for direction in (0..8).filter(|_| grid.tile(row, col) == Some(b'L')) {
                    let cells = (1..).map(|steps| ahead(row, col, direction, steps));
                    let tiles = || cells.clone().map_while(|(row, col)| grid.tile(row, col));
                    if tiles().all(|tile| tile == b'.') && tiles().count() > REACH {
                        expected.push(key(LinkChange::new(row, col, direction, true)));
                    }
                }
            }
            let mut found: Vec<_> = find(Setup::on_threads(&grid, 1)).unwrap().iter().copied().map(key).collect();
            found.sort_unstable();
            expected.sort_unstable();
            assert!(!found.is_empty() && found == expected, "{width}x{height}");
        }
    }
}
