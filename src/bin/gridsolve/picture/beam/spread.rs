//! The light spreading, as an animation.
//!
//! A moment's position in the animation is the mean of two fractions: of the time that has passed, and of the tiles
//! that are lit. Frames are evenly spaced in that. The light is traced once, and the total time is known only at the
//! end. So this keeps more moments than frames, and drops those that lie closest together as it goes.

use gridsolve::beam::{Solver, Start};
use gridsolve::{Grid, Region, Result};

use super::look::{DARK, LIT, Look, SKY_BLUE, paint_lit, with_ring};
use crate::picture::animation::{Animation, FRAMES};
use crate::picture::bins::Bins;
use crate::picture::bit_rows::count_bits;
use crate::picture::canvas::{Canvas, Mix};
use crate::picture::image::Picture;

/// Light that has arrived since the frame before.
const FRESH: Look = Look { ground: [255, 244, 200], optic: LIT.optic };
/// The moments that are kept for each frame. More would space the frames more evenly, but cost time and memory.
const MOMENTS_PER_FRAME: usize = 2;

pub fn animation(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Animation> {
    let (canvas, lit) = (Canvas::for_animation(region), solver.energized(start)?);
    let bins = Bins::new(&canvas);
    let all_tiles = region.rows().map(|row| count_bits(lit.row_words(row), &region.cols())).sum();
    let mut moments = Moments::new(bins.len(), all_tiles);
    solver.times(start, region, |row, col, time| moments.record(bins.of(row, col), time))?;

    let painter = FramePainter { grid, canvas: &canvas, bins: &bins, optics: canvas.count_not_empty(grid) };
    let (mut frames, mut before) = (Vec::new(), vec![0; bins.len()]);
    let (first_time, steps) = (moments.first_time, moments.now.steps);
    let label = |steps: u64| first_time.map_or("no light".into(), |first| format!("time {}", first + steps - 1));
    for moment in moments.finish() {
        frames.push((painter.paint(&before, &moment.lit), label(moment.steps)));
        before = moment.lit;
    }
    frames.push((paint_lit(grid, &canvas, &lit), label(steps)));
    Ok(Animation::new(
        frames.into_iter().map(|(frame, label)| (with_ring(frame, region, start, SKY_BLUE), label)).collect(),
    ))
}

/// The light up to some time.
#[derive(Clone)]
struct Moment {
    /// The steps of time since the light reached the window, the first included.
    steps: u64,
    tiles: u64,
    /// The lit tiles in each bin.
    lit: Vec<u32>,
}

struct Moments {
    all_tiles: u64,
    first_time: Option<u64>,
    now: Moment,
    kept: Vec<Moment>,
}

impl Moments {
    fn new(bins: usize, all_tiles: u64) -> Self {
        Self { all_tiles, first_time: None, now: Moment { steps: 1, tiles: 0, lit: vec![0; bins] }, kept: Vec::new() }
    }

    /// `time` never falls from one call to the next.
    #[inline]
    fn record(&mut self, bin: usize, time: u64) {
        let steps = time - *self.first_time.get_or_insert(time) + 1;
        if steps != self.now.steps {
            self.keep_if_due();
            self.now.steps = steps;
        }
        self.now.lit[bin] += 1;
        self.now.tiles += 1;
    }

    fn keep_if_due(&mut self) {
        const MOMENTS: usize = MOMENTS_PER_FRAME * FRAMES;
        let since_last = self.position(&self.now) - self.kept.last().map_or(0.0, |last| self.position(last));
        if since_last * MOMENTS as f64 >= 1.0 {
            self.thin(MOMENTS);
            self.kept.push(self.now.clone());
        }
    }

    /// How far along the animation `moment` would be, from 0 to 1, if the time ended now.
    fn position(&self, moment: &Moment) -> f64 {
        f64::midpoint(moment.steps as f64 / self.now.steps as f64, moment.tiles as f64 / self.all_tiles as f64)
    }

    /// Drops the moment that leaves the smallest gap, until there are `most`. The last one stays.
    fn thin(&mut self, most: usize) {
        while self.kept.len() > most {
            let positions: Vec<f64> =
                [0.0].into_iter().chain(self.kept.iter().map(|kept| self.position(kept))).collect();
            let gaps_without = positions.windows(3).map(|around| around[2] - around[0]);
            let least_missed = gaps_without.enumerate().min_by(|(_, one), (_, other)| one.total_cmp(other));
            self.kept.remove(least_missed.map_or(0, |(index, _)| index));
        }
    }

    /// The moments to draw.
    fn finish(mut self) -> Vec<Moment> {
        if self.now.tiles > 0 {
            self.kept.push(self.now.clone());
        }
        self.thin(FRAMES);
        self.kept
    }
}

struct FramePainter<'a> {
    grid: &'a Grid,
    canvas: &'a Canvas,
    bins: &'a Bins,
    /// The optics under each pixel, line by line.
    optics: Vec<Vec<u64>>,
}

impl FramePainter<'_> {
    /// `before` and `now` count the lit tiles of each bin, in the previous frame and in this one.
    fn paint(&self, before: &[u32], now: &[u32]) -> Picture {
        let Self { grid, canvas, bins, optics } = self;
        if let Some(side) = canvas.detailed_cell {
            return canvas.paint_detail(side, |spot| {
                let bin = bins.of(spot.row, spot.col);
                [DARK, FRESH, LIT][(before[bin] + now[bin]) as usize].at(grid, spot)
            });
        }
        let colors = [DARK, FRESH, LIT].map(Look::plain_and_tinted);
        canvas.paint_lines(|y, line| {
            let rows = &canvas.rows_under[y];
            for ((pixel, cols), &optics) in line.iter_mut().zip(&canvas.cols_under).zip(&optics[y]) {
                let (bin, cells) = (bins.of(rows.start, cols.start), (rows.len() * cols.len()) as u64);
                let (before, now) = (u64::from(before[bin]), u64::from(now[bin]));
                // The optics under a pixel are taken to be lit as often as its other tiles.
                let mix =
                    |look: usize, tiles: u64| Mix::of_all(colors[look], [tiles * (cells - optics), tiles * optics]);
                *pixel = (mix(0, cells - now) + mix(1, now - before) + mix(2, before)).color();
            }
        })
    }
}
