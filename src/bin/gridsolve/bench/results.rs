//! The results of a study, as `bench --json` writes them and `report` reads them. Times are in seconds.
//!
//! Fields keep their names and their order. A new one goes at the end, and must be one that a saved study may lack.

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
    pub generated: Option<RecipeJson>,
    pub part: Option<u8>,
    pub scaling: Scaling,
    /// The fewest of any point.
    pub runs: usize,
    pub warmup: u32,
    pub machine: Machine,
    pub warnings: Vec<String>,
    pub series: Vec<Series>,
    /// The program's version.
    pub gridsolve: Option<String>,
    pub date: Option<String>,
}

impl Study {
    /// Such as "beam, both parts, strong scaling".
    pub fn title(&self) -> String {
        let part = self.part.map_or("both parts".into(), |part| format!("part {part}"));
        format!("{}, {part}, {} scaling", self.puzzle, self.scaling)
    }

    /// The file or the recipe.
    pub fn grid_name(&self) -> String {
        self.file.clone().or_else(|| self.generated.as_ref().map(RecipeJson::to_string)).unwrap_or_default()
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
    /// Those that the process could use.
    pub logical_cores: usize,
    pub simd: String,
}

/// One engine over thread counts, from one thread up.
#[derive(Serialize, Deserialize)]
pub struct Series {
    pub engine: String,
    pub points: Vec<Point>,
    pub stopped: Option<Stopped>,
}

impl Series {
    pub fn name(&self) -> String {
        format!("{} at {}", self.engine, self.first().size)
    }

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

    /// The work of `point`, over that of the first. It is 1 but for weak scaling.
    pub fn work(&self, point: &Point) -> f64 {
        point.speedup * point.median / self.first().median
    }

    /// The names of the phases of all the points, in order.
    pub fn phase_names(&self) -> Vec<&str> {
        crate::phases::names(self.points.iter().flat_map(|point| &point.phases))
    }

    /// Sets each speedup's interval from the samples.
    pub fn compute_intervals(&mut self) {
        for index in 0..self.points.len() {
            let (first, point) = (self.first(), &self.points[index]);
            let interval = statistics::paired_ratio_interval(&first.samples.solve, &point.samples.solve);
            let bounds = interval.map(|interval| interval.scaled(self.work(point))).map(|Interval { low, high }| {
                // Rounding must not leave the speedup outside.
                (low.min(point.speedup), high.max(point.speedup))
            });
            let point = &mut self.points[index];
            (point.speedup_low, point.speedup_high) = bounds.unzip();
        }
    }
}

/// Why a series has no more runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stopped {
    /// It has those of `--runs`.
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
    /// The range of the middle half of the times to solve, over their median.
    pub spread: f64,
    pub cells_per_second: f64,
    /// The work done in a second, over that of one thread.
    pub speedup: f64,
    pub efficiency: f64,
    /// The serial share that would explain the speedup (Karp and Flatt), or for weak scaling its like under
    /// Gustafson's law. One thread has none.
    pub serial_fraction: Option<f64>,
    pub samples: Samples,
    pub speedup_low: Option<f64>,
    pub speedup_high: Option<f64>,
    /// The medians.
    #[serde(default)]
    pub phases: Vec<Phase>,
    pub peak_bytes: Option<u64>,
}

impl Point {
    pub fn speedup_interval(&self) -> Option<Interval> {
        Some(Interval { low: self.speedup_low?, high: self.speedup_high? })
    }

    pub fn phase(&self, name: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.name == name)
    }
}

/// The times of each run, in the order of the runs.
#[derive(Default, Serialize, Deserialize)]
pub struct Samples {
    pub read: Vec<f64>,
    pub solve: Vec<f64>,
}

impl Samples {
    /// Read plus solve.
    pub fn totals(&self) -> Vec<f64> {
        self.read.iter().zip(&self.solve).map(|(read, solve)| read + solve).collect()
    }
}
