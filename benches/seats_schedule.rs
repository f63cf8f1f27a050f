//! Predicts how solving both parts of a random seats grid would scale, from a run on one thread.
//!
//!     cargo bench --bench seats_schedule -- [SIDE]
//!
//! The work is cut as for 16 and for 64 cores. The library marks each fork and each task, and this hands a fork's tasks
//! in order to whichever core would be free first. The *chain* is the busiest core of each fork, all that lies outside
//! the forks, and the cost of a meeting for each fork. The prediction is the time of one thread, with the work cut as
//! for one, over that chain. It leaves out the bandwidth of memory, and moving blocks from one core's cache to another's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle, seats};
use rayon::ThreadPoolBuilder;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

const RUNS: usize = 3;

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let side = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(16_000);
    let grid = Generator::new(Puzzle::Seats, side, side).seed(1).grid().unwrap();
    let handoff = handoff_seconds();
    println!("{side}x{side}, the median of {RUNS} runs; a fork and join of two threads takes {:.2} µs", handoff * 1e6);
    for cores in [16usize, 64] {
        // Rayon spreads a fork as a binary tree.
        let meeting = handoff * f64::from(cores.ilog2());
        let predict = |_| {
            let (alone, (work, schedule)) = (record(&grid, 1).0, record(&grid, cores));
            let chain = work - schedule.in_forks + schedule.in_chains + schedule.forks as f64 * meeting;
            (alone / chain, alone, work, chain, schedule.forks)
        };
        let mut runs: Vec<_> = (0..RUNS).map(predict).collect();
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (speedup, alone, work, chain, forks) = runs[RUNS / 2];
        let [alone, work, chain, meeting] = [alone * 1e3, work * 1e3, chain * 1e3, meeting * 1e6];
        println!(
            "{cores} cores: work {work:.0} ms over a chain of {chain:.1} ms, with {forks} meetings of {meeting:.1} µs, \
             is {:.1}; one thread takes {alone:.0} ms, so the predicted speedup is {speedup:.1}",
            work / chain
        );
    }
}

/// The median time of a fork and join in which a second thread really takes part.
fn handoff_seconds() -> f64 {
    let time = |_| {
        let (arrived, began) = (AtomicUsize::new(0), Instant::now());
        let meet = || {
            arrived.fetch_add(1, Relaxed);
            while arrived.load(Relaxed) < 2 {
                std::hint::spin_loop();
            }
        };
        rayon::join(meet, meet);
        began.elapsed().as_secs_f64()
    };
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let mut times: Vec<f64> = pool.install(|| (0..1001).map(time).collect());
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The seconds and the schedule of a solve in a pool of so many `threads`, of which only one is ever started.
fn record(grid: &Grid, threads: usize) -> (f64, Schedule) {
    let measure = || {
        let builder = ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        let _pool = builder.spawn_handler(|_| Ok(())).build().unwrap();
        let recorder = Arc::new(Recorder(Mutex::new(Schedule { cores: vec![0.0; threads], ..Schedule::default() })));
        let began = Instant::now();
        tracing::subscriber::with_default(recorder.clone(), || seats::solve(grid).unwrap());
        (began.elapsed().as_secs_f64(), std::mem::take(&mut *recorder.0.lock().unwrap()))
    };
    std::thread::scope(|scope| scope.spawn(measure).join().unwrap())
}

struct Recorder(Mutex<Schedule>);

/// Times are in seconds.
#[derive(Default)]
struct Schedule {
    /// When each open span began. The first is a fork, the second a task, and any others are part of that task.
    open: Vec<Instant>,
    /// The work that each core has in the open fork.
    cores: Vec<f64>,
    forks: u64,
    in_forks: f64,
    in_chains: f64,
}

impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == "gridsolve::task"
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        self.0.lock().unwrap().open.push(Instant::now());
    }

    fn exit(&self, _: &Id) {
        let schedule = &mut *self.0.lock().unwrap();
        let seconds = schedule.open.pop().unwrap().elapsed().as_secs_f64();
        match schedule.open.len() {
            0 => {
                schedule.forks += 1;
                schedule.in_forks += seconds;
                schedule.in_chains += schedule.cores.iter_mut().map(std::mem::take).fold(0.0, f64::max);
            }
            1 => *schedule.cores.iter_mut().min_by(|a, b| a.total_cmp(b)).unwrap() += seconds,
            _ => {}
        }
    }

    fn event(&self, _: &Event) {}

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}
