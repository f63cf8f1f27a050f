//! Every seats engine, SIMD level and thread count against the reference solver, on seeded grids.

use std::sync::LazyLock;

use gridsolve::generate::{Generator, Pattern};
use gridsolve::seats::{self, Engine, Outcome, Rule, Run, Solver};
use gridsolve::{ErrorKind, Grid, Progress, Puzzle, Region, Simd};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::agree::{self, PlainRun, summary};

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(11);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 64, ..Default::default() }
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    static POOLS: LazyLock<Vec<ThreadPool>> = LazyLock::new(|| {
        (1..=8).map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()).collect()
    });
    POOLS[threads - 1].install(work)
}

/// Lengths at each boundary of a reach, a block, a word and a rotated board, and one to either side.
fn side() -> impl Strategy<Value = usize> {
    let boundary = (select(vec![4usize, 6, 16, 20, 24, 28, 32, 48, 52, 64, 72, 96, 128]), 0..3usize);
    prop_oneof![1..4usize, 1..40usize, boundary.prop_map(|(length, offset)| length + offset - 1)]
}

/// Half of the grids are random, at any density. The rest take any pattern, either way up.
fn generator(size: impl Strategy<Value = (usize, usize)>) -> impl Strategy<Value = Generator<'static>> {
    let patterns: Vec<_> = Pattern::ALL.iter().copied().filter(|pattern| pattern.fits(Puzzle::Seats)).collect();
    let density = prop_oneof![select(vec![0.0, 0.005, 0.03, 0.1, 0.84, 1.0]), 0.0..1.0];
    let pattern = prop_oneof![3 => Just(Pattern::Random), 1 => Just(Pattern::Mixed), 2 => select(patterns)];
    (size, any::<u64>(), pattern, density, any::<bool>()).prop_map(|(size, seed, pattern, density, transposed)| {
        let generator =
            Generator::new(Puzzle::Seats, size.0, size.1).seed(seed).pattern(pattern).transposed(transposed);
        if matches!(pattern, Pattern::Random | Pattern::Mixed) { generator.density(density) } else { generator }
    })
}

