//! A window of a grid, drawn as text, as a PNG image or as a GIF animation. Drawing costs by the window, not the grid.

mod animation;
pub mod beam;
mod canvas;
mod ramp;
pub mod seats;
pub mod text;
pub mod times;

use std::ops::Range;

use anyhow::Result;
use gridsolve::Tiles;

pub use animation::Animation;

/// Red, green and blue.
type Color = [u8; 3];

/// The ground on which light, and the colors of time, are drawn.
const NIGHT: Color = [18, 22, 36];

pub struct Picture {
    width: usize,
    height: usize,
    pixels: Vec<Color>,
    /// What the colors mean, where that depends on the grid.
    pub legend: Option<String>,
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        if let Some(legend) = &self.legend {
            encoder.add_text_chunk("Description".into(), legend.clone())?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// For each of `cols`, whether `tiles` holds it in `row`.
fn row_bits(tiles: &Tiles, row: usize, cols: Range<usize>) -> impl Iterator<Item = bool> {
    let words = tiles.row_words(row);
    cols.map(move |col| words[col / 64] >> (col % 64) & 1 == 1)
}
