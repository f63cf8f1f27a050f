//! Every engine, SIMD level and thread count against the reference solvers, on seeded grids.

mod agree;
mod reference;

use std::num::NonZeroU64;
use std::sync::LazyLock;

use gridsolve::beam::{self, Heading, Start};
use gridsolve::generate::{Generator, Pattern};
use gridsolve::seats::{self, Rule, Run};
use gridsolve::{ErrorKind, Grid, Progress, Puzzle, Simd};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rayon::{ThreadPool, ThreadPoolBuilder};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}

fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    static POOLS: LazyLock<Vec<ThreadPool>> = LazyLock::new(|| {
        (1..=8).map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()).collect()
    });
    POOLS[threads - 1].install(work)
}

/// Lengths at each block, tile, vector and word boundary, with and without the beam's wall, and one to either side.
fn side() -> impl Strategy<Value = usize> {
    let boundary = (select(vec![4usize, 6, 8, 14, 16, 24, 28, 30, 32, 48, 52, 62, 64, 72, 96, 128]), 0..3usize);
    prop_oneof![1..4usize, 1..40usize, boundary.prop_map(|(length, offset)| length + offset - 1)]
}

/// Half of the grids are random, at any density. The rest take any pattern, either way up.
fn generator(puzzle: Puzzle, size: impl Strategy<Value = (usize, usize)>) -> impl Strategy<Value = Generator<'static>> {
    let patterns: Vec<_> = Pattern::ALL.iter().copied().filter(|pattern| pattern.fits(puzzle)).collect();
    let density = prop_oneof![select(vec![0.0, 0.005, 0.03, 0.1, 0.84, 1.0]), 0.0..1.0];
    let pattern = prop_oneof![Just(Pattern::Random), select(patterns)];
    (size, any::<u64>(), pattern, density, any::<bool>()).prop_map(move |(size, seed, pattern, density, transposed)| {
        let generator = Generator::new(puzzle, size.0, size.1).seed(seed).pattern(pattern).transposed(transposed);
        let random = matches!(pattern, Pattern::Random | Pattern::Mirrors | Pattern::Splitters | Pattern::Mixed);
        if random { generator.density(density) } else { generator }
    })
}

