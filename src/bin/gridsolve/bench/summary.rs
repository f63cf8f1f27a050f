//! From the runs at each thread count to the points of a series.

use std::time::Duration;

use super::workload::FirstRun;
use crate::phases::{self, Phase, Timings};
use crate::study::results::{Point, Samples};
use crate::study::statistics::{self, Interval, median, median_ratio, quantile};

/// The timed runs at one thread count.
#[derive(Default)]
pub struct Runs {
    pub threads: usize,
    samples: Samples,
    phases: Vec<Vec<Phase>>,
    one_thread_phases: Vec<Vec<Phase>>,
}

impl Runs {
    pub fn new(threads: usize) -> Self {
        Self { threads, ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.threads);
    }

    pub fn push(&mut self, timings: Timings) {
        self.samples.read.push(timings.read.as_secs_f64());
        self.samples.solve.push(positive_seconds(timings.solve));
        self.phases.push(timings.phases);
    }

    /// A run of this point's own grid on one thread.
    pub fn push_one_thread(&mut self, timings: Timings) {
        self.samples.one_thread.push(positive_seconds(timings.solve));
        self.one_thread_phases.push(timings.phases);
    }

    /// The time of as many one-thread solves at once as this point has threads.
    pub fn push_copies(&mut self, time: Duration) {
        self.samples.copies.push(positive_seconds(time));
    }
}

/// A run can be shorter than a coarse clock's tick, and every ratio divides by its time.
fn positive_seconds(time: Duration) -> f64 {
    time.as_secs_f64().max(1e-9)
}

/// The widest margin of any speedup or ceiling, over the first `runs` runs. A series of one point has neither, and
/// gives the margin of its time. It is infinite if there are too few runs for an interval.
pub fn widest_margin(points: &[Runs], runs: usize) -> f64 {
    let first = &points[0].samples;
    let margin = |interval: Option<Interval>| interval.map_or(f64::INFINITY, Interval::margin);
    let of_ratio =
        |above: &[f64], below: &[f64]| margin(statistics::paired_ratio_interval(&above[..runs], &below[..runs]));
    let of_point = |Runs { samples, .. }: &Runs| {
        let of_ceiling = if samples.copies.is_empty() { 0.0 } else { of_ratio(&first.solve, &samples.copies) };
        of_ratio(samples.baseline(first), &samples.solve).max(of_ceiling)
    };
    points[1..]
        .iter()
        .map(of_point)
        .reduce(f64::max)
        .unwrap_or_else(|| margin(statistics::median_interval(&first.solve[..runs])))
}

/// `all` and `grids` have an entry for each point, from one thread up. The caller adds the intervals and the memory.
pub fn points(all: Vec<Runs>, grids: &[&FirstRun], has_ceiling: bool) -> Vec<Point> {
    let first = all[0].samples.clone();
    let point = |(runs, grid): (Runs, &&FirstRun)| {
        let (threads, samples) = (runs.threads as f64, runs.samples);
        let time = median(&samples.solve);
        let is_weak = !samples.one_thread.is_empty();
        let speedup =
            if is_weak { median_ratio(&samples.one_thread, &samples.solve) } else { median(&first.solve) / time };
        let shortfall = if is_weak { threads - speedup } else { threads / speedup - 1.0 };
        let copies = if runs.threads == 1 { &first.solve } else { &samples.copies };
        Point {
            threads: runs.threads,
            size: grid.size,
            answer: grid.answer.clone(),
            median: time,
            spread: (quantile(&samples.solve, 0.75) - quantile(&samples.solve, 0.25)) / time,
            cells_per_second: grid.size.cells() / time,
            speedup,
            efficiency: speedup / threads,
            serial_fraction: (runs.threads > 1).then(|| (shortfall / (threads - 1.0)).clamp(0.0, 1.0)),
            speedup_low: None,
            speedup_high: None,
            phases: median_phases(&runs.phases),
            peak_bytes: None,
            ceiling: has_ceiling.then(|| threads * median_ratio(&first.solve, copies)),
            ceiling_low: None,
            ceiling_high: None,
            one_thread_phases: median_phases(&runs.one_thread_phases),
            samples,
        }
    };
    all.into_iter().zip(grids).map(point).collect()
}

