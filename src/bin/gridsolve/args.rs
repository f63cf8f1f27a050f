//! The command line's grammar.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, value_parser};
use gridsolve::beam::{self, Start};
use gridsolve::generate::{Generator, Pattern};
use gridsolve::{Puzzle, Simd, seats};

/// Fast, exact solvers for two grid puzzles, at any size
#[derive(Parser)]
#[command(
    name = "gridsolve",
    version,
    max_term_width = 110,
    after_help = "Examples:
  gridsolve beam input.txt
  gridsolve seats input.txt --part 2 --quiet
  gridsolve generate beam --size 10000 | gridsolve beam --time
  gridsolve bench seats --size 2000 --plot scaling.svg

Exit codes: 0 solved, 1 bad input or an I/O failure, 2 wrong usage."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count the tiles that light energizes among mirrors and splitters (Advent of Code 2023, day 16)
    #[command(
        visible_alias = "day16",
        after_help = "Examples:
  gridsolve beam input.txt
  gridsolve beam input.txt --start 0,3,south --show --view path
  gridsolve beam input.txt --part 2 --image best.png"
    )]
    Beam(BeamArgs),
    /// Run the seating automaton until it stops changing (Advent of Code 2020, day 11)
    #[command(
        visible_alias = "day11",
        after_help = "Examples:
  gridsolve seats input.txt
  gridsolve seats input.txt --rule sight --tolerance 4 --history
  gridsolve seats input.txt --generations 3 --show"
    )]
    Seats(SeatsArgs),
    /// Write a seeded grid of any size
    #[command(after_help = "Examples:
  gridsolve generate beam --size 10000 -o big.txt
  gridsolve generate seats --size 2000x500 --seed 7 --settling")]
    Generate(GenerateArgs),
    /// Measure how solving scales with threads
    #[command(after_help = "Examples:
  gridsolve bench beam --size 800 --engine trace,graph --plot scaling.svg
  gridsolve bench seats input.txt --threads 1,2,4 --csv samples.csv")]
    Bench(BenchArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// Reads one of `all` by its name, and lets the help and the completions list them.
fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = gridsolve::Error> + Copy + Send + Sync,
{
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(|text| text.parse())
}

/// The options that both puzzles take.
#[derive(Args)]
#[command(group(ArgGroup::new("format").args(["json", "quiet", "show"])))]
pub struct SolveArgs {
    /// The grids to solve; `-` or none reads standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Solve one part only
    #[arg(long, value_name = "1|2", value_parser = value_parser!(u8).range(1..=2))]
    pub part: Option<u8>,
    /// The number of threads; 0 takes RAYON_NUM_THREADS, or else every core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    pub threads: usize,
    /// Cap the vector instructions used
    #[arg(long, value_name = "LEVEL", default_value_t, value_parser = one_of(Simd::ALL, Simd::name))]
    pub simd: Simd,
    /// Print one JSON object for each file, one on a line
    #[arg(long)]
    pub json: bool,
    /// Print the answers alone, one on a line
    #[arg(short, long)]
    pub quiet: bool,
    /// Print the time of each phase on standard error
    #[arg(long)]
    pub time: bool,
    /// Read the file instead of mapping it, which is safer if it may be cut short meanwhile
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
    /// Share the work among the ranks of an MPI job
    #[arg(long, conflicts_with_all = ["show", "image", "animate"])]
    pub mpi: bool,
}

#[derive(Args)]
pub struct BeamArgs {
    #[command(flatten)]
    pub common: SolveArgs,
    /// How the edge starts are counted
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(beam::Engine::ALL, beam::Engine::name))]
    pub engine: beam::Engine,
    /// One start on any tile, in place of the two parts, such as 0,3,south
    #[arg(long, value_name = "ROW,COL,HEADING", value_parser = start, conflicts_with_all = ["part", "all_starts"])]
    pub start: Option<Start>,
    /// Print the count of every edge start, as CSV
    #[arg(long, conflicts_with_all = ["part", "format"])]
    pub all_starts: bool,
    /// What --show draws [default: energized]
    #[arg(long, value_enum)]
    pub view: Option<View>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum View {
    /// `#` for an energized tile and `.` for a dark one
    Energized,
    /// The optics, and on an empty tile an arrow for one beam or the count for several
    Path,
}

fn start(text: &str) -> Result<Start, String> {
    let [row, col, heading] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
        return Err("expected ROW,COL,HEADING, such as 0,3,south".into());
    };
    let index = |text: &str| text.parse().map_err(|_| format!("{text:?} is no row or column; they count from 0"));
    let heading = heading.to_lowercase().parse().map_err(|error: gridsolve::Error| error.to_string())?;
    Ok(Start { row: index(row)?, col: index(col)?, heading })
}

