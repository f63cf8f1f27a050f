//! Choosing each run's engine, and building what that works out once for a grid.

use std::sync::Arc;

use super::automaton::Options;
use super::bits::run::BlockAutomaton;
use super::bits::{self, Layout, Method, Sample};
use super::csr::{CsrRun, Table};
use super::timeline::{Timeline, Tracking};
use super::{AnyAutomaton, Engine, Rule, Run, Solver};
use crate::phase::phase;
use crate::{ErrorKind, Puzzle, Result, parallel};

/// From an empty start, `csr` costs as much for a seat as `bits` does for so many ends of links. On a random grid, that makes
/// `csr` the faster below a density of 0.13.
const CSR_SEAT_COST: f64 = 4.9;
/// What `bits` costs for each cell of a sparse grid, in ends of links. All its costs grow as its blocks grow emptier.
const BITS_CELL_COST: f64 = 0.04;
/// From any other start, it is the faster past so many ends of links for each seat.
const CSR_LINK_ENDS: f64 = 0.5;

/// What the runs of a grid have in common.
pub(super) struct Prepared<'a> {
    solver: Solver<'a>,
    sample: Sample,
    /// For the runs that `csr` is [preferred](Self::prefers_csr) for.
    table: Option<Arc<Table>>,
    /// For the others, and for all if there was no room for a table.
    layout: Option<Arc<Layout<'a>>>,
}

impl<'a> Prepared<'a> {
    /// Fails early unless there is room for the `runs`, which are held all `at_once` or else in turn.
    pub fn new(solver: &Solver<'a>, runs: &[Run], at_once: bool) -> Result<Self> {
        let Solver { grid, engine, watch, .. } = *solver;
        runs.iter().try_for_each(|run| run.check())?;
        grid.expect(Puzzle::Seats)?;
        watch.check()?;
        let (level, threads) = (solver.simd.level(), solver.threads());
        let sight = runs.iter().any(|run| run.rule == Rule::Sight);
        let sample = if sight && engine != Engine::Csr { Sample::new(grid, level) } else { Sample::default() };
        let mut prepared = Self { solver: *solver, sample, table: None, layout: None };

        let csr_runs = runs.iter().filter(|&&run| prepared.prefers_csr(run)).count() as u64;
        if csr_runs > 0 {
            phase!("table");
            match Table::new(grid, level, threads, if at_once { csr_runs } else { 1 }, watch) {
                Ok(table) => prepared.table = Some(Arc::new(table)),
                // With no room for a table, `bits` may still do.
                Err(error) if engine == Engine::Auto && error.kind() != ErrorKind::Cancelled => {}
                Err(error) => return Err(error),
            }
        }
        let bits_runs = runs.iter().filter(|&&run| prepared.table_for(run).is_none());
        let needs = bits_runs.map(|&run| prepared.method(run).bytes(grid));
        if let Some(need) = needs.reduce(|a, b| if at_once { a + b } else { a.max(b) }) {
            phase!("blocks");
            bits::ensure_room(grid, need)?;
            prepared.layout = Some(Arc::new(Layout::new(grid, level, threads, watch)?));
        }
        Ok(prepared)
    }

    /// One of the runs that it was made for, at its start.
    pub fn begin(&self, run: Run, tracking: Tracking) -> Result<Timeline<'a, AnyAutomaton<'a>>> {
        let Solver { grid, watch, .. } = self.solver;
        let automaton: Box<AnyAutomaton> = match self.table_for(run) {
            Some(table) => Box::new(CsrRun::new(grid, table.clone(), run, self.options(tracking), watch)?),
            None => self.begin_bits(run, tracking)?,
        };
        Ok(Timeline::new(automaton, run, tracking, watch))
    }

    /// The same, for a run that takes `bits`.
    pub fn begin_bits(&self, run: Run, tracking: Tracking) -> Result<Box<dyn BlockAutomaton + 'a>> {
        let Some(layout) = self.layout.clone() else { unreachable!("a run without a table has a layout") };
        self.method(run).begin(layout, self.options(tracking))
    }

    fn prefers_csr(&self, run: Run) -> bool {
        let Sample { seats, link_ends, .. } = self.sample;
        let Solver { grid, engine, .. } = self.solver;
        match engine {
            Engine::Csr => true,
            Engine::Bits => false,
            Engine::Auto if run.rule == Rule::Adjacent => false,
            Engine::Auto if grid.starts_empty() => {
                CSR_SEAT_COST * seats < (link_ends + BITS_CELL_COST) * bits::block_cells_per_cell(grid)
            }
            Engine::Auto => link_ends > CSR_LINK_ENDS * seats,
        }
    }

    fn table_for(&self, run: Run) -> Option<&Arc<Table>> {
        self.table.as_ref().filter(|_| self.prefers_csr(run))
    }

    fn method(&self, run: Run) -> Method {
        Method::new(run, self.solver.grid.starts_empty(), self.sample)
    }

    fn options(&self, tracking: Tracking) -> Options {
        let threads = self.solver.threads();
        let threads = if parallel::is_predicting() { threads } else { parallel::within_cores(threads) };
        Options { threads, counting: tracking != Tracking::Nothing }
    }
}
