//! The `gridsolve` command.

mod args;
mod bench;
mod generate;
mod picture;
mod solve;
mod system;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use args::{Cli, Command};
use solve::Job;
use system::{allocator, console, failure, output, pool, progress, signals};

fn main() -> ExitCode {
    allocator::tune();
    signals::survive_file_limit();
    let job = Job::join();
    let outcome = match Cli::try_parse() {
        Ok(cli) => run(cli.command, &job),
        Err(error) if console::is_muted() => Ok(error.exit_code() as u8),
        Err(error) if error.use_stderr() => {
            // With no standard error, there is nowhere to complain.
            let _ = error.print();
            Ok(2)
        }
        Err(help) => help.print().map(|()| 0).context("cannot write to standard output"),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| failure::report(&error)))
}

/// Returns the exit code.
fn run(command: Command, job: &Job) -> Result<u8> {
    match command {
        Command::Beam(args) => return solve::run(&args, job),
        Command::Seats(args) => return solve::run(&args, job),
        Command::Generate(args) => generate::run(&args)?,
        Command::Bench(args) => bench::run(&args)?,
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "gridsolve", &mut script);
            console::print(|out| out.write_all(&script))?;
        }
    }
    Ok(0)
}
