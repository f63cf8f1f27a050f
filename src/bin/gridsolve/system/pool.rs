//! Thread pools of the size asked for.

use std::fmt::Display;
use std::io;

use anyhow::{Result, anyhow};
use memmap2::MmapMut;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{allocator, failure};

/// More than any one machine has cores. Idle workers poll each other, so far more would never get to work.
const MOST_THREADS: usize = 2048;
/// The stack that Rust gives a thread.
const STACK: usize = 2 << 20;
/// What else a thread takes as it starts: guard pages, a stack for signals, and its first allocations.
const BESIDE_STACK: usize = 64 << 10;
/// The most by which the heap grows at once.
const HEAP_STEP: usize = 1 << 20;

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The threads that a request stands for.
pub fn resolve(asked: usize) -> Result<usize> {
    let from_environment = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&threads| threads > 0);
    let threads = if asked > 0 { asked } else { from_environment().unwrap_or_else(cores) };
    if threads > MOST_THREADS {
        let remedy = format!("this machine has {} cores, so try --threads {0}", cores());
        return Err(failure::usage(format!("{threads} threads are more than the limit of {MOST_THREADS}; {remedy}")));
    }
    Ok(threads)
}

/// Starts the global pool. This thread becomes one of its workers, so parallel work never has to enter it.
pub fn start(asked: usize) -> Result<usize> {
    let threads = resolve(asked)?;
    check_room(threads - 1).map_err(|error| refusal(threads, &error))?;
    let builder = ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    builder.build_global().map_err(|error| refusal(threads, &error))?;
    Ok(threads)
}

/// A pool beside the global one.
pub fn separate(threads: usize) -> Result<ThreadPool> {
    check_room(threads).map_err(|error| refusal(threads, &error))?;
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| refusal(threads, &error))?;
    // Every thread has started before the work can take its room. `build_global` waits for that by itself.
    pool.broadcast(|_| ());
    Ok(pool)
}

/// Fails unless `threads` more fit under the cap on memory. A thread that gets its stack but not the little that it
/// needs next would abort the process.
pub fn check_room(threads: usize) -> io::Result<()> {
    if threads > 0 && allocator::is_capped() {
        MmapMut::map_anon(threads * (STACK + BESIDE_STACK) + HEAP_STEP)?;
    }
    Ok(())
}

fn refusal(threads: usize, error: &dyn Display) -> anyhow::Error {
    let stacks = (threads * STACK) >> 20;
    anyhow!("cannot start {threads} threads, whose stacks need {stacks} MB: {error}; ask for fewer with --threads")
}
