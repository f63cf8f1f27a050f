//! One study against another, wherever they measured the same thing.
//!
//! The ratio is of read plus solve, since work moves between the two from one release to the next.

use serde::Serialize;

use crate::args::Size;
use crate::recipe::RecipeJson;
use crate::study::labels::{COLUMNS, Labels};
use crate::study::results::{Point, Series, Study};
use crate::study::statistics::{self, Interval, median};
use crate::system::console::printable;
use crate::table::Table;
use crate::units;

/// Two studies of one program on one machine can differ by this share. The clock rate, other load and memory placement
/// change between studies, so the interval of neither allows for them.
const LEAST_DRIFT: f64 = 0.05;

/// A point of a later study against its counterpart in the first.
#[derive(Serialize)]
pub struct Comparison<'a> {
    #[serde(skip)]
    series: &'a Series,
    report: &'a str,
    engine: &'a str,
    simd: &'a str,
    first_simd: &'a str,
    generated: &'a Option<RecipeJson>,
    #[serde(flatten)]
    size: Size,
    threads: usize,
    first_seconds: f64,
    seconds: f64,
    ratio: f64,
    ratio_low: Option<f64>,
    ratio_high: Option<f64>,
    verdict: &'static str,
}

pub fn points<'a>(first: &'a Study, other: &'a Study) -> Vec<Comparison<'a>> {
    if (&first.puzzle, first.part) != (&other.puzzle, other.part) {
        return Vec::new();
    }
    let compare = |(series, point): (&'a Series, &'a Point)| {
        let (series_before, before) = counterpart(first, series, point)?;
        let (first_times, times) = (before.samples.totals(), point.samples.totals());
        // A machine whose speed changes within a study changes as much between two.
        let drift = LEAST_DRIFT.max(before.spread).max(point.spread);
        let (first_seconds, seconds) = (median(&first_times), median(&times));
        let interval = statistics::unpaired_ratio_interval(&times, &first_times);
        Some(Comparison {
            series,
            report: &other.name,
            engine: &series.engine,
            simd: &series.simd,
            first_simd: &series_before.simd,
            generated: &series.generated,
            size: point.size,
            threads: point.threads,
            first_seconds,
            seconds,
            ratio: seconds / first_seconds,
            ratio_low: interval.map(|interval| interval.low),
            ratio_high: interval.map(|interval| interval.high),
            verdict: interval.map_or("too few runs", |interval| verdict(interval, drift)),
        })
    };
    other.points().filter_map(compare).collect()
}

/// The SIMD level must match only where `first` has several, so that studies on different machines compare.
fn counterpart<'a>(first: &'a Study, series: &Series, point: &Point) -> Option<(&'a Series, &'a Point)> {
    let alike: Vec<_> = first.points().filter(|&candidate| identity(candidate) == identity((series, point))).collect();
    let has_one_level = alike.iter().all(|(candidate, _)| candidate.simd == alike[0].0.simd);
    alike.into_iter().find(|(candidate, _)| has_one_level || candidate.simd == series.simd)
}

/// What two points must share to be compared. A file's name may differ, so its size and answer identify it.
fn identity<'a>((series, point): (&'a Series, &'a Point)) -> impl PartialEq + 'a {
    (&series.engine, &series.generated, point.threads, point.size, &point.answer)
}

fn verdict(ratio: Interval, drift: f64) -> &'static str {
    if ratio.low > 1.0 + drift {
        "slower"
    } else if ratio.high < (1.0 + drift).recip() {
        "faster"
    } else {
        "within noise"
    }
}

pub fn table(other: &Study, comparisons: &[Comparison]) -> Table {
    let labels = Labels::among(std::slice::from_ref(other));
    let figures = ["grid", "threads", "first", "this", "ratio", "95% interval", "verdict"];
    let mut table = Table::new(["engine"].into_iter().chain(COLUMNS.map(|(_, title)| title)).chain(figures));
    for comparison in comparisons {
        let interval = comparison.ratio_low.zip(comparison.ratio_high).map(|(low, high)| Interval { low, high });
        let mut row = vec![printable(comparison.engine)];
        row.extend(labels.cells(other, comparison.series));
        row.extend([
            comparison.size.to_string(),
            comparison.threads.to_string(),
            units::seconds(comparison.first_seconds),
            units::seconds(comparison.seconds),
            format!("{:.2}", comparison.ratio),
            interval.map_or("-".into(), |interval| interval.to_string()),
            comparison.verdict.into(),
        ]);
        table.push(row);
    }
    table
}
