//! Sharing work in the caller's rayon pool.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::Result;

/// Below this many cells, linear work takes less time than waking a thread, so the pool is left alone.
const SMALL_GRID: u64 = 1 << 17;

/// The threads worth using for work that is linear in `cells`.
pub(crate) fn threads_for(cells: u64) -> usize {
    if cells < SMALL_GRID { 1 } else { rayon::current_num_threads() }
}

/// The cores that the process could use when this was first called, which is what the engines plan for.
///
/// The system counts those of the calling thread. So call this before binding threads to CPUs.
pub fn available_cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// As many of `threads` as can run at once.
pub(crate) fn within_cores(threads: usize) -> usize {
    if threads > 1 { threads.min(available_cores()) } else { threads }
}

/// The numbers below `len`, `size` at a time.
pub(crate) fn batches(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> + Send {
    (0..len).step_by(size).map(move |first| first..len.min(first + size))
}

/// Calls `work` with each index and item, in the pool unless `threads` is 1.
pub(crate) fn for_each<T: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(usize, T) -> Result<()> + Sync,
) -> Result<()> {
    for_each_with(threads, items, || Ok(()), |(), index, item| work(index, item))
}

/// Like [`for_each`], with scratch space that each of the `threads` workers makes once and reuses.
///
/// Workers take the items in order, one at a time, so uneven items balance out. Rayon's own `for_each_init` would make
/// the scratch space once per split. Once a worker has failed, the others take no more items.
pub(crate) fn for_each_with<T: Send, S>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    init: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, usize, T) -> Result<()> + Sync,
) -> Result<()> {
    let threads = threads.min(items.size_hint().1.unwrap_or(usize::MAX));
    let queue = Mutex::new(Some(items.enumerate()));
    let next = || lock(&queue).as_mut()?.next();
    let drain = || {
        let mut scratch = {
            let _task = (size_of::<S>() > 0).then(|| task_span(None));
            init()?
        };
        std::iter::from_fn(next).try_for_each(|(index, item)| {
            let _task = task_span(None);
            work(&mut scratch, index, item)
        })
    };
    fork(threads, &|| drain().inspect_err(|_| *lock(&queue) = None))
}

/// Runs `worker` so many times at once. It is not generic, so that rayon's code is compiled once and not for each caller.
fn fork(threads: usize, worker: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    let _fork = fork_span();
    match threads {
        0 => Ok(()),
        1 => worker(),
        _ => (0..threads).into_par_iter().with_max_len(1).try_for_each(|_| worker()),
    }
}

/// Marks the time from a fork to its join. Outside the tasks that it runs meanwhile, the thread counts as waiting.
#[inline]
pub(crate) fn fork_span() -> tracing::span::EnteredSpan {
    tracing::trace_span!(target: "gridsolve::task", "fork").entered()
}

/// Marks a piece of work that runs beside others. Tasks with the same `key` run in turn.
#[inline]
pub(crate) fn task_span(key: Option<usize>) -> tracing::span::EnteredSpan {
    tracing::trace_span!(target: "gridsolve::task", "task", key).entered()
}

/// Records that the next task with this `key` needs what the current one has done.
#[inline]
pub(crate) fn task_precedes(key: usize) {
    tracing::trace!(target: "gridsolve::prediction", key);
}

/// Whether a benchmark is predicting a larger machine, and so wants the work cut for all the pool's threads.
pub(crate) fn is_predicting() -> bool {
    tracing::enabled!(target: "gridsolve::prediction", tracing::Level::TRACE)
}

/// Locks even a poisoned mutex: rayon passes the panic that poisoned it on to the caller anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, ErrorKind};

    #[test]
    fn one_failure_ends_endless_work() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let work =
            |index, ()| if index == 50_000 { Err(Error::new(ErrorKind::OutOfMemory, "no room")) } else { Ok(()) };
        let ended = pool.install(|| for_each(4, std::iter::repeat(()), work));
        assert_eq!(ended.unwrap_err().kind(), ErrorKind::OutOfMemory);
    }
}
