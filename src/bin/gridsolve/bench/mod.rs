//! The command `bench`: timing one engine on one grid over thread counts, for each engine and size.

mod export;
mod plot;
mod results;
mod subject;
mod table;

use std::collections::HashMap;
use std::io::Write;

use anyhow::{Result, bail};

use crate::args::{BenchArgs, Size};
use crate::output::Output;
use crate::{console, pool, progress};
use results::{Machine, Point, Results, Series};
use subject::{Engine, Source};

pub fn run(args: &BenchArgs) -> Result<()> {
    let engines = Engine::list(args.puzzle, &args.engine)?;
    let threads = thread_counts(&args.threads)?;
    let outputs = [(args.csv.as_deref(), "csv"), (args.plot.as_deref(), "svg")];
    let [csv, plot] = Output::create_all(outputs, args.file.as_deref())?;
    pool::start(pool::cores())?;

    let file = args.file.as_deref().map(Source::file).transpose()?;
    let mut bench = Bench { args, threads, file, answers: HashMap::new(), skipped: Vec::new() };
    let mut series = Vec::new();
    for size in args.size.iter().copied().map(Some).chain(args.size.is_empty().then_some(None)) {
        for &engine in &engines {
            let size = size.unwrap_or(engine.default_size());
            series.push(progress::watch(&format!("timing {engine}"), "", |_| bench.series(engine, size))?);
        }
    }
    let results = Results { args, machine: Machine::this(args.simd), series, skipped: bench.skipped };

    let printed = console::print(|out| {
        if args.json { writeln!(out, "{}", export::json(&results)) } else { table::write(out, &results) }
    });
    results.warnings().iter().for_each(|warning| console::note(format_args!("gridsolve: warning: {warning}")));
    if let Some(output) = csv {
        output.save(&export::csv(&results)?)?;
    }
    if let Some(output) = plot {
        output.save(plot::svg(&results)?.as_bytes())?;
    }
    printed
}

/// In rising order, from 1.
fn thread_counts(asked: &[usize]) -> Result<Vec<usize>> {
    let cores = pool::cores();
    let mut counts: Vec<usize> = match asked {
        [] => (0..=cores.ilog2()).map(|power| 1 << power).chain([cores]).collect(),
        _ => asked.iter().map(|&threads| pool::resolve(threads)).chain([Ok(1)]).collect::<Result<_>>()?,
    };
    counts.sort_unstable();
    counts.dedup();
    Ok(counts)
}

struct Bench<'a> {
    args: &'a BenchArgs,
    threads: Vec<usize>,
    file: Option<Source<'a>>,
    /// The first answer for each grid, which every later run must repeat.
    answers: HashMap<Size, String>,
    skipped: Vec<String>,
}

impl Bench<'_> {
    /// `size` is for a generated grid, on one thread.
    fn series(&mut self, mut engine: Engine, size: Size) -> Result<Series> {
        let args = self.args;
        let generate = |size| Source::generated(&args.recipe.generator(args.puzzle, size));
        let generated = if self.file.is_none() { Some(generate(size)?) } else { None };
        let first = self.file.as_ref().or(generated.as_ref());
        if let Some(source) = first.filter(|_| engine.is_auto()) {
            engine = source.run(engine, args)?.engine;
        }
        let (exponent, mut entries) = (engine.exponent(args.part), Vec::new());
        for &threads in &self.threads {
            let grow = |side: usize| (side as f64 * (threads as f64).powf(exponent.recip())).round() as usize;
            let grown = Size { width: grow(size.width), height: grow(size.height) };
            let own = (args.weak && threads > 1).then(|| generate(grown)).transpose()?;
            entries.push((pool::separate(threads)?, own, Point::new(threads)));
        }

        // The thread counts take turns, so that a slow spell of the machine hits them all alike.
        for round in 0..u64::from(args.warmup) + u64::from(args.runs) {
            for (pool, own, point) in &mut entries {
                let Some(source) = own.as_ref().or(first) else { continue };
                let sample = pool.install(|| source.run(engine, args))?;
                let expected = self.answers.entry(sample.size).or_insert_with(|| sample.answer.clone());
                if *expected != sample.answer {
                    bail!(
                        "{engine} on {} threads answered {}, but an earlier run {expected}",
                        point.threads,
                        sample.answer
                    );
                }
                self.skipped.clone_from(&sample.warnings);
                if round >= args.warmup.into() {
                    point.record(sample);
                }
            }
        }
        Ok(Series { engine, exponent, points: entries.into_iter().map(|(.., point)| point).collect() })
    }
}
