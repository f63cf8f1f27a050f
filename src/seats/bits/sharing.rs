//! Handing the tasks of a pass to threads, and learning how fast each thread is.
//!
//! Cores differ, by design or because another program shares them, and a pass lasts as long as its slowest task. So each
//! thread keeps to the same task, and that is sized by its speed. That changes who computes a block, never the result.

use std::sync::Mutex;
use std::time::Instant;

use rayon::prelude::*;

use crate::{Result, parallel};

/// How much all earlier tasks still count after each new one.
const MEMORY: f64 = 0.75;
/// A thread that seems further from the mean speed than this was probably interrupted.
const MOST_DEVIATION: f64 = 0.4;

/// What a thread did lately.
#[derive(Default)]
#[repr(align(128))]
struct Record {
    load: f64,
    seconds: f64,
}

/// The threads of a run.
pub(super) struct Sharing {
    /// By the threads' indices in the pool. It is empty unless all of the pool takes part.
    records: Vec<Mutex<Record>>,
}

impl Sharing {
    pub fn new(threads: usize) -> Self {
        let is_whole_pool = threads > 1 && threads == rayon::current_num_threads();
        Self { records: (0..if is_whole_pool { threads } else { 0 }).map(|_| Mutex::default()).collect() }
    }

    /// Each thread's speed over the mean, or nothing until all have been measured.
    pub fn speeds(&self) -> Vec<f64> {
        let speed = |record| {
            let Record { load, seconds } = *parallel::lock(record);
            Some(load / seconds).filter(|speed| speed.is_normal())
        };
        let speeds: Vec<f64> = self.records.iter().map(speed).collect::<Option<_>>().unwrap_or_default();
        let mean = speeds.iter().sum::<f64>() / speeds.len() as f64;
        speeds.into_iter().map(|speed| (speed / mean).clamp(1.0 - MOST_DEVIATION, 1.0 + MOST_DEVIATION)).collect()
    }

    /// Does every task, in one rayon `fork` or else in turn. `work` returns the load that it had.
    ///
    /// The tasks belong to the threads in order, at most one to each. A thread that has done its own takes another's.
    pub fn run<T: Send>(&self, fork: bool, tasks: Vec<T>, work: impl Fn(T) -> Result<u64> + Sync) -> Result<()> {
        if !fork {
            return tasks.into_iter().try_for_each(|task| work(task).map(drop));
        }
        let _fork = parallel::fork_span();
        let tasks: Vec<_> = tasks.into_iter().map(|task| Mutex::new(Some(task))).collect();
        (0..tasks.len()).into_par_iter().with_max_len(1).try_for_each(|_| {
            let (_task, began) = (parallel::task_span(None), Instant::now());
            let thread = rayon::current_thread_index().unwrap_or(0);
            let (others, own) = tasks.split_at(thread * tasks.len() / rayon::current_num_threads());
            let task = own.iter().chain(others).find_map(|task| parallel::lock(task).take());
            let load = work(task.expect("there is a task for each job"))?;
            if let Some(mut record) = self.records.get(thread).map(parallel::lock) {
                record.load = MEMORY * record.load + load as f64;
                record.seconds = MEMORY * record.seconds + began.elapsed().as_secs_f64();
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_task_is_done_once_and_speeds_are_relative() {
        rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            let sharing = Sharing::new(3);
            assert!(sharing.speeds().is_empty());
            for count in [1, 2, 3, 10] {
                let mut done = vec![0; count];
                let work = |done: &mut u8| {
                    *done += 1;
                    Ok(1)
                };
                sharing.run(true, done.iter_mut().collect(), work).unwrap();
                assert_eq!(done, vec![1; count]);
            }
            for (record, load) in sharing.records.iter().zip([1.0, 5.0, 6.0]) {
                *parallel::lock(record) = Record { load, seconds: 2.0 };
            }
            assert_eq!(sharing.speeds(), [1.0 - MOST_DEVIATION, 1.25, 1.0 + MOST_DEVIATION]);
        });
    }
}
