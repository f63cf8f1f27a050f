//! Medians, and 95% intervals for them and their ratios by the method of batch means.
//!
//! Timings are neither normal nor independent: a few are far too slow, and a slow spell of the machine lasts for many
//! runs. So the runs are cut into at most ten batches of consecutive ones, each batch gives the logarithm of its
//! median, and those get Student's t interval. An interval is then widened, if need be, to hold the estimate from all
//! the runs.

use std::fmt::{self, Display};

/// An interval is narrow if its ends are within this share of its middle.
pub const NARROW: f64 = 0.03;
/// Fewer runs than this give no interval.
pub const FEWEST_RUNS: usize = 3;
/// More batches would narrow the interval little, and shorter ones would be less independent.
pub const BATCHES: usize = 10;
/// The 97.5th percentile of Student's t, for 1 to 18 degrees of freedom, the most that Welch's interval can have.
const STUDENT_T: [f64; 2 * (BATCHES - 1)] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160, 2.145, 2.131, 2.120,
    2.110, 2.101,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// The share by which its ends differ from its middle.
    pub fn margin(self) -> f64 {
        (self.high - self.low) / (self.high + self.low)
    }

    /// Widened, if need be, to hold `estimate`.
    pub fn holding(self, estimate: f64) -> Self {
        Self { low: self.low.min(estimate), high: self.high.max(estimate) }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { low: self.low * factor, high: self.high * factor }
    }
}

impl Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.2}-{:.2}", self.low, self.high)
    }
}

pub fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

pub fn median(samples: &[f64]) -> f64 {
    quantile(samples, 0.5)
}

/// The median of the ratios of runs from the same round. Where the machine's speed jumps during a few runs, this
/// is steadier than the ratio of the medians: 60 studies of a true 0.96 ranged over 0.84 to 1.07, against 0.55 to 1.15.
pub fn median_ratio(above: &[f64], below: &[f64]) -> f64 {
    median(&above.iter().zip(below).map(|(above, below)| above / below).collect::<Vec<_>>())
}

pub fn median_interval(samples: &[f64]) -> Option<Interval> {
    Some(LogMean::of(&log_batch_medians(samples)?).interval(median(samples)))
}

/// For the ratio of the medians of runs that were made by turns. Each batch is paired with that of the same rounds,
/// so whatever slowed both cancels out.
pub fn paired_ratio_interval(above: &[f64], below: &[f64]) -> Option<Interval> {
    debug_assert_eq!(above.len(), below.len());
    let pairs = std::iter::zip(log_batch_medians(above)?, log_batch_medians(below)?);
    let log_ratios: Vec<f64> = pairs.map(|(above, below)| above - below).collect();
    Some(LogMean::of(&log_ratios).interval(median(above) / median(below)))
}

/// For the ratio of the medians of runs that were made at different times: Welch's interval.
pub fn unpaired_ratio_interval(above: &[f64], below: &[f64]) -> Option<Interval> {
    let estimate = median(above) / median(below);
    let (above, below) = (LogMean::of(&log_batch_medians(above)?), LogMean::of(&log_batch_medians(below)?));
    let variance = above.variance + below.variance;
    let freedom = variance.powi(2) / (above.variance.powi(2) / above.freedom + below.variance.powi(2) / below.freedom);
    Some(LogMean { mean: above.mean - below.mean, variance, freedom }.interval(estimate))
}

fn log_batch_medians(samples: &[f64]) -> Option<Vec<f64>> {
    let batches = samples.len().min(BATCHES);
    let start = |batch: usize| batch * samples.len() / batches;
    let log_median = |batch| median(&samples[start(batch)..start(batch + 1)]).ln();
    (samples.len() >= FEWEST_RUNS).then(|| (0..batches).map(log_median).collect())
}

/// The mean of some logarithms.
struct LogMean {
    mean: f64,
    /// The variance of the mean, not of one value.
    variance: f64,
    /// The degrees of freedom.
    freedom: f64,
}

impl LogMean {
    fn of(logs: &[f64]) -> Self {
        let count = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
        Self { mean, variance: squares / (count - 1.0) / count, freedom: count - 1.0 }
    }

