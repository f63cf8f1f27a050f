//! The objects that `--json` prints. Fields keep their names and their order, and new ones go at the end.

use std::borrow::Cow;

use gridsolve::{ErrorKind, Puzzle, Simd};
use serde::Serialize;

use super::answer::{Part, Report};
use super::command::{RunInfo, Solution};
use super::input::Input;
use crate::args::{Size, SolveArgs};
use crate::phases::Phase;
use crate::recipe::RecipeJson;
use crate::system::cpus::CpuList;
use crate::system::resident;

/// The version of the format.
const VERSION: u32 = 1;

pub fn line(object: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(object).expect("the objects hold only text and numbers");
    line.push(b'\n');
    line
}

#[derive(Serialize)]
pub struct SolvedJson<'a> {
    version: u32,
    file: Option<Cow<'a, str>>,
    puzzle: Puzzle,
    #[serde(flatten)]
    size: Size,
    threads: usize,
    simd: Simd,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    part1: Option<&'a Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    part2: Option<&'a Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a Report>,
    seconds: SecondsJson,
    phases: &'a [Phase],
    peak_bytes: Option<u64>,
    #[serde(flatten)]
    generated: Option<GeneratedJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seats: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpus: Option<&'a CpuList>,
}

impl<'a> SolvedJson<'a> {
    pub fn new(
        args: &'a SolveArgs,
        puzzle: Puzzle,
        threads: usize,
        input: &'a Input,
        info: &'a RunInfo,
        solution: &'a Solution,
    ) -> Self {
        Self {
            version: VERSION,
            file: file(input),
            puzzle,
            size: info.size,
            threads,
            simd: args.simd.resolve(),
            warnings: &info.warnings,
            part1: solution.report(Part::One),
            part2: solution.report(Part::Two),
            result: solution.report(Part::Custom),
            seconds: SecondsJson { read: info.timings.read.as_secs_f64(), solve: info.timings.solve.as_secs_f64() },
            phases: &info.timings.phases,
            peak_bytes: resident::peak_bytes(),
            generated: generated(input),
            seats: info.seats,
            cpus: args.cpus.as_ref(),
        }
    }
}

#[derive(Serialize)]
struct SecondsJson {
    read: f64,
    solve: f64,
}

/// The fields that only a recipe has.
#[derive(Serialize)]
struct GeneratedJson {
    generated: RecipeJson,
    name: String,
}

#[derive(Serialize)]
pub struct FailedJson<'a> {
    version: u32,
    file: Option<Cow<'a, str>>,
    error: ErrorJson,
    #[serde(flatten)]
    generated: Option<GeneratedJson>,
}

impl<'a> FailedJson<'a> {
    pub fn new(input: &'a Input, error: &gridsolve::Error) -> Self {
        let error =
            ErrorJson { kind: error.kind(), line: error.line(), column: error.column(), message: error.to_string() };
        Self { version: VERSION, file: file(input), error, generated: generated(input) }
    }
}

#[derive(Serialize)]
struct ErrorJson {
    kind: ErrorKind,
    line: Option<u64>,
    column: Option<u64>,
    message: String,
}

fn file<'a>(input: &'a Input) -> Option<Cow<'a, str>> {
    input.path().map(|path| path.to_string_lossy())
}

fn generated(input: &Input) -> Option<GeneratedJson> {
    let Input::Generated(recipe, size) = input else { return None };
    Some(GeneratedJson { generated: recipe.to_json(), name: recipe.name(*size) })
}
