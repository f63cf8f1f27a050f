//! From the lists on the command line to the series and the thread counts of a study.

use std::path::Path;

use anyhow::Result;
use gridsolve::{Puzzle, Simd, beam};

use super::engine::Engine;
use crate::args::{BenchArgs, Size, Values};
use crate::recipe::{Recipe, RecipeJson, Recipes};
use crate::system::{console, failure, pool};

/// More is surely a typing error: no table or plot could show them.
const MOST_SERIES: u64 = 1000;

/// Where a grid comes from.
#[derive(Clone)]
pub enum Origin<'a> {
    File(&'a Path),
    Generated(Recipe<'a>, Size),
}

impl Origin<'_> {
    pub fn recipe(&self) -> Option<RecipeJson> {
        match self {
            Self::File(_) => None,
            Self::Generated(recipe, _) => Some(recipe.to_json()),
        }
    }

    /// The same recipe, with each side `factor` times as long.
    pub fn grown(&self, factor: f64) -> Self {
        let Self::Generated(recipe, size) = self else { return self.clone() };
        let grow = |side: usize| (side as f64 * factor).round() as usize;
        Self::Generated(recipe.clone(), Size { width: grow(size.width), height: grow(size.height) })
    }
}

impl PartialEq for Origin<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => one == other,
            (Self::Generated(_, size), Self::Generated(_, same)) => size == same && self.recipe() == other.recipe(),
            _ => false,
        }
    }
}

/// What one series solves, and how.
#[derive(Clone, PartialEq)]
pub struct Case<'a> {
    pub puzzle: Puzzle,
    pub part: Option<u8>,
    pub engine: Engine,
    /// Never `auto`, and never a level that this CPU lacks.
    pub simd: Simd,
    pub origin: Origin<'a>,
}

pub struct Plan<'a> {
    /// The size changes slowest, then the recipe, the engine and the SIMD level.
    pub cases: Vec<Case<'a>>,
    /// In rising order, from 1.
    pub thread_counts: Vec<usize>,
    /// One for each option that had to be adjusted.
    pub warnings: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(args: &'a BenchArgs) -> Result<Self> {
        let mut warnings = Vec::new();
        let engines = engines(args, &mut warnings)?;
        let levels = simd_levels(&args.simd, &mut warnings);
        let thread_counts = thread_counts(args)?;
        args.file.iter().chain(&args.recipe.repeat).try_for_each(|path| refuse_stream(path))?;
        let recipes = Recipes::load(args.puzzle, &args.recipe)?;
        recipes.check()?;

        let listed_sizes = args.size.iter().map(Values::len).sum::<u64>().max(1);
        let counts = [listed_sizes, recipes.len(), engines.len() as u64, levels.len() as u64];
        let series = counts.into_iter().fold(1, u64::saturating_mul);
        if series > MOST_SERIES {
            return Err(failure::usage(format!("{series} series are more than the limit of {MOST_SERIES}")));
        }

        let sizes: Vec<Option<Size>> = match args.size.is_empty() {
            true => vec![None],
            false => args.size.iter().flat_map(Values::iter).map(Some).collect(),
        };
        let (mut cases, puzzle, part) = (Vec::new(), args.puzzle, args.part);
        for size in sizes {
            for recipe in recipes.iter() {
                for &engine in &engines {
                    let origin = match &args.file {
                        Some(path) => Origin::File(path),
                        None => Origin::Generated(recipe.clone(), size.unwrap_or(engine.default_size())),
                    };
                    cases.extend(levels.iter().map(|&simd| Case {
                        puzzle,
                        part,
                        engine,
                        simd,
                        origin: origin.clone(),
                    }));
                }
            }
        }
        Ok(Self { cases, thread_counts, warnings })
    }
}

fn engines(args: &BenchArgs, warnings: &mut Vec<String>) -> Result<Vec<Engine>> {
    let engines = Engine::list(args.puzzle, &args.engine)?;
    if (args.puzzle, args.part) != (Puzzle::Beam, Some(1)) || engines.len() == 1 {
        return Ok(engines);
    }
    if !args.engine.is_empty() {
        warnings.push("part 1 of beam is the same flood with every engine, so it is timed once".into());
    }
    Ok(vec![Engine::Beam(beam::Engine::Graph)])
}

fn simd_levels(asked: &[Simd], warnings: &mut Vec<String>) -> Vec<Simd> {
    let replaced = asked.iter().filter(|&&level| level != Simd::Auto && level.resolve() != level);
    let replacements: Vec<String> = replaced.map(|level| format!("{level} runs as {}", level.resolve())).collect();
    if !replacements.is_empty() {
        warnings.push(format!("on this CPU, --simd {}", replacements.join(", and ")));
    }
    asked.iter().map(|level| level.resolve()).collect()
}

fn thread_counts(args: &BenchArgs) -> Result<Vec<usize>> {
    let cpus = args.cpus.as_ref();
    let mut counts = vec![1];
    for &threads in &args.threads {
        counts.push(pool::resolve(threads, cpus)?);
    }
    if args.threads.is_empty() {
        let most = if cpus.is_some() { pool::resolve(0, cpus)? } else { pool::cores() };
        counts.extend((1..=most.ilog2()).map(|power| 1 << power).chain([most]));
    }
    counts.sort_unstable();
    counts.dedup();
    Ok(counts)
}

fn refuse_stream(path: &Path) -> Result<()> {
    if path == "-" || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        let name = console::name(path);
        return Err(failure::usage(format!("bench reads its grid once for each run, so save {name} to a file first")));
    }
    Ok(())
}
