//! Every sample as a row of CSV. Columns keep their names and their order, and new ones go at the end.

use anyhow::Result;
use serde::Serialize;

use super::exports::NamedStudy;
use super::results::{Scaling, VERSION};
use crate::system::console::printable;

#[derive(Clone, Copy, Serialize)]
struct Row<'a> {
    version: u32,
    puzzle: &'a str,
    file: &'a str,
    part: &'a str,
    scaling: Scaling,
    cpu: &'a str,
    simd: &'a str,
    engine: &'a str,
    width: usize,
    height: usize,
    threads: usize,
    run: usize,
    read_seconds: f64,
    solve_seconds: f64,
    peak_bytes: Option<u64>,
    gridsolve: &'a str,
    date: &'a str,
    report: &'a str,
}

pub fn encode(studies: &[NamedStudy]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for NamedStudy { name, study } in studies {
        let optional = |text: &Option<String>| inert(text.as_deref().unwrap_or_default());
        for (series, point) in study.points() {
            let shared = Row {
                version: VERSION,
                puzzle: &inert(&study.puzzle),
                file: &optional(&study.file),
                part: &study.part.map_or("both".into(), |part| part.to_string()),
                scaling: study.scaling,
                cpu: &inert(&study.machine.cpu),
                simd: &inert(&study.machine.simd),
                engine: &inert(&series.engine),
                width: point.size.width,
                height: point.size.height,
                threads: point.threads,
                run: 0,
                read_seconds: 0.0,
                solve_seconds: 0.0,
                peak_bytes: point.peak_bytes,
                gridsolve: &optional(&study.gridsolve),
                date: &optional(&study.date),
                report: &inert(name),
            };
            for (run, (&read_seconds, &solve_seconds)) in (1..).zip(point.samples.read.iter().zip(&point.samples.solve))
            {
                writer.serialize(Row { run, read_seconds, solve_seconds, ..shared })?;
            }
        }
    }
    Ok(writer.into_inner()?)
}

/// Text that a spreadsheet does not run as a formula. A file's name still names the same file.
fn inert(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("./{text}") } else { text }
}
