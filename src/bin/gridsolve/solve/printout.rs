//! One grid's result or error, as the text for each of the command's outputs. Any thread can make it.

use std::time::Duration;

use gridsolve::Puzzle;

use super::answer::Answer;
use super::command::{PuzzleCommand, RunInfo, Solution};
use super::csv::Columns;
use super::input::Input;
use super::inputs::Inputs;
use super::json::{self, FailedJson, SolvedJson};
use crate::args::SolveArgs;
use crate::system::output::Output;
use crate::system::{console, failure, resident};
use crate::{phases, units};

#[derive(Default)]
pub struct Printout {
    /// Lines for standard error, ahead of the results.
    pub warnings: Vec<String>,
    /// For standard output.
    pub results: Vec<u8>,
    /// For `--csv`.
    pub row: Vec<u8>,
    /// Lines for standard error, after the results.
    pub notes: Vec<String>,
    pub exit_code: u8,
}

impl Printout {
    /// Whether it has anything for standard error.
    pub fn has_notes(&self) -> bool {
        !self.warnings.is_empty() || !self.notes.is_empty()
    }

    /// Appends the next grid's printout, so that one write serves both. It declines if either has notes, which must
    /// stay next to their results.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let fits = !self.has_notes() && !next.has_notes();
        if fits {
            self.results.extend(&next.results);
            self.row.extend(&next.row);
        }
        fits
    }
}

/// The form of the results on standard output.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Words,
    Quiet,
    Json,
    /// The CSV takes their place.
    Omitted,
}

pub struct Formatter<'a> {
    args: &'a SolveArgs,
    puzzle: Puzzle,
    threads: usize,
    is_batch: bool,
    pub style: Style,
    pub columns: Option<Columns>,
}

impl<'a> Formatter<'a> {
    /// Also starts the recording of phases, if they are to be printed.
    pub fn new<C: PuzzleCommand>(command: &'a C, inputs: &Inputs, threads: usize, csv: Option<&Output>) -> Self {
        let args = command.common();
        let style = match csv {
            Some(csv) if csv.is_stdout() => Style::Omitted,
            _ if args.json => Style::Json,
            _ if args.quiet => Style::Quiet,
            _ => Style::Words,
        };
        if style == Style::Json || args.time || args.timeline.is_some() {
            phases::subscribe();
        }
        let columns = csv.map(|_| Columns { puzzle: C::PUZZLE, is_custom: command.is_custom() });
        Self { args, puzzle: C::PUZZLE, threads, is_batch: inputs.len() > 1, style, columns }
    }

    /// The grid's name for people.
    pub fn name(&self, input: &Input) -> String {
        match input {
            Input::Generated(recipe, size) if self.is_batch => recipe.name(*size),
            _ => input.path().map_or_else(|| "generated grid".into(), console::name),
        }
    }

    pub fn solved(&self, input: &Input, info: &RunInfo, solution: &Solution) -> Printout {
        let (name, answers) = (self.name(input), &solution.answers);
        let mut printout = Printout {
            warnings: info.warnings.iter().map(|warning| format!("gridsolve: warning: {name}: {warning}")).collect(),
            row: self.columns.map(|columns| columns.solved(input, info, solution)).unwrap_or_default(),
            ..Printout::default()
        };
        let sentences = || answers.iter().map(Answer::to_string).collect::<Vec<_>>();
        let numbers = || answers.iter().map(Answer::number).collect::<Vec<_>>();
        match self.style {
            _ if solution.listing.is_some() => printout.notes = sentences(),
            Style::Words => {
                printout.results =
                    format!("{name}: {}, {}\n{}\n", self.puzzle, info.size, sentences().join("\n")).into()
            }
            Style::Quiet if self.is_batch => printout.results = format!("{}  {name}\n", numbers().join(" ")).into(),
            Style::Quiet => printout.results = format!("{}\n", numbers().join("\n")).into(),
            Style::Json => {
                printout.results =
                    json::line(&SolvedJson::new(self.args, self.puzzle, self.threads, input, info, solution));
            }
            Style::Omitted => {}
        }
        if self.args.time {
            printout.notes.extend(describe_times(&name, info));
        }
        printout
    }

    pub fn failed(&self, input: &Input, error: gridsolve::Error) -> Printout {
        let error = failure::advised(error);
        let results = if self.style == Style::Json { json::line(&FailedJson::new(input, &error)) } else { Vec::new() };
        let row = self.columns.map(|columns| columns.failed(input, &error)).unwrap_or_default();
        let error = match input.path() {
            Some(path) => failure::located(error, path),
            None if self.is_batch => anyhow::Error::new(error).context(self.name(input)),
            None => error.into(),
        };
        let (notes, exit_code) = (vec![failure::message(&error)], failure::exit_code(&error));
        Printout { warnings: Vec::new(), results, row, notes, exit_code }
    }
}

/// What `--time` prints.
fn describe_times(name: &str, RunInfo { timings, draw, traffic, .. }: &RunInfo) -> Vec<String> {
    let time = |duration: Duration| units::seconds(duration.as_secs_f64());
    let draw = draw.map(|draw| format!(", draw {}", time(draw))).unwrap_or_default();
    let traffic = traffic.as_ref().map(|traffic| format!("; {traffic}")).unwrap_or_default();
    let totals = format!("{name}: read {}, solve {}{draw}{traffic}", time(timings.read), time(timings.solve));
    let mut lines = vec![totals, timings.table().to_string()];
    lines.extend(resident::peak_bytes().map(|peak| format!("  peak memory {}", gridsolve::ByteCount(peak))));
    lines
}
