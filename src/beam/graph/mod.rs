//! The engine `graph`: every edge start for about the price of one flood.
//!
//! Wires (see [`walk`](super::walk)) form a graph in which each has at most two successors, and a start lights
//! whatever its own wire reaches.
//!
//! 1. The edge starts' wires are walked in parallel ([`wires`]).
//! 2. A search from their ends finds the strong components ([`search`]). The first large one becomes the *core*. What
//!    it reaches is flooded once, in parallel, as the *base*, and the search goes no further into it.
//! 3. Searches for the other starts, in parallel, give each a proven upper bound. For the best start, only those
//!    whose bound could win are counted.
//! 4. Counting walks a forest of the components, painting only what each adds to its parent ([`forest`]).

mod forest;
mod search;
mod wires;

use std::cmp::Reverse;

use super::board::Board;
use super::start::EdgeStarts;
use super::{Best, Count};
use crate::progress::Watch;
use crate::{Result, memory};
use search::{Search, Shape};
use wires::Lead;

/// The starts counted before the rest are sifted. With several, it is very likely that one really reaches the core.
const FAVORITES: usize = 4;

/// The tiles that each of `starts` energizes.
pub(super) fn counts(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Vec<u64>> {
    let graph = Graph::survey(board, starts, watch)?;
    let mut counts = memory::dense(starts.len())?;
    for Count { index, energized } in graph.count(0..starts.len(), &mut None)? {
        counts[index] = energized;
    }
    Ok(counts)
}

/// The best of `starts`, and the count of part 1 if it is among them.
pub(super) fn best(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Best> {
    let graph = Graph::survey(board, starts, watch)?;
    let hopes = || (0..starts.len()).map(|index| Count { index, energized: graph.bound(index) });

    let mut favorites = Vec::with_capacity(FAVORITES + 1);
    for hope in hopes() {
        if favorites.get(FAVORITES - 1).is_none_or(|&last| hope > last) {
            favorites.truncate(FAVORITES - 1);
            favorites.push(hope);
            favorites.sort_unstable_by_key(|&hope| Reverse(hope));
        }
    }
    let mut chosen: Vec<usize> = favorites.iter().map(|hope| hope.index).collect();
    chosen.extend(starts.part1().filter(|index| !chosen.contains(index)));
    let mut exact = None;
    let counted = graph.count(chosen.iter().copied(), &mut exact)?;
    let part1 = counted.iter().find(|count| Some(count.index) == starts.part1()).map(|count| count.energized);
    let leader = counted.iter().copied().max();

    let rivals = hopes().filter(|&hope| Some(hope) > leader && !chosen.contains(&hope.index));
    let rivals = graph.count(rivals.map(|hope| hope.index), &mut exact)?;
    watch.advance((starts.len() - counted.len() - rivals.len()) as u64)?;
    Ok(Best { part1, part2: rivals.into_iter().max().max(leader) })
}

/// The starts, once surveyed.
struct Graph<'a> {
    board: &'a Board,
    starts: EdgeStarts,
    watch: Watch<'a>,
    leads: Vec<Lead>,
    shape: Shape,
}

impl<'a> Graph<'a> {
    fn survey(board: &'a Board, starts: EdgeStarts, watch: Watch<'a>) -> Result<Self> {
        watch.expect(starts.len() as u64);
        let mut leads = wires::leads(board, starts, watch)?;
        let shape = search::survey(board, &mut leads, watch)?;
        Ok(Self { board, starts, watch, leads, shape })
    }

    /// No fewer tiles than the start at `index` energizes.
    #[inline]
    fn bound(&self, index: usize) -> u64 {
        self.leads[index].tiles.min(self.board.cells())
    }

    /// Exact counts for some starts, in any order.
    ///
    /// With a core, that takes a second search, which is kept in `exact`: the survey took every wire of the base for the
    /// core, but some of them only lie downstream of it.
    fn count<'s>(&'s self, chosen: impl Iterator<Item = usize>, exact: &mut Option<Search<'s>>) -> Result<Vec<Count>> {
        let mut jobs = Vec::new();
        for index in chosen {
            memory::push(&mut jobs, forest::Job::new(index))?;
        }
        let (components, core) = match &self.shape {
            Shape::Plain { components, entered } => {
                jobs.iter_mut().for_each(|job| job.component = entered[job.index]);
                (components, None)
            }
            Shape::Cored(core) => {
                let search = match exact {
                    Some(search) => search,
                    None => exact.insert(Search::exact(self.board, core, self.watch)?),
                };
                let entered = search.condense(jobs.iter().map(|job| self.leads[job.index].end))?;
                jobs.iter_mut().zip(entered).for_each(|(job, component)| job.component = component);
                (&search.components, Some(core))
            }
        };
        forest::count(self.board, self.starts, components, core, &mut jobs, self.watch)?;
        Ok(jobs.into_iter().map(|job| Count { index: job.index, energized: job.energized }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Generator;
    use crate::{Grid, Puzzle, Simd};

    /// The bound and the count of each edge start.
    fn bounds(grid: &Grid) -> Vec<(u64, u64)> {
        let (board, starts) = (Board::new(grid, Simd::Auto.level()).unwrap(), EdgeStarts::all(grid));
        let graph = Graph::survey(&board, starts, Watch(None)).unwrap();
        (0..starts.len()).map(|index| graph.bound(index)).zip(counts(&board, starts, Watch(None)).unwrap()).collect()
    }

    #[test]
    fn no_start_passes_its_bound() {
        for seed in 0..600 {
            let generator = Generator::new(Puzzle::Beam, 70, 50).seed(seed).density((seed % 30) as f64 / 150.0);
            assert!(bounds(&generator.grid().unwrap()).iter().all(|(bound, count)| bound >= count), "seed {seed}");
        }
    }

    #[test]
    fn paths_that_split_and_rejoin_keep_the_bound_close() {
        let diamonds = [r"/.\./.\.", r"|..../-.", r"./-.|...", r"\./.\./."].map(|row| row.repeat(12) + "\n");
        let text = diamonds.concat() + &(".".repeat(96) + "\n").repeat(50);
        let grid = Grid::from_bytes(Puzzle::Beam, text.as_bytes()).unwrap();
        let (bound, count) = bounds(&grid)[2 * 96 + 1];
        assert!(count > 250 && bound < 2 * count, "{bound} for {count}");
    }
}
