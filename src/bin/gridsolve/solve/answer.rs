//! An answer, in words and as a bare number.

use std::fmt::{self, Display};

use gridsolve::seats::Outcome;
use gridsolve::{beam, seats};
use serde::Serialize;

use crate::system::console::counted;

/// The question that an answer is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    One,
    Two,
    /// The one run of `--start` or `--rule`.
    Custom,
}

pub struct Answer {
    pub part: Part,
    pub report: Report,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Beam(beam::Report),
    /// A run to its end.
    Seats(seats::Report),
    /// A run to the generation of `--generations`.
    SeatsAt(seats::Report),
}

impl Report {
    pub fn beam(&self) -> Option<&beam::Report> {
        if let Self::Beam(report) = self { Some(report) } else { None }
    }

    pub fn seats(&self) -> Option<&seats::Report> {
        if let Self::Seats(report) | Self::SeatsAt(report) = self { Some(report) } else { None }
    }
}

impl Answer {
    /// What `--quiet` prints.
    pub fn number(&self) -> String {
        match self.report {
            Report::Beam(report) => report.energized.to_string(),
            Report::Seats(report) if report.outcome == Outcome::Oscillating => {
                format!("{},{}", report.occupied, report.occupied_next)
            }
            Report::Seats(report) | Report::SeatsAt(report) => report.occupied.to_string(),
        }
    }
}

impl Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.part {
            Part::One => "part 1",
            Part::Two => "part 2",
            Part::Custom => "result",
        };
        let words = match &self.report {
            Report::Beam(report) => describe_beam(report, self.part),
            Report::Seats(report) => describe_end(report),
            Report::SeatsAt(report) => describe_generation(report),
        };
        write!(formatter, "{label}: {words}")?;
        if let (Part::Custom, Some(report)) = (self.part, self.report.seats()) {
            write!(formatter, " (rule {}, tolerance {})", report.rule, report.tolerance)?;
        }
        Ok(())
    }
}

fn describe_beam(report: &beam::Report, part: Part) -> String {
    let beam::Start { row, col, heading } = report.start;
    let best = if part == Part::Two { "the best start, " } else { "" };
    format!("{} energized from {best}row {row}, column {col}, heading {heading}", counted(report.energized, "tile"))
}

fn describe_end(&seats::Report { outcome, generation, occupied, occupied_next, .. }: &seats::Report) -> String {
    if outcome == Outcome::Settled {
        return format!("{} occupied, settled at generation {generation}", counted(occupied, "seat"));
    }
    format!(
        "never settles; from generation {generation} on, {occupied} and {occupied_next} seats are occupied by turns"
    )
}

fn describe_generation(report: &seats::Report) -> String {
    let state = format!("{} occupied in generation {}", counted(report.occupied, "seat"), report.generation);
    match report.outcome {
        Outcome::Settled => format!("{state}, settled by then"),
        Outcome::Oscillating => format!("{state}; never settles, and alternates with {}", report.occupied_next),
        _ => format!("{state}, still changing"),
    }
}
