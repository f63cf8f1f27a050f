//! What each kind of plot shows.

use std::ops::Range;

use super::axis::{self, Axis, Scale};
use super::figure::{Boundary, Curve, Mark, Panel, Polyline};
use crate::study::labels::{Facet, Labels, all_series};
use crate::study::phases;
use crate::study::results::{Point, Series, Study};
use crate::study::statistics::{self, median};
use crate::system::console::counted;

/// With more threads than this, a linear axis would crowd the small counts together.
const MOST_LINEAR_THREADS: f64 = 16.0;
/// With more curves than this, the size plot keeps only the fewest and the most threads.
const MOST_SIZE_CURVES: usize = 8;
/// A phase that never reaches this share of a run is left out, or it would stretch the axis.
const LEAST_PHASE_SHARE: f64 = 0.005;

pub fn speedup(studies: &[Study], labels: &Labels) -> Panel {
    const TITLE: &str = "speedup (times one thread)";
    let curves = speedup_curves(studies, labels, |_| 1.0);
    let most = extent(marks(&curves).map(|mark| mark.x)).end.max(2.0);
    let ideals = vec![vec![(1.0, 1.0), (most, most)]];
    let heights = heights(&curves, &ideals);
    let scale = if most > MOST_LINEAR_THREADS { Scale::Logarithmic } else { Scale::Linear };
    let y = match scale {
        Scale::Linear => Axis::from_zero(TITLE, heights.end),
        Scale::Logarithmic => {
            let powers = heights.start.log2().ceil() as i32..=heights.end.log2() as i32;
            Axis::with_ticks(TITLE, scale, heights, &powers.map(|power| 2f64.powi(power)).collect::<Vec<_>>())
        }
    };
    against_threads(studies, scale, y, curves, ideals)
}

pub fn efficiency(studies: &[Study], labels: &Labels) -> Panel {
    let curves = speedup_curves(studies, labels, |point| 100.0 / point.threads as f64);
    let most = extent(marks(&curves).map(|mark| mark.x)).end.max(2.0);
    let ideals = vec![vec![(1.0, 100.0), (most, 100.0)]];
    let y = Axis::from_zero("efficiency (% of ideal speedup)", heights(&curves, &ideals).end);
    against_threads(studies, Scale::Logarithmic, y, curves, ideals)
}

/// Each series' speedups, intervals and ceilings, times `factor`.
fn speedup_curves(studies: &[Study], labels: &Labels, factor: fn(&Point) -> f64) -> Vec<Curve> {
    let mark = |point: &Point| Mark {
        x: point.threads as f64,
        y: point.speedup * factor(point),
        interval: point.speedup_interval().filter(|_| point.threads > 1).map(|interval| interval.scaled(factor(point))),
        ceiling: point.ceiling.map(|ceiling| ceiling * factor(point)),
    };
    let curve = |(study, series): (&Study, &Series)| Curve {
        label: labels.name(study, series),
        marks: series.points.iter().map(mark).collect(),
    };
    all_series(studies).map(curve).collect()
}

pub fn time(studies: &[Study], labels: &Labels) -> Panel {
    let one_thread = |point: &Point| point.median * point.speedup;
    let mark = |point: &Point| Mark {
        ceiling: point.ceiling.map(|ceiling| one_thread(point) / ceiling),
        ..time_mark(point.threads as f64, point)
    };
    let ideal = |point: &Point| (point.threads as f64, one_thread(point) / point.threads as f64);
    let (mut curves, mut ideals) = (Vec::new(), Vec::new());
    for (study, series) in all_series(studies) {
        curves.push(Curve { label: labels.name(study, series), marks: series.points.iter().map(mark).collect() });
        ideals.push(series.points.iter().map(ideal).collect());
    }
    let y = Axis::logarithmic("time to solve", heights(&curves, &ideals)).labelled(axis::seconds);
    against_threads(studies, Scale::Logarithmic, y, curves, ideals)
}

fn time_mark(x: f64, point: &Point) -> Mark {
    Mark { x, y: point.median, interval: statistics::median_interval(&point.samples.solve), ceiling: None }
}

