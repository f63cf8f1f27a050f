//! Cutting a stretch of generations into trapezoids that threads compute without meeting (split tiling, after Frigo and
//! Strumpen's cache-oblivious stencils).
//!
//! A change travels at most `slope` bands in a generation. So the bands between two cuts can go ahead on their own, the
//! outer ones less far. A second pass fills the wedge that this leaves around each cut. No block is computed twice.
//!
//! ```text
//! generations   ...  \  wedge  /   \  wedge  /  ...
//!      ^              \       /     \       /
//!      |               \     /       \     /
//!      |     trapezoid  \   /trapezoid\   /  trapezoid
//!      +--> bands        cut           cut
//! ```

use std::ops::Range;

use rayon::prelude::*;

use crate::{Result, memory, parallel};

/// A rayon fork and join takes about as long as this many blocks do. Unit tests cut even small grids.
const FORK_LOAD: u64 = if cfg!(test) { 1 } else { 250 };
/// The blocks of one generation that stay in a core's second-level cache, with their neighbors and links.
const CACHE_LOAD: u64 = if cfg!(test) { 8 } else { 256 };
/// The load moves meanwhile, so the cuts are chosen anew after this many generations.
const LONGEST_STRETCH: u64 = 64;
/// The fewest bands between cuts: two wedges of one generation, each with the bands that it reads.
const NARROWEST: usize = 4;
/// The fewest bands between cuts that are only there for the cache, at a slope of 1. Fewer would leave too few
/// generations to gain from it.
const NARROWEST_FOR_CACHE: usize = if cfg!(test) { 10 } else { 24 };

/// The bands that are computed in each generation from `first` on.
#[derive(Clone, Copy)]
pub(crate) struct Trapezoid {
    first: u64,
    top: i64,
    bottom: i64,
    /// The bands by which both sides move inward in each generation. A wedge's is negative.
    slope: i64,
}

impl Trapezoid {
    /// A side this far out never comes near the grid.
    const FAR: i64 = 1 << 60;

    /// `bands`, in every generation.
    pub(super) fn upright(bands: Range<usize>) -> Self {
        Self { first: 0, top: bands.start as i64, bottom: bands.end as i64, slope: 0 }
    }

    /// Begins at `top` and ends before `bottom` in generation `first`. A side that is `None` lies outside the grid.
    pub fn shrinking(first: u64, top: Option<usize>, bottom: Option<usize>, slope: usize) -> Self {
        let (top, bottom) = (top.map_or(-Self::FAR, |top| top as i64), bottom.map_or(Self::FAR, |end| end as i64));
        Self { first, top, bottom, slope: slope as i64 }
    }

    pub(super) fn is_upright(self) -> bool {
        self.slope == 0
    }

    pub(super) fn grows(self) -> bool {
        self.slope < 0
    }

    /// Those of its bands in `generation` that lie `within` the range.
    #[inline(always)]
    pub fn bands(self, generation: u64, within: Range<usize>) -> Range<usize> {
        let inset = self.slope * (generation - self.first) as i64;
        let top = (self.top + inset).max(within.start as i64).min(within.end as i64);
        top as usize..(self.bottom - inset).min(within.end as i64).max(top) as usize
    }
}

/// How the work of a generation is spread over the bands.
#[derive(Default)]
pub(super) struct Loads {
    /// For each band and the end, the load of all those above it.
    above: Vec<u64>,
    busy_bands: usize,
}

impl Loads {
    /// Takes each band's.
    pub fn measure(&mut self, loads: impl ExactSizeIterator<Item = u64>) -> Result<()> {
        self.above.clear();
        memory::reserve_exact(&mut self.above, loads.len() + 1)?;
        let (mut total, mut busy_bands) = (0, 0);
        self.above.push(0);
        self.above.extend(loads.map(|load| {
            (total, busy_bands) = (total + load, busy_bands + usize::from(load > 0));
            total
        }));
        self.busy_bands = busy_bands;
        Ok(())
    }

    pub fn total(&self) -> u64 {
        self.above.last().copied().unwrap_or(0)
    }
}

/// How to compute one stretch of generations.
#[derive(Clone)]
pub(super) struct Plan {
    pub generations: u64,
    /// The first band of each trapezoid but the topmost. There is at least one.
    pub cuts: Vec<usize>,
    slope: usize,
    pub fork_trapezoids: bool,
    pub fork_wedges: bool,
}

impl Plan {
    /// Whether at most so many `generations` of this load each are best left in one piece, however it is spread.
    pub fn is_light(load: u64, threads: usize, generations: u64) -> bool {
        let generations = generations.min(LONGEST_STRETCH);
        let fits_cache = load <= CACHE_LOAD || generations == 1;
        fits_cache && (threads == 1 || load * generations <= 4 * FORK_LOAD)
    }

