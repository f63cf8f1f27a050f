//! Makes a round hall of seats from a function, and steps through its run.
//!
//!     cargo run --release --example seats_steps

use gridsolve::seats::{Outcome, Run, Solver};
use gridsolve::{Grid, Puzzle, Result};

const RADIUS: usize = 10;

fn main() -> Result<()> {
    let side = 2 * RADIUS + 1;
    let is_inside = |row: usize, col: usize| row.abs_diff(RADIUS).pow(2) + col.abs_diff(RADIUS).pow(2) <= RADIUS.pow(2);
    let hall = Grid::from_fn(Puzzle::Seats, side, side, |row, col| if is_inside(row, col) { b'L' } else { b'.' })?;

    let mut simulation = Solver::new(&hall).begin(Run::PART2)?;
    while simulation.report().outcome == Outcome::Running {
        let report = simulation.advance(1)?;
        println!("generation {}: {} seats occupied, {}", report.generation, report.occupied, report.outcome);
    }
    print!("{}", simulation.snapshot()?.to_grid(&hall)?);
    Ok(())
}
