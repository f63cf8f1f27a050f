//! Running a study in rounds. A round has one run of every point of every series, so that a slow spell of the machine
//! hits them all alike.

use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::memory;
use super::plan::{Case, Origin};
use super::pools::Pools;
use super::stopping::{Spent, StoppingRule};
use super::summary::{self, Runs};
use super::workload::Workload;
use crate::args::BenchArgs;
use crate::study::results::{Series, Stopped};
use crate::study::warnings;
use crate::system::console::counted;
use crate::system::failure;
use crate::system::progress::Bar;
use crate::units;

/// A study that overruns `--max-time` by less than this gives no warning.
const TOLERATED_OVERRUN: Duration = Duration::from_secs(1);

/// A series that is being measured.
struct OpenSeries<'a> {
    case: Case<'a>,
    /// The grid of each point. They differ only under weak scaling.
    workloads: Vec<Arc<Workload<'a>>>,
    points: Vec<Runs>,
}

struct Runner<'a> {
    args: &'a BenchArgs,
    pools: &'a Pools,
    /// When the command began.
    began: Instant,
    status: Bar,
    /// Each grid once, however many series solve it.
    workloads: Vec<Arc<Workload<'a>>>,
    series: Vec<OpenSeries<'a>>,
}

/// Returns the measured series, and any warnings.
pub fn run(args: &BenchArgs, cases: Vec<Case>, pools: &Pools, began: Instant) -> Result<(Vec<Series>, Vec<String>)> {
    let mut runner = Runner { args, pools, began, status: Bar::new(), workloads: Vec::new(), series: Vec::new() };
    for case in cases {
        runner.add_series(case)?;
    }
    if args.ceiling {
        let most = pools.thread_counts().max().unwrap_or(1);
        runner.series.iter().try_for_each(|series| memory::check_copies(&series.case, most))?;
    }
    let stopped = runner.run_rounds()?;
    Ok(runner.finish(stopped))
}

impl<'a> Runner<'a> {
    /// Skips a `case` that repeats an earlier one, as it may once `auto` is resolved.
    fn add_series(&mut self, mut case: Case<'a>) -> Result<()> {
        self.status.show(|| "making the grids".into());
        if case.engine.is_auto() {
            let workload = self.workload(case.origin.clone())?;
            case.engine = self.pools.run_on_most(|| workload.run(&case))?.1;
        }
        if self.series.iter().any(|series| series.case == case) {
            return Ok(());
        }
        let growth = if self.args.weak { case.engine.exponent(case.part).recip() } else { 0.0 };
        let mut workloads = Vec::new();
        for threads in self.pools.thread_counts() {
            workloads.push(self.workload(case.origin.grown((threads as f64).powf(growth)))?);
        }
        self.series.push(OpenSeries { case, workloads, points: self.pools.thread_counts().map(Runs::new).collect() });
        Ok(())
    }

