//! Threads of the pool that stay at hand from one generation to the next.
//!
//! A generation is microseconds of work, and forking in rayon for each would wake sleeping threads that have nothing to
//! do. So a few helpers are spawned into the pool once, and wait for jobs by spinning. Nobody depends on them: the
//! leader does whatever they have not taken, and they go back to the pool when they have been idle for a while.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, TryLockError};

/// Waiting spins this often between yields, for this many yields: some hundred microseconds, or a few wake-ups' cost.
const SPINS: u32 = 128;
const YIELDS: u32 = 64;

/// Work that owns its data while it is with the crew.
pub(super) trait Job: Default + Send {
    fn run(&mut self);
}

/// The leader's handle on its helpers.
pub(super) struct Crew<'a, J> {
    office: &'a Office<J>,
    summon: &'a dyn Fn(usize),
}

/// The locks order all access to the jobs. The atomics only say where to look.
struct Office<J> {
    desks: Vec<Desk<J>>,
    closed: AtomicBool,
}

/// One helper's place, so that the same rows keep going to the same cache. Aligned so that two share no cache line.
#[derive(Default)]
#[repr(align(128))]
struct Desk<J> {
    /// A job, and whether it has yet to be run.
    job: Mutex<(J, bool)>,
    /// Nobody has gone to the job yet.
    offered: AtomicBool,
    /// Its helper is running, or queued in the pool.
    staffed: AtomicBool,
}

/// Runs `lead` with up to so many `helpers`. With none, the pool is not touched.
pub(super) fn with_crew<J: Job, T>(helpers: usize, lead: impl FnOnce(&Crew<J>) -> T) -> T {
    let desks = (0..helpers).map(|_| Desk::default()).collect();
    let office = &Office { desks, closed: false.into() };
    let lead = |summon: &dyn Fn(usize)| {
        let outcome = lead(&Crew { office, summon });
        office.closed.store(true, Relaxed);
        outcome
    };
    match helpers {
        0 => lead(&|_| ()),
        _ => rayon::in_place_scope(|scope| lead(&|desk| scope.spawn(move |_| office.help(&office.desks[desk])))),
    }
}

impl<J: Job> Crew<'_, J> {
    pub fn helpers(&self) -> usize {
        self.office.desks.len()
    }

    /// Offers the helpers `count` jobs, each made ready by `fill`.
    pub fn post(&self, count: usize, mut fill: impl FnMut(&mut J)) {
        for (index, desk) in self.office.desks[..count].iter().enumerate() {
            let mut guard = desk.seize();
            fill(&mut guard.0);
            guard.1 = true;
            drop(guard);
            desk.offered.store(true, Relaxed);
            if !desk.staffed.swap(true, Relaxed) {
                (self.summon)(index);
            }
        }
    }

    /// Sees the `count` jobs done, and gives them to `empty`, the last posted first.
    pub fn collect(&self, count: usize, mut empty: impl FnMut(&mut J)) {
        let desks = &self.office.desks[..count];
        desks.iter().filter(|desk| desk.claim()).for_each(|desk| drop(desk.finish()));
        desks.iter().rev().for_each(|desk| empty(&mut desk.finish().0));
    }
}

impl<J: Job> Office<J> {
    fn help(&self, desk: &Desk<J>) {
        let called = || desk.claim().then_some(true).or(self.closed.load(Relaxed).then_some(false));
        while patiently(called) == Some(true) {
            drop(desk.finish());
        }
        desk.staffed.store(false, Relaxed);
    }
}

impl<J: Job> Desk<J> {
    fn claim(&self) -> bool {
        self.offered.load(Relaxed) && self.offered.swap(false, Relaxed)
    }

    fn seize(&self) -> MutexGuard<'_, (J, bool)> {
        let attempt = || match self.job.try_lock() {
            Ok(guard) => Some(Ok(guard)),
            Err(TryLockError::Poisoned(poison)) => Some(Err(poison)),
            Err(TryLockError::WouldBlock) => None,
        };
        patiently(attempt).unwrap_or_else(|| self.job.lock()).expect("a job has panicked on another thread")
    }

    fn finish(&self) -> MutexGuard<'_, (J, bool)> {
        let mut guard = self.seize();
        if std::mem::take(&mut guard.1) {
            guard.0.run();
        }
        guard
    }
}

/// Repeats `attempt` until it succeeds, or until sleeping would have been cheaper.
fn patiently<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    for round in 1..=SPINS * YIELDS {
        match attempt() {
            None if round % SPINS == 0 => std::thread::yield_now(),
            None => std::hint::spin_loop(),
            success => return success,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Job for u64 {
        fn run(&mut self) {
            *self += 1000;
        }
    }

    #[test]
    fn every_job_runs_once_however_few_helpers_come() {
        for threads in [1, 2, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let lead = |crew: &Crew<u64>| {
                for count in (0..=7).cycle().take(500) {
                    let (mut numbers, mut results) = (0.., Vec::new());
                    crew.post(count, |job| *job = numbers.next().unwrap());
                    std::thread::yield_now();
                    crew.collect(count, |job| results.push(*job));
                    assert!(results.into_iter().eq((1000..1000 + count as u64).rev()));
                }
            };
            pool.install(|| with_crew(7, lead));
        }
    }
}
