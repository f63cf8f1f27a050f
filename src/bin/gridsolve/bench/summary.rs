//! From the runs at each thread count to a series.

use super::results::{Point, Samples, Series, Stopped};
use super::statistics::{self, Interval, median, quantile};
use crate::args::Size;
use crate::phases::{self, Phase, Timings};

/// The timed runs at one thread count.
pub struct Runs {
    pub threads: usize,
    pub size: Size,
    pub answer: String,
    pub peak_bytes: Option<u64>,
    samples: Samples,
    phases: Vec<Vec<Phase>>,
}

impl Runs {
    pub fn new(threads: usize, size: Size) -> Self {
        Self { threads, size, answer: String::new(), peak_bytes: None, samples: Samples::default(), phases: Vec::new() }
    }

    pub fn push(&mut self, timings: Timings) {
        self.samples.read.push(timings.read.as_secs_f64());
        // A run can be shorter than a coarse clock's tick, and every ratio divides by this.
        self.samples.solve.push(timings.solve.as_secs_f64().max(1e-9));
        self.phases.push(timings.phases);
    }

    /// A run that lacks a phase counts as having spent no time in it.
    fn median_phases(&self) -> Vec<Phase> {
        let median_phase = |name: &str| {
            let of_runs = || self.phases.iter().map(|run| run.iter().find(|phase| phase.name == name));
            let wall: Vec<f64> = of_runs().map(|phase| phase.map_or(0.0, |phase| phase.seconds)).collect();
            let cpu: Option<Vec<f64>> =
                of_runs().map(|phase| phase.map_or(Some(0.0), |phase| phase.cpu_seconds)).collect();
            Phase {
                name: name.into(),
                seconds: median(&wall),
                cpu_seconds: cpu.as_deref().map(median),
                workers: None,
                busy: None,
            }
        };
        phases::names(self.phases.iter().flatten()).into_iter().map(median_phase).collect()
    }
}

/// The margin of the widest interval from the first `rounds`: of the speedups, or with one thread count, of its time. It
/// is infinite with too few rounds for one.
pub fn widest_margin(all: &[Runs], rounds: usize) -> f64 {
    let times = |index: usize| &all[index].samples.solve[..rounds];
    let margin = |interval: Option<Interval>| interval.map_or(f64::INFINITY, Interval::margin);
    let speedups = (1..all.len()).map(|index| margin(statistics::paired_ratio_interval(times(0), times(index))));
    speedups.reduce(f64::max).unwrap_or_else(|| margin(statistics::median_interval(times(0))))
}

/// `all` begins with one thread. `exponent` is the power of a grid's side that the work grows with.
pub fn series(engine: String, exponent: f64, all: Vec<Runs>, stopped: Stopped) -> Series {
    let (first_size, first_median) = (all[0].size, median(&all[0].samples.solve));
    let point = |runs: Runs| {
        let (threads, solve) = (runs.threads as f64, &runs.samples.solve);
        let median = median(solve);
        let work = (runs.size.cells() / first_size.cells()).powf(exponent / 2.0);
        let speedup = work * first_median / median;
        let shortfall = if runs.size == first_size { threads / speedup - 1.0 } else { threads - speedup };
        Point {
            threads: runs.threads,
            size: runs.size,
            median,
            spread: (quantile(solve, 0.75) - quantile(solve, 0.25)) / median,
            cells_per_second: runs.size.cells() / median,
            speedup,
            efficiency: speedup / threads,
            serial_fraction: (runs.threads > 1).then(|| shortfall / (threads - 1.0)),
            speedup_low: None,
            speedup_high: None,
            phases: runs.median_phases(),
            peak_bytes: runs.peak_bytes,
            answer: runs.answer,
            samples: runs.samples,
        }
    };
    let mut series = Series { engine, points: all.into_iter().map(point).collect(), stopped: Some(stopped) };
    series.compute_intervals();
    series
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn points(exponent: f64, points: &[(usize, usize, [u64; 5])]) -> Vec<Point> {
        let runs = |&(threads, side, times): &(usize, usize, [u64; 5])| {
            let mut runs = Runs::new(threads, Size { width: side, height: side });
            for time in times {
                let phase = |name: &str| Phase {
                    name: name.into(),
                    seconds: time as f64,
                    cpu_seconds: Some(1.0),
                    workers: None,
                    busy: None,
                };
                let phases = if time == 30 { vec![phase("rare"), phase("usual")] } else { vec![phase("usual")] };
                let mut timings = Timings::default();
                (timings.solve, timings.phases) = (Duration::from_secs(time), phases);
                runs.push(timings);
            }
            runs
        };
        series("engine".into(), exponent, points.iter().map(runs).collect(), Stopped::Runs).points
    }

    #[test]
    fn strong_scaling_recovers_the_serial_fraction() {
        // A fifth of 10 seconds is serial.
        let points = points(2.0, &[(1, 100, [9, 30, 10, 11, 8]), (4, 100, [3, 5, 4, 4, 4])]);
        assert_eq!((points[0].median, points[0].spread, points[0].serial_fraction), (10.0, 0.2, None));
        assert_eq!((points[1].speedup, points[1].efficiency), (2.5, 0.625));
        assert!((points[1].serial_fraction.unwrap() - 0.2).abs() < 1e-12);
        let phases: Vec<_> = points[0].phases.iter().map(|phase| (phase.name.as_str(), phase.seconds)).collect();
        assert_eq!(phases, [("usual", 10.0), ("rare", 0.0)]);
    }

    #[test]
    fn weak_scaling_counts_work_not_area() {
        let point = &points(3.0, &[(1, 100, [1; 5]), (8, 200, [1; 5])])[1];
        assert_eq!((point.speedup, point.serial_fraction), (8.0, Some(0.0)));
        assert_eq!((point.speedup_low, point.speedup_high), (Some(8.0), Some(8.0)));
    }
}
