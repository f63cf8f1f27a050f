//! Predicts how solving both parts of a random seats grid would scale, from a run on one thread.
//!
//!     cargo bench --bench seats_schedule -- [SIDE]
//!
//! The work is cut as for 16 and for 64 cores. The library marks each fork and each task, and this hands a fork's tasks
//! in order to whichever core would be free first. The *chain* is the busiest core of each fork, all that lies outside
//! the forks, and the cost of a barrier for each fork. The prediction is the time of one thread, with the work cut as
//! for one, over that chain. It leaves out the bandwidth of memory, and moving blocks from one core's cache to another's.
//!
//! One interruption would lengthen the chain by all its time. The schedule is the same in every run, so each piece of it
//! counts with its least time in several.

mod recording;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use gridsolve::generate::Generator;
use gridsolve::seats::{Run, Solver};
use gridsolve::{Grid, Puzzle};
use rayon::ThreadPoolBuilder;
use recording::lane::Mark;

const RUNS: usize = 7;
const CORES: [usize; 3] = [1, 16, 64];

fn main() {
    if !std::env::args().any(|arg| arg == "--bench") {
        return;
    }
    let side = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(16_000);
    let grid = Generator::new(Puzzle::Seats, side, side).seed(1).grid().unwrap();
    let handoff = handoff_seconds();
    let [alone, many @ ..] = least_times(&grid);
    let alone = alone.work();
    println!("{side}x{side}: one thread takes {:.0} ms, and a fork of two {:.2} µs", alone * 1e3, handoff * 1e6);
    for (&cores, forks) in CORES[1..].iter().zip(many) {
        // Rayon spreads a fork as a binary tree.
        let barrier = handoff * f64::from(cores.ilog2());
        let (work, barriers) = (forks.work(), forks.0.len());
        let serial: f64 = forks.0.iter().map(|fork| fork.serial).sum();
        let chain = serial + forks.0.iter().map(|fork| fork.busiest_of(cores) + barrier).sum::<f64>();
        println!(
            "{cores} cores: work {:.0} ms over a chain of {:.1} ms is {:.1}, with {:.1} ms serial and {barriers} barriers \
             of {:.1} µs; predicted speedup {:.1}",
            work * 1e3,
            chain * 1e3,
            work / chain,
            serial * 1e3,
            barrier * 1e6,
            alone / chain
        );
    }
}

/// Times are in seconds.
struct Fork {
    /// The time since the fork before.
    serial: f64,
    tasks: Vec<f64>,
}

impl Fork {
    fn busiest_of(&self, cores: usize) -> f64 {
        let mut cores = vec![0.0f64; cores];
        for task in &self.tasks {
            *cores.iter_mut().min_by(|a, b| a.total_cmp(b)).unwrap() += task;
        }
        cores.into_iter().fold(0.0, f64::max)
    }
}

struct Forks(Vec<Fork>);

impl Forks {
    fn work(&self) -> f64 {
        self.0.iter().map(|fork| fork.serial + fork.tasks.iter().sum::<f64>()).sum()
    }
}

/// The runs for each of the [`CORES`] are made by turns.
fn least_times(grid: &Grid) -> [Forks; 3] {
    let mut all = CORES.map(|cores| record(grid, cores));
    for _ in 1..RUNS {
        for (least, run) in all.iter_mut().zip(CORES.map(|cores| record(grid, cores))) {
            assert!(least.iter().map(|fork| fork.tasks.len()).eq(run.iter().map(|fork| fork.tasks.len())));
            for (least, fork) in least.iter_mut().zip(run) {
                least.serial = least.serial.min(fork.serial);
                least.tasks.iter_mut().zip(fork.tasks).for_each(|(least, task)| *least = least.min(task));
            }
        }
    }
    all.map(Forks)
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

/// The forks of a solve whose work is cut as for so many `threads`. The last has no tasks, and holds the serial end.
fn record(grid: &Grid, threads: usize) -> Vec<Fork> {
    // A small grid would run its parts side by side, as two tasks that hide all the forks inside them.
    let solve_in_turn = || [Run::PART1, Run::PART2].into_iter().for_each(|run| _ = Solver::new(grid).run(run).unwrap());
    let marks = recording::marks_as_if_on(threads, solve_in_turn);
    // At depth 0 a mark is a fork, and at 1 a task. Deeper ones are part of that task. `since` is when the open task
    // began, or else when the last fork ended.
    let (mut forks, mut depth, mut since) = (Vec::<Fork>::new(), 0, 0.0);
    for &(mark, time) in &marks[1..] {
        match (mark, depth) {
            (Mark::Precedes(_), _) => continue,
            (_, 0) => forks.push(Fork { serial: time - since, tasks: Vec::new() }),
            (_, 1) => since = time,
            (Mark::End, 2) => forks.last_mut().unwrap().tasks.push(time - since),
            _ => {}
        }
        depth += if mark == Mark::End { -1 } else { 1 };
    }
    forks
}
