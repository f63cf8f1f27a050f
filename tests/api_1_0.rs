//! The public interface of release 1.0, item by item. If this file has to change, some user's program breaks.
//!
//! Most of it is checked by compiling. A function is pinned by a call from a function with its signature, so that
//! whatever a caller can write stays possible.

#![allow(dead_code, clippy::needless_late_init)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::num::NonZeroU64;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::str::FromStr;

use gridsolve::beam::{Heading, Start};
use gridsolve::generate::{Generator, Pattern};
use gridsolve::seats::{Outcome, Rule, Run, Snapshot};
use gridsolve::{Answers, Error, ErrorKind, Grid, Loader, Progress, Puzzle, Result, Simd, Tiles, beam, seats};

/// The traits that the compiler gives a type by itself, and takes away without a word.
trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

macro_rules! implements {
    ([$($type:ty),+]: $($bounds:tt)+) => {
        const _: () = {
            fn check<T: $($bounds)+>() {}
            $(let _ = check::<$type>;)+
        };
    };
}

implements!([Error]: AutoTraits + std::error::Error + From<io::Error> + 'static);
implements!([Grid<'static>]: AutoTraits + Debug);
implements!([Progress]: AutoTraits + Debug + Default);
implements!([Loader, Generator<'static>, beam::Solver<'static>, seats::Solver<'static>]: AutoTraits + Copy + Debug);
implements!([Tiles, Snapshot]: AutoTraits + Clone + Debug + Eq);
implements!([Run, beam::Report, seats::Report, Answers<beam::Report>, Answers<seats::Report>]: AutoTraits + Copy + Debug + Eq);
implements!([Start]: AutoTraits + Copy + Debug + Eq + Hash);

fn same_results<T>(
    result: Result<T>,
    other: Result<T, u8>,
) -> (std::result::Result<T, Error>, std::result::Result<T, u8>) {
    (result, other)
}

fn covariant<'long: 'short, 'short>(
    all: (Grid<'long>, Generator<'long>, beam::Solver<'long>, seats::Solver<'long>, Answers<&'long u8>),
) -> (Grid<'short>, Generator<'short>, beam::Solver<'short>, seats::Solver<'short>, Answers<&'short u8>) {
    all
}

/// A grid may be dropped after the text that it borrows.
fn drop_order() {
    let _grid;
    let text = vec![b'.'];
    _grid = Grid::from_bytes(Puzzle::Beam, &text);
}

/// Pins `Type::method(self, arguments) -> result`, for `self` by reference or by value.
macro_rules! methods {
    ($type:ty as $this:ty { $($name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)+ }) => {
        const _: () = {
            $(#[allow(clippy::extra_unused_lifetimes)]
            fn $name<'a, 'b>(this: $this, $($argument: $kind),*) -> $result {
                <$type>::$name(this, $($argument),*)
            })+
        };
    };
}

methods!(Error as &Error {
    kind() -> ErrorKind;
    io_kind() -> Option<io::ErrorKind>;
    line() -> Option<u64>;
    column() -> Option<u64>;
});

methods!(Grid<'a> as &'b Grid<'a> {
    puzzle() -> Puzzle;
    width() -> usize;
    height() -> usize;
    row(row: usize) -> &'b [u8];
});

fn warnings<'b>(grid: &'b Grid<'_>) -> impl Iterator<Item = &'b str> + AutoTraits {
    grid.warnings()
}

fn grids(puzzle: Puzzle, path: impl AsRef<Path>, text: &[u8]) -> (Result<Grid<'static>>, Result<Grid<'_>>) {
    (Grid::open(puzzle, path), Grid::from_bytes(puzzle, text))
}

methods!(Loader as Loader {
    mmap(mmap: bool) -> Loader;
    simd(simd: Simd) -> Loader;
});

methods!(Loader as &Loader {
    borrow(text: &'a [u8]) -> Result<Grid<'a>>;
});

/// The path and the reader need not be `Send` or `'static`.
fn loaded(loader: &Loader, path: impl AsRef<Path>, reader: impl Read) -> [Result<Grid<'static>>; 2] {
    [Loader::open(loader, path), Loader::read(loader, reader)]
}

methods!(Progress as &Progress {
    done() -> u64;
    total() -> Option<u64>;
    cancel() -> ();
});

methods!(Simd as Simd {
    resolve() -> Simd;
});

methods!(Tiles as &Tiles {
    contains(row: usize, col: usize) -> bool;
    count() -> u64;
});

fn columns(tiles: &Tiles, row: usize) -> impl Iterator<Item = usize> + AutoTraits + '_ {
    tiles.columns(row)
}

fn constructors<'a>(grid: &'a Grid<'a>) -> (Loader, Progress, Generator<'static>, beam::Solver<'a>, seats::Solver<'a>) {
    let (puzzle, side): (Puzzle, usize) = (Puzzle::Beam, 1);
    let generator = Generator::new(puzzle, side, side);
    (Loader::new(puzzle), Progress::new(), generator, beam::Solver::new(grid), seats::Solver::new(grid))
}

methods!(Generator<'a> as Generator<'a> {
    seed(seed: u64) -> Generator<'a>;
    density(density: f64) -> Generator<'a>;
    pattern(pattern: Pattern) -> Generator<'a>;
    transposed(transposed: bool) -> Generator<'a>;
    settling(settling: bool) -> Generator<'a>;
    progress(progress: &'a Progress) -> Generator<'a>;
});

methods!(Generator<'a> as &Generator<'a> {
    grid() -> Result<Grid<'static>>;
});

fn write_to(generator: &Generator, out: impl Write) -> Result<()> {
    Generator::write_to(generator, out)
}

methods!(Pattern as Pattern {
    fits(puzzle: Puzzle) -> bool;
});

const _: fn(&Grid) -> Result<Answers<beam::Report>> = beam::solve;

methods!(beam::Solver<'a> as beam::Solver<'a> {
    engine(engine: beam::Engine) -> beam::Solver<'a>;
    simd(simd: Simd) -> beam::Solver<'a>;
    progress(progress: &'a Progress) -> beam::Solver<'a>;
});

methods!(beam::Solver<'a> as &beam::Solver<'a> {
    solve() -> Result<Answers<beam::Report>>;
    part1() -> Result<beam::Report>;
    part2() -> Result<beam::Report>;
    start(start: Start) -> Result<beam::Report>;
    energized(start: Start) -> Result<Tiles>;
});

/// The reports outlive the solver and the grid.
fn all_starts(solver: &beam::Solver) -> Result<impl ExactSizeIterator<Item = beam::Report> + AutoTraits + use<>> {
    beam::Solver::all_starts(solver)
}

fn spread(solver: &beam::Solver, start: Start, visit: impl FnMut(u64, Start)) -> Result<()> {
    beam::Solver::spread(solver, start, visit)
}

fn beam_fields(answers: Answers<beam::Report>) -> (beam::Report, beam::Engine, u64, usize, usize, Heading) {
    let Answers { part1, part2: beam::Report { engine, start: Start { row, col, heading }, energized, .. }, .. } =
        answers;
    (part1, engine, energized, row, col, heading)
}

/// Users may match every heading without a wildcard.
fn headings(heading: Heading) {
    let (Heading::North | Heading::East | Heading::South | Heading::West) = heading;
}

const _: fn(&Grid) -> Result<Answers<seats::Report>> = seats::solve;

methods!(seats::Solver<'a> as seats::Solver<'a> {
    engine(engine: seats::Engine) -> seats::Solver<'a>;
    simd(simd: Simd) -> seats::Solver<'a>;
    progress(progress: &'a Progress) -> seats::Solver<'a>;
});

methods!(seats::Solver<'a> as &seats::Solver<'a> {
    solve() -> Result<Answers<seats::Report>>;
    solve_at(generation: u64) -> Result<Answers<seats::Report>>;
    run(run: Run) -> Result<seats::Report>;
    history(run: Run) -> Result<(seats::Report, Vec<u64>)>;
    snapshot(run: Run) -> Result<(seats::Report, Snapshot)>;
});

fn frames(solver: &seats::Solver, every: NonZeroU64, show: impl FnMut(Snapshot) + Send) -> Result<seats::Report> {
    seats::Solver::frames(solver, Run::PART1, every, show)
}

const _: Run = Run::new(Rule::Sight).tolerance(3u8).generation(7u64);

fn seats_fields(report: seats::Report) -> (seats::Engine, Rule, u8, Outcome, u64, u64, u64) {
    let seats::Report { engine, rule, tolerance, outcome, generation, occupied, occupied_next, .. } = report;
    (engine, rule, tolerance, outcome, generation, occupied, occupied_next)
}

fn snapshot_fields(Snapshot { generation, occupied, occupied_next, .. }: Snapshot) -> (u64, Tiles, Tiles) {
    (generation, occupied, occupied_next)
}

#[test]
fn constants_and_defaults_stay() {
    assert_eq!(Start::PART1, Start { row: 0, col: 0, heading: Heading::East });
    assert_eq!(Run::PART1, Run::new(Rule::Adjacent).tolerance(4));
    assert_eq!(Run::PART2, Run::new(Rule::Sight).tolerance(5));
    let defaults = (beam::Engine::Auto, seats::Engine::Auto, Simd::Auto, Pattern::Random);
    assert_eq!(defaults, Default::default());
}

/// Pins each variant's name, its place in `ALL`, and its value under `as`.
macro_rules! variants {
    ($type:ty: $($variant:ident $name:literal),+) => {{
        implements!([$type]: AutoTraits + Copy + Debug + Display + Eq + Hash + FromStr<Err = Error>);
        const ALL: &[$type] = <$type>::ALL;
        let name: fn($type) -> &'static str = <$type>::name;
        for (place, (variant, expected)) in [$((<$type>::$variant, $name)),+].into_iter().enumerate() {
            assert_eq!((ALL[place], variant as usize, name(variant)), (variant, place, expected));
            assert_eq!(format!("{variant:>20}"), format!("{expected:>20}"));
            assert_eq!(expected.parse::<$type>().unwrap(), variant);
        }
        assert_eq!("?".parse::<$type>().unwrap_err().kind(), ErrorKind::BadOption);
    }};
}

#[test]
fn variants_keep_their_names_and_places() {
    variants!(Puzzle: Beam "beam", Seats "seats");
    variants!(Heading: North "north", East "east", South "south", West "west");
    variants!(beam::Engine: Auto "auto", Trace "trace", Graph "graph");
    variants!(seats::Engine: Auto "auto", Csr "csr", Bits "bits");
    variants!(Rule: Adjacent "adjacent", Sight "sight");
    variants!(Outcome: Settled "settled", Oscillating "oscillating", Running "running");
    variants!(Simd: Auto "auto", Scalar "scalar", Sse2 "sse2", Sse4_2 "sse4.2", Avx2 "avx2", Avx512 "avx512", Neon "neon");
    variants!(Pattern:
        Random "random", Mirrors "mirrors", Splitters "splitters", Dashes "dashes", Path "path", Stairs "stairs",
        Loops "loops", Fan "fan", Fork "fork", Mixed "mixed", Corridor "corridor", Rooms "rooms", Aisles "aisles",
        Far "far"
    );
    variants!(ErrorKind:
        Io "io", Empty "empty", NotAGrid "not-a-grid", BadTile "bad-tile", WrongPuzzle "wrong-puzzle",
        BadWidth "bad-width", BadIndent "bad-indent", BlankLine "blank-line", TooLarge "too-large",
        OutOfMemory "out-of-memory", BadOption "bad-option", Cancelled "cancelled"
    );
}

#[cfg(feature = "mpi")]
mod mpi {
    use gridsolve::cluster::{Band, Cluster, Traffic};

    use super::*;

    implements!([Cluster]: Debug + Unpin + UnwindSafe);
    implements!([Band<'static>]: Debug + Unpin);
    implements!([Traffic]: AutoTraits + Copy + Debug + Default + Eq);

    const _: fn() -> Result<Cluster> = Cluster::join;

    methods!(Cluster as &Cluster {
        rank() -> usize;
        ranks() -> usize;
        take_traffic() -> Traffic;
        solve_beam(solver: &beam::Solver) -> Result<Answers<beam::Report>>;
    });

    methods!(Band<'a> as &Band<'a> {
        width() -> usize;
        height() -> usize;
        run(run: Run) -> Result<seats::Report>;
        history(run: Run) -> Result<(seats::Report, Vec<u64>)>;
    });

    fn agree<T>(cluster: &Cluster, result: Result<T>) -> Result<T> {
        cluster.agree::<T>(result)
    }

    fn open(cluster: &Cluster, loader: &Loader, path: impl AsRef<Path>) -> Result<Grid<'static>> {
        cluster.open(loader, path)
    }

    fn open_band<'a>(cluster: &'a Cluster, loader: &Loader, path: impl AsRef<Path>) -> Result<Band<'a>> {
        cluster.open_band(loader, path)
    }

    fn all_starts(
        cluster: &Cluster,
        solver: &beam::Solver,
    ) -> Result<impl ExactSizeIterator<Item = beam::Report> + AutoTraits + use<>> {
        cluster.all_starts(solver)
    }

    fn covariant<'long: 'short, 'short>(band: Band<'long>) -> Band<'short> {
        band
    }

    /// A band may be dropped after its cluster.
    fn drop_order(loader: &Loader) {
        let _band;
        let cluster = Cluster::join().unwrap();
        _band = cluster.open_band(loader, "");
    }

    fn traffic_fields(Traffic { generations, messages, bytes, .. }: Traffic) -> [u64; 3] {
        [generations, messages, bytes]
    }
}
