//! The time that one grid takes: to read, to solve, and in each phase.
//!
//! Phases do not overlap, and add up to the whole.

mod lane;
mod recorder;
mod timeline;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::distinct::distinct;
use crate::table::Table;
use crate::units;
use lane::Detail;
use recorder::{PhaseTotal, Recording};

/// The phases that get the time outside the library's own: while reading, and while solving.
pub const READ: &str = "read";
pub const OTHER: &str = "other";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    pub seconds: f64,
    /// Of all threads together, or `None` where the system does not report it.
    pub cpu_seconds: Option<f64>,
    /// The threads that did work. A saved study may lack this and `busy`.
    pub workers: Option<usize>,
    /// The share of the pool's time that went into work.
    pub busy: Option<f64>,
}

/// Starts to record the library's spans. Without this, [`Timings`] has no phases and costs next to nothing.
pub fn subscribe() {
    recorder::subscribe(false);
}

/// The times of one grid in the current rayon pool. Grids that are solved side by side need a pool of one thread each.
#[derive(Default)]
pub struct Timings {
    pub read: Duration,
    pub solve: Duration,
    /// Each name once, in the order of its first appearance, with [`OTHER`] last.
    pub phases: Vec<Phase>,
    recording: Option<Arc<Recording>>,
    /// When reading and solving ended, by the recording's clock.
    ends: Vec<Duration>,
}

impl Timings {
    /// Like the default, but keeps what [`timeline`](Self::timeline) needs.
    pub fn with_timeline() -> Self {
        subscribe();
        let slices_per_lane = timeline::MOST_SLICES / rayon::current_num_threads();
        Self { recording: Some(Recording::new(Detail::Slices(slices_per_lane))), ..Self::default() }
    }

    /// Times the reading of a grid.
    pub fn read<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (result, elapsed) = self.measure(READ, work);
        self.read += elapsed;
        result
    }

    /// Times the solving of a grid.
    pub fn solve<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (result, elapsed) = self.measure(OTHER, work);
        self.solve += elapsed;
        result
    }

    /// The phases as `--time` prints them.
    pub fn table(&self) -> Table {
        let total = (self.read + self.solve).as_secs_f64();
        let mut table = Table::new(["  phase", "wall", "share", "CPU", "workers", "busy"]);
        for phase in &self.phases {
            table.push([
                format!("  {}", phase.name),
                units::seconds(phase.seconds),
                units::percent(phase.seconds / total),
                phase.cpu_seconds.map_or("-".into(), units::seconds),
                phase.workers.map(|workers| workers.to_string()).unwrap_or_default(),
                phase.busy.map(units::percent).unwrap_or_default(),
            ]);
        }
        table
    }

    /// The file of `--timeline`, for timings that were made [`with_timeline`](Self::with_timeline).
    pub fn timeline(&self, title: &str) -> Vec<u8> {
        timeline::encode(self.recording.as_ref().expect("a timeline was asked for"), &self.ends, title)
    }

    fn measure<T>(&mut self, uncovered: &'static str, work: impl FnOnce() -> T) -> (T, Duration) {
        if !recorder::is_subscribed() {
            let began = Instant::now();
            return (work(), began.elapsed());
        }
        let recording = self.recording.get_or_insert_with(|| Recording::new(Detail::Totals));
        let (result, [began, ended]) = recording.record(uncovered, work);
        self.ends.push(ended);
        self.phases = phases_of(recording);
        (result, ended - began)
    }
}

fn phases_of(recording: &Recording) -> Vec<Phase> {
    let phase = |(index, PhaseTotal { name, wall, cpu })| {
        let (mut workers, mut worked) = (0, Duration::ZERO);
        for worker in 0..recording.workers() {
            let time = recording.lane(worker).worked_in(index);
            workers += usize::from(!time.is_zero());
            worked += time;
        }
        // A phase can be shorter than the clock's tick.
        let mean_at_work = if wall.is_zero() { 1.0 } else { worked.div_duration_f64(wall) };
        Phase {
            name: name.into(),
            seconds: wall.as_secs_f64(),
            cpu_seconds: cpu.map(|cpu| cpu.as_secs_f64()),
            workers: Some(workers.max(1)),
            busy: Some((mean_at_work / recording.workers() as f64).min(1.0)),
        }
    };
    let mut phases: Vec<Phase> = recording.totals().into_iter().enumerate().map(phase).collect();
    phases.sort_by_key(|phase| phase.name == OTHER);
    phases
}

/// The names among `phases`, each once, in the order of [`Timings::phases`].
pub fn names<'a>(phases: impl Iterator<Item = &'a Phase>) -> Vec<&'a str> {
    let mut names = distinct(phases.map(|phase| phase.name.as_str()));
    names.sort_by_key(|&name| name == OTHER);
    names
}

#[cfg(test)]
mod tests;
