//! The bands of one process: stepping those that are due, delivering their mail, and adding them up.

use std::time::Instant;

use rayon::prelude::*;

use super::crew::{Crew, Job};
use super::{Band, Extra, Peers, Step};
use crate::seats::{Outcome, Report, Run, Snapshot};
use crate::{Result, Tiles};

/// The least work, in rough nanoseconds, that repays handing it to another thread.
const TASK_LOAD: u64 = 2_500;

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

/// Neighboring bands that are lent to another thread for one generation.
pub(super) struct Loan<B: Band> {
    slots: Vec<Box<Slot<B>>>,
    /// Those of them that have work.
    due: Vec<usize>,
    generation: u64,
    load: u64,
    /// The nanoseconds that the work took.
    took: f32,
}

impl<B: Band> Default for Loan<B> {
    fn default() -> Self {
        Self { slots: Vec::new(), due: Vec::new(), generation: 0, load: 0, took: 0.0 }
    }
}

impl<B: Band> Job for Loan<B> {
    fn run(&mut self) {
        self.took = timed(|| self.due.iter().for_each(|&band| self.slots[band].step(self.generation)));
    }
}

fn timed(work: impl FnOnce()) -> f32 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f32() * 1e9
}

/// The load that a thread gets through in a nanosecond. Cores differ: some are small, and some share with other work.
#[derive(Clone, Copy)]
struct Speed(f32);

impl Speed {
    /// Moves a little toward the latest sample, so that one interruption does not move the bands.
    fn learn(&mut self, load: u64, took: f32) {
        let sample = (load.max(1) as f32 / took.max(1.0)).clamp(self.0 / 2.0, self.0 * 2.0);
        self.0 += (sample - self.0) / 32.0;
    }
}

pub(super) struct Frontier<'a, B: Band> {
    /// Boxed, so that lending one moves only a pointer.
    slots: Vec<Box<Slot<B>>>,
    /// The first address of each band, and the end of the last.
    borders: Vec<u32>,
    /// The bands with work in the next generation. A long passage keeps only one or two of thousands busy.
    due: Vec<usize>,
    is_due: Vec<bool>,
    /// The work that they have.
    load: u64,
    mail: Vec<B::Message>,
    crew: &'a Crew<'a, Loan<B>>,
    /// This thread's, and then each helper's.
    speeds: Vec<Speed>,
}

impl<'a, B: Band> Frontier<'a, B> {
    pub fn new(bands: Vec<B>, crew: &'a Crew<'a, Loan<B>>) -> Self {
        let starts = bands.iter().map(|band| band.addresses().start);
        let borders = starts.chain(bands.last().map(|band| band.addresses().end)).collect();
        let last = Step { load: TASK_LOAD, ..Step::default() };
        let count = bands.len();
        let slot = |band| Box::new(Slot { band, inbox: Vec::new(), outbox: Vec::new(), last });
        let slots = bands.into_iter().map(slot).collect();
        let (due, is_due) = ((0..count).collect(), vec![true; count]);
        Self {
            slots,
            borders,
            due,
            is_due,
            load: TASK_LOAD * count as u64,
            mail: Vec::new(),
            crew,
            speeds: vec![Speed(1.0); crew.helpers() + 1],
        }
    }

    #[inline(always)]
    pub fn step(&mut self, generation: u64, peers: &mut impl Peers<B::Message>) -> Step {
        let tasks = (self.crew.helpers() + 1).min(self.due.len()).min((self.load / TASK_LOAD) as usize);
        if tasks > 1 {
            self.step_shared(tasks, generation);
        } else {
            self.due.iter().for_each(|&band| self.slots[band].step(generation));
        }

        let mut total = Step::default();
        self.due.retain(|&band| {
            let Slot { last, outbox, .. } = &mut *self.slots[band];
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

    /// Steps the due bands in `tasks` runs that should take equally long. This thread keeps the topmost.
    fn step_shared(&mut self, tasks: usize, generation: u64) {
        let Self { slots, due, crew, speeds, .. } = self;
        due.sort_unstable();
        let (mut kept, mut load, mut helper) = (due.len(), self.load, 0);
        let mut speed_left: f32 = speeds[..tasks].iter().map(|speed| speed.0).sum();
        crew.post(tasks - 1, |loan| {
            helper += 1;
            let (end, share, mut lent) = (kept, (load as f32 * speeds[helper].0 / speed_left) as u64, 0);
            while kept > tasks - helper && (kept == end || lent + slots[due[kept - 1]].last.load / 2 <= share) {
                kept -= 1;
                lent += slots[due[kept]].last.load;
            }
            (load, speed_left) = (load - lent, speed_left - speeds[helper].0);
            (loan.generation, loan.load) = (generation, lent);
            loan.due.clear();
            loan.due.extend(due[kept..end].iter().map(|band| band - due[kept]));
            loan.slots.extend(slots.drain(due[kept]..));
        });
        speeds[0].learn(load, timed(|| due[..kept].iter().for_each(|&band| slots[band].step(generation))));
        crew.collect(tasks - 1, |loan| {
            speeds[helper].learn(loan.load, loan.took);
            helper -= 1;
            slots.append(&mut loan.slots);
        });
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
    pub fn report(
        &self,
        run: Run,
        generation: u64,
        width: usize,
        extra: &mut Extra,
        peers: &mut impl Peers<B::Message>,
    ) -> Result<Report> {
        let add = |a: [u64; 3], b: [u64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
        let mut census = if self.crew.helpers() > 0 {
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

    pub fn snapshot(&self, generation: u64, width: usize) -> Result<Snapshot> {
        let slots = &self.slots;
        let height = slots.last().map_or(0, |slot| slot.band.rows().end);
        let tiles = |parity| {
            Tiles::from_rows(width, height, |row, out| {
                let band = slots.partition_point(|slot| slot.band.rows().end <= row);
                slots[band].band.write_row(parity, row, out);
            })
        };
        let parity = generation as usize & 1;
        Ok(Snapshot { generation, occupied: tiles(parity)?, occupied_next: tiles(parity ^ 1)? })
    }
}
