//! Finding the other cores of a grid, before any start is traced.
//!
//! A start that leads to another core would be traced until it ran out of steps. So all the cores that a sample of the
//! starts meets are first flooded into one set, and tracing gives up on a start that enters it.

use super::search::{self, Core};
use super::tuning::{FEW_STEPS, MOST_MISSES, MOST_RIVALS, MOST_SAMPLES, SAMPLES, STARTS_PER_SAMPLE};
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::Spot;
use crate::beam::flood::{self, Footprint};
use crate::beam::graph::counting::Counting;
use crate::beam::start::{Start, spread_over};
use crate::beam::walk::tracer::{Bases, Tracer};
use crate::memory::List;
use crate::phase::phase;
use crate::simd::dispatch;

pub(super) struct Rivals {
    /// Some splitters of each.
    pub members: Vec<Vec<Spot>>,
    /// All that they and the first core light.
    pub lit: SharedBitmap,
}

/// The cores that light much outside the base of `first`, unless there are none.
pub(super) fn find(counting: Counting, first: &Core, footprint: &Footprint) -> Result<Option<Rivals>> {
    let Counting { board, progress, .. } = counting;
    let (mut samples, mut rivals) = (sample_unknown(counting)?.into_iter(), None::<Rivals>);
    while let Some(members) =
        next_rival(counting, &mut samples, rivals.as_ref().map_or(&first.base, |rivals| &rivals.lit))?
    {
        phase!("flood");
        let rivals = match &mut rivals {
            Some(rivals) => rivals,
            None => {
                let lit = SharedBitmap::new(board, progress)?;
                footprint.copy(board, &first.base, &lit)?;
                rivals.insert(Rivals { members: Vec::new(), lit })
            }
        };
        flood::flood_into(board, &rivals.lit, board.flat_side(members[0]), progress)?;
        rivals.members.push(members);
        if rivals.members.len() == MOST_RIVALS {
            break;
        }
    }
    Ok(rivals)
}

/// Starts from all round the grid whose counts are unknown.
pub(super) fn sample_unknown(Counting { starts, counts, .. }: Counting) -> Result<Vec<Start>> {
    phase!("core");
    let count = (starts.len() / STARTS_PER_SAMPLE).clamp(SAMPLES, MOST_SAMPLES);
    if counts.unknown_len() == starts.len() {
        return Ok(starts.samples(count).collect());
    }
    let mut unknown = List::default();
    counts.unknown(0..starts.len()).try_for_each(|index| unknown.push(index))?;
    Ok(spread_over(unknown.len(), count).map(|place| starts.get(unknown[place])).collect())
}

/// A core outside `lit`. A component that adds little to `lit` is cheaper to trace as a remainder, and is passed over.
fn next_rival(
    counting: Counting,
    samples: &mut impl Iterator<Item = Start>,
    lit: &SharedBitmap,
) -> Result<Option<Vec<Spot>>> {
    phase!("core");
    let Counting { board, starts, progress, .. } = counting;
    for _ in 0..MOST_MISSES {
        let Some(members) = search::from_samples(board, samples, Some(lit), progress)? else { break };
        let (mut tracer, bases) = (Tracer::new(board)?, Bases { own: Some(lit), rivals: None });
        let (beam, mut steps) = (board.flat_side(members[0]), FEW_STEPS.max(starts.len() as u64));
        if dispatch!(board.level, tracer.edge_start(board, beam, bases, &mut steps, progress))?.is_none() {
            return Ok(Some(members));
        }
    }
    Ok(None)
}
