//! Threads of the pool that stay at hand from one generation to the next.
//!
//! A generation is microseconds of work, and forking in rayon for each would wake sleeping threads that have nothing to
//! do. So a few helpers are spawned into the pool once, and wait for jobs by spinning. Nobody depends on them: the
//! leader does whatever they have not taken, and they go back to the pool when they have been idle for a while.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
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
    summon: &'a dyn Fn(),
}

/// The locks order all access to the jobs. The atomics only say where to look.
struct Office<J> {
    desks: Vec<Desk<J>>,
    /// The desks that nobody has gone to yet.
    tickets: AtomicUsize,
    /// The helpers that are running or queued in the pool.
    helpers: AtomicUsize,
    closed: AtomicBool,
}

/// A job, and whether it has yet to be run. Aligned so that two desks share no cache line.
#[derive(Default)]
#[repr(align(128))]
struct Desk<J>(Mutex<(J, bool)>);

/// Runs `lead` with up to so many `helpers`. With none, the pool is not touched.
pub(super) fn with_crew<J: Job, T>(helpers: usize, lead: impl FnOnce(&Crew<J>) -> T) -> T {
    let desks = (0..helpers).map(|_| Desk::default()).collect();
    let office = &Office { desks, tickets: 0.into(), helpers: 0.into(), closed: false.into() };
    let lead = |summon: &dyn Fn()| {
        let outcome = lead(&Crew { office, summon });
        office.closed.store(true, Relaxed);
        outcome
    };
    match helpers {
        0 => lead(&|| ()),
        _ => rayon::in_place_scope(|scope| lead(&|| scope.spawn(|_| office.help()))),
    }
}

impl<J: Job> Crew<'_, J> {
    pub fn helpers(&self) -> usize {
        self.office.desks.len()
    }

    /// Offers the helpers `count` jobs, each made ready by `fill`.
    pub fn post(&self, count: usize, mut fill: impl FnMut(&mut J)) {
        for desk in &self.office.desks[..count] {
            let (job, waiting) = &mut *desk.seize();
            fill(job);
            *waiting = true;
        }
        self.office.tickets.store(count, Relaxed);
        for _ in self.office.helpers.load(Relaxed)..count {
            self.office.helpers.fetch_add(1, Relaxed);
            (self.summon)();
        }
    }

    /// Sees the `count` jobs done, and gives them to `empty`, the last posted first.
    pub fn collect(&self, count: usize, mut empty: impl FnMut(&mut J)) {
        while let Some(desk) = self.office.claim() {
            drop(desk.finish());
        }
        self.office.desks[..count].iter().rev().for_each(|desk| empty(&mut desk.finish().0));
    }
}

impl<J: Job> Office<J> {
    fn claim(&self) -> Option<&Desk<J>> {
        self.tickets.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok().map(|left| &self.desks[left - 1])
    }

    fn help(&self) {
        while let Some(Some(desk)) = patiently(|| self.claim().map(Some).or(self.closed.load(Relaxed).then_some(None)))
        {
            drop(desk.finish());
        }
        self.helpers.fetch_sub(1, Relaxed);
    }
}

impl<J: Job> Desk<J> {
    fn seize(&self) -> MutexGuard<'_, (J, bool)> {
        let attempt = || match self.0.try_lock() {
            Ok(guard) => Some(Ok(guard)),
            Err(TryLockError::Poisoned(poison)) => Some(Err(poison)),
            Err(TryLockError::WouldBlock) => None,
        };
        patiently(attempt).unwrap_or_else(|| self.0.lock()).expect("a job has panicked on another thread")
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
