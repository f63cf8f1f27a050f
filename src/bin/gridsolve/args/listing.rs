//! Listing only what suits the puzzle, in the help and the completions.
//!
//! `generate` and `bench` take the puzzle as an argument, anywhere among their options. So their grammar covers both
//! puzzles, and is narrowed where it is shown.

use std::ffi::OsStr;

use clap::{Args, Command, CommandFactory};
use gridsolve::Puzzle;

use super::Cli;
use super::bench::{BenchArgs, engines};
use super::generate::GenerateArgs;
use super::recipe::patterns;

/// The grammar for a command line whose first two arguments are `subcommand` and `argument`.
pub fn for_parsing(subcommand: &OsStr, argument: &OsStr) -> Command {
    let mut root = Cli::command();
    let takes_puzzle = subcommand == "generate" || subcommand == "bench";
    let Some(&puzzle) = Puzzle::ALL.iter().find(|puzzle| takes_puzzle && argument == puzzle.name()) else {
        return root;
    };
    // The subcommands have no options until they are built.
    root.build();
    root.mut_subcommands(|command| if subcommand == command.get_name() { narrow(command, puzzle) } else { command })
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
        "pattern" => arg.value_parser(patterns(Some(puzzle))),
        "engine" => arg.value_parser(engines(Some(puzzle))),
        "settling" => arg.hide(puzzle != Puzzle::Seats),
        _ => arg,
    })
}
