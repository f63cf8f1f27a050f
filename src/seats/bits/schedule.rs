//! Choosing how long a stretch of generations is, and where it is cut into [trapezoids and slices](super::trapezoid).

use std::ops::Range;

use super::trapezoid::{Slices, Trapezoid};
use crate::{Result, memory};

/// A rayon fork and join takes about as long as this many blocks do. Unit tests cut even small grids.
const FORK_LOAD: u64 = if cfg!(test) { 1 } else { 250 };
/// The blocks of one generation that stay in a core's second-level cache, with their neighbors and links.
const CACHE_LOAD: u64 = if cfg!(test) { 8 } else { 256 };
/// The load moves meanwhile, so the cuts are chosen anew after this many generations.
const LONGEST_STRETCH: u64 = 64;
/// The fewest bands between cuts: two wedges of one generation, each with the bands that it reads.
const NARROWEST: usize = 4;
/// The fewest bands in a slice, at a slope of 1. Fewer would stay in it for too few generations to gain from the cache.
const NARROWEST_SLICE: usize = if cfg!(test) { 1 } else { 16 };
/// Wedges are widened until they have at most this part of the load. More would leave the trapezoids no room.
const WEDGE_SHARE: f64 = 0.5;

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
    /// The bands of each wedge in its first generation, at least two. There is a wedge for each thread that takes part in
    /// forks.
    pub cuts: Vec<Range<usize>>,
    pub slices: Slices,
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

    /// The fastest plan for at most `generations`, unless that is to make one piece. The threads' `speeds` may be unknown.
    pub fn new(loads: &Loads, slope: usize, threads: usize, speeds: &[f64], generations: u64) -> Option<Self> {
        let (above, total, busy_bands) = (&loads.above[..], loads.total(), loads.busy_bands);
        let slice_bands = ((busy_bands as u64 * CACHE_LOAD / total) as usize).max(NARROWEST_SLICE * slope);
        let is_sliced = slice_bands < busy_bands;
        let slices = Slices { bands: if is_sliced { slice_bands } else { usize::MAX }, slope };
        let generations = generations.min(LONGEST_STRETCH);
        let alone = Self { generations, cuts: Vec::new(), slices, fork_trapezoids: false, fork_wedges: false };

        // The time of one generation, in blocks. Fewer threads have wider trapezoids, and so meet less often.
        let mut best = (total, None);
        for threads in std::iter::successors(Some(threads), |threads| Some(threads * 3 / 4)).take_while(|&n| n > 1) {
            if total / threads as u64 >= best.0 {
                break;
            }
            let Some(plan) = alone.with_cuts(above, threads) else { continue };
            let time = total / threads.min(plan.cuts.len() + 1) as u64 + 2 * FORK_LOAD / plan.generations;
            if time < best.0 {
                best = (time, Some(plan));
            }
        }
        best.1.map(|plan| plan.refined(above, speeds)).or(is_sliced.then_some(alone))
    }

    /// Tries moving the cuts and shortening the stretch, for as long as that makes the passes more even.
    fn refined(self, above: &[u64], speeds: &[f64]) -> Self {
        // With fewer tasks than threads, any thread may take any.
        let speeds = if speeds.len() == self.cuts.len() { speeds.to_vec() } else { vec![1.0; self.cuts.len()] };
        let (mut best, mut generations) = ((self.time(above, &speeds), self.clone()), self.generations);
        while generations > 0 {
            let plan = Self { generations, ..self.clone() }.balanced(above, &speeds);
            let time = plan.time(above, &speeds);
            if time < best.0 {
                best = (time, plan);
            } else if generations < self.generations {
                break;
            }
            generations /= 2;
        }
        let mut plan = best.1;
        let in_wedges: u64 =
            plan.cuts.iter().map(|cut| plan.wedge(above, cut)).map(|wedge| wedge.end - wedge.start).sum();
        plan.fork_wedges = plan.generations * in_wedges > 2 * FORK_LOAD;
        plan
    }

    /// The bands by which each side of a wedge moves outward in the whole stretch.
    fn inset(&self) -> usize {
        (self.generations as usize - 1) * self.slices.slope
    }

    /// The part of the load, from the top, that the wedge at `cut` has in an average generation.
    fn wedge(&self, above: &[u64], cut: &Range<usize>) -> Range<u64> {
        let (early, late, bands) = (self.inset() / 4, self.inset() * 3 / 4, above.len() - 1);
        let start = above[cut.start.saturating_sub(early)] + above[cut.start.saturating_sub(late)];
        let end = above[bands.min(cut.end + early)] + above[bands.min(cut.end + late)];
        start / 2..end / 2
    }

    /// The time of one generation, in blocks, with a speed for each task.
    fn time(&self, above: &[u64], speeds: &[f64]) -> u64 {
        let wedges: Vec<_> = self.cuts.iter().map(|cut| self.wedge(above, cut)).collect();
        // The topmost and the bottommost trapezoid are one task.
        let outer = wedges[0].start + above[above.len() - 1] - wedges[wedges.len() - 1].end;
        let trapezoids = [outer].into_iter().chain(wedges.windows(2).map(|pair| pair[1].start - pair[0].end));
        pass_time(trapezoids, speeds)
            + pass_time(wedges.iter().map(|wedge| wedge.end - wedge.start), speeds)
            + 2 * FORK_LOAD / self.generations
    }

    /// Cuts at `count` quantiles of the load. The topmost and the bottommost trapezoid get half a share each.
    fn with_cuts(&self, above: &[u64], count: usize) -> Option<Self> {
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
        let generations = (((narrowest - NARROWEST) / (2 * self.slices.slope)) as u64 + 1).min(self.generations);
        (!cuts.is_empty()).then_some(Self {
            generations,
            cuts: cuts.iter().map(|cut| cut - 1..cut + 1).collect(),
            fork_trapezoids: true,
            ..*self
        })
    }

    /// Moves the cuts so that the trapezoids take equally long, and widens the wedges that would end early.
    fn balanced(mut self, above: &[u64], speeds: &[f64]) -> Self {
        let (bands, all_speeds) = (above.len() - 1, speeds.iter().sum::<f64>());
        let (total, mean_inset, least_gap) = (above[bands] as f64, self.inset() / 2, NARROWEST - 2 + 2 * self.inset());
        let above_wedge = |start: usize| above[bands.min(start.saturating_sub(mean_inset))] as f64;
        let with_wedge = |end: usize| above[bands.min(end + mean_inset)] as f64;
        let narrowest_wedge = |cut: &Range<usize>| with_wedge(cut.start + 2) - above_wedge(cut.start);

        // Moving the cuts changes the wedges' work a little, so it is done twice.
        for _ in 0..2 {
            let wedges = || self.cuts.iter().map(narrowest_wedge).zip(speeds);
            let slowest = wedges().map(|(load, speed)| load / speed).fold(0.0, f64::max);
            let wedge_time = slowest.min(WEDGE_SHARE * total / all_speeds);
            let in_wedges: f64 = wedges().map(|(load, speed)| load.max(wedge_time * speed)).sum();
            let trapezoid_time = (total - in_wedges) / all_speeds;
            let mut cuts: Vec<Range<usize>> = Vec::with_capacity(self.cuts.len());
            for speed in speeds {
                let (load, nearest) = match cuts.last() {
                    None => (trapezoid_time * speed / 2.0, 0),
                    Some(last) => (with_wedge(last.end) + trapezoid_time * speed, last.end + least_gap),
                };
                let start = (bands_with(above, load) + mean_inset).max(nearest);
                let end = bands_with(above, above_wedge(start) + wedge_time * speed).saturating_sub(mean_inset);
                cuts.push(start..end.max(start + 2));
            }
            if cuts.last().is_some_and(|cut| cut.end <= bands) {
                self.cuts = cuts;
            }
        }
        self
    }

    /// The first pass: each trapezoid, with the bands that it reads or writes among `bands` in all.
    pub fn trapezoids(&self, first: u64, bands: usize) -> impl Iterator<Item = (Trapezoid, Range<usize>)> {
        (0..=self.cuts.len()).map(move |index| {
            let top = index.checked_sub(1).map(|index| self.cuts[index].end);
            let bottom = self.cuts.get(index).map(|cut| cut.start);
            let touched = top.map_or(0, |top| top - 1)..bottom.map_or(bands, |bottom| bottom + 1);
            (Trapezoid::shrinking(first, top, bottom, self.slices.slope), touched)
        })
    }

    /// The second pass, likewise.
    pub fn wedges(&self, first: u64, bands: usize) -> impl Iterator<Item = (Trapezoid, Range<usize>)> {
        let margin = 1 + self.inset();
        self.cuts.iter().map(move |cut| {
            let shape = Trapezoid::growing(first, cut.clone(), self.slices.slope);
            (shape, cut.start.saturating_sub(margin)..bands.min(cut.end + margin))
        })
    }
}

