//! The phases of a series across its thread counts, and the one that scales worst.

use super::results::{Point, Series, Study};
use crate::phases::{self, Phase};
use crate::system::console::counted;
use crate::units;

/// One phase at every point of a series.
pub struct PhaseRow {
    pub name: String,
    pub points: Vec<Phase>,
    /// What one thread spends in it, on the grid of the last point.
    pub one_thread_seconds: f64,
}

impl PhaseRow {
    /// At the most threads.
    pub fn last(&self) -> &Phase {
        &self.points[self.points.len() - 1]
    }
}

/// A row for each phase that every point has. The other phases share one row, since the same work may have another name
/// at another thread count. That row takes its name from the last point.
pub fn rows(series: &Series) -> Vec<PhaseRow> {
    let has = |point: &Point, name: &str| point.phases.iter().any(|phase| phase.name == name);
    let names = phases::names(series.points.iter().flat_map(|point| &point.phases));
    let (common, partial): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| series.points.iter().all(|point| has(point, name)));

    let mut rows = Vec::new();
    for &name in &names {
        if common.contains(&name) {
            rows.push(row(series, name.into(), |each| each == name));
        } else if name == partial[0] {
            let at_last: Vec<&str> = partial.iter().copied().filter(|name| has(series.last(), name)).collect();
            let name = if at_last.is_empty() { &partial } else { &at_last }.join(" + ");
            rows.push(row(series, name, |each| !common.contains(&each)));
        }
    }
    rows
}

fn row(series: &Series, name: String, belongs: impl Fn(&str) -> bool) -> PhaseRow {
    let sum = |phases: &[Phase]| {
        let members = || phases.iter().filter(|phase| belongs(&phase.name));
        let seconds = members().fold(0.0, |sum, phase| sum + phase.seconds);
        let busy_seconds: Option<f64> = members().map(|phase| Some(phase.busy? * phase.seconds)).sum();
        Phase {
            name: name.clone(),
            seconds,
            cpu_seconds: members().try_fold(0.0, |sum, phase| Some(sum + phase.cpu_seconds?)),
            workers: members().filter_map(|phase| phase.workers).max(),
            busy: busy_seconds.filter(|_| seconds > 0.0).map(|busy| busy / seconds),
        }
    };
    let points: Vec<Phase> = series.points.iter().map(|point| sum(&point.phases)).collect();
    let one_thread_seconds = match &series.last().one_thread_phases[..] {
        [] => points[0].seconds * series.work(series.last()),
        measured => sum(measured).seconds,
    };
    PhaseRow { name, points, one_thread_seconds }
}

/// Names the phase that is furthest, in seconds, from ideal scaling at the most threads, and the larger cause of that.
pub fn describe_worst(study: &Study, series: &Series) -> Option<String> {
    let (rows, threads) = (rows(series), series.last().threads);
    let loss = |row: &PhaseRow| row.last().seconds - row.one_thread_seconds / threads as f64;
    let worst = rows.iter().max_by(|one, other| loss(one).total_cmp(&loss(other))).filter(|_| threads > 1)?;
    if loss(worst) <= 0.0 {
        return Some(format!("at {threads} threads, every phase scales ideally"));
    }
    let (name, lost) = (&worst.name, units::seconds(loss(worst)));
    let total = units::seconds(rows.iter().map(|row| row.last().seconds).sum());
    let cause = cause(worst, threads, study.cpus_for(threads)).map(|cause| format!(": {cause}")).unwrap_or_default();
    Some(format!("at {threads} threads, the phase `{name}` loses most ({lost} of a run's {total}){cause}"))
}

/// Splits the pool's time into the one-thread work, extra work and idle time, and blames the larger of the last two.
fn cause(row: &PhaseRow, threads: usize, cpus: usize) -> Option<String> {
    let (phase, pool_seconds) = (row.last(), row.last().seconds * threads as f64);
    let (workers, busy) = (phase.workers?, phase.busy?);
    let (idle, extra) = (pool_seconds * (1.0 - busy), pool_seconds * busy - row.one_thread_seconds);
    Some(if workers == 1 {
        "it is serial".into()
    } else if workers > cpus {
        format!("its {workers} workers share {}", counted(cpus as u64, "CPU"))
    } else if extra > idle && row.one_thread_seconds == 0.0 {
        "one thread does without it".into()
    } else if extra > idle {
        format!("its work takes {:.0}% longer than on one thread", 100.0 * extra / row.one_thread_seconds)
    } else if workers < threads {
        format!("it has only {workers} workers")
    } else {
        format!("its workers wait {:.0}% of the time", 100.0 * (1.0 - busy))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_larger_of_idle_time_and_extra_work_is_the_cause() {
        // One thread takes 8 seconds, and four take 4.
        let cause_of = |workers, busy, cpus| {
            let phase = Phase { name: String::new(), seconds: 4.0, cpu_seconds: None, workers, busy };
            cause(&PhaseRow { name: String::new(), points: vec![phase], one_thread_seconds: 8.0 }, 4, cpus)
        };
        assert_eq!(cause_of(Some(1), Some(0.25), 4).unwrap(), "it is serial");
        assert_eq!(cause_of(Some(2), Some(0.5), 4).unwrap(), "it has only 2 workers");
        assert_eq!(cause_of(Some(4), Some(0.6), 4).unwrap(), "its workers wait 40% of the time");
        assert_eq!(cause_of(Some(4), Some(0.9), 4).unwrap(), "its work takes 80% longer than on one thread");
        assert_eq!(cause_of(Some(4), Some(0.9), 2).unwrap(), "its 4 workers share 2 CPUs");
        assert_eq!(cause_of(None, None, 4), None);
    }
}
