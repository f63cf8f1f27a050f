//! Running numbered items on every thread, with their outputs in order.
//!
//! Each worker takes the next item, and leaves its output in a reorder buffer. One more thread, the emitter, passes on
//! the outputs at the front of that buffer. When an item turns out to be large, the workers finish what they hold and
//! stop; the large item then runs alone on the whole pool, and they begin again.
//!
//! The library shares its work among the threads of the current rayon pool. So to keep a small item on one thread, each
//! worker is a pool of one thread, while the first thread of the whole pool emits and its others sleep.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The slots in the reorder buffer for each thread: how far the others may run ahead of a slow item, or a slow reader.
const SLOTS_PER_THREAD: usize = 256;
/// After emitting, outputs are gathered for this long. Each write to a pipe wakes its reader, which takes a core from a
/// worker: with a write for each grid of 110², two threads have a speedup of 1.65, and with this pause 1.9.
const GATHERING: Duration = Duration::from_millis(10);

pub trait WorkItems: Sync {
    type Output: Send;

    fn len(&self) -> u64;

    /// Runs an item on this thread, beside others. It gives `None` if the item is too large for that.
    fn run_small(&self, index: u64) -> Option<Self::Output>;

    /// Runs an item on the whole pool, while no other runs.
    fn run_large(&self, index: u64) -> Self::Output;
}

/// Takes the next outputs. An error ends the work.
type Emit<'a, T> = &'a (dyn Fn(Vec<T>) -> Result<()> + Sync);

pub fn one_at_a_time<W: WorkItems>(items: &W, emit: Emit<W::Output>) -> Result<()> {
    (0..items.len()).try_for_each(|index| emit(vec![items.run_large(index)]))
}

pub fn run<W: WorkItems>(items: &W, emit: Emit<W::Output>) -> Result<()> {
    // Each thread of the whole pool starts one, which then has the same CPU affinity.
    let workers = rayon::broadcast(|_| ThreadPoolBuilder::new().num_threads(1).build().ok());
    let Some(workers) = workers.into_iter().collect::<Option<Vec<ThreadPool>>>() else {
        return one_at_a_time(items, emit);
    };
    let mut next = 0;
    while next < items.len() {
        let pass = Pass::new(next, workers.len());
        let emitted = rayon::broadcast(|thread| {
            workers[thread.index()].in_place_scope(|scope| {
                scope.spawn(|_| pass.work(items));
                if thread.index() == 0 { pass.emit(emit) } else { Ok(()) }
            })
        });
        emitted.into_iter().collect::<Result<()>>()?;

        let ReorderBuffer { first, slots, .. } = pass.buffer.into_inner().unwrap_or_else(PoisonError::into_inner);
        next = first;
        for slot in slots {
            emit(vec![slot.unwrap_or_else(|| items.run_large(next))])?;
            next += 1;
        }
    }
    Ok(())
}

/// The work up to the next large item.
struct Pass<T> {
    buffer: Mutex<ReorderBuffer<T>>,
    wake_workers: Condvar,
    wake_emitter: Condvar,
    most_slots: usize,
}

struct ReorderBuffer<T> {
    /// The item of the first slot.
    first: u64,
    /// A slot for each item that is taken but not yet emitted. That of a large item stays empty.
    slots: VecDeque<Option<T>>,
    /// How many of the workers and the emitter have not yet left the pass.
    present: usize,
    /// Set once one has left. No item is taken after that.
    is_ending: bool,
}

impl<T> Pass<T> {
    fn new(first: u64, workers: usize) -> Self {
        Self {
            buffer: Mutex::new(ReorderBuffer { first, slots: VecDeque::new(), present: workers + 1, is_ending: false }),
            wake_workers: Condvar::new(),
            wake_emitter: Condvar::new(),
            most_slots: SLOTS_PER_THREAD * workers,
        }
    }

    fn work(&self, items: &impl WorkItems<Output = T>) {
        let _leave = LeaveOnDrop(self);
        while let Some(index) = self.take(items.len()) {
            let Some(output) = items.run_small(index) else { return };
            self.complete(index, output);
        }
    }

    fn take(&self, items: u64) -> Option<u64> {
        let is_full = |buffer: &mut ReorderBuffer<T>| buffer.slots.len() == self.most_slots && !buffer.is_ending;
        let mut buffer = self.wake_workers.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        let index = buffer.first + buffer.slots.len() as u64;
        if index == items || buffer.is_ending {
            return None;
        }
        buffer.slots.push_back(None);
        if buffer.slots.len() == self.most_slots / 2 {
            self.wake_emitter.notify_one();
        }
        Some(index)
    }

    fn complete(&self, index: u64, output: T) {
        let mut buffer = self.lock();
        let slot = (index - buffer.first) as usize;
        buffer.slots[slot] = Some(output);
        if slot == 0 {
            self.wake_emitter.notify_one();
        }
    }

