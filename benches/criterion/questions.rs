//! What one more question costs on a prepared beam grid, for a start whose light soon leaves.
//!
//!     cargo bench --manifest-path benches/criterion/Cargo.toml --bench questions
//!
//! The grids differ in size alone. In each, the starts that are asked about are those of the top row that light at most
//! [`MOST_TILES`], so the time should not grow with the grid.

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use gridsolve::Puzzle;
use gridsolve::beam::{Solver, Start};
use gridsolve::generate::Generator;

const MOST_TILES: u64 = 100;

fn short_starts(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("short start");
    for side in [1000, 4000, 16_000, 32_000] {
        let grid = Generator::new(Puzzle::Beam, side, side).seed(1).grid().unwrap();
        let solver = Solver::new(&grid);
        let top_row = solver.all_starts().unwrap().take(side);
        let starts: Vec<Start> =
            top_row.filter(|report| report.energized <= MOST_TILES).map(|report| report.start).collect();

        let (mut prepared, mut next) = (solver.prepare().unwrap(), starts.iter().copied().cycle());
        group.bench_function(BenchmarkId::new("prepared", side), |bencher| {
            bencher.iter(|| prepared.start(next.next().unwrap()).unwrap());
        });
        group.bench_function(BenchmarkId::new("unprepared", side), |bencher| {
            bencher.iter(|| solver.start(next.next().unwrap()).unwrap());
        });
    }
    group.finish();
}

criterion_group!(benches, short_starts);
criterion_main!(benches);
