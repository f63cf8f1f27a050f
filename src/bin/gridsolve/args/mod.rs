//! The command line's grammar.
//!
//! A struct of options has no doc comment, since clap would take it for the description of the subcommand.

mod bench;
mod generate;
pub mod listing;
mod recipe;
mod solve;
mod values;

use clap::{Parser, Subcommand};

pub use bench::{BenchArgs, ExportArgs, PlotKind, ReportArgs};
pub use generate::GenerateArgs;
pub use recipe::RecipeArgs;
pub use solve::{BeamArgs, BeamView, SeatsArgs, SeatsView, SolveArgs};
pub use values::{MOST_GRIDS, Size, Values};

/// Fast, exact solvers for two grid puzzles, at any size
#[derive(Parser)]
#[command(
    name = "gridsolve",
    version,
    max_term_width = 110,
    after_help = "Examples:
  gridsolve beam input.txt
  gridsolve seats input.txt --part 2 --quiet
  gridsolve beam --size 10000 --seed 1 --time
  gridsolve seats --size 100,300 --density 0.5..0.9:0.05 --seed 1..20 --csv runs.csv
  gridsolve bench seats --size 2000 --plot scaling.svg

Exit codes: 0 solved, 1 bad input or an I/O failure, 2 wrong usage."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

// Only the subcommand that is named has its options built, so the program starts sooner.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Count the tiles that light energizes among mirrors and splitters (Advent of Code 2023, day 16)
    #[command(
        visible_alias = "day16",
        after_help = "Examples:
  gridsolve beam input.txt
  gridsolve beam inputs/*.txt --csv -
  gridsolve beam input.txt --start 0,3,south --show --view path
  gridsolve beam --size 10000 --tiles '//|' --time
  gridsolve beam input.txt --part 2 --image best.png --view time"
    )]
    Beam(BeamArgs),
    /// Run the seating automaton until it stops changing (Advent of Code 2020, day 11)
    #[command(
        visible_alias = "day11",
        after_help = "Examples:
  gridsolve seats input.txt
  gridsolve seats --size 100,300 --density 0.5..0.9:0.05 --seed 1..20 --csv runs.csv
  gridsolve seats input.txt --rule sight --tolerance 4 --history
  gridsolve seats input.txt --generations 3 --show
  gridsolve seats --size 10000 --part 2 --image corner.png --region 0,0,200"
    )]
    Seats(SeatsArgs),
    /// Write a seeded grid of any size
    #[command(after_help = "Examples:
  gridsolve generate beam --size 10000 -o big.txt
  gridsolve generate beam --size 4000 --repeat motif.txt
  gridsolve generate seats --size 2000x500 --seed 7 --settling")]
    Generate(GenerateArgs),
    /// Measure how solving scales with threads
    #[command(after_help = "Examples:
  gridsolve bench beam --size 800 --engine trace,graph --plot scaling.svg
  gridsolve bench seats input.txt --threads 1,2,4 --csv samples.csv")]
    Bench(BenchArgs),
    /// Print, plot or compare saved results of bench
    #[command(after_help = "Examples:
  gridsolve bench seats --json > study.json
  gridsolve report study.json --plot phases.svg --plot-kind phases
  gridsolve report before.json after.json")]
    Report(ReportArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print a manual page, to read with `gridsolve man | man -l -`
    Man,
}
