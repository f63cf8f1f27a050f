//! Light on a dark ground, with the optics drawn in and a ring around the start.

use gridsolve::beam::{Solver, Start};
use gridsolve::{Grid, Result, Tiles};

use super::{Color, FILM_SIDE, FRAMES, Film, Picture, STILL_SIDE};

/// The kinds of cell. `FRESH` is light that has arrived since the frame before.
const DARK: u8 = 0;
const LIT: u8 = 1;
const FRESH: u8 = 2;
/// The orange and the sky blue are Okabe and Ito's, and all the kinds differ in brightness as well as in hue.
const GROUND: [Color; 3] = [[18, 22, 36], [230, 159, 0], [255, 244, 200]];
const OPTIC: [Color; 3] = [[130, 140, 165], [50, 28, 0], [50, 28, 0]];
const MARKER: Color = [86, 180, 233];

pub fn still(grid: &Grid, lit: &Tiles, start: Start) -> Picture {
    draw(grid, STILL_SIDE, start, |row, kinds| {
        kinds.fill(DARK);
        lit.columns(row).for_each(|col| kinds[col] = LIT);
    })
}

/// The light spreading. The frames are spaced by time and by tiles together, so neither a burst nor a long last ray
/// takes them all.
pub fn film(grid: &Grid, solver: &Solver, start: Start, Film(frames): &mut Film) -> Result<()> {
    let (mut end, mut all) = (0, 0u64);
    solver.spread(start, |time, _| (end, all) = (time + 1, all + 1))?;

    let mut cells = vec![DARK; grid.width() * grid.height()];
    let frame = |cells: &mut [u8]| {
        let picture = draw(grid, FILM_SIDE, start, |row, kinds| {
            kinds.copy_from_slice(&cells[row * grid.width()..][..grid.width()])
        });
        cells.iter_mut().for_each(|kind| *kind = LIT.min(*kind));
        picture
    };
    let (mut now, mut visits) = (0, 0u64);
    solver.spread(start, |time, beam| {
        let share = || f64::midpoint(time as f64 / end as f64, visits as f64 / all as f64);
        if std::mem::replace(&mut now, time) != time && share() * FRAMES as f64 >= (frames.len() + 1) as f64 {
            frames.push(frame(&mut cells));
        }
        let kind = &mut cells[beam.row * grid.width() + beam.col];
        *kind = if *kind == DARK { FRESH } else { *kind };
        visits += 1;
    })?;
    frames.extend([frame(&mut cells), frame(&mut cells)]);
    Ok(())
}

fn draw(grid: &Grid, side: usize, start: Start, classify: impl Fn(usize, &mut [u8]) + Sync) -> Picture {
    // Where there is no room for an optic's stroke, it tints its cell.
    let tinted =
        GROUND.iter().zip(OPTIC).map(|(ground, optic)| std::array::from_fn(|part| ground[part].midpoint(optic[part])));
    let palette: Vec<Color> = GROUND.into_iter().chain(tinted).collect();
    let classify = |row, kinds: &mut [u8]| {
        classify(row, kinds);
        kinds.iter_mut().zip(grid.row(row)).for_each(|(kind, &tile)| *kind += 3 * u8::from(tile != b'.'));
    };
    let mut picture = Picture::new(grid, side, classify, &palette, |tile, kind, cell, (x, y)| {
        // Twice the distance from the stroke's middle.
        let distance = match tile {
            b'\\' => 2 * x.abs_diff(y),
            b'/' => 2 * (x + y).abs_diff(cell - 1),
            b'|' => (2 * x + 1).abs_diff(cell),
            b'-' => (2 * y + 1).abs_diff(cell),
            _ => usize::MAX,
        };
        (if distance <= (cell / 8).max(1) { OPTIC } else { GROUND })[usize::from(kind % 3)]
    });
    mark(&mut picture, grid, start);
    picture
}

fn mark(picture: &mut Picture, grid: &Grid, start: Start) {
    let scale = (picture.width as f64 / grid.width() as f64, picture.height as f64 / grid.height() as f64);
    let centre = ((start.col as f64 + 0.5) * scale.0, (start.row as f64 + 0.5) * scale.1);
    let radius = (picture.width.max(picture.height) as f64 / 50.0).max(scale.0.min(scale.1) * 0.6);
    for (y, line) in picture.pixels.chunks_mut(picture.width).enumerate() {
        for (x, pixel) in line.iter_mut().enumerate().filter(|_| (y as f64 - centre.1).abs() < 2.0 * radius) {
            match ((x as f64 + 0.5 - centre.0).hypot(y as f64 + 0.5 - centre.1) / radius - 1.0).abs() {
                ..0.14 => *pixel = MARKER,
                ..0.22 => *pixel = GROUND[0],
                _ => {}
            }
        }
    }
}
