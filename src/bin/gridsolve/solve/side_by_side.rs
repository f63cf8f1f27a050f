//! Running numbered jobs on every thread, with their outputs in order.
//!
//! Each worker takes the next job, and leaves its output in a reorder buffer. Whichever worker completes the front of
//! that buffer emits it, so no thread is woken for that. When a job turns out to be large, the workers finish what they
//! hold and stop; the large job then runs alone on the whole pool, and they begin again.
//!
//! The library shares its work among the threads of the current rayon pool. So to keep a small job on one thread, each
//! worker hands it to a pool of one thread, and sleeps meanwhile.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The places in the reorder buffer for each thread: how far the others may run ahead of a slow job, or a slow reader.
const SLOTS_PER_THREAD: usize = 256;

pub trait Jobs: Sync {
    type Output: Send;

    fn len(&self) -> u64;

    /// Runs a job on this thread, beside others. It gives `None` if the job is too large for that.
    fn run_small(&self, index: u64) -> Option<Self::Output>;

    /// Runs a job on the whole pool, while no other runs.
    fn run_large(&self, index: u64) -> Self::Output;
}

/// Takes each output in turn. An error ends the work.
type Emit<'a, T> = &'a mut (dyn FnMut(T) -> Result<()> + Send);

pub fn one_at_a_time<J: Jobs>(jobs: &J, emit: Emit<J::Output>) -> Result<()> {
    (0..jobs.len()).try_for_each(|index| emit(jobs.run_large(index)))
}

pub fn run<J: Jobs>(jobs: &J, emit: Emit<J::Output>) -> Result<()> {
    // Each worker starts its own, whose thread then has the same CPU affinity.
    let pools = rayon::broadcast(|_| ThreadPoolBuilder::new().num_threads(1).build().ok());
    let Some(pools) = pools.into_iter().collect::<Option<Vec<ThreadPool>>>() else {
        return one_at_a_time(jobs, emit);
    };
    let mut next = 0;
    while next < jobs.len() {
        let buffer = Buffer { first: next, slots: VecDeque::new(), emit: Some(&mut *emit), stop: None };
        let round =
            Round { buffer: Mutex::new(buffer), has_room: Condvar::new(), most: SLOTS_PER_THREAD * pools.len() };
        rayon::broadcast(|worker| pools[worker.index()].install(|| round.work(jobs)));

        let Buffer { first, slots, stop, .. } = round.buffer.into_inner().unwrap_or_else(PoisonError::into_inner);
        stop.transpose()?;
        next = first;
        for slot in slots {
            emit(slot.unwrap_or_else(|| jobs.run_large(next)))?;
            next += 1;
        }
    }
    Ok(())
}

/// The work up to the next large job.
struct Round<'a, T> {
    buffer: Mutex<Buffer<'a, T>>,
    has_room: Condvar,
    /// The most slots.
    most: usize,
}

struct Buffer<'a, T> {
    /// The job of the first slot.
    first: u64,
    /// A slot for each job that is taken but not yet emitted. That of a large job stays empty.
    slots: VecDeque<Option<T>>,
    /// It is gone while a worker emits, which then also emits what the others complete meanwhile.
    emit: Option<Emit<'a, T>>,
    /// Set once no more jobs are to be taken, with the error of `emit` if that is why.
    stop: Option<Result<()>>,
}

impl<'a, T> Round<'a, T> {
    fn work(&self, jobs: &impl Jobs<Output = T>) {
        let _stop_the_others = StopOnDrop(self);
        while let Some(index) = self.take(jobs.len()) {
            let Some(output) = jobs.run_small(index) else { return };
            self.complete(index, output);
        }
    }

    fn take(&self, jobs: u64) -> Option<u64> {
        let is_full = |buffer: &mut Buffer<T>| buffer.slots.len() == self.most && buffer.stop.is_none();
        let mut buffer = self.has_room.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let index = buffer.first + buffer.slots.len() as u64;
        (index < jobs && buffer.stop.is_none()).then(|| {
            buffer.slots.push_back(None);
            index
        })
    }

