//! The line that tells a terminal how far a study has got.
//!
//! It is drawn between runs, by the thread that makes them, so that drawing never competes with a timed run.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::engine::Engine;
use crate::system::console::counted;
use crate::units;

/// A study that is over sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

pub struct Status {
    line: ProgressBar,
    next_draw: Cell<Instant>,
    series_in_all: usize,
    series_begun: usize,
    engine: String,
}

impl Status {
    pub fn new(series_in_all: usize) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid");
        let line = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        Self {
            line,
            next_draw: Cell::new(Instant::now() + DELAY),
            series_in_all,
            series_begun: 0,
            engine: String::new(),
        }
    }

    pub fn begin_series(&mut self, engine: Engine) {
        self.series_begun += 1;
        self.engine = engine.to_string();
    }

    /// `doing` is called only if it is time to draw.
    pub fn show(&self, doing: impl FnOnce() -> String) {
        if self.line.is_hidden() || Instant::now() < self.next_draw.get() {
            return;
        }
        let Self { engine, series_begun, series_in_all, .. } = self;
        self.line.set_message(format!("timing {engine}, series {series_begun} of {series_in_all}: {}", doing()));
        self.line.tick();
        self.next_draw.set(Instant::now() + REDRAW);
    }

    pub fn show_runs(&self, runs: usize, margin: impl FnOnce() -> f64) {
        self.show(|| match (counted(runs as u64, "run"), margin()) {
            (runs, f64::INFINITY) => runs,
            (runs, margin) => format!("{runs}, within ±{}", units::percent(margin)),
        });
    }
}
