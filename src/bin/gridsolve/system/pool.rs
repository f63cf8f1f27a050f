//! Thread pools of the size asked for.

use std::fmt::Display;
use std::io;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use memmap2::MmapMut;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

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

/// Starts the pool that this thread's parallel work runs in from now on. This thread becomes one of its workers, so
/// work never has to enter it.
pub fn start(asked: usize) -> Result<usize> {
    let threads = resolve(asked)?;
    // `build_global` would wait for every thread to start, which takes longer than solving a small grid.
    std::mem::forget(build(ThreadPoolBuilder::new().use_current_thread(), threads, threads - 1)?);
    Ok(threads)
}

/// A pool that this thread is no part of.
pub fn separate(threads: usize) -> Result<ThreadPool> {
    build(ThreadPoolBuilder::new(), threads, threads)
}

fn build(builder: ThreadPoolBuilder, threads: usize, new_threads: usize) -> Result<ThreadPool> {
    check_room(new_threads).map_err(|error| refusal(threads, &error))?;
    let spawn = |worker: ThreadBuilder| std::thread::Builder::new().spawn(|| worker.run()).map(move_off_this_core);
    let pool = builder.num_threads(threads).spawn_handler(spawn).build().map_err(|error| refusal(threads, &error))?;
    if allocator::is_capped() {
        // Every thread must have started before the work can take its room.
        pool.broadcast(|_| ());
    }
    Ok(pool)
}

/// Linux may queue a new thread behind its parent, and take ten milliseconds to move it to an idle core. This moves it at
/// once, and leaves it free to run anywhere.
#[cfg(target_os = "linux")]
fn move_off_this_core(thread: JoinHandle<()>) {
    let (thread, size) = (std::os::unix::thread::JoinHandleExt::as_pthread_t(&thread), size_of::<libc::cpu_set_t>());
    // SAFETY: zeros are an empty set, `size` is that of the sets, and the thread's handle lives until the end.
    unsafe {
        let mut allowed: libc::cpu_set_t = std::mem::zeroed();
        let core = libc::sched_getcpu() as usize;
        if core < 8 * size && libc::sched_getaffinity(0, size, &mut allowed) == 0 {
            let mut others = allowed;
            libc::CPU_CLR(core, &mut others);
            libc::pthread_setaffinity_np(thread as _, size, &others);
            libc::pthread_setaffinity_np(thread as _, size, &allowed);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn move_off_this_core(_: JoinHandle<()>) {}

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
