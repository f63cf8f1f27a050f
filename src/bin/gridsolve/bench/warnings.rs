//! What makes a study's figures doubtful, each with its remedy.

use super::results::{Machine, Series, Stopped};
use crate::units;

/// A spread above this makes a speedup doubtful in its first decimal.
const NOISY: f64 = 0.10;
/// Below this many seconds on one thread, waking the others is a large part of a run.
const TOO_SHORT: f64 = 0.005;

pub fn about(all: &[Series], machine: &Machine) -> Vec<String> {
    let most = all.iter().map(|series| series.last().threads).max().unwrap_or(1);
    let cores = machine.logical_cores;
    let too_many = (most > cores).then(|| {
        format!("{most} threads are more than the {cores} cores, and only take turns; keep --threads within {cores}")
    });
    too_many.into_iter().chain(all.iter().filter_map(about_series)).collect()
}

fn about_series(series: &Series) -> Option<String> {
    let name = series.name();
    if series.first().median < TOO_SHORT && series.last().threads > 1 {
        return Some(format!(
            "{name} takes under {} ms, which is too small to scale; use a larger grid",
            TOO_SHORT * 1e3
        ));
    }
    let is_noisy = series.points.iter().any(|point| point.spread > NOISY);
    let remedy = match series.stopped? {
        Stopped::Narrow => return None,
        Stopped::Runs if !is_noisy => return None,
        Stopped::Runs => "close other programs, or raise --runs and --warmup",
        Stopped::Time => "close other programs, or raise --max-time",
        Stopped::Limit => "close other programs, or use a larger grid",
    };
    let margins = series.points[1..].iter().filter_map(|point| Some(point.speedup_interval()?.margin()));
    let known =
        margins.reduce(f64::max).map(|margin| format!(", and leave a speedup open by ±{}", units::percent(margin)));
    Some(format!("the timings of {name} are noisy{}; {remedy}", known.unwrap_or_default()))
}
