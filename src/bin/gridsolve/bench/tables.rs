//! A study as tables for people. What a saved study lacks is left out.

use std::io::{self, Write};

use super::results::{Point, Series, Stopped, Study};
use super::statistics::{FEWEST_RUNS, median};
use super::stopping::NARROW;
use crate::system::console::{counted, printable};
use crate::table::Table;
use crate::units;

pub fn write(out: &mut impl Write, study: &Study) -> io::Result<()> {
    let most_runs = study.series.iter().map(Series::runs).max().unwrap_or(0);
    let fewest = if study.runs < most_runs { format!("{} to ", study.runs) } else { String::new() };
    let runs = format!("median of {fewest}{} after {} to warm up", counted(most_runs as u64, "run"), study.warmup);
    writeln!(out, "{}", printable(&format!("{}; {}; {runs}", study.title(), study.grid_name())))?;
    writeln!(out, "{}", printable(&describe_machine(study)))?;
    writeln!(out, "\n{}", scaling_table(study))?;

    for series in study.series.iter().filter(|series| !series.first().phases.is_empty()) {
        writeln!(out, "\n{}: {}", printable(&series.name()), describe_runs(series))?;
        writeln!(out, "{}", phase_table(series))?;
        if let Some(words) = describe_largest_loss(series) {
            writeln!(out, "{}", printable(&words))?;
        }
    }
    Ok(())
}

/// The machine, and the program and the date where they are known.
pub fn describe_machine(study: &Study) -> String {
    let machine = &study.machine;
    let cores = format!("cores: {} physical, {} logical", machine.physical_cores, machine.logical_cores);
    let mut parts = vec![machine.cpu.clone(), cores, format!("SIMD {}", machine.simd)];
    parts.extend(study.gridsolve.iter().map(|version| format!("gridsolve {version}")));
    parts.extend(study.date.clone());
    parts.join("; ")
}

fn scaling_table(study: &Study) -> Table {
    let mut table = Table::new([
        "engine",
        "grid",
        "threads",
        "read",
        "solve",
        "spread",
        "cells/s",
        "speedup",
        "95% interval",
        "efficiency",
        "serial",
        "memory",
    ]);
    for (series, point) in study.points() {
        let interval = point.speedup_interval().filter(|_| point.threads > 1);
        table.push([
            printable(&series.engine),
            point.size.to_string(),
            point.threads.to_string(),
            units::seconds(median(&point.samples.read)),
            units::seconds(point.median),
            units::percent(point.spread),
            units::metric(point.cells_per_second),
            format!("{:.2}", point.speedup),
            interval.map_or("-".into(), |interval| interval.to_string()),
            units::percent(point.efficiency),
            point.serial_fraction.map_or("-".into(), units::percent),
            point.peak_bytes.map(units::bytes).unwrap_or_default(),
        ]);
    }
    table
}

fn describe_runs(series: &Series) -> String {
    let runs = counted(series.runs() as u64, "run");
    match series.stopped {
        Some(Stopped::Narrow) => format!("{runs}, until the intervals were narrow (±{:.0}%)", NARROW * 100.0),
        Some(Stopped::Time) => format!("{runs}, until the time was spent"),
        Some(Stopped::Limit) => format!("{runs}, the most that are made"),
        _ if series.runs() < FEWEST_RUNS => format!("{runs}; an interval needs --runs {FEWEST_RUNS} or more"),
        _ => runs,
    }
}

/// Each phase's wall time at every thread count, and then how it fares at the most.
fn phase_table(series: &Series) -> Table {
    let last = series.last();
    let threads = series.points.iter().map(|point| counted(point.threads as u64, "thread"));
    let at_last = ["speedup", "share", "CPU"].map(|title| format!("{title} at {}", last.threads));
    let mut table = Table::new(["phase".into()].into_iter().chain(threads).chain(at_last));
    let total: f64 = last.phases.iter().map(|phase| phase.seconds).sum();
    for name in series.phase_names() {
        let mut row = vec![printable(name)];
        for point in &series.points {
            row.push(point.phase(name).map_or("-".into(), |phase| units::seconds(phase.seconds)));
        }
        row.push(match series.work(last) * wall(series.first(), name) / wall(last, name) {
            _ if last.threads == 1 => String::new(),
            speedup if speedup.is_normal() => format!("{speedup:.2}"),
            _ => "-".into(),
        });
        row.push(units::percent(wall(last, name) / total));
        row.push(last.phase(name).and_then(|phase| phase.cpu_seconds).map(units::seconds).unwrap_or_default());
        table.push(row);
    }
    table
}

/// Names the phase that is furthest, in seconds, from ideal scaling at the most threads.
fn describe_largest_loss(series: &Series) -> Option<String> {
    let last = series.last();
    let loss = |name| wall(last, name) - wall(series.first(), name) * series.work(last) / last.threads as f64;
    let name = series.phase_names().into_iter().max_by(|one, other| loss(one).total_cmp(&loss(other)))?;
    let seconds = units::seconds(loss(name));
    (last.threads > 1 && loss(name) > 0.0)
        .then(|| format!("At {} threads, the phase `{name}` loses most: {seconds} more than ideal.", last.threads))
}

fn wall(point: &Point, phase: &str) -> f64 {
    point.phase(phase).map_or(0.0, |phase| phase.seconds)
}
