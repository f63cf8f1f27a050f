//! Finding a core.
//!
//! The search need not succeed. Any strong component will do for a core, and a poor one only costs time.

use foldhash::{HashMap, HashMapExt};

use super::tuning::{FEW_STEPS, LOOKUP_STEPS, MANY_STEPS, PATIENCE, SAMPLES, SEARCH_SHARE, least_core_size};
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::{Board, Spot};
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::start::{EdgeStarts, Start};
use crate::beam::walk::{self, Beam, End};
use crate::progress::ProgressRef;
use crate::simd::dispatch;

/// A large strong component of the splitters, and its base: all that it lights.
pub(crate) struct Core {
    /// Some of its splitters.
    pub members: Vec<Spot>,
    pub base: SharedBitmap,
    pub base_tiles: u64,
}

/// Some splitters of one large strong component, if a sample of `starts` meets one.
pub(crate) fn from_edges(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Option<Vec<Spot>>> {
    from_samples(board, &mut starts.samples(SAMPLES), None, progress)
}

/// Some splitters of one large strong component outside `base`, if one of `samples` meets one. It takes
/// no more of them than it needs.
pub(super) fn from_samples(
    board: &Board,
    samples: &mut dyn Iterator<Item = Start>,
    base: Option<&SharedBitmap>,
    progress: ProgressRef,
) -> Result<Option<Vec<Spot>>> {
    dispatch!(board.level, search_samples(board, samples, base, progress))
}

/// Searches depth first from each sample, and looks for a large component each time the splitters found have doubled.
#[inline(always)]
fn search_samples(
    board: &Board,
    samples: &mut dyn Iterator<Item = Start>,
    base: Option<&SharedBitmap>,
    progress: ProgressRef,
) -> Result<Option<Vec<Spot>>> {
    let large = least_core_size(board);
    let mut budget = (board.steps_for_all_wires() / SEARCH_SHARE + board.splitters).clamp(FEW_STEPS, MANY_STEPS);
    let mut splitters_left = 2 * PATIENCE * large;
    let mut numbers = HashMap::with_capacity(8 * large);
    let (mut spots, mut targets) = (Vec::with_capacity(8 * large), Vec::with_capacity(8 * large));
    // Each beam that is yet to be followed, with its place in `targets`.
    let mut unfollowed: Vec<(Beam, Option<usize>)> = Vec::with_capacity(4 * large);
    let (mut components, mut random) = (Components::default(), fastrand::Rng::with_seed(0));

    for start in samples {
        numbers.clear();
        spots.clear();
        targets.clear();
        unfollowed.clear();
        unfollowed.push((Beam::from_start(board, start), None));
        let mut next_look = 2 * large;
        while let Some((beam, edge)) = unfollowed.pop()
            && budget > 0
            && spots.len() < (PATIENCE * large).min(splitters_left)
        {
            let Some(spot) = next_splitter(board, beam, &mut budget) else { continue };
            if base.is_some_and(|base| base.contains(spot)) {
                continue;
            }
            let node = *numbers.entry(spot).or_insert(spots.len());
            if let Some(edge) = edge {
                targets[edge] = node as u32;
            }
            if node < spots.len() {
                continue;
            }
            spots.push(spot);
            targets.extend([NO_NODE; 2]);
            // Always taking the same arm first would drift across the grid, and close no loop.
            let first = usize::from(random.bool());
            let beams = board.outputs(spot).map(|heading| Beam::leaving(spot, heading));
            unfollowed.extend([1 - first, first].map(|arm| (beams[arm], Some(2 * node + arm))));

            if spots.len() == next_look {
                next_look *= 2;
                components.search(
                    0..spots.len() as u32,
                    |node| 2 * node..2 * node + 2,
                    &mut targets.clone(),
                    progress,
                )?;
                // A component with no arm left to follow may be a dead end downstream of a larger core.
                let is_open = |members: &[u32]| {
                    let root = components.root(members[0]);
                    unfollowed
                        .iter()
                        .any(|&(_, edge)| edge.is_some_and(|edge| components.root(edge as u32 / 2) == root))
                };
                if let Some(members) = components.iter().find(|members| members.len() >= large && is_open(members)) {
                    return Ok(Some(members.iter().map(|&node| spots[node as usize]).collect()));
                }
            }
        }
        splitters_left = splitters_left.saturating_sub(spots.len());
    }
    Ok(None)
}

/// The splitter that `beam` meets next, unless it leaves the grid or uses up `budget` first.
#[inline(always)]
pub(super) fn next_splitter(board: &Board, beam: Beam, budget: &mut u64) -> Option<Spot> {
    *budget = budget.saturating_sub(LOOKUP_STEPS);
    let end = walk::follow_arm(
        board,
        beam,
        #[inline(always)]
        |leg| {
            *budget = budget.saturating_sub(leg.steps());
            *budget > 0
        },
    );
    if let End::Splitter { spot, .. } = end { Some(spot) } else { None }
}
