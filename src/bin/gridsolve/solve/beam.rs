//! The subcommand `beam`.

use std::io::Write;

use gridsolve::beam::{Report, Solver, Start};
use gridsolve::{Answers, Grid, Progress, Puzzle, Region, Result};

use super::answer::{self, Answer, Part};
use super::command::{Listing, PuzzleCommand, Solution, Subject, check_view};
use crate::args::{BeamArgs, BeamView, Size, SolveArgs};
use crate::picture::beam::Headings;
use crate::picture::{self, Animation, Picture, text};

impl BeamArgs {
    pub(super) fn solver<'a>(&self, grid: &'a Grid) -> Solver<'a> {
        Solver::new(grid).engine(self.engine).simd(self.common.simd)
    }

    /// The one part to solve, or `None` for both.
    fn part(&self) -> Option<u8> {
        self.common.part.or(self.common.show.then_some(1))
    }

    /// The answers that the options ask for. `one` and `both` do the solving, in this process or across ranks.
    pub(super) fn answers(
        &self,
        one: impl FnOnce(Start) -> Result<Report>,
        both: impl FnOnce() -> Result<Answers<Report>>,
    ) -> Result<Vec<Answer>> {
        let reports = match (self.start, self.part()) {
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
        self.view.map_or(Ok(()), |view| check_view(&self.common, view == BeamView::Time))
    }

    fn listing_flag(&self) -> Option<&'static str> {
        self.all_starts.then_some("--all-starts")
    }

    fn is_custom(&self) -> bool {
        self.start.is_some()
    }

    fn has_chosen_engine(&self) -> bool {
        self.engine != gridsolve::beam::Engine::Auto
    }

    fn check_memory(&self, size: Size) -> Result<()> {
        let counts_every_start = self.all_starts || (self.start.is_none() && self.part() != Some(1));
        if counts_every_start { gridsolve::beam::check_memory(size.width, size.height) } else { Ok(()) }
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
        let draw = match self.view {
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

/// The start that `--show` and the pictures draw.
fn drawn_start(answer: Option<&Answer>) -> Start {
    answer.and_then(|answer| answer.report.beam()).map_or(Start::PART1, |report| report.start)
}

/// Every start's count, as CSV.
pub(super) fn list_starts(mut reports: impl Iterator<Item = Report> + 'static) -> Solution<'static> {
    let listing: Listing = Box::new(move |out| {
        writeln!(out, "row,col,heading,energized")?;
        reports.try_for_each(|Report { start, energized, .. }| {
            writeln!(out, "{},{},{},{energized}", start.row, start.col, start.heading)
        })
    });
    Solution { listing: Some(listing), ..Solution::default() }
}
