use super::counting::Counting;
use super::{core, counts, dag};
use crate::beam::board::Board;
use crate::beam::counts::{Counts, Wanted};
use crate::beam::start::EdgeStarts;
use crate::beam::trace;
use crate::generate::{Generator, Pattern};
use crate::progress::ProgressRef;
use crate::{Grid, Puzzle, Simd};

/// Most starts of a grid that the reference solver can check are settled by cores, so this runs `dag` alone.
#[test]
fn reference_counts_equal_tracing_for_every_start() {
    let sized = |seed: u64| Generator::new(Puzzle::Beam, 1 + seed as usize % 97, 1 + seed as usize % 83).seed(seed);
    let random = (0..400).map(|seed| sized(seed).density((seed % 21) as f64 / 20.0));
    let patterns = Pattern::ALL.iter().filter(|pattern| pattern.fits(Puzzle::Beam));
    let designed = patterns.flat_map(|&pattern| [40, 58, 165].map(|seed| sized(seed).pattern(pattern)));
    let several_batches = [0.003, 0.03].map(|density| Generator::new(Puzzle::Beam, 700, 500).density(density));
    for generator in random.chain(designed).chain(several_batches) {
        let grid = generator.grid().unwrap();
        let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
        let [all, parts] = [Wanted::All, Wanted::BothParts { part1: Some(0) }].map(|wanted| {
            let counts = Counts::new(starts.len()).unwrap();
            dag::count(Counting { board: &board, starts, wanted, counts: &counts, progress: ProgressRef(None) })
                .unwrap();
            counts
        });
        let traced = trace::counts(&board, starts, ProgressRef(None)).unwrap();
        assert!((0..starts.len()).all(|index| all.exact(index) == traced.exact(index)), "{generator:?}");
        assert!((0..starts.len()).all(|index| parts.energized(index) >= all.energized(index)), "{generator:?}");
        assert_eq!((parts.exact(0), parts.best()), (all.exact(0), all.best()), "{generator:?}");
    }
}

/// A bound that is too low changes an answer only where its start is the best.
#[test]
fn no_bound_beyond_a_base_is_below_its_count() {
    for seed in 0..60 {
        let (side, density) = [(60, 0.2), (110, 0.1), (400, 0.02)][seed as usize % 3];
        let grid = Generator::new(Puzzle::Beam, side, side + 3).seed(seed).density(density).grid().unwrap();
        let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
        let bounded = counts(&board, starts, Wanted::both_parts(starts), ProgressRef(None)).unwrap();
        let traced = trace::counts(&board, starts, ProgressRef(None)).unwrap();
        assert!((0..starts.len()).all(|index| bounded.energized(index) >= traced.energized(index)), "seed {seed}");
        assert_eq!(bounded.best(), traced.best(), "seed {seed}");
    }
}

#[test]
fn a_random_grid_needs_no_graph_and_a_fork_does() {
    for (pattern, needs_graph) in [(Pattern::Random, false), (Pattern::Fork, true)] {
        let grid = Generator::new(Puzzle::Beam, 600, 600).pattern(pattern).grid().unwrap();
        let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
        let counts = &Counts::new(starts.len()).unwrap();
        let unknown =
            core::count(Counting { board: &board, starts, wanted: Wanted::All, counts, progress: ProgressRef(None) })
                .unwrap();
        assert_eq!(unknown > core::tuning::FEW_STARTS, needs_graph, "{unknown} are left of {pattern}");
    }
}

/// A random grid, with other tiles where `over` has any.
fn overlaid(side: usize, density: f64, over: impl Fn(usize, usize) -> Option<u8> + Sync) -> Grid {
    let random = Generator::new(Puzzle::Beam, side, side).density(density).seed(3).grid().unwrap();
    Grid::from_fn(Puzzle::Beam, side, side, |row, col| over(row, col).or(random.tile(row, col)).unwrap()).unwrap()
}

fn grids_of_several_cores(side: usize) -> [(&'static str, Grid); 3] {
    let is_wall = |place: usize| place == side / 2;
    [
        ("a wall", overlaid(side, 0.2, |_, col| is_wall(col).then_some(b'|'))),
        ("rooms", overlaid(side, 0.3, |row, col| is_wall(col).then_some(b'|').or(is_wall(row).then_some(b'-')))),
        ("a checkerboard", overlaid(side, 0.8, |row, col| ((row + col) % 2 == 1).then_some(b'.'))),
    ]
}

#[test]
fn several_cores_need_no_graph() {
    for (name, grid) in grids_of_several_cores(1100) {
        let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
        for wanted in [Wanted::All, Wanted::both_parts(starts)] {
            let counts = &Counts::new(starts.len()).unwrap();
            let unknown =
                core::count(Counting { board: &board, starts, wanted, counts, progress: ProgressRef(None) }).unwrap();
            assert!(unknown <= core::tuning::FEW_STARTS, "{unknown} are left of {name}");
        }
    }
}

/// A solver takes no more workers than the machine has cores, so this sets their number itself.
#[test]
fn any_number_of_workers_counts_alike() {
    let diagonals = overlaid(1000, 1.0, |row, col| ((row + col) % 100 != 0).then_some(b'.'));
    let strip = Generator::new(Puzzle::Beam, 4000, 20).density(0.6).grid().unwrap();
    let fork = Generator::new(Puzzle::Beam, 300, 300).pattern(Pattern::Fork).grid().unwrap();
    for (name, grid) in
        grids_of_several_cores(280).into_iter().chain([("diagonals", diagonals), ("a strip", strip), ("a fork", fork)])
    {
        let (board, starts) = (Board::new(&grid, Simd::Auto.level()), EdgeStarts::all(&grid));
        let traced = trace::counts(&board, starts, ProgressRef(None)).unwrap();
        for workers in [1, 3, 8, 64] {
            let board = Board { threads: workers, workers, ..board };
            let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).build().unwrap();
            let [all, parts] = [Wanted::All, Wanted::both_parts(starts)]
                .map(|wanted| pool.install(|| counts(&board, starts, wanted, ProgressRef(None)).unwrap()));
            assert!(
                (0..starts.len()).all(|index| all.exact(index) == traced.exact(index)),
                "{name}, {workers} workers"
            );
            let part1 = 2 * grid.width();
            assert_eq!(
                (parts.exact(part1), parts.best()),
                (traced.exact(part1), traced.best()),
                "{name}, {workers} workers"
            );
        }
    }
}
