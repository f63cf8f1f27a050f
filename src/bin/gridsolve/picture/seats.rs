//! Seats as occupied, empty or still flipping. A picture compares a generation with the next, so that a flipping seat
//! keeps one color and an animation does not strobe.

use fearless_simd::{Level, dispatch};
use gridsolve::seats::{Run, Simulation, Snapshot, Solver};
use gridsolve::{Grid, Region, Result};

use super::animation::{Animation, FRAMES};
use super::bit_rows::column_masks;
use super::canvas::{Canvas, Mix, Spot};
use super::image::{Color, NIGHT, Picture};
use super::time::TimeMap;

/// These differ in brightness as well as in hue. The orange is Okabe and Ito's.
const FLOOR: Color = [255, 255, 255];
const EMPTY: Color = [205, 214, 224];
const FLIPPING: Color = [230, 159, 0];
const OCCUPIED: Color = [0, 84, 147];

/// `window` holds the seats of `region` alone.
pub fn occupied(grid: &Grid, region: Region, window: &Snapshot) -> Picture {
    SeatsPainter::new(grid, Canvas::for_image(region)).paint(window)
}

/// Evenly spaced generations from `0..length`, and then generation `last`, which may lie far past the run's end.
pub fn animation(grid: &Grid, region: Region, mut simulation: Simulation, length: u64, last: u64) -> Result<Animation> {
    let (painter, mut frames) = (SeatsPainter::new(grid, Canvas::for_animation(region)), Vec::new());
    let interval = length.div_ceil(FRAMES as u64).max(1);
    for generation in (0..length).step_by(interval as usize).chain([last]) {
        simulation.advance(generation - simulation.report().generation)?;
        frames.push((painter.paint(&simulation.window(region)?), format!("generation {generation}")));
    }
    Ok(Animation::new(frames))
}

/// The generation from which each seat is final.
pub fn time(grid: &Grid, region: Region, solver: &Solver, run: Run) -> Result<Picture> {
    let mut times = TimeMap::new(region);
    solver.times(run, region, |row, col, time| times.record(row, col, time))?;
    let (picture, ramp) = times.paint(|spot, color| color.filter(|_| is_on_seat(grid, spot)).unwrap_or(NIGHT));
    let mut picture = ramp.explain(picture, "generation from which a seat is final");
    let ramp = picture.legend.map(|ramp| format!("the generation from which a seat is final: {ramp}; "));
    picture.legend = Some(ramp.unwrap_or_default() + "white still flips, and black is floor");
    Ok(picture)
}

/// A gap sets each seat apart from its neighbors.
fn is_on_seat(grid: &Grid, Spot { row, col, side, x, y }: Spot) -> bool {
    x.max(y) < side - side.div_ceil(12) && grid.tile(row, col) != Some(b'.')
}

/// Draws any number of snapshots of one window.
struct SeatsPainter<'a> {
    grid: &'a Grid,
    canvas: Canvas,
    /// The seats under each pixel, line by line.
    seats: Vec<Vec<u64>>,
    level: Level,
}

impl<'a> SeatsPainter<'a> {
    fn new(grid: &'a Grid, canvas: Canvas) -> Self {
        Self { grid, seats: canvas.count_not_empty(grid), canvas, level: Level::new() }
    }

    fn paint(&self, window: &Snapshot) -> Picture {
        let Some(side) = self.canvas.detailed_cell else {
            // Dispatched for `popcnt`, which baseline x86-64 lacks.
            return self.canvas.paint_lines(|y, line| dispatch!(self.level, _simd => self.paint_line(window, y, line)));
        };
        self.canvas.paint_detail(side, |spot| {
            let (row, col) = (spot.row - self.canvas.region.row, spot.col - self.canvas.region.col);
            match (window.occupied.contains(row, col), window.occupied_next.contains(row, col)) {
                _ if !is_on_seat(self.grid, spot) => FLOOR,
                (false, false) => EMPTY,
                (true, true) => OCCUPIED,
                _ => FLIPPING,
            }
        })
    }

    /// Gives each pixel the mean of the cells under it, by counting the bits of words.
    #[inline(always)]
    fn paint_line(&self, window: &Snapshot, y: usize, line: &mut [Color]) {
        let (rows, Region { row: top, col: left, .. }) = (self.canvas.rows_under[y].clone(), self.canvas.region);
        let words_of = |row| (window.occupied.row_words(row - top), window.occupied_next.row_words(row - top));
        let row_words: Vec<(&[u64], &[u64])> = rows.clone().map(words_of).collect();
        for ((pixel, cols), &seats) in line.iter_mut().zip(&self.canvas.cols_under).zip(&self.seats[y]) {
            let (mut flipping, mut occupied) = (0, 0);
            for (word, mask) in column_masks(&(cols.start - left..cols.end - left)) {
                for (now, next) in &row_words {
                    flipping += u64::from(((now[word] ^ next[word]) & mask).count_ones());
                    occupied += u64::from((now[word] & next[word] & mask).count_ones());
                }
            }
            let (floor, empty) = ((rows.len() * cols.len()) as u64 - seats, seats - flipping - occupied);
            *pixel = Mix::of_all([FLOOR, EMPTY, FLIPPING, OCCUPIED], [floor, empty, flipping, occupied]).color();
        }
    }
}
