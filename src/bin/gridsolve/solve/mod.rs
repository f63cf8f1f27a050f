//! The commands `beam` and `seats`: for each file, read, solve, draw and report.

mod beam;
#[cfg_attr(feature = "mpi", path = "job_mpi.rs")]
#[cfg_attr(not(feature = "mpi"), path = "job_alone.rs")]
mod job;
mod report;
mod seats;
mod show;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use gridsolve::{Grid, Loader, Progress, Puzzle};

use crate::args::{Size, SolveArgs};
use crate::console::{self, Out};
use crate::output::Output;
use crate::picture::{self, Film, Picture};
use crate::{failure, pool, progress};
pub use job::Job;
use report::{Finding, Label, Reporter};

/// What differs between the two commands.
pub trait Command: job::Shared {
    const PUZZLE: Puzzle;
    /// What its progress counts.
    const UNIT: &str;

    fn common(&self) -> &SolveArgs;

    /// Fails for wrong usage. Returns the flag of the command's own that is for one file, if it is given.
    fn check(&self) -> Result<Option<&'static str>>;

    fn solve<'a>(&self, grid: &'a Grid, progress: &Progress) -> gridsolve::Result<Solution<'a>>;

    /// The picture of the first of `findings`. With a `film`, the run that leads up to it goes there.
    fn draw(&self, grid: &Grid, findings: &[(Label, Finding)], film: Option<&mut Film>) -> gridsolve::Result<Picture>;
}

type Listing<'a> = Box<dyn FnOnce(&mut Out) -> io::Result<()> + 'a>;

pub struct Solution<'a> {
    findings: Vec<(Label, Finding)>,
    /// What goes to standard output in place of the findings: a grid, or CSV.
    listing: Option<Listing<'a>>,
}

/// A file, as far as it has got.
pub struct Sheet {
    size: Size,
    warnings: Vec<String>,
    read: Duration,
    solve: Duration,
    /// More for `--time` to say.
    remark: String,
}

impl Sheet {
    fn new(grid: &Grid, read: Duration, solve: Duration) -> Self {
        let size = Size { width: grid.width(), height: grid.height() };
        Self { size, warnings: grid.warnings().map(str::to_owned).collect(), read, solve, remark: String::new() }
    }
}

/// Returns the exit code.
pub fn run<C: Command>(command: &C, job: &Job) -> Result<u8> {
    let args = command.common();
    let files = files(command)?;
    let threads = job.start(args, || pool::start(args.threads))?;
    let reporter = Reporter { args, puzzle: C::PUZZLE, threads };
    let loader = Loader::new(C::PUZZLE).mmap(!args.no_mmap).simd(args.simd);
    let pictures = [(args.image.as_deref(), "png"), (args.animate.as_deref(), "gif")];
    let mut pictures = Output::create_all(pictures, Some(&files[0]))?;

    let mut code = 0;
    for path in &files {
        let outcome = if args.mpi {
            job.solve(command, &loader, path).map(|(sheet, solution)| reporter.success(path, &sheet, solution))
        } else {
            solve_here(command, &loader, path, std::mem::take(&mut pictures), &reporter)
        };
        let printed = outcome.unwrap_or_else(|error| {
            let printed = reporter.failure(path, &error);
            code = failure::report(&failure::in_file(error, path)).max(code);
            printed
        });
        if let Err(error) = job.agree(printed) {
            return Ok(failure::report(&error).max(code));
        }
    }
    Ok(code)
}

/// The files to solve, if the options suit them.
fn files<C: Command>(command: &C) -> Result<Vec<PathBuf>> {
    let args = command.common();
    let single = [
        (args.quiet, "--quiet"),
        (args.show, "--show"),
        (args.image.is_some(), "--image"),
        (args.animate.is_some(), "--animate"),
    ];
    let single = command.check()?.or(single.into_iter().find_map(|(given, flag)| given.then_some(flag)));
    match (&args.files[..], single) {
        ([], _) if io::stdin().is_terminal() && !args.mpi => Err(failure::usage(format!(
            "no grid given; name a FILE or pipe one in, as in `gridsolve {} input.txt`",
            C::PUZZLE
        ))),
        ([], _) => Ok(vec!["-".into()]),
        ([_, _, ..], Some(flag)) => {
            Err(failure::usage(format!("{flag} is for one file, but {} are given", args.files.len())))
        }
        (files, _) => Ok(files.to_vec()),
    }
}

/// The outer error is this file's own, and lets a batch go on. The inner is a failure to write.
fn solve_here<C: Command>(
    command: &C,
    loader: &Loader,
    path: &Path,
    [image, animation]: [Option<Output>; 2],
    reporter: &Reporter,
) -> gridsolve::Result<Result<()>> {
    let (grid, read) = timed(|| match path.to_str() {
        Some("-") => loader.read(io::stdin().lock()),
        _ => progress::watch("reading", "", |_| loader.open(path)),
    })?;
    let (solution, solve) = progress::watch("solving", C::UNIT, |progress| timed(|| command.solve(&grid, progress)))?;
    let mut sheet = Sheet::new(&grid, read, solve);
    let mut saved = Ok(());
    if image.is_some() || animation.is_some() {
        let mut film = animation.is_some().then(Film::default);
        let draw;
        (saved, draw) = timed(|| {
            progress::watch("drawing", "", |_| {
                let picture = command.draw(&grid, &solution.findings, film.as_mut())?;
                Ok(picture::save(&picture, image, film.zip(animation)))
            })
        })?;
        sheet.remark = format!(", draw {}", console::duration(draw));
    }
    // The answer is worth having even if its picture could not be saved.
    Ok(saved.and(reporter.success(path, &sheet, solution)))
}

fn timed<T>(work: impl FnOnce() -> gridsolve::Result<T>) -> gridsolve::Result<(T, Duration)> {
    let began = Instant::now();
    Ok((work()?, began.elapsed()))
}
