//! The subcommand `seats`.

use std::io::Write;

use gridsolve::seats::{Outcome, Report, Run, Snapshot, Solver};
use gridsolve::{Grid, Progress, Puzzle, Region, Result};

use super::answer::{self, Answer, Part};
use super::command::{Listing, PuzzleCommand, Solution, Subject, check_view};
use crate::args::{SeatsArgs, SeatsView, Size, SolveArgs};
use crate::picture::{self, Animation, Picture, text};

impl SeatsArgs {
    /// The runs that the options ask for. Grids, histories and pictures are about the first.
    pub(super) fn runs(&self) -> Vec<(Part, Run)> {
        let runs = match (self.rule.map(Run::new), self.common.part) {
            (Some(run), _) => vec![(Part::Custom, self.tolerance.map_or(run, |tolerance| run.tolerance(tolerance)))],
            (None, Some(1)) => vec![(Part::One, Run::PART1)],
            (None, Some(_)) => vec![(Part::Two, Run::PART2)],
            (None, None) => vec![(Part::One, Run::PART1), (Part::Two, Run::PART2)],
        };
        runs.into_iter().map(|(part, run)| (part, self.generations.map_or(run, |at| run.generation(at)))).collect()
    }

    pub(super) fn answer(&self, part: Part, report: Report) -> Answer {
        let report =
            if self.generations.is_some() { answer::Report::SeatsAt(report) } else { answer::Report::Seats(report) };
        Answer { part, report }
    }

    /// The report of `run`, and the seats of `region` in the generation that it names.
    fn last_window(&self, solver: &Solver, run: Run, region: Region) -> Result<(Report, Snapshot)> {
        let mut simulation = solver.begin(run)?;
        let report = if self.generations.is_some() { simulation.report() } else { simulation.finish()? };
        Ok((report, simulation.window(region)?))
    }

    fn solver<'a>(&self, grid: &'a Grid) -> Solver<'a> {
        Solver::new(grid).engine(self.engine).simd(self.common.simd)
    }
}

impl PuzzleCommand for SeatsArgs {
    const PUZZLE: Puzzle = Puzzle::Seats;
    const PROGRESS_UNIT: &str = "generations";

    fn common(&self) -> &SolveArgs {
        &self.common
    }

    fn check(&self) -> anyhow::Result<()> {
        #[cfg(feature = "mpi")]
        if self.common.mpi && self.engine == gridsolve::seats::Engine::Csr {
            return Err(crate::system::failure::usage("--engine csr cannot work across ranks; --mpi uses bits"));
        }
        self.view.map_or(Ok(()), |view| check_view(&self.common, view == SeatsView::Time))
    }

    fn listing_flag(&self) -> Option<&'static str> {
        self.history.then_some("--history")
    }

    fn is_custom(&self) -> bool {
        self.rule.is_some()
    }

    fn has_chosen_engine(&self) -> bool {
        self.engine != gridsolve::seats::Engine::Auto
    }

    fn check_memory(&self, size: Size) -> Result<()> {
        if self.engine == gridsolve::seats::Engine::Csr {
            Ok(())
        } else {
            gridsolve::seats::check_memory(size.width, size.height)
        }
    }

    fn solve<'a>(&self, grid: &'a Grid, region: Region, progress: &Progress) -> Result<Solution<'a>> {
        let (solver, runs) = (self.solver(grid).progress(progress), self.runs());
        let mut listing: Option<Listing> = None;
        let reports = match runs[..] {
            [(_, run), ..] if self.history => return solver.history(run).map(|(_, history)| list_history(history)),
            [(_, run), ..] if self.common.show => {
                let (report, window) = self.last_window(&solver, run, region)?;
                listing = Some(Box::new(move |out| text::seats(out, grid, region, &window)));
                vec![report]
            }
            [(_, run)] => vec![solver.run(run)?],
            _ => {
                let answers = self.generations.map_or_else(|| solver.solve(), |at| solver.solve_at(at))?;
                vec![answers.part1, answers.part2]
            }
        };
        let answers = runs.iter().zip(reports).map(|(&(part, _), report)| self.answer(part, report));
        Ok(Solution { answers: answers.collect(), listing })
    }

    fn image(&self, Subject { grid, region, .. }: Subject) -> Result<Picture> {
        let (solver, (_, run)) = (self.solver(grid), self.runs()[0]);
        match self.view {
            Some(SeatsView::Time) => picture::seats::time(grid, region, &solver, run),
            _ => Ok(picture::seats::occupied(grid, region, &self.last_window(&solver, run, region)?.1)),
        }
    }

    fn animation(&self, Subject { grid, region, answer }: Subject) -> Result<Animation> {
        let (solver, (_, run)) = (self.solver(grid), self.runs()[0]);
        let report = match answer.and_then(|answer| answer.report.seats()) {
            Some(&report) => report,
            None => solver.run(run)?,
        };
        let whole_run = Run::new(report.rule).tolerance(report.tolerance);
        let is_past_the_end = self.generations.is_some() && report.outcome != Outcome::Running;
        let length = if is_past_the_end { solver.run(whole_run)?.generation } else { report.generation };
        picture::seats::animation(grid, region, solver.begin(whole_run)?, length, report.generation)
    }
}

/// Every generation's count, as CSV.
pub(super) fn list_history(history: Vec<u64>) -> Solution<'static> {
    let listing: Listing = Box::new(move |out| {
        writeln!(out, "generation,occupied")?;
        history.iter().enumerate().try_for_each(|(generation, occupied)| writeln!(out, "{generation},{occupied}"))
    });
    Solution { listing: Some(listing), ..Solution::default() }
}
