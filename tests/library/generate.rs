//! The generator's promises: stable bytes, the density asked for, and grids that settle.

use gridsolve::generate::{Generator, Pattern};
use gridsolve::seats::Outcome;
use gridsolve::{ErrorKind, Grid, Puzzle, beam, seats};

fn text(generator: Generator) -> Vec<u8> {
    let mut text = Vec::new();
    generator.write_to(&mut text).unwrap();
    text
}

/// FNV-1a, since the standard library's hash may change between releases.
fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xCBF2_9CE4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3))
}

fn density(grid: &Grid) -> f64 {
    let filled = crate::agree::rows(grid).iter().flatten().filter(|&&cell| cell != b'.').count();
    filled as f64 / (grid.width() * grid.height()) as f64
}

/// Users regenerate their grids from a seed, so no line of the pinned file may ever change.
#[test]
fn the_bytes_of_every_pattern_are_pinned() {
    let mut lines = String::new();
    for (&puzzle, &pattern) in Puzzle::ALL.iter().flat_map(|puzzle| Pattern::ALL.iter().map(move |each| (puzzle, each)))
    {
        if pattern.fits(puzzle) {
            let generator = |width, height| Generator::new(puzzle, width, height).pattern(pattern);
            let variants =
                [generator(131, 97), generator(7, 300).seed(u64::MAX), generator(131, 97).seed(5).transposed(true)];
            let [plain, thin, transposed] = variants.map(|generator| hash(&text(generator)));
            lines += &format!("{puzzle}\t{pattern}\t{plain:016x}\t{thin:016x}\t{transposed:016x}\n");
        }
    }
    for &puzzle in Puzzle::ALL {
        lines +=
            &format!("{puzzle}\tdensity 0.37\t{:016x}\n", hash(&text(Generator::new(puzzle, 131, 97).density(0.37))));
    }
    let motifs = [(Puzzle::Beam, "\\//\n|/.\n"), (Puzzle::Seats, "L.L#L\nLL.L.\n.L#LL\n")];
    let choices = [(Puzzle::Beam, "-//|"), (Puzzle::Beam, "\\"), (Puzzle::Seats, "LL#")];
    let mut pin = |puzzle: Puzzle, name: &str, generator: Generator| {
        let [plain, transposed] = [generator, generator.seed(5).transposed(true)].map(|each| hash(&text(each)));
        lines += &format!("{puzzle}\t{name}\t{plain:016x}\t{transposed:016x}\n");
    };
    for (puzzle, tiles) in choices {
        pin(puzzle, &format!("tiles {tiles}"), Generator::new(puzzle, 131, 97).tiles(tiles));
    }
    for (puzzle, motif) in motifs {
        pin(puzzle, "repeat", Generator::new(puzzle, 131, 97).repeat(&Grid::from_text(puzzle, motif).unwrap()));
    }
    assert_eq!(lines, include_str!("../cases/generated.tsv"));
}

#[test]
fn threads_and_streaming_do_not_change_the_bytes() {
    // More than one buffer, with rows that straddle the pieces.
    for generator in
        [Generator::new(Puzzle::Beam, 2500, 1900), Generator::new(Puzzle::Seats, 70_001, 65).settling(true)]
    {
        let grid = generator.grid().unwrap();
        let expected: Vec<u8> =
            crate::agree::rows(&grid).iter().flat_map(|row| [&row[..], b"\n"]).collect::<Vec<_>>().concat();
        for threads in [1, 3, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| text(generator)) == expected, "{threads} threads");
        }
    }
}

/// Sizes that are painted by rows and by columns, in one batch and in many.
const SIZES: [(usize, usize); 7] = [(1, 1), (131, 97), (3, 5000), (5000, 3), (15, 16), (40_000, 9), (600, 601)];

#[test]
fn a_grid_is_the_one_that_is_written() {
    for (&puzzle, (width, height)) in Puzzle::ALL.iter().flat_map(|puzzle| SIZES.map(|size| (puzzle, size))) {
        let plain = Generator::new(puzzle, width, height).seed(3);
        let patterns =
            Pattern::ALL.iter().filter(|pattern| pattern.fits(puzzle)).map(|&pattern| plain.pattern(pattern));
        for generator in patterns.chain([plain.tiles(if puzzle == Puzzle::Beam { "//|" } else { "#LL" })]) {
            for generator in [generator, generator.transposed(true)] {
                assert!(generator.grid().unwrap().to_string().into_bytes() == text(generator), "{generator:?}");
            }
        }
    }
}

fn transpose(grid: &Grid) -> Grid {
    let turned = |row, col| match grid.tile(col, row).unwrap() {
        b'|' => b'-',
        b'-' => b'|',
        tile => tile,
    };
    Grid::from_fn(grid.puzzle(), grid.height(), grid.width(), turned).unwrap()
}

#[test]
fn a_transposed_grid_is_the_transpose() {
    for (width, height) in SIZES {
        let generator = |width, height| Generator::new(Puzzle::Beam, width, height).seed(9).density(0.5);
        let (plain, turned) = (generator(width, height), generator(height, width).transposed(true));
        for (plain, turned) in [(plain, turned), (plain.tiles("-/"), turned.tiles("-/"))] {
            assert_eq!(transpose(&plain.grid().unwrap()), turned.grid().unwrap());
        }
    }
}

