//! The subcommand `bench`, which measures a [`Study`].

mod engine;
mod memory;
mod plan;
mod pools;
mod runner;
mod stopping;
mod summary;
mod workload;

use std::io::Write;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::args::BenchArgs;
use crate::phases;
use crate::study::exports::Exports;
use crate::study::results::{Machine, Scaling, Study, VERSION};
use crate::study::{tables, warnings};
use crate::system::{console, pool};
use plan::Plan;
use pools::Pools;

pub fn run(args: &BenchArgs) -> Result<()> {
    let inputs = args.file.as_deref().or(args.recipe.repeat.as_deref());
    let exports = Exports::create(&args.exports, inputs.as_slice())?;
    let study = measure(args)?;

    let printed = console::print(|out| match args.json {
        true => writeln!(out, "{}", serde_json::to_string(&study)?),
        false => tables::write(out, std::slice::from_ref(&study), args.exports.phases),
    });
    warnings::print(&study.warnings);
    exports.save(&[study]).and(printed)
}

fn measure(args: &BenchArgs) -> Result<Study> {
    let (began, date) = (Instant::now(), SystemTime::now());
    phases::subscribe();
    // The main thread becomes a pool of one, so that a study of one thread starts no other.
    pool::start(1)?;
    let plan = Plan::new(args)?;
    let pools = Pools::new(&plan.thread_counts, args.cpus.as_ref(), args.ceiling)?;
    let (series, run_warnings) = runner::run(args, plan.cases, &pools, began)?;

    let mut study = Study {
        version: VERSION,
        puzzle: args.puzzle.name().into(),
        file: args.file.as_ref().map(|path| path.to_string_lossy().into()),
        generated: series[0].generated.clone(),
        part: args.part,
        scaling: if args.weak { Scaling::Weak } else { Scaling::Strong },
        runs: series[0].runs(),
        warmup: args.warmup,
        machine: this_machine(series[0].simd.clone()),
        warnings: [plan.warnings, run_warnings].concat(),
        series,
        gridsolve: Some(env!("CARGO_PKG_VERSION").into()),
        date: Some(humantime::format_rfc3339_seconds(date).to_string()),
        cpus: args.cpus.as_ref().map(|cpus| cpus.as_slice().into()),
        by_turns: true,
        name: String::new(),
    };
    study.warnings.extend(warnings::about_figures(std::slice::from_ref(&study)));
    Ok(study)
}

fn this_machine(simd: String) -> Machine {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let brand = system.iter().flat_map(System::cpus).next().map(|cpu| cpu.brand().trim());
    let logical_cores = pool::cores();
    Machine {
        cpu: brand.filter(|brand| !brand.is_empty()).unwrap_or(std::env::consts::ARCH).into(),
        physical_cores: System::physical_core_count().unwrap_or(logical_cores).min(logical_cores),
        logical_cores,
        simd,
    }
}
