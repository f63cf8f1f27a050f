//! From the cells of a window to pixels. A small window is scaled up and a large one averaged down, to a bounded size.

use std::ops::Range;

use gridsolve::{Grid, Region};
use rayon::prelude::*;

use super::caption::{COLOR_BAR_HEIGHT, LINE_HEIGHT};
use super::image::{Color, Picture};

/// The longest side of an image and of an animation, in pixels, with any caption.
const IMAGE_SIDE: usize = 1200;
const ANIMATION_SIDE: usize = 640;
/// The shortest side, so that a grid of one row can still be seen.
const SHORTEST_SIDE: usize = 16;
/// A cell's largest side in pixels, and the smallest that has room for more than one color.
const LARGEST_CELL: usize = 32;
const SMALLEST_DETAILED_CELL: usize = 4;

pub struct Canvas {
    pub region: Region,
    /// The grid's rows under each line of pixels, and its columns under each column of them: at least one.
    pub rows_under: Vec<Range<usize>>,
    pub cols_under: Vec<Range<usize>>,
    /// The side of a cell in pixels, if cells are square and have room for detail.
    pub detailed_cell: Option<usize>,
}

/// A pixel within a cell that has room for detail.
#[derive(Clone, Copy)]
pub struct Spot {
    pub row: usize,
    pub col: usize,
    /// The cell's side.
    pub side: usize,
    pub x: usize,
    pub y: usize,
}

impl Canvas {
    pub fn for_image(region: Region) -> Self {
        Self::new(region, IMAGE_SIDE, IMAGE_SIDE)
    }

    pub fn for_image_with_color_bar(region: Region) -> Self {
        Self::new(region, IMAGE_SIDE, IMAGE_SIDE - COLOR_BAR_HEIGHT)
    }

    pub fn for_animation(region: Region) -> Self {
        Self::new(region, ANIMATION_SIDE, ANIMATION_SIDE - LINE_HEIGHT)
    }

    fn new(region: Region, widest: usize, highest: usize) -> Self {
        let is_wide = region.width * highest >= region.height * widest;
        let (longest_side, most_cells) = if is_wide { (widest, region.width) } else { (highest, region.height) };
        let cell = (longest_side / most_cells).min(LARGEST_CELL);
        let divide = |cells: Range<usize>| -> Vec<Range<usize>> {
            let pixels = if cell > 0 { cells.len() * cell } else { cells.len() * longest_side / most_cells };
            let pixels = pixels.max(SHORTEST_SIDE);
            let first = |pixel: usize| cells.start + pixel * cells.len() / pixels;
            (0..pixels).map(|pixel| first(pixel)..first(pixel + 1).max(first(pixel) + 1)).collect()
        };
        let is_stretched = region.width.min(region.height) * cell < SHORTEST_SIDE;
        let detailed_cell = (cell >= SMALLEST_DETAILED_CELL && !is_stretched).then_some(cell);
        Self { region, rows_under: divide(region.rows()), cols_under: divide(region.cols()), detailed_cell }
    }

    fn width(&self) -> usize {
        self.cols_under.len()
    }

    fn height(&self) -> usize {
        self.rows_under.len()
    }

    /// Splits the `values` of one row of the window into a slice for each pixel.
    fn by_pixel<'a, T>(&'a self, values: &'a [T]) -> impl Iterator<Item = &'a [T]> {
        self.cols_under.iter().map(|cols| &values[cols.start - self.region.col..cols.end - self.region.col])
    }

    /// The cells that are not `.` under each pixel, line by line.
    pub fn count_not_empty(&self, grid: &Grid) -> Vec<Vec<u64>> {
        let count_line = |rows: &Range<usize>| {
            let (mut tiles, mut counts) = (vec![0; self.region.width], vec![0; self.width()]);
            for row in rows.clone() {
                grid.copy_row(row, self.region.col, &mut tiles);
                for (count, tiles) in counts.iter_mut().zip(self.by_pixel(&tiles)) {
                    *count += tiles.iter().filter(|&&tile| tile != b'.').count() as u64;
                }
            }
            counts
        };
        self.rows_under.par_iter().map(count_line).collect()
    }

    /// Fills each line of pixels, in parallel. `fill` gets the line's number.
    pub fn paint_lines(&self, fill: impl Fn(usize, &mut [Color]) + Sync) -> Picture {
        let mut pixels = vec![Color::default(); self.width() * self.height()];
        pixels.par_chunks_mut(self.width()).enumerate().for_each(|(y, line)| fill(y, line));
        Picture { width: self.width(), height: self.height(), pixels, legend: None }
    }

    /// Colors each pixel, given the rows and the columns under it.
    pub fn paint_pixels(&self, color: impl Fn(&Range<usize>, &Range<usize>) -> Color + Sync) -> Picture {
        self.paint_lines(|y, line| {
            for (pixel, cols) in line.iter_mut().zip(&self.cols_under) {
                *pixel = color(&self.rows_under[y], cols);
            }
        })
    }

    /// Colors each pixel of each cell, where `side` is the [`detailed_cell`](Self::detailed_cell).
    pub fn paint_detail(&self, side: usize, color: impl Fn(Spot) -> Color + Sync) -> Picture {
        self.paint_lines(|y, line| {
            for (x, pixel) in line.iter_mut().enumerate() {
                let (row, col) = (self.region.row + y / side, self.region.col + x / side);
                *pixel = color(Spot { row, col, side, x: x % side, y: y % side });
            }
        })
    }

    /// Gives each pixel the mean of the cells under it. `classify` gives each cell of a row its index in `palette`.
    pub fn paint_mean(&self, palette: &[Color], classify: impl Fn(usize, &mut [u8]) + Sync) -> Picture {
        let palette: [Mix; 256] =
            std::array::from_fn(|kind| palette.get(kind).map_or_else(Mix::default, |&color| Mix::of(color, 1)));
        self.paint_lines(|y, line| {
            let (mut kinds, mut mixes) = (vec![0; self.region.width], vec![Mix::default(); line.len()]);
            for row in self.rows_under[y].clone() {
                classify(row, &mut kinds);
                for (mix, kinds) in mixes.iter_mut().zip(self.by_pixel(&kinds)) {
                    *mix = kinds.iter().fold(*mix, |mix, &kind| mix + palette[usize::from(kind)]);
                }
            }
            for (pixel, mix) in line.iter_mut().zip(mixes) {
                *pixel = mix.color();
            }
        })
    }
}

/// A weighted sum of colors: red, green, blue and the weight.
#[derive(Clone, Copy, Default)]
pub struct Mix([u64; 4]);

impl Mix {
    #[inline]
    pub fn of([red, green, blue]: Color, weight: u64) -> Self {
        Self([u64::from(red) * weight, u64::from(green) * weight, u64::from(blue) * weight, weight])
    }

    /// The sum of `colors`, each with its weight.
    #[inline]
    pub fn of_all<const N: usize>(colors: [Color; N], weights: [u64; N]) -> Self {
        std::iter::zip(colors, weights).fold(Self::default(), |mix, (color, weight)| mix + Self::of(color, weight))
    }

    /// The mean.
    #[inline]
    pub fn color(self) -> Color {
        let [red, green, blue, weight] = self.0;
        let mean = |sum: u64| (sum / weight.max(1)) as u8;
        [mean(red), mean(green), mean(blue)]
    }
}

impl std::ops::Add for Mix {
    type Output = Self;

    #[inline]
    fn add(self, Self(other): Self) -> Self {
        let Self(own) = self;
        Self([own[0] + other[0], own[1] + other[1], own[2] + other[2], own[3] + other[3]])
    }
}
