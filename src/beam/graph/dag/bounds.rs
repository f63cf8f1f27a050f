//! Sparing most starts from being painted, when only the best is wanted.
//!
//! A start's tracks are an upper bound on its tiles, and a close one where strokes are long. Reference counts add up
//! the tracks for a small part of what painting them costs.
//!
//! A bound that adds up each node's successors needs only one pass, but gained nothing measurable on any family of
//! grids.

use super::epochs::Workers;
use super::nodes::{Dag, Entry};
use super::references::Measure;
use super::tuning::FAVORITES;
use crate::Result;
use crate::beam::counts::{Count, CountState, Counts, Wanted};
use crate::beam::graph::counting::{Counting, highest};
use crate::memory::Buffer;
use crate::phase::phase;

/// Counts the starts with the most tracks, and returns those of the other `entries` that could still win. `lead_ins`
/// has the tracks of each one's lead-in.
pub(super) fn drop_losers(
    counting: Counting,
    dag: &Dag,
    entries: &[Entry],
    lead_ins: &[u64],
    workers: &mut Workers,
) -> Result<Buffer<Entry>> {
    let Counting { board, starts, wanted, counts, progress } = counting;
    let tracks = Counts::new(starts.len())?;
    Workers::new(counting, dag, Measure::Tracks).run(copy_of(entries)?, &tracks)?;
    let bound = |place: usize| {
        let index = entries[place].index();
        Count { index, energized: board.cells().min(lead_ins[place] + tracks.energized(index)) }
    };

    let favorites = {
        phase!("bounds");
        let mut places = highest(0..entries.len(), bound, FAVORITES);
        // Part 1 is wanted in any case, and should not cost a second order.
        if let Wanted::BothParts { part1: Some(index) } = wanted {
            places.extend(entries.binary_search_by_key(&index, |entry| entry.index()));
        }
        places.sort_unstable();
        places.dedup();
        Vec::from_iter(places.into_iter().map(|place| entries[place]))
    };
    workers.run(copy_of(&favorites)?, counts)?;

    phase!("bounds");
    let (leader, mut left, mut len) = (counts.best(), Buffer::dense(entries.len())?, 0);
    for place in (0..entries.len()).filter(|&place| counts.is_unknown(entries[place].index())) {
        let bound = bound(place);
        if wanted.includes(bound, leader) {
            left[len] = entries[place];
            len += 1;
        } else {
            counts.set(bound.index, CountState::Beaten(bound.energized));
        }
    }
    progress.advance((entries.len() - favorites.len() - len) as u64)?;
    left.resize(len).map(|()| left)
}

fn copy_of(entries: &[Entry]) -> Result<Buffer<Entry>> {
    let mut copy = Buffer::dense(entries.len())?;
    copy.copy_from_slice(entries);
    Ok(copy)
}
