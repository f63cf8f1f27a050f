//! The command's recorder, for the benchmarks.

#![allow(dead_code, reason = "each benchmark uses a part of it")]

#[path = "../src/bin/gridsolve/phases/lane.rs"]
pub mod lane;
#[path = "../src/bin/gridsolve/phases/recorder.rs"]
pub mod recorder;

use lane::{Detail, Mark};
use recorder::Recording;

/// The marks of `work` with their times in seconds, from a pool of so many `threads` of which only one is ever started.
/// The first and the last are the beginning and the end of it all.
pub fn marks_as_if_on(threads: usize, work: impl FnOnce() + Send) -> Vec<(Mark, f64)> {
    recorder::subscribe(true);
    let record = || {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        let _pool = builder.spawn_handler(|_| Ok(())).build().unwrap();
        let recording = Recording::new(Detail::Marks);
        let ((), [began, _]) = recording.record("other", work);
        recording.lane(0).marks.iter().map(|&(mark, time)| (mark, (time - began).as_secs_f64())).collect()
    };
    std::thread::scope(|scope| scope.spawn(record).join().unwrap())
}
