//! Finding a core, and proving that a start reaches it.
//!
//! Nothing here has to succeed. Any strong component will do for a core, and a start that is not proven either way is
//! counted by other means.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::components::{Components, NO_NODE};
use crate::Result;
use crate::beam::board::{Board, Spot};
use crate::beam::lit::Lit;
use crate::beam::start::EdgeStarts;
use crate::beam::walk::{self, Beam, End};
use crate::beam::{Start, flood};
use crate::phase::phase;
use crate::progress::Watch;
use crate::simd::with_bit_instructions;

/// The starts that are searched from. Over half of a random grid's reach its core.
const SAMPLES: usize = 32;
/// A search from one start gives up at so many times the splitters that make a core, and all do at twice that.
const PATIENCE: usize = 32;
/// The share of the steps for all wires that all the searches may take.
const STEP_SHARE: u64 = 32;
/// The steps that they may take in any case.
const FEW_STEPS: u64 = 1 << 13;
/// What it costs to look a splitter up, in steps.
const LOOKUP_STEPS: u64 = 4;
/// The most splitters that a [`Prover`] remembers, which bounds its memory to some tens of megabytes.
const MOST_REMEMBERED: usize = 1 << 20;

/// A large strong component of the splitters, and the base: all that it lights.
pub(in crate::beam) struct Core {
    /// Some of its splitters.
    pub members: Vec<Spot>,
    pub base: Lit,
    pub base_tiles: u64,
}

pub(super) fn find(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Option<Core>> {
    let members = {
        phase!("core");
        search(board, starts, watch)?
    };
    let Some(members) = members else { return Ok(None) };
    phase!("flood");
    let base = flood::flood(board, [flat_side(board, members[0])].into_iter(), watch)?;
    Ok(Some(Core { members, base_tiles: base.count(board)?, base }))
}

/// Some splitters of one large strong component, if a sample of `starts` meets one.
pub(in crate::beam) fn search(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Option<Vec<Spot>>> {
    with_bit_instructions!(board.level, search_samples(board, starts, watch))
}

/// A beam that splits at `splitter`.
pub(in crate::beam) fn flat_side(board: &Board, splitter: Spot) -> Start {
    let (row, col) = splitter.row_and_col(board.stride);
    Start { row, col, heading: board.outputs(splitter)[0].turns()[0] }
}

/// The splitter that `beam` meets next, unless it leaves the grid or uses up `budget` first.
#[inline(always)]
fn next_splitter(board: &Board, beam: Beam, budget: &mut u64) -> Option<Spot> {
    *budget = budget.saturating_sub(LOOKUP_STEPS);
    let end = walk::follow_arm(
        board,
        beam,
        #[inline(always)]
        |step| {
            *budget = budget.saturating_sub(step.blocks as u64);
            *budget > 0
        },
    );
    if let End::Splitter { spot, .. } = end { Some(spot) } else { None }
}

/// Searches depth first from each sample, and looks for a large component whenever the search has doubled.
#[inline(always)]
fn search_samples(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Option<Vec<Spot>>> {
    // Chance components are rarer the larger they are. A larger grid has more of them, and loses more by a wrong choice.
    let large = (board.blocks.len().ilog2() as usize).pow(2).div_ceil(4).max(8);
    let mut budget = FEW_STEPS.max(board.steps_for_all_wires() / STEP_SHARE);
    let mut splitters_left = 2 * PATIENCE * large;
    let mut numbers = HashMap::with_capacity(8 * large);
    let (mut spots, mut targets) = (Vec::with_capacity(8 * large), Vec::with_capacity(8 * large));
    // Each beam that is yet to be followed, with its place in `targets`.
    let mut unfollowed: Vec<(Beam, Option<usize>)> = Vec::with_capacity(4 * large);
    let (mut components, mut random) = (Components::default(), fastrand::Rng::with_seed(0));

    for start in starts.samples(SAMPLES) {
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
                components.search(0..spots.len() as u32, |node| 2 * node..2 * node + 2, &mut targets.clone(), watch)?;
                if let Some(members) = components.iter().max_by_key(|members| members.len())
                    && members.len() >= large
                {
                    return Ok(Some(members.iter().map(|&node| spots[node as usize]).collect()));
                }
            }
        }
        splitters_left = splitters_left.saturating_sub(spots.len());
    }
    Ok(None)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::beam) enum Verdict {
    ReachesCore,
    MissesCore,
    OutOfBudget,
}

/// Searches from a start toward the core, always from the splitter that lies nearest to it.
pub(in crate::beam) struct Prover {
    goal: (usize, usize),
    /// Splitters that reach the core: its own, and the ways found so far, which later searches soon run into.
    proven: HashSet<Spot>,
    /// For each splitter of this search, the one that it was reached from.
    parents: HashMap<Spot, Option<Spot>>,
    frontier: BinaryHeap<Reverse<(usize, Spot)>>,
}

impl Prover {
    pub fn new(board: &Board, members: &[Spot]) -> Self {
        let (goal, proven) = (members[0].row_and_col(board.stride), members.iter().copied().collect());
        Self { goal, proven, parents: HashMap::with_capacity(128), frontier: BinaryHeap::with_capacity(128) }
    }

    /// Takes its steps from `budget`.
    #[inline(always)]
    pub fn decide(&mut self, board: &Board, start: Start, budget: &mut u64) -> Verdict {
        self.parents.clear();
        self.frontier.clear();
        let (mut parent, mut beams) = (None, [Some(Beam::from_start(board, start)), None]);
        loop {
            for beam in beams.into_iter().flatten() {
                let Some(spot) = next_splitter(board, beam, budget) else { continue };
                if self.proven.contains(&spot) {
                    let way = std::iter::successors(parent, |spot| self.parents[spot]);
                    let room = MOST_REMEMBERED.saturating_sub(self.proven.len());
                    self.proven.extend(way.take(room));
                    return Verdict::ReachesCore;
                }
                if let Entry::Vacant(entry) = self.parents.entry(spot) {
                    entry.insert(parent);
                    let (row, col) = spot.row_and_col(board.stride);
                    self.frontier.push(Reverse((row.abs_diff(self.goal.0) + col.abs_diff(self.goal.1), spot)));
                }
            }
            if *budget == 0 || self.parents.len() > MOST_REMEMBERED {
                return Verdict::OutOfBudget;
            }
            let Some(Reverse((_, spot))) = self.frontier.pop() else { return Verdict::MissesCore };
            parent = Some(spot);
            beams = board.outputs(spot).map(|heading| Some(Beam::leaving(spot, heading)));
        }
    }
}
