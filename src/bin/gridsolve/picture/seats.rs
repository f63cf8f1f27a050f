//! Seats as occupied, empty or still flipping. Each picture is of two generations, so an animation does not strobe.

use std::num::NonZeroU64;
use std::ops::Range;

use fearless_simd::{Level, dispatch};
use gridsolve::seats::{Outcome, Run, Snapshot, Solver};
use gridsolve::{Grid, Region, Result};
use rayon::prelude::*;

use super::animation::FRAMES;
use super::canvas::{Canvas, Mix, Spot};
use super::ramp::{RAMP_STEPS, TimeScale, ramp_color, ramp_palette};
use super::times::Times;
use super::{Animation, Color, NIGHT, Picture};

/// These differ in brightness as well as in hue. The orange is Okabe and Ito's.
const FLOOR: Color = [255, 255, 255];
const EMPTY: Color = [205, 214, 224];
const FLIPPING: Color = [230, 159, 0];
const OCCUPIED: Color = [0, 84, 147];
/// Beside the colors of time, a seat that has none.
const NEVER_FINAL: Color = [235, 235, 235];

pub fn occupied(grid: &Grid, region: Region, snapshot: &Snapshot) -> Picture {
    Painter::new(grid, Canvas::for_image(region)).paint(snapshot)
}

/// A run, at even intervals.
pub fn animation(grid: &Grid, region: Region, solver: &Solver, run: Run) -> Result<Animation> {
    let (report, last) = solver.snapshot(run)?;
    let whole_run = Run::new(report.rule).tolerance(report.tolerance);
    // The report may name a generation far past the end.
    let length = match report.outcome {
        Outcome::Running => report.generation,
        _ if run == whole_run => report.generation,
        _ => solver.run(whole_run)?.generation,
    };
    let every = NonZeroU64::new(length.div_ceil(FRAMES as u64)).unwrap_or(NonZeroU64::MIN);
    let (painter, mut frames) = (Painter::new(grid, Canvas::for_animation(region)), Vec::new());
    solver.frames(run.generation(length), every, |snapshot| {
        if snapshot.generation < length {
            frames.push(painter.paint(&snapshot));
        }
    })?;
    frames.push(painter.paint(&last));
    Ok(Animation(frames))
}

/// The generation from which each seat is final.
pub fn time(grid: &Grid, times: &Times) -> Picture {
    const FLOOR_KIND: u8 = RAMP_STEPS as u8;
    const NEVER_KIND: u8 = FLOOR_KIND + 1;
    let (canvas, scale) = (Canvas::for_image(times.region()), TimeScale::new(times, RAMP_STEPS));
    let mut picture = match canvas.detailed_cell {
        Some(side) => canvas.paint_detail(side, |spot| match times.get(spot.row, spot.col) {
            _ if !is_on_seat(grid, spot) => NIGHT,
            Some(time) => ramp_color(scale.step(time)),
            None => NEVER_FINAL,
        }),
        None => canvas.paint_mean(&ramp_palette(NIGHT, &[NEVER_FINAL]), |row, kinds| {
            grid.copy_row(row, canvas.region.col, kinds);
            for (kind, time) in kinds.iter_mut().zip(times.row(row)) {
                let untimed = if *kind == b'.' { FLOOR_KIND } else { NEVER_KIND };
                *kind = time.map_or(untimed, |time| scale.step(time));
            }
        }),
    };
    let ramp = scale.describe().map(|ramp| format!("the generation from which a seat is final: {ramp}; "));
    picture.legend = Some(ramp.unwrap_or_default() + "white still flips, and black is floor");
    picture
}

/// A gap sets each seat apart from its neighbors.
fn is_on_seat(grid: &Grid, Spot { row, col, side, x, y }: Spot) -> bool {
    x.max(y) < side - side.div_ceil(12) && grid.tile(row, col) != Some(b'.')
}

/// Draws any number of snapshots of one window.
struct Painter<'a> {
    grid: &'a Grid<'a>,
    canvas: Canvas,
    /// The seats under each pixel, line by line.
    seats: Vec<Vec<u64>>,
    level: Level,
}

impl<'a> Painter<'a> {
    fn new(grid: &'a Grid<'a>, canvas: Canvas) -> Self {
        let count_line = |rows: &Range<usize>| {
            let (mut tiles, mut counts) = (vec![0; canvas.region.width], vec![0; canvas.width()]);
            for row in rows.clone() {
                grid.copy_row(row, canvas.region.col, &mut tiles);
                for (count, tiles) in counts.iter_mut().zip(canvas.by_pixel(&tiles)) {
                    *count += tiles.iter().filter(|&&tile| tile != b'.').count() as u64;
                }
            }
            counts
        };
        let seats = canvas.rows_under.par_iter().map(count_line).collect();
        Self { grid, canvas, seats, level: Level::new() }
    }

    fn paint(&self, snapshot: &Snapshot) -> Picture {
        let Some(side) = self.canvas.detailed_cell else {
            // The baseline of x86-64 has no instruction that counts bits.
            return self
                .canvas
                .paint_lines(|y, line| dispatch!(self.level, _simd => self.paint_line(snapshot, y, line)));
        };
        self.canvas.paint_detail(side, |spot @ Spot { row, col, .. }| {
            match (snapshot.occupied.contains(row, col), snapshot.occupied_next.contains(row, col)) {
                _ if !is_on_seat(self.grid, spot) => FLOOR,
                (false, false) => EMPTY,
                (true, true) => OCCUPIED,
                _ => FLIPPING,
            }
        })
    }

    /// Gives each pixel the mean of the cells under it, by counting the bits of words.
    #[inline(always)]
    fn paint_line(&self, snapshot: &Snapshot, y: usize, line: &mut [Color]) {
        let rows = self.canvas.rows_under[y].clone();
        let words_of = |row| (snapshot.occupied.row_words(row), snapshot.occupied_next.row_words(row));
        let row_words: Vec<(&[u64], &[u64])> = rows.clone().map(words_of).collect();
        for ((pixel, cols), &seats) in line.iter_mut().zip(&self.canvas.cols_under).zip(&self.seats[y]) {
            let (mut flipping, mut occupied) = (0, 0);
            for word in cols.start / 64..cols.end.div_ceil(64) {
                let mask = columns_mask(cols, word);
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

/// The bits of a row's `word` that stand for `cols`. It holds at least one of them.
#[inline(always)]
fn columns_mask(cols: &Range<usize>, word: usize) -> u64 {
    let (unused_low, unused_high) = (cols.start.saturating_sub(word * 64), (word * 64 + 64).saturating_sub(cols.end));
    (u64::MAX << unused_low) & (u64::MAX >> unused_high)
}
