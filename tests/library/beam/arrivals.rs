//! The light, tile by tile.

use gridsolve::Region;
use gridsolve::beam::{Heading, Solver, Start};

use super::{any_kind, for_seeds, small_side};
use crate::arrivals::arrivals;
use crate::{agree, reference};

#[test]
fn times_are_those_of_a_breadth_first_search() {
    for_seeds(120, |random, _| {
        // The large ones have more beams at a time than are moved at once.
        let is_large = random.u8(..15) == 0;
        let (width, height) = if is_large { (700, 600) } else { (small_side(random), small_side(random)) };
        let grid = any_kind(random, width, height);
        let (row, col, heading) = (random.usize(..height), random.usize(..width), random.usize(..4));
        let expected = arrivals(&agree::rows(&grid), (row as isize, col as isize, reference::HEADINGS[heading]));
        let (solver, start) = (Solver::new(&grid), Start { row, col, heading: Heading::ALL[heading] });

        for (heading, tiles) in solver.headings(start).unwrap().iter().enumerate() {
            let entered = (0..width * height).filter(|&cell| expected[cell][heading].is_some());
            assert!(tiles.iter().eq(entered.map(|cell| (cell / width, cell % width))));
        }

        let window = Region { row: random.usize(..height), col: random.usize(..width), height: 20, width: 30 };
        let region = if random.bool() { window } else { grid.region() };
        let (mut times, mut latest) = (vec![None; width * height], 0);
        let visit = |row: usize, col: usize, time| {
            assert!(time >= std::mem::replace(&mut latest, time));
            assert_eq!(times[row * width + col].replace(time), None);
        };
        solver.times(start, region, visit).unwrap();
        for (cell, arrivals) in expected.iter().enumerate() {
            let is_inside = region.rows().contains(&(cell / width)) && region.cols().contains(&(cell % width));
            assert_eq!(times[cell], arrivals.iter().flatten().min().copied().filter(|_| is_inside));
        }
    });
}
