//! Running one series: its thread counts take turns, so that a slow spell of the machine hits them all alike.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Result, bail};
use rayon::ThreadPool;

use super::engine::Engine;
use super::memory;
use super::results::Series;
use super::source::{Grids, Source, TimedRun};
use super::status::Status;
use super::stopping::StoppingRule;
use super::summary::{self, Runs};
use crate::args::{BenchArgs, Size};
use crate::system::{failure, pool};

enum Pool {
    /// The global pool, whose one thread is the main one.
    Global,
    Separate(ThreadPool),
}

impl Pool {
    fn threads(&self) -> usize {
        match self {
            Self::Global => 1,
            Self::Separate(pool) => pool.current_num_threads(),
        }
    }

    fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Global => work(),
            Self::Separate(pool) => pool.install(work),
        }
    }
}

pub struct Runner<'a> {
    args: &'a BenchArgs,
    grids: &'a Grids<'a>,
    /// One for each thread count, from one thread up.
    pools: Vec<Pool>,
    /// The first answer for each grid, which every later run must repeat.
    answers: HashMap<Size, String>,
    skipped_lines: Vec<String>,
    memory_failure: Option<anyhow::Error>,
}

impl<'a> Runner<'a> {
    pub fn new(args: &'a BenchArgs, grids: &'a Grids<'a>, thread_counts: &[usize]) -> Result<Self> {
        let pool =
            |&threads| if threads == 1 { Ok(Pool::Global) } else { pool::separate(threads, None).map(Pool::Separate) };
        let pools = thread_counts.iter().map(pool).collect::<Result<_>>()?;
        Ok(Self { args, grids, pools, answers: HashMap::new(), skipped_lines: Vec::new(), memory_failure: None })
    }

    /// `size` is that of a generated grid, on one thread.
    pub fn series(&mut self, mut engine: Engine, size: Size, rule: &StoppingRule, status: &Status) -> Result<Series> {
        let (args, began) = (self.args, Instant::now());
        status.show(|| "preparing".into());
        let mut sources = vec![self.source(size)?];
        if engine.is_auto() {
            engine = self.largest_pool().install(|| sources[0].run(engine, args))?.engine;
        }
        let exponent = engine.exponent(args.part);
        if args.weak {
            for pool in &self.pools[1..] {
                sources.push(self.source(grown(size, pool.threads(), exponent))?);
            }
        }

        let mut all: Vec<Runs> = self.pools.iter().map(|pool| Runs::new(pool.threads(), size)).collect();
        for _ in 0..args.warmup {
            status.show(|| "warming up".into());
            self.round(engine, &sources)?;
        }
        let mut rounds = 0;
        let stopped = loop {
            let round_began = Instant::now();
            for (runs, run) in all.iter_mut().zip(self.round(engine, &sources)?) {
                (runs.size, runs.answer) = (run.size, run.answer);
                runs.push(run.timings);
            }
            rounds += 1;
            // One more round is still to come in any case, for the memory.
            let after_next = began.elapsed() + 2 * round_began.elapsed();
            if let Some(stopped) = rule.check(rounds, after_next, |rounds| summary::widest_margin(&all, rounds)) {
                break stopped;
            }
            status.show_runs(rounds, || summary::widest_margin(&all, rounds));
        };

        drop(sources);
        for runs in &mut all {
            status.show(|| "measuring memory".into());
            match memory::peak_bytes(args, self.grids, engine, runs.threads, runs.size) {
                Ok(peak) => runs.peak_bytes = peak,
                Err(error) => self.memory_failure = Some(error),
            }
        }
        Ok(summary::series(engine.to_string(), exponent, all, stopped))
    }

    pub fn into_warnings(self) -> Vec<String> {
        let remedy = "to see it, run `beam` or `seats` with --time";
        let memory = self
            .memory_failure
            .map(|error| format!("cannot measure a point's memory: {}; {remedy}", failure::describe(&error)));
        self.skipped_lines.into_iter().chain(memory).collect()
    }

    fn largest_pool(&self) -> &Pool {
        &self.pools[self.pools.len() - 1]
    }

    fn source(&self, size: Size) -> Result<Source<'a>> {
        self.largest_pool().install(|| self.grids.source(size))
    }

    /// One run in each pool. `sources` has a grid for each, or one for all.
    fn round(&mut self, engine: Engine, sources: &[Source]) -> Result<Vec<TimedRun>> {
        let mut round = Vec::new();
        for (pool, source) in self.pools.iter().zip(sources.iter().cycle()) {
            let run = pool.install(|| source.run(engine, self.args))?;
            let expected = self.answers.entry(run.size).or_insert_with(|| run.answer.clone());
            if *expected != run.answer {
                bail!("{engine} on {} threads answered {}, but an earlier run {expected}", pool.threads(), run.answer);
            }
            self.skipped_lines.clone_from(&run.warnings);
            round.push(run);
        }
        Ok(round)
    }
}

/// The size that is `threads` times as much work.
fn grown(size: Size, threads: usize, exponent: f64) -> Size {
    let grow = |side: usize| (side as f64 * (threads as f64).powf(exponent.recip())).round() as usize;
    Size { width: grow(size.width), height: grow(size.height) }
}
