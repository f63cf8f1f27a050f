//! How long cancelled work on a billion cells takes to return, in each of its phases.
//!
//!     cargo bench --bench cancel [-- NAME...]
//!
//! A job whose name holds none of the NAMEs is left out. Each job is run once to see its phases, for at most [`PATIENCE`].
//! It is then run again for each phase, and cancelled at the start and in the middle of that. It needs about 8 GB.

mod recording;

use std::time::Duration;

use gridsolve::generate::{Generator, Pattern};
use gridsolve::{ErrorKind, Grid, Loader, Progress, Puzzle, Result, beam, seats};
use recording::lane::Detail;
use recording::recorder::{self, PhaseVisit, Recording};

const SIDE: usize = 32_000;
const PATIENCE: Duration = Duration::from_secs(4);
/// A phase shorter than this cannot hold up a cancellation for long.
const SHORT_PHASE: Duration = Duration::from_millis(20);

type Job<'a> = &'a (dyn Fn(&Progress) -> Result<()> + Sync);

/// A run that was cancelled, unless it ended first.
struct Cancelled {
    phases: Vec<PhaseVisit>,
    ended: Duration,
    /// How long it went on after it was cancelled.
    latency: Duration,
}

/// Runs `job`, and cancels it `delay` after its phase number `phase` has begun.
fn cancel(job: Job, phase: usize, delay: Duration) -> Cancelled {
    let (progress, recording) = (Progress::new(), Recording::new(Detail::Totals));
    std::thread::scope(|scope| {
        let running = scope.spawn(|| rayon::scope(|_| recording.record("other", || job(&progress)).0));
        let is_due = || recording.visits().get(phase).is_some_and(|visit| recording.now() >= visit.start + delay);
        while !running.is_finished() && !is_due() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let cancelled = recording.now();
        progress.cancel();
        if let Err(error) = running.join().unwrap() {
            assert_eq!(error.kind(), ErrorKind::Cancelled, "{error}");
        }
        let ended = recording.now();
        Cancelled { phases: recording.visits(), ended, latency: ended - cancelled }
    })
}

fn measure(name: &str, job: Job) {
    let first = cancel(job, 0, PATIENCE);
    let ends = first.phases.iter().skip(1).map(|next| next.start).chain([first.ended]);
    for (index, (&PhaseVisit { name: phase, start }, end)) in first.phases.iter().zip(ends).enumerate() {
        let length = end - start;
        if length >= SHORT_PHASE {
            let worst = cancel(job, index, Duration::ZERO).latency.max(cancel(job, index, length / 2).latency);
            let was_cut_short = (start..=end).contains(&(first.ended - first.latency));
            let worst = if was_cut_short { worst.max(first.latency) } else { worst };
            println!("{name:24}{phase:14}lasts {:6} ms, returns within {:4} ms", length.as_millis(), worst.as_millis());
        }
    }
}

fn main() {
    recorder::subscribe(false);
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
