//! The rows of `--csv`, one for each grid. Columns keep their names and their order, and new ones go at the end.

use gridsolve::Puzzle;

use super::answer::{Part, Report};
use super::command::{RunInfo, Solution};
use super::input::Input;
use crate::args::Size;
use crate::recipe::RecipeJson;
use crate::system::{console, failure};

/// The options that decide which columns there are.
#[derive(Clone, Copy)]
pub struct Columns {
    pub puzzle: Puzzle,
    /// Whether `result` takes the place of the two parts.
    pub is_custom: bool,
}

/// A column's name, and its value in one row if it has one.
type Field = (&'static str, Option<String>);

impl Columns {
    pub fn header(self) -> Vec<u8> {
        encode(self.fields(&Input::Stdin, None, None).iter().map(|&(name, _)| name))
    }

    pub fn solved(self, input: &Input, info: &RunInfo, solution: &Solution) -> Vec<u8> {
        encode_values(&self.fields(input, Some((info, solution)), None))
    }

    pub fn failed(self, input: &Input, error: &gridsolve::Error) -> Vec<u8> {
        encode_values(&self.fields(input, None, Some(error)))
    }

    fn fields(
        self,
        input: &Input,
        solved: Option<(&RunInfo, &Solution)>,
        error: Option<&gridsolve::Error>,
    ) -> Vec<Field> {
        let (info, solution) = solved.unzip();
        let (recipe, size) = match input {
            Input::Generated(recipe, size) => (Some(recipe.to_json()), Some(*size)),
            _ => (None, info.map(|info| info.size)),
        };
        let recipe = recipe.as_ref();
        let mut fields = vec![
            field("file", input.path().map(|path| console::csv_text(&path.to_string_lossy()))),
            field("width", size.map(|Size { width, .. }| width)),
            field("height", size.map(|Size { height, .. }| height)),
            field("pattern", recipe.and_then(RecipeJson::used_pattern)),
            field("density", recipe.and_then(|recipe| recipe.density)),
            field("seed", recipe.and_then(RecipeJson::used_seed)),
        ];
        let report = |part| solution?.report(part);
        let parts: &[Part] = if self.is_custom { &[Part::Custom] } else { &[Part::One, Part::Two] };
        if self.puzzle == Puzzle::Beam {
            fields.extend(parts.iter().map(|&part| energized(part, report(part))));
            fields.extend(best_start(report(Part::Two)));
        } else {
            fields.push(field("seats", info.and_then(|info| info.seats)));
            fields.extend(parts.iter().flat_map(|&part| seats_run(part, report(part))));
        }
        fields.extend([
            field("read_seconds", info.map(|info| format!("{:.9}", info.timings.read.as_secs_f64()))),
            field("solve_seconds", info.map(|info| format!("{:.9}", info.timings.solve.as_secs_f64()))),
            field("error", error.map(describe)),
        ]);
        fields
    }
}

fn field(name: &'static str, value: Option<impl ToString>) -> Field {
    (name, value.map(|value| value.to_string()))
}

/// The columns of a part. Beam has only the first.
fn names(part: Part) -> [&'static str; 4] {
    match part {
        Part::One => ["part1", "part1_next", "part1_outcome", "part1_generation"],
        Part::Two => ["part2", "part2_next", "part2_outcome", "part2_generation"],
        Part::Custom => ["result", "result_next", "result_outcome", "result_generation"],
    }
}

fn energized(part: Part, report: Option<&Report>) -> Field {
    let [name, ..] = names(part);
    field(name, report.and_then(Report::beam).map(|report| report.energized))
}

fn best_start(report: Option<&Report>) -> [Field; 3] {
    let start = report.and_then(Report::beam).map(|report| report.start);
    [
        field("best_row", start.map(|start| start.row)),
        field("best_col", start.map(|start| start.col)),
        field("best_heading", start.map(|start| start.heading)),
    ]
}

fn seats_run(part: Part, report: Option<&Report>) -> [Field; 4] {
    let [occupied, next, outcome, generation] = names(part);
    let report = report.and_then(Report::seats);
    [
        field(occupied, report.map(|report| report.occupied)),
        field(next, report.map(|report| report.occupied_next)),
        field(outcome, report.map(|report| report.outcome)),
        field(generation, report.map(|report| report.generation)),
    ]
}

fn describe(error: &gridsolve::Error) -> String {
    let location = failure::location(error).map(|location| location + ": ").unwrap_or_default();
    console::csv_text(&format!("{location}{error}"))
}

fn encode_values(fields: &[Field]) -> Vec<u8> {
    encode(fields.iter().map(|(_, value)| value.as_deref().unwrap_or_default()))
}

fn encode<'a>(fields: impl Iterator<Item = &'a str>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(fields).expect("a vector takes any bytes");
    writer.into_inner().expect("a vector takes any bytes")
}
