//! The generation loop that every engine shares, on one machine or many.
//!
//! Both neighbor relations are symmetric and the rule is a threshold, so every run ends with period 1 or 2. An engine
//! therefore keeps an even and an odd generation, and overwrites t−2 with t. A seat can differ between those only if it
//! or a neighbor differed between t−3 and t−1, so nothing else is recomputed, and the run has ended at t−2 as soon as
//! nothing differs.
//!
//! The grid is cut into bands of rows. A band owns all that it reads and writes, and learns of changes in other bands
//! from messages, which are delivered between generations.

mod bands;
mod crew;

use std::ops::Range;

use super::{Engine, Outcome, Report, Run, Snapshot};
use crate::progress::Watch;
use crate::{Result, memory};
use bands::Frontier;

/// The work between two progress reports.
const REPORT_LOAD: u64 = 200_000;

/// Some rows of a grid, in two generations.
pub(super) trait Band: Send + Sync {
    const ENGINE: Engine;
    type Message: Copy + Send + Sync;

    /// Where `message` is bound.
    fn address(message: &Self::Message) -> u32;

    /// The addresses that this band receives. They rise from band to band, with no gaps.
    fn addresses(&self) -> Range<u32>;

    fn rows(&self) -> Range<usize>;

    /// Takes the news of the generation before, computes `generation`, and tells other bands what they must know of it.
    /// Generation 0 is read from the grid. The two before it count as empty.
    fn step(&mut self, generation: u64, inbox: &[Self::Message], outbox: &mut Vec<Self::Message>) -> Step;

    /// The occupied seats in the even and the odd generation, and the seats that differ between them.
    fn census(&self) -> [u64; 3];

    /// Sets the bits of a row's occupied seats, in the generation of that parity.
    fn write_row(&self, parity: usize, row: usize, out: &mut [u64]);
}

/// A generation, compared with the one that it overwrote.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub changed: bool,
    /// The rise in occupied seats. A band may leave it at 0 unless a history is kept.
    pub gained: i64,
    /// Rough nanoseconds that the next step will take, or 0 if only a message could give it work.
    pub load: u64,
}

/// The processes that hold the other bands.
pub(crate) trait Peers<M> {
    /// Replaces the messages for other processes with those for this one, and returns whether any of them `changed`.
    fn exchange(&mut self, messages: &mut Vec<M>, changed: bool) -> bool;

    /// Adds up `values` over all processes.
    fn sum(&mut self, values: &mut [u64]);

    /// Fails in every process if it has in any, so that none is left waiting.
    fn agree<T>(&mut self, result: Result<T>) -> Result<T>;
}

/// One process that holds every band.
pub(super) struct Alone;

impl<M> Peers<M> for Alone {
    #[inline(always)]
    fn exchange(&mut self, _: &mut Vec<M>, changed: bool) -> bool {
        changed
    }

    fn sum(&mut self, _: &mut [u64]) {}

    fn agree<T>(&mut self, result: Result<T>) -> Result<T> {
        result
    }
}

/// What the caller wants beside the report.
pub(crate) enum Extra<'a> {
    Nothing,
    /// The occupied seats of each generation.
    History(&'a mut Vec<u64>),
    /// The generation that the report names.
    Snapshot(&'a mut Option<Snapshot>),
    /// Every so many generations.
    Frames(u64, &'a mut (dyn FnMut(Snapshot) + Send)),
}

/// One run, apart from its engine.
pub(crate) struct Task<'a, 'e> {
    pub run: Run,
    pub extra: Extra<'e>,
    pub watch: Watch<'a>,
    pub width: usize,
    /// Best kept within the cores: every generation waits for its slowest thread.
    pub threads: usize,
}

pub(super) fn drive<B: Band>(bands: Vec<B>, task: Task, peers: &mut impl Peers<B::Message>) -> Result<Report> {
    crew::with_crew(task.threads - 1, |crew| play(Frontier::new(bands, crew), task, peers))
}

fn play<B: Band>(mut frontier: Frontier<B>, task: Task, peers: &mut impl Peers<B::Message>) -> Result<Report> {
    let Task { run, mut extra, watch, width, .. } = task;
    let (mut occupied, mut unreported, mut reported) = ([0u64; 2], 0, 0);
    for generation in 0.. {
        // The earlier of the two generations held. It must be read now if at all, since this step overwrites it.
        let held = u64::checked_sub(generation, 2);
        let wanted = held.filter(|_| held == run.generation);
        let report = wanted.map(|held| frontier.report(run, held, width, &mut extra, peers)).transpose()?;
        if let (Some(held), Extra::Frames(every, show)) = (held, &mut extra)
            && held % *every == 0
        {
            show(frontier.snapshot(held, width)?);
        }

        let step = frontier.step(generation, peers);
        unreported += step.load + 100;
        if unreported > REPORT_LOAD {
            watch.advance(generation - reported)?;
            (unreported, reported) = (0, generation);
        }
        let report = match (report, held) {
            (Some(report), _) if step.changed => Report { outcome: Outcome::Running, ..report },
            (Some(report), _) => report,
            (None, Some(last)) if !step.changed => {
                frontier.report(run, run.generation.unwrap_or(last), width, &mut extra, peers)?
            }
            _ => {
                if let Extra::History(history) = &mut extra {
                    let count = &mut occupied[generation as usize & 1];
                    *count = count.wrapping_add_signed(step.gained);
                    // Every process runs out of room in the same generation.
                    if history.len() == history.capacity() {
                        peers.agree(memory::reserve(history, 1))?;
                    }
                    history.push(*count);
                }
                continue;
            }
        };
        // A process's own count is exact modulo 2^64, so the sums are too.
        if let Extra::History(history) = &mut extra {
            peers.sum(history);
        }
        return watch.advance(generation - reported).map(|()| report);
    }
    unreachable!("a run ends long before the generations run out")
}
