//! The command `seats`.

use std::io::Write;

use gridsolve::seats::{Engine, Run, Solver};
use gridsolve::{Grid, Progress, Puzzle, Result};

use super::report::{Finding, Label};
use super::{Command, Listing, Solution, show};
use crate::args::{SeatsArgs, SolveArgs};
use crate::failure;
use crate::picture::{self, Film, Picture};

impl SeatsArgs {
    /// The runs that the options ask for. Grids, histories and pictures are about the first.
    pub(super) fn runs(&self) -> Vec<(Label, Run)> {
        let runs = match (self.rule.map(Run::new), self.common.part) {
            (Some(run), _) => vec![(Label::Result, self.tolerance.map_or(run, |tolerance| run.tolerance(tolerance)))],
            (None, Some(1)) => vec![(Label::Part1, Run::PART1)],
            (None, Some(_)) => vec![(Label::Part2, Run::PART2)],
            (None, None) => vec![(Label::Part1, Run::PART1), (Label::Part2, Run::PART2)],
        };
        runs.into_iter().map(|(label, run)| (label, self.generations.map_or(run, |at| run.generation(at)))).collect()
    }

    fn solver<'a>(&self, grid: &'a Grid) -> Solver<'a> {
        Solver::new(grid).engine(self.engine).simd(self.common.simd)
    }
}

impl Command for SeatsArgs {
    const PUZZLE: Puzzle = Puzzle::Seats;
    const UNIT: &str = "generations";

    fn common(&self) -> &SolveArgs {
        &self.common
    }

    fn check(&self) -> anyhow::Result<Option<&'static str>> {
        if self.common.mpi && self.engine == Engine::Csr {
            return Err(failure::usage("--engine csr cannot work across ranks; --mpi uses bits"));
        }
        Ok(self.history.then_some("--history"))
    }

    fn solve<'a>(&self, grid: &'a Grid, progress: &Progress) -> Result<Solution<'a>> {
        let (solver, runs) = (self.solver(grid).progress(progress), self.runs());
        let mut listing: Option<Listing> = None;
        let reports = match runs[..] {
            [(_, run), ..] if self.history => return solver.history(run).map(|(_, history)| list(history)),
            [(_, run), ..] if self.common.show => {
                let (report, snapshot) = solver.snapshot(run)?;
                listing = Some(Box::new(move |out| show::seats(out, grid, &snapshot)));
                vec![report]
            }
            [(_, run)] => vec![solver.run(run)?],
            _ => {
                let answers = self.generations.map_or_else(|| solver.solve(), |at| solver.solve_at(at))?;
                vec![answers.part1, answers.part2]
            }
        };
        let findings =
            runs.iter().zip(reports).map(|(&(label, _), report)| (label, Finding::Seats(report, self.generations)));
        Ok(Solution { findings: findings.collect(), listing })
    }

    fn draw(&self, grid: &Grid, _: &[(Label, Finding)], film: Option<&mut Film>) -> Result<Picture> {
        let (solver, (_, run)) = (self.solver(grid), self.runs()[0]);
        let (report, snapshot) = solver.snapshot(run)?;
        if let Some(film) = film {
            picture::seats::film(grid, &solver, &report, &snapshot, film)?;
        }
        Ok(picture::seats::still(grid, &snapshot))
    }
}

/// Every generation's count, as CSV.
pub(super) fn list(history: Vec<u64>) -> Solution<'static> {
    let listing: Listing = Box::new(move |out| {
        writeln!(out, "generation,occupied")?;
        history.iter().enumerate().try_for_each(|(generation, occupied)| writeln!(out, "{generation},{occupied}"))
    });
    Solution { findings: Vec::new(), listing: Some(listing) }
}
