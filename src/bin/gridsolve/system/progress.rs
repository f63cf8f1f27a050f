//! The progress bar.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError::Timeout};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use gridsolve::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{console, pool};

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Whether a bar has the terminal. Those made meanwhile stay hidden, so a batch's bar hides the bars of its grids.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// A line on standard error, if that is a terminal. Dropping it clears the line.
pub struct Bar(Option<Mutex<BarState>>);

struct BarState {
    bar: ProgressBar,
    next_draw: Instant,
    is_drawn: bool,
}

/// How much is done, and how much there is in all, if that is known.
pub type Count = (u64, Option<u64>);

impl Bar {
    pub fn new() -> Self {
        static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| std::io::stderr().is_terminal());
        if !*IS_TERMINAL || console::is_muted() || IS_TAKEN.load(Relaxed) {
            return Self(None);
        }
        IS_TAKEN.store(true, Relaxed);
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Self(Some(Mutex::new(BarState { bar, next_draw: Instant::now() + DELAY, is_drawn: false })))
    }

    /// Draws `text` if it is time to. This takes no thread, so it cannot compete with a timed run.
    pub fn show(&self, text: impl FnOnce() -> String) {
        self.draw("{wide_msg}", |bar| bar.set_message(text()));
    }

    /// Runs `work`, while a thread of its own keeps the bar at `count`.
    pub fn follow<T>(&self, doing: &str, unit: &str, count: impl Fn() -> Count + Send, work: impl FnOnce() -> T) -> T {
        if self.0.is_none() || pool::check_room(1).is_err() {
            return work();
        }
        std::thread::scope(|scope| {
            let (_until_done, done) = mpsc::channel::<()>();
            // The work matters more than its bar, should the system refuse the thread.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
                while done.recv_timeout(TICK) == Err(Timeout) {
                    self.draw_count(doing, unit, count());
                }
            });
            work()
        })
    }

    /// Takes the bar off the terminal while `print` writes to it.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        let Some(state) = &self.0 else { return print() };
        let state = state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.is_drawn { state.bar.suspend(print) } else { print() }
    }

    fn draw_count(&self, doing: &str, unit: &str, (done, total): Count) {
        let template = match (done, total) {
            (0, _) => doing.into(),
            (_, Some(_)) => format!("{doing} {{bar:30}} {{human_pos}}/{{human_len}} {unit}"),
            (_, None) => format!("{doing} {{human_pos}} {unit}"),
        };
        self.draw(&template, |bar| {
            bar.update(|state| {
                state.set_len(total.unwrap_or(0));
                state.set_pos(done);
            });
        });
    }

    /// `update` sets the values that `template` shows, and indicatif then redraws the bar.
    fn draw(&self, template: &str, update: impl FnOnce(&ProgressBar)) {
        let Some(state) = &self.0 else { return };
        let mut state = state.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        if now < state.next_draw {
            return;
        }
        let style = ProgressStyle::with_template(&format!("{{spinner}} {{elapsed}} {template}"));
        state.bar.set_style(style.expect("the templates are valid"));
        update(&state.bar);
        (state.next_draw, state.is_drawn) = (now + TICK, true);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.0.take().is_some() {
            IS_TAKEN.store(false, Relaxed);
        }
    }
}

/// Runs `work` under a bar that follows its progress.
pub fn with_bar<T>(doing: &str, unit: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::new();
    Bar::new().follow(doing, unit, || (progress.done(), progress.total()), || work(progress))
}
