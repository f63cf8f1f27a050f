//! From the board to a graph with no cycle.
//!
//! Batches of blocks are worked on in parallel: each walks the arms of its splitters, and makes one node of every strong
//! component that lies within it. One serial search then takes out the cycles that span batches.

use std::ops::Range;
use std::sync::Mutex;

use super::components::{Components, NO_NODE};
use super::dag::{Dag, Job, Nodes};
use super::strokes::{self, Stroke};
use crate::Result;
use crate::beam::board::{Board, Spot};
use crate::beam::counts::{Counts, Knowledge};
use crate::beam::lit::Lit;
use crate::beam::splitters::{Selection, Splitters};
use crate::beam::start::EdgeStarts;
use crate::beam::walk::{self, Beam, End};
use crate::beam::{Start, flood};
use crate::memory::{self, Buffer};
use crate::parallel::{self, lock};
use crate::phase::phase;
use crate::progress::Watch;
use crate::simd::with_bit_instructions;
use crate::tiles::ones;

/// The blocks in a batch. More of them hold more whole components, and fewer fit the cache.
const BATCH_BLOCKS: usize = 2048;
/// The starts to walk, and the edges or jobs to renumber, in a batch.
const BATCH_STARTS: usize = 512;
const BATCH_EDGES: usize = 1 << 16;
/// To seed a flood with a start costs about a tenth of walking the arms of so many splitters.
const SPLITTERS_PER_SEED: usize = 8;
/// The entries of the table by which a node's patches of one word find each other.
const MERGE_SLOTS: usize = 4096;
/// About what the graph takes for each splitter, with all that is needed to search and count it.
const BYTES_PER_SPLITTER: u64 = 36;

/// The graph of all that the starts light whose `counts` are unknown, and a job for each of those. With a `base`, the
/// graph ends where that begins.
///
/// It leaves the lanes of each start's lead-in in `counts`, as if that were a bound.
pub(super) fn condense(
    board: &Board,
    starts: EdgeStarts,
    base: Option<&Lit>,
    counts: &Counts,
    watch: Watch,
) -> Result<(Dag, Buffer<Job>)> {
    strokes::check_size(board)?;
    let unknown = counts.unknown(0..starts.len()).count();
    let splitters = {
        phase!("reach");
        // A flood finds the splitters that matter. It would cost more than it could save where they are few, or where
        // the grid is so thin that the starts reach nearly all.
        if board.has_few_splitters() || board.splitters < (SPLITTERS_PER_SEED * unknown) as u64 || base.is_some() {
            Splitters::new(board, base.map_or(Selection::All, Selection::Outside), watch)?
        } else {
            let seeds = counts.unknown(0..starts.len()).map(|index| starts.get(index));
            Splitters::new(board, Selection::Within(&flood::flood(board, seeds, watch)?), watch)?
        }
    };
    let (mut nodes, mut jobs) = {
        phase!("arms");
        let (nodes, node_of) = nodes(board, &splitters, watch)?;
        (
            nodes,
            jobs(
                board,
                starts,
                counts,
                unknown,
                |splitter| splitters.number(splitter).map_or(NO_NODE, |number| node_of[number as usize]),
                watch,
            )?,
        )
    };
    drop(splitters);

    phase!("components");
    let (mut components, mut targets) = (Components::default(), std::mem::take(&mut nodes.targets));
    components.search(0..nodes.len() as u32, |node| nodes.edges(node), &mut targets, watch)?;
    nodes.targets = targets;
    parallel::for_each(board.threads, jobs.chunks_mut(BATCH_EDGES), |_, jobs| {
        jobs.iter_mut().filter(|job| job.node != NO_NODE).for_each(|job| job.node = components.root(job.node));
        watch.check()
    })?;
    Ok((Dag { nodes, order: components.order }, jobs))
}

/// The nodes, and that of each splitter.
fn nodes(board: &Board, splitters: &Splitters, watch: Watch) -> Result<(Nodes, Buffer<u32>)> {
    memory::ensure(splitters.len() as u64 * BYTES_PER_SPLITTER, &"the graph of this grid", memory::MORE_MEMORY)?;
    let all = Mutex::new(Nodes::with_room(splitters.len())?);

    // Until every batch has been added, an edge names a splitter and not its node.
    let mut node_of: Buffer<u32> = Buffer::dense(splitters.len())?;
    let mut rest = &mut *node_of;
    let batches = parallel::batches(board.blocks.len(), BATCH_BLOCKS).map(|blocks| {
        let count = splitters.first(blocks.end) - splitters.first(blocks.start);
        (blocks, rest.split_off_mut(..count as usize).unwrap_or_default())
    });
    parallel::for_each_with(board.threads, batches, Batch::new, |batch, _, (blocks, node_of)| {
        let numbers = splitters.first(blocks.start)..splitters.first(blocks.end);
        with_bit_instructions!(board.level, batch.walk_arms(board, splitters, blocks))?;
        batch.merge_components(numbers, node_of, watch)?;
        let first = lock(&all).append(&batch.nodes)?;
        node_of.iter_mut().for_each(|node| *node += first);
        watch.check()
    })?;

    let mut nodes = std::mem::replace(&mut *lock(&all), Nodes::new());
    parallel::for_each(board.threads, nodes.targets.chunks_mut(BATCH_EDGES), |_, targets| {
        targets.iter_mut().for_each(|target| *target = node_of[*target as usize]);
        watch.check()
    })?;
    Ok((nodes, node_of))
}