/// Four grids as the quarters of one, so that regions of different character meet.
fn patchwork(puzzle: Puzzle, most: usize) -> impl Strategy<Value = String> {
    (1..most, 1..most).prop_flat_map(move |size| proptest::collection::vec(generator(puzzle, Just(size)), 4)).prop_map(
        |quarters| {
            let quarters: Vec<_> = quarters.iter().map(|quarter| agree::rows(&quarter.grid().unwrap())).collect();
            let rows = quarters.chunks(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
            String::from_utf8(rows.flat_map(|(left, right)| [left, right, &b"\n"[..]].concat()).collect()).unwrap()
        },
    )
}

fn rules() -> impl Strategy<Value = (Rule, u8)> {
    prop_oneof![Just((Rule::Adjacent, 4)), Just((Rule::Sight, 5)), (select(Rule::ALL), 1..=9u8)]
}

fn stop() -> impl Strategy<Value = u64> {
    prop_oneof![0..6u64, 0..80u64, u64::MAX - 1..=u64::MAX]
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn beam_small_grids(generator in generator(Puzzle::Beam, (side(), side())), threads in 1..=8usize, level in select(agree::levels())) {
        with_threads(threads, || agree::edge_starts(&generator.grid().unwrap(), &[level]));
    }

    #[test]
    fn beam_patchworks(text in patchwork(Puzzle::Beam, 30), level in select(agree::levels())) {
        agree::edge_starts(&Grid::from_bytes(Puzzle::Beam, text.as_bytes()).unwrap(), &[level]);
    }

    #[test]
    fn beam_starts_inside(generator in generator(Puzzle::Beam, (side(), side())), picks: [usize; 8], level in select(agree::levels())) {
        let grid = generator.grid().unwrap();
        picks.into_iter().for_each(|pick| agree::any_start(&grid, pick, level));
    }

    #[test]
    fn seats_small_grids(generator in generator(Puzzle::Seats, (side(), side())), (rule, tolerance) in rules(), stop in stop()) {
        agree::seats(&generator.grid().unwrap(), rule, tolerance, stop, &agree::levels());
    }

    #[test]
    fn seats_patchworks(text in patchwork(Puzzle::Seats, 50), (rule, tolerance) in rules(), stop in stop()) {
        agree::seats(&Grid::from_bytes(Puzzle::Seats, text.as_bytes()).unwrap(), rule, tolerance, stop, &[Simd::Auto]);
    }
}

proptest! {
    #![proptest_config(config(40))]

    /// Large enough for the pool and for several bands. The plain solver would take minutes over all the edge starts, so
    /// it checks some, and the engines check each other on the rest.
    #[test]
    fn beam_in_bands(generator in generator(Puzzle::Beam, prop_oneof![(730..760usize, 730..760usize), (60..70usize, 8000..9000usize)]), threads in 1..=8usize, picks: [usize; 3]) {
        let grid = generator.grid().unwrap();
        let rows = agree::rows(&grid);
        let starts = reference::edge_starts(&rows);
        with_threads(threads, || {
            picks.into_iter().for_each(|pick| agree::any_start(&grid, pick, Simd::Auto));
            let solver = beam::Solver::new(&grid).engine(beam::Engine::Graph);
            let all: Vec<_> = solver.all_starts().unwrap().collect();
            let best = (0..all.len()).rev().max_by_key(|&index| all[index].energized).unwrap();
            assert_eq!(solver.part2().unwrap(), all[best]);
            for index in picks.into_iter().map(|pick| pick % all.len()).chain([best]) {
                assert_eq!(all[index].energized, reference::count(&reference::energized(&rows, starts[index])));
            }
            for report in all.iter().step_by(all.len() / 16) {
                assert_eq!(solver.start(report.start).unwrap().energized, report.energized);
            }
        });
    }

    /// Large enough for the pool, but thin, so that runs are short. Heights lie around a multiple of the largest band.
    #[test]
    fn seats_in_bands(generator in generator(Puzzle::Seats, prop_oneof![(45..51usize, 2974..2979usize), (1000..1010usize, 135..146usize)]), threads in 1..=8usize, (rule, tolerance) in rules(), stop in stop(), level in select(agree::levels())) {
        // The plain solver cannot follow a corridor of this length.
        prop_assume!(!format!("{generator:?}").contains("Corridor"));
        let grid = generator.grid().unwrap();
        prop_assume!(seats::Solver::new(&grid).run(Run::new(rule).tolerance(tolerance)).unwrap().generation < 400);
        with_threads(threads, || agree::seats(&grid, rule, tolerance, stop, &[level]));
    }
}

#[test]
fn beam_engines_agree_on_every_start_of_a_large_grid() {
    for (threads, density) in [(2, 0.01), (3, 0.03), (8, 0.1)] {
        let grid = Generator::new(Puzzle::Beam, 400, 340).density(density).grid().unwrap();
        let counts = |engine| -> Vec<u64> {
            with_threads(threads, || {
                beam::Solver::new(&grid).engine(engine).all_starts().unwrap().map(|report| report.energized).collect()
            })
        };
        assert_eq!(counts(beam::Engine::Graph), counts(beam::Engine::Trace));
    }
}

#[test]
fn seats_engines_agree_on_long_runs_at_every_thread_count() {
    for (pattern, transposed) in [(Pattern::Corridor, false), (Pattern::Corridor, true), (Pattern::Random, false)] {
        let grid = Generator::new(Puzzle::Seats, 380, 360).pattern(pattern).transposed(transposed).grid().unwrap();
        let solve = |engine, threads| {
            let answers = with_threads(threads, || seats::Solver::new(&grid).engine(engine).solve().unwrap());
            [answers.part1, answers.part2]
                .map(|part| (part.outcome, part.generation, part.occupied, part.occupied_next))
        };
        let expected = solve(seats::Engine::Csr, 1);
        assert!(pattern != Pattern::Corridor || expected[0].1 > 20_000, "the corridor is short: {expected:?}");
        for threads in 1..=8 {
            assert_eq!([solve(seats::Engine::Bits, threads), solve(seats::Engine::Csr, threads)], [expected; 2]);
        }
    }
}

#[test]
fn several_grids_share_one_small_pool() {
    use rayon::prelude::*;
    let solve = |seed| {
        let grid = |puzzle| Generator::new(puzzle, 400, 340).seed(seed).grid().unwrap();
        (beam::solve(&grid(Puzzle::Beam)).unwrap(), seats::solve(&grid(Puzzle::Seats)).unwrap())
    };
    let expected: Vec<_> = with_threads(1, || (0..12).map(solve).collect());
    for threads in [2, 3] {
        assert_eq!(with_threads(threads, || (0..12).into_par_iter().map(solve).collect::<Vec<_>>()), expected);
    }
}

#[test]
fn a_start_on_a_closed_loop_ends() {
    let grid = Grid::from_bytes(Puzzle::Beam, include_bytes!("cases/beam-closed-loop.txt")).unwrap();
    let start = Start { row: 1, col: 2, heading: Heading::East };
    assert_eq!(beam::Solver::new(&grid).start(start).unwrap().energized, 8);
}

#[test]
fn frames_come_at_the_interval() {
    let grid = Grid::from_bytes(Puzzle::Seats, include_bytes!("../data/seats-example.txt")).unwrap();
    let mut frames = Vec::new();
    let show =
        |frame: seats::Snapshot| frames.push((frame.generation, frame.occupied.count(), frame.occupied_next.count()));
    seats::Solver::new(&grid).frames(Run::PART1, NonZeroU64::new(2).unwrap(), show).unwrap();
    assert_eq!(frames, [(0, 0, 71), (2, 20, 51), (4, 30, 37)]);
}

#[test]
fn progress_is_counted_and_cancels() {
    let beams = Generator::new(Puzzle::Beam, 60, 40).grid().unwrap();
    let seats = Generator::new(Puzzle::Seats, 60, 40).grid().unwrap();
    for &engine in beam::Engine::ALL {
        let progress = Progress::new();
        let solver = beam::Solver::new(&beams).engine(engine).progress(&progress);
        solver.solve().unwrap();
        assert_eq!((progress.done(), progress.total()), (200, Some(200)));
        progress.cancel();
        assert_eq!(solver.solve().unwrap_err().kind(), ErrorKind::Cancelled);
    }
    for &engine in seats::Engine::ALL {
        let progress = Progress::new();
        let solver = seats::Solver::new(&seats).engine(engine).progress(&progress);
        let report = solver.run(Run::PART2).unwrap();
        assert_eq!((progress.done(), progress.total()), (report.generation + 2, None));
        let cancelled = solver.frames(Run::PART2, NonZeroU64::MIN, |_| progress.cancel());
        assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn bad_options_are_errors() {
    let beams = Grid::from_bytes(Puzzle::Beam, b"..").unwrap();
    let seats = Grid::from_bytes(Puzzle::Seats, b"..").unwrap();
    assert_eq!(beam::solve(&seats).unwrap_err().kind(), ErrorKind::WrongPuzzle);
    assert_eq!(seats::solve(&beams).unwrap_err().kind(), ErrorKind::WrongPuzzle);
    let outside = Start { row: 1, ..Start::PART1 };
    assert_eq!(beam::Solver::new(&beams).start(outside).unwrap_err().kind(), ErrorKind::BadOption);
    for tolerance in [0, 10] {
        assert_eq!(
            seats::Solver::new(&seats).run(Run::PART1.tolerance(tolerance)).unwrap_err().kind(),
            ErrorKind::BadOption
        );
    }
}
