//! One run of the engine: a fork over the stripes that have work, and then the delivery of their messages.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::stripe::{Context, Stripe};
use super::table::Table;
use super::tuning::{REPORT_SEATS, TASK_SEATS};
use crate::seats::automaton::{Automaton, Census, LocalAutomaton, Origin, Setup, Start, Steps};
use crate::seats::rules::{Engine, Run};
use crate::{Result, parallel};

pub(crate) struct CsrRun<'a> {
    setup: Setup<'a>,
    table: Arc<Table>,
    start: Start,
    counting: bool,
    stripes: Vec<Stripe>,
    /// The number of each stripe's first seat.
    first_seats: Vec<u32>,
    /// The stripes with work in the next generation, in order. A long passage keeps only one or two of them busy.
    due: Vec<usize>,
    /// The generation to compute next.
    next: u64,
}

impl<'a> CsrRun<'a> {
    /// A run at generation 0. If it is `counting`, it reports the gains of each generation.
    pub fn new(setup: Setup<'a>, table: Arc<Table>, run: Run, origin: Origin, counting: bool) -> Result<Self> {
        let numbers = 0..table.stripes_len();
        let stripes = numbers.clone().map(|number| Stripe::new(&table, number, run)).collect::<Result<_>>()?;
        let first_seats = numbers.clone().map(|number| table.part(number).seats.start).collect();
        let (start, due) = (origin.start, numbers.collect());
        let mut this = Self { setup, table, start, counting, stripes, first_seats, due, next: 1 };
        parallel::for_each(setup.threads, this.stripes.iter_mut(), |_, stripe| {
            stripe.begin(setup.grid, &this.table, origin).and_then(|()| setup.progress.check())
        })?;
        this.deliver()?;
        Ok(this)
    }

    /// Computes one generation of the due stripes, which have `load` seats to look at.
    #[inline(always)]
    fn step(&mut self, load: usize) -> Result<()> {
        let context =
            &Context { grid: self.setup.grid, table: &self.table, start: self.start, counting: self.counting };
        let (generation, progress) = (self.next, self.setup.progress);
        let step_all = |stripes: &mut [Stripe], due: &[usize], first: usize| {
            due.iter().try_for_each(|stripe| {
                stripes[stripe - first].step(context, generation).and_then(|()| progress.check())
            })
        };
        let tasks = self.setup.threads.min(self.due.len()).min(load / TASK_SEATS);
        if tasks <= 1 {
            return step_all(&mut self.stripes, &self.due, 0);
        }
        let groups = group_by_load(&mut self.stripes, &self.due, tasks, load);
        let _fork = parallel::fork_span();
        groups.into_par_iter().with_max_len(1).try_for_each(|(stripes, due)| {
            let _task = parallel::task_span(None);
            step_all(stripes, due, due[0])
        })
    }

    /// Moves the due stripes' messages to their inboxes, and lists the stripes that are due next.
    #[inline(always)]
    fn deliver(&mut self) -> Result<()> {
        let stepped = self.due.len();
        for index in 0..stepped {
            let sender = self.due[index];
            while let Some(message) = self.stripes[sender].outbox.pop() {
                let number = self.first_seats.partition_point(|&first| first <= message.seat) - 1;
                let stripe = &mut self.stripes[number];
                if stripe.load == 0 {
                    self.due.push(number);
                }
                stripe.load += 1;
                stripe.inbox.push(message)?;
            }
        }
        if self.due.len() > stepped {
            self.due.sort_unstable();
            self.due.dedup();
        }
        self.due.retain(|&stripe| self.stripes[stripe].load > 0);
        Ok(())
    }
}

/// Cuts the `due` stripes into at most `count` groups of neighbors, with about equal parts of their `load`.
fn group_by_load<'b>(
    mut stripes: &'b mut [Stripe],
    mut due: &'b [usize],
    count: usize,
    mut load: usize,
) -> Vec<(&'b mut [Stripe], &'b [usize])> {
    let mut groups = Vec::with_capacity(count);
    for remaining in (1..=count).rev() {
        let (share, mut taken, mut kept) = (load / remaining, 0, due.len());
        while kept > 0 && (remaining == 1 || taken == 0 || taken + stripes[due[kept - 1]].load / 2 <= share) {
            kept -= 1;
            taken += stripes[due[kept]].load;
        }
        let Some(&first) = due.get(kept) else { break };
        groups.extend(stripes.split_off_mut(first..).zip(due.split_off(kept..)));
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

    fn advance(&mut self, most: u64) -> Result<Steps> {
        let (mut steps, mut spent) = (Steps::default(), 0);
        for _ in 0..most {
            let load = self.due.iter().map(|&stripe| self.stripes[stripe].load).sum();
            self.step(load)?;
            let stepped = || self.due.iter().map(|&stripe| &self.stripes[stripe]);
            if self.counting {
                steps.gains.push(stepped().map(|stripe| stripe.gained).sum());
            }
            let changed = stepped().any(|stripe| stripe.has_changed);
            if changed {
                steps.last_change = self.next;
            }
            self.deliver()?;
            (self.next, spent) = (self.next + 1, spent + load);
            if !changed || spent >= REPORT_SEATS {
                break;
            }
        }
        Ok(steps)
    }

    fn will_change(&mut self) -> Result<bool> {
        Ok(self.due.iter().any(|&stripe| self.stripes[stripe].will_change(&self.table, self.next)))
    }

    fn census(&self) -> Census {
        Census::total(self.setup.threads, self.stripes.iter(), Stripe::census)
    }
}

impl LocalAutomaton for CsrRun<'_> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let context = &Context { grid: self.setup.grid, table: &self.table, start: self.start, counting: false };
        self.stripes[self.table.stripe_of(row)].write_row(context, parity, row, cols, out);
    }
}