/// A curve through the sizes, for each thread count and for whatever else differs.
pub fn size(studies: &[Study], labels: &Labels) -> Panel {
    let labels = labels.without(&[Facet::Size]);
    let has_threads = studies.iter().any(|study| study.most_threads() > 1);
    let label = |study, series, point: &Point| {
        let threads = counted(point.threads as u64, "thread");
        match labels.words(study, series) {
            words if words.is_empty() => threads,
            words if has_threads => format!("{words}, {threads}"),
            words => words,
        }
    };
    let curves_of = |keep: fn(&Series, &Point) -> bool| {
        let mut curves: Vec<Curve> = Vec::new();
        for (study, series) in all_series(studies) {
            for point in series.points.iter().filter(|point| keep(series, point)) {
                let (label, mark) = (label(study, series, point), time_mark(point.size.cells(), point));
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
    let ideals = vec![[cells.start, cells.end].map(|cells| (cells, cells * least_per_cell)).to_vec()];
    let x = Axis::logarithmic("grid size (cells)", cells).labelled(axis::metric);
    let y = Axis::logarithmic("time to solve", heights(&curves, &ideals)).labelled(axis::seconds);
    Panel { title: None, x, y, curves, ideals, boundaries: Vec::new() }
}

/// A panel for each series. A phase that scales runs parallel to the ideal line, and one that has stopped bends away.
pub fn phases(studies: &[Study], labels: &Labels) -> Vec<Panel> {
    let panel = |(study, series): (&Study, &Series)| {
        let threads = || series.points.iter().map(|point| point.threads as f64);
        let curve = |label: &str, seconds: &[f64]| {
            let marks = threads().zip(seconds).map(|(x, &y)| Mark { x, y, interval: None, ceiling: None });
            Curve { label: label.into(), marks: marks.filter(|mark| mark.y > 0.0).collect() }
        };
        let at_each = |seconds: fn(&Point) -> f64| series.points.iter().map(seconds).collect::<Vec<_>>();
        let totals = at_each(|point| median(&point.samples.totals()));
        let mut curves = vec![curve("total", &totals)];
        let rows = phases::rows(series);
        for row in &rows {
            let seconds: Vec<f64> = row.points.iter().map(|phase| phase.seconds).collect();
            if seconds.iter().zip(&totals).any(|(&seconds, total)| seconds >= LEAST_PHASE_SHARE * total) {
                curves.push(curve(&row.name, &seconds));
            }
        }
        // A study that was saved without phases still has these two.
        if rows.is_empty() {
            curves.push(curve("read", &at_each(|point| median(&point.samples.read))));
            curves.push(curve("solve", &at_each(|point| point.median)));
        }

        let ideal = |point: &Point| (point.threads as f64, totals[0] * series.work(point) / point.threads as f64);
        let ideals = vec![series.points.iter().map(ideal).collect()];
        let y = Axis::logarithmic("wall time", heights(&curves, &ideals)).labelled(axis::seconds);
        let title = Some(labels.words(study, series)).filter(|title| !title.is_empty());
        Panel { title, ..against_threads(std::slice::from_ref(study), Scale::Logarithmic, y, curves, ideals) }
    };
    all_series(studies).map(panel).collect()
}

/// A panel with a tick at each thread count.
fn against_threads(studies: &[Study], scale: Scale, y: Axis, curves: Vec<Curve>, ideals: Vec<Polyline>) -> Panel {
    let mut counts: Vec<f64> = marks(&curves).map(|mark| mark.x).collect();
    counts.sort_by(f64::total_cmp);
    let x = Axis::with_ticks("threads", scale, 1.0..counts.iter().copied().fold(2.0, f64::max), &counts);
    Panel { title: None, x, y, curves, ideals, boundaries: core_boundaries(studies) }
}

/// Where the physical cores end, and where the logical CPUs do, if the threads go beyond that.
fn core_boundaries(studies: &[Study]) -> Vec<Boundary> {
    let mut boundaries: Vec<Boundary> = Vec::new();
    for study in studies {
        // Which of the listed CPUs share a core is not known.
        let cores = Some((study.machine.physical_cores, "core")).filter(|_| study.cpus.is_none());
        for (count, noun) in cores.into_iter().chain([(study.cpus_for(study.most_threads()), "CPU")]) {
            if count < study.most_threads() && boundaries.iter().all(|known| known.x != count as f64) {
                boundaries.push(Boundary { x: count as f64, label: counted(count as u64, noun) });
            }
        }
    }
    boundaries.sort_by(|one, other| one.x.total_cmp(&other.x));
    boundaries
}

fn marks(curves: &[Curve]) -> impl Iterator<Item = &Mark> {
    curves.iter().flat_map(|curve| &curve.marks)
}

/// The heights that a panel must show. A very wide interval is cut off, so that it does not flatten the curves.
fn heights(curves: &[Curve], ideals: &[Polyline]) -> Range<f64> {
    let of_mark = |&Mark { y, interval, ceiling, .. }: &Mark| {
        let (low, high) = interval.map_or((y, y), |interval| (interval.low.max(y / 2.0), interval.high.min(y * 2.0)));
        [low, high, y, ceiling.unwrap_or(y)]
    };
    extent(marks(curves).flat_map(of_mark).chain(ideals.iter().flatten().map(|&(_, y)| y)))
}

/// From the least of `values` to the greatest.
fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    values.fold(f64::INFINITY..f64::NEG_INFINITY, |range, value| range.start.min(value)..range.end.max(value))
}
