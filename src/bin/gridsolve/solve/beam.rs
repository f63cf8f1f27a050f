//! The subcommand `beam`.

use std::io::Write;

use gridsolve::beam::{Report, Solver, Start};
use gridsolve::{Answers, Grid, Progress, Puzzle, Result};

use super::answer::{self, Answer, Part};
use super::{Listing, PuzzleCommand, Solution, show};
use crate::args::{BeamArgs, SolveArgs, View};
use crate::picture::{self, Film, Picture};
use crate::system::failure;

impl BeamArgs {
    pub(super) fn solver<'a>(&self, grid: &'a Grid) -> Solver<'a> {
        Solver::new(grid).engine(self.engine).simd(self.common.simd)
    }

    /// What the options ask for, given how to count one start and how to solve both parts.
    pub(super) fn answers(
        &self,
        one: impl FnOnce(Start) -> Result<Report>,
        both: impl FnOnce() -> Result<Answers<Report>>,
    ) -> Result<Vec<Answer>> {
        let reports = match (self.start, self.common.part.or(self.common.show.then_some(1))) {
            (Some(start), _) => vec![(Part::Custom, one(start)?)],
            (None, Some(1)) => vec![(Part::One, one(Start::PART1)?)],
            (None, Some(_)) => vec![(Part::Two, both()?.part2)],
            (None, None) => both().map(|answers| vec![(Part::One, answers.part1), (Part::Two, answers.part2)])?,
        };
        Ok(reports.into_iter().map(|(part, report)| Answer { part, report: answer::Report::Beam(report) }).collect())
    }
}

impl PuzzleCommand for BeamArgs {
    const PUZZLE: Puzzle = Puzzle::Beam;
    const PROGRESS_UNIT: &str = "starts";

    fn common(&self) -> &SolveArgs {
        &self.common
    }

    fn check(&self) -> anyhow::Result<()> {
        if self.view.is_some() && !self.common.show {
            return Err(failure::usage("--view chooses what --show draws, so it needs --show"));
        }
        Ok(())
    }

    fn csv_flag(&self) -> Option<&'static str> {
        self.all_starts.then_some("--all-starts")
    }

    fn solve<'a>(&self, grid: &'a Grid, progress: &Progress) -> Result<Solution<'a>> {
        let solver = self.solver(grid).progress(progress);
        if self.all_starts {
            return solver.all_starts().map(list_starts);
        }
        let answers = self.answers(|start| solver.start(start), || solver.solve())?;
        let listing: Option<Listing> = match self.view {
            _ if !self.common.show => None,
            Some(View::Path) => {
                let mut headings = vec![0; grid.width() * grid.height()];
                solver.spread(shown(&answers), |_, beam| {
                    headings[beam.row * grid.width() + beam.col] |= 1 << beam.heading as u8
                })?;
                Some(Box::new(move |out| show::path(out, grid, &headings)))
            }
            _ => {
                let lit = solver.energized(shown(&answers))?;
                Some(Box::new(move |out| show::energized(out, grid, &lit)))
            }
        };
        Ok(Solution { answers, listing })
    }

    fn draw(&self, grid: &Grid, answers: &[Answer], film: Option<&mut Film>) -> Result<Picture> {
        let (solver, start) = (self.solver(grid), shown(answers));
        if let Some(film) = film {
            picture::beam::film(grid, &solver, start, film)?;
        }
        Ok(picture::beam::still(grid, &solver.energized(start)?, start))
    }
}

/// The start that grids and pictures are about.
fn shown(answers: &[Answer]) -> Start {
    match answers.first() {
        Some(Answer { report: answer::Report::Beam(report), .. }) => report.start,
        _ => Start::PART1,
    }
}

/// Every start's count, as CSV.
pub(super) fn list_starts(mut reports: impl Iterator<Item = Report> + 'static) -> Solution<'static> {
    let listing: Listing = Box::new(move |out| {
        writeln!(out, "row,col,heading,energized")?;
        reports.try_for_each(|Report { start, energized, .. }| {
            writeln!(out, "{},{},{},{energized}", start.row, start.col, start.heading)
        })
    });
    Solution { answers: Vec::new(), listing: Some(listing) }
}
