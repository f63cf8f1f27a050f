//! Reading a saved study, and checking it so that tables and plots can trust it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use gridsolve::generate::Pattern;
use serde_json::Value;

use crate::study::results::{Point, Samples, Series, Study, VERSION};
use crate::system::console::{self, printable};

/// Holds any real time or speedup, and keeps arithmetic on them from overflowing.
const PLAUSIBLE: RangeInclusive<f64> = 1e-12..=1e12;

pub fn study(path: &Path) -> Result<Study> {
    let bytes: Box<dyn Read> = if path == "-" { Box::new(io::stdin().lock()) } else { Box::new(File::open(path)?) };
    // PowerShell's `>` saves with a byte order mark, or as UTF-16.
    let text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes));
    let json: Value = match serde_json::from_reader(text) {
        Err(error) if error.is_io() => return Err(io::Error::from(error).into()),
        parsed => parsed.map_err(no_report)?,
    };
    if let Some(version) = json["version"].as_u64().filter(|&version| version > VERSION.into()) {
        bail!("this report has version {version}, and this gridsolve reads version {VERSION}; use a later gridsolve");
    }
    if json.get("series").is_none() {
        return Err(no_report("it has no series"));
    }
    let mut study: Study = serde_json::from_value(json).map_err(no_report)?;
    check(&study).map_err(no_report)?;
    study.name = console::name(path);
    complete(&mut study);
    Ok(study)
}

/// Fills in what earlier releases left out, where it follows from the rest.
fn complete(study: &mut Study) {
    for series in &mut study.series {
        if series.first().speedup_low.is_none() {
            series.compute_intervals();
        }
        if series.simd.is_empty() {
            series.simd.clone_from(&study.machine.simd);
            series.generated.clone_from(&study.generated);
        }
        if let Some(recipe) = series.generated.as_mut().filter(|recipe| recipe.repeat.is_none()) {
            let default = || recipe.pattern.parse::<Pattern>().ok()?.default_density(study.puzzle.parse().ok()?);
            recipe.density = recipe.density.or_else(default);
        }
    }
}

fn no_report(cause: impl ToString) -> anyhow::Error {
    anyhow!("this is no report of bench ({}); save one with `gridsolve bench --json`", printable(&cause.to_string()))
}

fn check(study: &Study) -> Result<()> {
    ensure!(study.version == VERSION, "there is no version {}", study.version);
    ensure!(!study.series.is_empty(), "it has no series");
    for series in &study.series {
        let threads = || series.points.iter().map(|point| point.threads);
        ensure!(threads().next() == Some(1) && threads().is_sorted(), "a series does not rise from one thread");
        ensure!(!study.by_turns || series.runs() == study.series[0].runs(), "a series lacks samples");
        series.points.iter().try_for_each(|point| check_point(series, point))?;
    }
    Ok(())
}

fn check_point(series: &Series, point: &Point) -> Result<()> {
    let Samples { read, solve, one_thread, copies } = &point.samples;
    let mut lists = [read, solve].into_iter().chain([one_thread, copies].into_iter().filter(|list| !list.is_empty()));
    ensure!(!solve.is_empty() && lists.all(|list| list.len() == series.runs()), "a point lacks samples");
    ensure!(point.size.cells() > 0.0, "a point has no cells");
    let optional = [&point.speedup_low, &point.speedup_high, &point.ceiling, &point.ceiling_low, &point.ceiling_high];
    let figures = optional.into_iter().flatten().chain([&point.median, &point.speedup]);
    let positive = [solve, one_thread, copies].into_iter().flatten().chain(figures);
    let phases = point.phases.iter().chain(&point.one_thread_phases).map(|phase| &phase.seconds);
    let maybe_zero = read.iter().chain(phases).filter(|&&time| time != 0.0);
    let implausible = positive.chain(maybe_zero).find(|number| !PLAUSIBLE.contains(number));
    implausible.map_or(Ok(()), |number| bail!("{number:e} is no time or speedup"))
}
