//! Printing what became of each input, and the exit code of them all.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use gridsolve::Puzzle;

use super::answer::Answer;
use super::json::{FailedJson, SolvedJson};
use super::{Input, RunInfo, Solution};
use crate::args::SolveArgs;
use crate::system::{console, failure, usage};
use crate::{phases, units};

/// Why an input was not seen through.
pub enum Failure {
    /// This grid could not be read or solved. The others still may be.
    Input(gridsolve::Error),
    /// A result could not be written, which ends the batch.
    Output(anyhow::Error),
}

impl From<gridsolve::Error> for Failure {
    fn from(error: gridsolve::Error) -> Self {
        Self::Input(error)
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Output(error)
    }
}

pub struct Batch<'a> {
    pub args: &'a SolveArgs,
    pub puzzle: Puzzle,
    pub threads: usize,
    exit_code: u8,
}

impl<'a> Batch<'a> {
    pub fn new(args: &'a SolveArgs, puzzle: Puzzle, threads: usize) -> Self {
        if args.json || args.time {
            phases::subscribe();
        }
        Self { args, puzzle, threads, exit_code: 0 }
    }

    /// Prints a solution in the format that the options ask for.
    pub fn print(&self, input: &Input, info: &RunInfo, Solution { answers, listing }: Solution) -> Result<()> {
        let name = input.name();
        for warning in &info.warnings {
            console::note(format_args!("gridsolve: warning: {name}: {warning}"));
        }
        if let Some(listing) = listing {
            console::print(listing)?;
            answers.iter().for_each(console::note);
        } else if self.args.json {
            print_json(&SolvedJson::new(self, input, info, &answers))?;
        } else if self.args.quiet {
            let numbers: Vec<String> = answers.iter().map(Answer::number).collect();
            console::print(|out| match self.args.files.len() {
                0 | 1 => writeln!(out, "{}", numbers.join("\n")),
                _ => writeln!(out, "{}  {name}", numbers.join(" ")),
            })?;
        } else {
            console::print(|out| {
                writeln!(out, "{name}: {}, {}", self.puzzle, info.size)?;
                answers.iter().try_for_each(|answer| writeln!(out, "{answer}"))
            })?;
        }
        if self.args.time {
            print_times(&name, info);
        }
        Ok(())
    }

    /// Reports an input's failure, if it had one. Fails if the batch cannot go on.
    pub fn record(&mut self, input: &Input, outcome: Result<(), Failure>) -> Result<()> {
        let error = match outcome {
            Ok(()) => return Ok(()),
            Err(Failure::Output(error)) => return Err(error),
            Err(Failure::Input(error)) => failure::advised(error),
        };
        let printed = if self.args.json { print_json(&FailedJson::new(input, &error)) } else { Ok(()) };
        let error = match input.path() {
            Some(path) => failure::placed(error, path),
            None => error.into(),
        };
        self.exit_code = self.exit_code.max(failure::report(&error));
        printed
    }

    /// Reports the error that ends the batch early, and returns the exit code.
    pub fn abandon(self, error: &anyhow::Error) -> u8 {
        self.exit_code.max(failure::report(error))
    }

    pub fn exit_code(self) -> u8 {
        self.exit_code
    }
}

fn print_json(object: &impl serde::Serialize) -> Result<()> {
    console::print(|out| {
        serde_json::to_writer(&mut *out, object).map_err(io::Error::from)?;
        writeln!(out)
    })
}

/// What `--time` prints.
fn print_times(name: &str, RunInfo { timings, draw, traffic, .. }: &RunInfo) {
    let time = |duration: Duration| units::seconds(duration.as_secs_f64());
    let draw = draw.map(|draw| format!(", draw {}", time(draw))).unwrap_or_default();
    let traffic = traffic.as_ref().map(|traffic| format!("; {traffic}")).unwrap_or_default();
    console::note(format_args!("{name}: read {}, solve {}{draw}{traffic}", time(timings.read), time(timings.solve)));

    console::note(timings.table());
    if let Some(peak) = usage::peak_bytes() {
        console::note(format_args!("  peak memory {}", units::bytes(peak)));
    }
}
