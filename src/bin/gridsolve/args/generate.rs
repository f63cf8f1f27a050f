//! The options of `generate`.

use std::path::PathBuf;

use clap::Args;
use gridsolve::Puzzle;

use super::recipe::RecipeArgs;
use super::values::{Size, one_of};

#[derive(Args)]
#[command(mut_arg("pattern", |arg| arg.help("The kind of grid")))]
#[command(mut_arg("seed", |arg| arg.help("The seed of the random tiles")))]
#[command(mut_arg("density", |arg| arg.help("The share of cells that are not `.` [default: 0.1 for beam, 0.84 for seats]")))]
pub struct GenerateArgs {
    /// The puzzle to make a grid for
    #[arg(value_parser = one_of(Puzzle::ALL, Puzzle::name))]
    pub puzzle: Puzzle,
    /// N for a square, or WIDTHxHEIGHT
    #[arg(long)]
    pub size: Size,
    #[command(flatten)]
    pub recipe: RecipeArgs,
    /// Write to this file instead of standard output; compressed if it ends in .gz or .zst
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The number of threads; 0 takes RAYON_NUM_THREADS, or else every core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    pub threads: usize,
}
