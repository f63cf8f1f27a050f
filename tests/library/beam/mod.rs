//! Every beam engine, SIMD level and thread count against the reference solver, on seeded grids.

mod arrivals;
mod structured;

use std::sync::LazyLock;

use fastrand::Rng;
use gridsolve::beam::{Engine, Heading, Report, Solver, Start};
use gridsolve::generate::{Generator, Pattern};
use gridsolve::{ErrorKind, Grid, Progress, Puzzle, Simd};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::families::{self, Scale};
use crate::{agree, reference};

/// Runs `check` once for each seed, on 1 to 8 threads and at each SIMD level in turn.
fn for_seeds(seeds: u64, check: impl Fn(&mut Rng, Simd) + Sync) {
    static POOLS: LazyLock<Vec<ThreadPool>> = LazyLock::new(|| {
        (1..=8).map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()).collect()
    });
    let levels = agree::levels();
    for seed in 0..seeds {
        let level = levels[(seed + seed / 8) as usize % levels.len()];
        println!("seed {seed}, {level}");
        POOLS[seed as usize % 8].install(|| check(&mut Rng::with_seed(seed), level));
    }
}

/// One of `boundaries`, or one to either side.
fn near(random: &mut Rng, boundaries: &[usize]) -> usize {
    random.choice(boundaries).unwrap() + random.usize(..3) - 1
}

/// Tiny, any, or near the end of a block, a slab or a vector lane.
fn small_side(random: &mut Rng) -> usize {
    match random.u8(..3) {
        0 => random.usize(1..4),
        1 => random.usize(1..40),
        _ => near(random, &[8, 16, 32, 56, 64, 96, 128]),
    }
}

/// Half are random, at any density. The rest take any pattern, either way up.
fn generated(random: &mut Rng, width: usize, height: usize) -> Grid {
    let patterns: Vec<_> = Pattern::ALL.iter().copied().filter(|pattern| pattern.fits(Puzzle::Beam)).collect();
    let pattern = if random.bool() { Pattern::Random } else { random.choice(patterns).unwrap() };
    let density = random.choice([0.0, 0.005, 0.03, 0.1, 0.1, 0.25, 0.6, 0.84, 1.0]).unwrap();
    let generator = Generator::new(Puzzle::Beam, width, height).seed(random.u64(..)).pattern(pattern);
    let is_random = matches!(pattern, Pattern::Random | Pattern::Mirrors | Pattern::Splitters);
    if is_random { generator.density(density) } else { generator }.transposed(random.bool()).grid().unwrap()
}

fn from_tiles(width: usize, height: usize, tile: impl Fn(usize, usize) -> u8 + Sync) -> Grid {
    Grid::from_fn(Puzzle::Beam, width, height, tile).unwrap()
}

fn motif(random: &mut Rng, width: usize, height: usize) -> Grid {
    families::small_motif(random, Scale { side: width, longest_period: width }).grid(width, height)
}

fn mix(random: &mut Rng, width: usize, height: usize) -> Grid {
    families::mix(random, Scale { side: width, longest_period: width }).grid(width, height)
}

fn any_kind(random: &mut Rng, width: usize, height: usize) -> Grid {
    random.choice([generated, generated, motif, mix]).unwrap()(random, width, height)
}

/// Four grids as the quarters of one, so that regions of different character meet.
fn patchwork(random: &mut Rng, width: usize, height: usize) -> Grid {
    let quarters = [(); 4].map(|()| any_kind(random, width, height));
    let (top, left) = (random.usize(..height), random.usize(..width));
    from_tiles(width, height, |row, col| {
        quarters[2 * usize::from(row > top) + usize::from(col > left)].tile(row, col).unwrap()
    })
}

#[test]
fn every_start_of_small_grids() {
    for_seeds(240, |random, level| {
        let (width, height) = (small_side(random), small_side(random));
        agree::edge_starts(&generated(random, width, height), &[level]);
    });
}

#[test]
fn every_start_of_motifs_mixes_and_patchworks() {
    for_seeds(240, |random, level| {
        let (width, height) = (random.usize(20..80), random.usize(20..80));
        let kind = random.choice([motif, motif, mix, patchwork]).unwrap();
        agree::edge_starts(&kind(random, width, height), &[level]);
    });
}

#[test]
fn every_start_of_strips() {
    for_seeds(120, |random, level| {
        let (short, long) = (random.usize(3..=5), random.usize(200..700));
        let (width, height) = if random.bool() { (short, long) } else { (long, short) };
        agree::edge_starts(&random.choice([motif, motif, mix]).unwrap()(random, width, height), &[level]);
    });
}

