//! What the two subcommands have in common, and what each must supply.

use std::io;
use std::time::Duration;

use anyhow::Result;
use gridsolve::{Grid, Loader, Progress, Puzzle, Region};

use super::answer::{Answer, Part, Report};
use super::input::Input;
use crate::args::{Size, SolveArgs};
use crate::phases::Timings;
use crate::picture::{Animation, Picture};
use crate::system::console::Out;
use crate::system::{failure, progress};

pub trait PuzzleCommand: Sync {
    const PUZZLE: Puzzle;
    /// What the solver's progress counts.
    const PROGRESS_UNIT: &str;

    fn common(&self) -> &SolveArgs;

    /// Fails for wrong usage that the argument parser cannot see.
    fn check(&self) -> Result<()>;

    /// The puzzle's own flag that prints a listing in place of the answers, if it is given.
    fn listing_flag(&self) -> Option<&'static str>;

    /// Whether one run of the user's choice takes the place of the two parts.
    fn is_custom(&self) -> bool;

    /// Whether `--engine` names one, which may be far slower than `auto`.
    fn has_chosen_engine(&self) -> bool;

    /// Fails if what the options ask for could not fit in memory for any grid of this size.
    fn check_memory(&self, size: Size) -> gridsolve::Result<()>;

    /// Solves the whole grid. `region` is the window of `--show`.
    fn solve<'a>(&self, grid: &'a Grid, region: Region, progress: &Progress) -> gridsolve::Result<Solution<'a>>;

    fn image(&self, subject: Subject) -> gridsolve::Result<Picture>;

    fn animation(&self, subject: Subject) -> gridsolve::Result<Animation>;

    /// Whether an output needs the number of seats, which costs a pass over the grid.
    fn reports_seats(&self) -> bool {
        Self::PUZZLE == Puzzle::Seats && (self.common().json || self.common().csv.is_some())
    }

    fn loader(&self) -> Loader<'static> {
        Loader::new(Self::PUZZLE).mmap(!self.common().no_mmap).simd(self.common().simd)
    }

    fn load(&self, input: &Input, loader: &Loader, timings: &mut Timings) -> gridsolve::Result<Grid> {
        if let Input::Generated(recipe, size) = input {
            recipe.generator(*size).check()?;
            self.check_memory(*size)?;
        }
        input.load(loader, timings)
    }

    /// [`solve`](Self::solve), timed and under a progress bar.
    fn solve_timed<'a>(
        &self,
        grid: &'a Grid,
        region: Region,
        mut timings: Timings,
    ) -> gridsolve::Result<(RunInfo, Solution<'a>)> {
        let solve = |progress: &Progress| timings.solve(|| self.solve(grid, region, progress));
        let solution = progress::with_bar("solving", Self::PROGRESS_UNIT, solve)?;
        let warnings = grid.warnings().map(str::to_owned).collect();
        let seats = self.reports_seats().then(|| gridsolve::seats::count(grid));
        Ok((RunInfo { size: Size::of(grid), seats, warnings, timings, draw: None, traffic: None }, solution))
    }
}

/// What a picture is of.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub grid: &'a Grid,
    pub region: Region,
    /// The first answer. There is none with `--all-starts` and `--history`.
    pub answer: Option<&'a Answer>,
}

/// Prints a grid, or the rows of `--all-starts` or `--history`.
pub type Listing<'a> = Box<dyn FnOnce(&mut Out) -> io::Result<()> + 'a>;

#[derive(Default)]
pub struct Solution<'a> {
    pub answers: Vec<Answer>,
    /// What goes to standard output in place of the answers.
    pub listing: Option<Listing<'a>>,
}

impl Solution<'_> {
    pub fn report(&self, part: Part) -> Option<&Report> {
        self.answers.iter().find(|answer| answer.part == part).map(|answer| &answer.report)
    }
}

/// What is printed about a run, beside its solution.
pub struct RunInfo {
    pub size: Size,
    /// How many seats a seats grid has.
    pub seats: Option<u64>,
    pub warnings: Vec<String>,
    pub timings: Timings,
    pub draw: Option<Duration>,
    /// What the ranks sent each other, in words.
    pub traffic: Option<String>,
}

/// Fails unless an output is given that can show the `--view`.
pub fn check_view(args: &SolveArgs, is_time: bool) -> Result<()> {
    match (args.image.is_some(), args.show) {
        (false, _) if is_time => Err(failure::usage("--view time has no form as text, so it needs --image")),
        (false, false) => Err(failure::usage("--view chooses what is drawn, so it needs --show or --image")),
        _ => Ok(()),
    }
}
