//! beam on a cluster: every rank holds the whole grid, and the edge starts are dealt round.

use std::path::Path;

use super::Cluster;
use crate::beam::{Best, Count, EdgeStarts, Report, Solver};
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
        let (Best { part1, part2 }, engine) = self.agree(solver.best(hand))?;
        // A start lights at least its own tile, so 0 can stand for none.
        let (place, energized) = part2.map_or((0, 0), |best| (hand.place(best.index), best.energized));
        let all = self.gather(&[part1.unwrap_or(0), place as u64, energized])?;
        let part1 = all.chunks(3).map(|rank| rank[0]).max();
        let part2 = all.chunks(3).map(|rank| Count { index: rank[1] as usize, energized: rank[2] }).max();
        Ok(solver.answers((Best { part1, part2 }, engine)))
    }

    /// [`Solver::all_starts`], with the edge starts dealt to the ranks.
    pub fn all_starts(&self, solver: &Solver) -> Result<impl ExactSizeIterator<Item = Report> + use<>> {
        let hand = self.hand(solver);
        let mut counts = self.agree(memory::dense(EdgeStarts::all(solver.grid).len()))?;
        let (own, engine) = self.agree(solver.counts(hand))?;
        for (index, count) in own.into_iter().enumerate() {
            counts[hand.place(index)] = count;
        }
        self.sum(&mut counts);
        Ok(solver.reports((counts, engine)))
    }

    fn hand(&self, solver: &Solver) -> EdgeStarts {
        EdgeStarts::dealt(solver.grid, self.rank(), self.ranks())
    }
}
