//! Studies as tables for people. What a saved study lacks is left out.

use std::io::{self, Write};

use super::labels::{COLUMNS, Facet, Labels};
use super::results::{Scaling, Series, Stopped, Study};
use super::statistics::{FEWEST_RUNS, NARROW, median};
use super::{phases, ranking};
use crate::system::console::{counted, printable};
use crate::table::Table;
use crate::units;

pub fn write(out: &mut impl Write, studies: &[Study], with_phase_tables: bool) -> io::Result<()> {
    let mut last_provenance = Vec::new();
    for (index, study) in studies.iter().enumerate() {
        if studies.len() > 1 {
            writeln!(out, "{}{}:", if index > 0 { "\n" } else { "" }, study.name)?;
        }
        let labels = Labels::among(std::slice::from_ref(study));
        let shared = labels.others().without(&[Facet::Engine, Facet::Size]).words(study, &study.series[0]);
        writeln!(out, "{}; {shared}; {}", printable(&study.title()), describe_runs(study))?;
        let mut new = provenance(study);
        new.retain(|part| !last_provenance.contains(part));
        if !new.is_empty() {
            writeln!(out, "{}", new.join("; "))?;
        }
        last_provenance = provenance(study);

        writeln!(out, "\n{}", scaling_table(study, &labels))?;
        write_findings(out, study, &labels, with_phase_tables)?;
    }
    Ok(())
}

fn write_findings(out: &mut impl Write, study: &Study, labels: &Labels, with_phase_tables: bool) -> io::Result<()> {
    let mut sentences = Vec::new();
    for series in study.series.iter().filter(|series| !series.first().phases.is_empty()) {
        let name = labels.name(study, series);
        if with_phase_tables {
            writeln!(out, "\n{name}:\n{}", phase_table(series))?;
        }
        sentences.extend(phases::describe_worst(study, series).map(|words| format!("{name}: {}.", printable(&words))));
    }
    sentences.extend(ranking::sentences(study));
    if sentences.is_empty() { Ok(()) } else { writeln!(out, "\n{}", sentences.join("\n")) }
}

/// The machine, and then the program and the date where they are known.
pub fn provenance(study: &Study) -> Vec<String> {
    let machine = &study.machine;
    let mut cores = counted(machine.physical_cores as u64, "core");
    if machine.logical_cores != machine.physical_cores {
        cores += &format!(" with {} logical CPUs", machine.logical_cores);
    }
    let mut parts = vec![format!("{}, {cores}", machine.cpu)];
    parts.extend(study.gridsolve.iter().map(|version| format!("gridsolve {version}")));
    parts.extend(study.date.clone());
    parts.iter().map(|part| printable(part)).collect()
}

fn describe_runs(study: &Study) -> String {
    let most = study.series.iter().map(Series::runs).max().unwrap_or(0);
    let fewest = if study.runs < most { format!("{} to ", study.runs) } else { String::new() };
    let stopped = study.series[0].stopped.filter(|&one| study.series.iter().all(|series| series.stopped == Some(one)));
    let reason = match stopped {
        Some(Stopped::Narrow) => format!(", until the intervals were narrow (±{:.0}%)", NARROW * 100.0),
        Some(Stopped::Time) => ", until the time was spent".into(),
        Some(Stopped::Limit) => ", the most that are made".into(),
        _ if most < FEWEST_RUNS => format!("; an interval needs --runs {FEWEST_RUNS}"),
        _ => String::new(),
    };
    format!("median of {fewest}{}{reason}", counted(most as u64, "run"))
}

fn scaling_table(study: &Study, labels: &Labels) -> Table {
    let times = ["grid", "threads", "work", "read", "solve", "spread", "cells/s"];
    let scaling = ["speedup", "95% interval", "ceiling", "its interval", "efficiency", "serial", "memory"];
    let mut table =
        Table::new(["engine"].into_iter().chain(COLUMNS.map(|(_, title)| title)).chain(times).chain(scaling));
    for (series, point) in study.points() {
        let interval = point.speedup_interval().filter(|_| point.threads > 1);
        // No serial share explains a slowdown.
        let serial = point.serial_fraction.filter(|_| point.speedup > 1.0);
        let is_measured = study.scaling == Scaling::Weak && !series.last().samples.one_thread.is_empty();
        let mut row = vec![printable(&series.engine)];
        row.extend(labels.cells(study, series));
        row.extend([
            point.size.to_string(),
            point.threads.to_string(),
            if is_measured { format!("{:.2}", series.work(point)) } else { String::new() },
            units::seconds(median(&point.samples.read)),
            units::seconds(point.median),
            units::percent(point.spread),
            units::metric(point.cells_per_second),
            format!("{:.2}", point.speedup),
            interval.map_or("-".into(), |interval| interval.to_string()),
            point.ceiling.map(|ceiling| format!("{ceiling:.2}")).unwrap_or_default(),
            point.ceiling_interval().map(|interval| interval.to_string()).unwrap_or_default(),
            units::percent(point.efficiency),
            serial.map_or("-".into(), |share| units::percent(share.clamp(0.0, 1.0))),
            point.peak_bytes.map(|peak| gridsolve::ByteCount(peak).to_string()).unwrap_or_default(),
        ]);
        table.push(row);
    }
    table
}

/// Each phase's wall time at every thread count, and then how it fares at the most.
fn phase_table(series: &Series) -> Table {
    let threads = series.points.iter().map(|point| counted(point.threads as u64, "thread"));
    let at_most =
        [&format!("speedup at {}", series.last().threads), "share", "CPU", "workers", "busy"].map(String::from);
    let mut table = Table::new(["phase".into()].into_iter().chain(threads).chain(at_most));
    let rows = phases::rows(series);
    let total: f64 = rows.iter().map(|row| row.last().seconds).sum();
    for row in &rows {
        let last = row.last();
        let mut cells = vec![printable(&row.name)];
        cells.extend(row.points.iter().map(|phase| units::seconds(phase.seconds)));
        cells.extend([
            match row.one_thread_seconds / last.seconds {
                _ if series.last().threads == 1 => String::new(),
                speedup if speedup.is_normal() => format!("{speedup:.2}"),
                _ => "-".into(),
            },
            units::percent(last.seconds / total),
            last.cpu_seconds.map(units::seconds).unwrap_or_default(),
            last.workers.map(|workers| workers.to_string()).unwrap_or_default(),
            last.busy.map(units::percent).unwrap_or_default(),
        ]);
        table.push(cells);
    }
    table
}
