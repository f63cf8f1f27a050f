//! Predicts how reading and solving a random beam grid would scale, from a run on one thread.
//!
//!     cargo bench --bench beam_schedule -- [SIDE]
//!
//! The work is cut as for 16 and for 64 cores. The library marks each fork, each task, and which tasks wait
//! for which. From their times this finds the *work*, and the *span*: the longest chain that must run in turn, with all
//! that lies outside the forks. By Brent's bound, p cores then need at most the span plus a p-th of the rest. That
//! leaves out the bandwidth of memory and the time to wake a thread.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle, beam};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

const RUNS: usize = 5;

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let side = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(16_000);
    let file = tempfile::NamedTempFile::new().unwrap();
    Generator::new(Puzzle::Beam, side, side).seed(1).write_to(file.as_file()).unwrap();

    println!("{side}x{side}, the median of {RUNS} runs");
    for cores in [16, 64] {
        let mut runs: Vec<_> = (0..RUNS).map(|_| work_and_span(file.path(), cores)).collect();
        runs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (work, span) = runs[RUNS / 2];
        let speedup = work / (span + (work - span) / cores as f64);
        let (ratio, work, span) = (work / span, work * 1e3, span * 1e3);
        println!(
            "{cores} cores: work {work:.1} ms over span {span:.2} ms is {ratio:.0}; predicted speedup {speedup:.1}"
        );
    }
}

/// In seconds, from a pool of so many `threads` of which only one is ever started.
fn work_and_span(path: &Path, threads: usize) -> (f64, f64) {
    let measure = || {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        let _pool = builder.spawn_handler(|_| Ok(())).build().unwrap();
        let (recorder, began) = (Arc::new(Recorder::default()), Instant::now());
        let solve = || beam::solve(&Grid::open(Puzzle::Beam, path).unwrap()).unwrap();
        tracing::subscriber::with_default(recorder.clone(), solve);
        let (work, schedule) = (began.elapsed().as_secs_f64(), recorder.0.lock().unwrap());
        (work, work - schedule.in_forks + schedule.in_chains)
    };
    std::thread::scope(|scope| scope.spawn(measure).join().unwrap())
}

#[derive(Default)]
struct Recorder(Mutex<Schedule>);

/// Times are in seconds. Within a fork they count from its beginning, as if every task had a core of its own.
#[derive(Default)]
struct Schedule {
    in_forks: f64,
    forked: Option<Instant>,
    in_chains: f64,
    /// Whether each open span is a task that is being timed. One inside another is part of that.
    open: Vec<bool>,
    task: Option<Task>,
    /// For each key, when its next task may begin.
    ready: HashMap<u64, f64>,
    longest_chain: f64,
}

struct Task {
    key: Option<u64>,
    ready: f64,
    began: Instant,
}

impl Schedule {
    /// Lets the next task of `key` wait for what the current one has done so far, and returns when that is.
    fn precede(&mut self, key: Option<u64>) -> f64 {
        let now = self.task.as_ref().map_or(0.0, |task| task.ready + task.began.elapsed().as_secs_f64());
        if let Some(key) = key {
            let ready = self.ready.entry(key).or_default();
            *ready = ready.max(now);
        }
        now
    }
}

impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == "gridsolve::task"
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let (mut schedule, mut key) = (self.0.lock().unwrap(), Key(None));
        let is_timed = span.metadata().name() == "task" && schedule.task.is_none();
        schedule.forked.get_or_insert_with(Instant::now);
        schedule.open.push(is_timed);
        if is_timed {
            span.record(&mut key);
            let ready = key.0.and_then(|key| schedule.ready.get(&key)).copied().unwrap_or(0.0);
            schedule.task = Some(Task { key: key.0, ready, began: Instant::now() });
        }
        Id::from_u64(1)
    }

    fn event(&self, event: &Event) {
        let mut key = Key(None);
        event.record(&mut key);
        self.0.lock().unwrap().precede(key.0);
    }

    fn exit(&self, _: &Id) {
        let schedule = &mut *self.0.lock().unwrap();
        if schedule.open.pop() == Some(true) {
            let ended = schedule.precede(schedule.task.as_ref().and_then(|task| task.key));
            schedule.task = None;
            schedule.longest_chain = schedule.longest_chain.max(ended);
        }
        if schedule.open.is_empty() {
            schedule.in_chains += std::mem::take(&mut schedule.longest_chain);
            schedule.in_forks += schedule.forked.take().unwrap().elapsed().as_secs_f64();
            schedule.ready.clear();
        }
    }

    fn enter(&self, _: &Id) {}

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

struct Key(Option<u64>);

impl Visit for Key {
    fn record_u64(&mut self, _: &Field, value: u64) {
        self.0 = Some(value);
    }

    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}
