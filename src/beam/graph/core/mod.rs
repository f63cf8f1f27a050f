//! Counting starts from the bases of cores, one core in each *round*.
//!
//! Every start that reaches a core lights all of its base. So a round takes a core from a [`search`], floods its base,
//! traces each start only as far as the base ([`remainders`]), and proves that it reaches the core ([`settle`]).
//!
//! - Walls, rooms or a checkerboard make several cores. The others are the first one's [`rivals`].
//! - Where splitters are few, remainders are long, and [`bounds`] spare most starts from being traced.

mod bounds;
mod budget;
pub(crate) mod prover;
pub(crate) mod remainders;
mod rivals;
pub(crate) mod search;
pub(crate) mod settle;
pub(super) mod tuning;

use super::counting::Counting;
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::{Board, Spot};
use crate::beam::counts::Wanted;
use crate::beam::flood::{self, Footprint};
use crate::phase::phase;
use remainders::{OtherCores, Remainders};
use rivals::Rivals;
use search::Core;
use tuning::{
    AREA_PER_TILE, BASE_TILES_PER_START, CELLS_PER_BASE_TILE, CELLS_PER_START, FEW_STARTS, MOST_FLOODS, MOST_OVERRUNS,
    MOST_SEARCHES, SPLITTERS_PER_START,
};

/// Settles the starts that come cheaply, and returns how many are left.
pub(super) fn count(counting: Counting) -> Result<usize> {
    let Counting { board, starts, counts, progress, .. } = counting;
    let first = {
        phase!("core");
        search::from_edges(board, starts, progress)?
    };
    let Some(members) = first else {
        remainders::trace_all(counting, None, OtherCores::default())?;
        return Ok(counts.unknown_len());
    };
    let mut core = {
        phase!("flood");
        Core { members, base: SharedBitmap::new(board, progress)?, base_tiles: 0 }
    };
    // With few splitters, the graph costs no more than a few floods, so one round is enough.
    let takes_several = !board.has_few_splitters() && board.cells() >= CELLS_PER_START * starts.len() as u64;
    let mut unknown = starts.len();
    for searches_left in (0..if takes_several { MOST_SEARCHES } else { 1 }).rev() {
        let mut footprint = flood_base(counting, &mut core)?;
        let pays_for_round = takes_several && core.base_tiles > BASE_TILES_PER_START * starts.len() as u64;
        let is_large = pays_for_round || fills_grid(board, &core);
        let mut next = if !is_large && searches_left > 0 { search_unknown(counting, Some(&core.base))? } else { None };
        if next.is_none() {
            let rivals = if pays_for_round { rivals::find(counting, &core, &footprint)? } else { None };
            let has_paid = match rivals {
                Some(rivals) => count_by_several(counting, &mut core, &mut footprint, rivals)?,
                None => count_by_only_core(counting, &core, is_large).map(|()| is_large)?,
            };
            let before = std::mem::replace(&mut unknown, counts.unknown_len());
            // A core downstream of another lies inside its base, and is found only among the starts that are left.
            if has_paid && searches_left > 0 && unknown.min(before - unknown) > FEW_STARTS {
                next = search_unknown(counting, None)?;
            }
        }
        let Some(members) = next else { break };
        clear_base(board, &core, &footprint)?;
        core.members = members;
    }
    Ok(unknown)
}

/// Searches a sample of the unknown starts for a core outside `base`.
fn search_unknown(counting: Counting, base: Option<&SharedBitmap>) -> Result<Option<Vec<Spot>>> {
    let mut samples = rivals::sample_unknown(counting)?.into_iter();
    phase!("core");
    search::from_samples(counting.board, &mut samples, base, counting.progress)
}

/// Runs a round for `core`, which has been flooded, and one for each rival, which replaces it in `core`. Returns false
/// if it stopped because the rounds cost too much.
fn count_by_several(counting: Counting, core: &mut Core, footprint: &mut Footprint, rivals: Rivals) -> Result<bool> {
    let (board, mut waiting) = (counting.board, rivals.members.into_iter());
    let (mut flooded, mut all_overruns) = (0, 0);
    loop {
        let others = OtherCores { lit: Some(&rivals.lit), footprint: (waiting.len() > 0).then_some(&*footprint) };
        let Remainders { candidates, overruns } = remainders::trace_all(counting, Some(core), others)?;
        all_overruns += overruns + settle::candidates(counting, core, candidates)?;
        flooded += core.base_tiles + footprint.area() / AREA_PER_TILE;
        let pays = flooded < MOST_FLOODS * board.cells() && all_overruns < MOST_OVERRUNS;
        let Some(members) = waiting.next().filter(|_| pays) else { return Ok(pays) };
        clear_base(board, core, footprint)?;
        core.members = members;
        *footprint = flood_base(counting, core)?;
    }
}

fn clear_base(board: &Board, core: &Core, footprint: &Footprint) -> Result<()> {
    phase!("flood");
    footprint.clear(board, &core.base)
}

/// Floods from the core's members into its base, which must be empty.
fn flood_base(Counting { board, progress, .. }: Counting, core: &mut Core) -> Result<Footprint> {
    phase!("flood");
    let footprint = flood::flood_into(board, &core.base, board.flat_side(core.members[0]), progress)?;
    core.base_tiles = footprint.count(board, &core.base)?;
    Ok(footprint)
}

/// Whether a base takes a good part of the work off the graph.
fn fills_grid(board: &Board, core: &Core) -> bool {
    core.base_tiles > board.cells() / CELLS_PER_BASE_TILE
}

/// The round of a core that has no rival.
fn count_by_only_core(counting: Counting, core: &Core, has_large_base: bool) -> Result<()> {
    let Counting { board, starts, wanted, counts, .. } = counting;
    let by_bounds = || match bounds::of_unknown_starts(counting, core)? {
        Some(bounds) => settle::bounded(counting, core, &bounds).map(|()| true),
        None => Ok(false),
    };
    let may_bound = fills_grid(board, core) && wanted != Wanted::All;
    // Tracing walks an arm again for every start that meets it. Bounding walks each once, even if no start meets it.
    let bounds_first = may_bound && board.splitters <= SPLITTERS_PER_START * starts.len() as u64;
    if bounds_first && by_bounds()? {
        return Ok(());
    }
    let candidates = remainders::trace_all(counting, Some(core), OtherCores::default())?.candidates;
    // If the graph is needed anyway, adding a small base to it costs less than the proofs.
    if has_large_base || counts.unknown_len() - candidates.len() <= FEW_STARTS {
        settle::candidates(counting, core, candidates)?;
    }
    if may_bound && !bounds_first && board.has_few_splitters() && counts.unknown_len() > FEW_STARTS {
        by_bounds()?;
    }
    Ok(())
}