    fn interval(&self, estimate: f64) -> Interval {
        let student_t = STUDENT_T[(self.freedom as usize).clamp(1, STUDENT_T.len()) - 1];
        let margin = student_t * self.variance.sqrt();
        Interval { low: (self.mean - margin).exp(), high: (self.mean + margin).exp() }.holding(estimate)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    const TRIALS: usize = 2000;

    /// A simulated machine, from a seed.
    pub struct Noise {
        random: fastrand::Rng,
        /// The standard deviation of a run's logarithm.
        jitter: f64,
        /// The same for a slowdown that all the runs of a round share, and that fades over about ten rounds.
        drift: f64,
        /// The share of runs that something interrupts, which then take up to twice as long.
        interrupted: f64,
        slowness: f64,
    }

    impl Noise {
        pub fn new(seed: u64, jitter: f64, drift: f64, interrupted: f64) -> Self {
            Self { random: fastrand::Rng::with_seed(seed), jitter, drift, interrupted, slowness: 0.0 }
        }

        fn normal(&mut self) -> f64 {
            (-2.0 * (1.0 - self.random.f64()).ln()).sqrt() * (std::f64::consts::TAU * self.random.f64()).cos()
        }

        /// One run each of two programs that take `times` on a quiet machine.
        pub fn round(&mut self, times: [f64; 2]) -> [f64; 2] {
            const KEPT: f64 = 0.9;
            self.slowness = KEPT * self.slowness + (1.0 - KEPT * KEPT).sqrt() * self.drift * self.normal();
            times.map(|time| {
                let interruption = if self.random.f64() < self.interrupted { 1.0 + self.random.f64() } else { 1.0 };
                time * interruption * (self.slowness + self.jitter * self.normal()).exp()
            })
        }

        fn rounds(&mut self, count: usize, times: [f64; 2]) -> (Vec<f64>, Vec<f64>) {
            (0..count).map(|_| self.round(times).into()).unzip()
        }
    }

    /// The share of `TRIALS` intervals that hold `truth`.
    pub fn coverage(truth: f64, mut trial: impl FnMut() -> Interval) -> f64 {
        let covered = (0..TRIALS).map(|_| trial()).filter(|interval| interval.low <= truth && truth <= interval.high);
        covered.count() as f64 / TRIALS as f64
    }

    #[test]
    fn paired_intervals_cover_the_true_speedup_95_times_in_100() {
        for (jitter, drift, interrupted) in [(0.05, 0.0, 0.0), (0.03, 0.15, 0.0), (0.05, 0.1, 0.1)] {
            for runs in [3, 5, 10, 17, 80] {
                let mut noise = Noise::new(runs as u64, jitter, drift, interrupted);
                let covered = coverage(1.7, || {
                    let (one, two) = noise.rounds(runs, [1.7, 1.0]);
                    paired_ratio_interval(&one, &two).unwrap()
                });
                println!("{runs} runs, noise {jitter} {drift} {interrupted}: {covered}");
                assert!((0.935..0.99).contains(&covered));
            }
        }
    }

    #[test]
    fn unpaired_intervals_cover_the_true_ratio_95_times_in_100() {
        for (runs, other_runs) in [(5, 5), (5, 40), (40, 40)] {
            let (mut calm, mut noisy) = (Noise::new(1, 0.02, 0.0, 0.0), Noise::new(0x5EED_5EED_5EED, 0.06, 0.0, 0.0));
            let covered = coverage(1.2, || {
                let (above, below) = (noisy.rounds(runs, [1.2; 2]).0, calm.rounds(other_runs, [1.0; 2]).0);
                unpaired_ratio_interval(&above, &below).unwrap()
            });
            println!("{runs} runs against {other_runs}: {covered}");
            assert!((0.935..0.99).contains(&covered));
        }
    }

    #[test]
    fn pairing_cancels_what_slows_both() {
        let (one, two) = Noise::new(0, 0.01, 0.3, 0.0).rounds(10, [2.0, 1.0]);
        let (paired, unpaired) = (paired_ratio_interval(&one, &two), unpaired_ratio_interval(&one, &two));
        assert!(paired.unwrap().margin() * 5.0 < unpaired.unwrap().margin());
        assert_eq!(paired_ratio_interval(&one[..2], &two[..2]), None);
    }
}
