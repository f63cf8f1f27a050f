//! A seeded search for the beam grids that cost most to solve, among the families of `tests/common/families.rs`.
//!
//!     cargo bench --bench beam_search -- --seed 1 --larger 6000,12000,24000
//!
//! Each grid is timed from its packed form to every start's count, or to both parts. Times are in *floods*, scaled by
//! area: a flood is what a plain solver takes for one start that lights most of a random 4000×4000 grid.

#[path = "../tests/common/families.rs"]
mod families;

use std::hint::black_box;
use std::time::Instant;

use clap::Parser;
use families::{FAMILIES, Family, Scale};
use fastrand::Rng;
use gridsolve::beam::{Solver, Start};
use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle};

/// The grids of each kind that are timed again, so that a slow spell of the machine does not pass for a hard grid.
const RETIMED: usize = 4;

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The side of a square with as many cells as each grid
    #[arg(long, default_value_t = 2000)]
    side: usize,
    /// The grids of each kind
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    grids: u64,
    /// Only these kinds, such as rooms,mazes,thin-motifs
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<String>,
    /// Also time the worst grid of each kind at these sides
    #[arg(long, value_delimiter = ',')]
    larger: Vec<usize>,
    /// Time the two parts in place of every start
    #[arg(long)]
    parts: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// A family, on squares or on strips 3 to 64 cells wide.
struct Kind {
    name: &'static str,
    family: Family,
    is_thin: bool,
}

fn main() {
    let options = Options::parse();
    if !options.bench {
        return;
    }
    let flood = flood_seconds();
    println!("a flood is {:.1} ms; {} threads", flood * 1e3, rayon::current_num_threads());
    let squares = FAMILIES.map(|(name, family)| Kind { name, family, is_thin: false });
    let strips = [("thin-motifs", families::small_motif as Family), ("thin-mixes", families::mix)];
    let kinds = squares.into_iter().chain(strips.map(|(name, family)| Kind { name, family, is_thin: true }));

    for kind in kinds.filter(|kind| options.kinds.is_empty() || options.kinds.iter().any(|name| name == kind.name)) {
        let floods = |seed: u64, side: usize, runs: usize| {
            let (name, grid) = kind.grid(seed, side);
            let seconds = fastest(runs, || solve(&grid, options.parts));
            (seconds / flood * (4000.0 / side as f64).powi(2), name)
        };
        let mut random = Rng::with_seed(options.seed);
        let seeds = (0..options.grids).map(|_| random.u64(..));
        let mut timed: Vec<_> = seeds.map(|seed| (floods(seed, options.side, 1).0, seed)).collect();
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let median = timed[timed.len() / 2].0;
        let retimed = timed.iter().take(RETIMED).map(|&(_, seed)| (floods(seed, options.side, 2), seed));
        let ((worst, name), seed) = retimed.max_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap();
        print!("{:13} median {median:5.2}, worst {worst:5.2}", kind.name);
        for &side in &options.larger {
            print!(", {:5.2} at {side}", floods(seed, side, 1).0);
        }
        println!(": {name}");
    }
}

impl Kind {
    /// A grid of `side`² cells, and its description.
    fn grid(&self, seed: u64, side: usize) -> (String, Grid) {
        let mut random = Rng::with_seed(seed);
        let design = (self.family)(&mut random, Scale { side, longest_period: usize::MAX });
        if !self.is_thin {
            return (design.name.clone(), design.grid(side, side));
        }
        let short = random.choice([3, 4, 5, 16, 49, 64]).unwrap();
        match random.bool() {
            true => (format!("{short} rows of {}", design.name), design.grid(side * side / short, short)),
            false => (format!("{short} columns of {}", design.name), design.grid(short, side * side / short)),
        }
    }
}

fn solve(grid: &Grid, parts: bool) {
    if parts {
        black_box(Solver::new(grid).solve().unwrap());
    } else {
        black_box(Solver::new(grid).all_starts().unwrap().map(|report| report.energized).max());
    }
}

fn fastest(runs: usize, work: impl Fn()) -> f64 {
    let seconds = |_| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64()
    };
    (0..runs).map(seconds).fold(f64::INFINITY, f64::min)
}

/// One plain flood: a byte of headings for each tile, and a stack for the second beam of each split.
fn flood_seconds() -> f64 {
    const SIDE: usize = 4000;
    let grid = Generator::new(Puzzle::Beam, SIDE, SIDE).grid().unwrap();
    let tiles: Vec<u8> = grid.to_string().bytes().filter(|&byte| byte != b'\n').collect();
    assert!(Solver::new(&grid).start(Start::PART1).unwrap().energized > (SIDE * SIDE / 2) as u64);
    fastest(7, || {
        let mut seen = vec![0u8; tiles.len()];
        let mut beams = vec![(0usize, 0usize, 0isize, 1isize)];
        while let Some((mut row, mut col, mut down, mut right)) = beams.pop() {
            while row < SIDE && col < SIDE {
                let (cell, heading) = (row * SIDE + col, 1 << ((3 * down + right + 3) / 2));
                if seen[cell] & heading != 0 {
                    break;
                }
                seen[cell] |= heading;
                match tiles[cell] {
                    b'/' => (down, right) = (-right, -down),
                    b'\\' => (down, right) = (right, down),
                    tile if tile == b'|' && down == 0 || tile == b'-' && right == 0 => {
                        (down, right) = (right, down);
                        beams.push((row.wrapping_add_signed(-down), col.wrapping_add_signed(-right), -down, -right));
                    }
                    _ => {}
                }
                (row, col) = (row.wrapping_add_signed(down), col.wrapping_add_signed(right));
            }
        }
        black_box(seen);
    })
}
