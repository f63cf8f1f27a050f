//! Times as the colors of a ramp: Viridis, in which even steps look even, also to color-blind readers and in grey.

use gridsolve::Region;
use rayon::prelude::*;

use super::bins::Bins;
use super::canvas::{Canvas, Mix, Spot};
use super::caption::{self, Tick};
use super::image::{Color, NIGHT, Picture};

/// The color of a cell that is recorded with no time: a seat that never stops flipping.
const NEVER: Color = [235, 235, 235];
/// The part of the ramp that is left out at its dark end, which looks like the background.
const DARKEST: f64 = 0.06;
/// The ramp's color at even distances from its start to its end.
const RAMP_NAMES: [&str; 5] = ["yellow", "green", "teal", "blue", "purple"];
/// A recorded cell's weight in a pixel's mean, where a background cell has 1. With equal weights, a thin ray would fade
/// into the background.
const RECORDED_WEIGHT: u64 = 16;
/// About this many quantiles summarize the times, which is far more than the eye tells apart.
const QUANTILES: usize = 2048;

/// The times of a window's cells, summed by pixel as they arrive.
pub struct TimeMap {
    canvas: Canvas,
    bins: Bins,
    sums: Vec<TimeSum>,
}

#[derive(Clone, Copy, Default)]
struct TimeSum {
    total: u64,
    timed: u32,
    never: u32,
}

impl TimeSum {
    fn mean(&self) -> Option<u64> {
        self.total.checked_div(self.timed.into())
    }
}

impl TimeMap {
    pub fn new(region: Region) -> Self {
        let canvas = Canvas::for_image_with_color_bar(region);
        let bins = Bins::new(&canvas);
        Self { sums: vec![TimeSum::default(); bins.len()], canvas, bins }
    }

    /// A cell that is not recorded is background.
    #[inline]
    pub fn record(&mut self, row: usize, col: usize, time: Option<u64>) {
        let sum = &mut self.sums[self.bins.of(row, col)];
        match time {
            Some(time) => (sum.total, sum.timed) = (sum.total + time, sum.timed + 1),
            None => sum.never += 1,
        }
    }

    /// Where cells have room for it, `detail` colors each pixel, given the color of its cell if that was recorded.
    pub fn paint(&self, detail: impl Fn(Spot, Option<Color>) -> Color + Sync) -> (Picture, Ramp) {
        let ramp = Ramp::new(self.sums.iter().filter_map(TimeSum::mean).collect());
        let recorded = |sum: &TimeSum| {
            let color = sum.mean().map_or(NEVER, |time| ramp.color(time));
            Mix::of_all([color, NEVER], [sum.timed, sum.never].map(|cells| u64::from(cells) * RECORDED_WEIGHT))
        };
        let picture = match self.canvas.detailed_cell {
            Some(side) => {
                let color = |sum: &TimeSum| (sum.timed + sum.never > 0).then(|| recorded(sum).color());
                let colors: Vec<Option<Color>> = self.sums.iter().map(color).collect();
                self.canvas.paint_detail(side, |spot| detail(spot, colors[self.bins.of(spot.row, spot.col)]))
            }
            None => self.canvas.paint_pixels(|rows, cols| {
                let sum = &self.sums[self.bins.of(rows.start, cols.start)];
                let ground = (rows.len() * cols.len()) as u64 - u64::from(sum.timed + sum.never);
                (recorded(sum) + Mix::of(NIGHT, ground)).color()
            }),
        };
        (picture, ramp)
    }
}

/// Spreads the times of a picture over the ramp, from the first to the last.
///
/// A time's position is the mean of a linear scale and of histogram equalization (the share of bins that are earlier).
/// On the first alone, one slow ray would leave the rest of the picture in one color. On the second alone, the ray
/// itself would have one color.
pub struct Ramp {
    /// In rising order, with the first time and the last.
    quantiles: Vec<u64>,
    /// How many quantiles are earlier than the last time.
    before_last: usize,
}

impl Ramp {
    fn new(mut times: Vec<u64>) -> Self {
        times.par_sort_unstable();
        let some = times.iter().step_by((times.len() / QUANTILES).max(1));
        let quantiles: Vec<u64> = some.chain(times.last()).copied().collect();
        Self { before_last: quantiles.partition_point(|time| Some(time) < times.last()), quantiles }
    }

    /// The position of one of the times, from 0 to 1.
    fn position(&self, time: u64) -> f64 {
        let (first, last) = (self.quantiles[0], self.quantiles[self.quantiles.len() - 1]);
        let by_time = (time - first) as f64 / (last - first).max(1) as f64;
        let by_area = self.quantiles.partition_point(|&other| other < time) as f64 / self.before_last.max(1) as f64;
        by_time.midpoint(by_area)
    }

    fn color(&self, time: u64) -> Color {
        color_at(self.position(time))
    }

    /// Adds the color bar, and a legend such as "yellow 0, green 12, teal 30, blue 41, purple 77". A picture in which
    /// no cell has a time gets neither.
    pub fn explain(&self, picture: Picture, title: &str) -> Picture {
        let stops = self.stops();
        if stops.is_empty() {
            return picture;
        }
        let ticks: Vec<Tick> = stops.iter().map(|&(_, value)| Tick { position: self.position(value), value }).collect();
        let words: Vec<String> = stops.iter().map(|(name, time)| format!("{name} {time}")).collect();
        Picture { legend: Some(words.join(", ")), ..caption::with_color_bar(picture, title, color_at, &ticks) }
    }

    /// The named colors, each with its time. With few times, a color that none of them is near is left out.
    fn stops(&self) -> Vec<(&'static str, u64)> {
        let stop = |(index, name): (usize, &'static str)| {
            let distance = |time: u64| (self.position(time) * (RAMP_NAMES.len() - 1) as f64 - index as f64).abs();
            let nearest = self.quantiles.iter().min_by(|&&one, &&other| distance(one).total_cmp(&distance(other)))?;
            (distance(*nearest) < 0.5).then_some((name, *nearest))
        };
        RAMP_NAMES.into_iter().enumerate().filter_map(stop).collect()
    }
}

fn color_at(position: f64) -> Color {
    colorous::VIRIDIS.eval_continuous(1.0 - position * (1.0 - DARKEST)).into_array()
}
