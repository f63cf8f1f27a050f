//! Light on a dark ground, with the optics drawn in and a ring around the start.

mod path;
mod spread;

use gridsolve::beam::{Solver, Start};
use gridsolve::{Grid, Region, Result, Tiles};

use super::canvas::{Canvas, Mix, Spot};
use super::time::TimeMap;
use super::{Color, NIGHT, Picture, add_where_set};
pub use path::{Headings, path};
pub use spread::animation;

/// The orange and the sky blue are Okabe and Ito's.
const ORANGE: Color = [230, 159, 0];
const SKY_BLUE: Color = [86, 180, 233];
const WHITE: Color = [255, 255, 255];

/// The colors of a tile. They differ in brightness as well as in hue.
#[derive(Clone, Copy)]
struct Look {
    ground: Color,
    optic: Color,
}

const DARK: Look = Look { ground: NIGHT, optic: [130, 140, 165] };
const LIT: Look = Look { ground: ORANGE, optic: [50, 28, 0] };

impl Look {
    fn at(self, grid: &Grid, spot: Spot) -> Color {
        if is_on_optic(grid, spot) { self.optic } else { self.ground }
    }

    /// The colors of an empty tile and of an optic, where there is no room for its stroke and it tints its cell.
    fn plain_and_tinted(self) -> [Color; 2] {
        [self.ground, Mix::of_all([self.ground, self.optic], [1, 1]).color()]
    }
}

fn is_on_optic(grid: &Grid, Spot { row, col, side, x, y }: Spot) -> bool {
    let twice_the_distance = match grid.tile(row, col) {
        Some(b'\\') => 2 * x.abs_diff(y),
        Some(b'/') => 2 * (x + y).abs_diff(side - 1),
        Some(b'|') => (2 * x + 1).abs_diff(side),
        Some(b'-') => (2 * y + 1).abs_diff(side),
        _ => return false,
    };
    twice_the_distance <= (side / 8).max(1)
}

/// The tiles that `start` energizes.
pub fn energized(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Picture> {
    let picture = paint_lit(grid, &Canvas::for_image(region), &solver.energized(start)?);
    Ok(with_ring(picture, region, start, SKY_BLUE))
}

fn paint_lit(grid: &Grid, canvas: &Canvas, lit: &Tiles) -> Picture {
    if let Some(side) = canvas.detailed_cell {
        let look = |spot: Spot| if lit.contains(spot.row, spot.col) { LIT } else { DARK };
        return canvas.paint_detail(side, |spot| look(spot).at(grid, spot));
    }
    canvas.paint_mean([DARK, LIT].map(Look::plain_and_tinted).as_flattened(), |row, kinds| {
        grid.copy_row(row, canvas.region.col, kinds);
        kinds.iter_mut().for_each(|kind| *kind = u8::from(*kind != b'.'));
        add_where_set(kinds, 2, lit, row, canvas.region.col);
    })
}

/// When the light first enters each tile.
pub fn time(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Picture> {
    let mut times = TimeMap::new(region);
    solver.times(start, region, |row, col, time| times.record(row, col, Some(time)))?;
    let mut picture =
        times.paint(|spot, color| color.map_or(DARK, |ground| Look { ground, optic: NIGHT }).at(grid, spot));
    picture.legend = Some(match picture.legend {
        Some(ramp) => format!("the tiles that the light has crossed when it arrives: {ramp}; black stays dark"),
        None => "no light arrives here".into(),
    });
    Ok(with_ring(picture, region, start, WHITE))
}

/// Draws a ring around `start`, if that is in the window.
fn with_ring(mut picture: Picture, region: Region, start: Start, color: Color) -> Picture {
    /// The ring's radius is this share of the picture, or this share of a cell if that is more.
    const OF_PICTURE: f64 = 0.02;
    const OF_CELL: f64 = 0.6;
    /// Half the width of the ring, and of the ring with its dark outline, as shares of the radius.
    const RING: f64 = 0.14;
    const OUTLINE: f64 = 0.22;
    if !region.rows().contains(&start.row) || !region.cols().contains(&start.col) {
        return picture;
    }
    let cell_width = picture.width as f64 / region.width as f64;
    let cell_height = picture.height as f64 / region.height as f64;
    let center_x = ((start.col - region.col) as f64 + 0.5) * cell_width;
    let center_y = ((start.row - region.row) as f64 + 0.5) * cell_height;
    let radius = f64::max(picture.width.max(picture.height) as f64 * OF_PICTURE, cell_width.min(cell_height) * OF_CELL);
    for (y, line) in picture.pixels.chunks_mut(picture.width).enumerate() {
        let down = y as f64 + 0.5 - center_y;
        if down.abs() > radius * (1.0 + OUTLINE) {
            continue;
        }
        for (x, pixel) in line.iter_mut().enumerate() {
            let distance = down.hypot(x as f64 + 0.5 - center_x);
            match (distance / radius - 1.0).abs() {
                ..RING => *pixel = color,
                ..OUTLINE => *pixel = NIGHT,
                _ => {}
            }
        }
    }
    picture
}
