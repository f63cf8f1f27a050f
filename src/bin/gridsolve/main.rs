//! The `gridsolve` command.

mod allocator;
mod args;
mod bench;
mod console;
mod failure;
mod output;
mod picture;
mod pool;
mod progress;
mod signals;
mod solve;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use args::{Cli, Command, GenerateArgs};
use output::Output;
use solve::Job;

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
        Command::Generate(args) => generate(&args)?,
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

fn generate(args: &GenerateArgs) -> Result<()> {
    pool::start(args.threads)?;
    let generator = args.recipe.generator(args.puzzle, args.size).settling(args.settling);
    let mut output = Output::create(args.output.as_deref().unwrap_or("-".as_ref()))?;
    let written = if args.output.is_none() && std::io::stdout().is_terminal() {
        generator.write_to(&mut output)
    } else {
        progress::watch("generating", "rows", |progress| generator.progress(progress).write_to(&mut output))
    };
    match written {
        Err(error) if error.io_kind().is_some() => Err(error).context(output.failure()),
        other => Ok(other?),
    }
    .and_then(|()| output.finish())
}
