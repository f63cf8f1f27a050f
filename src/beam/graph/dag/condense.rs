//! From the board to a graph with no cycle.
//!
//! Batches of blocks are worked on in parallel: each walks the arms of its splitters, and makes one node of every
//! strong component that lies within it. One serial search then takes out the cycles that span batches.

use std::sync::Mutex;

use super::batch::BatchBuilder;
use super::nodes::{Dag, Entry, Nodes};
use super::strokes;
use super::tuning::{
    BATCH_BLOCKS, BATCH_BLOCKS_FOR_LONG_ARMS, BATCH_EDGES, BATCH_ENTRIES, BATCH_STARTS, BYTES_PER_SPLITTER,
    SPLITTERS_PER_SEED,
};
use crate::Result;
use crate::beam::board::{Board, Spot};
use crate::beam::counts::Wanted;
use crate::beam::flood;
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::graph::counting::Counting;
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::start::Start;
use crate::beam::walk::{self, Beam, End};
use crate::memory::{self, Buffer};
use crate::parallel::{self, lock};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;

pub(super) struct Condensed {
    pub dag: Dag,
    /// The starts whose counts are unknown, in their order.
    pub entries: Buffer<Entry>,
    /// The tracks of each one's lead-in, or `None` if bounds would not pay.
    pub lead_ins: Option<Buffer<u64>>,
}

/// The graph of all that the unknown starts light.
pub(super) fn condense(counting: Counting) -> Result<Condensed> {
    let Counting { board, starts, counts, progress, .. } = counting;
    strokes::check_size(board)?;
    let unknown = counts.unknown_len();
    let splitters = {
        phase!("reach");
        // A flood finds the splitters that matter. It would cost more than it could save where they are few, or where
        // the grid is so thin that the starts reach nearly all.
        if board.has_few_splitters() || board.splitters < (SPLITTERS_PER_SEED * unknown) as u64 {
            Splitters::new(board, Selection::All, progress)?
        } else {
            // The seeds wait in the flood's inboxes, which are plain vectors and cannot report a lack of memory.
            memory::ensure((unknown * size_of::<Beam>()) as u64, &"the graph of this grid", memory::MORE_MEMORY)?;
            let seeds = counts.unknown(0..starts.len()).map(|index| starts.get(index));
            Splitters::new(board, Selection::Within(&flood::flood(board, seeds, progress)?), progress)?
        }
    };
    let (mut nodes, (mut entries, lead_ins)) = {
        phase!("arms");
        let (nodes, node_of) = nodes(board, &splitters, progress)?;
        let node_of = |splitter| splitters.number(splitter).map_or(NO_NODE, |number| node_of[number as usize]);
        let is_bounded = counting.wanted != Wanted::All && nodes.has_long_strokes();
        (nodes, entries(counting, unknown, is_bounded, node_of)?)
    };
    drop(splitters);

    phase!("components");
    let (mut components, mut targets) = (Components::default(), std::mem::take(&mut nodes.targets));
    components.search(0..nodes.len() as u32, |node| nodes.edges(node), &mut targets, progress)?;
    nodes.targets = targets;
    parallel::for_each(board.threads, entries.chunks_mut(BATCH_ENTRIES), |_, entries| {
        for entry in entries.iter_mut().filter(|entry| (entry.node() as usize) < nodes.len()) {
            *entry = Entry::new(entry.index(), components.root(entry.node()), entry.has_lead_in());
        }
        progress.check()
    })?;
    Ok(Condensed { dag: Dag { nodes, order: components.order }, entries, lead_ins })
}

