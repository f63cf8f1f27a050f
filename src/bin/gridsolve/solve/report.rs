//! Answers as words, as bare numbers, and as JSON.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use gridsolve::seats::Outcome;
use gridsolve::{Puzzle, beam, seats};
use serde_json::{Value, json};

use super::{Sheet, Solution};
use crate::args::SolveArgs;
use crate::console::{self, counted};

/// The version of the JSON format.
const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Part1,
    Part2,
    /// The one run of `--start` or `--rule`.
    Result,
}

impl Label {
    /// The JSON key, and the words.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Part1 => ("part1", "part 1"),
            Self::Part2 => ("part2", "part 2"),
            Self::Result => ("result", "result"),
        }
    }
}

pub enum Finding {
    Beam(beam::Report),
    /// With the generation that was asked for, if one was.
    Seats(seats::Report, Option<u64>),
}

impl Finding {
    fn words(&self, label: Label) -> String {
        let words = match *self {
            Self::Beam(beam::Report { start, energized, .. }) => {
                let (tiles, best) =
                    (counted(energized, "tile"), if label == Label::Part2 { "the best start, " } else { "" });
                format!(
                    "{tiles} energized from {best}row {}, column {}, heading {}",
                    start.row, start.col, start.heading
                )
            }
            Self::Seats(seats::Report { rule, tolerance, outcome, generation, occupied, occupied_next, .. }, asked) => {
                let seats = counted(occupied, "seat");
                let state = match (outcome, asked) {
                    (Outcome::Settled, None) => format!("{seats} occupied, settled at generation {generation}"),
                    (_, None) => format!(
                        "never settles; from generation {generation} on, {occupied} and {occupied_next} seats are occupied by turns"
                    ),
                    (Outcome::Settled, _) => format!("{seats} occupied in generation {generation}, settled by then"),
                    (Outcome::Oscillating, _) => {
                        format!(
                            "{seats} occupied in generation {generation}; never settles, and alternates with {occupied_next}"
                        )
                    }
                    _ => format!("{seats} occupied in generation {generation}, still changing"),
                };
                if label == Label::Result { format!("{state} (rule {rule}, tolerance {tolerance})") } else { state }
            }
        };
        format!("{}: {words}", label.names().1)
    }

    fn bare(&self) -> String {
        match self {
            Self::Beam(report) => report.energized.to_string(),
            Self::Seats(report, None) if report.outcome == Outcome::Oscillating => {
                format!("{},{}", report.occupied, report.occupied_next)
            }
            Self::Seats(report, _) => report.occupied.to_string(),
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Beam(beam::Report { engine, start, energized, .. }) => json!({
                "engine": engine.name(),
                "energized": energized,
                "start": { "row": start.row, "col": start.col, "heading": start.heading.name() },
            }),
            Self::Seats(report, _) => json!({
                "engine": report.engine.name(),
                "rule": report.rule.name(),
                "tolerance": report.tolerance,
                "outcome": report.outcome.name(),
                "generation": report.generation,
                "occupied": report.occupied,
                "occupied_next": report.occupied_next,
            }),
        }
    }
}

pub struct Reporter<'a> {
    pub args: &'a SolveArgs,
    pub puzzle: Puzzle,
    pub threads: usize,
}

impl Reporter<'_> {
    pub fn success(&self, path: &Path, sheet: &Sheet, Solution { findings, listing }: Solution) -> Result<()> {
        let name = console::name(path);
        sheet.warnings.iter().for_each(|warning| console::note(format_args!("gridsolve: warning: {name}: {warning}")));
        let words = || findings.iter().map(|(label, finding)| finding.words(*label));
        if let Some(listing) = listing {
            console::print(listing)?;
            words().for_each(console::note);
        } else if self.args.json {
            console::print(|out| writeln!(out, "{}", self.json(path, sheet, &findings)))?;
        } else if self.args.quiet {
            console::print(|out| findings.iter().try_for_each(|(_, finding)| writeln!(out, "{}", finding.bare())))?;
        } else {
            console::print(|out| {
                writeln!(out, "{name}: {}, {}", self.puzzle, sheet.size)?;
                words().try_for_each(|line| writeln!(out, "{line}"))
            })?;
        }
        if self.args.time {
            let (read, solve) = (console::duration(sheet.read), console::duration(sheet.solve));
            console::note(format_args!("{name}: read {read}, solve {solve}{}", sheet.remark));
        }
        Ok(())
    }

    /// What standard output gets for a file that failed.
    pub fn failure(&self, path: &Path, error: &gridsolve::Error) -> Result<()> {
        if !self.args.json {
            return Ok(());
        }
        let error = json!({ "kind": error.kind().name(), "line": error.line(), "column": error.column(), "message": error.to_string() });
        console::print(|out| {
            writeln!(out, "{}", json!({ "version": VERSION, "file": path.to_string_lossy(), "error": error }))
        })
    }

    fn json(&self, path: &Path, sheet: &Sheet, findings: &[(Label, Finding)]) -> Value {
        let mut object = json!({
            "version": VERSION,
            "file": path.to_string_lossy(),
            "puzzle": self.puzzle.name(),
            "width": sheet.size.width,
            "height": sheet.size.height,
            "threads": self.threads,
            "simd": self.args.simd.resolve().name(),
            "warnings": sheet.warnings,
        });
        for (label, finding) in findings {
            object[label.names().0] = finding.json();
        }
        object["seconds"] = json!({ "read": sheet.read.as_secs_f64(), "solve": sheet.solve.as_secs_f64() });
        object
    }
}
