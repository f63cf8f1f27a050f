//! Predicts how reading and solving a random beam grid would scale, from a run on one thread.
//!
//!     cargo bench --bench beam_schedule -- [SIDE]
//!
//! The work is cut as for 16 and for 64 cores. The library marks each fork, each task, and which tasks wait
//! for which. From their times this finds the *work*, and the *span*: the longest chain that must run in turn, with all
//! that lies outside the forks. By Brent's bound, p cores then need at most the span plus a p-th of the rest. That
//! leaves out the bandwidth of memory and the time to wake a thread.

mod recording;

use std::collections::HashMap;
use std::path::Path;

use gridsolve::generate::Generator;
use gridsolve::{Grid, Puzzle, beam};
use recording::lane::Mark;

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

/// In seconds, with the work cut as for so many `threads`.
fn work_and_span(path: &Path, threads: usize) -> (f64, f64) {
    let marks =
        recording::marks_as_if_on(threads, || _ = beam::solve(&Grid::open(Puzzle::Beam, path).unwrap()).unwrap());
    let work = marks[marks.len() - 1].1;
    let (mut span, mut depth, mut fork) = (work, 0, Fork::default());
    for &(mark, time) in &marks[1..marks.len() - 1] {
        match mark {
            Mark::Precedes(key) => _ = fork.precede(Some(key), time),
            Mark::End => {
                depth -= 1;
                fork.close(depth, time);
                if depth == 0 {
                    span += fork.longest_chain - (time - fork.began);
                }
            }
            _ => {
                if depth == 0 {
                    fork = Fork { began: time, ..Fork::default() };
                }
                if let Mark::Task(key) = mark {
                    fork.open_task(key, depth, time);
                }
                depth += 1;
            }
        }
    }
    (work, span)
}

/// An outermost fork. Chains are in seconds from its beginning, as if every task had a core of its own.
#[derive(Default)]
struct Fork {
    began: f64,
    /// The outermost open task. One inside it is part of it.
    task: Option<Task>,
    /// For each key, the chain that its next task must wait for.
    ready: HashMap<u64, f64>,
    longest_chain: f64,
}

struct Task {
    key: Option<u64>,
    /// The marks that are open around it.
    depth: usize,
    ready: f64,
    began: f64,
}

impl Fork {
    fn open_task(&mut self, key: Option<u64>, depth: usize, time: f64) {
        let ready = key.and_then(|key| self.ready.get(&key)).copied().unwrap_or(0.0);
        self.task.get_or_insert(Task { key, depth, ready, began: time });
    }

    fn close(&mut self, depth: usize, time: f64) {
        if let Some(key) = self.task.as_ref().filter(|task| task.depth == depth).map(|task| task.key) {
            self.longest_chain = self.precede(key, time).max(self.longest_chain);
            self.task = None;
        }
    }

    /// Lets the next task of `key` wait for what the current one has done so far, and returns that chain.
    fn precede(&mut self, key: Option<u64>, time: f64) -> f64 {
        let chain = self.task.as_ref().map_or(0.0, |task| task.ready + time - task.began);
        if let Some(key) = key {
            let ready = self.ready.entry(key).or_default();
            *ready = ready.max(chain);
        }
        chain
    }
}
