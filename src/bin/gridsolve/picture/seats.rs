//! Seats as occupied, empty or blinking. Each picture is of two generations, so an animation does not strobe.

use std::num::NonZeroU64;

use gridsolve::seats::{Outcome, Report, Run, Snapshot, Solver};
use gridsolve::{Grid, Result};

use super::{Color, FILM_SIDE, FRAMES, Film, Picture, STILL_SIDE};

/// Floor, and a seat that is occupied in neither, one and both of the generations. The orange and the blue are Okabe
/// and Ito's, and all four differ in brightness as well as in hue.
const PALETTE: [Color; 4] = [[255, 255, 255], [205, 214, 224], [230, 159, 0], [0, 84, 147]];

pub fn still(grid: &Grid, snapshot: &Snapshot) -> Picture {
    draw(grid, STILL_SIDE, snapshot)
}

/// The run that ends in `report` and `last`, at even intervals.
pub fn film(grid: &Grid, solver: &Solver, report: &Report, last: &Snapshot, Film(frames): &mut Film) -> Result<()> {
    let run = Run::new(report.rule).tolerance(report.tolerance);
    // The report may name a generation far past the end.
    let length = if report.outcome == Outcome::Running { report.generation } else { solver.run(run)?.generation };
    let every = NonZeroU64::new(length.div_ceil(FRAMES)).unwrap_or(NonZeroU64::MIN);
    solver.frames(run.generation(length), every, |snapshot| {
        if snapshot.generation < length {
            frames.push(draw(grid, FILM_SIDE, &snapshot));
        }
    })?;
    frames.push(draw(grid, FILM_SIDE, last));
    Ok(())
}

fn draw(grid: &Grid, side: usize, snapshot: &Snapshot) -> Picture {
    let classify = |row, kinds: &mut [u8]| {
        kinds.iter_mut().zip(grid.row(row)).for_each(|(kind, &cell)| *kind = u8::from(cell != b'.'));
        snapshot.occupied.columns(row).for_each(|col| kinds[col] += 1);
        snapshot.occupied_next.columns(row).for_each(|col| kinds[col] += 1);
    };
    Picture::new(grid, side, classify, &PALETTE, |_, kind, cell, (x, y)| {
        let gap = x.max(y) >= cell - cell.div_ceil(12);
        PALETTE[if gap { 0 } else { usize::from(kind) }]
    })
}
