//! The line that tells a terminal how far a study has got.
//!
//! It is drawn between runs, by the thread that makes them, so that drawing never competes with a timed run.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::study::warnings;

/// A study that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

pub struct Status {
    line: ProgressBar,
    next_draw: Cell<Instant>,
}

impl Status {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        let line = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { line, next_draw: Cell::new(Instant::now() + DELAY) }
    }

    /// `doing` is called only if it is time to draw.
    pub fn show(&self, doing: impl FnOnce() -> String) {
        if !self.line.is_hidden() && Instant::now() >= self.next_draw.get() {
            self.line.set_message(doing());
            self.line.tick();
            self.next_draw.set(Instant::now() + REDRAW);
        }
    }

    /// Prints a warning above the line, on a terminal or not.
    pub fn warn(&self, warning: String) {
        self.line.suspend(|| warnings::print(&[warning]));
    }
}
