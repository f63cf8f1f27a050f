//! The paths of the beams: orange along the rows, and blue along the columns.

use gridsolve::beam::{Heading, Solver, Start};
use gridsolve::{Grid, Region, Result, Tiles};

use super::look::{ORANGE, SKY_BLUE, WHITE, is_on_optic, with_ring};
use crate::picture::bit_rows::add_where_set;
use crate::picture::canvas::{Canvas, Spot};
use crate::picture::image::{Color, NIGHT, Picture};

/// Sets of headings, with a bit for each.
const NORTH: u8 = 1 << Heading::North as u8;
const EAST: u8 = 1 << Heading::East as u8;
const SOUTH: u8 = 1 << Heading::South as u8;
const WEST: u8 = 1 << Heading::West as u8;

const DARK_OPTIC: Color = [90, 98, 120];
const LIT_OPTIC: Color = [235, 238, 245];
/// The smallest cell that has room for an arrowhead, in pixels.
const SMALLEST_ARROW_CELL: usize = 12;

/// For each tile, the set of headings with which beams enter it: bit `heading as u8` of a byte.
pub struct Headings(pub [Tiles; 4]);

impl Headings {
    pub fn get(&self, row: usize, col: usize) -> u8 {
        self.0.iter().zip(0..).map(|(tiles, heading)| u8::from(tiles.contains(row, col)) << heading).sum()
    }

    /// Fills `sets` with those of `row` from `first_col` on.
    pub fn copy_row(&self, row: usize, first_col: usize, sets: &mut [u8]) {
        sets.fill(0);
        for (tiles, heading) in self.0.iter().zip(0..) {
            add_where_set(sets, 1 << heading, tiles, row, first_col);
        }
    }
}

pub fn path(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Picture> {
    let (canvas, headings) = (Canvas::for_image(region), Headings(solver.headings(start)?));
    let picture = match canvas.detailed_cell {
        Some(side) => canvas.paint_detail(side, |spot| detail(grid, headings.get(spot.row, spot.col), spot)),
        None => {
            let color = |entering: u8| beam_color(entering & (EAST | WEST) != 0, entering & (NORTH | SOUTH) != 0);
            let palette: Vec<Color> = (0..16).map(color).collect();
            canvas.paint_mean(&palette, |row, kinds| headings.copy_row(row, region.col, kinds))
        }
    };
    Ok(with_ring(picture, region, start, WHITE))
}

fn beam_color(along_row: bool, along_column: bool) -> Color {
    match (along_row, along_column) {
        (false, false) => NIGHT,
        (true, false) => ORANGE,
        (false, true) => SKY_BLUE,
        (true, true) => LIT_OPTIC,
    }
}

/// A beam is a line from the middle of its tile to each side that it crosses. Alone on an empty tile, it has an
/// arrowhead.
fn detail(grid: &Grid, entering: u8, spot: Spot) -> Color {
    if is_on_optic(grid, spot) {
        return if entering == 0 { DARK_OPTIC } else { LIT_OPTIC };
    }
    let tile = grid.tile(spot.row, spot.col).unwrap_or(b'.');
    let sides = opposite(entering) | leaving(tile, entering);
    // From the tile's middle, in half pixels.
    let side = spot.side as isize;
    let (east, south) = (2 * spot.x as isize + 1 - side, 2 * spot.y as isize + 1 - side);
    let has_arrow = tile == b'.' && entering.count_ones() == 1 && spot.side >= SMALLEST_ARROW_CELL;

    let is_on_beam = |heading: u8, ahead: isize, aside: isize| {
        let on_line = sides & heading != 0 && ahead >= 0 && aside.abs() <= (side / 12).max(1);
        let on_arrow = has_arrow && entering == heading && ahead >= -side / 4 && 2 * aside.abs() <= side / 2 - ahead;
        on_line || on_arrow
    };
    beam_color(
        is_on_beam(EAST, east, south) || is_on_beam(WEST, -east, south),
        is_on_beam(SOUTH, south, east) || is_on_beam(NORTH, -south, east),
    )
}

fn opposite(headings: u8) -> u8 {
    swap(swap(headings, NORTH, SOUTH), EAST, WEST)
}

/// The headings with which the beams leave `tile`.
fn leaving(tile: u8, entering: u8) -> u8 {
    let split = |along: u8| if entering & !along == 0 { entering } else { along };
    match tile {
        b'/' => swap(swap(entering, NORTH, EAST), SOUTH, WEST),
        b'\\' => swap(swap(entering, NORTH, WEST), SOUTH, EAST),
        b'|' => split(NORTH | SOUTH),
        b'-' => split(EAST | WEST),
        _ => entering,
    }
}

/// `headings`, with `one` in place of `other` and the other way round.
fn swap(headings: u8, one: u8, other: u8) -> u8 {
    let has_just_one = (headings & one == 0) != (headings & other == 0);
    if has_just_one { headings ^ one ^ other } else { headings }
}
