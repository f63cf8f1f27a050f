//! Taking any engine's run to a generation or to its end, and reporting on it.

use super::automaton::{Automaton, LocalAutomaton};
use super::rules::{Outcome, Report, Run, Snapshot};
use crate::progress::ProgressRef;
use crate::{Region, Result, Tiles, memory};

/// A run, and what is known of its course.
pub(crate) struct Driver<'a, A: ?Sized> {
    pub automaton: Box<A>,
    run: Run,
    progress: ProgressRef<'a>,
    /// The last generation so far that changed anything. Generations 0 and 1 always count as changes.
    last_change: u64,
    /// The occupied seats in the even and the odd generation, if the automaton counts them.
    occupied: Option<[u64; 2]>,
    /// The same for every generation up to the last change, if they are kept.
    history: Option<Vec<u64>>,
    /// How the run ended, once that has been looked at.
    ending: Option<Outcome>,
    /// The generations that `progress` has been told of.
    reported: u64,
}

/// What a driver keeps track of as the generations go by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracking {
    /// Nothing, so a report counts the whole grid.
    Nothing,
    /// The number of occupied seats.
    Count,
    /// That number in every generation.
    History,
}

impl<'a, A: Automaton + ?Sized> Driver<'a, A> {
    /// `automaton` is new, and is counting unless `tracking` is `Nothing`.
    pub fn new(automaton: Box<A>, run: Run, tracking: Tracking, progress: ProgressRef<'a>) -> Self {
        let occupied = (tracking != Tracking::Nothing).then(|| automaton.census().occupied);
        let history = occupied.filter(|_| tracking == Tracking::History);
        let history = history.map(|counts| counts[..=automaton.newest() as usize].to_vec());
        Self { automaton, run, progress, last_change: 1, occupied, history, ending: None, reported: 0 }
    }

    /// Goes on until it holds `generation` and the next, or the run has ended.
    pub fn reach(&mut self, generation: u64) -> Result<()> {
        while !self.has_ended() && self.automaton.newest() <= generation {
            let first = self.automaton.newest() + 1;
            let steps = self.automaton.advance((generation - (first - 1)).saturating_add(1))?;
            self.last_change = self.last_change.max(steps.last_change);
            if let Some(history) = &mut self.history {
                self.automaton.agree(reserve(history, steps.gains.len()))?;
            }
            if let Some(occupied) = &mut self.occupied {
                for (generation, gain) in (first..=self.last_change).zip(steps.gains) {
                    let count = &mut occupied[generation as usize & 1];
                    *count = count.wrapping_add_signed(gain);
                    if let Some(history) = &mut self.history {
                        history.push(*count);
                    }
                }
            }
            self.report_progress()?;
        }
        self.report_progress()
    }

    /// The last generation that is known to belong to the run, rather than to repeat its end.
    pub fn last_known(&self) -> u64 {
        self.last_change - 1
    }

    /// Goes to the generation that the run asks for, or else to its end, and reports on that.
    pub fn finish(&mut self) -> Result<Report> {
        self.reach(self.run.generation.unwrap_or(u64::MAX))?;
        self.report(self.run.generation.unwrap_or(self.last_known()))
    }

    /// Reports on a generation that it has just [reached](Self::reach).
    pub fn report(&mut self, generation: u64) -> Result<Report> {
        let running = self.ending.is_none() && !self.has_ended() && self.automaton.will_change()?;
        let (occupied, outcome) = match (self.occupied, self.ending) {
            (Some(occupied), _) if running => (occupied, Outcome::Running),
            (Some(occupied), Some(ending)) => (occupied, ending),
            _ if running => (self.automaton.census().occupied, Outcome::Running),
            _ => {
                let census = self.automaton.census();
                let ending = if census.differ { Outcome::Oscillating } else { Outcome::Settled };
                (census.occupied, *self.ending.insert(ending))
            }
        };
        let (Run { rule, tolerance, .. }, parity) = (self.run, generation as usize & 1);
        let (engine, occupied, occupied_next) = (self.automaton.engine(), occupied[parity], occupied[parity ^ 1]);
        Ok(Report { engine, rule, tolerance, outcome, generation, occupied, occupied_next })
    }

    /// The seats in `region`, which lies in the grid, of a generation that it has just [reached](Self::reach).
    pub fn snapshot(&self, generation: u64, region: Region) -> Result<Snapshot>
    where
        A: LocalAutomaton,
    {
        let tiles = |parity| {
            let fill = |row, out: &mut [u64]| self.automaton.write_row(parity, region.row + row, region.cols(), out);
            self.progress.check().and_then(|()| Tiles::from_rows(region.width, region.height, fill))
        };
        let parity = generation as usize & 1;
        Ok(Snapshot { generation, occupied: tiles(parity)?, occupied_next: tiles(parity ^ 1)? })
    }

    /// The occupied seats of each generation so far, if it has kept them.
    pub fn into_history(self) -> Vec<u64> {
        self.history.unwrap_or_default()
    }

    /// Fails once the caller has cancelled.
    pub fn check(&self) -> Result<()> {
        self.progress.check()
    }

    fn has_ended(&self) -> bool {
        self.ending.is_some() || self.automaton.newest() > self.last_change
    }

    fn report_progress(&mut self) -> Result<()> {
        let done = self.automaton.newest().min(self.last_change) + 1;
        self.progress.advance(done - std::mem::replace(&mut self.reported, done))
    }
}

/// Makes room in a history. It may have billions of generations, and goes to the caller as a `Vec`.
fn reserve(history: &mut Vec<u64>, more: usize) -> Result<()> {
    if history.capacity() - history.len() < more {
        let growth = more.max(history.len());
        memory::ensure((growth * size_of::<u64>()) as u64, &"the history", memory::MORE_MEMORY)?;
        history.reserve_exact(growth);
    }
    Ok(())
}