#[test]
fn a_motif_is_repeated_and_cut_off() {
    for (cols, rows) in [(1, 1), (3, 2), (9, 7), (200, 130)] {
        let motif = Generator::new(Puzzle::Beam, cols, rows).density(0.9).grid().unwrap();
        for (width, height) in SIZES {
            let expected =
                Grid::from_fn(Puzzle::Beam, width, height, |row, col| motif.tile(row % rows, col % cols).unwrap())
                    .unwrap();
            let generator = Generator::new(Puzzle::Beam, width, height).repeat(&motif);
            assert_eq!(generator.grid().unwrap(), expected);
            assert!(text(generator) == expected.to_string().into_bytes());
            let turned = Generator::new(Puzzle::Beam, height, width).repeat(&motif).transposed(true);
            assert_eq!(turned.grid().unwrap(), transpose(&expected));
        }
    }
}

#[test]
fn each_occurrence_of_a_tile_is_equally_likely() {
    let text = text(Generator::new(Puzzle::Beam, 600, 500).tiles("-//|/").density(0.5));
    for (tile, expected) in [(b'.', 0.5), (b'/', 0.3), (b'-', 0.1), (b'|', 0.1)] {
        let share = text.iter().filter(|&&other| other == tile).count() as f64 / 300_000.0;
        assert!((share - expected).abs() < 0.005, "{}: {share}", char::from(tile));
    }
    assert!(!text.contains(&b'\\'));
}

#[test]
fn the_density_is_the_one_asked_for() {
    for (&puzzle, default) in Puzzle::ALL.iter().zip([0.10, 0.84]) {
        let generator = Generator::new(puzzle, 400, 300);
        assert!((density(&generator.grid().unwrap()) - default).abs() < 0.01);
        for (asked, error) in [(0.0, 0.0), (0.02, 0.002), (0.5, 0.01), (1.0, 0.0)] {
            assert!((density(&generator.density(asked).grid().unwrap()) - asked).abs() <= error, "{puzzle} at {asked}");
        }
    }
}

#[test]
fn settling_grids_settle_under_both_rules() {
    let sizes = [(1, 1), (4, 4), (300, 1), (96, 91), (257, 130)];
    for (seed, (width, height)) in (0..).zip(sizes) {
        for asked in [0.0, 0.2, 0.6, 0.84, 0.95, 1.0] {
            let generator = Generator::new(Puzzle::Seats, width, height).seed(seed).density(asked);
            let grid = generator.settling(true).grid().unwrap();
            let answers = seats::solve(&grid).unwrap();
            assert_eq!([answers.part1.outcome, answers.part2.outcome], [Outcome::Settled; 2], "{generator:?}");
            assert!(height < 90 || (density(&grid) - asked).abs() < 0.03, "{generator:?}: {}", density(&grid));
        }
    }
}

#[test]
fn part_1_of_a_default_beam_grid_lights_much_of_it() {
    for (seed, side) in (0..40).zip([110, 150, 500, 800].into_iter().cycle()) {
        let grid = Generator::new(Puzzle::Beam, side, side).seed(seed).grid().unwrap();
        let energized = beam::Solver::new(&grid).part1().unwrap().energized;
        assert!(energized > (side * side / 5) as u64, "seed {seed} lights {energized} at {side}");
    }
}

#[test]
fn a_uniform_grid_is_the_random_one_with_nothing_planted() {
    let uniform = |puzzle, side| Generator::new(puzzle, side, side).seed(4).pattern(Pattern::Uniform);
    let (small, large) = (uniform(Puzzle::Beam, 100).grid().unwrap(), uniform(Puzzle::Beam, 300).grid().unwrap());
    assert_eq!(small, Grid::from_fn(Puzzle::Beam, 100, 100, |row, col| large.tile(row, col).unwrap()).unwrap());

    let empty = uniform(Puzzle::Beam, 100).density(1e-9);
    assert_eq!(density(&empty.grid().unwrap()), 0.0);
    assert!(density(&empty.pattern(Pattern::Random).grid().unwrap()) > 0.0);
    for settling in [false, true] {
        let seats = uniform(Puzzle::Seats, 100).settling(settling);
        assert_eq!(seats.grid().unwrap(), seats.pattern(Pattern::Random).grid().unwrap());
    }
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let (beam, seats) = (Generator::new(Puzzle::Beam, 5, 5), Generator::new(Puzzle::Seats, 5, 5));
    let motif = Grid::from_text(Puzzle::Seats, "L.").unwrap();
    assert_eq!(beam.repeat(&motif).grid().unwrap_err().kind(), ErrorKind::WrongPuzzle);
    for generator in [
        beam.tiles(""),
        beam.tiles("/."),
        beam.tiles("L"),
        beam.tiles("\u{12F}"),
        beam.tiles("/").pattern(Pattern::Mirrors),
        seats.tiles("L").settling(true),
        seats.tiles("L").repeat(&motif),
        seats.repeat(&motif).density(0.5),
        seats.repeat(&motif).settling(true),
        seats.repeat(&motif).pattern(Pattern::Far),
        Generator::new(Puzzle::Beam, 0, 5),
        beam.density(1.5),
        beam.density(f64::NAN),
        beam.pattern(Pattern::Corridor),
        beam.pattern(Pattern::Path).density(0.5),
        beam.settling(true),
        seats.pattern(Pattern::Mixed).settling(true),
    ] {
        assert_eq!(generator.grid().unwrap_err().kind(), ErrorKind::BadOption, "{generator:?}");
    }
    for side in [400_000, usize::MAX] {
        let error = Generator::new(Puzzle::Beam, side, side).write_to(std::io::sink()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge);
    }
}
