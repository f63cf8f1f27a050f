//! Counting the edge starts of a rank's band.

use super::tuning::FEW_STARTS;
use super::window::{SentBeam, Window};
use crate::Result;
use crate::beam::counts::{Count, CountState, Counts, Wanted};
use crate::beam::graph::core::search::Core;
use crate::beam::graph::core::{remainders, settle};
use crate::beam::graph::counting::Counting;
use crate::beam::start::{EdgeStarts, Heading, Start};
use crate::memory::List;
use crate::progress::ProgressRef;

impl Window<'_> {
    /// The exact counts of this rank's starts, indexed among all the grid's. They include all that are `wanted`. Every
    /// rank gets `None` if the halos are too shallow.
    pub fn counts(&self, wanted: fn(EdgeStarts) -> Wanted) -> Result<Option<List<Count>>> {
        let core = self.find_core()?.map(|members| self.flood_base(members)).transpose()?;
        let counts = self.peers.agree(self.count_within(core.as_ref(), wanted(self.window_starts())))?;

        let unknown = || self.own_starts().filter(|&(index, _)| counts.is_unknown(index));
        if self.peers.total(unknown().count() as u64) > FEW_STARTS {
            return Ok(None);
        }
        let own_unknown: Vec<SentBeam> = unknown().map(|(_, start)| start.into()).collect();
        let all_unknown: Vec<Start> = self.peers.all_gather(&own_unknown).into_iter().map(Start::from).collect();
        for (&start, energized) in all_unknown.iter().zip(self.count_each(&all_unknown, core)?) {
            if let Some((index, _)) = unknown().find(|&(_, own)| own == start) {
                counts.set(index, CountState::Exactly(energized));
            }
        }

        let (all, mut exact) = (EdgeStarts::new(self.board.width, self.height), List::default());
        let listed = self.own_starts().try_for_each(|(index, start)| match (counts.exact(index), all.index(start)) {
            (Some(energized), Some(index)) => exact.push(Count { index, energized }),
            _ => Ok(()),
        });
        self.peers.agree(listed).map(|()| Some(exact))
    }

    /// What can be known of the window's edge starts without leaving it.
    fn count_within(&self, core: Option<&Core>, wanted: Wanted) -> Result<Counts> {
        let starts = self.window_starts();
        let counts = Counts::new(starts.len())?;
        // Other ranks' starts are marked as known, so that they are skipped. A count of 1 rules out no other start.
        for index in (0..starts.len()).filter(|&index| !self.owns(starts.get(index))) {
            counts.set(index, CountState::Exactly(1));
        }
        let counting =
            Counting { board: &self.board, starts, wanted, counts: &counts, progress: ProgressRef::default() };
        let candidates = remainders::trace_all(counting, core, remainders::OtherCores::default())?.candidates;
        if let Some(core) = core {
            settle::candidates(counting, core, candidates)?;
        }
        Ok(counts)
    }

    /// The starts on all four edges of the window, though its top and bottom may be none of the grid's.
    fn window_starts(&self) -> EdgeStarts {
        EdgeStarts::new(self.board.width, self.board.height)
    }

    /// Whether one of the window's starts is an edge start of the grid, in this rank's band.
    fn owns(&self, start: Start) -> bool {
        match start.heading {
            Heading::South => self.band_rows().start == 0,
            Heading::North => self.band_rows().end == self.height,
            Heading::East | Heading::West => self.own.contains(&start.row),
        }
    }

    /// This rank's starts, each with its index among the window's, and as a start of the whole grid.
    fn own_starts(&self) -> impl Iterator<Item = (usize, Start)> {
        let starts = self.window_starts();
        let indexed = (0..starts.len()).map(move |index| (index, starts.get(index)));
        indexed.filter(|&(_, start)| self.owns(start)).map(|(index, start)| (index, self.to_grid(start)))
    }
}