    /// The fastest plan for at most `generations`, unless that is to make no cut.
    pub fn new(loads: &Loads, slope: usize, threads: usize, generations: u64) -> Option<Self> {
        let (above, total, busy_bands) = (&loads.above[..], loads.total(), loads.busy_bands);
        let for_cache = ((total / CACHE_LOAD) as usize).min(busy_bands / (NARROWEST_FOR_CACHE * slope));

        // The time of one generation, in blocks. Fewer threads have wider trapezoids, and so meet less often.
        let mut best = (total, Self::with_cuts(above, for_cache, slope, 1, generations));
        for threads in std::iter::successors(Some(threads), |threads| Some(threads * 3 / 4)).take_while(|&n| n > 1) {
            if total / threads as u64 >= best.0 {
                break;
            }
            let cuts = threads * (for_cache / threads).max(1);
            let Some(plan) = Self::with_cuts(above, cuts, slope, threads, generations) else { continue };
            let time = total / threads.min(plan.cuts.len() + 1) as u64 + 2 * FORK_LOAD / plan.generations;
            if time < best.0 {
                best = (time, Some(plan));
            }
        }
        best.1.map(|plan| if threads > 1 { plan.refined(above, threads) } else { plan })
    }

    /// Tries moving the cuts and shortening the stretch, for as long as that makes the passes more even.
    fn refined(self, above: &[u64], threads: usize) -> Self {
        let (mut best, mut generations) = ((self.time(above, threads), self.clone()), self.generations);
        while generations > 0 {
            let plan = Self { generations, ..self.clone() }.balanced(above);
            let time = plan.time(above, threads);
            if time < best.0 {
                best = (time, plan);
            } else if generations < self.generations {
                break;
            }
            generations /= 2;
        }
        let mut plan = best.1;
        let in_wedges: u64 =
            plan.cuts.iter().map(|&cut| plan.wedge(above, cut)).map(|wedge| wedge.end - wedge.start).sum();
        plan.fork_wedges = plan.fork_trapezoids && plan.generations * in_wedges > 2 * FORK_LOAD;
        plan
    }

    /// The part of the load, from the top, that the wedge at `cut` has in an average generation.
    fn wedge(&self, above: &[u64], cut: usize) -> Range<u64> {
        let inset = (self.generations as usize - 1) * self.slope;
        let (early, late, bands) = (1 + inset / 4, 1 + inset * 3 / 4, above.len() - 1);
        let start = above[cut.saturating_sub(early)] + above[cut.saturating_sub(late)];
        let end = above[bands.min(cut + early)] + above[bands.min(cut + late)];
        start / 2..end / 2
    }

    /// The time of one generation, in blocks. Each pass takes as long as its busiest thread.
    fn time(&self, above: &[u64], threads: usize) -> u64 {
        let (total, mut wedges) = (above[above.len() - 1], self.cuts.iter().map(|&cut| self.wedge(above, cut)));
        let first = wedges.next().unwrap_or_default();
        let (mut in_wedges, mut end) = (first.end - first.start, first.end);
        let (mut largest_wedge, mut largest_trapezoid) = (in_wedges, 0);
        for wedge in wedges {
            largest_trapezoid = largest_trapezoid.max(wedge.start - end);
            largest_wedge = largest_wedge.max(wedge.end - wedge.start);
            (in_wedges, end) = (in_wedges + wedge.end - wedge.start, wedge.end);
        }
        // The topmost and the bottommost trapezoid are one task.
        largest_trapezoid = largest_trapezoid.max(first.start + total - end);
        let share = |load| load / threads as u64;
        largest_trapezoid.max(share(total - in_wedges))
            + largest_wedge.max(share(in_wedges))
            + 2 * FORK_LOAD / self.generations
    }

    /// Cuts at `count` quantiles of the load. The topmost and the bottommost trapezoid get half a share each.
    fn with_cuts(above: &[u64], count: usize, slope: usize, threads: usize, most: u64) -> Option<Self> {
        let bands = above.len() - 1;
        let (mut cuts, mut narrowest) = (Vec::with_capacity(count), usize::MAX);
        for index in 0..count as u64 {
            let quantile = above[bands] * (2 * index + 1) / (2 * count as u64);
            let cut = above.partition_point(|&load| load <= quantile);
            let cut = cut.max(cuts.last().map_or(1, |last| last + NARROWEST));
            if cut >= bands {
                break;
            }
            narrowest = narrowest.min(cuts.last().map_or(usize::MAX, |last| cut - last));
            cuts.push(cut);
        }
        let generations = (((narrowest - NARROWEST) / (2 * slope)) as u64 + 1).min(most).min(LONGEST_STRETCH);
        (!cuts.is_empty()).then_some(Self {
            generations,
            cuts,
            slope,
            fork_trapezoids: threads > 1,
            fork_wedges: false,
        })
    }