/// The nodes, and that of each splitter.
fn nodes(board: &Board, splitters: &Splitters, progress: ProgressRef) -> Result<(Nodes, Buffer<u32>)> {
    memory::ensure(splitters.len() as u64 * BYTES_PER_SPLITTER, &"the graph of this grid", memory::MORE_MEMORY)?;
    let all = Mutex::new(Nodes::with_room(splitters.len())?);

    // Until every batch has been added, an edge names a splitter and not its node.
    let mut node_of: Buffer<u32> = Buffer::dense(splitters.len())?;
    let mut rest = &mut *node_of;
    let size = if board.has_few_splitters() { BATCH_BLOCKS_FOR_LONG_ARMS } else { BATCH_BLOCKS };
    let batches = parallel::batches(board.blocks.len(), size).filter_map(|blocks| {
        let count = splitters.first(blocks.end) - splitters.first(blocks.start);
        Some((blocks, rest.split_off_mut(..count as usize)?)).filter(|_| count > 0)
    });
    parallel::for_each_with(board.workers, batches, BatchBuilder::new, |batch, _, (blocks, node_of)| {
        let numbers = splitters.first(blocks.start)..splitters.first(blocks.end);
        batch.walk_arms(board, splitters, blocks, progress)?;
        batch.merge_components(numbers, node_of, progress)?;
        let first = lock(&all).append(&batch.nodes)?;
        node_of.iter_mut().for_each(|node| *node += first);
        progress.check()
    })?;

    let mut nodes = std::mem::take(&mut *lock(&all));
    parallel::for_each(board.threads, nodes.targets.chunks_mut(BATCH_EDGES), |_, targets| {
        targets.iter_mut().for_each(|target| *target = node_of[*target as usize]);
        progress.check()
    })?;
    Ok((nodes, node_of))
}

/// Walks each start whose count is unknown to its first splitter. Returns their entries, and the tracks of their
/// lead-ins if the counts are to be bounded.
fn entries(
    counting: Counting,
    unknown: usize,
    is_bounded: bool,
    node_of: impl Fn(Spot) -> u32 + Sync,
) -> Result<(Buffer<Entry>, Option<Buffer<u64>>)> {
    let Counting { board, starts, counts, progress, .. } = counting;
    memory::index(starts.len())?;
    // Sorting the entries takes a second list, and a number for each.
    let need = unknown * (2 * size_of::<Entry>() + size_of::<u32>());
    memory::ensure(need as u64, &"the graph of this grid", memory::MORE_MEMORY)?;
    let (mut entries, mut lead_ins) = (Buffer::dense(unknown)?, Buffer::dense(if is_bounded { unknown } else { 0 })?);
    let (mut later_entries, mut later_lead_ins) = (&mut *entries, &mut *lead_ins);
    let batches = parallel::batches(starts.len(), BATCH_STARTS).map(|indices| {
        let count = counts.unknown(indices.clone()).count();
        let entries = later_entries.split_off_mut(..count).unwrap_or_default();
        (indices, entries, later_lead_ins.split_off_mut(..count).unwrap_or_default())
    });
    parallel::for_each(board.threads, batches, |_, (indices, entries, lead_ins)| {
        dispatch!(board.level, {
            for (place, index) in counts.unknown(indices).enumerate() {
                let (tracks, splitter) = first_splitter(board, starts.get(index), progress);
                entries[place] = Entry::new(index, splitter.map_or(NO_NODE, &node_of), tracks > 0);
                if let Some(lead_in) = lead_ins.get_mut(place) {
                    *lead_in = tracks;
                }
            }
        });
        progress.check()
    })?;
    Ok((entries, is_bounded.then_some(lead_ins)))
}

/// The tracks that lead from a start to its first splitter, and that splitter. They mean nothing once cancelled.
#[inline(always)]
fn first_splitter(board: &Board, start: Start, progress: ProgressRef) -> (u64, Option<Spot>) {
    let mut tracks = 0;
    let end = walk::follow_arm(
        board,
        Beam::from_start(board, start),
        #[inline(always)]
        |leg| {
            tracks += leg.len();
            progress.check().is_ok()
        },
    );
    match end {
        // A pointed end leads into one of the splitter's own arms, which has these tracks.
        End::Splitter { spot, heading, .. } if board.is_pointed(spot, heading) => (0, Some(spot)),
        End::Splitter { spot, .. } => (tracks, Some(spot)),
        _ => (tracks, None),
    }
}
