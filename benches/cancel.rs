//! How long cancelled work on a billion cells takes to return, in each of its phases.
//!
//!     cargo bench --bench cancel [-- NAME...]
//!
//! A job whose name holds none of the NAMEs is left out. Each job is run once to see its phases, for at most [`PATIENCE`].
//! It is then run again for each phase, and cancelled at the start and in the middle of that. It needs about 8 GB.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use gridsolve::generate::{Generator, Pattern};
use gridsolve::{ErrorKind, Grid, Loader, Progress, Puzzle, Result, beam, seats};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

const SIDE: usize = 32_000;
const PATIENCE: Duration = Duration::from_secs(4);
/// A phase shorter than this cannot hold up a cancellation for long.
const SHORT_PHASE: Duration = Duration::from_millis(20);

/// The phases of the current run, each with when it began.
static PHASES: Mutex<Vec<(&str, Instant)>> = Mutex::new(Vec::new());

struct PhaseLog;

impl Subscriber for PhaseLog {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == "gridsolve::phase"
    }

    fn new_span(&self, span: &Attributes) -> Id {
        PHASES.lock().unwrap().push((span.metadata().name(), Instant::now()));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

type Job<'a> = &'a (dyn Fn(&Progress) -> Result<()> + Sync);

/// Runs `job`, and cancels it `delay` after its phase number `phase` has begun. Returns how long it went on after that.
fn latency(job: Job, phase: usize, delay: Duration) -> Duration {
    PHASES.lock().unwrap().clear();
    let progress = Progress::new();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| job(&progress));
        let is_due = || PHASES.lock().unwrap().get(phase).is_some_and(|(_, began)| began.elapsed() >= delay);
        while !running.is_finished() && !is_due() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let cancelled = Instant::now();
        progress.cancel();
        if let Err(error) = running.join().unwrap() {
            assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}");
        }
        cancelled.elapsed()
    })
}

fn measure(name: &str, job: Job) {
    let at_patience = latency(job, 0, PATIENCE);
    let phases = PHASES.lock().unwrap().clone();
    let ends = phases.iter().skip(1).map(|&(_, began)| began).chain([Instant::now()]).collect::<Vec<_>>();
    for (index, (&(phase, began), end)) in phases.iter().zip(ends).enumerate() {
        let length = end - began;
        if length >= SHORT_PHASE {
            let worst = latency(job, index, Duration::ZERO).max(latency(job, index, length / 2));
            let worst = if index + 1 == phases.len() { worst.max(at_patience) } else { worst };
            println!("{name:24}{phase:14}lasts {:6} ms, returns within {:4} ms", length.as_millis(), worst.as_millis());
        }
    }
}

fn main() {
    tracing::subscriber::set_global_default(PhaseLog).unwrap();
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |job: &str| names.is_empty() || names.iter().any(|name| job.contains(name));
    let on_grid = |name: &str, generator: Generator, job: &(dyn Fn(&Grid, &Progress) -> Result<()> + Sync)| {
        if is_wanted(name) {
            let grid = generator.grid().unwrap();
            measure(name, &|progress| job(&grid, progress));
        }
    };
    let [beam_grid, seats_grid] = [Puzzle::Beam, Puzzle::Seats].map(|puzzle| Generator::new(puzzle, SIDE, SIDE));

    if is_wanted("generate") {
        measure("generate", &|progress| beam_grid.progress(progress).grid().map(drop));
    }
    if is_wanted("read") {
        let mut text = Vec::new();
        beam_grid.write_to(&mut text).unwrap();
        measure("read bytes", &|progress| Loader::new(Puzzle::Beam).progress(progress).borrow(&text).map(drop));
        measure("read stream", &|progress| Loader::new(Puzzle::Beam).progress(progress).read(&text[..]).map(drop));
    }

    let motif = Grid::from_bytes(Puzzle::Beam, b"\\//\n|/.\n").unwrap();
    for (name, generator, engine) in [
        ("beam random", beam_grid, beam::Engine::Auto),
        ("beam mirrors", beam_grid.pattern(Pattern::Mirrors), beam::Engine::Auto),
        ("beam path", beam_grid.pattern(Pattern::Path), beam::Engine::Auto),
        ("beam motif", beam_grid.repeat(&motif), beam::Engine::Auto),
        ("beam trace", beam_grid, beam::Engine::Trace),
    ] {
        on_grid(name, generator, &|grid, progress| {
            beam::Solver::new(grid).engine(engine).progress(progress).solve().map(drop)
        });
    }
    on_grid("beam times", beam_grid, &|grid, progress| {
        beam::Solver::new(grid).progress(progress).times(beam::Start::PART1, grid.region(), |_, _, _| ())
    });

    for (name, generator, engine) in [
        ("seats random", seats_grid, seats::Engine::Auto),
        ("seats half", seats_grid.density(0.5), seats::Engine::Auto),
        ("seats sparse", seats_grid.density(0.1), seats::Engine::Auto),
        ("seats mixed", seats_grid.pattern(Pattern::Mixed), seats::Engine::Auto),
        ("seats csr", seats_grid.density(0.1), seats::Engine::Csr),
    ] {
        on_grid(name, generator, &|grid, progress| {
            seats::Solver::new(grid).engine(engine).progress(progress).solve().map(drop)
        });
    }
}