    /// Moves the cuts so that the trapezoids have equal work. Where the load is dense, the wedges take more of it.
    fn balanced(mut self, above: &[u64]) -> Self {
        let (bands, count, inset) =
            (above.len() - 1, self.cuts.len() as u64, (self.generations as usize - 1) * self.slope);
        let (mean_half_width, narrowest) = (1 + inset / 2, NARROWEST + 2 * inset);
        let above_wedge = |cut: usize| above[cut.saturating_sub(mean_half_width)];
        let with_wedge = |cut: usize| above[bands.min(cut + mean_half_width)];
        let in_wedges = |cuts: &[usize]| cuts.iter().map(|&cut| with_wedge(cut) - above_wedge(cut)).sum::<u64>();

        // Moving the cuts changes the wedges' work a little, so it is done twice.
        for _ in 0..2 {
            let share = (above[bands] - in_wedges(&self.cuts)) / count;
            let mut cuts: Vec<usize> = Vec::with_capacity(self.cuts.len());
            for _ in 0..count {
                let (load, nearest) =
                    cuts.last().map_or((share / 2, 1), |&cut| (with_wedge(cut) + share, cut + narrowest));
                // The band in which the load is reached goes to the nearer side.
                let end = above.partition_point(|&above| above < load).min(bands);
                let end = end - usize::from(end > 0 && above[end - 1] + above[end] > 2 * load);
                cuts.push((end + mean_half_width).max(nearest));
            }
            if cuts.last().is_some_and(|&cut| cut < bands) {
                self.cuts = cuts;
            }
        }
        self
    }

    /// The first pass: each trapezoid, with the bands that it reads or writes among `bands` in all.
    pub fn trapezoids(&self, first: u64, bands: usize) -> impl Iterator<Item = (Trapezoid, Range<usize>)> {
        (0..=self.cuts.len()).map(move |index| {
            let (top, bottom) = (index.checked_sub(1).map(|index| self.cuts[index]), self.cuts.get(index).copied());
            let shape = Trapezoid::shrinking(first, top.map(|cut| cut + 1), bottom.map(|cut| cut - 1), self.slope);
            (shape, top.unwrap_or(0)..bottom.unwrap_or(bands))
        })
    }

    /// The second pass, likewise.
    pub fn wedges(&self, first: u64, bands: usize) -> impl Iterator<Item = (Trapezoid, Range<usize>)> {
        let half_width = NARROWEST / 2 + (self.generations as usize - 1) * self.slope;
        self.cuts.iter().map(move |&cut| {
            let shape = Trapezoid { first, top: cut as i64 - 1, bottom: cut as i64 + 1, slope: -(self.slope as i64) };
            (shape, cut.saturating_sub(half_width)..bands.min(cut + half_width))
        })
    }
}

/// Does every task, in one rayon fork or else in turn.
pub(super) fn run_tasks<T: Send>(
    fork: bool,
    tasks: Vec<T>,
    work: impl Fn(T) -> Result<()> + Sync + Send,
) -> Result<()> {
    if !fork {
        return tasks.into_iter().try_for_each(work);
    }
    let _fork = parallel::fork_span();
    tasks.into_par_iter().with_max_len(1).try_for_each(|task| {
        let _task = parallel::task_span(None);
        work(task)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_threads_share_a_rim_that_has_only_left_the_corners() {
        let mut loads = Loads::default();
        loads.measure((0..252).map(|band| if (8..244).contains(&band) { 0 } else { 1000 })).unwrap();
        let plan = Plan::new(&loads, 1, 2, 1000).unwrap();
        let in_wedges = plan.cuts.iter().map(|&cut| plan.wedge(&loads.above, cut)).map(|wedge| wedge.end - wedge.start);
        let [upper, lower] = in_wedges.collect::<Vec<_>>()[..] else { panic!("two threads have two wedges") };
        assert!(upper.abs_diff(lower) < 1000 && upper > 4000, "{upper} and {lower} of 16000");
    }

    #[test]
    fn a_plan_computes_each_band_once_and_after_those_it_sees() {
        const BANDS: usize = 300;
        for (threads, slope, most) in [(1, 1, 9), (2, 1, 1000), (3, 4, 1000), (8, 2, 5), (8, 500, 1000), (64, 1, 1000)]
        {
            let mut loads = Loads::default();
            loads.measure((0..BANDS).map(|band| (band * band % 17) as u64)).unwrap();
            let plan = Plan::new(&loads, slope, threads, most).unwrap();
            assert!(plan.generations <= most && (plan.generations > 1 || slope > 8 || threads > 8));
            // The generations that each band has been through.
            let mut done = [0; BANDS];
            for pass in [plan.trapezoids(0, BANDS).collect::<Vec<_>>(), plan.wedges(0, BANDS).collect()] {
                assert!(pass.is_sorted_by(|upper, lower| upper.1.end <= lower.1.start));
                for (shape, owned) in pass {
                    for generation in 0..plan.generations {
                        for band in shape.bands(generation, 0..BANDS) {
                            assert!(
                                owned.contains(&band.saturating_sub(1)) && owned.contains(&(band + 1).min(BANDS - 1))
                            );
                            assert!(
                                done[band.saturating_sub(slope)..BANDS.min(band + slope + 1)]
                                    .iter()
                                    .all(|&done| done >= generation)
                            );
                            assert_eq!(done[band], generation);
                            done[band] += 1;
                        }
                    }
                }
            }
            assert_eq!(done, [plan.generations; BANDS]);
        }
    }
}
