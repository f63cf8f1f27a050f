//! The wall and CPU time of each phase, from the library's `tracing` spans.
//!
//! Time is cut at every moment when the first span opens or the last one closes, so the phases cannot overlap and always
//! add up to the whole. A span that opens while another is open, on any thread, counts toward that one.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use crate::system::usage;

/// The target of the library's spans.
const TARGET: &str = "gridsolve::phase";
/// The names for the time that no span covers.
const READ: &str = "read";
const OTHER: &str = "other";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    pub seconds: f64,
    /// Of all threads together, or `None` where the system does not tell.
    pub cpu_seconds: Option<f64>,
}

/// The times of one run. Each name is listed once, in the order of its first appearance, with [`OTHER`] last.
#[derive(Default)]
pub struct Timings {
    pub read: Duration,
    pub solve: Duration,
    pub phases: Vec<Phase>,
}

impl Timings {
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
        self.phases.sort_by_key(|phase| phase.name == OTHER);
        result
    }

    fn measure<T>(&mut self, uncovered: &'static str, work: impl FnOnce() -> T) -> (T, Duration) {
        let began = Moment::now();
        let phases = std::mem::take(&mut self.phases);
        recorder().timeline = Some(Timeline { phases, uncovered, current: uncovered, since: began, open_spans: 0 });
        let result = work();
        let Some(mut timeline) = recorder().timeline.take() else { unreachable!("one run is timed at a time") };
        timeline.switch_to(uncovered);
        self.phases = timeline.phases;
        (result, timeline.since.wall - began.wall)
    }
}

/// The names among `phases`, each once, in the order of [`Timings`].
pub fn names<'a>(phases: impl Iterator<Item = &'a Phase>) -> Vec<&'a str> {
    let mut names = Vec::new();
    for phase in phases {
        if !names.contains(&phase.name.as_str()) {
            names.push(phase.name.as_str());
        }
    }
    names.sort_by_key(|&name| name == OTHER);
    names
}

/// Starts to listen to the library's spans. Without this, reading and solving are one phase each.
pub fn subscribe() {
    static ONCE: Once = Once::new();
    // This fails only if there is a subscriber already, and the program has no other.
    ONCE.call_once(|| drop(tracing::subscriber::set_global_default(PhaseSubscriber)));
}

#[derive(Clone, Copy)]
struct Moment {
    wall: Instant,
    cpu: Option<Duration>,
}

impl Moment {
    fn now() -> Self {
        Self { wall: Instant::now(), cpu: usage::cpu_time() }
    }
}

/// A measurement that is under way.
struct Timeline {
    phases: Vec<Phase>,
    /// The phase while no span is open.
    uncovered: &'static str,
    current: &'static str,
    since: Moment,
    open_spans: usize,
}

impl Timeline {
    /// Adds the time since the last switch to the current phase, and begins `next`.
    fn switch_to(&mut self, next: &'static str) {
        let now = Moment::now();
        let seconds = (now.wall - self.since.wall).as_secs_f64();
        let cpu_seconds = now.cpu.zip(self.since.cpu).map(|(now, since)| now.saturating_sub(since).as_secs_f64());
        match self.phases.iter_mut().find(|phase| phase.name == self.current) {
            Some(phase) => {
                phase.seconds += seconds;
                phase.cpu_seconds = phase.cpu_seconds.zip(cpu_seconds).map(|(before, more)| before + more);
            }
            None => self.phases.push(Phase { name: self.current.into(), seconds, cpu_seconds }),
        }
        (self.current, self.since) = (next, now);
    }
}

struct Recorder {
    /// A span's id is one more than the place of its name here.
    span_names: Vec<&'static str>,
    timeline: Option<Timeline>,
}

fn recorder() -> MutexGuard<'static, Recorder> {
    static RECORDER: Mutex<Recorder> = Mutex::new(Recorder { span_names: Vec::new(), timeline: None });
    RECORDER.lock().unwrap_or_else(PoisonError::into_inner)
}

struct PhaseSubscriber;

impl Subscriber for PhaseSubscriber {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_span() && metadata.target() == TARGET
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let (name, names) = (span.metadata().name(), &mut recorder().span_names);
        let place = names.iter().position(|&known| known == name).unwrap_or_else(|| {
            names.push(name);
            names.len() - 1
        });
        Id::from_u64(place as u64 + 1)
    }

    fn enter(&self, span: &Id) {
        let Recorder { span_names, timeline: Some(timeline) } = &mut *recorder() else { return };
        timeline.open_spans += 1;
        if timeline.open_spans == 1 {
            timeline.switch_to(span_names[span.into_u64() as usize - 1]);
        }
    }

    fn exit(&self, _: &Id) {
        let Some(timeline) = &mut recorder().timeline else { return };
        if timeline.open_spans == 1 {
            timeline.switch_to(timeline.uncovered);
        }
        timeline.open_spans = timeline.open_spans.saturating_sub(1);
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, _: &Event) {}
}

#[cfg(test)]
mod tests {
    use tracing::info_span;

    use super::*;

    #[test]
    fn nested_and_parallel_spans_count_toward_the_open_one() {
        const PAUSE: Duration = Duration::from_millis(2);
        subscribe();
        let mut timings = Timings::default();
        timings.read(|| info_span!(target: TARGET, "first").in_scope(|| std::thread::sleep(PAUSE)));
        timings.solve(|| {
            info_span!(target: TARGET, "outer").in_scope(|| {
                info_span!(target: TARGET, "nested").in_scope(|| std::thread::sleep(PAUSE));
                std::thread::spawn(|| info_span!(target: TARGET, "beside").in_scope(|| ())).join().unwrap();
            });
            info_span!(target: "elsewhere", "foreign").in_scope(|| std::thread::sleep(PAUSE));
            std::thread::spawn(|| info_span!(target: TARGET, "alone").in_scope(|| ())).join().unwrap();
            info_span!(target: TARGET, "outer").in_scope(|| std::thread::sleep(PAUSE));
        });

        let names: Vec<&str> = timings.phases.iter().map(|phase| phase.name.as_str()).collect();
        assert_eq!(names, ["read", "first", "outer", "alone", "other"]);
        assert!(timings.phases[2].seconds >= 2.0 * PAUSE.as_secs_f64());
        assert!(timings.phases[4].seconds >= PAUSE.as_secs_f64());
        let sum: f64 = timings.phases.iter().map(|phase| phase.seconds).sum();
        assert!((sum - (timings.read + timings.solve).as_secs_f64()).abs() < 1e-9);
    }
}
