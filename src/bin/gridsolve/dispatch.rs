//! From the command line to its subcommand.

use anyhow::{Context, Result};
use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::args::{Cli, Command, listing};
use crate::system::console;
use crate::{bench, generate, manual, report, solve};

/// Returns the exit code.
pub fn run() -> Result<u8> {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => return print_usage(&escape_arguments(listing::narrowed_usage().unwrap_or(error))),
    };
    match command {
        #[cfg(feature = "mpi")]
        Command::Beam(args) if args.common.mpi => return solve::mpi::run(&args),
        #[cfg(feature = "mpi")]
        Command::Seats(args) if args.common.mpi => return solve::mpi::run(&args),
        Command::Beam(args) => return solve::run(&args),
        Command::Seats(args) => return solve::run(&args),
        Command::Generate(args) => generate::run(&args)?,
        Command::Bench(args) => bench::run(&args)?,
        Command::Report(args) => report::run(&args)?,
        Command::Completions { shell } => manual::print_completions(shell)?,
        Command::Man => manual::print_page()?,
    }
    Ok(0)
}

/// clap quotes a wrong argument as it is, and a glob can make one from a file name that holds terminal escapes.
fn escape_arguments(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand] {
        let Some(ContextValue::String(argument)) = error.get(kind) else { continue };
        let escaped = console::printable(argument);
        if escaped != *argument {
            error.insert(kind, ContextValue::String(escaped));
            // The tip quotes it again, among clap's own escapes for color.
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

/// Prints the help that was asked for, or what is wrong with the arguments. Returns the exit code.
fn print_usage(error: &clap::Error) -> Result<u8> {
    #[cfg(feature = "mpi")]
    let _cluster = solve::mpi::join_to_print_usage();
    #[cfg(not(feature = "mpi"))]
    if error.get(ContextKind::InvalidArg).is_some_and(|arg| arg.to_string() == "--mpi") {
        let remedy = "install an MPI library and libclang, and run `cargo install --path . --features mpi`";
        return Err(crate::system::failure::usage(format!("--mpi needs a build with the `mpi` feature; {remedy}")));
    }
    if !console::is_muted() {
        let printed = error.print();
        // With no standard error, there is nowhere to complain.
        if !error.use_stderr() {
            printed.context("cannot write to standard output")?;
        }
    }
    Ok(error.exit_code() as u8)
}
