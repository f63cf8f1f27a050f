//! One study against another, wherever they measured the same thing.
//!
//! The ratio is of read plus solve, since work moves between the two from one release to the next.

use crate::bench::results::{Point, Series, Study};
use crate::bench::statistics::{self, Interval, median};
use crate::system::console::printable;
use crate::table::Table;
use crate::units;

/// Two studies of one program on one machine can differ by this share, through what changes between them and so shows in
/// the runs of neither: the clock rate, other load, and where memory lies.
const LEAST_DRIFT: f64 = 0.05;

/// It is `None` if the studies have no point in common.
pub fn table(first: &Study, other: &Study) -> Option<Table> {
    // A file may have another name on another machine. It is known by its size and its answer.
    if (&first.puzzle, first.part, &first.generated) != (&other.puzzle, other.part, &other.generated) {
        return None;
    }
    let counterpart = |(series, point)| {
        let (_, before) = first.points().find(|&candidate| identity(candidate) == identity((series, point)))?;
        Some(row(series, before, point))
    };
    let mut rows = other.points().filter_map(counterpart).peekable();
    rows.peek()?;
    let mut table = Table::new(["engine", "grid", "threads", "first", "this", "ratio", "95% interval", "verdict"]);
    rows.for_each(|row| table.push(row));
    Some(table)
}

fn identity<'a>((series, point): (&'a Series, &'a Point)) -> impl PartialEq + 'a {
    (&series.engine, point.threads, point.size, &point.answer)
}

fn row(series: &Series, before: &Point, point: &Point) -> [String; 8] {
    let (first, this) = (before.samples.totals(), point.samples.totals());
    // A machine whose speed changes within a study changes as much between two.
    let drift = LEAST_DRIFT.max(before.spread).max(point.spread);
    let interval = statistics::unpaired_ratio_interval(&this, &first);
    [
        printable(&series.engine),
        point.size.to_string(),
        point.threads.to_string(),
        units::seconds(median(&first)),
        units::seconds(median(&this)),
        format!("{:.2}", median(&this) / median(&first)),
        interval.map_or("-".into(), |interval| interval.to_string()),
        interval.map_or("too few runs", |interval| verdict(interval, drift)).into(),
    ]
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