/// Large enough for the pool and for several batches of the graph. The reference solver would take minutes over all
/// the starts, so it checks some, and `trace` the rest.
#[test]
fn every_start_of_large_grids() {
    for_seeds(24, |random, level| {
        let (width, height) = random.choice([(400, 340), (530, 260), (40, 3300), (3300, 40)]).unwrap();
        let grid = random.choice([motif, motif, mix, patchwork, generated]).unwrap()(random, width, height);
        check_large(&grid, random, level);
    });
}

/// Checks every start and both parts against `trace`, and the best start and some others against the reference solver.
fn check_large(grid: &Grid, random: &mut Rng, level: Simd) {
    let (all, best) = both_parts_as_traced(Solver::new(grid).simd(level).engine(Engine::Graph), grid.width());
    let rows = agree::rows(grid);
    let starts = reference::edge_starts(&rows);
    for index in (0..8).map(|_| random.usize(..all.len())).chain([best]) {
        assert_eq!(all[index].energized, reference::count(&reference::energized(&rows, starts[index])));
    }
}

/// Every start's report and the index of the best, checked against `trace` and against both parts.
fn both_parts_as_traced(solver: Solver, width: usize) -> (Vec<Report>, usize) {
    let all = all_starts_as_traced(solver);
    let best = check_both_parts(solver, &all, width);
    (all, best)
}

/// Checks both parts against the reports of `all` the starts, and returns the index of the best.
fn check_both_parts(solver: Solver, all: &[Report], width: usize) -> usize {
    let best = (0..all.len()).rev().max_by_key(|&index| all[index].energized).unwrap();
    let answers = solver.solve().unwrap();
    assert_eq!((answers.part1, answers.part2), (all[2 * width], all[best]));
    best
}

/// Every start's report, checked against `trace`.
fn all_starts_as_traced(solver: Solver) -> Vec<Report> {
    let all: Vec<_> = solver.all_starts().unwrap().collect();
    let traced = solver.engine(Engine::Trace).all_starts().unwrap();
    assert!(all.iter().map(|report| report.energized).eq(traced.map(|report| report.energized)));
    all
}

/// Near the strip's ends, every few starts light a chain that is too short to hold a landmark.
#[test]
fn every_start_where_classes_must_be_split() {
    let rows = [br"|.\.", br"./-|", br"-.\.", br"|-//", br".-.."];
    for_seeds(3, |random, level| {
        let grid = from_tiles(4, random.usize(6000..7000), |row, col| rows[row % 5][col]);
        all_starts_as_traced(Solver::new(&grid).simd(level));
    });
}

#[test]
fn every_start_where_lines_are_long() {
    for_seeds(8, |random, level| {
        let pattern = random.choice([Pattern::Stairs, Pattern::Fork, Pattern::Fan]).unwrap();
        let grid = Generator::new(Puzzle::Beam, 400, 340).pattern(pattern).transposed(random.bool()).grid().unwrap();
        both_parts_as_traced(Solver::new(&grid).simd(level), grid.width());
    });
}

#[test]
fn lit_tiles_of_starts_anywhere_on_small_grids() {
    for_seeds(400, |random, level| {
        let (width, height) = (small_side(random), small_side(random));
        let grid = any_kind(random, width, height);
        (0..6).for_each(|_| agree::any_start(&grid, random.usize(..), level));
    });
}

/// The sizes lie at the ends of the lanes, slabs and sectors of a flood.
#[test]
fn lit_tiles_of_floods_over_several_sectors() {
    for_seeds(120, |random, level| {
        let (width, height) = (near(random, &[64, 448, 504, 512, 576, 1024]), near(random, &[32, 248, 256, 288, 512]));
        let grid = random.choice([any_kind, patchwork]).unwrap()(random, width, height);
        let on_top_edge = 4 * random.usize(..width) + Heading::South as usize;
        [on_top_edge, random.usize(..)].into_iter().for_each(|pick| agree::any_start(&grid, pick, level));
    });
}

#[test]
fn a_prepared_grid_answers_one_start_after_another() {
    for_seeds(16, |random, level| {
        let grid = patchwork(random, 150, 90);
        let (rows, mut prepared) = (agree::rows(&grid), Solver::new(&grid).simd(level).prepare().unwrap());
        for _ in 0..40 {
            let (row, col, heading) = (random.usize(..90), random.usize(..150), random.usize(..4));
            let expected = reference::energized(&rows, (row as isize, col as isize, reference::HEADINGS[heading]));
            let report = prepared.start(Start { row, col, heading: Heading::ALL[heading] }).unwrap();
            assert_eq!(report.energized, reference::count(&expected));
        }
    });
}

