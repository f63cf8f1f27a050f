//! The subscriber to the library's `tracing` spans. The command and the benchmarks in `benches/` share this file.
//!
//! The library has three kinds of span. A *phase* is a stage of the solver, on the calling thread. A *fork* hands out
//! parallel work and waits for it, and a *task* is one piece of that work. A thread is working while its innermost fork
//! or task is a task. The calling thread is also working outside them all, which is the serial part.
//!
//! Each worker writes to a lane of its own, so recording a task takes two readings of the clock and no shared lock.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use tracing::field::{Field, Visit};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

use super::lane::{Detail, Lane, Mark};

const PHASES: &str = "gridsolve::phase";
const TASKS: &str = "gridsolve::task";
/// While this is enabled, the library says which tasks wait for which, and splits its work for every thread, even past
/// the number of cores.
const PREDICTION: &str = "gridsolve::prediction";

/// Whether the library is told that the recordings are for predicting a larger machine. Unset until [`subscribe`].
static IS_PREDICTING: OnceLock<bool> = OnceLock::new();
/// The recording that is under way in a pool of several threads, for its workers to find.
static POOL_RECORDING: Mutex<Option<Arc<Recording>>> = Mutex::new(None);

thread_local! {
    static MEMBERSHIP: RefCell<Option<Membership>> = const { RefCell::new(None) };
}

/// Installs the subscriber for the rest of the process. Later calls change nothing.
pub fn subscribe(is_predicting: bool) {
    if IS_PREDICTING.set(is_predicting).is_ok() {
        tracing::subscriber::set_global_default(Recorder).expect("the program has no other subscriber");
    }
}

pub fn is_subscribed() -> bool {
    IS_PREDICTING.get().is_some()
}

/// All the time that was spent under one phase's name.
#[derive(Clone)]
pub struct PhaseTotal {
    pub name: &'static str,
    pub wall: Duration,
    /// `None` where the system does not report it.
    pub cpu: Option<Duration>,
}

/// One visit to a phase. It lasts until the next one begins.
#[derive(Clone, Copy)]
pub struct PhaseVisit {
    pub name: &'static str,
    pub start: Duration,
}

/// What happened while one grid was read and solved. Times count from the recording's creation.
///
/// It covers the calling thread's rayon pool. Any number of one-thread pools can record at once, but only one larger
/// pool, since its workers find the recording through a global.
pub struct Recording {
    origin: Instant,
    is_running: AtomicBool,
    /// The index of the current phase among the totals.
    phase: AtomicUsize,
    ledger: Mutex<Ledger>,
    /// By the workers' indices in the pool.
    lanes: Vec<Padded>,
}

/// Keeps two workers' lanes out of each other's cache lines.
#[repr(align(128))]
struct Padded(Mutex<Lane>);

#[derive(Default)]
struct Ledger {
    totals: Vec<PhaseTotal>,
    visits: Vec<PhaseVisit>,
    /// The wall and CPU clocks when the current phase began.
    since: Option<(Duration, Option<Duration>)>,
}

impl Recording {
    pub fn new(detail: Detail) -> Arc<Self> {
        Arc::new(Self {
            origin: Instant::now(),
            is_running: AtomicBool::new(false),
            phase: AtomicUsize::new(0),
            ledger: Mutex::default(),
            lanes: (0..rayon::current_num_threads()).map(|_| Padded(Mutex::new(Lane::new(detail)))).collect(),
        })
    }

    /// Runs `work`, and returns when it began and ended. Time outside the library's phases goes to the phase
    /// `uncovered`.
    pub fn record<T>(self: &Arc<Self>, uncovered: &'static str, work: impl FnOnce() -> T) -> (T, [Duration; 2]) {
        let lane = rayon::current_thread_index().unwrap_or(0);
        let caller = Membership { recording: self.clone(), lane, uncovered: Some(uncovered), open_phases: 0 };
        let before = MEMBERSHIP.replace(Some(caller));
        self.set_running(true);
        let began = self.switch_phase(lane, Some(uncovered));
        self.lane(lane).mark(Mark::Serial, self.phase.load(Relaxed), began);

        let result = work();

        let ended = self.switch_phase(lane, None);
        self.lane(lane).mark(Mark::End, self.phase.load(Relaxed), ended);
        self.set_running(false);
        MEMBERSHIP.set(before);
        (result, [began, ended])
    }

    /// In the order in which they first began. The lanes know a phase by its index here.
    pub fn totals(&self) -> Vec<PhaseTotal> {
        lock(&self.ledger).totals.clone()
    }

    /// The visits so far. Another thread may ask while the recording runs.
    pub fn visits(&self) -> Vec<PhaseVisit> {
        lock(&self.ledger).visits.clone()
    }

    pub fn workers(&self) -> usize {
        self.lanes.len()
    }

