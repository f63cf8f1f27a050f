//! The plots of one or more studies. Each kind is a function here that says what to draw, and [`figure`] draws it.

mod axis;
mod figure;

use std::ops::Range;

use anyhow::Result;

use super::exports::NamedStudy;
use super::results::{Point, Series};
use super::statistics::{self, median};
use super::tables;
use crate::args::PlotKind;
use crate::system::console::counted;
use axis::{Axis, Scale};
use figure::{Curve, Figure, Mark, Panel};

/// With more threads than this, a linear axis would crowd the small counts together.
const MOST_LINEAR_THREADS: f64 = 16.0;
/// With more curves than this, the size plot keeps only the fewest and the most threads.
const MOST_SIZE_CURVES: usize = 8;
/// A phase that never reaches this share of a run is left out, or it would stretch the axis.
const LEAST_PHASE_SHARE: f64 = 0.005;

pub fn svg(studies: &[NamedStudy], kind: PlotKind) -> Result<String> {
    let all = labelled_series(studies);
    let (what, ideal_label, panels) = match kind {
        PlotKind::Speedup => ("Speedup", "ideal", vec![speedup(&all)]),
        PlotKind::Efficiency => ("Efficiency", "ideal", vec![efficiency(&all)]),
        PlotKind::Size => ("Time by size", "ideal: linear in cells", vec![size(&all)]),
        PlotKind::Phases => ("Phases", "ideal total", all.iter().map(phases).collect()),
    };
    let mut titles: Vec<String> = studies.iter().map(|named| named.study.title()).collect();
    titles.dedup();
    let subtitles = studies.iter().flat_map(|NamedStudy { name, study }| {
        [prefix(studies, name) + &study.grid_name(), tables::describe_machine(study)]
    });
    let title = format!("{what}: {}", titles.join("; "));
    Figure { title, subtitles: subtitles.collect(), panels, ideal_label, bar_label: "95% interval" }.svg()
}

/// What tells one study's labels from another's.
fn prefix(studies: &[NamedStudy], name: &str) -> String {
    if studies.len() > 1 { format!("{name}: ") } else { String::new() }
}

struct LabelledSeries<'a> {
    prefix: String,
    series: &'a Series,
}

impl LabelledSeries<'_> {
    fn label(&self) -> String {
        format!("{}{}", self.prefix, self.series.name())
    }

    fn curve(&self, mark: impl Fn(&Point) -> Mark) -> Curve {
        Curve { label: self.label(), marks: self.series.points.iter().map(mark).collect() }
    }
}

fn labelled_series(studies: &[NamedStudy]) -> Vec<LabelledSeries<'_>> {
    let mut all = Vec::new();
    for NamedStudy { name, study } in studies {
        all.extend(study.series.iter().map(|series| LabelledSeries { prefix: prefix(studies, name), series }));
    }
    all
}

/// The speedup with its interval, times `factor`.
fn speedup_mark(point: &Point, factor: f64) -> Mark {
    let interval = point.speedup_interval().filter(|_| point.threads > 1).map(|interval| interval.scaled(factor));
    Mark { x: point.threads as f64, y: point.speedup * factor, interval }
}

fn speedup(all: &[LabelledSeries]) -> Panel {
    const TITLE: &str = "speedup (times one thread)";
    let curves: Vec<Curve> = all.iter().map(|each| each.curve(|point| speedup_mark(point, 1.0))).collect();
    let most = extent(marks(&curves).map(|mark| mark.x)).end.max(2.0);
    let ideal = vec![(1.0, 1.0), (most, most)];
    let heights = heights(&curves, &ideal);
    let scale = if most > MOST_LINEAR_THREADS { Scale::Logarithmic } else { Scale::Linear };
    let y = match scale {
        Scale::Linear => Axis::from_zero(TITLE, heights.end),
        Scale::Logarithmic => {
            let powers = heights.start.log2().ceil() as i32..=heights.end.log2() as i32;
            Axis::with_ticks(TITLE, scale, heights, &powers.map(|power| 2f64.powi(power)).collect::<Vec<_>>())
        }
    };
    Panel { title: None, x: thread_axis(&curves, scale), y, curves, ideal }
}

fn efficiency(all: &[LabelledSeries]) -> Panel {
    let mark = |point: &Point| speedup_mark(point, 100.0 / point.threads as f64);
    let curves: Vec<Curve> = all.iter().map(|each| each.curve(mark)).collect();
    let most = extent(marks(&curves).map(|mark| mark.x)).end.max(2.0);
    let ideal = vec![(1.0, 100.0), (most, 100.0)];
    let y = Axis::from_zero("efficiency (% of ideal speedup)", heights(&curves, &ideal).end);
    Panel { title: None, x: thread_axis(&curves, Scale::Logarithmic), y, curves, ideal }
}