/// A run that lacks a phase counts as having spent no time in it.
fn median_phases(runs: &[Vec<Phase>]) -> Vec<Phase> {
    let median_phase = |name: &str| {
        let of_runs = || runs.iter().map(|run| run.iter().find(|phase| phase.name == name));
        let wall: Vec<f64> = of_runs().map(|phase| phase.map_or(0.0, |phase| phase.seconds)).collect();
        let cpu: Option<Vec<f64>> = of_runs().map(|phase| phase.map_or(Some(0.0), |phase| phase.cpu_seconds)).collect();
        let workers: Option<Vec<f64>> = of_runs().flatten().map(|phase| Some(phase.workers? as f64)).collect();
        let busy: Option<Vec<f64>> = of_runs().flatten().map(|phase| phase.busy).collect();
        Phase {
            name: name.into(),
            seconds: median(&wall),
            cpu_seconds: cpu.as_deref().map(median),
            workers: workers.map(|workers| median(&workers).round() as usize),
            busy: busy.as_deref().map(median),
        }
    };
    phases::names(runs.iter().flatten()).into_iter().map(median_phase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::args::Size;

    fn timings(seconds: u64) -> Timings {
        let phase = |name: &str| Phase {
            name: name.into(),
            seconds: seconds as f64,
            cpu_seconds: Some(1.0),
            workers: Some(seconds as usize),
            busy: Some(1.0 / seconds as f64),
        };
        let mut timings = Timings::default();
        timings.solve = Duration::from_secs(seconds);
        timings.phases = if seconds == 30 { vec![phase("rare"), phase("usual")] } else { vec![phase("usual")] };
        timings
    }

    fn runs(threads: usize, times: [u64; 5]) -> Runs {
        let mut runs = Runs::new(threads);
        times.into_iter().for_each(|time| runs.push(timings(time)));
        runs
    }

    fn points_of(all: Vec<Runs>, has_ceiling: bool) -> Vec<Point> {
        let grid = FirstRun { size: Size { width: 9, height: 9 }, answer: "7".into(), skipped_lines: Vec::new() };
        points(all, &[&grid; 3], has_ceiling)
    }

    #[test]
    fn strong_scaling_recovers_the_serial_fraction() {
        // A fifth of 10 seconds is serial.
        let points = points_of(vec![runs(1, [9, 30, 10, 11, 8]), runs(4, [3, 5, 4, 4, 4]), runs(8, [20; 5])], false);
        assert_eq!((points[0].median, points[0].spread, points[0].serial_fraction), (10.0, 0.2, None));
        assert_eq!((points[1].speedup, points[1].efficiency, points[1].ceiling), (2.5, 0.625, None));
        assert!((points[1].serial_fraction.unwrap() - 0.2).abs() < 1e-12);
        assert_eq!((points[2].speedup, points[2].serial_fraction), (0.5, Some(1.0)));
        let phases: Vec<_> = points[0].phases.iter().map(|phase| (phase.name.as_str(), phase.seconds)).collect();
        assert_eq!(phases, [("usual", 10.0), ("rare", 0.0)]);
        assert_eq!((points[1].phases[0].workers, points[1].phases[0].busy), (Some(4), Some(0.25)));
    }

    #[test]
    fn weak_scaling_counts_the_work_that_one_thread_measured() {
        let mut grown = runs(8, [2; 5]);
        (0..5).for_each(|_| grown.push_one_thread(timings(9)));
        let point = &points_of(vec![runs(1, [1; 5]), grown], false)[1];
        assert_eq!((point.speedup, point.serial_fraction), (4.5, Some(0.5)));
        assert_eq!(point.one_thread_phases[0].seconds, 9.0);
    }

    #[test]
    fn the_ceiling_is_the_throughput_of_the_copies() {
        let mut four = runs(4, [3; 5]);
        (0..5).for_each(|_| four.push_copies(Duration::from_secs(8)));
        let points = points_of(vec![runs(1, [6; 5]), four], true);
        assert_eq!((points[0].ceiling, points[1].ceiling, points[1].speedup), (Some(1.0), Some(3.0), 2.0));
    }
}
