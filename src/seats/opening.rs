//! The first generations of the rule `sight` from a crowded start.
//!
//! Most such runs end within ten generations, in less time than it takes to find their links. So they begin with [whole
//! generations](super::bits::whole), and keep to those while the changes halve with every two generations. Otherwise
//! the latest even generation becomes the start of a new run, on an engine that computes only near changes. By then the
//! run is often monotone.

use std::ops::Range;

use super::automaton::{AnyAutomaton, Automaton, Census, LocalAutomaton, Origin, Steps};
use super::bits::whole::run::WholeRun;
use super::rules::Engine;
use crate::Result;

/// Begins the run that takes over from an [`Opening`].
pub(super) type Successor<'a> = Box<dyn Fn(Origin) -> Result<Box<AnyAutomaton<'a>>> + Send + Sync + 'a>;

pub(super) struct Opening<'a> {
    stage: Stage<'a>,
    successor: Successor<'a>,
    /// The most words that may change in the latest even and odd generation together, without a handover.
    allowance: u64,
    /// The even generation at which the run was handed over, or 0. The successor counts from there.
    base: u64,
}

enum Stage<'a> {
    Whole(Box<WholeRun<'a>>),
    HandedOver(Box<AnyAutomaton<'a>>),
}

impl<'a> Opening<'a> {
    pub fn new(whole: WholeRun<'a>, successor: Successor<'a>) -> Self {
        Self { stage: Stage::Whole(Box::new(whole)), successor, allowance: 0, base: 0 }
    }

    /// Hands the run over if it holds an even generation and the next, and their changes are too many.
    fn hand_over_if_slow(&mut self) -> Result<()> {
        let Stage::Whole(whole) = &mut self.stage else { return Ok(()) };
        let (newest, changed) = (whole.newest(), whole.changed_words[0] + whole.changed_words[1]);
        match newest {
            3 => self.allowance = changed,
            5.. if newest % 2 == 1 => self.allowance /= 2,
            _ => return Ok(()),
        }
        if changed > self.allowance {
            let [even, odd] = std::mem::take(&mut whole.occupied);
            let is_crowded = even.iter().zip(odd.iter()).any(|(even, odd)| even & !odd != 0);
            drop(odd);
            let mut run = (self.successor)(Origin::new(&even, is_crowded, whole.scan.slope))?;
            run.advance(1)?;
            (self.stage, self.base) = (Stage::HandedOver(run), newest - 1);
        }
        Ok(())
    }

    fn run(&self) -> &AnyAutomaton<'a> {
        match &self.stage {
            Stage::Whole(run) => &**run,
            Stage::HandedOver(run) => &**run,
        }
    }

    fn run_mut(&mut self) -> &mut AnyAutomaton<'a> {
        match &mut self.stage {
            Stage::Whole(run) => &mut **run,
            Stage::HandedOver(run) => &mut **run,
        }
    }
}

impl Automaton for Opening<'_> {
    fn engine(&self) -> Engine {
        self.run().engine()
    }

    fn newest(&self) -> u64 {
        self.base + self.run().newest()
    }

    fn advance(&mut self, most: u64) -> Result<Steps> {
        self.hand_over_if_slow()?;
        let steps = self.run_mut().advance(most)?;
        Ok(Steps { last_change: self.base + steps.last_change, ..steps })
    }

    fn will_change(&mut self) -> Result<bool> {
        self.run_mut().will_change()
    }

    fn census(&self) -> Census {
        self.run().census()
    }
}

impl LocalAutomaton for Opening<'_> {
    fn write_row(&self, parity: usize, row: usize, cols: Range<usize>, out: &mut [u64]) {
        self.run().write_row(parity, row, cols, out);
    }
}
