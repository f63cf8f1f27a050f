//! The command `beam`.

use std::io::Write;

use gridsolve::beam::{Report, Solver, Start};
use gridsolve::{Answers, Grid, Progress, Puzzle, Result};

use super::report::{Finding, Label};
use super::{Command, Listing, Solution, show};
use crate::args::{BeamArgs, SolveArgs, View};
use crate::failure;
use crate::picture::{self, Film, Picture};

impl BeamArgs {
    pub(super) fn solver<'a>(&self, grid: &'a Grid) -> Solver<'a> {
        Solver::new(grid).engine(self.engine).simd(self.common.simd)
    }

    /// What the options ask for, given how to count one start and how to solve both parts.
    pub(super) fn find(
        &self,
        one: impl FnOnce(Start) -> Result<Report>,
        both: impl FnOnce() -> Result<Answers<Report>>,
    ) -> Result<Vec<(Label, Finding)>> {
        let reports = match (self.start, self.common.part.or(self.common.show.then_some(1))) {
            (Some(start), _) => vec![(Label::Result, one(start)?)],
            (None, Some(1)) => vec![(Label::Part1, one(Start::PART1)?)],
            (None, Some(_)) => vec![(Label::Part2, both()?.part2)],
            (None, None) => both().map(|answers| vec![(Label::Part1, answers.part1), (Label::Part2, answers.part2)])?,
        };
        Ok(reports.into_iter().map(|(label, report)| (label, Finding::Beam(report))).collect())
    }
}

impl Command for BeamArgs {
    const PUZZLE: Puzzle = Puzzle::Beam;
    const UNIT: &str = "starts";

    fn common(&self) -> &SolveArgs {
        &self.common
    }

    fn check(&self) -> anyhow::Result<Option<&'static str>> {
        if self.view.is_some() && !self.common.show {
            return Err(failure::usage("--view chooses what --show draws, so it needs --show"));
        }
        Ok(self.all_starts.then_some("--all-starts"))
    }

    fn solve<'a>(&self, grid: &'a Grid, progress: &Progress) -> Result<Solution<'a>> {
        let solver = self.solver(grid).progress(progress);
        if self.all_starts {
            return solver.all_starts().map(list);
        }
        let findings = self.find(|start| solver.start(start), || solver.solve())?;
        let listing: Option<Listing> = match self.view {
            _ if !self.common.show => None,
            Some(View::Path) => {
                let mut headings = vec![0; grid.width() * grid.height()];
                solver.spread(shown(&findings), |_, beam| {
                    headings[beam.row * grid.width() + beam.col] |= 1 << beam.heading as u8
                })?;
                Some(Box::new(move |out| show::path(out, grid, &headings)))
            }
            _ => {
                let lit = solver.energized(shown(&findings))?;
                Some(Box::new(move |out| show::energized(out, grid, &lit)))
            }
        };
        Ok(Solution { findings, listing })
    }

    fn draw(&self, grid: &Grid, findings: &[(Label, Finding)], film: Option<&mut Film>) -> Result<Picture> {
        let (solver, start) = (self.solver(grid), shown(findings));
        if let Some(film) = film {
            picture::beam::film(grid, &solver, start, film)?;
        }
        Ok(picture::beam::still(grid, &solver.energized(start)?, start))
    }
}

/// The start that grids and pictures are about.
fn shown(findings: &[(Label, Finding)]) -> Start {
    match findings.first() {
        Some((_, Finding::Beam(report))) => report.start,
        _ => Start::PART1,
    }
}

/// Every start's count, as CSV.
pub(super) fn list(mut reports: impl Iterator<Item = Report> + 'static) -> Solution<'static> {
    let listing: Listing = Box::new(move |out| {
        writeln!(out, "row,col,heading,energized")?;
        reports.try_for_each(|Report { start, energized, .. }| {
            writeln!(out, "{},{},{},{energized}", start.row, start.col, start.heading)
        })
    });
    Solution { findings: Vec::new(), listing: Some(listing) }
}
