//! The engine `csr`: a neighbor [`table`] in compressed sparse rows, updated in parallel in each generation.
//!
//! The grid is cut into [`band`]s of rows. A band owns all that it writes, and learns of changes in other bands from
//! messages, which are delivered between generations.

mod band;
mod table;

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::automaton::{Automaton, Census, LocalAutomaton, Options, Stretch};
use super::{Engine, Run};
use crate::progress::ProgressRef;
use crate::{Grid, Result, memory};
use band::{Band, Context};
pub(super) use table::Table;

/// The fewest listed seats that repay handing them to another thread.
const TASK_SEATS: usize = if cfg!(test) { 4 } else { 128 };
/// The seats that are looked at between two reports of progress: about a millisecond's work.
const STRETCH_SEATS: usize = 1 << 16;

pub(super) struct CsrRun<'a> {
    grid: &'a Grid,
    table: Arc<Table>,
    options: Options,
    watch: ProgressRef<'a>,
    bands: Vec<Band>,
    /// The number of each band's first seat.
    first_seats: Vec<u32>,
    /// The bands with work in the next generation, in order. A long passage keeps only one or two of them busy.
    due: Vec<usize>,
    /// The generation to compute next.
    next: u64,
}

impl<'a> CsrRun<'a> {
    pub fn new(grid: &'a Grid, table: Arc<Table>, run: Run, options: Options, watch: ProgressRef<'a>) -> Result<Self> {
        let numbers = 0..table.bands_len();
        let bands = numbers.clone().map(|number| Band::new(&table, number, run)).collect::<Result<_>>()?;
        let first_seats = numbers.clone().map(|number| table.part(number).seats.start).collect();
        let mut this = Self { grid, table, options, watch, bands, first_seats, due: numbers.collect(), next: 0 };
        this.advance(1)?;
        Ok(this)
    }

    /// Steps the due bands, which have `load` seats to look at, and delivers their messages.
    #[inline(always)]
    fn step(&mut self, load: usize) -> Result<()> {
        let context = &Context { grid: self.grid, table: &self.table, counting: self.options.counting };
        let (generation, watch) = (self.next, self.watch);
        let step_all = |bands: &mut [Band], due: &[usize], first: usize| {
            due.iter().try_for_each(|band| bands[band - first].step(context, generation).and_then(|()| watch.check()))
        };
        let tasks = self.options.threads.min(self.due.len()).min(load / TASK_SEATS);
        if tasks <= 1 {
            return step_all(&mut self.bands, &self.due, 0);
        }
        let groups = group_by_load(&mut self.bands, &self.due, tasks, load);
        groups.into_par_iter().with_max_len(1).try_for_each(|(bands, due)| step_all(bands, due, due[0]))
    }

    /// Moves the due bands' messages to their inboxes, and lists the bands that are due next.
    #[inline(always)]
    fn deliver(&mut self) -> Result<()> {
        let stepped = self.due.len();
        for index in 0..stepped {
            let sender = self.due[index];
            while let Some(message) = self.bands[sender].outbox.pop() {
                let number = self.first_seats.partition_point(|&first| first <= message.seat) - 1;
                let band = &mut self.bands[number];
                if band.load == 0 {
                    self.due.push(number);
                }
                band.load += 1;
                memory::push(&mut band.inbox, message)?;
            }
        }
        if self.due.len() > stepped {
            self.due.sort_unstable();
            self.due.dedup();
        }
        self.due.retain(|&band| self.bands[band].load > 0);
        Ok(())
    }
}

/// Cuts the `due` bands into at most `count` groups of neighbors, with about equal parts of their `load`.
fn group_by_load<'b>(
    mut bands: &'b mut [Band],
    mut due: &'b [usize],
    count: usize,
    mut load: usize,
) -> Vec<(&'b mut [Band], &'b [usize])> {
    let mut groups = Vec::with_capacity(count);
    for remaining in (1..=count).rev() {
        let (share, mut taken, mut kept) = (load / remaining, 0, due.len());
        while kept > 0 && (remaining == 1 || taken == 0 || taken + bands[due[kept - 1]].load / 2 <= share) {
            kept -= 1;
            taken += bands[due[kept]].load;
        }
        let Some(&first) = due.get(kept) else { break };
        groups.extend(bands.split_off_mut(first..).zip(due.split_off(kept..)));
        load -= taken;
    }
    groups
}

impl Automaton for CsrRun<'_> {
    fn engine(&self) -> Engine {
        Engine::Csr
    }

    fn newest(&self) -> u64 {
        self.next - 1
    }

    fn advance(&mut self, most: u64) -> Result<Stretch> {
        let (mut stretch, mut spent) = (Stretch::default(), 0);
        for _ in 0..most {
            let load = self.due.iter().map(|&band| self.bands[band].load).sum();
            self.step(load)?;
            let stepped = || self.due.iter().map(|&band| &self.bands[band]);
            if self.options.counting {
                stretch.gains.push(stepped().map(|band| band.gained).sum());
            }
            let changed = stepped().any(|band| band.has_changed);
            if changed {
                stretch.last_change = self.next;
            }
            self.deliver()?;
            (self.next, spent) = (self.next + 1, spent + load);
            if !changed || spent >= STRETCH_SEATS {
                break;
            }
        }
        Ok(stretch)
    }

    fn will_change(&mut self) -> Result<bool> {
        Ok(self.due.iter().any(|&band| self.bands[band].will_change(&self.table, self.next)))
    }

    fn census(&self) -> Census {
        match self.options.threads {
            1 => self.bands.iter().map(Band::census).sum(),
            _ => self.bands.par_iter().map(Band::census).sum(),
        }
    }
}

impl LocalAutomaton for CsrRun<'_> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let context = &Context { grid: self.grid, table: &self.table, counting: false };
        self.bands[self.table.band_of(row)].write_row(context, parity, row, cols, out);
    }
}
