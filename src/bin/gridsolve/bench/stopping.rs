//! When a study has had enough runs.

use std::time::Duration;

use crate::study::results::Stopped;
use crate::study::statistics::{BATCHES, NARROW};

/// A study makes these runs even past `--max-time`.
const FEWEST_RUNS: usize = 5;
/// Past this, the runs of a tiny grid would only swell the report.
const MOST_RUNS: usize = BATCHES << 9;
/// The share of its time that a study spends in timed runs before it trusts an interval. A short study can lie within
/// one slow spell of the machine: two of half a second gave speedups of 1.34 and 1.67, each within ±3%.
const LEAST_SHARE_OF_TIME: f64 = 0.25;

pub enum StoppingRule {
    Runs(usize),
    NarrowWithin(Duration),
}

#[derive(Clone, Copy)]
pub struct Spent {
    /// The time in the timed runs so far.
    pub timed: Duration,
    /// The whole command's expected time, if it makes one more round.
    pub after_next: Duration,
}

impl StoppingRule {
    pub fn fewest_runs(&self) -> usize {
        match *self {
            Self::Runs(asked) => asked,
            Self::NarrowWithin(_) => FEWEST_RUNS,
        }
    }

    /// The reason to stop after `runs` rounds, or `None`. `margin(n)` is the widest margin after `n` rounds.
    pub fn check(&self, runs: usize, spent: Spent, margin: impl Fn(usize) -> f64) -> Option<Stopped> {
        let budget = match *self {
            Self::Runs(asked) => return (runs >= asked).then_some(Stopped::Runs),
            Self::NarrowWithin(budget) => budget,
        };
        let out_of_time = runs >= FEWEST_RUNS && spent.after_next > budget;
        let long_enough = spent.timed.as_secs_f64() >= budget.as_secs_f64() * LEAST_SHARE_OF_TIME;
        // Testing after every round would often stop at an interval that is narrow by luck, and misses the true value.
        // So the test comes each time the runs have doubled, and the first half of the runs must pass it too.
        let doubled = runs.is_multiple_of(BATCHES) && (runs / BATCHES).is_power_of_two();
        let is_narrow = |runs| margin(runs) <= NARROW;
        if long_enough && (out_of_time || doubled && is_narrow(runs / 2)) && is_narrow(runs) {
            Some(Stopped::Narrow)
        } else if out_of_time {
            Some(Stopped::Time)
        } else {
            (runs >= MOST_RUNS).then_some(Stopped::Limit)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::statistics::paired_ratio_interval;
    use crate::study::statistics::tests::{Noise, coverage};

    /// When and why `rule` stops, if each round takes a second and `setup` seconds came before.
    fn first_stop(rule: StoppingRule, setup: u64, margin: f64) -> (usize, Stopped) {
        let check = |runs: u64| {
            let spent = Spent { timed: Duration::from_secs(runs), after_next: Duration::from_secs(setup + runs + 1) };
            Some((runs as usize, rule.check(runs as usize, spent, |_| margin)?))
        };
        (1..).find_map(check).unwrap()
    }

    fn within(seconds: u64) -> StoppingRule {
        StoppingRule::NarrowWithin(Duration::from_secs(seconds))
    }

    #[test]
    fn stopping_at_a_narrow_interval_keeps_its_coverage() {
        let half_spent = Spent { timed: Duration::from_secs(1), after_next: Duration::from_secs(1) };
        for jitter in [0.01, 0.04, 0.08] {
            let mut noise = Noise::new(7, jitter, 0.1, 0.05);
            let covered = coverage(1.7, || {
                let (mut one, mut two) = (Vec::new(), Vec::new());
                loop {
                    let [first, second] = noise.round([1.7, 1.0]);
                    one.push(first);
                    two.push(second);
                    let interval = |runs| paired_ratio_interval(&one[..runs], &two[..runs]).unwrap();
                    if let Some(stopped) = within(2).check(one.len(), half_spent, |runs| interval(runs).margin()) {
                        assert!(stopped == Stopped::Narrow && interval(one.len()).margin() <= NARROW);
                        return interval(one.len());
                    }
                }
            });
            println!("jitter {jitter}: {covered}");
            assert!((0.935..0.99).contains(&covered));
        }
    }

    #[test]
    fn wide_intervals_stop_at_the_time_or_the_limit() {
        assert_eq!(first_stop(StoppingRule::Runs(2), 0, 0.5), (2, Stopped::Runs));
        assert_eq!(first_stop(within(0), 0, 0.5), (5, Stopped::Time));
        assert_eq!(first_stop(within(33), 0, 0.5), (33, Stopped::Time));
        assert_eq!(first_stop(within(u64::MAX), 0, 0.5), (5120, Stopped::Limit));
    }

    #[test]
    fn no_interval_is_narrow_before_a_quarter_of_the_time() {
        assert_eq!(first_stop(within(40), 0, 0.0), (10, Stopped::Narrow));
        assert_eq!(first_stop(within(41), 0, 0.0), (20, Stopped::Narrow));
        assert_eq!(first_stop(within(1000), 0, 0.0), (320, Stopped::Narrow));
        assert_eq!(first_stop(within(100), 90, 0.0), (10, Stopped::Time));
        assert_eq!(first_stop(within(100_000), 0, 0.0), (5120, Stopped::Limit));
    }
}