/// A curve for each engine and thread count, through the sizes.
fn size(all: &[LabelledSeries]) -> Panel {
    let curves_of = |keep: fn(&Series, &Point) -> bool| {
        let mut curves: Vec<Curve> = Vec::new();
        for LabelledSeries { prefix, series } in all {
            for point in series.points.iter().filter(|point| keep(series, point)) {
                let label = format!("{prefix}{}, {}", series.engine, counted(point.threads as u64, "thread"));
                let interval = statistics::median_interval(&point.samples.solve);
                let mark = Mark { x: point.size.cells(), y: point.median, interval };
                match curves.iter_mut().find(|curve| curve.label == label) {
                    Some(curve) => curve.marks.push(mark),
                    None => curves.push(Curve { label, marks: vec![mark] }),
                }
            }
        }
        curves
    };
    let mut curves = curves_of(|_, _| true);
    if curves.len() > MOST_SIZE_CURVES {
        curves = curves_of(|series, point| point.threads == 1 || point.threads == series.last().threads);
    }
    for curve in &mut curves {
        curve.marks.sort_by(|one, other| one.x.total_cmp(&other.x));
    }

    // The ideal is the least time for a cell that was measured, at every size.
    let least_per_cell = extent(marks(&curves).map(|mark| mark.y / mark.x)).start;
    let mut cells = extent(marks(&curves).map(|mark| mark.x));
    if cells.is_empty() {
        cells = cells.start / 2.0..cells.end * 2.0;
    }
    let ideal = [cells.start, cells.end].map(|cells| (cells, cells * least_per_cell)).to_vec();
    let y = Axis::logarithmic("time to solve", heights(&curves, &ideal)).labelled(axis::seconds);
    Panel { title: None, x: Axis::logarithmic("grid size (cells)", cells).labelled(axis::metric), y, curves, ideal }
}

/// A curve for each phase. One that scales runs parallel to the ideal line, and one that has stopped bends away from it.
fn phases(labelled: &LabelledSeries) -> Panel {
    let series = labelled.series;
    let total = |point: &Point| median(&point.samples.totals());
    let curve = |label: &str, seconds: &dyn Fn(&Point) -> f64| {
        let marks =
            series.points.iter().map(|point| Mark { x: point.threads as f64, y: seconds(point), interval: None });
        Curve { label: label.into(), marks: marks.filter(|mark| mark.y > 0.0).collect() }
    };
    let mut curves = vec![curve("total", &total)];
    for name in series.phase_names() {
        let seconds = |point: &Point| point.phase(name).map_or(0.0, |phase| phase.seconds);
        if series.points.iter().any(|point| seconds(point) >= LEAST_PHASE_SHARE * total(point)) {
            curves.push(curve(name, &seconds));
        }
    }
    // A study that was saved without phases still has these two.
    if series.phase_names().is_empty() {
        curves.push(curve("read", &|point| median(&point.samples.read)));
        curves.push(curve("solve", &|point| point.median));
    }

    let ideal_total = |point: &Point| total(series.first()) * series.work(point) / point.threads as f64;
    let ideal: Vec<_> = series.points.iter().map(|point| (point.threads as f64, ideal_total(point))).collect();
    let y = Axis::logarithmic("wall time", heights(&curves, &ideal)).labelled(axis::seconds);
    Panel { title: Some(labelled.label()), x: thread_axis(&curves, Scale::Logarithmic), y, curves, ideal }
}

/// With a tick at each thread count.
fn thread_axis(curves: &[Curve], scale: Scale) -> Axis {
    let mut counts: Vec<f64> = marks(curves).map(|mark| mark.x).collect();
    counts.sort_by(f64::total_cmp);
    Axis::with_ticks("threads", scale, 1.0..counts.iter().copied().fold(2.0, f64::max), &counts)
}

fn marks(curves: &[Curve]) -> impl Iterator<Item = &Mark> {
    curves.iter().flat_map(|curve| &curve.marks)
}

/// The heights that a panel must show. A very wide interval is cut off, so that it does not flatten the curves.
fn heights(curves: &[Curve], ideal: &[(f64, f64)]) -> Range<f64> {
    let with_interval = |&Mark { y, interval, .. }: &Mark| {
        interval.map_or([y, y], |interval| [interval.low.max(y / 2.0), interval.high.min(y * 2.0)])
    };
    extent(marks(curves).flat_map(with_interval).chain(ideal.iter().map(|&(_, y)| y)))
}

/// From the least of `values` to the greatest.
fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    values.fold(f64::INFINITY..f64::NEG_INFINITY, |range, value| range.start.min(value)..range.end.max(value))
}