    fn complete(&self, index: u64, output: T) {
        let mut buffer = self.lock();
        let place = (index - buffer.first) as usize;
        buffer.slots[place] = Some(output);
        let Some(emit) = buffer.emit.take() else { return };
        while let Some(output) = buffer.slots.front_mut().and_then(Option::take) {
            if buffer.slots.len() == self.most {
                self.has_room.notify_all();
            }
            buffer.slots.pop_front();
            buffer.first += 1;
            drop(buffer);
            let emitted = emit(output);
            buffer = self.lock();
            if emitted.is_err() {
                buffer.stop = Some(emitted);
                return;
            }
        }
        buffer.emit = Some(emit);
    }

    fn lock(&self) -> MutexGuard<'_, Buffer<'a, T>> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ends the round when a worker leaves it, be that for a large job, the end of the jobs, an error or a panic.
struct StopOnDrop<'r, 'a, T>(&'r Round<'a, T>);

impl<T> Drop for StopOnDrop<'_, '_, T> {
    fn drop(&mut self) {
        self.0.lock().stop.get_or_insert(Ok(()));
        self.0.has_room.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    const THREADS: usize = 4;

    /// Each job's output is its index. The first ones wait for each other, so they must run side by side.
    struct Numbers {
        len: u64,
        is_large: fn(u64) -> bool,
        first_jobs: Barrier,
        begun: AtomicU64,
        running: AtomicU64,
    }

    impl Numbers {
        fn new(len: u64, is_large: fn(u64) -> bool) -> Self {
            Self { len, is_large, first_jobs: Barrier::new(THREADS), begun: 0.into(), running: 0.into() }
        }

        fn run(&self, emit: Emit<u64>) -> Result<()> {
            ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap().install(|| run(self, emit))
        }
    }

    impl Jobs for Numbers {
        type Output = u64;

        fn len(&self) -> u64 {
            self.len
        }

        fn run_small(&self, index: u64) -> Option<u64> {
            assert_eq!(rayon::current_num_threads(), 1);
            self.begun.fetch_add(1, SeqCst);
            self.running.fetch_add(1, SeqCst);
            if index < THREADS as u64 {
                self.first_jobs.wait();
            }
            self.running.fetch_sub(1, SeqCst);
            (!(self.is_large)(index)).then_some(index)
        }

        fn run_large(&self, index: u64) -> u64 {
            assert!((self.is_large)(index));
            assert_eq!((rayon::current_num_threads(), self.running.load(SeqCst)), (THREADS, 0));
            index
        }
    }

    #[test]
    fn outputs_come_in_order_and_large_jobs_run_alone() {
        for is_large in [|_| false, |index| index % 997 < 3, |index| index == 4999] as [fn(u64) -> bool; 3] {
            let mut outputs = Vec::new();
            let mut emit = |output| {
                outputs.push(output);
                Ok(())
            };
            Numbers::new(5000, is_large).run(&mut emit).unwrap();
            assert!(outputs.into_iter().eq(0..5000));
        }
    }

    #[test]
    fn a_reader_that_stalls_bounds_the_work_and_one_that_fails_ends_it() {
        let jobs = Numbers::new(u64::MAX, |_| false);
        let bound = (1 + THREADS * SLOTS_PER_THREAD) as u64;
        let mut emit = |output| {
            while jobs.begun.load(SeqCst) < bound {
                std::thread::yield_now();
            }
            anyhow::bail!("closed at {output}")
        };
        assert_eq!(jobs.run(&mut emit).unwrap_err().to_string(), "closed at 0");
        assert_eq!(jobs.begun.load(SeqCst), bound);
    }

    #[test]
    #[should_panic = "a fault in a job"]
    fn a_panic_leaves_no_worker_waiting() {
        let _ = Numbers::new(u64::MAX, |index| index == 9 && panic!("a fault in a job")).run(&mut |_| Ok(()));
    }
}
