use std::sync::Barrier;

use serde_json::Value;
use tracing::{info_span, trace_span};

use super::lane::{Lane, Mark};
use super::*;

macro_rules! phase {
    ($name:literal, $work:expr) => {
        info_span!(target: "gridsolve::phase", $name).in_scope(|| $work)
    };
}

macro_rules! mark {
    ($name:literal, $work:expr) => {
        trace_span!(target: "gridsolve::task", $name).in_scope(|| $work)
    };
}

/// Returns once the clock has moved.
fn tick() {
    let began = Instant::now();
    while began.elapsed() < Duration::from_micros(1) {}
}

fn names_of(timings: &Timings) -> Vec<&str> {
    names(timings.phases.iter())
}

#[test]
fn phases_add_up_count_their_workers_and_fill_a_timeline() {
    let timings = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(|| {
        let mut timings = Timings::with_timeline();
        let barrier = Barrier::new(2);
        let task = || {
            mark!("task", {
                mark!("fork", barrier.wait());
                phase!("in a task", tick());
            })
        };
        timings.read(|| phase!("first", tick()));
        timings.solve(|| {
            phase!("serial", phase!("nested", tick()));
            phase!("pair", mark!("fork", rayon::join(task, task)));
            info_span!(target: "elsewhere", "foreign").in_scope(tick);
            phase!("serial", tick());
        });
        timings
    });
    assert_eq!(names_of(&timings), ["read", "first", "serial", "pair", "other"]);
    let sum: f64 = timings.phases.iter().map(|phase| phase.seconds).sum();
    assert!((sum - (timings.read + timings.solve).as_secs_f64()).abs() < 1e-9);
    let (serial, pair) = (&timings.phases[2], &timings.phases[3]);
    assert_eq!((serial.workers, serial.busy, pair.workers), (Some(1), Some(0.25), Some(2)));
    assert!(pair.busy < Some(0.5));

    let timeline: Value = serde_json::from_slice(&timings.timeline("a \"grid\"")).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    assert_eq!(events[0]["args"]["name"], "a \"grid\"");
    assert_eq!(events.iter().filter(|event| event["name"] == "thread_name").count(), 5);
    let mut lanes: Vec<_> = events.iter().filter(|event| event["cat"] == "task").map(|event| &event["tid"]).collect();
    lanes.dedup();
    assert_eq!(lanes.len(), 2);
}

#[test]
fn grids_side_by_side_keep_their_own_phases() {
    subscribe();
    let barrier = Barrier::new(2);
    let record = |work: &(dyn Fn() + Sync)| {
        let mut timings = Timings::default();
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| timings.solve(work));
        timings
    };
    let (one, other) = std::thread::scope(|scope| {
        let other = scope.spawn(|| record(&|| phase!("right", _ = barrier.wait())));
        (record(&|| phase!("left", _ = barrier.wait())), other.join().unwrap())
    });
    assert_eq!((names_of(&one), names_of(&other)), (vec!["left", "other"], vec!["right", "other"]));
    assert_eq!((one.phases[0].workers, one.phases[0].busy), (Some(1), Some(1.0)));
}

#[test]
fn only_tasks_and_serial_code_are_work() {
    use Mark::{End, Fork, Serial, Task};

    let mut lane = Lane::new(Detail::Totals);
    let marks =
        [(Serial, 0), (Fork, 1), (Task(None), 10), (Fork, 30), (End, 100), (End, 400), (End, 1000), (End, 5000)];
    for (mark, second) in marks {
        lane.mark(mark, 0, Duration::from_secs(second));
    }
    assert_eq!(lane.worked_in(0).as_secs(), 1 + 20 + 300 + 4000);
}

#[test]
fn merged_slices_stay_few_and_lose_no_work() {
    let mut lane = Lane::new(Detail::Slices(100));
    for task in 0..100_000 {
        let phase = task as usize / 40_000;
        lane.mark(Mark::Task(None), phase, Duration::from_micros(4 * task));
        lane.mark(Mark::End, phase, Duration::from_micros(4 * task + 3));
    }
    assert!((25..=100).contains(&lane.slices.len()), "{}", lane.slices.len());
    assert!(lane.slices.is_sorted_by(|slice, next| slice.end <= next.start));
    for (phase, tasks) in [40_000, 40_000, 20_000].into_iter().enumerate() {
        let slices = || lane.slices.iter().filter(|slice| slice.phase == phase);
        assert_eq!(slices().map(|slice| slice.parts).sum::<u64>(), tasks);
        assert_eq!(slices().map(|slice| slice.worked).sum::<Duration>(), Duration::from_micros(3 * tasks));
    }
}