/// Walks each start whose count is unknown to its first splitter.
fn jobs(
    board: &Board,
    starts: EdgeStarts,
    counts: &Counts,
    unknown: usize,
    node_of: impl Fn(Spot) -> u32 + Sync,
    watch: Watch,
) -> Result<Buffer<Job>> {
    memory::index(starts.len())?;
    let mut jobs: Buffer<Job> = Buffer::dense(unknown)?;
    let mut rest = &mut *jobs;
    let batches = parallel::batches(starts.len(), BATCH_STARTS).map(|indices| {
        let count = counts.unknown(indices.clone()).count();
        (indices, rest.split_off_mut(..count).unwrap_or_default())
    });
    parallel::for_each(board.threads, batches, |_, (indices, jobs)| {
        with_bit_instructions!(board.level, {
            for (job, index) in jobs.iter_mut().zip(counts.unknown(indices)) {
                let (lanes, splitter) = first_splitter(board, starts.get(index));
                counts.set(index, Knowledge::AtMost(lanes));
                *job = Job { index: index as u32, node: splitter.map_or(NO_NODE, &node_of) };
            }
        });
        watch.check()
    })?;
    Ok(jobs)
}

/// The lanes that lead from a start to its first splitter, and that splitter.
#[inline(always)]
fn first_splitter(board: &Board, start: Start) -> (u64, Option<Spot>) {
    let mut lanes = 0;
    let end = walk::follow_arm(
        board,
        Beam::from_start(board, start),
        #[inline(always)]
        |step| {
            lanes += step.blocks as u64 * u64::from(step.tiles().count_ones());
            true
        },
    );
    match end {
        // A pointed end leads into one of the splitter's own arms, which has these lanes.
        End::Splitter { spot, heading, .. } if board.is_pointed(spot, heading) => (0, Some(spot)),
        End::Splitter { spot, .. } => (lanes - 1, Some(spot)),
        _ => (lanes, None),
    }
}

/// What a worker reuses from one batch of blocks to the next.
struct Batch {
    /// For each of the batch's splitters, the two that its arms end at.
    targets: Vec<u32>,
    /// Where each splitter's `strokes` begin, and the end.
    offsets: Vec<usize>,
    strokes: Vec<Stroke>,
    components: Components,
    /// By the low bits of a word's number, the last stroke in `nodes` that may be a patch of it.
    last_patch: Vec<u32>,
    /// For each node, the last one that has got an edge to it.
    last_source: Vec<u32>,
    nodes: Nodes,
}

impl Batch {
    fn new() -> Result<Self> {
        Ok(Self {
            targets: Vec::new(),
            offsets: Vec::new(),
            strokes: Vec::new(),
            components: Components::default(),
            last_patch: vec![0; MERGE_SLOTS],
            last_source: Vec::new(),
            nodes: Nodes::new(),
        })
    }

    #[inline(always)]
    fn walk_arms(&mut self, board: &Board, splitters: &Splitters, blocks: Range<usize>) -> Result<()> {
        let count = (splitters.first(blocks.end) - splitters.first(blocks.start)) as usize;
        self.targets.clear();
        self.offsets.clear();
        self.strokes.clear();
        memory::reserve(&mut self.targets, 2 * count)?;
        memory::reserve(&mut self.offsets, count + 1)?;
        self.offsets.push(0);
        for block in blocks {
            for bit in ones(splitters.in_block(block)) {
                let splitter = Spot::new(block, bit);
                let mut own_tile = splitter.mask();
                for heading in board.outputs(splitter) {
                    let beam = Beam::leaving(splitter, heading);
                    let is_first = |other, its_heading| (splitter, heading as u8) < (other, its_heading as u8);
                    self.targets.push(match strokes::record_arm(board, beam, own_tile, &mut self.strokes, is_first)? {
                        End::Splitter { spot, .. } => splitters.number(spot).unwrap_or(NO_NODE),
                        _ => NO_NODE,
                    });
                    own_tile = 0;
                }
                self.offsets.push(self.strokes.len());
            }
        }
        Ok(())
    }

    /// Makes a node of each strong component of the splitters with these `numbers`, and notes it for each of them.
    fn merge_components(&mut self, numbers: Range<u32>, node_of: &mut [u32], watch: Watch) -> Result<()> {
        let Self { targets, offsets, strokes, components, last_patch, last_source, nodes } = self;
        components.search(numbers.clone(), |splitter| 2 * splitter..2 * splitter + 2, targets, watch)?;
        nodes.clear();
        last_source.clear();
        memory::reserve(&mut nodes.targets, targets.len())?;
        memory::reserve(&mut nodes.strokes, strokes.len())?;
        memory::reserve(last_source, numbers.len())?;

        for (node, members) in (0..).zip(components.iter()) {
            let first_stroke = nodes.strokes.len();
            last_source.push(node);
            members.iter().for_each(|&member| node_of[member as usize] = node);
            for member in members.iter().map(|&member| member as usize) {
                for &target in &targets[2 * member..2 * member + 2] {
                    let is_new = match node_of.get(target.wrapping_sub(numbers.start) as usize) {
                        Some(&next) => std::mem::replace(&mut last_source[next as usize], node) != node,
                        None => target != NO_NODE,
                    };
                    if is_new {
                        nodes.targets.push(target);
                    }
                }
                for &stroke in &strokes[offsets[member]..offsets[member + 1]] {
                    let slot = &mut last_patch[stroke.place() as usize % MERGE_SLOTS];
                    let earlier = nodes.strokes[first_stroke..].get_mut((*slot as usize).wrapping_sub(first_stroke));
                    if !earlier.is_some_and(|earlier| earlier.merge(stroke)) {
                        *slot = nodes.strokes.len() as u32;
                        nodes.strokes.push(stroke);
                    }
                }
            }
            nodes.close_node()?;
        }
        Ok(())
    }
}
