//! The results of a study, as `bench --json` writes them and `report` reads them. Times are in seconds.
//!
//! Fields keep their names and their order. A new one goes at the end, and must be one that a saved study may lack.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::statistics::{self, Interval};
use crate::args::Size;
use crate::phases::Phase;
use crate::recipe::RecipeJson;

/// The version of the JSON and of the CSV.
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Study {
    pub version: u32,
    pub puzzle: String,
    pub file: Option<String>,
    /// The recipe of the first series.
    pub generated: Option<RecipeJson>,
    pub part: Option<u8>,
    pub scaling: Scaling,
    /// The fewest runs of any point.
    pub runs: usize,
    pub warmup: u32,
    pub machine: Machine,
    pub warnings: Vec<String>,
    pub series: Vec<Series>,
    /// The program's version.
    pub gridsolve: Option<String>,
    pub date: Option<String>,
    /// The list of `--cpus`.
    pub cpus: Option<Vec<usize>>,
    /// Whether the series took turns, so that their runs are in pairs.
    #[serde(default)]
    pub by_turns: bool,
    /// The file that it was read from, or empty if it has just been made.
    #[serde(skip)]
    pub name: String,
}

impl Study {
    /// Such as "beam, both parts, strong scaling".
    pub fn title(&self) -> String {
        let part = self.part.map_or("both parts".into(), |part| format!("part {part}"));
        format!("{}, {part}, {} scaling", self.puzzle, self.scaling)
    }

    /// How many of `threads` threads can run at once.
    pub fn cpus_for(&self, threads: usize) -> usize {
        let listed = self.cpus.as_ref().map(|cpus| cpus.iter().take(threads).collect::<HashSet<_>>().len());
        listed.unwrap_or(threads).min(self.machine.logical_cores)
    }

    pub fn most_threads(&self) -> usize {
        self.series.iter().map(|series| series.last().threads).max().unwrap_or(1)
    }

    pub fn points(&self) -> impl Iterator<Item = (&Series, &Point)> {
        self.series.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Scaling {
    Strong,
    Weak,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub cpu: String,
    pub physical_cores: usize,
    /// Counts only the CPUs that the process could use.
    pub logical_cores: usize,
    /// The level of the first series.
    pub simd: String,
}

/// One engine, SIMD level and grid over thread counts, from one thread up.
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub engine: String,
    pub points: Vec<Point>,
    pub stopped: Option<Stopped>,
    #[serde(default)]
    pub simd: String,
    pub generated: Option<RecipeJson>,
}

impl Series {
    /// The point of one thread.
    pub fn first(&self) -> &Point {
        &self.points[0]
    }

    /// The point of the most threads.
    pub fn last(&self) -> &Point {
        &self.points[self.points.len() - 1]
    }

    pub fn runs(&self) -> usize {
        self.first().samples.solve.len()
    }

    /// The work of `point`, over that of the first. It is 1 except under weak scaling.
    pub fn work(&self, point: &Point) -> f64 {
        let one_thread = match &point.samples.one_thread[..] {
            [] => point.speedup * point.median,
            measured => statistics::median(measured),
        };
        one_thread / self.first().median
    }

    /// The widest margin of any speedup or ceiling. A series of one point gives the margin of its time.
    pub fn widest_margin(&self) -> Option<f64> {
        let ratios = self.points[1..].iter().flat_map(|point| [point.speedup_interval(), point.ceiling_interval()]);
        ratios
            .flatten()
            .map(Interval::margin)
            .reduce(f64::max)
            .or_else(|| Some(statistics::median_interval(&self.first().samples.solve)?.margin()))
    }

    /// Sets the intervals of each speedup and ceiling from the samples.
    pub fn compute_intervals(&mut self) {
        let bounds = |above: &[f64], below: &[f64], factor: f64, estimate: f64| {
            let interval = statistics::paired_ratio_interval(above, below)?.scaled(factor).holding(estimate);
            Some((interval.low, interval.high))
        };
        for index in 0..self.points.len() {
            let (first, point) = (&self.first().samples, &self.points[index]);
            let Samples { solve, one_thread, copies, .. } = &point.samples;
            // A saved study of weak scaling may have assumed the work, in place of measuring it.
            let assumed_work = if one_thread.is_empty() { self.work(point) } else { 1.0 };
            let speedup = bounds(point.samples.baseline(first), solve, assumed_work, point.speedup);
            let ceiling = point.ceiling.filter(|_| !copies.is_empty());
            let ceiling = ceiling.and_then(|ceiling| bounds(&first.solve, copies, point.threads as f64, ceiling));
            let point = &mut self.points[index];
            (point.speedup_low, point.speedup_high) = speedup.unzip();
            (point.ceiling_low, point.ceiling_high) = ceiling.unzip();
        }
    }
}

/// Why a series has no more runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopped {
    /// It has as many as `--runs` asked for.
    Runs,
    Narrow,
    Time,
    /// It has the most that are ever made.
    Limit,
}

/// The runs at one thread count.
#[derive(Serialize, Deserialize)]
pub struct Point {
    pub threads: usize,
    #[serde(flatten)]
    pub size: Size,
    pub answer: String,
    /// The median time to solve.
    pub median: f64,
    /// The interquartile range of the times to solve, over their median.
    pub spread: f64,
    pub cells_per_second: f64,
    /// The time that one thread takes for the same grid, over `median`.
    pub speedup: f64,
    pub efficiency: f64,
    /// The serial share that would explain the speedup (Karp and Flatt), or under weak scaling by
    /// Gustafson's law. It is clamped to 0..=1. One thread has none.
    pub serial_fraction: Option<f64>,
    pub samples: Samples,
    pub speedup_low: Option<f64>,
    pub speedup_high: Option<f64>,
    /// The medians over the runs.
    #[serde(default)]
    pub phases: Vec<Phase>,
    pub peak_bytes: Option<u64>,
    /// The throughput of `threads` one-thread solves at once, over that of one.
    pub ceiling: Option<f64>,
    pub ceiling_low: Option<f64>,
    pub ceiling_high: Option<f64>,
    /// The medians of the runs in [`Samples::one_thread`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub one_thread_phases: Vec<Phase>,
}

impl Point {
    pub fn speedup_interval(&self) -> Option<Interval> {
        Some(Interval { low: self.speedup_low?, high: self.speedup_high? })
    }

    pub fn ceiling_interval(&self) -> Option<Interval> {
        Some(Interval { low: self.ceiling_low?, high: self.ceiling_high? })
    }
}

/// The times of each run, in the order of the runs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Samples {
    pub read: Vec<f64>,
    pub solve: Vec<f64>,
    /// To solve the same grid on one thread. Only the grown grids of weak scaling have these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub one_thread: Vec<f64>,
    /// Until all of the ceiling's simultaneous solves have ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<f64>,
}

impl Samples {
    /// The times on one thread that a speedup is taken against. `first` are the samples of the series' first point.
    pub fn baseline<'a>(&'a self, first: &'a Self) -> &'a [f64] {
        if self.one_thread.is_empty() { &first.solve } else { &self.one_thread }
    }

    /// Read plus solve.
    pub fn totals(&self) -> Vec<f64> {
        self.read.iter().zip(&self.solve).map(|(read, solve)| read + solve).collect()
    }
}
