//! Upper bounds on what each start lights beyond a core's base, so that only the few that could win are traced.
//!
//! Each arm outside the base is walked once, where tracing walks it again for every start that meets it.

use super::search::Core;
use super::tuning::{BOUNDED_BLOCKS, BOUNDED_STARTS};
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::{Board, Spot};
use crate::beam::counts::Count;
use crate::beam::graph::components::{Components, NO_NODE, NODES_PER_CHECK};
use crate::beam::graph::counting::Counting;
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::walk::{self, Beam, End};
use crate::memory::{Buffer, List};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::tiles::ones;
use crate::{Result, parallel};

/// Upper bounds on the tiles that a beam lights.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct Bound {
    outside_base: u64,
    /// Inside the base and outside. It is `u64::MAX` if the beam meets a splitter of the base.
    all: u64,
}

impl Bound {
    const SPLITTER: Self = Self { outside_base: 1, all: 1 };
    const BASE: Self = Self { outside_base: 0, all: u64::MAX };

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { outside_base: self.outside_base + other.outside_base, all: self.all.saturating_add(other.all) }
    }
}

/// An upper bound for each start whose count is unknown, or `None` if they would be [useless](is_useless).
pub(super) fn of_unknown_starts(counting: Counting, core: &Core) -> Result<Option<List<Count>>> {
    phase!("bounds");
    let Counting { board, starts, counts, progress, .. } = counting;
    let splitters = Splitters::new(board, Selection::Outside(&core.base), progress)?;
    let outside = Outside { board, base: &core.base, splitters, progress };
    let Some(of_splitters) = outside.splitter_bounds()? else { return Ok(None) };

    let mut bounds = List::with_capacity(counts.unknown_len())?;
    counts.unknown(0..starts.len()).try_for_each(|index| bounds.push(Count { index, energized: 0 }))?;
    parallel::for_each(board.threads, bounds.chunks_mut(BOUNDED_STARTS), |_, batch| {
        dispatch!(board.level, {
            for Count { index, energized } in batch {
                let (lead_in, next) = outside.arm(Beam::from_start(board, starts.get(*index)), |_| false);
                let bound = lead_in.plus(of_splitters.get(next as usize).copied().unwrap_or_default());
                *energized = bound.all.min(core.base_tiles + bound.outside_base);
            }
        });
        progress.check()
    })?;
    Ok(Some(bounds))
}

/// The splitters outside the base.
struct Outside<'a> {
    board: &'a Board<'a>,
    base: &'a SharedBitmap,
    splitters: Splitters,
    progress: ProgressRef<'a>,
}

impl Outside<'_> {
    /// For each splitter, its own tiles plus the bounds of its successors, or `None` if one is [useless](is_useless).
    fn splitter_bounds(&self) -> Result<Option<Buffer<Bound>>> {
        let Self { board, ref splitters, progress, .. } = *self;
        let (mut bounds, mut targets) = (Buffer::dense(splitters.len())?, Buffer::dense(splitters.len())?);
        let (mut later_bounds, mut later_targets) = (&mut *bounds, &mut *targets);
        let batches = parallel::batches(board.blocks.len(), BOUNDED_BLOCKS).filter_map(|blocks| {
            let count = (splitters.first(blocks.end) - splitters.first(blocks.start)) as usize;
            Some((blocks, later_bounds.split_off_mut(..count)?, later_targets.split_off_mut(..count)?))
        });
        parallel::for_each(board.threads, batches, |_, (blocks, bounds, targets)| {
            dispatch!(board.level, {
                let mut number = 0;
                for block in blocks {
                    for bit in ones(splitters.in_block(block)) {
                        (bounds[number], targets[number]) = self.both_arms(Spot::new(block, bit));
                        number += 1;
                    }
                }
            });
            progress.check()
        })?;

        let mut components = Components::default();
        components.search(
            0..bounds.len() as u32,
            |node| 2 * node..2 * node + 2,
            targets.as_flattened_mut(),
            progress,
        )?;
        for nodes in components.order.chunks(NODES_PER_CHECK) {
            for node in nodes.iter().map(|&node| node as usize) {
                let [first, second] = targets[node].map(|next| bounds.get(next as usize).copied().unwrap_or_default());
                bounds[node] = bounds[node].plus(first).plus(second);
                if is_useless(board, bounds[node].outside_base) {
                    return Ok(None);
                }
            }
            progress.check()?;
        }
        // Only a component's root has added up all of it.
        for node in 0..bounds.len() {
            bounds[node] = bounds[components.root(node as u32) as usize];
        }
        Ok(Some(bounds))
    }

    /// The tiles of a splitter and its arms, and the numbers of the splitters that those end at.
    #[inline(always)]
    fn both_arms(&self, splitter: Spot) -> (Bound, [u32; 2]) {
        let (mut bound, mut targets) = (Bound::SPLITTER, [NO_NODE; 2]);
        for (heading, target) in self.board.outputs(splitter).into_iter().zip(&mut targets) {
            let beam = Beam::leaving(splitter, heading);
            let (arm, next) = self.arm(beam, |other_end| beam < other_end);
            (bound, *target) = (bound.plus(arm), next);
        }
        (bound, targets)
    }

    /// The tiles from `beam` to the next splitter, and its number. They mean nothing once the work is cancelled.
    ///
    /// A path into a splitter's pointed end is also that splitter's arm, and must count only once. `keeps_shared` gets
    /// the beam that walks it from there, and says whether it counts here.
    #[inline(always)]
    fn arm(&self, beam: Beam, keeps_shared: impl Fn(Beam) -> bool) -> (Bound, u32) {
        let Self { board, base, progress, .. } = *self;
        let mut bound = Bound::default();
        let end = walk::follow_arm(
            board,
            beam,
            #[inline(always)]
            |leg| {
                leg.for_each_block(
                    board.stride,
                    #[inline(always)]
                    |block, tiles| {
                        bound.outside_base += u64::from((tiles & !base.word(block)).count_ones());
                        bound.all += u64::from(tiles.count_ones());
                    },
                );
                progress.check().is_ok()
            },
        );
        let End::Splitter { spot, heading, .. } = end else { return (bound, NO_NODE) };
        let Some(number) = self.splitters.number(spot) else { return (bound.plus(Bound::BASE), NO_NODE) };
        let is_left_out = board.is_pointed(spot, heading) & !keeps_shared(Beam::leaving(spot, heading.reversed()));
        (if is_left_out { Bound::default() } else { bound }, number)
    }
}

/// Adding up successors counts tiles twice wherever paths split and rejoin. A bound above two for each tile of the grid
/// rules out no start, and neither do those upstream of it.
#[inline(always)]
fn is_useless(board: &Board, bound: u64) -> bool {
    bound > 2 * board.cells()
}
