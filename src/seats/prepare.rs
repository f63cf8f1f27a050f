//! Choosing each run's engine, and building what the runs of a grid have in common.

use std::sync::Arc;

use super::automaton::{AnyAutomaton, Setup, Start};
use super::bits::block::Shape;
use super::bits::layout::Layout;
use super::bits::method::Method;
use super::bits::run::BitsRun;
use super::bits::sight::sample::Sample;
use super::bits::start;
use super::csr::run::CsrRun;
use super::csr::table::Table;
use super::driver::{Driver, Tracking};
use super::rules::{Engine, Rule, Run};
use crate::phase::phase;
use crate::{ErrorKind, Puzzle, Result};

/// In a monotone run, `csr` costs as much for a seat as `bits` does for so many ends of links. On a random grid, that makes
/// `csr` the faster below a density of 0.13.
const CSR_SEAT_COST: f64 = 4.9;
/// What `bits` costs for each cell of a sparse grid, in ends of links. All its costs grow as its blocks grow emptier.
const BITS_CELL_COST: f64 = 0.04;
/// In any other run, `csr` is the faster past so many ends of links for each seat.
const CSR_LINK_ENDS: f64 = 0.5;

/// Some runs of a grid, ready to begin.
pub(super) struct Prepared<'a> {
    setup: Setup<'a>,
    choices: Vec<Choice>,
    /// For the runs that prefer `csr`.
    table: Option<Arc<Table>>,
    /// For the others, and for all if there was no room for a table.
    layout: Option<Arc<Layout<'a>>>,
}

/// How one run is computed.
struct Choice {
    run: Run,
    method: Method,
    takes_csr: bool,
}

impl<'a> Prepared<'a> {
    /// Fails early unless there is room for the `runs`, which are held all `at_once` or else in turn.
    pub fn new(setup: Setup<'a>, engine: Engine, runs: &[Run], at_once: bool) -> Result<Self> {
        runs.iter().try_for_each(|run| run.check())?;
        setup.grid.expect(Puzzle::Seats)?;
        setup.progress.check()?;
        let mut choices = {
            phase!("survey");
            runs.iter().map(|&run| Choice::new(setup, engine, run)).collect::<Result<Vec<_>>>()?
        };

        let (mut table, mut layout) = (None, None);
        let csr_runs = choices.iter().filter(|choice| choice.takes_csr).count() as u64;
        if csr_runs > 0 {
            phase!("table");
            match Table::new(setup, if at_once { csr_runs } else { 1 }) {
                Ok(built) => table = Some(Arc::new(built)),
                // With no room for a table, `bits` may still do.
                Err(error) if engine == Engine::Auto && error.kind() != ErrorKind::Cancelled => {
                    choices.iter_mut().for_each(|choice| choice.takes_csr = false);
                }
                Err(error) => return Err(error),
            }
        }
        let needs = choices.iter().filter(|choice| !choice.takes_csr).map(|choice| choice.method.bytes(setup.grid));
        if let Some(need) = needs.reduce(|a, b| if at_once { a + b } else { a.max(b) }) {
            phase!("blocks");
            layout = Some(Arc::new(Layout::new(setup, need)?));
        }
        Ok(Self { setup, choices, table, layout })
    }

    /// The run with this `number`, at its start.
    pub fn begin(&self, number: usize, tracking: Tracking) -> Result<Driver<'a, AnyAutomaton<'a>>> {
        let Choice { run, method, takes_csr } = self.choices[number];
        let automaton: Box<AnyAutomaton> = match self.table.clone().filter(|_| takes_csr) {
            Some(table) => Box::new(CsrRun::new(self.setup, table, run, method.start, tracking != Tracking::Nothing)?),
            None => Box::new(self.begin_bits(number, tracking)?),
        };
        Ok(Driver::new(automaton, run, tracking, self.setup.progress))
    }

    /// The same, for a run that takes `bits`.
    pub fn begin_bits(&self, number: usize, tracking: Tracking) -> Result<BitsRun<'a>> {
        let Some(layout) = self.layout.clone() else { unreachable!("a run without a table has a layout") };
        BitsRun::new(layout, self.choices[number].method, tracking != Tracking::Nothing)
    }
}

impl Choice {
    fn new(setup: Setup, engine: Engine, run: Run) -> Result<Self> {
        let start = start::classify(setup, run)?;
        let sample =
            if run.rule == Rule::Sight && engine != Engine::Csr { Sample::new(setup) } else { Sample::default() };
        let Sample { seats, link_ends, .. } = sample;
        let takes_csr = match engine {
            Engine::Csr => true,
            Engine::Bits => false,
            Engine::Auto if run.rule == Rule::Adjacent => false,
            Engine::Auto if start == Start::Crowded => link_ends > CSR_LINK_ENDS * seats,
            Engine::Auto => {
                CSR_SEAT_COST * seats < (link_ends + BITS_CELL_COST) * Shape::of(setup.grid).padding_factor()
            }
        };
        Ok(Self { run, method: Method::new(run, start, sample), takes_csr })
    }
}
