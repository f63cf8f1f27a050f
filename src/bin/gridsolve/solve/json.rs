//! The objects that `--json` prints. Fields keep their names and their order, and new ones go at the end.

use std::borrow::Cow;

use serde::Serialize;

use super::answer::{Answer, Part, Report};
use super::{Batch, Input, RunInfo};
use crate::args::Size;
use crate::phases::Phase;
use crate::recipe::RecipeJson;
use crate::system::usage;

/// The version of the format.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct SolvedJson<'a> {
    version: u32,
    file: Option<Cow<'a, str>>,
    puzzle: &'static str,
    #[serde(flatten)]
    size: Size,
    threads: usize,
    simd: &'static str,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    part1: Option<AnswerJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part2: Option<AnswerJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<AnswerJson>,
    seconds: SecondsJson,
    phases: &'a [Phase],
    peak_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<RecipeJson>,
}

impl<'a> SolvedJson<'a> {
    pub fn new(batch: &Batch, input: &'a Input, info: &'a RunInfo, answers: &[Answer]) -> Self {
        let answer = |part| answers.iter().find(|answer| answer.part == part).map(AnswerJson::new);
        Self {
            version: VERSION,
            file: file(input),
            puzzle: batch.puzzle.name(),
            size: info.size,
            threads: batch.threads,
            simd: batch.args.simd.resolve().name(),
            warnings: &info.warnings,
            part1: answer(Part::One),
            part2: answer(Part::Two),
            result: answer(Part::Custom),
            seconds: SecondsJson { read: info.timings.read.as_secs_f64(), solve: info.timings.solve.as_secs_f64() },
            phases: &info.timings.phases,
            peak_bytes: usage::peak_bytes(),
            generated: generated(input),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum AnswerJson {
    Beam {
        engine: &'static str,
        energized: u64,
        start: StartJson,
    },
    Seats {
        engine: &'static str,
        rule: &'static str,
        tolerance: u8,
        outcome: &'static str,
        generation: u64,
        occupied: u64,
        occupied_next: u64,
    },
}

impl AnswerJson {
    fn new(answer: &Answer) -> Self {
        match answer.report {
            Report::Beam(report) => Self::Beam {
                engine: report.engine.name(),
                energized: report.energized,
                start: StartJson { row: report.start.row, col: report.start.col, heading: report.start.heading.name() },
            },
            Report::Seats(report) | Report::SeatsAt(report) => Self::Seats {
                engine: report.engine.name(),
                rule: report.rule.name(),
                tolerance: report.tolerance,
                outcome: report.outcome.name(),
                generation: report.generation,
                occupied: report.occupied,
                occupied_next: report.occupied_next,
            },
        }
    }
}

#[derive(Serialize)]
struct StartJson {
    row: usize,
    col: usize,
    heading: &'static str,
}

#[derive(Serialize)]
struct SecondsJson {
    read: f64,
    solve: f64,
}

#[derive(Serialize)]
pub struct FailedJson<'a> {
    version: u32,
    file: Option<Cow<'a, str>>,
    error: ErrorJson,
    #[serde(skip_serializing_if = "Option::is_none")]
    generated: Option<RecipeJson>,
}

impl<'a> FailedJson<'a> {
    pub fn new(input: &'a Input, error: &gridsolve::Error) -> Self {
        let error = ErrorJson {
            kind: error.kind().name(),
            line: error.line(),
            column: error.column(),
            message: error.to_string(),
        };
        Self { version: VERSION, file: file(input), error, generated: generated(input) }
    }
}

#[derive(Serialize)]
struct ErrorJson {
    kind: &'static str,
    line: Option<u64>,
    column: Option<u64>,
    message: String,
}

fn file<'a>(input: &'a Input) -> Option<Cow<'a, str>> {
    input.path().map(|path| path.to_string_lossy())
}

fn generated(input: &Input) -> Option<RecipeJson> {
    match input {
        Input::Generated(recipe, _) => Some(recipe.to_json()),
        Input::File(_) | Input::Stdin => None,
    }
}
