//! A seeded search for the beam grids that cost most to solve: repeated motifs, uneven mixes of tiles, and thin strips.
//!
//!     cargo bench --bench beam_search -- --seed 1
//!
//! Each grid is timed from its text to every start's count. Times are in *floods*, scaled by area: a flood is what a
//! plain solver takes for one start that lights most of a random 4000×4000 grid.

use std::fmt;
use std::hint::black_box;
use std::time::Instant;

use clap::Parser;
use fastrand::Rng;
use gridsolve::beam::{Solver, Start};
use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle};

const TILES: [char; 5] = ['.', '/', '\\', '|', '-'];
/// The grids of each kind that are timed again, mutated and listed.
const WORST: usize = 10;

type NewRecipe = fn(&mut Rng) -> Recipe;

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The side of a square with as many cells as each grid
    #[arg(long, default_value_t = 2000)]
    side: usize,
    #[arg(long, default_value_t = 500)]
    motifs: usize,
    #[arg(long, default_value_t = 100)]
    mixes: usize,
    /// Motifs on strips 3 to 5 cells wide
    #[arg(long, default_value_t = 100)]
    strips: usize,
    /// Mixes on such strips
    #[arg(long, default_value_t = 20)]
    mixed_strips: usize,
    /// Changes to try on the worst grids of each kind
    #[arg(long, default_value_t = 0)]
    mutations: usize,
    /// Also time the worst grids at this side
    #[arg(long)]
    larger: Option<usize>,
    /// Time the two parts in place of every start
    #[arg(long)]
    parts: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone)]
struct Recipe {
    pattern: Pattern,
    shape: Shape,
}

#[derive(Clone)]
enum Pattern {
    Motif(Vec<Vec<char>>),
    /// A weight for each of [`TILES`].
    Mix([usize; 5]),
}

#[derive(Clone, Copy)]
enum Shape {
    Square,
    Rows(usize),
    Columns(usize),
}

fn main() {
    let options = Options::parse();
    if !options.bench {
        return;
    }
    let flood = flood_seconds();
    println!("a flood is {:.1} ms; {} threads", flood * 1e3, rayon::current_num_threads());
    let floods = |recipe: &Recipe, side: usize, runs: usize| {
        let text = recipe.text(side);
        let seconds = fastest(runs, || solve(&text, options.parts));
        seconds / flood * (4000.0 / side as f64).powi(2)
    };

    let mut random = Rng::with_seed(options.seed);
    let kinds: [(&str, usize, NewRecipe); 4] = [
        ("motifs", options.motifs, |random| Recipe { pattern: Pattern::motif(random), shape: Shape::Square }),
        ("mixes", options.mixes, |random| Recipe { pattern: Pattern::mix(random), shape: Shape::Square }),
        ("strips", options.strips, |random| Recipe { pattern: Pattern::motif(random), shape: Shape::strip(random) }),
        ("mixed strips", options.mixed_strips, |random| Recipe {
            pattern: Pattern::mix(random),
            shape: Shape::strip(random),
        }),
    ];
    for (name, count, new_recipe) in kinds.into_iter().filter(|&(_, count, _)| count > 0) {
        let recipes = std::iter::repeat_with(|| new_recipe(&mut random)).take(count);
        let mut timed: Vec<_> = recipes.map(|recipe| (floods(&recipe, options.side, 1), recipe)).collect();
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        println!("\n{count} {name}: median {:.2} floods", timed[count / 2].0);

        // A slow spell of the machine must not pass for a hard grid.
        timed.truncate(2 * WORST);
        timed.iter_mut().for_each(|(cost, recipe)| *cost = cost.min(floods(recipe, options.side, 2)));
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        timed.truncate(WORST);
        for round in 0..options.mutations {
            let (cost, recipe) = &mut timed[round % count.min(WORST)];
            let mutant = Recipe { pattern: recipe.pattern.mutated(&mut random), shape: recipe.shape };
            if floods(&mutant, options.side, 1) > *cost
                && let mutant_cost = floods(&mutant, options.side, 2)
                && mutant_cost > *cost
            {
                (*cost, *recipe) = (mutant_cost, mutant);
            }
        }
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (cost, recipe) in timed {
            let growth = options.larger.map(|side| format!("  ×{:.2} at {side}", floods(&recipe, side, 2) / cost));
            println!("{cost:6.2}{}  {recipe}", growth.unwrap_or_default());
        }
    }
}

