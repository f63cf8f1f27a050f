//! beam on a cluster: every rank holds the whole grid, and the edge starts are dealt round.

use std::path::Path;

use super::Cluster;
use crate::beam::{Count, EdgeStarts, Report, Solver, Start, Wanted};
use crate::grid::stored;
use crate::{Answers, Grid, Loader, Result, memory};

impl Cluster {
    /// Opens a whole grid on every rank.
    pub fn open(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<Grid<'static>> {
        let grid = self.agree(stored::refuse_streams(path.as_ref()).and_then(|()| loader.open(path)))?;
        self.compare_sizes((grid.width(), grid.height())).map(|()| grid)
    }

    /// [`Solver::solve`], with the edge starts dealt to the ranks. The reports name the engine that this rank ran.
    pub fn solve_beam(&self, solver: &Solver) -> Result<Answers<Report>> {
        let hand = self.hand(solver);
        let (counts, engine) = self.agree(solver.counts(hand, Wanted::both_parts(hand)))?;
        // A start lights at least its own tile, so 0 can stand for none.
        let part1 = hand.index(Start::PART1).map_or(0, |index| counts.energized(index));
        let (place, energized) = counts.best().map_or((0, 0), |best| (hand.place(best.index), best.energized));
        let all = self.gather(&[part1, place as u64, energized])?;
        let part1 = all.chunks(3).map(|rank| rank[0]).max().unwrap_or(0);
        let bests = all.chunks(3).map(|rank| Count { index: rank[1] as usize, energized: rank[2] });
        Ok(solver.answers(part1, bests.fold(Count { index: 0, energized: 0 }, Count::max), engine))
    }

    /// [`Solver::all_starts`], with the edge starts dealt to the ranks.
    pub fn all_starts(&self, solver: &Solver) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        let hand = self.hand(solver);
        let mut counts = self.agree(memory::dense(EdgeStarts::all(solver.grid).len()))?;
        let (own, engine) = self.agree(solver.counts(hand, Wanted::All))?;
        for index in 0..own.len() {
            counts[hand.place(index)] = own.energized(index);
        }
        self.sum(&mut counts);
        let starts = EdgeStarts::all(solver.grid);
        Ok((0..starts.len()).map(move |index| Report { engine, start: starts.get(index), energized: counts[index] }))
    }

    fn hand(&self, solver: &Solver) -> EdgeStarts {
        EdgeStarts::dealt(solver.grid, self.rank(), self.ranks())
    }
}
