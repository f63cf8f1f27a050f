//! Listing only what suits the puzzle, in the help and the completions.
//!
//! `generate` and `bench` take the puzzle as an argument, anywhere among their options. So their grammar covers both
//! puzzles, and is narrowed where it is shown.

use clap::{Args, Command, CommandFactory};
use gridsolve::Puzzle;

use super::Cli;
use super::bench::{BenchArgs, engines};
use super::generate::GenerateArgs;
use super::recipe::narrow_recipe;

/// The help or the usage error, if the command line begins with `generate` or `bench` and a puzzle.
pub fn narrowed_usage() -> Option<clap::Error> {
    let mut arguments = std::env::args_os().skip(1);
    let subcommand = arguments.next().filter(|name| name == "generate" || name == "bench")?;
    let puzzle = arguments.next()?.to_str()?.parse().ok()?;
    // The subcommands have no options until they are built.
    let mut root = Cli::command();
    root.build();
    root.mut_subcommands(|command| if subcommand == command.get_name() { narrow(command, puzzle) } else { command })
        .try_get_matches()
        .err()
}

/// The grammar as a shell completes it. There the puzzle is a further subcommand, and so has options of its own.
pub fn for_completing() -> Command {
    Cli::command().mut_subcommand("generate", by_puzzle::<GenerateArgs>).mut_subcommand("bench", by_puzzle::<BenchArgs>)
}

fn by_puzzle<A: Args>(command: Command) -> Command {
    let options = A::augment_args(Command::new("options"));
    let subcommands = Puzzle::ALL.iter().map(|&puzzle| {
        let args = options.get_arguments().filter(|arg| arg.get_id() != "puzzle").cloned();
        narrow(Command::new(puzzle.name()).args(args).groups(options.get_groups().cloned()), puzzle)
    });
    command.defer(|command| command).subcommands(subcommands).disable_help_subcommand(true)
}

fn narrow(command: Command, puzzle: Puzzle) -> Command {
    command.mut_args(|arg| match arg.get_id().as_str() {
        "engine" => arg.value_parser(engines(Some(puzzle))),
        _ => narrow_recipe(arg, puzzle),
    })
}