    fn workload(&mut self, origin: Origin<'a>) -> Result<Arc<Workload<'a>>> {
        if let Some(workload) = self.workloads.iter().find(|workload| workload.origin == origin) {
            return Ok(workload.clone());
        }
        let workload = Arc::new(self.pools.run_on_most(|| Workload::new(origin))?);
        self.workloads.push(workload.clone());
        Ok(workload)
    }

    fn run_rounds(&mut self) -> Result<Stopped> {
        let (args, warmup) = (self.args, self.args.warmup as usize);
        let rule =
            args.runs.map_or(StoppingRule::NarrowWithin(args.max_time), |runs| StoppingRule::Runs(runs as usize));
        let (mut rounds, mut timed, mut may_overrun) = (0usize, Duration::ZERO, args.runs.is_none());
        loop {
            let round_began = Instant::now();
            self.run_round(rounds.checked_sub(warmup))?;
            let round = round_began.elapsed();
            rounds += 1;

            // Measuring the memory takes about one round more.
            let owed = (warmup + rule.fewest_runs()).saturating_sub(rounds);
            let least_total = self.began.elapsed() + round.mul_f64((owed + 1) as f64);
            if may_overrun && owed > 0 && least_total.saturating_sub(args.max_time) > TOLERATED_OVERRUN {
                let (runs, seconds) = (rule.fewest_runs(), least_total.as_secs_f64());
                let warning = format!(
                    "a study makes at least {runs} runs, so this one will take about {seconds:.0} s, past --max-time; \
                     use --runs or a smaller grid to shorten it"
                );
                self.status.suspend(|| warnings::print(&[warning]));
                may_overrun = false;
            }

            if rounds <= warmup {
                self.series.iter_mut().flat_map(|series| &mut series.points).for_each(Runs::clear);
                continue;
            }
            timed += round;
            let spent = Spent { timed, after_next: self.began.elapsed() + 2 * round };
            if let Some(stopped) = rule.check(rounds - warmup, spent, |runs| widest_margin(&self.series, runs)) {
                return Ok(stopped);
            }
        }
    }

    /// `runs` counts the timed rounds so far, or `None` during the warm-up.
    fn run_round(&mut self, runs: Option<usize>) -> Result<()> {
        for index in 0..self.series.len() {
            self.status.show(|| self.describe_round(runs, index));
            let OpenSeries { case, workloads, points } = &mut self.series[index];
            for (point, (workload, runs)) in workloads.iter().zip(points).enumerate() {
                runs.push(self.pools.run(point, || workload.run(case))?.0);
                if point > 0 && self.args.weak {
                    runs.push_one_thread(self.pools.run(0, || workload.run(case))?.0);
                }
                if point > 0 && self.args.ceiling {
                    runs.push_copies(time_copies(self.pools, point, runs.threads, &workloads[0], case)?);
                }
            }
        }
        Ok(())
    }

    fn describe_round(&self, runs: Option<usize>, series: usize) -> String {
        let place = format!("series {} of {}", series + 1, self.series.len());
        let Some(runs) = runs else { return format!("warming up {place}") };
        let margin = Some(widest_margin(&self.series, runs)).filter(|margin| margin.is_finite());
        let margin = margin.map(|margin| format!(", within ±{}", units::percent(margin))).unwrap_or_default();
        format!("timing {place}: {}{margin}", counted(runs as u64, "run"))
    }

    fn finish(self, stopped: Stopped) -> (Vec<Series>, Vec<String>) {
        let skipped_lines = self.workloads[0].first_run().skipped_lines.join("; ");
        let mut all = Vec::new();
        let mut origins = Vec::new();
        for OpenSeries { case, workloads, points } in self.series {
            let grids: Vec<_> = workloads.iter().map(|workload| workload.first_run()).collect();
            let mut series = Series {
                engine: case.engine.to_string(),
                points: summary::points(points, &grids, self.args.ceiling),
                stopped: Some(stopped),
                simd: case.simd.name().into(),
                generated: case.origin.recipe(),
            };
            series.compute_intervals();
            all.push(series);
            origins.push((case, workloads.iter().map(|workload| workload.origin.clone()).collect::<Vec<_>>()));
        }
        // Frees the grids' text, to leave room for the processes that measure the memory.
        drop(self.workloads);

        let mut memory_failure = None;
        for (series, (case, origins)) in all.iter_mut().zip(origins) {
            for (point, origin) in series.points.iter_mut().zip(origins) {
                self.status.show(|| "measuring memory".into());
                match memory::peak_bytes(&case, &origin, point.threads) {
                    Ok(peak) => point.peak_bytes = peak,
                    Err(error) => memory_failure = Some(failure::describe(&error)),
                }
            }
        }
        let remedy = "to see it, run `beam` or `seats` with --time";
        let memory = memory_failure.map(|cause| format!("cannot measure a point's memory: {cause}; {remedy}"));
        (all, Some(skipped_lines).filter(|lines| !lines.is_empty()).into_iter().chain(memory).collect())
    }
}

fn widest_margin(all: &[OpenSeries], runs: usize) -> f64 {
    all.iter().map(|series| summary::widest_margin(&series.points, runs)).fold(0.0, f64::max)
}

/// Runs `copies` one-thread solves at once. Returns the time from when the first begins until the last ends.
fn time_copies(pools: &Pools, point: usize, copies: usize, workload: &Workload, case: &Case) -> Result<Duration> {
    let all_have_read = Barrier::new(copies);
    let copy_times: Result<Vec<_>> =
        pools.run_copies(point, || workload.run_copy(case, &all_have_read)).into_iter().collect();
    let mut moments = copy_times?.concat();
    moments.sort_unstable();
    Ok(moments[moments.len() - 1] - moments[0])
}
