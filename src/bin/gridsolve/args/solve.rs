//! The options of `beam` and `seats`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum, value_parser};
use gridsolve::beam::{self, Start};
use gridsolve::{Puzzle, Region, Simd, seats};

use super::recipe::{RECIPE_HEADING, RecipeArgs, narrow_recipe};
use super::values::{Size, Values, one_of};
use crate::system::cpus::CpuList;

// The options that both puzzles take.
#[derive(Args)]
#[command(group(ArgGroup::new("format").args(["json", "quiet", "show"])))]
#[command(group(ArgGroup::new("drawing").args(["show", "image", "animate"]).multiple(true)))]
#[command(mut_group("RecipeArgs", |recipe| recipe.requires("size")))]
pub struct SolveArgs {
    /// The grids to solve; `-` or none reads standard input
    #[arg(value_name = "FILE", conflicts_with_all = ["size", "RecipeArgs"])]
    pub files: Vec<PathBuf>,
    /// Solve one part only
    #[arg(long, value_name = "1|2", value_parser = value_parser!(u8).range(1..=2))]
    pub part: Option<u8>,
    /// The number of threads; 0 takes RAYON_NUM_THREADS, or else every core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    pub threads: usize,
    /// Bind the threads to these CPUs in order, written as for `taskset -c`, such as 0,2,4-7
    #[arg(long, value_name = "LIST")]
    pub cpus: Option<CpuList>,
    /// Use no vector instructions above this level
    #[arg(long, value_name = "LEVEL", default_value_t, value_parser = one_of(Simd::ALL, Simd::name))]
    pub simd: Simd,
    /// Print one JSON object for each grid, one on a line
    #[arg(long)]
    pub json: bool,
    /// Print the answers alone, one on a line; with several grids, a line for each grid
    #[arg(short, long)]
    pub quiet: bool,
    /// Save a row for each grid; with `-`, print the rows in place of the results
    #[arg(long, value_name = "FILE", conflicts_with = "show")]
    pub csv: Option<PathBuf>,
    /// Print the time of each phase, and the peak memory, on standard error
    #[arg(long)]
    pub time: bool,
    /// Save what each thread did and when, to open at ui.perfetto.dev
    #[arg(long, value_name = "FILE.json")]
    pub timeline: Option<PathBuf>,
    /// Read files instead of mapping them into memory
    #[arg(long)]
    pub no_mmap: bool,
    /// Print the resulting grid, with the answer on standard error
    #[arg(long)]
    pub show: bool,
    /// Save a picture of the result
    #[arg(long, value_name = "FILE.png")]
    pub image: Option<PathBuf>,
    /// Save an animation of the run
    #[arg(long, value_name = "FILE.gif")]
    pub animate: Option<PathBuf>,
    /// Draw only this window, from its top left tile; SIZE is N or WIDTHxHEIGHT
    #[arg(long, value_name = "ROW,COL,SIZE", value_parser = parse_region, allow_hyphen_values = true, requires = "drawing")]
    pub region: Option<Region>,
    /// Share the work among the ranks of an MPI job
    #[cfg(feature = "mpi")]
    #[arg(long, conflicts_with_all = ["show", "image", "animate", "timeline", "cpus"])]
    pub mpi: bool,
    /// Solve generated grids in place of files: N for a square, WIDTHxHEIGHT, or a list such as 50,100..500:100
    #[arg(long, help_heading = RECIPE_HEADING)]
    pub size: Option<Values<Size>>,
    #[command(flatten)]
    pub recipe: RecipeArgs,
}

impl SolveArgs {
    /// How many grids the options name. With no file and no size, that is the one on standard input.
    pub fn grids(&self) -> u64 {
        match &self.size {
            Some(sizes) => sizes.len().saturating_mul(self.recipe.combinations()),
            None => self.files.len().max(1) as u64,
        }
    }
}

#[derive(Args)]
#[command(mut_args(|arg| narrow_recipe(arg, Puzzle::Beam)))]
pub struct BeamArgs {
    #[command(flatten)]
    pub common: SolveArgs,
    /// The method for part 2: trace follows each start, and graph shares work among them
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(beam::Engine::ALL, beam::Engine::name))]
    pub engine: beam::Engine,
    /// Solve one start on any tile, in place of the two parts, such as 0,3,south
    #[arg(long, value_name = "ROW,COL,HEADING", conflicts_with_all = ["part", "all_starts"])]
    pub start: Option<Start>,
    /// Print the count of every edge start, as CSV
    #[arg(long, conflicts_with_all = ["part", "format", "csv"])]
    pub all_starts: bool,
    /// What --show and --image draw [default: energized]
    #[arg(long, value_enum)]
    pub view: Option<BeamView>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum BeamView {
    /// The tiles that are lit: as text, `#` for those and `.` for the others
    Energized,
    /// The mirrors, splitters and beams: as text, an arrow for one beam or the count for several
    Path,
    /// A color for when the light arrives, in an image
    Time,
}

#[derive(Args)]
#[command(mut_args(|arg| narrow_recipe(arg, Puzzle::Seats)))]
pub struct SeatsArgs {
    #[command(flatten)]
    pub common: SolveArgs,
    /// The method: csr keeps a table of neighbors, and bits computes on packed rows
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(seats::Engine::ALL, seats::Engine::name))]
    pub engine: seats::Engine,
    /// Run this rule, in place of the two parts: a seat's neighbors are those beside it, or the first in sight
    #[arg(long, value_parser = one_of(seats::Rule::ALL, seats::Rule::name), conflicts_with = "part")]
    pub rule: Option<seats::Rule>,
    /// How many occupied neighbors empty a seat, from 1 to 9 [default: 4 for adjacent, 5 for sight]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=9), requires = "rule", conflicts_with = "part")]
    pub tolerance: Option<u8>,
    /// Report generation N instead of the last
    #[arg(long, value_name = "N")]
    pub generations: Option<u64>,
    /// Print the occupied seats of every generation, as CSV
    #[arg(long, conflicts_with_all = ["format", "csv"])]
    pub history: bool,
    /// What --image draws [default: occupied]
    #[arg(long, value_enum)]
    pub view: Option<SeatsView>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SeatsView {
    /// The seats that are occupied, empty or still flipping
    Occupied,
    /// A color for the generation from which each seat is final, in an image
    Time,
}

fn parse_region(text: &str) -> Result<Region, String> {
    let [row, col, size] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err("expected ROW,COL,SIZE, such as 100,200,80x40".into());
    };
    let Size { width, height } = size.parse().map_err(|cause| format!("{size:?} is no size; {cause}"))?;
    Ok(Region { row: parse_index(row)?, col: parse_index(col)?, width, height })
}

fn parse_index(text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| format!("{text:?} is no row or column; they count from 0"))
}
