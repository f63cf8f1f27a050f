//! The options of `bench` and `report`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, ValueEnum, value_parser};
use gridsolve::{Puzzle, Simd, beam, seats};

use super::recipe::RecipeArgs;
use super::values::{Size, Values, one_of};
use crate::system::cpus::CpuList;

#[derive(Args)]
pub struct BenchArgs {
    /// The puzzle to solve
    #[arg(value_parser = one_of(Puzzle::ALL, Puzzle::name))]
    pub puzzle: Puzzle,
    /// The grid to solve; with none, one is generated
    #[arg(conflicts_with_all = ["size", "weak", "RecipeArgs"])]
    pub file: Option<PathBuf>,
    /// The sizes to generate, each N, WIDTHxHEIGHT or FROM..TO:STEP [default: one that suits each engine]
    #[arg(long, value_name = "SIZE,...")]
    pub size: Vec<Values<Size>>,
    /// The thread counts; 1 is always added [default: powers of two up to the cores, and the cores]
    #[arg(short = 'j', long, value_name = "N,...", value_delimiter = ',')]
    pub threads: Vec<usize>,
    /// Run worker i on the ith of these CPUs, such as 0,2,4-7
    #[arg(long, value_name = "LIST")]
    pub cpus: Option<CpuList>,
    /// The engines [default: trace,graph or csr,bits]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = engines(None))]
    pub engine: Vec<String>,
    /// Solve one part only
    #[arg(long, value_name = "1|2", value_parser = value_parser!(u8).range(1..=2))]
    pub part: Option<u8>,
    /// Grow the grid with the threads, so that each has about the same work
    #[arg(long)]
    pub weak: bool,
    /// Also time independent one-thread solves side by side, for the speedup that this machine can give
    #[arg(long)]
    pub ceiling: bool,
    /// The timed runs for each thread count [default: at least 5, and more until the intervals are narrow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub runs: Option<u32>,
    /// Stop adding runs when the whole command has taken this long; not with --runs
    #[arg(long, value_name = "SECONDS", default_value = "50", value_parser = parse_seconds, conflicts_with = "runs")]
    pub max_time: Duration,
    /// The untimed runs before the timed ones
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub warmup: u32,
    /// The SIMD levels; each is the highest that its series may use
    #[arg(long, value_name = "LEVEL,...", value_delimiter = ',', default_value = "auto")]
    #[arg(value_parser = one_of(Simd::ALL, Simd::name))]
    pub simd: Vec<Simd>,
    /// Print JSON with every sample, in place of the table
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub exports: ExportArgs,
    #[command(flatten)]
    pub recipe: RecipeArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// What `bench --json` printed; with several, each is compared with the first
    #[arg(value_name = "FILE.json", required = true)]
    pub files: Vec<PathBuf>,
    /// Print the comparison as JSON, in place of the tables
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub exports: ExportArgs,
}

// The outputs that `bench` and `report` can add to the table of speedups.
#[derive(Args)]
pub struct ExportArgs {
    /// Print a table of phases for each series
    #[arg(long)]
    pub phases: bool,
    /// Save every sample as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Save a plot
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// What the plot shows
    #[arg(long, value_name = "KIND", value_enum, default_value_t, requires = "plot")]
    pub plot_kind: PlotKind,
    /// The plot's title; '' leaves it out
    #[arg(long, value_name = "TEXT", requires = "plot")]
    pub title: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum PlotKind {
    /// Speedup against threads
    #[default]
    Speedup,
    /// Speedup divided by threads, against threads
    Efficiency,
    /// The time to solve against threads
    Time,
    /// The time to solve against the grid's size
    Size,
    /// The time of each phase against threads
    Phases,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, from 0 up")
}

/// Parses an engine's name, of either puzzle. The help and the completions list those of `puzzle`, or with `None` all.
pub(super) fn engines(puzzle: Option<Puzzle>) -> PossibleValuesParser {
    let value = |name, own| PossibleValue::new(name).hide(name != "auto" && puzzle.is_some_and(|puzzle| puzzle != own));
    let beam = beam::Engine::ALL.iter().map(|engine| value(engine.name(), Puzzle::Beam));
    let seats = seats::Engine::ALL.iter().filter(|&&engine| engine != seats::Engine::Auto);
    PossibleValuesParser::new(beam.chain(seats.map(|engine| value(engine.name(), Puzzle::Seats))))
}
