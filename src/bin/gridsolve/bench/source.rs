//! The grids of a study, and one timed run on one of them.

use std::path::Path;

use anyhow::{Result, bail};
use gridsolve::Loader;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::engine::Engine;
use crate::args::{BenchArgs, Size};
use crate::phases::Timings;
use crate::recipe::{Recipe, Recipes};
use crate::system::{console, failure};
use crate::units;

/// Where all the grids of a study come from.
pub enum Grids<'a> {
    File(&'a Path),
    Generated(Box<Recipe<'a>>),
}

impl<'a> Grids<'a> {
    pub fn new(args: &'a BenchArgs) -> Result<Self> {
        args.file.iter().chain(&args.recipe.repeat).try_for_each(|path| refuse_stream(path))?;
        Ok(match &args.file {
            Some(path) => Self::File(path),
            None => Self::Generated(Box::new(Recipes::load(args.puzzle, &args.recipe)?.get(0))),
        })
    }

    pub fn recipe(&self) -> Option<&Recipe<'a>> {
        match self {
            Self::File(_) => None,
            Self::Generated(recipe) => Some(recipe),
        }
    }

    /// A file has its own size, whatever `size` is.
    pub fn source(&self, size: Size) -> Result<Source<'a>> {
        match self {
            Self::File(path) => Ok(Source::File(path)),
            Self::Generated(recipe) => {
                let mut text = text_buffer(size)?;
                recipe.generator(size).write_to(&mut text)?;
                Ok(Source::Text(text))
            }
        }
    }
}

fn refuse_stream(path: &Path) -> Result<()> {
    if path == "-" || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        let name = console::name(path);
        return Err(failure::usage(format!("bench reads its grid once for each run, so save {name} to a file first")));
    }
    Ok(())
}

/// An empty buffer with room for a grid's text.
fn text_buffer(size: Size) -> Result<Vec<u8>> {
    let bytes = size.width.saturating_add(1).saturating_mul(size.height);
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let available = system.iter().flat_map(|system| {
        [system.available_memory()].into_iter().chain(system.cgroup_limits().map(|limits| limits.total_memory))
    });
    let mut text = Vec::new();
    if available.min().is_some_and(|available| bytes as u64 > available) || text.try_reserve_exact(bytes).is_err() {
        let need = units::bytes(bytes as u64);
        bail!("the text of a {size} grid needs {need}, which is more memory than there is; use a smaller --size");
    }
    Ok(text)
}

/// One grid.
pub enum Source<'a> {
    /// Opened anew for every run, as `beam` and `seats` would.
    File(&'a Path),
    /// Generated once, and read from memory in every run.
    Text(Vec<u8>),
}

pub struct TimedRun {
    pub size: Size,
    /// The engine that ran, which is never `auto`.
    pub engine: Engine,
    pub answer: String,
    pub timings: Timings,
    /// What was skipped to read the grid.
    pub warnings: Vec<String>,
}

impl Source<'_> {
    pub fn run(&self, engine: Engine, args: &BenchArgs) -> Result<TimedRun> {
        let (loader, mut timings) = (Loader::new(args.puzzle).simd(args.simd), Timings::default());
        let grid = match self {
            Self::File(path) => timings.read(|| loader.open(path)).map_err(|error| failure::in_file(error, path))?,
            Self::Text(text) => timings.read(|| loader.borrow(text))?,
        };
        let (answer, engine) = timings.solve(|| engine.solve(&grid, args))?;
        let warnings = grid.warnings().map(str::to_owned).collect();
        Ok(TimedRun { size: Size::of(&grid), engine, answer, timings, warnings })
    }
}