/// Four grids as the quarters of one, so that regions of different character meet.
fn patchwork(most: usize) -> impl Strategy<Value = Grid> {
    (1..most, 1..most).prop_flat_map(|size| proptest::collection::vec(generator(Just(size)), 4)).prop_map(|quarters| {
        let quarters: Vec<_> = quarters.iter().map(|quarter| agree::rows(&quarter.grid().unwrap())).collect();
        let rows = quarters.chunks(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        let text: Vec<u8> = rows.flat_map(|(left, right)| [left, right, &b"\n"[..]].concat()).collect();
        Grid::from_text(Puzzle::Seats, text).unwrap()
    })
}

fn rules() -> impl Strategy<Value = (Rule, u8)> {
    prop_oneof![Just((Rule::Adjacent, 4)), Just((Rule::Sight, 5)), (select(Rule::ALL), 1..=9u8)]
}

fn stop() -> impl Strategy<Value = u64> {
    prop_oneof![0..6u64, 0..80u64, u64::MAX - 1..=u64::MAX]
}

/// A region that begins in the grid, and may reach past it.
fn region(grid: &Grid, [row, col, height, width]: [usize; 4]) -> Region {
    let (rows, cols) = (grid.height(), grid.width());
    Region { row: row % rows, col: col % cols, height: height % rows + 1, width: width % cols + 1 }
}

fn check_times(grid: &Grid, plain: &PlainRun, stop: u64, region: Region) {
    let mut found = Vec::new();
    let visit = |row, col, generation| found.push((row, col, generation));
    let report = Solver::new(grid).times(plain.run.generation(stop), region, visit).unwrap();
    assert_eq!(summary(report), plain.summary(stop));
    found.sort_unstable();
    let region = region.cut_to(grid).unwrap();
    let cells = region.rows().flat_map(|row| region.cols().map(move |col| (row, col)));
    let seats = cells.filter(|&(row, col)| grid.tile(row, col) != Some(b'.'));
    let expected: Vec<_> =
        seats.map(|(row, col)| (row, col, plain.final_from(row * grid.width() + col, stop))).collect();
    assert!(found == expected, "the times differ in {region:?}");
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn small_grids(generator in generator((side(), side())), (rule, tolerance) in rules(), stop in stop()) {
        agree::seats(&generator.grid().unwrap(), rule, tolerance, stop, &agree::levels());
    }

    #[test]
    fn patchworks(grid in patchwork(50), (rule, tolerance) in rules(), stop in stop()) {
        agree::seats(&grid, rule, tolerance, stop, &[Simd::Auto]);
    }

    #[test]
    fn stepping_gives_every_generation(grid in patchwork(40), (rule, tolerance) in rules(), engine in select(Engine::ALL), picks: [usize; 4]) {
        let (plain, window) = (PlainRun::new(&grid, rule, tolerance), region(&grid, picks));
        let mut simulation = Solver::new(&grid).engine(engine).begin(plain.run).unwrap();
        for generation in 0..plain.last() + 4 {
            assert_eq!(summary(simulation.report()), plain.summary(generation));
            assert!(plain.shows(&grid, grid.region(), &simulation.snapshot().unwrap()), "generation {generation}");
            assert!(plain.shows(&grid, window.cut_to(&grid).unwrap(), &simulation.window(window).unwrap()), "{window:?}");
            simulation.advance(1).unwrap();
        }
        assert_eq!(summary(simulation.finish().unwrap()), plain.summary(plain.last() + 4));
    }

    #[test]
    fn a_run_resumes_from_anywhere(grid in patchwork(40), (rule, tolerance) in rules(), engine in select(Engine::ALL), first in 0..9u64, second in 0..9u64) {
        let plain = PlainRun::new(&grid, rule, tolerance);
        let mut simulation = Solver::new(&grid).engine(engine).begin(plain.run.generation(first)).unwrap();
        let resumed = simulation.snapshot().unwrap().to_grid(&grid).unwrap();
        let (_, mut later) = Solver::new(&resumed).engine(engine).snapshot(plain.run.generation(second)).unwrap();
        later.generation += first;
        assert!(plain.shows(&grid, grid.region(), &later));
        assert_eq!(summary(simulation.advance(second).unwrap()), plain.summary(first + second));
        assert_eq!(summary(simulation.finish().unwrap()), plain.summary(plain.last().max(first + second)));
    }

    #[test]
    fn times_are_when_seats_are_final(grid in patchwork(40), (rule, tolerance) in rules(), stop in stop(), picks: [usize; 4]) {
        let plain = PlainRun::new(&grid, rule, tolerance);
        check_times(&grid, &plain, stop, grid.region());
        check_times(&grid, &plain, stop, region(&grid, picks));
    }
}

/// Large enough for the pool, but thin, so that runs are short.
fn check_grids_for_the_pool(cases: u32) {
    let size = prop_oneof![(45..51usize, 2974..2979usize), (1460..1570usize, 90..100usize)];
    proptest!(config(cases), |(generator in generator(size), threads in 1..=8usize, (rule, tolerance) in rules(), stop in stop(), level in select(agree::levels()), picks in any::<[usize; 4]>())| {
        let grid = generator.grid().unwrap();
        // The plain solver cannot follow a corridor of this length.
        let plain = PlainRun::within(&grid, rule, tolerance, 150);
        prop_assume!(plain.is_some());
        with_threads(threads, || {
            let plain = plain.unwrap();
            plain.check(&grid, stop, &[level]);
            check_times(&grid, &plain, stop, region(&grid, picks));
        });
    });
}

#[test]
fn grids_for_the_pool() {
    check_grids_for_the_pool(12);
}

#[test]
#[ignore = "slow"]
fn many_grids_for_the_pool() {
    check_grids_for_the_pool(40);
}

#[test]
fn engines_agree_on_long_runs_at_every_thread_count() {
    for (pattern, transposed) in [(Pattern::Corridor, false), (Pattern::Corridor, true), (Pattern::Random, false)] {
        let grid = Generator::new(Puzzle::Seats, 380, 360).pattern(pattern).transposed(transposed).grid().unwrap();
        let solve = |engine, threads| {
            let answers = with_threads(threads, || Solver::new(&grid).engine(engine).solve().unwrap());
            [answers.part1, answers.part2].map(summary)
        };
        let expected = solve(Engine::Csr, 1);
        assert!(pattern != Pattern::Corridor || expected[0].1 > 20_000, "the corridor is short: {expected:?}");
        for threads in 1..=8 {
            assert_eq!([solve(Engine::Bits, threads), solve(Engine::Csr, threads)], [expected; 2]);
        }
    }
}

/// Large enough for cuts and huge pages. The answers are a plain solver's, which takes long.
#[test]
fn large_grids_have_their_known_answers() {
    use Outcome::{Oscillating, Settled};
    let settled = |generation, occupied| (Settled, generation, [occupied; 2]);
    let cases = [
        (Pattern::Random, 0.84, [(Oscillating, 336, [43_063, 891_639]), settled(1086, 269_808)]),
        (Pattern::Random, 0.4, [settled(8, 321_784), settled(499, 153_284)]),
        (Pattern::Random, 0.1, [settled(3, 118_277), settled(119, 40_467)]),
        (Pattern::Mixed, 0.7, [settled(6, 328_420), settled(4, 284_740)]),
    ];
    for (pattern, density, expected) in cases {
        let grid = Generator::new(Puzzle::Seats, 1700, 700).seed(5).pattern(pattern).density(density).grid().unwrap();
        for (engine, threads) in [(Engine::Bits, 1), (Engine::Bits, 4), (Engine::Csr, 4)] {
            let answers = with_threads(threads, || Solver::new(&grid).engine(engine).solve().unwrap());
            assert_eq!([answers.part1, answers.part2].map(summary), expected, "{pattern} at {density}, {engine}");
        }
    }
}

#[test]
fn auto_takes_each_engine_somewhere() {
    let cases = [
        (Pattern::Random, 0.84, Engine::Bits),
        (Pattern::Random, 0.3, Engine::Bits),
        (Pattern::Random, 0.01, Engine::Csr),
        (Pattern::Mixed, 0.84, Engine::Bits),
        // It ends within its opening.
        (Pattern::Mixed, 0.2, Engine::Bits),
    ];
    for (pattern, density, engine) in cases {
        let grid = Generator::new(Puzzle::Seats, 300, 300).pattern(pattern).density(density).grid().unwrap();
        let answers = seats::solve(&grid).unwrap();
        assert_eq!([answers.part1.engine, answers.part2.engine], [Engine::Bits, engine], "{pattern} at {density}");
    }
    let narrow = Generator::new(Puzzle::Seats, 40, 300).pattern(Pattern::Mixed).density(0.2).grid().unwrap();
    assert_eq!(Solver::new(&narrow).run(Run::PART2).unwrap().engine, Engine::Csr);
}

#[test]
fn several_grids_share_one_small_pool() {
    use rayon::prelude::*;
    let solve = |seed| seats::solve(&Generator::new(Puzzle::Seats, 400, 340).seed(seed).grid().unwrap()).unwrap();
    let expected: Vec<_> = with_threads(1, || (0..12).map(solve).collect());
    for threads in [2, 3] {
        assert_eq!(with_threads(threads, || (0..12).into_par_iter().map(solve).collect::<Vec<_>>()), expected);
    }
}

#[test]
fn progress_is_counted_and_cancels() {
    let grid = Generator::new(Puzzle::Seats, 60, 40).grid().unwrap();
    for &engine in Engine::ALL {
        let progress = Progress::new();
        let solver = Solver::new(&grid).engine(engine).progress(&progress);
        let report = solver.run(Run::PART2).unwrap();
        assert_eq!((progress.done(), progress.total()), (report.generation + 2, None));

        let mut simulation = solver.begin(Run::PART2).unwrap();
        progress.cancel();
        let cancelled = solver.run(Run::PART2);
        assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(simulation.advance(3).unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(simulation.snapshot().unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!((simulation.report().outcome, simulation.report().generation), (Outcome::Running, 0));
    }
}

#[test]
fn a_size_that_cannot_fit_is_refused_without_a_grid() {
    seats::check_memory(1000, 1000).unwrap();
    assert_eq!(seats::check_memory(usize::MAX, 2).unwrap_err().kind(), ErrorKind::TooLarge);
    if gridsolve::available_memory().is_some_and(|bytes| bytes < 50 << 30) {
        assert_eq!(seats::check_memory(316_000, 316_000).unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
}

#[test]
fn bad_options_are_errors() {
    let beams = Grid::from_bytes(Puzzle::Beam, b"..").unwrap();
    let grid = Grid::from_bytes(Puzzle::Seats, b"LL").unwrap();
    let solver = Solver::new(&grid);
    assert_eq!(seats::solve(&beams).unwrap_err().kind(), ErrorKind::WrongPuzzle);
    for tolerance in [0, 10] {
        assert_eq!(solver.run(Run::PART1.tolerance(tolerance)).unwrap_err().kind(), ErrorKind::BadOption);
    }
    let (simulation, outside) = (solver.begin(Run::PART1).unwrap(), Region { row: 1, ..grid.region() });
    assert_eq!(simulation.window(outside).unwrap_err().kind(), ErrorKind::BadOption);
    assert_eq!(solver.times(Run::PART1, outside, |_, _, _| {}).unwrap_err().kind(), ErrorKind::BadOption);
    let corner = simulation.window(Region { col: 1, ..grid.region() }).unwrap();
    assert_eq!(corner.to_grid(&grid).unwrap_err().kind(), ErrorKind::BadOption);
    assert_eq!(simulation.snapshot().unwrap().to_grid(&beams).unwrap_err().kind(), ErrorKind::WrongPuzzle);
}
