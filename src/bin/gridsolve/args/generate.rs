//! The options of `generate`, and the recipe that the other subcommands share with it.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use gridsolve::generate::Pattern;
use gridsolve::{Grid, Puzzle};
use serde::{Deserialize, Serialize};

use super::one_of;

pub(super) const RECIPE_HEADING: &str = "Generated grid";

#[derive(Args)]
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

// What a generated grid is made of.
#[derive(Args)]
pub struct RecipeArgs {
    /// The seed of the random tiles
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = RECIPE_HEADING)]
    pub seed: u64,
    /// The share of cells that are not `.` [default: 0.1 for beam, 0.84 for seats]
    #[arg(long, value_name = "F", help_heading = RECIPE_HEADING)]
    pub density: Option<f64>,
    /// The kind of grid: from mirrors to fork for beam, from mixed on for seats
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Pattern::ALL, Pattern::name))]
    #[arg(help_heading = RECIPE_HEADING)]
    pub pattern: Pattern,
    /// Scatter these tiles, each occurrence equally likely, as in '//|'
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true, conflicts_with_all = ["pattern", "settling"])]
    #[arg(help_heading = RECIPE_HEADING)]
    pub tiles: Option<String>,
    /// Repeat the grid in this file across and down
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pattern", "tiles", "density", "settling"])]
    #[arg(help_heading = RECIPE_HEADING)]
    pub repeat: Option<PathBuf>,
    /// Turn the pattern's rows into columns
    #[arg(long, help_heading = RECIPE_HEADING)]
    pub transpose: bool,
    /// Make a seats grid that settles under both rules, as real inputs do
    #[arg(long, help_heading = RECIPE_HEADING)]
    pub settling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn of(grid: &Grid) -> Self {
        Self { width: grid.width(), height: grid.height() }
    }

    pub fn cells(self) -> f64 {
        self.width as f64 * self.height as f64
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let side =
            |text: &str| text.parse().ok().filter(|&side| side > 0).ok_or("expected N or WIDTHxHEIGHT, from 1 up");
        Ok(Self { width: side(width)?, height: side(height)? })
    }
}

impl Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{}x{}", self.width, self.height))
    }
}
