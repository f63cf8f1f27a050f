//! A progress bar for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError::Timeout};
use std::time::{Duration, Instant};

use gridsolve::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use super::{console, pool};

const DELAY: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work`. On a terminal, a thread of its own draws the progress once half a second has passed.
pub fn watch<T>(doing: &str, unit: &str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::new();
    if !std::io::stderr().is_terminal() || console::is_muted() || pool::check_room(1).is_err() {
        return work(progress);
    }
    std::thread::scope(|scope| {
        let (_until_done, done) = mpsc::channel();
        // The work matters more than its bar, should the system refuse the thread.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || draw(doing, unit, progress, &done));
        work(progress)
    })
}

fn draw(doing: &str, unit: &str, progress: &Progress, done: &Receiver<()>) {
    let began = Instant::now();
    if done.recv_timeout(DELAY) != Err(Timeout) {
        return;
    }
    let bar = ProgressBar::no_length().with_elapsed(began.elapsed());
    loop {
        let middle = match (progress.total(), progress.done()) {
            (_, 0) => String::new(),
            (Some(_), _) => format!(" {{bar:30}} {{human_pos}}/{{human_len}} {unit}"),
            (None, _) => format!(" {{human_pos}} {unit}"),
        };
        if let Ok(style) = ProgressStyle::with_template(&format!("{{spinner}} {doing}{middle} {{elapsed}}")) {
            bar.set_style(style);
        }
        bar.update(|state| {
            state.set_len(progress.total().unwrap_or(0));
            state.set_pos(progress.done());
        });
        if done.recv_timeout(TICK) != Err(Timeout) {
            return bar.finish_and_clear();
        }
    }
}
