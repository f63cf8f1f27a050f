//! Choosing how many generations a time tile has, and where it is cut into [trapezoids and wedges](super::trapezoid).
//!
//! Cuts divide the worklist evenly. More cuts share the work better, and keep a task's blocks in the cache. But they
//! lie closer together, so the time tile is shorter and there are more barriers. The planner tries several lengths, and
//! takes the one with the least estimated time. It only searches the worklist, so its cost does not grow with the grid.
//!
//! Time is counted in *visits*: one block, computed for one generation.

use std::ops::Range;

use super::awake::positions;
use super::trapezoid::Trapezoid;
use crate::seats::bits::block::Shape;
use crate::seats::bits::tuning::*;

/// The work that is to be shared.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    /// The worklist.
    pub awake: &'a [u32],
    pub shape: Shape,
    pub threads: usize,
    /// The most generations that are wanted.
    pub most: u64,
}

/// One time tile.
pub(crate) struct Plan {
    pub generations: u64,
    slope: usize,
    /// The block row below each cut. A wedge begins with that block row and the one above.
    cuts: Vec<usize>,
}

/// A part of a time tile that one thread computes.
pub(crate) struct Task {
    pub trapezoid: Trapezoid,
    /// The block rows that it reads or writes. No other task of its pass does.
    pub owned: Range<usize>,
}

/// The block rows that a task owns, and an estimate of its work.
pub(crate) struct Share {
    pub block_rows: Range<usize>,
    pub visits: usize,
}

impl Planner<'_> {
    /// Whether any plan could repay its cuts. If not, the slope need not be measured.
    pub fn may_cut(self) -> bool {
        let blocks = self.awake.len();
        let is_shareable = self.threads > 1 && blocks > 1 && blocks * self.longest() > 8 * self.fork_visits();
        is_shareable || blocks > CACHE_BLOCKS && self.most > 1
    }

    /// The fastest plan, unless that is to make no cut.
    pub fn plan(self, slope: usize) -> Option<Plan> {
        let (mut least, mut best) = (task_time(self.awake.len()), None);
        let mut generations = self.longest();
        while generations > 0 && (self.awake.len() / self.threads) as f64 + self.overhead(generations) < least {
            let plan = self.cut(slope, generations);
            let time = self.time(&plan);
            if time < least && !plan.cuts.is_empty() {
                (least, best) = (time, Some(plan));
            }
            generations =
                if generations > LONGEST_TILE { (generations / 4).max(LONGEST_TILE) } else { generations * 2 / 3 };
        }
        best
    }

    /// A task's block rows, and its visits as judged from the middle one of its `generations`.
    pub fn share(self, task: &Task, generations: Range<u64>) -> Share {
        let middle = task.trapezoid.block_rows(generations.start.midpoint(generations.end), task.owned.clone());
        Share {
            block_rows: task.owned.clone(),
            visits: self.load(middle) * (generations.end - generations.start) as usize,
        }
    }

    /// Whether the tasks of a pass are heavy enough for other threads to take part.
    pub fn repays_fork(self, shares: &[Share]) -> bool {
        self.threads > 1 && shares.iter().map(|share| share.visits).sum::<usize>() > 2 * self.fork_visits()
    }

    /// The most generations of a time tile. The rim moves away from the cuts, so only light work gets a long one.
    fn longest(self) -> usize {
        (TILE_VISITS / self.awake.len().max(1)).max(LONGEST_TILE).min(self.most.try_into().unwrap_or(usize::MAX))
    }

    /// What a fork costs, in visits. Rayon spreads it over the threads as a binary tree.
    fn fork_visits(self) -> usize {
        let doublings = self.threads.next_power_of_two().ilog2() as usize;
        if doublings == 0 { 0 } else { PASS_VISITS + FORK_VISITS * doublings }
    }

    /// What a time tile costs beside its visits, for each generation: two forks, and fetching its blocks into the cache.
    fn overhead(self, generations: usize) -> f64 {
        let fetch = FETCH_VISITS * self.awake.len() as f64 / self.threads as f64;
        (2.0 * self.fork_visits() as f64 + fetch) / generations as f64
    }

    /// The listed blocks in some block rows.
    fn load(self, block_rows: Range<usize>) -> usize {
        positions(self.awake, &self.shape.indices(&block_rows)).len()
    }

    /// Cuts the worklist into even parts, as far as there is room for wedges of so many generations.
    fn cut(self, slope: usize, generations: usize) -> Plan {
        let block_row = |position: usize| self.awake[position] as usize / self.shape.pitch();
        let spacing = 2 * margin(slope, generations as u64);
        let room = (block_row(self.awake.len() - 1) - block_row(0)) / spacing + 1;
        let for_threads = if self.threads > 1 { self.threads.max(FEWEST_CUTS) } else { 1 };
        let count = for_threads.max(self.awake.len().div_ceil(CACHE_BLOCKS).min(MOST_CUTS)).min(room);
        let count = if count > self.threads { count - count % self.threads } else { count };

        let mut cuts: Vec<usize> = Vec::with_capacity(count);
        for number in 0..count {
            let even = block_row((2 * number + 1) * self.awake.len() / (2 * count));
            let cut = cuts.last().map_or(even, |last| even.max(last + spacing));
            if cut > self.shape.block_rows {
                break;
            }
            cuts.push(cut);
        }
        Plan { generations: generations as u64, slope, cuts }
    }

    /// The estimated time of one generation, from the loads in the middle of the time tile.
    fn time(self, plan: &Plan) -> f64 {
        let half = 1 + (plan.generations as usize - 1) * plan.slope / 2;
        let (mut trapezoids, mut wedges, mut above) = (PassTime::default(), PassTime::default(), 0);
        for cut in &plan.cuts {
            let wedge = positions(self.awake, &self.shape.indices(&(cut.saturating_sub(half)..cut + half)));
            trapezoids.add(wedge.start - above);
            wedges.add(wedge.len());
            above = wedge.end;
        }
        trapezoids.add(self.awake.len() - above);
        trapezoids.on(self.threads) + wedges.on(self.threads) + self.overhead(plan.generations as usize)
    }
}