#[test]
fn a_start_on_a_closed_loop_ends() {
    let grid = Grid::from_bytes(Puzzle::Beam, include_bytes!("../../cases/beam-closed-loop.txt")).unwrap();
    let start = Start { row: 1, col: 2, heading: Heading::East };
    assert_eq!(Solver::new(&grid).start(start).unwrap().energized, 8);
}

#[test]
fn a_start_reads_back_from_its_text() {
    let start = Start { row: 12, col: 3, heading: Heading::West };
    assert_eq!((start.to_string().as_str(), " 12, 3,West".parse().ok()), ("12,3,west", Some(start)));
    for text in ["", "1,2", "1,2,up", "-1,2,west", "1,2,west,"] {
        assert_eq!(text.parse::<Start>().unwrap_err().kind(), ErrorKind::BadOption);
    }
}

#[test]
fn auto_takes_trace_only_where_there_is_no_splitter() {
    for (pattern, engine) in [(Pattern::Mirrors, Engine::Trace), (Pattern::Random, Engine::Graph)] {
        let grid = Generator::new(Puzzle::Beam, 60, 40).pattern(pattern).grid().unwrap();
        assert_eq!(Solver::new(&grid).part2().unwrap().engine, engine);
    }
}

#[test]
fn progress_counts_every_start_once_and_cancels() {
    for pattern in [Pattern::Random, Pattern::Fork] {
        let grid = Generator::new(Puzzle::Beam, 400, 340).pattern(pattern).grid().unwrap();
        for &engine in Engine::ALL {
            let progress = Progress::new();
            let solver = Solver::new(&grid).engine(engine).progress(&progress);
            solver.solve().unwrap();
            assert_eq!((progress.done(), progress.total()), (1480, Some(1480)));
            progress.cancel();
            assert_eq!(solver.solve().unwrap_err().kind(), ErrorKind::Cancelled);
        }
    }
}

#[test]
fn bad_options_are_errors() {
    let seats = Grid::from_bytes(Puzzle::Seats, b"..").unwrap();
    assert_eq!(Solver::new(&seats).solve().unwrap_err().kind(), ErrorKind::WrongPuzzle);
    let grid = Grid::from_bytes(Puzzle::Beam, b"..").unwrap();
    assert_eq!(Solver::new(&grid).start(Start { row: 1, ..Start::PART1 }).unwrap_err().kind(), ErrorKind::BadOption);
}

#[test]
#[cfg(target_os = "linux")]
fn a_size_whose_counts_cannot_fit_is_refused_ahead() {
    gridsolve::beam::check_memory(110, 110).unwrap();
    assert_eq!(gridsolve::beam::check_memory(1 << 30, 1 << 30).unwrap_err().kind(), ErrorKind::OutOfMemory);
}

/// Near the density at which a core appears, remainders are long, and most starts are ruled out by bounds.
#[test]
fn both_parts_of_sparse_grids() {
    for_seeds(32, |random, level| {
        let density = random.choice([0.002, 0.006, 0.008, 0.01, 0.014]).unwrap();
        let grid = Generator::new(Puzzle::Beam, 900, 700).tiles(r"/\|-").density(density).seed(random.u64(..));
        let grid = grid.grid().unwrap();
        let solver = Solver::new(&grid).simd(level);
        let all: Vec<_> = solver.all_starts().unwrap().collect();
        let best = check_both_parts(solver, &all, 900);
        let rows = agree::rows(&grid);
        let starts = reference::edge_starts(&rows);
        for index in [best, 2 * 900, random.usize(..all.len())] {
            assert_eq!(all[index].energized, reference::count(&reference::energized(&rows, starts[index])));
        }
    });
}

/// A flood with hundreds of sectors, and more threads than cores.
#[test]
fn threads_change_no_count_of_a_large_grid() {
    let grid = Generator::new(Puzzle::Beam, 8200, 8200).density(0.02).grid().unwrap();
    let solve =
        |threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| Solver::new(&grid).solve());
    let answers = solve(8).unwrap();
    assert_eq!(answers, solve(2).unwrap());
    assert_eq!(answers.part2.energized, Solver::new(&grid).start(answers.part2.start).unwrap().energized);
}