/// How many bands from the top come nearest to having `load`.
fn bands_with(above: &[u64], load: f64) -> usize {
    let load = load as u64;
    let end = above.partition_point(|&above| above < load).min(above.len() - 1);
    end - usize::from(end > 0 && above[end - 1] + above[end] > 2 * load)
}

/// The time of the slowest of the tasks with these `loads` and `speeds`, in blocks.
fn pass_time(loads: impl Iterator<Item = u64>, speeds: &[f64]) -> u64 {
    loads.zip(speeds).map(|(load, speed)| (load as f64 / speed) as u64).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BANDS: usize = 300;

    fn loads(load: impl Fn(usize) -> u64) -> Loads {
        let mut loads = Loads::default();
        loads.measure((0..BANDS).map(load)).unwrap();
        loads
    }

    #[test]
    fn two_threads_share_a_rim_that_has_only_left_the_corners() {
        let loads = loads(|band| if (8..BANDS - 8).contains(&band) { 0 } else { 1000 });
        let plan = Plan::new(&loads, 1, 2, &[], 1000).unwrap();
        let in_wedges = plan.cuts.iter().map(|cut| plan.wedge(&loads.above, cut)).map(|wedge| wedge.end - wedge.start);
        let [upper, lower] = in_wedges.collect::<Vec<_>>()[..] else { panic!("two threads have two wedges") };
        assert!(upper.abs_diff(lower) < 1000 && upper > 4000, "{upper} and {lower} of 16000");
    }

    #[test]
    fn each_thread_gets_work_by_its_speed() {
        let loads = loads(|_| 100);
        for speeds in [[1.0, 1.0], [0.7, 1.3], [1.4, 0.6]] {
            let plan = Plan::new(&loads, 1, 2, &speeds, 1000).unwrap();
            let mut computed = [0; 2];
            for (index, (shape, _)) in plan.trapezoids(0, BANDS).enumerate().chain(plan.wedges(0, BANDS).enumerate()) {
                let bands = (0..plan.generations).map(|generation| shape.bands(generation, 0..BANDS).len());
                computed[index % 2] += bands.sum::<usize>();
            }
            let share = 2.0 * computed[0] as f64 / (computed[0] + computed[1]) as f64;
            assert!((share - speeds[0]).abs() < 0.1, "{share} for {speeds:?}");
        }
    }

    #[test]
    fn a_plan_computes_each_band_once_and_after_those_it_sees() {
        let cases = [(1, 1, 9), (2, 1, 1000), (3, 4, 1000), (8, 2, 5), (8, 500, 1000), (64, 1, 1000)];
        let mut random = fastrand::Rng::with_seed(1);
        for (threads, slope, most) in cases.repeat(10) {
            let peak = random.usize(..BANDS);
            let loads = loads(|band| (band * band % 17 + if band.abs_diff(peak) < 3 { peak } else { 0 }) as u64);
            let speeds: Vec<f64> = (0..threads).map(|_| f64::from(random.u8(6..=14)) / 10.0).collect();
            let plan = Plan::new(&loads, slope, threads, &speeds, most).unwrap();
            assert!((1..=most).contains(&plan.generations));
            // The generations that each band has been through.
            let mut done = [0; BANDS];
            for pass in [plan.trapezoids(0, BANDS).collect::<Vec<_>>(), plan.wedges(0, BANDS).collect()] {
                assert!(pass.is_sorted_by(|upper, lower| upper.1.end <= lower.1.start));
                for (shape, owned) in pass {
                    let slices: Vec<_> = plan.slices.of(owned.clone(), plan.generations).collect();
                    let steps = slices.iter().flat_map(|slice| (0..plan.generations).map(|done| (done, slice(done))));
                    for (generation, slice) in steps {
                        for band in shape.bands(generation, 0..BANDS).filter(|band| slice.contains(band)) {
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
