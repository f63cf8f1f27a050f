//! One grid of a study, and the runs on it. Every run must give the same answer.

use std::path::Path;
use std::sync::{Barrier, OnceLock};
use std::time::{Instant, SystemTime};

use anyhow::{Result, bail, ensure};
use gridsolve::{Grid, Loader};

use super::engine::Engine;
use super::plan::{Case, Origin};
use crate::args::Size;
use crate::phases::Timings;
use crate::system::{console, failure};

pub struct Workload<'a> {
    pub origin: Origin<'a>,
    /// A generated grid's text. It is empty for a file, which each run opens anew, as `beam` and `seats` would.
    text: Vec<u8>,
    /// A file's state before the first run, to detect a change.
    stamp: Option<FileStamp>,
    first_run: OnceLock<FirstRun>,
}

#[derive(PartialEq)]
struct FileStamp {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self { bytes: metadata.len(), modified: metadata.modified().ok() })
    }
}

/// What the first run on a grid found.
pub struct FirstRun {
    pub size: Size,
    pub answer: String,
    pub skipped_lines: Vec<String>,
}

impl<'a> Workload<'a> {
    pub fn new(origin: Origin<'a>) -> Result<Self> {
        let (text, stamp) = match &origin {
            Origin::File(path) => (Vec::new(), FileStamp::of(path)),
            Origin::Generated(recipe, size) => {
                let mut text = text_buffer(*size)?;
                recipe.generator(*size).write_to(&mut text)?;
                (text, None)
            }
        };
        Ok(Self { origin, text, stamp, first_run: OnceLock::new() })
    }

    pub fn first_run(&self) -> &FirstRun {
        self.first_run.get().expect("a study has at least one run")
    }

    /// Reads and solves the grid in the current pool. Also returns the engine that ran, which is never `auto`.
    pub fn run(&self, case: &Case) -> Result<(Timings, Engine)> {
        let mut timings = Timings::default();
        let grid = timings.read(|| self.read(case))?;
        let engine = self.solve(&grid, case, &mut timings)?;
        Ok((timings, engine))
    }

    /// Like [`run`](Self::run), but waits until every copy has read its grid. Returns when solving began and ended.
    pub fn run_copy(&self, case: &Case, all_have_read: &Barrier) -> Result<[Instant; 2]> {
        let (grid, mut timings) = (self.read(case), Timings::default());
        all_have_read.wait();
        let (grid, began) = (grid?, Instant::now());
        self.solve(&grid, case, &mut timings)?;
        Ok([began, began + timings.solve])
    }

    fn read(&self, case: &Case) -> Result<Grid> {
        let loader = Loader::new(case.puzzle).simd(case.simd);
        let Origin::File(path) = self.origin else { return Ok(loader.borrow(&self.text)?) };
        let grid = loader.open(path);
        let name = || console::name(path);
        ensure!(FileStamp::of(path) == self.stamp, "{} changed during the study; run bench on a copy of it", name());
        grid.map_err(|error| failure::in_file(error, path))
    }

    fn solve(&self, grid: &Grid, case: &Case, timings: &mut Timings) -> Result<Engine> {
        let (answer, engine) = timings.solve(|| case.engine.solve(grid, case.part, case.simd))?;
        let first = self.first_run.get_or_init(|| FirstRun {
            size: Size::of(grid),
            answer: answer.clone(),
            skipped_lines: grid.warnings().map(str::to_owned).collect(),
        });
        if answer != first.answer {
            let (simd, threads) = (case.simd, console::counted(rayon::current_num_threads() as u64, "thread"));
            bail!("{engine} with {simd} on {threads} answered {answer}, but an earlier run {}", first.answer);
        }
        Ok(engine)
    }
}

/// An empty buffer with room for a grid's text.
fn text_buffer(size: Size) -> Result<Vec<u8>> {
    let bytes = size.width.saturating_add(1).saturating_mul(size.height);
    let mut text = Vec::new();
    if gridsolve::available_memory().is_some_and(|free| bytes as u64 > free) || text.try_reserve_exact(bytes).is_err() {
        let need = gridsolve::ByteCount(bytes as u64);
        bail!("the text of a {size} grid needs {need}, which is more memory than is left; use smaller or fewer grids");
    }
    Ok(text)
}
