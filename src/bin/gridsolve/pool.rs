//! Thread pools of the size asked for.

use anyhow::{Result, anyhow};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::failure;

/// More than any one machine has cores. Idle workers poll each other, so far more would never get to work.
const MOST_THREADS: usize = 2048;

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
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()
        .map_err(|error| refusal(threads, &error))?;
    Ok(threads)
}

pub fn separate(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| refusal(threads, &error))
}

fn refusal(threads: usize, error: &ThreadPoolBuildError) -> anyhow::Error {
    let stacks = threads * 2;
    anyhow!("cannot start {threads} threads, whose stacks need {stacks} MB: {error}; ask for fewer with --threads")
}
