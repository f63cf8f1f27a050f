//! Solves a beam grid, and then asks it about one start after another.
//!
//!     cargo run --release --example beam_starts [FILE]

use gridsolve::beam::{Heading, Solver, Start};
use gridsolve::{Grid, Puzzle, Result};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "data/beam-example.txt".into());
    let grid = Grid::open(Puzzle::Beam, path)?;
    let solver = Solver::new(&grid);

    let best = solver.part2()?;
    println!("the best edge start is {}, which lights {} tiles", best.start, best.energized);
    let last_lit = solver.energized(best.start)?.iter().last();
    println!("the last of those in reading order is at {last_lit:?}");

    // A prepared grid keeps its memory from one question to the next.
    let mut prepared = solver.prepare()?;
    for &heading in Heading::ALL {
        let start = Start { row: grid.height() / 2, col: grid.width() / 2, heading };
        println!("from the middle, {start} lights {}", prepared.start(start)?.energized);
    }
    Ok(())
}
