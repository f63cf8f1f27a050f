//! When a series has had enough runs.

use std::time::Duration;

use super::results::Stopped;
use super::statistics::BATCHES;

/// An interval is narrow if its ends are within this share of its middle.
pub const NARROW: f64 = 0.03;
/// So many runs are made, however long they take.
const FEWEST_RUNS: usize = 5;
/// Past this, the runs of a tiny grid would only swell the report.
const MOST_RUNS: usize = BATCHES << 9;

pub enum StoppingRule {
    Runs(usize),
    NarrowWithin(Duration),
}

impl StoppingRule {
    /// Why to stop after `runs` rounds, if to. `margin` gives that of the widest interval from the first so many rounds.
    /// `after_next` is the time that will have been spent after one more round.
    pub fn check(&self, runs: usize, after_next: Duration, margin: impl Fn(usize) -> f64) -> Option<Stopped> {
        let budget = match *self {
            Self::Runs(asked) => return (runs >= asked).then_some(Stopped::Runs),
            Self::NarrowWithin(budget) => budget,
        };
        let out_of_time = runs >= FEWEST_RUNS && after_next > budget;
        // Looking after every round would often stop at an interval that is narrow by luck, and so too narrow to hold
        // the truth. So it is looked at when the runs have doubled, and must have been narrow at the look before too.
        let doubled = runs.is_multiple_of(BATCHES) && (runs / BATCHES).is_power_of_two();
        let is_narrow = |runs| margin(runs) <= NARROW;
        if (out_of_time || doubled && is_narrow(runs / 2)) && is_narrow(runs) {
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
    use crate::bench::statistics::paired_ratio_interval;
    use crate::bench::statistics::tests::{Noise, coverage};

    #[test]
    fn stopping_at_a_narrow_interval_keeps_its_coverage() {
        for jitter in [0.01, 0.04, 0.08] {
            let mut noise = Noise::new(7, jitter, 0.1, 0.05);
            let covered = coverage(1.7, || {
                let (mut one, mut two) = (Vec::new(), Vec::new());
                loop {
                    let [first, second] = noise.round([1.7, 1.0]);
                    one.push(first);
                    two.push(second);
                    let interval = |runs| paired_ratio_interval(&one[..runs], &two[..runs]).unwrap();
                    let rule = StoppingRule::NarrowWithin(Duration::MAX);
                    if let Some(stopped) = rule.check(one.len(), Duration::ZERO, |runs| interval(runs).margin()) {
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
        let first_stop = |rule: StoppingRule| {
            (1..).find_map(|runs| Some((runs, rule.check(runs, Duration::from_secs(runs as u64 + 1), |_| 0.5)?)))
        };
        assert_eq!(first_stop(StoppingRule::Runs(2)), Some((2, Stopped::Runs)));
        assert_eq!(first_stop(StoppingRule::NarrowWithin(Duration::ZERO)), Some((5, Stopped::Time)));
        assert_eq!(first_stop(StoppingRule::NarrowWithin(Duration::from_secs(33))), Some((33, Stopped::Time)));
        assert_eq!(first_stop(StoppingRule::NarrowWithin(Duration::MAX)), Some((5120, Stopped::Limit)));
    }
}
