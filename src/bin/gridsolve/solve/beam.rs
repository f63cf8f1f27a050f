//! The subcommand `beam`.

use std::io::Write;

use gridsolve::beam::{Report, Solver, Start};
use gridsolve::{Answers, Grid, Progress, Puzzle, Region, Result};

use super::answer::{self, Answer, Part};
use super::{Listing, PuzzleCommand, Solution, Subject};
use crate::args::{BeamArgs, BeamView, SolveArgs};
use crate::picture::beam::Headings;
use crate::picture::{self, Animation, Picture, text};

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
        self.view.map_or(Ok(()), |view| super::check_view(&self.common, view == BeamView::Time))
    }

    fn csv_flag(&self) -> Option<&'static str> {
        self.all_starts.then_some("--all-starts")
    }

    fn solve<'a>(&self, grid: &'a Grid, region: Region, progress: &Progress) -> Result<Solution<'a>> {
        let solver = self.solver(grid).progress(progress);
        if self.all_starts {
            return solver.all_starts().map(list_starts);
        }
        let answers = self.answers(|start| solver.start(start), || solver.solve())?;
        let start = drawn_start(answers.first());
        let listing: Option<Listing> = match self.view {
            _ if !self.common.show => None,
            Some(BeamView::Path) => {
                let headings = Headings(solver.headings(start)?);
                Some(Box::new(move |out| text::path(out, grid, region, &headings)))
            }
            _ => {
                let lit = solver.energized(start)?;
                Some(Box::new(move |out| text::energized(out, region, &lit)))
            }
        };
        Ok(Solution { answers, listing })
    }

    fn image(&self, Subject { grid, region, answer }: Subject) -> Result<Picture> {
        // Beside `--show`, the view governs only the text.
        let draw = match self.view.filter(|_| !self.common.show) {
            None | Some(BeamView::Energized) => picture::beam::energized,
            Some(BeamView::Path) => picture::beam::path,
            Some(BeamView::Time) => picture::beam::time,
        };
        draw(grid, region, &self.solver(grid), drawn_start(answer))
    }

    fn animation(&self, Subject { grid, region, answer }: Subject) -> Result<Animation> {
        picture::beam::animation(grid, region, &self.solver(grid), drawn_start(answer))
    }
}

/// The start that grids and pictures are about.
fn drawn_start(answer: Option<&Answer>) -> Start {
    match answer {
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
