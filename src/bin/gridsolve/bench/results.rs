//! The samples, and what follows from them.

use gridsolve::Simd;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::subject::{Engine, Sample};
use crate::args::{BenchArgs, Size};
use crate::pool;

/// A spread above this makes a speedup doubtful in its first decimal.
const NOISY: f64 = 0.10;
/// Below this many seconds on one thread, waking the others is a large part of a run.
const TOO_SHORT: f64 = 0.005;

pub struct Results<'a> {
    pub args: &'a BenchArgs,
    pub machine: Machine,
    pub series: Vec<Series>,
    /// The warnings from reading the file.
    pub skipped: Vec<String>,
}

impl Results<'_> {
    /// Such as "beam, both parts, strong scaling".
    pub fn title(&self) -> String {
        let part = self.args.part.map_or("both parts".into(), |part| format!("part {part}"));
        format!("{}, {part}, {} scaling", self.args.puzzle, self.scaling())
    }

    pub fn scaling(&self) -> &'static str {
        if self.args.weak { "weak" } else { "strong" }
    }

    pub fn most_threads(&self) -> usize {
        self.series.iter().flat_map(|series| &series.points).map(|point| point.threads).max().unwrap_or(1)
    }

    pub fn warnings(&self) -> Vec<String> {
        let (most, cores, mut warnings) = (self.most_threads(), self.machine.logical_cores, self.skipped.clone());
        if most > cores {
            warnings.push(format!(
                "{most} threads are more than the {cores} cores, and only take turns; keep --threads within {cores}"
            ));
        }
        for series in &self.series {
            let name = series.name();
            if series.points[0].median() < TOO_SHORT && most > 1 {
                warnings.push(format!(
                    "{name} takes under {} ms, which is too small to scale; use a larger grid",
                    TOO_SHORT * 1e3
                ));
            } else if series.points.iter().any(|point| point.spread() > NOISY) {
                warnings.push(format!(
                    "the timings of {name} are noisy; close other programs, or raise --runs and --warmup"
                ));
            }
        }
        warnings
    }
}

pub struct Machine {
    pub cpu: String,
    pub physical_cores: usize,
    /// Those that this process may use.
    pub logical_cores: usize,
    pub simd: Simd,
}

impl Machine {
    pub fn this(simd: Simd) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpu =
            system.iter().flat_map(System::cpus).next().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        let logical_cores = pool::cores();
        let physical_cores = System::physical_core_count().unwrap_or(logical_cores).min(logical_cores);
        Self { cpu: cpu.unwrap_or(std::env::consts::ARCH).into(), physical_cores, logical_cores, simd: simd.resolve() }
    }
}

/// One engine over thread counts, from one thread up.
pub struct Series {
    pub engine: Engine,
    /// The power of the grid's side that the work grows with.
    pub exponent: f64,
    pub points: Vec<Point>,
}

/// How a point compares with one thread.
pub struct Scaling {
    /// The work done in a second, over that of one thread.
    pub speedup: f64,
    pub efficiency: f64,
    /// The serial share that would explain the speedup (Karp and Flatt), or for weak scaling its like under
    /// Gustafson's law. One thread has none.
    pub serial_fraction: Option<f64>,
}

impl Series {
    pub fn name(&self) -> String {
        format!("{} at {}", self.engine, self.points[0].size)
    }

    pub fn scaling(&self, point: &Point) -> Scaling {
        let (one, threads) = (&self.points[0], point.threads as f64);
        let speedup = (point.cells() / one.cells()).powf(self.exponent / 2.0) * one.median() / point.median();
        let serial = if point.size == one.size { threads / speedup - 1.0 } else { threads - speedup } / (threads - 1.0);
        Scaling { speedup, efficiency: speedup / threads, serial_fraction: (point.threads > 1).then_some(serial) }
    }
}

/// The timed runs at one thread count, in seconds.
pub struct Point {
    pub threads: usize,
    pub size: Size,
    pub answer: String,
    pub read: Vec<f64>,
    pub solve: Vec<f64>,
}

impl Point {
    pub fn new(threads: usize) -> Self {
        Self { threads, size: Size { width: 0, height: 0 }, answer: String::new(), read: Vec::new(), solve: Vec::new() }
    }

    pub fn record(&mut self, sample: Sample) {
        (self.size, self.answer) = (sample.size, sample.answer);
        self.read.push(sample.read);
        self.solve.push(sample.solve);
    }

    pub fn cells(&self) -> f64 {
        self.size.width as f64 * self.size.height as f64
    }

    /// The median time to solve.
    pub fn median(&self) -> f64 {
        quantile(&self.solve, 0.5)
    }

    pub fn median_read(&self) -> f64 {
        quantile(&self.read, 0.5)
    }

    /// The range of the middle half of the times to solve, over their median.
    pub fn spread(&self) -> f64 {
        (quantile(&self.solve, 0.75) - quantile(&self.solve, 0.25)) / self.median()
    }
}

fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(exponent: f64, points: &[(usize, usize, &[f64])]) -> Series {
        let point = |&(threads, side, solve): &(usize, usize, &[f64])| Point {
            size: Size { width: side, height: side },
            solve: solve.to_vec(),
            ..Point::new(threads)
        };
        Series { engine: Engine::Beam(Default::default()), exponent, points: points.iter().map(point).collect() }
    }

    #[test]
    fn strong_scaling_recovers_the_serial_fraction() {
        // A fifth of 10 seconds is serial.
        let series = series(2.0, &[(1, 100, &[9.0, 30.0, 10.0, 11.0, 8.0]), (4, 100, &[3.0, 5.0])]);
        assert_eq!((series.points[0].median(), series.points[0].spread()), (10.0, 0.2));
        let scaling = series.scaling(&series.points[1]);
        assert_eq!((scaling.speedup, scaling.efficiency), (2.5, 0.625));
        assert!((scaling.serial_fraction.unwrap() - 0.2).abs() < 1e-12);
        assert_eq!(series.scaling(&series.points[0]).serial_fraction, None);
    }

    #[test]
    fn weak_scaling_counts_work_not_area() {
        let series = series(3.0, &[(1, 100, &[1.0]), (8, 200, &[1.0])]);
        let scaling = series.scaling(&series.points[1]);
        assert_eq!((scaling.speedup, scaling.serial_fraction), (8.0, Some(0.0)));
    }
}