#[derive(Args)]
pub struct SeatsArgs {
    #[command(flatten)]
    pub common: SolveArgs,
    /// How generations are computed
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(seats::Engine::ALL, seats::Engine::name))]
    pub engine: seats::Engine,
    /// One run under this rule, in place of the two parts
    #[arg(long, value_parser = one_of(seats::Rule::ALL, seats::Rule::name), conflicts_with = "part")]
    pub rule: Option<seats::Rule>,
    /// The occupied neighbors that empty a seat, 1 to 9, in place of the rule's 4 or 5
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=9), requires = "rule", conflicts_with = "part")]
    pub tolerance: Option<u8>,
    /// Report generation N instead of the last
    #[arg(long, value_name = "N")]
    pub generations: Option<u64>,
    /// Print the occupied seats of every generation, as CSV
    #[arg(long, conflicts_with = "format")]
    pub history: bool,
}

#[derive(Args)]
pub struct GenerateArgs {
    /// The puzzle to make a grid for
    #[arg(value_parser = one_of(Puzzle::ALL, Puzzle::name))]
    pub puzzle: Puzzle,
    /// N for a square, or WIDTHxHEIGHT
    #[arg(long)]
    pub size: Size,
    #[command(flatten)]
    pub recipe: Recipe,
    /// Make a seats grid that settles under both rules, as real inputs do
    #[arg(long)]
    pub settling: bool,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The number of threads; 0 takes RAYON_NUM_THREADS, or else every core
    #[arg(short = 'j', long, value_name = "N", default_value_t = 0)]
    pub threads: usize,
}

/// What a generated grid is made of.
#[derive(Args)]
pub struct Recipe {
    /// The seed of the random tiles
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The share of cells that are not `.` [default: 0.1 for beam, 0.84 for seats]
    #[arg(long, value_name = "F")]
    pub density: Option<f64>,
    /// The kind of grid: from mirrors to fork for beam, from mixed on for seats
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Pattern::ALL, Pattern::name))]
    pub pattern: Pattern,
    /// Turn the pattern's rows into columns
    #[arg(long)]
    pub transpose: bool,
}

impl Recipe {
    pub fn generator<'a>(&self, puzzle: Puzzle, Size { width, height }: Size) -> Generator<'a> {
        let generator =
            Generator::new(puzzle, width, height).seed(self.seed).pattern(self.pattern).transposed(self.transpose);
        self.density.map_or(generator, |density| generator.density(density))
    }
}

#[derive(Args)]
pub struct BenchArgs {
    /// The puzzle to solve
    #[arg(value_parser = one_of(Puzzle::ALL, Puzzle::name))]
    pub puzzle: Puzzle,
    /// The grid to solve; with none, one is generated
    #[arg(conflicts_with_all = ["size", "weak", "Recipe"])]
    pub file: Option<PathBuf>,
    /// The sizes to generate, each N or WIDTHxHEIGHT [default: one that suits each engine]
    #[arg(long, value_name = "SIZE,...", value_delimiter = ',')]
    pub size: Vec<Size>,
    /// The thread counts; 1 is always added [default: powers of two up to the cores, and the cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    pub threads: Vec<usize>,
    /// The engines [default: trace,graph or csr,bits]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = engine_names())]
    pub engine: Vec<String>,
    /// Solve one part only
    #[arg(long, value_name = "1|2", value_parser = value_parser!(u8).range(1..=2))]
    pub part: Option<u8>,
    /// Grow the grid with the threads, so that each has the same work
    #[arg(long)]
    pub weak: bool,
    /// The timed runs for each thread count
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,
    /// The untimed runs before them
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub warmup: u32,
    #[command(flatten)]
    pub recipe: Recipe,
    /// Cap the vector instructions used
    #[arg(long, value_name = "LEVEL", default_value_t, value_parser = one_of(Simd::ALL, Simd::name))]
    pub simd: Simd,
    /// Print JSON with every sample, in place of the table
    #[arg(long)]
    pub json: bool,
    /// Save every sample as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Save a plot of speedup against threads
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
}

/// The engines of both puzzles. Whether one suits the puzzle is checked later.
fn engine_names() -> PossibleValuesParser {
    let seats = seats::Engine::ALL.iter().filter(|&&engine| engine != seats::Engine::Auto).map(|engine| engine.name());
    PossibleValuesParser::new(beam::Engine::ALL.iter().map(|engine| engine.name()).chain(seats))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: usize,
    pub height: usize,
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