fn solve(text: &[u8], parts: bool) {
    let grid = Grid::from_bytes(Puzzle::Beam, text).unwrap();
    if parts {
        black_box(Solver::new(&grid).solve().unwrap());
    } else {
        black_box(Solver::new(&grid).all_starts().unwrap().map(|report| report.energized).max());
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

impl Shape {
    fn strip(random: &mut Rng) -> Self {
        if random.bool() { Self::Rows(random.usize(3..=5)) } else { Self::Columns(random.usize(3..=5)) }
    }

    /// The width and the height.
    fn size(self, side: usize) -> (usize, usize) {
        match self {
            Self::Square => (side, side),
            Self::Rows(rows) => (side * side / rows, rows),
            Self::Columns(columns) => (columns, side * side / columns),
        }
    }
}

impl Pattern {
    /// From 2×2 to 9×9, with floor on up to four fifths of it.
    fn motif(random: &mut Rng) -> Self {
        let (width, height, floor) = (random.usize(2..=9), random.usize(2..=9), random.u8(0..80));
        let mut tile = || if random.u8(..100) < floor { '.' } else { TILES[random.usize(1..5)] };
        Self::Motif((0..height).map(|_| (0..width).map(|_| tile()).collect()).collect())
    }

    fn mix(random: &mut Rng) -> Self {
        let mut weights = [0; 5].map(|_| Self::weight(random));
        weights[random.usize(1..5)] = 1 + 39 * random.usize(..2);
        Self::Mix(weights)
    }

    fn weight(random: &mut Rng) -> usize {
        [0, 0, 1, 1, 2, 5, 12, 40][random.usize(..8)]
    }

    fn mutated(&self, random: &mut Rng) -> Self {
        let mut mutant = self.clone();
        match &mut mutant {
            Self::Motif(rows) => {
                let (row, col) = (random.usize(..rows.len()), random.usize(..rows[0].len()));
                rows[row][col] = TILES[random.usize(..5)];
            }
            Self::Mix(weights) => weights[random.usize(..5)] = Self::weight(random).max(1),
        }
        mutant
    }
}

impl Recipe {
    fn text(&self, side: usize) -> Vec<u8> {
        let (width, height) = self.shape.size(side);
        let (generator, mut text) = (Generator::new(Puzzle::Beam, width, height), Vec::new());
        match &self.pattern {
            Pattern::Motif(rows) => {
                let motif = Grid::from_fn(Puzzle::Beam, rows[0].len(), rows.len(), |row, col| rows[row][col] as u8);
                generator.repeat(&motif.unwrap()).write_to(&mut text).unwrap();
            }
            Pattern::Mix(weights) => {
                let tiles: String = (1..5).map(|tile| TILES[tile].to_string().repeat(weights[tile])).collect();
                let density = tiles.len() as f64 / (tiles.len() + weights[0]) as f64;
                generator.tiles(&tiles).density(density).write_to(&mut text).unwrap();
            }
        }
        text
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            Shape::Square => {}
            Shape::Rows(rows) => write!(formatter, "{rows} rows of ")?,
            Shape::Columns(columns) => write!(formatter, "{columns} columns of ")?,
        }
        let words: Vec<String> = match &self.pattern {
            Pattern::Motif(rows) => rows.iter().map(String::from_iter).collect(),
            Pattern::Mix(weights) => {
                weights.iter().zip(TILES).map(|(weight, tile)| format!("{weight}×{tile}")).collect()
            }
        };
        write!(formatter, "{}", words.join(" "))
    }
}
