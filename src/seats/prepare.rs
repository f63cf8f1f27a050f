//! Getting some runs of a grid ready to begin.

use super::automaton::{AnyAutomaton, Origin, Setup, Start};
use super::bits::run::BitsRun;
use super::bits::whole::run::WholeRun;
use super::bits::whole::scan::{self, Scan};
use super::choice::{Choice, Shared};
use super::driver::{Driver, Tracking};
use super::opening::Opening;
use super::rules::{Engine, Rule, Run};
use crate::phase::phase;
use crate::{Puzzle, Result};

/// A grid with fewer columns leaves too much of each word empty for an [`Opening`].
const OPENING_WIDTH: usize = 48;

pub(super) struct Prepared<'a> {
    setup: Setup<'a>,
    engine: Engine,
    runs: Vec<(Run, Beginning)>,
    choices: Vec<Choice<'a>>,
    shared: Shared<'a>,
}

#[derive(Clone, Copy)]
enum Beginning {
    /// With the choice that has this number.
    Choice(usize),
    /// With whole generations. The choice is made when they end.
    Opening { slope: usize },
}

impl<'a> Prepared<'a> {
    /// Fails early unless there is room for the `runs`, which are held all `at_once` or else in turn.
    pub fn new(setup: Setup<'a>, engine: Engine, runs: &[Run], at_once: bool) -> Result<Self> {
        let may_open = engine != Engine::Csr && setup.grid.width() >= OPENING_WIDTH;
        Self::with_openings(setup, engine, runs, at_once, may_open)
    }

    /// A run of `bits` that is in blocks from its start, and so can log its changes.
    pub fn in_blocks(setup: Setup<'a>, run: Run) -> Result<impl FnOnce() -> Result<BitsRun<'a>> + Send> {
        let Self { choices, shared, .. } = Self::with_openings(setup, Engine::Bits, &[run], false, false)?;
        Ok(move || choices[0].begin_bits(&shared, false))
    }

    /// A crowded start under the rule `sight` gets an [`Opening`] if it `may_open`.
    pub fn with_openings(
        setup: Setup<'a>,
        engine: Engine,
        runs: &[Run],
        at_once: bool,
        may_open: bool,
    ) -> Result<Self> {
        runs.iter().try_for_each(|run| run.check())?;
        setup.grid.expect(Puzzle::Seats)?;
        setup.progress.check()?;
        let (mut beginnings, mut choices, mut shared) = (Vec::new(), Vec::new(), Shared::default());
        {
            phase!("survey");
            for &run in runs {
                let origin = scan::origin(setup, run)?;
                match origin.slope.filter(|_| may_open && run.rule == Rule::Sight && origin.start == Start::Crowded) {
                    Some(slope) => beginnings.push((run, Beginning::Opening { slope })),
                    None => {
                        beginnings.push((run, Beginning::Choice(choices.len())));
                        choices.push(Choice::new(setup, engine, run, origin));
                    }
                }
            }
        }
        if choices.iter().any(|choice| choice.takes_csr) {
            phase!("table");
            shared.build_table(setup, engine, &mut choices, at_once)?;
        }
        if choices.iter().any(|choice| !choice.takes_csr) {
            phase!("blocks");
            shared.build_layout(setup, &choices, at_once)?;
        }
        Ok(Self { setup, engine, runs: beginnings, choices, shared })
    }

    /// The run with this `number`, at its start.
    pub fn begin(&self, number: usize, tracking: Tracking) -> Result<Driver<'a, AnyAutomaton<'a>>> {
        let (setup, engine, (run, beginning)) = (self.setup, self.engine, self.runs[number]);
        let counting = tracking != Tracking::Nothing;
        let automaton = match beginning {
            Beginning::Choice(choice) => self.choices[choice].begin(setup, &self.shared, counting)?,
            Beginning::Opening { slope } => {
                let layout = self.shared.layout.clone();
                let successor = move |origin: Origin| {
                    let mut choices = [Choice::new(setup, engine, run, origin)];
                    let mut shared = Shared { table: None, layout: layout.clone() };
                    shared.build_table(setup, engine, &mut choices, false)?;
                    shared.build_layout(setup, &choices, false)?;
                    choices[0].begin(setup, &shared, counting)
                };
                Box::new(Opening::new(WholeRun::new(Scan::new(setup, run, slope))?, Box::new(successor)))
            }
        };
        Ok(Driver::new(automaton, run, tracking, setup.progress))
    }
}
