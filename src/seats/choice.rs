//! Choosing the engine of a run, and building what it needs.

use std::sync::Arc;

use super::automaton::{AnyAutomaton, Origin, Setup, Start};
use super::bits::block::Shape;
use super::bits::layout::Layout;
use super::bits::method::Method;
use super::bits::run::BitsRun;
use super::bits::sight::sample::Sample;
use super::csr::run::CsrRun;
use super::csr::table::Table;
use super::rules::{Engine, Rule, Run};
use crate::{ErrorKind, Result, memory};

/// In a monotone run, `csr` costs as much for a seat as `bits` does for so many ends of links. On a random grid, that
/// makes `csr` the faster below a density of 0.13.
const CSR_SEAT_COST: f64 = 4.9;
/// What `bits` costs for each cell of a sparse grid, in ends of links. On a thin grid, both costs grow with the
/// padding.
const BITS_CELL_COST: f64 = 0.04;
/// In any other run, `csr` is the faster past so many ends of links for each seat.
const CSR_LINK_ENDS: f64 = 0.5;

/// How one run is computed.
#[derive(Clone, Copy)]
pub(super) struct Choice<'o> {
    run: Run,
    origin: Origin<'o>,
    method: Method,
    pub takes_csr: bool,
}

/// What the runs of a grid have in common.
#[derive(Default)]
pub(super) struct Shared<'a> {
    pub table: Option<Arc<Table>>,
    pub layout: Option<Arc<Layout<'a>>>,
}

impl<'o> Choice<'o> {
    pub fn new(setup: Setup, engine: Engine, run: Run, origin: Origin<'o>) -> Self {
        let has_links = run.rule == Rule::Sight && engine != Engine::Csr;
        let sample = if has_links { Sample::new(setup) } else { Sample::default() };
        let Sample { seats, link_ends, .. } = sample;
        let takes_csr = match engine {
            Engine::Csr => true,
            Engine::Bits => false,
            Engine::Auto if run.rule == Rule::Adjacent => false,
            Engine::Auto if origin.start == Start::Crowded => link_ends > CSR_LINK_ENDS * seats,
            Engine::Auto => {
                CSR_SEAT_COST * seats < (link_ends + BITS_CELL_COST) * Shape::of(setup.grid).padding_factor()
            }
        };
        Self { run, origin, method: Method::new(run, origin, sample).within_memory(setup.grid), takes_csr }
    }

    /// The run at its start. If it is `counting`, it reports the gains of each generation.
    pub fn begin<'a>(self, setup: Setup<'a>, shared: &Shared<'a>, counting: bool) -> Result<Box<AnyAutomaton<'a>>> {
        Ok(match shared.table.clone().filter(|_| self.takes_csr) {
            Some(table) => Box::new(CsrRun::new(setup, table, self.run, self.origin, counting)?),
            None => Box::new(self.begin_bits(shared, counting)?),
        })
    }

    /// The same, for a run that takes `bits`.
    pub fn begin_bits<'a>(self, shared: &Shared<'a>, counting: bool) -> Result<BitsRun<'a>> {
        let Some(layout) = shared.layout.clone() else { unreachable!("a run without a table has a layout") };
        BitsRun::new(layout, self.method, self.origin, counting)
    }
}

/// Each step fails early unless there is room for the runs too, which are held all `at_once` or else in turn.
impl<'a> Shared<'a> {
    /// Builds the table, if any run takes `csr`. With no room for it, `auto` gives those runs to `bits`.
    pub fn build_table(&mut self, setup: Setup, engine: Engine, choices: &mut [Choice], at_once: bool) -> Result<()> {
        let runs = choices.iter().filter(|choice| choice.takes_csr).count() as u64;
        match (runs > 0).then(|| Table::new(setup, if at_once { runs } else { 1 })).transpose() {
            Ok(table) => self.table = table.map(Arc::new),
            Err(error) if engine == Engine::Auto && error.kind() != ErrorKind::Cancelled => {
                choices.iter_mut().for_each(|choice| choice.takes_csr = false);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Builds the layout, if any run takes `bits` and there is none yet.
    pub fn build_layout(&mut self, setup: Setup<'a>, choices: &[Choice], at_once: bool) -> Result<()> {
        let needs = choices.iter().filter(|choice| !choice.takes_csr).map(|choice| choice.method.bytes(setup.grid));
        let Some(need) = needs.reduce(|a, b| if at_once { a + b } else { a.max(b) }) else { return Ok(()) };
        match self.layout {
            Some(_) => memory::ensure(need, &"the bits engine", memory::MORE_MEMORY)?,
            None => self.layout = Some(Arc::new(Layout::new(setup, need)?)),
        }
        Ok(())
    }
}