/// The time of one generation of a task with so many blocks.
fn task_time(blocks: usize) -> f64 {
    blocks as f64 + FETCH_VISITS * blocks.saturating_sub(CACHE_BLOCKS) as f64
}

#[derive(Default)]
struct PassTime {
    total: f64,
    longest: f64,
}

impl PassTime {
    fn add(&mut self, blocks: usize) {
        self.total += task_time(blocks);
        self.longest = self.longest.max(task_time(blocks));
    }

    /// The time of the pass. Threads take tasks as they come free, so this is the mean of the best case and the worst,
    /// in which the longest task begins last.
    fn on(&self, threads: usize) -> f64 {
        let best = self.longest.max(self.total / threads as f64);
        let worst = (self.total - self.longest) / threads as f64 + self.longest;
        (best + worst) / 2.0
    }
}

/// The block rows that a wedge reads on either side of its cut.
fn margin(slope: usize, generations: u64) -> usize {
    2 + (generations as usize - 1) * slope
}

impl Plan {
    /// The trapezoids and then the wedges, from generation `first` on.
    pub fn passes(&self, first: u64, shape: Shape) -> [Vec<Task>; 2] {
        let (end, margin) = (shape.block_rows + 2, margin(self.slope, self.generations));
        let trapezoid = |number: usize| {
            let (above, below) = (self.cuts[..number].last().copied(), self.cuts.get(number).copied());
            let trapezoid = Trapezoid::shrinking(first, above.map(|cut| cut + 1), below.map(|cut| cut - 1), self.slope);
            Task { trapezoid, owned: above.unwrap_or(0)..below.unwrap_or(end) }
        };
        let wedge = |&cut: &usize| Task {
            trapezoid: Trapezoid::growing(first, cut - 1..cut + 1, self.slope),
            owned: cut.saturating_sub(margin)..end.min(cut + margin),
        };
        [(0..=self.cuts.len()).map(trapezoid).collect(), self.cuts.iter().map(wedge).collect()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seats::bits::block::{BLOCK_HEIGHT, BLOCK_WIDTH};

    /// A worklist with `load` blocks in each block row.
    fn worklist(block_rows: usize, load: impl Fn(usize) -> usize) -> (Shape, Vec<u32>) {
        let shape = Shape::new(400 * BLOCK_WIDTH, block_rows * BLOCK_HEIGHT);
        let indices = shape.all_block_rows().flat_map(|row| (1..=load(row)).map(move |col| row * shape.pitch() + col));
        (shape, indices.map(|index| index as u32).collect())
    }

    #[test]
    fn the_two_ends_of_a_tall_grid_get_a_long_task_each() {
        let (shape, awake) = worklist(100_000, |row| if (3..99_999).contains(&row) { 0 } else { 4 });
        let planner = Planner { awake: &awake, shape, threads: 2, most: u64::MAX };
        let plan = planner.plan(1).unwrap();
        let [_, wedges] = plan.passes(0, shape);
        let loads: Vec<_> = wedges.into_iter().map(|task| planner.load(task.owned)).filter(|&load| load > 0).collect();
        assert_eq!(loads, [8, 8]);
        assert!(plan.generations >= 64);
    }

    #[test]
    fn a_plan_computes_each_block_row_once_and_after_those_it_sees() {
        const ROWS: usize = 300;
        let cases = [(1, 1, 9), (2, 1, 1000), (3, 4, 1000), (8, 2, 5), (8, 500, 1000), (64, 1, 1000)];
        let mut random = fastrand::Rng::with_seed(1);
        for (threads, slope, most) in cases.repeat(10) {
            let peak = random.usize(..ROWS);
            let (shape, awake) = worklist(ROWS, |row| row * row % 17 + if row.abs_diff(peak) < 3 { peak } else { 0 });
            let planner = Planner { awake: &awake, shape, threads, most };
            // Where no cut is worth making, a forced one must still be valid.
            let plan = planner.plan(slope).unwrap_or_else(|| planner.cut(slope, 2));
            assert!((1..=most).contains(&plan.generations) && !plan.cuts.is_empty());
            // The generations that each block row has been through.
            let mut done = [0; ROWS + 1];
            for pass in plan.passes(0, shape) {
                assert!(pass.is_sorted_by(|upper, lower| upper.owned.end <= lower.owned.start));
                for Task { trapezoid, owned } in pass {
                    for generation in 0..plan.generations {
                        for row in trapezoid.block_rows(generation, shape.all_block_rows()) {
                            assert!(owned.contains(&(row - 1)) && owned.contains(&(row + 1)));
                            let seen = row.saturating_sub(slope).max(1)..=ROWS.min(row + slope);
                            assert!(done[seen].iter().all(|&done| done >= generation));
                            assert_eq!(done[row], generation);
                            done[row] += 1;
                        }
                    }
                }
            }
            assert_eq!(done[1..], [plan.generations; ROWS]);
        }
    }
}