    /// Emits outputs until the workers have left, and none is ready.
    fn emit(&self, emit: Emit<T>) -> Result<()> {
        let _leave = LeaveOnDrop(self);
        while let Some(outputs) = self.next_outputs() {
            self.wake_workers.notify_all();
            emit(outputs)?;
            let may_gather =
                |buffer: &mut ReorderBuffer<T>| buffer.has_workers() && buffer.slots.len() < self.most_slots / 2;
            drop(self.wake_emitter.wait_timeout_while(self.lock(), GATHERING, may_gather));
        }
        Ok(())
    }

    fn next_outputs(&self) -> Option<Vec<T>> {
        let must_wait =
            |buffer: &mut ReorderBuffer<T>| buffer.has_workers() && !matches!(buffer.slots.front(), Some(Some(_)));
        let mut buffer = self.wake_emitter.wait_while(self.lock(), must_wait).unwrap_or_else(PoisonError::into_inner);
        let ready = buffer.slots.iter().take_while(|slot| slot.is_some()).count();
        buffer.first += ready as u64;
        (ready > 0).then(|| buffer.slots.drain(..ready).flatten().collect())
    }

    fn lock(&self) -> MutexGuard<'_, ReorderBuffer<T>> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> ReorderBuffer<T> {
    /// Only for the emitter, which counts itself among those `present`.
    fn has_workers(&self) -> bool {
        self.present > 1
    }
}

/// Ends the pass when a thread leaves it, be that for a large item, the end of the items, an error or a panic.
struct LeaveOnDrop<'a, T>(&'a Pass<T>);

impl<T> Drop for LeaveOnDrop<'_, T> {
    fn drop(&mut self) {
        let mut buffer = self.0.lock();
        buffer.present -= 1;
        buffer.is_ending = true;
        self.0.wake_workers.notify_all();
        self.0.wake_emitter.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    const THREADS: usize = 4;

    /// Each item's output is its index. The first ones wait for each other, so they must run side by side.
    struct Numbers {
        len: u64,
        is_large: fn(u64) -> bool,
        first_items: Barrier,
        begun: AtomicU64,
        running: AtomicU64,
    }

    impl Numbers {
        fn new(len: u64, is_large: fn(u64) -> bool) -> Self {
            Self { len, is_large, first_items: Barrier::new(THREADS), begun: 0.into(), running: 0.into() }
        }

        fn run(&self, emit: Emit<u64>) -> Result<()> {
            ThreadPoolBuilder::new().num_threads(THREADS).build().unwrap().install(|| run(self, emit))
        }
    }

    impl WorkItems for Numbers {
        type Output = u64;

        fn len(&self) -> u64 {
            self.len
        }

        fn run_small(&self, index: u64) -> Option<u64> {
            assert_eq!(rayon::current_num_threads(), 1);
            self.begun.fetch_add(1, SeqCst);
            self.running.fetch_add(1, SeqCst);
            if index < THREADS as u64 {
                self.first_items.wait();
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
    fn outputs_come_in_order_and_large_items_run_alone() {
        for is_large in [|_| false, |index| index % 997 < 3, |index| index == 4999] as [fn(u64) -> bool; 3] {
            let all = Mutex::new(Vec::new());
            let emit = |outputs| {
                all.lock().unwrap().extend(outputs);
                Ok(())
            };
            Numbers::new(5000, is_large).run(&emit).unwrap();
            assert!(all.into_inner().unwrap().into_iter().eq(0..5000));
        }
    }

    #[test]
    fn a_reader_that_stalls_bounds_the_work_and_one_that_fails_ends_it() {
        let items = Numbers::new(u64::MAX, |_| false);
        let bound = AtomicU64::new(0);
        let emit = |outputs: Vec<u64>| {
            bound.store((outputs.len() + THREADS * SLOTS_PER_THREAD) as u64, SeqCst);
            while items.begun.load(SeqCst) < bound.load(SeqCst) {
                std::thread::yield_now();
            }
            anyhow::bail!("closed at {}", outputs[0])
        };
        assert_eq!(items.run(&emit).unwrap_err().to_string(), "closed at 0");
        assert_eq!(items.begun.into_inner(), bound.into_inner());
    }

    /// No item ends before the outputs of all earlier ones are out.
    #[test]
    fn an_output_does_not_wait_for_later_items() {
        static EMITTED: AtomicU64 = AtomicU64::new(0);
        let wait_for_earlier_outputs = |index| {
            while EMITTED.load(SeqCst) < index {
                std::thread::yield_now();
            }
            false
        };
        let emit = |outputs: Vec<u64>| {
            assert_eq!(outputs, [EMITTED.fetch_add(1, SeqCst)]);
            Ok(())
        };
        Numbers::new(6, wait_for_earlier_outputs).run(&emit).unwrap();
        assert_eq!(EMITTED.load(SeqCst), 6);
    }

    #[test]
    #[should_panic = "a fault in an item"]
    fn a_panic_leaves_no_worker_waiting() {
        let _ = Numbers::new(u64::MAX, |index| index == 9 && panic!("a fault in an item")).run(&|_| Ok(()));
    }
}
