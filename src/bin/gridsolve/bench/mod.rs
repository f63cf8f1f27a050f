//! The subcommand `bench`: a study of how solving scales, with one series over thread counts for each engine and size.

mod csv;
mod engine;
pub mod exports;
mod memory;
mod plot;
pub mod results;
mod runner;
mod source;
pub mod statistics;
mod status;
mod stopping;
mod summary;
pub mod tables;
mod warnings;

use std::io::Write;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use gridsolve::Simd;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::args::BenchArgs;
use crate::phases;
use crate::system::{console, pool};
use engine::Engine;
use exports::{Exports, NamedStudy};
use results::{Machine, Scaling, Series, Study, VERSION};
use runner::Runner;
use source::Grids;
use status::Status;
use stopping::StoppingRule;

pub fn run(args: &BenchArgs) -> Result<()> {
    let engines = Engine::list(args.puzzle, &args.engine)?;
    let thread_counts = thread_counts(&args.threads)?;
    let exports = Exports::create(&args.exports, args.file.as_deref().or(args.recipe.repeat.as_deref()).as_slice())?;
    let study = measure(args, &engines, &thread_counts)?;

    let printed = console::print(|out| {
        if args.json { writeln!(out, "{}", serde_json::to_string(&study)?) } else { tables::write(out, &study) }
    });
    for warning in &study.warnings {
        console::note(format_args!("gridsolve: warning: {warning}"));
    }
    exports.save(&[NamedStudy { name: String::new(), study }]).and(printed)
}

fn measure(args: &BenchArgs, engines: &[Engine], thread_counts: &[usize]) -> Result<Study> {
    let (began, date) = (Instant::now(), SystemTime::now());
    phases::subscribe();
    // This thread alone is the global pool, so that a study of one thread starts no other.
    pool::start(1)?;
    let grids = Grids::new(args)?;
    let mut runner = Runner::new(args, &grids, thread_counts)?;

    let plan: Vec<_> = match &args.size[..] {
        [] => engines.iter().map(|&engine| (engine, engine.default_size())).collect(),
        sizes => sizes.iter().flat_map(|&size| engines.iter().map(move |&engine| (engine, size))).collect(),
    };
    let mut status = Status::new(plan.len());
    let mut series = Vec::new();
    for (done, &(engine, size)) in plan.iter().enumerate() {
        // What one series leaves of its share of the time goes to those after it.
        let share = args.max_time.saturating_sub(began.elapsed()) / (plan.len() - done) as u32;
        let rule = args.runs.map_or(StoppingRule::NarrowWithin(share), |runs| StoppingRule::Runs(runs as usize));
        status.begin_series(engine);
        series.push(runner.series(engine, size, &rule, &status)?);
    }

    let machine = this_machine(args.simd);
    let mut warnings = runner.into_warnings();
    warnings.extend(warnings::about(&series, &machine));
    Ok(Study {
        version: VERSION,
        puzzle: args.puzzle.name().into(),
        file: args.file.as_ref().map(|path| path.to_string_lossy().into()),
        generated: grids.recipe().map(|recipe| recipe.to_json()),
        part: args.part,
        scaling: if args.weak { Scaling::Weak } else { Scaling::Strong },
        runs: series.iter().map(Series::runs).min().unwrap_or(0),
        warmup: args.warmup,
        machine,
        warnings,
        series,
        gridsolve: Some(env!("CARGO_PKG_VERSION").into()),
        date: Some(humantime::format_rfc3339_seconds(date).to_string()),
    })
}

/// In rising order, from 1.
fn thread_counts(asked: &[usize]) -> Result<Vec<usize>> {
    let cores = pool::cores();
    let mut counts: Vec<usize> = match asked {
        [] => (0..=cores.ilog2()).map(|power| 1 << power).chain([cores]).collect(),
        _ => asked.iter().map(|&threads| pool::resolve(threads, None)).chain([Ok(1)]).collect::<Result<_>>()?,
    };
    counts.sort_unstable();
    counts.dedup();
    Ok(counts)
}

fn this_machine(simd: Simd) -> Machine {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.iter().flat_map(System::cpus).next().map(|cpu| cpu.brand().trim());
    let logical_cores = pool::cores();
    Machine {
        cpu: brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH).into(),
        physical_cores: System::physical_core_count().unwrap_or(logical_cores).min(logical_cores),
        logical_cores,
        simd: simd.resolve().name().into(),
    }
}
