//! Every engine against the reference solvers. Five bytes choose the options, and each of the rest is a cell.

#![no_main]

#[path = "../../tests/common/agree.rs"]
mod agree;
#[path = "../../tests/common/reference.rs"]
mod reference;

use gridsolve::seats::Rule;
use gridsolve::{Grid, Puzzle};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[mode, width, level, tolerance, pick], cells)) = bytes.split_first_chunk() else { return };
    let (puzzle, tiles): (_, &[u8]) =
        if mode % 2 == 0 { (Puzzle::Beam, br"..../\|-") } else { (Puzzle::Seats, b"..LLLLL#") };
    // Half the seat grids start empty, which the engines treat apart.
    let tile = |&byte: &u8| tiles[usize::from(byte) % (tiles.len() - usize::from(mode % 4 == 1))];
    let lines = cells.chunks_exact(usize::from(width) % 80 + 1).flat_map(|row| row.iter().map(tile).chain([b'\n']));
    let text: Vec<u8> = lines.collect();
    let Ok(grid) = Grid::from_bytes(puzzle, &text) else { return assert!(text.is_empty()) };
    let levels = agree::levels();
    let level = levels[usize::from(level) % levels.len()];
    if puzzle == Puzzle::Beam {
        agree::edge_starts(&grid, &[level]);
        agree::any_start(&grid, usize::from(u16::from_le_bytes([pick, tolerance])), level);
    } else {
        agree::seats(&grid, Rule::ALL[usize::from(mode / 4 % 2)], tolerance % 9 + 1, pick.into(), &[level]);
    }
});
