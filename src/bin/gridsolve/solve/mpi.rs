//! `beam` and `seats` under `--mpi`. Every rank runs the same steps, and only the first prints.

use std::path::Path;

use anyhow::Result;
use gridsolve::Loader;
use gridsolve::cluster::Cluster;

use super::{Batch, Failure, Input, PuzzleCommand, RunInfo, Solution, beam, seats};
use crate::args::{BeamArgs, SeatsArgs, Size};
use crate::phases::Timings;
use crate::system::{console, failure, pool};

type Solved = gridsolve::Result<(RunInfo, Solution<'static>)>;

/// A subcommand whose work the ranks can share.
pub trait ClusterCommand: PuzzleCommand {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved;
}

/// Returns the exit code.
pub fn run(command: &impl ClusterCommand) -> Result<u8> {
    let cluster = join()?;
    // The launcher ends the job when a rank exits with a failure, so the message must be out before any rank leaves.
    Ok(run_on(command, &cluster).unwrap_or_else(|error| failure::report(&error)))
}

/// Joins the job if arguments that could not be parsed hold `--mpi`, so that only one rank says what is wrong.
pub fn join_to_print_usage() -> Option<Cluster> {
    let named = std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--mpi");
    named.then(join)?.ok()
}

fn join() -> Result<Cluster> {
    let cluster = Cluster::join()?;
    if cluster.rank() > 0 {
        console::mute();
    }
    Ok(cluster)
}

fn run_on<C: ClusterCommand>(command: &C, cluster: &Cluster) -> Result<u8> {
    let args = command.common();
    super::check(command)?;
    if args.files.is_empty() || args.files.iter().any(|path| path == "-") {
        return Err(failure::usage("--mpi cannot read standard input; name a file that every rank can open"));
    }
    let threads = agree(cluster, pool::start(args.threads))?;
    let loader = super::loader(C::PUZZLE, args);

    let mut batch = Batch::new(args, C::PUZZLE, threads);
    for path in &args.files {
        let input = Input::File(path);
        let outcome = match command.solve_on(cluster, &loader, path) {
            Ok((info, solution)) => batch.print(&input, &info, solution).map_err(Failure::Output),
            Err(error) => Err(Failure::Input(error)),
        };
        if let Err(error) = agree(cluster, batch.record(&input, outcome)) {
            return Ok(batch.abandon(&error));
        }
    }
    Ok(batch.exit_code())
}

/// Fails on every rank if `result` has on any.
fn agree<T>(cluster: &Cluster, result: Result<T>) -> Result<T> {
    let own = result.as_ref().map(drop).map_err(|error| std::io::Error::other(failure::describe(error)).into());
    let all = cluster.agree(own);
    let value = result?;
    all?;
    Ok(value)
}

impl ClusterCommand for BeamArgs {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved {
        let mut timings = Timings::default();
        let grid = timings.read(|| cluster.open(loader, path))?;
        let solver = self.solver(&grid);
        let solution = timings.solve(|| {
            if self.all_starts {
                return cluster.all_starts(&solver).map(beam::list_starts);
            }
            let answers = self.answers(|start| cluster.agree(solver.start(start)), || cluster.solve_beam(&solver))?;
            Ok(Solution { answers, listing: None })
        })?;
        Ok((RunInfo::new(&grid, timings), solution))
    }
}

impl ClusterCommand for SeatsArgs {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved {
        let mut timings = Timings::default();
        let band = timings.read(|| cluster.open_band(loader, path))?;
        let runs = self.runs();
        let solution = timings.solve(|| {
            if self.history {
                return band.history(runs[0].1).map(|(_, history)| seats::list_history(history));
            }
            let answers = runs.iter().map(|&(part, run)| Ok(self.answer(part, band.run(run)?)));
            Ok(Solution { answers: answers.collect::<gridsolve::Result<_>>()?, listing: None })
        })?;
        let sent = cluster.take_traffic();
        let ranks = console::counted(cluster.ranks() as u64, "rank");
        let traffic = format!(
            "{ranks} sent {} messages of {} bytes in {} generations",
            sent.messages, sent.bytes, sent.generations
        );
        let size = Size { width: band.width(), height: band.height() };
        Ok((RunInfo { size, warnings: Vec::new(), timings, draw: None, traffic: Some(traffic) }, solution))
    }
}
