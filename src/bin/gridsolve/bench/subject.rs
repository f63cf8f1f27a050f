//! What is timed: an engine of either puzzle, on a grid from anywhere.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use gridsolve::generate::Generator;
use gridsolve::seats::Run;
use gridsolve::{Grid, Loader, Puzzle, beam, seats};

use crate::args::{BenchArgs, Size};
use crate::{console, failure};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Beam(beam::Engine),
    Seats(seats::Engine),
}

impl Engine {
    /// The engines with these names, or with none, all but `auto`.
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

    /// The power of a grid's side that the work grows with.
    pub fn exponent(self, part: Option<u8>) -> f64 {
        if self == Self::Beam(beam::Engine::Trace) && part != Some(1) { 3.0 } else { 2.0 }
    }

    /// The answer in words that are the same for every engine, and the engine that the last part ran on.
    fn solve(self, grid: &Grid, args: &BenchArgs) -> gridsolve::Result<(String, Self)> {
        let parts: Vec<(String, Self)> = match self {
            Self::Beam(engine) => {
                let solver = beam::Solver::new(grid).engine(engine).simd(args.simd);
                let reports = match args.part {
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
                let solver = seats::Solver::new(grid).engine(engine).simd(args.simd);
                let reports = match args.part {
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

/// One run. The times are in seconds.
pub struct Sample {
    pub size: Size,
    pub engine: Engine,
    pub answer: String,
    pub read: f64,
    pub solve: f64,
    /// What was skipped to read the grid.
    pub warnings: Vec<String>,
}

pub enum Source<'a> {
    /// Opened anew for every run, as the solve commands would.
    File(&'a Path),
    /// For this, reading is validation alone.
    Text(Vec<u8>),
}

impl<'a> Source<'a> {
    pub fn file(path: &'a Path) -> Result<Self> {
        if path == "-" || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            let name = console::name(path);
            return Err(failure::usage(format!(
                "bench reads its grid once for each run, so save {name} to a file first"
            )));
        }
        Ok(Self::File(path))
    }

    pub fn generated(generator: &Generator) -> Result<Self> {
        let grid = generator.grid()?;
        let mut text = vec![b'\n'; (grid.width() + 1) * grid.height()];
        for (row, line) in text.chunks_mut(grid.width() + 1).enumerate() {
            line[..grid.width()].copy_from_slice(grid.row(row));
        }
        Ok(Self::Text(text))
    }

    pub fn run(&self, engine: Engine, args: &BenchArgs) -> Result<Sample> {
        let (loader, began) = (Loader::new(args.puzzle).simd(args.simd), Instant::now());
        let grid = match self {
            Self::File(path) => loader.open(path).map_err(|error| failure::in_file(error, path))?,
            Self::Text(text) => loader.borrow(text)?,
        };
        let (read, began) = (began.elapsed().as_secs_f64(), Instant::now());
        let (answer, engine) = engine.solve(&grid, args)?;
        let (solve, size) = (began.elapsed().as_secs_f64(), Size { width: grid.width(), height: grid.height() });
        Ok(Sample { size, engine, answer, read, solve, warnings: grid.warnings().map(str::to_owned).collect() })
    }
}
