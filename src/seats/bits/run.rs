//! One run of the engine: setting it up, and taking it forward a time tile at a time.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, prelude::*, u32x16};

use super::block::{BLOCK_HEIGHT, OWN, Place, Plane};
use super::fill::fill;
use super::kernel::window::{is_empty, load};
use super::layout::{self, Layout};
use super::method::{Links, Method};
use super::schedule::awake::positions;
use super::schedule::plan::{Planner, Share};
use super::schedule::trapezoid::Trapezoid;
use super::sight::pool::Pool;
use super::sight::{dead_ends, survey, table};
use super::state::{Blocks, Context, Probe, State};
use super::tuning::*;
use super::worker::{BlockChange, Worker};
use crate::memory::{Buffer, List};
use crate::seats::automaton::{Automaton, Census, LocalAutomaton, Origin, Start, Steps};
use crate::seats::rules::Engine;
use crate::simd::dispatch;
use crate::{Result, parallel};

pub(crate) struct BitsRun<'a> {
    pub context: Context<'a>,
    pub state: State,
    /// It holds the whole worklist between passes, and computes the time tiles that are not cut.
    pub lead: Worker,
    /// One for each task of a pass.
    workers: Vec<Worker>,
    /// Where the workers' parts of the worklist are joined after a pass.
    joined: List<u32>,
    /// How many block rows a change can travel in a generation. It is measured when a cut is first considered.
    pub slope: Option<usize>,
    pub newest: u64,
}

/// What a task does with its worker and its blocks, given its number.
type Work<'w> = dyn Fn(usize, &Context, &mut Worker, &mut Blocks) -> Result<()> + Sync + 'w;

impl<'a> BitsRun<'a> {
    /// A run at its start. If it is `counting`, it reports the gains of each generation.
    pub fn new(layout: Arc<Layout<'a>>, method: Method, origin: Origin, counting: bool) -> Result<Self> {
        let (setup, shape) = (layout.setup, layout.shape);
        let (lines, slope) = method.lines(setup, origin.slope)?;
        let offsets = if method.links == Links::Table { table::offsets(&layout)? } else { Buffer::default() };
        let probe = Probe { counted: if counting { shape.all_block_rows() } else { 0..0 }, ..Probe::default() };
        // SAFETY: the leases stay in this run's state and workers, which are dropped with it.
        let pool = unsafe { Pool::new() };
        let context = Context { layout, method, lines, pool, offsets, limit: Trapezoid::UNBOUNDED, probe };
        let (state, newest) = (State::new(&context)?, (method.start == Start::Empty).into());
        let (lead, workers, joined) = Default::default();
        let mut run = Self { context, state, lead, workers, joined, slope, newest };

        let batch = layout::batch_block_rows(shape, setup.threads).max(shape.block_rows.div_ceil(MOST_CUTS));
        let share = |rows: Range<usize>| Share { visits: rows.len(), block_rows: rows.start + 1..rows.end + 1 };
        let shares: Vec<_> = parallel::batches(shape.block_rows, batch).map(share).collect();
        run.pass(&shares, setup.threads > 1, &|number, context, worker, blocks| {
            fill(context, origin, worker, blocks, shares[number].block_rows.clone())
        })?;
        if method.links == Links::Planes {
            // The rim begins at the seats with fewer than eight neighbors. `fill` woke those at the edge, and the rest
            // have a dead end.
            run.lead.deliver(&run.context, &mut run.state.all(), &dead_ends::find(setup)?, &(0..0))?;
            run.lead.awake.merge()?;
        }
        Ok(run)
    }

    /// Runs a task for each share, with its part of the state and of the worklist. Then joins the parts.
    fn pass(&mut self, shares: &[Share], forks: bool, work: &Work) -> Result<()> {
        let (context, awake) = (&self.context, &*self.lead.awake.blocks);
        self.workers.resize_with(self.workers.len().max(shares.len()), Worker::default);
        let indices = shares.iter().map(|share| context.layout.shape.indices(&share.block_rows));
        let listed: Vec<_> = indices.clone().map(|indices| positions(awake, &indices)).collect();
        let mut rest = self.state.all();
        let parts = indices.map(|indices| {
            rest.split_front(context, indices.start);
            rest.split_front(context, indices.end)
        });
        let mut tasks: Vec<_> = self.workers.iter_mut().zip(parts).enumerate().collect();
        let run_task = |(number, (worker, mut blocks)): (usize, (&mut Worker, Blocks))| {
            worker.awake.blocks.clear();
            worker.awake.blocks.extend_from_slice(&awake[listed[number].clone()])?;
            work(number, context, worker, &mut blocks)
        };
        if forks {
            // With the heaviest first, the threads end at nearly the same time.
            tasks.sort_by_key(|&(number, _)| std::cmp::Reverse(shares[number].visits));
            parallel::for_each(context.layout.setup.threads, tasks.into_iter(), |_, task| run_task(task))?;
        } else {
            tasks.into_iter().try_for_each(run_task)?;
        }

        self.joined.clear();
        let mut end = 0;
        for (worker, listed) in self.workers.iter().zip(listed) {
            self.joined.extend_from_slice(&awake[end..listed.start])?;
            self.joined.extend_from_slice(&worker.awake.blocks)?;
            end = listed.end;
        }
        self.joined.extend_from_slice(&awake[end..])?;
        std::mem::swap(&mut self.joined, &mut self.lead.awake.blocks);
        for worker in &mut self.workers[..shares.len()] {
            if !worker.findings.outbox.is_empty() {
                self.lead.deliver(context, &mut self.state.all(), &worker.findings.outbox, &(0..0))?;
                worker.findings.outbox.clear();
            }
        }
        self.lead.awake.merge()
    }

