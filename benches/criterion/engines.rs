//! Each engine by size and thread count, from text to both answers, beside the reference solvers and the crate
//! `advent-of-code`.

#[path = "../../tests/common/reference.rs"]
mod reference;

use criterion::{BenchmarkId, Criterion, Throughput};
use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle, beam, seats};

/// The plain solvers cost n³, and `advent-of-code` takes no more than 200 kB.
const LARGEST_PLAIN: usize = 300;

/// Solves a grid with one engine.
type Solve = Box<dyn Fn(&Grid) -> u64 + Sync>;

/// `engines` have a name and the largest side to try.
fn compare(
    criterion: &mut Criterion,
    puzzle: Puzzle,
    engines: &[(&str, usize, Solve)],
    plain: fn(&reference::Rows) -> u64,
) {
    let (year, day) = if puzzle == Puzzle::Beam { (2023, 16) } else { (2020, 11) };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut group = criterion.benchmark_group(puzzle.name());
    group.sample_size(10);
    for side in [100, 300, 1000, 4000] {
        // Other solvers never end on seats that do not settle.
        let generator = Generator::new(puzzle, side, side).settling(puzzle == Puzzle::Seats && side <= LARGEST_PLAIN);
        let mut text = Vec::new();
        generator.write_to(&mut text).unwrap();
        group.throughput(Throughput::Elements((side * side) as u64));

        for threads in (1..=cores).filter(|&threads| threads.is_power_of_two() || threads == cores) {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for (name, _, solve) in engines.iter().filter(|(_, largest, _)| side <= *largest) {
                group.bench_function(BenchmarkId::new(format!("{name}, {threads} threads"), side), |bencher| {
                    bencher.iter(|| pool.install(|| solve(&Grid::from_bytes(puzzle, &text).unwrap())));
                });
            }
        }
        if side <= LARGEST_PLAIN {
            group.bench_function(BenchmarkId::new("reference", side), |bencher| {
                bencher.iter(|| plain(&reference::parse(&text)))
            });
            let text = str::from_utf8(&text).unwrap();
            group.bench_function(BenchmarkId::new("advent-of-code", side), |bencher| {
                bencher.iter(|| [1, 2].map(|part| advent_of_code::solve(year, day, part, text).unwrap()));
            });
        }
    }
}

fn beam(criterion: &mut Criterion) {
    let engine = |engine: beam::Engine, largest| {
        let solve: Solve =
            Box::new(move |grid| beam::Solver::new(grid).engine(engine).solve().unwrap().part2.energized);
        (engine.name(), largest, solve)
    };
    let engines = [engine(beam::Engine::Graph, usize::MAX), engine(beam::Engine::Trace, LARGEST_PLAIN)];
    compare(criterion, Puzzle::Beam, &engines, |rows| reference::edge_counts(rows).into_iter().max().unwrap());
}

fn seats(criterion: &mut Criterion) {
    let engine = |engine: seats::Engine| {
        let solve: Solve =
            Box::new(move |grid| seats::Solver::new(grid).engine(engine).solve().unwrap().part2.occupied);
        (engine.name(), usize::MAX, solve)
    };
    compare(criterion, Puzzle::Seats, &[seats::Engine::Bits, seats::Engine::Csr].map(engine), |rows| {
        let occupied =
            |far_sight, tolerance| reference::count(reference::generations(rows, far_sight, tolerance).last().unwrap());
        occupied(false, 4) + occupied(true, 5)
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    beam(&mut criterion);
    seats(&mut criterion);
    criterion.final_summary();
}
