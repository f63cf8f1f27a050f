//! Thread pools of the size asked for, on the CPUs asked for.

use std::fmt::Display;
use std::io;

use anyhow::{Result, anyhow};
use memmap2::MmapMut;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::cpus::CpuList;
use super::{allocator, cpus, failure};

/// More than any one machine has cores. Idle workers poll each other, so far more would never get to work.
const MOST_THREADS: usize = 2048;
/// The stack that Rust gives a thread.
const STACK: usize = 2 << 20;
/// What else a thread takes as it starts: guard pages, a stack for signals, and its first allocations.
const BESIDE_STACK: usize = 64 << 10;
/// The most by which the heap grows at once.
const HEAP_STEP: usize = 1 << 20;

/// The cores that this process may use, however its threads have been bound since.
pub fn cores() -> usize {
    gridsolve::available_cores()
}

/// The number of threads to start. If `asked` is 0, it comes from `cpus`, `RAYON_NUM_THREADS` or the cores, in that
/// order.
pub fn resolve(asked: usize, cpus: Option<&CpuList>) -> Result<usize> {
    let from_environment = || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&threads| threads > 0);
    let listed = cpus.map(|cpus| cpus.as_slice().len());
    let threads = if asked > 0 { asked } else { listed.or_else(from_environment).unwrap_or_else(cores) };
    if let Some(listed) = listed.filter(|&listed| threads > listed) {
        let remedy = "name a CPU once for each thread that is to run on it";
        return Err(failure::usage(format!("{threads} threads are more than the {listed} in --cpus; {remedy}")));
    }
    if threads > MOST_THREADS {
        let remedy = format!("this machine has {} cores, so try --threads {0}", cores());
        return Err(failure::usage(format!("{threads} threads are more than the limit of {MOST_THREADS}; {remedy}")));
    }
    Ok(threads)
}

/// Starts the pool that this thread's parallel work runs in from now on. This thread becomes one of its workers, so
/// no work has to be handed over to the pool.
pub fn start(asked: usize) -> Result<usize> {
    start_on(asked, None)
}

/// Like [`start`], with each worker bound to its own of the `cpus`.
pub fn start_on(asked: usize, cpus: Option<&CpuList>) -> Result<usize> {
    let threads = resolve(asked, cpus)?;
    // `build_global` would wait for every thread to start, which takes longer than solving a small grid.
    std::mem::forget(build(ThreadPoolBuilder::new().use_current_thread(), threads, threads - 1, cpus)?);
    cpus.map_or(Ok(()), |cpus| cpus.pin_this_thread(0))?;
    Ok(threads)
}

/// A pool that this thread is no part of. Worker i runs on the ith of the `cpus`.
pub fn separate(threads: usize, cpus: Option<&CpuList>) -> Result<ThreadPool> {
    build(ThreadPoolBuilder::new(), threads, threads, cpus)
}

fn build(builder: ThreadPoolBuilder, threads: usize, new_threads: usize, cpus: Option<&CpuList>) -> Result<ThreadPool> {
    check_room(new_threads).map_err(|error| refusal(threads, &error))?;
    if cpus.is_some() {
        // `cores` caches its first answer, which must come before this thread is bound to one CPU.
        cores();
    }
    let spawn = |worker: ThreadBuilder| {
        let index = worker.index();
        let thread = std::thread::Builder::new().spawn(|| worker.run())?;
        match cpus {
            Some(cpus) => cpus.pin(&thread, index)?,
            None => cpus::move_off_this_cpu(&thread),
        }
        Ok(())
    };
    let pool = builder.num_threads(threads).spawn_handler(spawn).build().map_err(|error| refusal(threads, &error))?;
    if allocator::is_capped() {
        // Waits for every thread to start, before the work uses up the memory that they need.
        pool.broadcast(|_| ());
    }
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
