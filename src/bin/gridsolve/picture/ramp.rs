//! From times to the colors of a ramp, or to the frames of an animation.

use rayon::prelude::*;

use super::Color;
use super::canvas::Mix;
use super::times::Times;

/// The colors of the ramp. With those for tiles that have no time, they fit in a byte.
pub const RAMP_STEPS: usize = 250;
/// The part of the Viridis ramp that is left out at its dark end, which would sink into the ground.
const DARKEST: f64 = 0.06;
/// The ramp's color at even distances from its start to its end.
const RAMP_NAMES: [&str; 5] = ["yellow", "green", "teal", "blue", "purple"];
/// How much more a tile with a time counts in a pixel than one without. So a pixel shows when, rather than how many, and a
/// thin ray can be seen.
const TIMED_WEIGHT: u64 = 16;
/// The most parts into which the times are sorted. It is far above the steps of a scale.
const BUCKETS: u64 = 1 << 14;

/// Places the times of a window in a number of steps, from the first time to the last.
///
/// The steps are spaced by time and by tiles together, so neither a burst nor a long last ray takes them all.
pub struct TimeScale {
    first: u64,
    last: u64,
    /// A time's bucket is its distance from the first, without so many low bits.
    shift: u32,
    /// Empty if no tile has a time.
    step_of_bucket: Vec<u8>,
}

impl TimeScale {
    pub fn new(times: &Times, steps: usize) -> Self {
        let rows = || times.region().rows().into_par_iter();
        let widen = |(first, last): (u64, u64), (early, late): (u64, u64)| (first.min(early), last.max(late));
        let row_ends = |row| times.row(row).flatten().map(|time| (time, time)).reduce(widen);
        let Some((first, last)) = rows().filter_map(row_ends).reduce_with(widen) else {
            return Self { first: 0, last: 0, shift: 0, step_of_bucket: Vec::new() };
        };
        let shift = ((last - first) / BUCKETS + 1).next_power_of_two().ilog2();
        let buckets = ((last - first) >> shift) as usize + 1;

        let count_row = |mut tiles: Vec<u64>, row| {
            for time in times.row(row).flatten() {
                tiles[((time - first) >> shift) as usize] += 1;
            }
            tiles
        };
        let add = |one: Vec<u64>, other: Vec<u64>| one.iter().zip(other).map(|(one, other)| one + other).collect();
        let tiles = rows().fold(|| vec![0; buckets], count_row).reduce(|| vec![0; buckets], add);

        let before_last: u64 = tiles[..buckets - 1].iter().sum();
        let mut before = 0;
        let mut step_of_bucket = Vec::new();
        for (bucket, tiles) in tiles.into_iter().enumerate() {
            let by_time = bucket as f64 / (buckets - 1).max(1) as f64;
            let by_tiles = before as f64 / before_last.max(1) as f64;
            step_of_bucket.push((by_time.midpoint(by_tiles) * (steps - 1) as f64).round() as u8);
            before += tiles;
        }
        Self { first, last, shift, step_of_bucket }
    }

    /// `time` is that of a tile in the window.
    pub fn step(&self, time: u64) -> u8 {
        self.step_of_bucket[((time - self.first) >> self.shift) as usize]
    }

    /// The steps that hold a time, in order.
    pub fn used_steps(&self) -> Vec<u8> {
        let mut steps = self.step_of_bucket.clone();
        steps.dedup();
        steps
    }

    /// For a scale of [`RAMP_STEPS`], such as "yellow 0, green 12, teal 30, blue 41, purple 77". It is `None` if no
    /// tile has a time.
    pub fn describe(&self) -> Option<String> {
        self.step_of_bucket.first()?;
        let time_at = |place: usize| {
            let step = place * (RAMP_STEPS - 1) / (RAMP_NAMES.len() - 1);
            let bucket = self.step_of_bucket.partition_point(|&reached| usize::from(reached) < step);
            (self.first + ((bucket as u64) << self.shift)).min(self.last)
        };
        let mut stops: Vec<(u64, &str)> = (0..).map(time_at).zip(RAMP_NAMES).collect();
        stops[RAMP_NAMES.len() - 1].0 = self.last;
        // With few times, a color that none of them is nearest to is left out.
        let name_of = |time| {
            let share = f64::from(self.step(time)) / (RAMP_STEPS - 1) as f64;
            RAMP_NAMES[(share * (RAMP_NAMES.len() - 1) as f64).round() as usize]
        };
        stops.retain(|&(time, name)| name_of(time) == name);
        Some(stops.iter().map(|(time, name)| format!("{name} {time}")).collect::<Vec<_>>().join(", "))
    }
}

/// Viridis from yellow to purple, in which even steps look even, also to color-blind readers and in grey.
pub fn ramp_color(step: u8) -> Color {
    let share = f64::from(step) / (RAMP_STEPS - 1) as f64;
    colorous::VIRIDIS.eval_continuous(1.0 - share * (1.0 - DARKEST)).into_array()
}

/// The ramp's steps, then `ground` at place [`RAMP_STEPS`], and then `others`, which count as much as a step.
pub fn ramp_palette(ground: Color, others: &[Color]) -> Vec<Mix> {
    let steps = (0..RAMP_STEPS as u8).map(|step| Mix::of(ramp_color(step), TIMED_WEIGHT));
    steps.chain([Mix::of(ground, 1)]).chain(others.iter().map(|&color| Mix::of(color, TIMED_WEIGHT))).collect()
}