    fn planner(&self, most: u64) -> Planner<'_> {
        let layout = &self.context.layout;
        Planner { awake: &self.lead.awake.blocks, shape: layout.shape, threads: layout.setup.threads, most }
    }

    /// Whether the next `most` generations may be cut into tasks.
    pub fn may_cut(&self, most: u64) -> bool {
        self.planner(most).may_cut()
    }

    /// Computes at least one generation and at most `most`. Returns the last, and how many workers took part.
    fn run_tile(&mut self, most: u64) -> Result<(u64, usize)> {
        let first = self.newest + 1;
        let may_cut = self.may_cut(most);
        if may_cut && self.slope.is_none() {
            self.slope = Some(survey::slope(self.context.layout.setup, false)?);
        }
        let Some(plan) = self.slope.filter(|_| may_cut).and_then(|slope| self.planner(most).plan(slope)) else {
            let (generations, blocks) = (first..first.saturating_add(most), &mut self.state.all());
            return Ok((
                self.lead.run(&self.context, blocks, Trapezoid::UNBOUNDED, generations, Some(UNCUT_VISITS))?,
                0,
            ));
        };
        let (generations, passes) = (first..first + plan.generations, plan.passes(first, self.context.layout.shape));
        for tasks in &passes {
            let planner = self.planner(most);
            let shares: Vec<_> = tasks.iter().map(|task| planner.share(task, generations.clone())).collect();
            let forks = planner.repays_fork(&shares);
            self.pass(&shares, forks, &|number, context, worker, blocks| {
                worker.run(context, blocks, tasks[number].trapezoid, generations.clone(), None).map(drop)
            })?;
        }
        Ok((generations.end - 1, passes[0].len()))
    }

    /// Passes on the changes that were logged since the last call, in no order, and forgets them.
    pub fn drain_log(&mut self, mut visit: impl FnMut(&BlockChange)) {
        for worker in self.workers.iter_mut().chain([&mut self.lead]) {
            worker.findings.log.iter().for_each(&mut visit);
            worker.findings.log.clear();
        }
    }

    /// A block's seats.
    pub fn seats(&self, place: Place) -> Plane {
        self.context.layout.seats[self.context.layout.shape.index(place)].map(|word| word & OWN)
    }

    /// A block's occupied seats in the even and the odd generation.
    pub fn occupied(&self, place: Place) -> [Plane; 2] {
        self.state.occupied[self.context.layout.shape.index(place)].map(|plane| plane.map(|word| word & OWN))
    }

    /// The seats in some block rows.
    pub fn census_of(&self, block_rows: &Range<usize>) -> Census {
        /// Few enough for their seats to be counted in 32 bits.
        const BATCH_BLOCKS: usize = 1 << 12;
        let (setup, shape) = (self.context.layout.setup, self.context.layout.shape);
        let batches = self.state.occupied[shape.indices(block_rows)].chunks(BATCH_BLOCKS);
        Census::total(setup.threads, batches, |blocks| count_blocks(setup.level, blocks))
    }
}

fn count_blocks(level: Level, blocks: &[[Plane; 2]]) -> Census {
    dispatch!(level, simd => {
        let [mut in_even, mut in_odd, mut differing] = [u32x16::splat(simd, 0); 3];
        for [even, odd] in blocks {
            let (even, odd) = (load(simd, even) & OWN, load(simd, odd) & OWN);
            in_even += even.count_ones();
            in_odd += odd.count_ones();
            differing |= even ^ odd;
        }
        Census { occupied: [in_even.reduce_sum().into(), in_odd.reduce_sum().into()], differ: !is_empty(differing) }
    })
}

impl Automaton for BitsRun<'_> {
    fn engine(&self) -> Engine {
        Engine::Bits
    }

    fn newest(&self) -> u64 {
        self.newest
    }

    fn advance(&mut self, most: u64) -> Result<Steps> {
        let (last, workers) = self.run_tile(most)?;
        let counted = if self.context.probe.counted.is_empty() { 0 } else { last - self.newest };
        self.newest = last;
        let mut steps = Steps { last_change: 0, gains: vec![0; counted as usize] };
        for worker in self.workers[..workers].iter_mut().chain([&mut self.lead]) {
            steps.last_change = steps.last_change.max(worker.findings.last_change);
            for (total, gain) in steps.gains.iter_mut().zip(worker.findings.gains.drain(..)) {
                *total += gain;
            }
        }
        Ok(steps)
    }

    fn will_change(&mut self) -> Result<bool> {
        let (shape, next) = (self.context.layout.shape, self.newest + 1);
        let awake = std::mem::take(&mut self.lead.awake.blocks);
        let due = positions(&awake, &shape.indices(&self.context.limit.block_rows(next, shape.all_block_rows())));
        let would_change =
            |batch| self.lead.would_change(&self.context, &mut self.state.all(), batch, next as usize & 1);
        let will_change = awake[due].chunks(BATCH).any(would_change);
        self.lead.awake.blocks = awake;
        Ok(will_change)
    }

    fn census(&self) -> Census {
        self.census_of(&self.context.layout.shape.all_block_rows())
    }
}

impl LocalAutomaton for BitsRun<'_> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        let first = self.context.layout.shape.index(Place { block_col: 0, ..Place::of(row, 0) });
        let blocks = &self.state.occupied[first..];
        layout::unpack_row(|block_col| blocks[block_col][parity & 1][row % BLOCK_HEIGHT], cols, out);
    }
}
