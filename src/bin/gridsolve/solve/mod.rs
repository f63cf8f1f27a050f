//! The subcommands `beam` and `seats`: for each input, read, solve, draw and print.

mod answer;
mod batch;
mod beam;
mod input;
mod json;
#[cfg(feature = "mpi")]
pub mod mpi;
mod seats;
mod show;

use std::io;
use std::time::{Duration, Instant};

use anyhow::Result;
use gridsolve::{Grid, Loader, Progress, Puzzle};

use crate::args::{Size, SolveArgs};
use crate::phases::Timings;
use crate::picture::{self, Film, Picture};
use crate::system::console::Out;
use crate::system::output::Output;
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

    fn solve<'a>(&self, grid: &'a Grid, progress: &Progress) -> gridsolve::Result<Solution<'a>>;

    /// The picture of the first of `answers`. With a `film`, the run that leads up to it goes there.
    fn draw(&self, grid: &Grid, answers: &[Answer], film: Option<&mut Film>) -> gridsolve::Result<Picture>;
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
    if args.mpi {
        let remedy = "install an MPI library and libclang, and run `cargo install --path . --features mpi`";
        return Err(failure::usage(format!("--mpi needs a build with the `mpi` feature; {remedy}")));
    }
    let threads = pool::start(args.threads)?;
    let inputs = Input::list(C::PUZZLE, args)?;
    let pictures = [(args.image.as_deref(), "png"), (args.animate.as_deref(), "gif")];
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
    let solution =
        progress::watch("solving", C::PROGRESS_UNIT, |progress| timings.solve(|| command.solve(&grid, progress)))?;
    let mut info = RunInfo::new(&grid, timings);

    let mut saved = Ok(());
    if image.is_some() || animation.is_some() {
        let began = Instant::now();
        let mut film = animation.is_some().then(Film::default);
        let picture = progress::watch("drawing", "", |_| command.draw(&grid, &solution.answers, film.as_mut()))?;
        saved = picture::save(&picture, image, film.zip(animation));
        info.draw = Some(began.elapsed());
    }
    // The answer is worth having even if its picture could not be saved.
    let printed = batch.print(input, &info, solution);
    Ok(saved.and(printed)?)
}
