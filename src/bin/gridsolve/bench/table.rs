//! The results as a table for people.

use std::io::{self, Write};
use std::time::Duration;

use super::results::Results;
use crate::console::{self, counted};

pub fn write(out: &mut impl Write, results: &Results) -> io::Result<()> {
    let (args, machine) = (results.args, &results.machine);
    let grid = args
        .file
        .as_deref()
        .map_or_else(|| format!("pattern {}, seed {}", args.recipe.pattern, args.recipe.seed), console::name);
    let runs = counted(args.runs.into(), "run");
    writeln!(out, "{}; {grid}; median of {runs} after {} to warm up", results.title(), args.warmup)?;
    writeln!(
        out,
        "{}; cores: {} physical, {} logical; SIMD {}",
        machine.cpu, machine.physical_cores, machine.logical_cores, machine.simd
    )?;

    let time = |seconds| console::duration(Duration::from_secs_f64(seconds));
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let titles = ["engine", "grid", "threads", "read", "solve", "spread", "cells/s", "speedup", "efficiency", "serial"];
    let mut rows = vec![titles.map(String::from)];
    for (series, point) in
        results.series.iter().flat_map(|series| series.points.iter().map(move |point| (series, point)))
    {
        let scaling = series.scaling(point);
        rows.push([
            series.engine.to_string(),
            point.size.to_string(),
            point.threads.to_string(),
            time(point.median_read()),
            time(point.median()),
            percent(point.spread()),
            rate(point.cells() / point.median()),
            format!("{:.2}", scaling.speedup),
            percent(scaling.efficiency),
            scaling.serial_fraction.map_or("-".into(), percent),
        ]);
    }
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    writeln!(out)?;
    for row in &rows {
        write!(out, "{:1$}", row[0], width(0))?;
        (1..row.len()).try_for_each(|column| write!(out, "  {:>1$}", row[column], width(column)))?;
        writeln!(out)?;
    }
    Ok(())
}

fn rate(per_second: f64) -> String {
    match per_second {
        1e9.. => format!("{:.2} G", per_second / 1e9),
        1e6.. => format!("{:.2} M", per_second / 1e6),
        _ => format!("{:.2} k", per_second / 1e3),
    }
}
