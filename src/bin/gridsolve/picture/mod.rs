//! Pictures of grids, as PNG and GIF. A small grid is scaled up and a large one averaged down, to a bounded size.

pub mod beam;
pub mod seats;

use anyhow::Result;
use gridsolve::Grid;
use rayon::prelude::*;

use crate::system::output::Output;

/// The longest side of a still picture and of an animation, in pixels.
const STILL_SIDE: usize = 1200;
const FILM_SIDE: usize = 640;
/// The largest that a cell is drawn.
const LARGEST_CELL: usize = 32;
/// The shortest side, so that a grid of one row can still be seen.
const SHORTEST_SIDE: usize = 16;
/// The most frames before the last.
const FRAMES: u64 = 48;
/// How long a frame and the last frame stay, in hundredths of a second.
const FRAME_TIME: u16 = 8;
const LAST_FRAME_TIME: u16 = 250;

type Color = [u8; 3];

pub struct Picture {
    width: usize,
    height: usize,
    pixels: Vec<Color>,
}

impl Picture {
    /// `classify` gives each cell of a row its kind, which is a place in `palette`. Where cells are large enough,
    /// `detail` colors each pixel instead: it gets the cell's tile, kind and size, and the pixel's place in it.
    fn new(
        grid: &Grid,
        side: usize,
        classify: impl Fn(usize, &mut [u8]) + Sync,
        palette: &[Color],
        detail: impl Fn(u8, u8, usize, (usize, usize)) -> Color + Sync,
    ) -> Self {
        let (cols, rows) = (grid.width(), grid.height());
        let cell = (side / cols.max(rows)).min(LARGEST_CELL);
        let pixels_for =
            |cells: usize| if cell > 0 { cells * cell } else { cells * side / cols.max(rows) }.max(SHORTEST_SIDE);
        let (width, height) = (pixels_for(cols), pixels_for(rows));
        let detailed = cell >= 4 && (width, height) == (cols * cell, rows * cell);
        // The cells under a pixel: at least one.
        let under = |pixel: usize, pixels: usize, cells: usize| {
            let first = pixel * cells / pixels;
            first..((pixel + 1) * cells / pixels).max(first + 1)
        };
        // Sums of the three channels side by side in one number, with room for all the cells under a pixel.
        let packed: Vec<u128> =
            palette.iter().map(|color| color.iter().fold(0, |sum, &part| sum << 42 | u128::from(part))).collect();

        let mut pixels = vec![Color::default(); width * height];
        pixels.par_chunks_mut(width).enumerate().for_each_init(
            || vec![0; cols],
            |kinds, (y, line)| {
                let (rows, mut sums) = (under(y, height, rows), vec![0u128; width]);
                for row in rows.clone() {
                    classify(row, kinds);
                    for (x, sum) in sums.iter_mut().enumerate() {
                        *sum +=
                            kinds[under(x, width, cols)].iter().map(|&kind| packed[usize::from(kind)]).sum::<u128>();
                    }
                }
                for (x, (pixel, sum)) in line.iter_mut().zip(sums).enumerate() {
                    *pixel = if detailed {
                        detail(grid.row(rows.start)[x / cell], kinds[x / cell], cell, (x % cell, y % cell))
                    } else {
                        let cells = (rows.len() * under(x, width, cols).len()) as u128;
                        [84, 42, 0].map(|shift| ((sum >> shift & ((1 << 42) - 1)) / cells) as u8)
                    };
                }
            },
        );
        Self { width, height, pixels }
    }

    fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

/// The frames of an animation.
#[derive(Default)]
pub struct Film(Vec<Picture>);

impl Film {
    fn gif(&self) -> Result<Vec<u8>> {
        let (width, height) = self.0.first().map_or((1, 1), |picture| (picture.width as u16, picture.height as u16));
        let frame = |(index, picture): (usize, &Picture)| {
            // What has not changed is left transparent, which makes the film of a large grid many times smaller.
            let before = index.checked_sub(1).map_or(&[][..], |before| &self.0[before].pixels);
            let pixel = |(place, color): (usize, &Color)| {
                if before.get(place) == Some(color) { [0; 4] } else { [color[0], color[1], color[2], 255] }
            };
            let mut pixels: Vec<[u8; 4]> = picture.pixels.iter().enumerate().map(pixel).collect();
            let mut frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), 10);
            frame.dispose = gif::DisposalMethod::Keep;
            frame.delay = if index + 1 == self.0.len() { LAST_FRAME_TIME } else { FRAME_TIME };
            frame.make_lzw_pre_encoded();
            frame
        };
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for frame in self.0.par_iter().enumerate().map(frame).collect::<Vec<_>>() {
            encoder.write_lzw_pre_encoded_frame(&frame)?;
        }
        Ok(encoder.into_inner()?)
    }
}

pub fn save(picture: &Picture, image: Option<Output>, animation: Option<(Film, Output)>) -> Result<()> {
    if let Some(output) = image {
        output.save(&picture.png()?)?;
    }
    animation.map_or(Ok(()), |(film, output)| output.save(&film.gif()?))
}
