//! The thread pools of a study. All are started before the first run, and sleep while another has its turn.

use anyhow::Result;
use rayon::ThreadPool;

use crate::system::cpus::CpuList;
use crate::system::pool;

pub struct Pools {
    /// One for each thread count. `None` stands for the main thread's own pool, which has no other thread.
    points: Vec<Option<ThreadPool>>,
    /// Pools of one thread each, for the ceiling.
    singles: Vec<ThreadPool>,
}

impl Pools {
    pub fn new(thread_counts: &[usize], cpus: Option<&CpuList>, for_ceiling: bool) -> Result<Self> {
        // The main thread is never bound to a CPU, since the processes that it starts would inherit that.
        let point = |&threads| (threads > 1 || cpus.is_some()).then(|| pool::separate(threads, cpus)).transpose();
        let single = |worker| pool::separate(1, cpus.map(|cpus| cpus.only(worker)).as_ref());
        let most = thread_counts.last().copied().filter(|&most| for_ceiling && most > 1).unwrap_or(0);
        Ok(Self {
            points: thread_counts.iter().map(point).collect::<Result<_>>()?,
            singles: (0..most).map(single).collect::<Result<_>>()?,
        })
    }

    /// The threads of each point.
    pub fn thread_counts(&self) -> impl Iterator<Item = usize> {
        self.points.iter().map(|pool| pool.as_ref().map_or(1, ThreadPool::current_num_threads))
    }

    pub fn run<T: Send>(&self, point: usize, work: impl FnOnce() -> T + Send) -> T {
        match &self.points[point] {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    pub fn run_on_most<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.run(self.points.len() - 1, work)
    }

    /// Runs a copy of `work` for each thread of `point`, all at once, and each in a pool of one thread.
    pub fn run_copies<T: Send>(&self, point: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
        match &self.points[point] {
            Some(pool) => pool.broadcast(|worker| self.singles[worker.index()].install(&work)),
            None => vec![work()],
        }
    }
}
