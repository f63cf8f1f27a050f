//! An engine of either puzzle, as a study times it.

use std::fmt::{self, Display};

use anyhow::Result;
use gridsolve::seats::Run;
use gridsolve::{Grid, Puzzle, Simd, beam, seats};

use crate::args::Size;

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Beam(beam::Engine),
    Seats(seats::Engine),
}

impl Engine {
    /// The named engines, or all but `auto` if `names` is empty.
    pub fn list(puzzle: Puzzle, names: &[String]) -> Result<Vec<Self>> {
        let (all, parse): (Vec<Self>, fn(&str) -> _) = match puzzle {
            Puzzle::Beam => {
                (beam::Engine::ALL.iter().copied().map(Self::Beam).collect(), |name| name.parse().map(Self::Beam))
            }
            _ => (seats::Engine::ALL.iter().copied().map(Self::Seats).collect(), |name| name.parse().map(Self::Seats)),
        };
        match names {
            [] => Ok(all.into_iter().filter(|engine| !engine.is_auto()).collect()),
            _ => Ok(names.iter().map(|name| parse(name)).collect::<gridsolve::Result<_>>()?),
        }
    }

    pub fn is_auto(self) -> bool {
        matches!(self, Self::Beam(beam::Engine::Auto) | Self::Seats(seats::Engine::Auto))
    }

    /// Large enough to scale, and small enough that a whole series takes seconds.
    pub fn default_size(self) -> Size {
        let side = match self {
            Self::Beam(beam::Engine::Trace) => 500,
            Self::Seats(seats::Engine::Csr) => 2000,
            _ => 6000,
        };
        Size { width: side, height: side }
    }

    /// The power of a grid's side that the work is expected to grow with. It chooses the grids of weak scaling.
    pub fn exponent(self, part: Option<u8>) -> f64 {
        if self == Self::Beam(beam::Engine::Trace) && part != Some(1) { 3.0 } else { 2.0 }
    }

    /// Returns the answer as text, to compare between runs, and the engine that solved the last part.
    pub fn solve(self, grid: &Grid, part: Option<u8>, simd: Simd) -> gridsolve::Result<(String, Self)> {
        let parts: Vec<(String, Self)> = match self {
            Self::Beam(engine) => {
                let solver = beam::Solver::new(grid).engine(engine).simd(simd);
                let reports = match part {
                    Some(1) => vec![solver.part1()?],
                    Some(_) => vec![solver.part2()?],
                    None => solver.solve().map(|answers| vec![answers.part1, answers.part2])?,
                };
                let words = |beam::Report { start, energized, engine, .. }| {
                    (format!("{energized} from {},{},{}", start.row, start.col, start.heading), Self::Beam(engine))
                };
                reports.into_iter().map(words).collect()
            }
            Self::Seats(engine) => {
                let solver = seats::Solver::new(grid).engine(engine).simd(simd);
                let reports = match part {
                    Some(part) => vec![solver.run(if part == 1 { Run::PART1 } else { Run::PART2 })?],
                    None => solver.solve().map(|answers| vec![answers.part1, answers.part2])?,
                };
                let words = |seats::Report { outcome, generation, occupied, occupied_next, engine, .. }| {
                    (format!("{occupied},{occupied_next} {outcome} at {generation}"), Self::Seats(engine))
                };
                reports.into_iter().map(words).collect()
            }
        };
        let (words, engines): (Vec<String>, Vec<Self>) = parts.into_iter().unzip();
        Ok((words.join("; "), engines[engines.len() - 1]))
    }
}

impl Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Beam(engine) => engine.fmt(formatter),
            Self::Seats(engine) => engine.fmt(formatter),
        }
    }
}
