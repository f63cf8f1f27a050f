//! The light spreading, as an animation. Every frame follows from the time at which the light first enters each tile.

use std::cmp::Ordering;

use gridsolve::Grid;
use gridsolve::beam::Start;
use rayon::prelude::*;

use super::{DARK, LIT, Look, SKY_BLUE, with_ring};
use crate::picture::animation::FRAMES;
use crate::picture::canvas::{Canvas, Mix};
use crate::picture::ramp::TimeScale;
use crate::picture::times::Times;
use crate::picture::{Animation, Color, Picture};

/// Light that has arrived since the frame before.
const FRESH: Look = Look { ground: [255, 244, 200], optic: LIT.optic };
/// The step of the last frame, in which nothing is fresh, and that of a tile which stays dark.
const END: u8 = FRAMES as u8;
const NEVER: u8 = END + 1;

pub fn animation(grid: &Grid, times: &Times, start: Start) -> Animation {
    let (canvas, scale) = (Canvas::for_animation(times.region()), TimeScale::new(times, FRAMES));
    let mut steps = scale.used_steps();
    steps.push(END);
    let step_of = |time: Option<u64>| time.map_or(NEVER, |time| scale.step(time));

    let frames: Vec<Picture> = match canvas.detailed_cell {
        Some(side) => {
            let frame = |now: &u8| {
                canvas.paint_detail(side, |spot| match step_of(times.get(spot.row, spot.col)).cmp(now) {
                    Ordering::Less => LIT.at(grid, spot),
                    Ordering::Equal => FRESH.at(grid, spot),
                    Ordering::Greater => DARK.at(grid, spot),
                })
            };
            steps.iter().map(frame).collect()
        }
        None => {
            let lines_at = |y| lines_of_all_steps(&count_arrivals(grid, times, &canvas, y, step_of));
            let lines: Vec<Vec<Vec<Color>>> = (0..canvas.height()).into_par_iter().map(lines_at).collect();
            let frame = |&now: &u8| canvas.paint_lines(|y, line| line.copy_from_slice(&lines[y][usize::from(now)]));
            steps.iter().map(frame).collect()
        }
    };
    Animation(frames.into_iter().map(|frame| with_ring(frame, canvas.region, start, SKY_BLUE)).collect())
}

/// Under one pixel, the empty tiles and the optics at which the light arrives in each step.
type Arrivals = [[u64; 2]; NEVER as usize + 1];

/// Reads the cells under line `y` once, for all the frames.
fn count_arrivals(
    grid: &Grid,
    times: &Times,
    canvas: &Canvas,
    y: usize,
    step_of: impl Fn(Option<u64>) -> u8,
) -> Vec<Arrivals> {
    let mut line = vec![[[0; 2]; NEVER as usize + 1]; canvas.width()];
    let mut kinds = vec![0; canvas.region.width];
    for row in canvas.rows_under[y].clone() {
        grid.copy_row(row, canvas.region.col, &mut kinds);
        for (kind, time) in kinds.iter_mut().zip(times.row(row)) {
            *kind = 2 * step_of(time) + u8::from(*kind != b'.');
        }
        for (arrivals, kinds) in line.iter_mut().zip(canvas.by_pixel(&kinds)) {
            for &kind in kinds {
                arrivals.as_flattened_mut()[usize::from(kind)] += 1;
            }
        }
    }
    line
}

/// One line of pixels at each step up to [`END`].
fn lines_of_all_steps(line: &[Arrivals]) -> Vec<Vec<Color>> {
    let [lit_colors, fresh_colors, dark_colors] = [LIT, FRESH, DARK].map(Look::plain_and_tinted);
    let mut lines = vec![vec![Color::default(); line.len()]; usize::from(END) + 1];
    for (x, arrivals) in line.iter().enumerate() {
        let mut lit = Mix::default();
        let mut dark = [0, 1].map(|optic| arrivals.iter().map(|counts| counts[optic]).sum::<u64>());
        let (mut color, mut fresh_before) = (Mix::of_all(dark_colors, dark).color(), [0; 2]);
        for (line, &fresh) in lines.iter_mut().zip(arrivals) {
            // Most pixels change in few steps.
            if fresh != [0; 2] || fresh_before != [0; 2] {
                dark = [dark[0] - fresh[0], dark[1] - fresh[1]];
                color = (lit + Mix::of_all(fresh_colors, fresh) + Mix::of_all(dark_colors, dark)).color();
                lit = lit + Mix::of_all(lit_colors, fresh);
            }
            (line[x], fresh_before) = (color, fresh);
        }
    }
    lines
}
