//! The generation loop that every engine shares, on one machine or many.
//!
//! Both neighbor relations are symmetric and the rule is a threshold, so every run ends with period 1 or 2. An engine
//! therefore keeps an even and an odd generation, and overwrites t−2 with t. A seat can differ between those only if it
//! or a neighbor differed between t−3 and t−1, so nothing else is recomputed, and the run has ended at t−2 as soon as
//! nothing differs.
//!
//! The grid is cut into bands of rows. A band owns all that it reads and writes, and learns of changes in other bands
//! from messages, which are delivered between generations.

use std::ops::Range;

use super::{Engine, Outcome, Report, Run, Snapshot};
use crate::progress::Watch;
use crate::{Result, Tiles, memory};

/// The least work, in rough nanoseconds, that repays handing it to another thread.
const TASK_LOAD: u64 = 2_500;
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
}

/// One process that holds every band.
pub(super) struct Alone;

impl<M> Peers<M> for Alone {
    #[inline(always)]
    fn exchange(&mut self, _: &mut Vec<M>, changed: bool) -> bool {
        changed
    }

    fn sum(&mut self, _: &mut [u64]) {}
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
    pub threads: usize,
}

pub(super) fn drive<B: Band>(bands: Vec<B>, task: Task, peers: &mut impl Peers<B::Message>) -> Result<Report> {
    let Task { run, mut extra, watch, width, threads } = task;
    let mut frontier = Frontier::new(bands, threads);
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
                    memory::push(history, *count)?;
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

/// Aligned so that two threads' bands share no cache line.
#[repr(align(128))]
struct Slot<B: Band> {
    band: B,
    inbox: Vec<B::Message>,
    outbox: Vec<B::Message>,
    last: Step,
}

impl<B: Band> Slot<B> {
    #[inline(always)]
    fn step(&mut self, generation: u64) {
        self.last = self.band.step(generation, &self.inbox, &mut self.outbox);
        self.inbox.clear();
    }
}

struct Frontier<B: Band> {
    slots: Vec<Slot<B>>,
    /// The first address of each band, and the end of the last.
    borders: Vec<u32>,
    /// The bands with work in the next generation. A long passage keeps only one or two of thousands busy.
    due: Vec<usize>,
    is_due: Vec<bool>,
    /// The work that they have.
    load: u64,
    mail: Vec<B::Message>,
    threads: usize,
}

impl<B: Band> Frontier<B> {
    fn new(bands: Vec<B>, threads: usize) -> Self {
        let starts = bands.iter().map(|band| band.addresses().start);
        let borders = starts.chain(bands.last().map(|band| band.addresses().end)).collect();
        let last = Step { load: TASK_LOAD, ..Step::default() };
        let count = bands.len();
        let slots = bands.into_iter().map(|band| Slot { band, inbox: Vec::new(), outbox: Vec::new(), last }).collect();
        // Every generation waits for its slowest task, so a task that waits for a core would stall them all.
        let cores = || std::thread::available_parallelism().map_or(threads, usize::from);
        let threads = if threads > 1 { threads.min(cores()) } else { 1 };
        let (due, is_due) = ((0..count).collect(), vec![true; count]);
        Self { slots, borders, due, is_due, load: TASK_LOAD * count as u64, mail: Vec::new(), threads }
    }

    #[inline(always)]
    fn step(&mut self, generation: u64, peers: &mut impl Peers<B::Message>) -> Step {
        if self.threads > 1 && self.load >= 2 * TASK_LOAD {
            self.due.sort_unstable();
            step_shared(&mut self.slots, 0, &self.due, self.threads, generation);
        } else {
            self.due.iter().for_each(|&band| self.slots[band].step(generation));
        }

        let mut total = Step::default();
        self.due.retain(|&band| {
            let Slot { last, outbox, .. } = &mut self.slots[band];
            total = Step {
                changed: total.changed | last.changed,
                gained: total.gained + last.gained,
                load: total.load + last.load,
            };
            if !outbox.is_empty() {
                self.mail.append(outbox);
            }
            self.is_due[band] = last.load > 0;
            last.load > 0
        });
        self.load = total.load;
        self.deliver();
        total.changed = peers.exchange(&mut self.mail, total.changed);
        self.deliver();
        total
    }

    /// Hands over the mail for this process's bands, and keeps the rest.
    #[inline(always)]
    fn deliver(&mut self) {
        self.mail.retain(|message| {
            let band = self.borders.partition_point(|&border| border <= B::address(message)).wrapping_sub(1);
            let Some(slot) = self.slots.get_mut(band) else { return true };
            slot.inbox.push(*message);
            if !std::mem::replace(&mut self.is_due[band], true) {
                self.due.push(band);
            }
            false
        });
    }

    /// Reports on `generation`, which must equal one of the two held, as if the run had ended there.
    fn report(
        &self,
        run: Run,
        generation: u64,
        width: usize,
        extra: &mut Extra,
        peers: &mut impl Peers<B::Message>,
    ) -> Result<Report> {
        let add = |a: [u64; 3], b: [u64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
        let mut census = if self.threads > 1 {
            use rayon::prelude::*;
            self.slots.par_iter().map(|slot| slot.band.census()).reduce(Default::default, add)
        } else {
            self.slots.iter().map(|slot| slot.band.census()).fold(Default::default(), add)
        };
        peers.sum(&mut census);
        if let Extra::Snapshot(snapshot) = extra {
            **snapshot = Some(self.snapshot(generation, width)?);
        }
        let parity = generation as usize & 1;
        Ok(Report {
            engine: B::ENGINE,
            rule: run.rule,
            tolerance: run.tolerance,
            outcome: if census[2] == 0 { Outcome::Settled } else { Outcome::Oscillating },
            generation,
            occupied: census[parity],
            occupied_next: census[parity ^ 1],
        })
    }

    fn snapshot(&self, generation: u64, width: usize) -> Result<Snapshot> {
        let height = self.slots.last().map_or(0, |slot| slot.band.rows().end);
        let tiles = |parity| {
            Tiles::from_rows(width, height, |row, out| {
                let band = self.slots.partition_point(|slot| slot.band.rows().end <= row);
                self.slots[band].band.write_row(parity, row, out);
            })
        };
        let parity = generation as usize & 1;
        Ok(Snapshot { generation, occupied: tiles(parity)?, occupied_next: tiles(parity ^ 1)? })
    }
}

/// Steps the `due` bands of `slots`, which begins with band `first`, in up to `tasks` pieces of about equal load.
///
/// The pieces are runs of neighboring bands, so a band tends to stay with one thread and its cache.
fn step_shared<B: Band>(slots: &mut [Slot<B>], first: usize, due: &[usize], tasks: usize, generation: u64) {
    let loads = || due.iter().map(|&band| slots[band - first].last.load);
    let load: u64 = if tasks > 1 { loads().sum() } else { 0 };
    let tasks = tasks.min(due.len()).min((load / TASK_LOAD) as usize);
    if tasks <= 1 {
        return due.iter().for_each(|&band| slots[band - first].step(generation));
    }
    let (share, mut sum) = (load / tasks as u64 * (tasks / 2) as u64, 0);
    let within = loads().take_while(|&load| {
        sum += load;
        sum - load / 2 <= share
    });
    let (upper, lower) = due.split_at(within.count().clamp(1, due.len() - 1));
    let (upper_slots, lower_slots) = slots.split_at_mut(lower[0] - first);
    rayon::join(
        || step_shared(upper_slots, first, upper, tasks / 2, generation),
        || step_shared(lower_slots, lower[0], lower, tasks - tasks / 2, generation),
    );
}
