//! What the beam pictures share: light on a dark background, a stroke for each *optic* (a mirror or a splitter), and a
//! ring around the start.

use gridsolve::beam::Start;
use gridsolve::{Grid, Region, Tiles};

use crate::picture::bit_rows::add_where_set;
use crate::picture::canvas::{Canvas, Mix, Spot};
use crate::picture::image::{Color, NIGHT, Picture};

/// The orange and the sky blue are Okabe and Ito's.
pub const ORANGE: Color = [230, 159, 0];
pub const SKY_BLUE: Color = [86, 180, 233];
pub const WHITE: Color = [255, 255, 255];

/// The colors of a tile. They differ in brightness as well as in hue.
#[derive(Clone, Copy)]
pub struct Look {
    pub ground: Color,
    pub optic: Color,
}

pub const DARK: Look = Look { ground: NIGHT, optic: [130, 140, 165] };
pub const LIT: Look = Look { ground: ORANGE, optic: [50, 28, 0] };

impl Look {
    pub fn at(self, grid: &Grid, spot: Spot) -> Color {
        if is_on_optic(grid, spot) { self.optic } else { self.ground }
    }

    /// The colors of an empty tile and of an optic, in cells that are too small for a stroke.
    pub fn plain_and_tinted(self) -> [Color; 2] {
        [self.ground, Mix::of_all([self.ground, self.optic], [1, 1]).color()]
    }
}

pub fn is_on_optic(grid: &Grid, Spot { row, col, side, x, y }: Spot) -> bool {
    let twice_the_distance = match grid.tile(row, col) {
        Some(b'\\') => 2 * x.abs_diff(y),
        Some(b'/') => 2 * (x + y).abs_diff(side - 1),
        Some(b'|') => (2 * x + 1).abs_diff(side),
        Some(b'-') => (2 * y + 1).abs_diff(side),
        _ => return false,
    };
    twice_the_distance <= (side / 8).max(1)
}

pub fn paint_lit(grid: &Grid, canvas: &Canvas, lit: &Tiles) -> Picture {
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

/// Draws a ring around `start`, if that is in the window.
pub fn with_ring(mut picture: Picture, region: Region, start: Start, color: Color) -> Picture {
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
