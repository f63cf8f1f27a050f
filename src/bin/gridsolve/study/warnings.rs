//! What makes the figures of studies doubtful: one line for each kind, with its remedy.

use super::labels::{Labels, all_series};
use super::results::{Series, Stopped, Study};
use super::statistics::NARROW;
use crate::distinct::distinct;
use crate::system::console::{self, counted, printable};
use crate::units;

/// A spread above this makes a speedup doubtful in its first decimal.
const NOISY_SPREAD: f64 = 0.10;
/// Below this many seconds on one thread, waking the others is a large part of a run.
const TOO_SHORT: f64 = 0.005;
/// More series than this are counted, and not named.
const MOST_NAMED: usize = 3;

// These phrases identify each kind of warning in a study saved by any release, so they must not change.
const TAKE_TURNS: &str = "only take turns";
const TOO_SMALL: &str = "too small to scale";
const ARE_NOISY: &str = "are noisy";

pub fn print(warnings: &[String]) {
    for warning in warnings {
        console::note(format_args!("gridsolve: warning: {}", printable(warning)));
    }
}

pub fn about_figures(studies: &[Study]) -> Vec<String> {
    [too_many_threads(studies), too_small(studies), noisy(studies)].into_iter().flatten().collect()
}

/// The saved warnings, each once. Those about the figures are computed again, for all the `studies` together.
pub fn about_saved(studies: &[Study]) -> Vec<String> {
    let is_about_figures = |saved: &str| [TAKE_TURNS, TOO_SMALL, ARE_NOISY].iter().any(|kind| saved.contains(kind));
    let saved = studies.iter().flat_map(|study| &study.warnings);
    let mut warnings = distinct(saved.filter(|saved| !is_about_figures(saved)).cloned());
    warnings.extend(about_figures(studies));
    warnings
}

fn too_many_threads(studies: &[Study]) -> Option<String> {
    let study = studies.iter().find(|study| study.cpus_for(study.most_threads()) < study.most_threads())?;
    let (threads, cpus) = (study.most_threads(), study.cpus_for(study.most_threads()));
    let remedy =
        if study.cpus.is_some() { "name each CPU once".into() } else { format!("keep --threads within {cpus}") };
    Some(format!("{threads} threads on {} {TAKE_TURNS}; {remedy}", counted(cpus as u64, "CPU")))
}

fn too_small(studies: &[Study]) -> Option<String> {
    let (names, limit) = (names(studies, is_too_small)?, TOO_SHORT * 1e3);
    Some(format!("one thread takes under {limit} ms for {names}, which is {TOO_SMALL}; use a larger grid"))
}

fn is_too_small(series: &Series) -> bool {
    series.first().median < TOO_SHORT && series.last().threads > 1
}

fn noisy(studies: &[Study]) -> Option<String> {
    let noisy = || all_series(studies).map(|(_, series)| series).filter(|series| is_noisy(series));
    let remedy = match noisy().next()?.stopped {
        Some(Stopped::Time) => "raise --max-time",
        Some(Stopped::Limit) => "use a larger grid",
        _ => "raise --runs",
    };
    let margin = noisy().filter_map(Series::widest_margin).reduce(f64::max);
    let margin =
        margin.map(|margin| format!(", with intervals of up to ±{}", units::percent(margin))).unwrap_or_default();
    Some(format!("the timings of {} {ARE_NOISY}{margin}; close other programs, or {remedy}", names(studies, is_noisy)?))
}

fn is_noisy(series: &Series) -> bool {
    let is_wide = series.widest_margin().is_none_or(|margin| margin > NARROW);
    let is_spread = series.points.iter().any(|point| point.spread > NOISY_SPREAD);
    let wanted_narrow = matches!(series.stopped, Some(Stopped::Time | Stopped::Limit));
    is_wide && (wanted_narrow || is_spread) && !is_too_small(series)
}

/// The series that are `affected`, if any.
fn names(studies: &[Study], affected: fn(&Series) -> bool) -> Option<String> {
    let labels = Labels::among(studies);
    let all = all_series(studies).filter(|(_, series)| affected(series));
    let names: Vec<String> = all.map(|(study, series)| format!("`{}`", labels.name(study, series))).collect();
    match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(names.join(" and ")),
        count => Some(format!("{count} of the {} series", all_series(studies).count())),
    }
}