    pub fn lane(&self, worker: usize) -> MutexGuard<'_, Lane> {
        lock(&self.lanes[worker].0)
    }

    pub fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    fn set_running(self: &Arc<Self>, is_running: bool) {
        self.is_running.store(is_running, Relaxed);
        if self.workers() > 1 {
            *lock(&POOL_RECORDING) = is_running.then(|| self.clone());
        }
    }

    /// Ends the current phase, if any, and begins `next`, if any. Returns the time of the switch.
    fn switch_phase(&self, callers_lane: usize, next: Option<&'static str>) -> Duration {
        let cpu = match self.workers() {
            1 => ThreadTime::try_now().ok().map(|time| time.as_duration()),
            _ => ProcessTime::try_now().ok().map(|time| time.as_duration()),
        };
        let (now, ledger, current) = (self.now(), &mut *lock(&self.ledger), self.phase.load(Relaxed));
        if let Some((wall_before, cpu_before)) = ledger.since.take() {
            let total = &mut ledger.totals[current];
            total.wall += now - wall_before;
            total.cpu = total.cpu.and_then(|total| Some(total + cpu?.saturating_sub(cpu_before?)));
            self.lane(callers_lane).cut(current, now);
        }
        if let Some(name) = next {
            let index = ledger.totals.iter().position(|total| total.name == name).unwrap_or_else(|| {
                ledger.totals.push(PhaseTotal { name, wall: Duration::ZERO, cpu: Some(Duration::ZERO) });
                ledger.totals.len() - 1
            });
            self.phase.store(index, Relaxed);
            ledger.visits.push(PhaseVisit { name, start: now });
            ledger.since = Some((now, cpu));
        }
        now
    }
}

/// The recording that a thread writes to, and its lane there.
struct Membership {
    recording: Arc<Recording>,
    lane: usize,
    /// The phase while none of the library's is open. It is `None` on a worker, whose phases are ignored.
    uncovered: Option<&'static str>,
    /// A phase inside another counts toward the outer one.
    open_phases: usize,
}

impl Membership {
    /// Calls `act` if this thread takes part in a recording. A worker joins its pool's at its first span.
    fn with(act: impl FnOnce(&mut Self)) {
        MEMBERSHIP.with_borrow_mut(|membership| {
            if !membership.as_ref().is_some_and(|member| member.recording.is_running.load(Relaxed)) {
                *membership = Self::join_pool();
            }
            membership.as_mut().map(act);
        });
    }

    fn join_pool() -> Option<Self> {
        let lane = rayon::current_thread_index().filter(|_| rayon::current_num_threads() > 1)?;
        let recording = lock(&POOL_RECORDING).clone().filter(|recording| lane < recording.workers())?;
        Some(Self { recording, lane, uncovered: None, open_phases: 0 })
    }

    fn mark(&self, mark: Mark) {
        let recording = &self.recording;
        recording.lane(self.lane).mark(mark, recording.phase.load(Relaxed), recording.now());
    }

    fn begin_phase(&mut self, name: &'static str) {
        self.open_phases += 1;
        if self.uncovered.is_some() && self.open_phases == 1 {
            self.recording.switch_phase(self.lane, Some(name));
        }
    }

    fn end_phase(&mut self) {
        if self.uncovered.is_some() && self.open_phases == 1 {
            self.recording.switch_phase(self.lane, self.uncovered);
        }
        self.open_phases = self.open_phases.saturating_sub(1);
    }
}

/// The library enters each span as it makes it, and spans nest on each thread. So a span's id need only tell its kind.
struct Recorder;

const PHASE_ID: u64 = 1;
const MARK_ID: u64 = 2;

impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata) -> bool {
        match metadata.target() {
            PHASES | TASKS => true,
            PREDICTION => IS_PREDICTING.get() == Some(&true),
            _ => false,
        }
    }

    fn new_span(&self, span: &Attributes) -> Id {
        let name = span.metadata().name();
        if span.metadata().target() == PHASES {
            Membership::with(|member| member.begin_phase(name));
            return Id::from_u64(PHASE_ID);
        }
        let mark = match name {
            "task" => Mark::Task(KeyField::of(|key| span.record(key))),
            _ => Mark::Fork,
        };
        Membership::with(|member| member.mark(mark));
        Id::from_u64(MARK_ID)
    }

    fn exit(&self, span: &Id) {
        Membership::with(
            |member| if span.into_u64() == PHASE_ID { member.end_phase() } else { member.mark(Mark::End) },
        );
    }

    fn event(&self, event: &Event) {
        if let Some(key) = KeyField::of(|key| event.record(key)) {
            Membership::with(|member| member.mark(Mark::Precedes(key)));
        }
    }

    fn enter(&self, _: &Id) {}

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

/// The only field that the library's spans and events have.
struct KeyField(Option<u64>);

impl KeyField {
    fn of(record: impl FnOnce(&mut Self)) -> Option<u64> {
        let mut key = Self(None);
        record(&mut key);
        key.0
    }
}

impl Visit for KeyField {
    fn record_u64(&mut self, _: &Field, value: u64) {
        self.0 = Some(value);
    }

    fn record_debug(&mut self, _: &Field, _: &dyn std::fmt::Debug) {}
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
