//! `beam` and `seats` under `--mpi`. Every rank runs the same steps, and only the first prints.

use anyhow::Result;
use gridsolve::Loader;
use gridsolve::cluster::Cluster;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::command::{PuzzleCommand, RunInfo, Solution};
use super::input::Input;
use super::inputs::Inputs;
use super::printer::Printer;
use super::printout::Formatter;
use super::{beam, seats};
use crate::args::{BeamArgs, SeatsArgs, Size};
use crate::phases::Timings;
use crate::system::output::{Format, Output};
use crate::system::{console, failure, pool};

type Solved = gridsolve::Result<(RunInfo, Solution<'static>)>;

/// A subcommand whose work the ranks can share.
pub trait ClusterCommand: PuzzleCommand {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, input: &Input) -> Solved;
}

/// Returns the exit code.
pub fn run(command: &impl ClusterCommand) -> Result<u8> {
    let cluster = join()?;
    // The launcher ends the job when a rank exits with a failure, so the message must be out before any rank leaves.
    Ok(run_on(command, &cluster).unwrap_or_else(|error| failure::report(&error)))
}

/// After a usage error, joins the MPI job if `--mpi` was given, so that only the first rank prints the error.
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
    command.check()?;
    let names_no_grid = args.files.is_empty() && args.size.is_none();
    if names_no_grid || args.files.iter().chain(&args.recipe.repeat).any(|path| path == "-") {
        return Err(failure::usage("--mpi cannot read standard input; name a file that every rank can open"));
    }
    let threads = agree(cluster, pool::start(args.threads))?;
    warn_if_bound(cluster, threads);
    let inputs = agree(cluster, Inputs::new(command))?;
    let csv_path = args.csv.as_deref().filter(|_| cluster.rank() == 0);
    let [csv] = agree(cluster, Output::create_all([(csv_path, Format::Csv)], inputs.paths()))?;
    let formatter = Formatter::new(command, &inputs, threads, csv.as_ref());
    let mut printer = agree(cluster, Printer::new(&formatter, csv))?;

    let printed = (0..inputs.len()).try_for_each(|index| {
        let input = inputs.get(index);
        let printed = match command.solve_on(cluster, &command.loader(), &input) {
            Ok((info, solution)) => printer.print_listed(formatter.solved(&input, &info, &solution), solution.listing),
            Err(error) => printer.print(formatter.failed(&input, error)),
        };
        agree(cluster, printed)
    });
    Ok(printer.finish(printed))
}

/// Warns, once for the whole job, if the launcher has bound a rank to fewer cores than it has threads.
fn warn_if_bound(cluster: &Cluster, threads: usize) {
    let cores = pool::cores();
    let machine_cores = || {
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()))
            .map_or(0, |system| system.cpus().len())
    };
    let own = if cores < threads && cores < machine_cores() {
        let cores = console::counted(cores as u64, "core");
        Err(std::io::Error::other(format!("{threads} threads are bound to {cores}")).into())
    } else {
        Ok(())
    };
    if let Err(binding) = cluster.agree(own) {
        let remedy = "pass `--bind-to none` to mpirun, or ask for fewer with --threads";
        console::note(format_args!("gridsolve: warning: {binding}; {remedy}"));
    }
}

/// Fails on every rank if `result` is an error on any.
fn agree<T>(cluster: &Cluster, result: Result<T>) -> Result<T> {
    let own = result.as_ref().map(drop).map_err(|error| std::io::Error::other(failure::describe(error)).into());
    let all = cluster.agree(own);
    let value = result?;
    all?;
    Ok(value)
}

impl ClusterCommand for BeamArgs {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, input: &Input) -> Solved {
        let mut timings = Timings::default();
        let band = timings.read(|| match input {
            Input::File(path) => cluster.open_beam(loader, path),
            Input::Generated(recipe, size) => cluster.generate_beam(recipe.generator(*size)),
            Input::Stdin => unreachable!("standard input has been refused"),
        })?;
        let band = band.engine(self.engine).simd(self.common.simd);
        let solution = timings.solve(|| {
            if self.all_starts {
                return band.all_starts().map(beam::list_starts);
            }
            Ok(Solution { answers: self.answers(|start| band.start(start), || band.solve())?, ..Solution::default() })
        })?;
        let size = Size { width: band.width(), height: band.height() };
        let warnings = band.warnings().map(str::to_owned).collect();
        Ok((
            RunInfo { size, seats: None, warnings, timings, draw: None, traffic: Some(describe_traffic(cluster)) },
            solution,
        ))
    }
}

impl ClusterCommand for SeatsArgs {
    fn solve_on(&self, cluster: &Cluster, loader: &Loader, input: &Input) -> Solved {
        let mut timings = Timings::default();
        let band = timings.read(|| match input {
            Input::File(path) => cluster.open_seats(loader, path),
            Input::Generated(recipe, size) => cluster.generate_seats(recipe.generator(*size)),
            Input::Stdin => unreachable!("standard input has been refused"),
        })?;
        let (band, runs) = (band.simd(self.common.simd), self.runs());
        let solution = timings.solve(|| {
            if self.history {
                return band.history(runs[0].1).map(|(_, history)| seats::list_history(history));
            }
            let answers = runs.iter().map(|&(part, run)| Ok(self.answer(part, band.run(run)?)));
            Ok(Solution { answers: answers.collect::<gridsolve::Result<_>>()?, listing: None })
        })?;
        let size = Size { width: band.width(), height: band.height() };
        let warnings = band.warnings().map(str::to_owned).collect();
        let seats = self.reports_seats().then(|| band.count());
        let traffic = Some(describe_traffic(cluster));
        Ok((RunInfo { size, seats, warnings, timings, draw: None, traffic }, solution))
    }
}

/// What the ranks have sent each other since the last call. It is collective.
fn describe_traffic(cluster: &Cluster) -> String {
    let sent = cluster.take_traffic();
    let ranks = console::counted(cluster.ranks() as u64, "rank");
    let generations = if sent.generations > 0 { format!("{} generations, ", sent.generations) } else { String::new() };
    let waits =
        format!("{} and {}", console::counted(sent.exchanges, "exchange"), console::counted(sent.barriers, "barrier"));
    format!("{ranks} sent {} messages of {} bytes in {generations}{waits}", sent.messages, sent.bytes)
}
