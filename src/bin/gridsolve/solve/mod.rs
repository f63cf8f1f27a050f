//! The subcommands `beam` and `seats`: for each input, read, solve, draw and print.

mod answer;
mod batch;
mod beam;
mod input;
mod json;
#[cfg(feature = "mpi")]
pub mod mpi;
mod seats;

use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use gridsolve::{Grid, Loader, Progress, Puzzle, Region};

use crate::args::{Size, SolveArgs};
use crate::phases::Timings;
use crate::picture::{Animation, Picture};
use crate::system::console::{self, Out};
use crate::system::output::{Format, Output};
use crate::system::{failure, pool, progress};
use answer::Answer;
use batch::{Batch, Failure};
use input::Input;

/// What differs between the two subcommands.
pub trait PuzzleCommand {
    const PUZZLE: Puzzle;
    /// What the solver's progress counts.
    const PROGRESS_UNIT: &str;

    fn common(&self) -> &SolveArgs;

    /// Fails for wrong usage that the argument parser cannot see.
    fn check(&self) -> Result<()>;

    /// The flag that asks for CSV, if it is given.
    fn csv_flag(&self) -> Option<&'static str>;

    /// Solves the whole grid. `region` is the window of `--show`.
    fn solve<'a>(&self, grid: &'a Grid, region: Region, progress: &Progress) -> gridsolve::Result<Solution<'a>>;

    fn image(&self, subject: Subject) -> gridsolve::Result<Picture>;

    fn animation(&self, subject: Subject) -> gridsolve::Result<Animation>;
}

/// What a picture is of.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    grid: &'a Grid,
    region: Region,
    /// The first answer. There is none where CSV is printed.
    answer: Option<&'a Answer>,
}

/// Prints a grid, or CSV.
type Listing<'a> = Box<dyn FnOnce(&mut Out) -> io::Result<()> + 'a>;

pub struct Solution<'a> {
    answers: Vec<Answer>,
    /// What goes to standard output in place of the answers.
    listing: Option<Listing<'a>>,
}

/// What is printed about a run, beside its solution.
pub struct RunInfo {
    size: Size,
    warnings: Vec<String>,
    timings: Timings,
    draw: Option<Duration>,
    /// What the ranks sent each other, in words.
    traffic: Option<String>,
}

impl RunInfo {
    fn new(grid: &Grid, timings: Timings) -> Self {
        let warnings = grid.warnings().map(str::to_owned).collect();
        Self { size: Size::of(grid), warnings, timings, draw: None, traffic: None }
    }
}

/// Solves every input in this process. Returns the exit code.
pub fn run<C: PuzzleCommand>(command: &C) -> Result<u8> {
    let args = command.common();
    check(command)?;
    let threads = pool::start(args.threads)?;
    let inputs = Input::list(C::PUZZLE, args)?;
    let pictures = [(args.image.as_deref(), Format::Png), (args.animate.as_deref(), Format::Gif)];
    let mut pictures = Output::create_all(pictures, inputs[0].path().or(args.recipe.repeat.as_deref()))?;

    let mut batch = Batch::new(args, C::PUZZLE, threads);
    for input in &inputs {
        let outcome = solve_input(command, input, std::mem::take(&mut pictures), &batch);
        if let Err(error) = batch.record(input, outcome) {
            return Ok(batch.abandon(&error));
        }
    }
    Ok(batch.exit_code())
}

/// Fails for wrong usage that the argument parser cannot see.
fn check(command: &impl PuzzleCommand) -> Result<()> {
    command.check()?;
    let args = command.common();
    let drawings = [(args.show, "--show"), (args.image.is_some(), "--image"), (args.animate.is_some(), "--animate")];
    let drawing_flag = drawings.into_iter().find_map(|(given, flag)| given.then_some(flag));
    match (command.csv_flag().or(drawing_flag), args.files.len()) {
        (Some(flag), files @ 2..) => Err(failure::usage(format!("{flag} is for one file, but {files} are given"))),
        _ => Ok(()),
    }
}

/// Fails unless `--view` has something to govern: the text of `--show`, or without that, the image.
fn check_view(args: &SolveArgs, is_time: bool) -> Result<()> {
    if is_time && (args.show || args.image.is_none()) {
        return Err(failure::usage("--view time has no form as text, so it needs --image without --show"));
    }
    if !args.show && args.image.is_none() {
        return Err(failure::usage("--view chooses what is drawn, so it needs --show or --image"));
    }
    Ok(())
}

fn loader(puzzle: Puzzle, args: &SolveArgs) -> Loader {
    Loader::new(puzzle).mmap(!args.no_mmap).simd(args.simd)
}

fn solve_input<C: PuzzleCommand>(
    command: &C,
    input: &Input,
    [image, animation]: [Option<Output>; 2],
    batch: &Batch,
) -> Result<(), Failure> {
    let mut timings = Timings::default();
    let grid = input.load(&loader(C::PUZZLE, command.common()), &mut timings)?;
    let region = command.common().region.map_or(Ok(grid.region()), |region| region.cut_to(&grid))?;
    let solve = |progress: &Progress| timings.solve(|| command.solve(&grid, region, progress));
    let solution = progress::watch("solving", C::PROGRESS_UNIT, solve)?;
    let mut info = RunInfo::new(&grid, timings);

    let (began, draws) = (Instant::now(), image.is_some() || animation.is_some());
    let subject = Subject { grid: &grid, region, answer: solution.answers.first() };
    let mut saved = Ok(());
    if let Some(output) = image {
        let picture = progress::watch("drawing", "", |_| command.image(subject))?;
        saved = save_image(&picture, output, batch.args);
    }
    if let Some(output) = animation {
        let frames = progress::watch("animating", "", |_| command.animation(subject))?;
        saved = saved.and(frames.gif().and_then(|gif| output.save(&gif)));
    }
    info.draw = draws.then(|| began.elapsed());

    // The answer is worth having even if its picture could not be saved.
    let printed = batch.print(input, &info, solution);
    Ok(saved.and(printed)?)
}

fn save_image(picture: &Picture, output: Output, args: &SolveArgs) -> Result<()> {
    output.save(&picture.png()?)?;
    if let Some(legend) = picture.legend.as_ref().filter(|_| !args.quiet) {
        console::note(format_args!("image: {legend}"));
    }
    Ok(())
}
