//! Finding a core, and proving that a start reaches it.
//!
//! Nothing here has to succeed. Any strong component will do for a core, and a start that is not proven either way is
//! counted by other means.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::{Board, Spot};
use crate::beam::flood;
use crate::beam::graph::components::{Components, NO_NODE};
use crate::beam::start::Start;
use crate::beam::start::{EdgeStarts, GOLDEN_RATIO};
use crate::beam::walk::{self, Beam, End};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Result, parallel};

/// The starts that are searched from. Over half of a random grid's reach its core.
const SAMPLES: usize = 32;
/// A search from one start gives up at so many times the splitters that make a core, and all do at twice that.
const PATIENCE: usize = 32;
/// The share of the steps for all wires that all the searches may take, beside one for each splitter.
const STEP_SHARE: u64 = 16;
/// The steps that they may take in any case, and the most, so that cancelling comes through.
const FEW_STEPS: u64 = 1 << 13;
const MANY_STEPS: u64 = 1 << 24;
/// What it costs to look a splitter up, in steps.
const LOOKUP_STEPS: u64 = 4;
/// The most splitters that a [`Prover`] remembers, which bounds its memory to some tens of megabytes.
const MOST_REMEMBERED: usize = 1 << 20;
/// The splitters that it keeps room for between searches.
const KEPT_ROOM: usize = 200;

/// Fewer scouts than these shorten a flood by less than they take, and more have little left to shorten.
const FEWEST_SCOUTS: usize = 4;
const MOST_SCOUTS: usize = 16;
/// This keeps the scouts' work to a few hundredths of the flood's.
const CELLS_PER_SCOUT: u64 = 1 << 24;
/// A scout's steps for each row and column of the grid.
const SCOUT_STEPS: u64 = 4;
/// A scout reports one splitter in so many, and ends so many tiles from its goal.
const SEED_SPACING: usize = 32;

/// A large strong component of the splitters, and the base: all that it lights.
pub(crate) struct Core {
    /// Some of its splitters.
    pub members: Vec<Spot>,
    pub base: SharedBitmap,
    pub base_tiles: u64,
}

impl Core {
    /// Whether the base takes a good part of the work off the graph.
    pub fn has_large_base(&self, board: &Board) -> bool {
        self.base_tiles > board.cells() / 16
    }
}

pub(crate) fn find(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Option<Core>> {
    let (members, seeds) = {
        phase!("core");
        let Some(members) = search(board, starts, progress)? else { return Ok(None) };
        let seeds = spread_seeds(board, members[0], progress)?;
        (members, seeds)
    };
    phase!("flood");
    let base = flood::flood(board, seeds.into_iter().map(|seed| flat_side(board, seed)), progress)?;
    Ok(Some(Core { members, base_tiles: base.count(board)?, base }))
}

/// Some splitters of one large strong component, if a sample of `starts` meets one.
pub(crate) fn search(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Option<Vec<Spot>>> {
    dispatch!(board.level, search_samples(board, starts, progress))
}

/// `member`, and for many threads also splitters that it reaches all over the grid.
///
/// A flood crosses one sector after another. Scouts cross the grid several times faster, so from their ways it has
/// work for every thread at once.
pub(crate) fn spread_seeds(board: &Board, member: Spot, progress: ProgressRef) -> Result<Vec<Spot>> {
    let scouts = (board.threads / 2).min(MOST_SCOUTS).min((board.cells() / CELLS_PER_SCOUT) as usize);
    let mut ways = vec![Vec::new(); if scouts < FEWEST_SCOUTS { 0 } else { scouts }];
    parallel::for_each(board.threads, ways.iter_mut(), |scout, way| {
        // A Fibonacci lattice.
        let (down, right) = ((scout as f64 + 0.5) / scouts as f64, ((scout as f64 + 0.5) * GOLDEN_RATIO).fract());
        let goal = ((down * board.height as f64) as usize, (right * board.width as f64) as usize);
        *way = dispatch!(board.level, scout_toward(board, member, goal));
        progress.check()
    })?;
    Ok(ways.into_iter().flatten().chain([member]).collect())
}

/// Some of the splitters that a search from `from` meets, always going on from the one nearest to `goal`.
#[inline(always)]
fn scout_toward(board: &Board, from: Spot, goal: (usize, usize)) -> Vec<Spot> {
    let mut budget = SCOUT_STEPS * (board.width + board.height) as u64;
    let (mut met, mut way) = (HashSet::default(), Vec::new());
    let mut frontier = BinaryHeap::from([Reverse((usize::MAX, from))]);
    while let Some(Reverse((SEED_SPACING.., spot))) = frontier.pop()
        && budget > 0
        && met.len() < MOST_REMEMBERED
    {
        for heading in board.outputs(spot) {
            if let Some(next) = next_splitter(board, Beam::leaving(spot, heading), &mut budget)
                && met.insert(next)
            {
                frontier.push(Reverse((distance(board, next, goal), next)));
                way.extend(met.len().is_multiple_of(SEED_SPACING).then_some(next));
            }
        }
    }
    way
}

/// The rows and columns between a tile and a goal.
#[inline(always)]
fn distance(board: &Board, spot: Spot, (goal_row, goal_col): (usize, usize)) -> usize {
    let (row, col) = spot.row_and_col(board.stride);
    row.abs_diff(goal_row) + col.abs_diff(goal_col)
}

/// A beam that splits at `splitter`.
pub(crate) fn flat_side(board: &Board, splitter: Spot) -> Start {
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
fn search_samples(board: &Board, starts: EdgeStarts, progress: ProgressRef) -> Result<Option<Vec<Spot>>> {
    // Chance components are rarer the larger they are. A larger grid has more of them, and loses more by a wrong choice.
    let large = (board.splitters.max(1).ilog2() as usize).pow(2).div_ceil(4).max(24);
    let mut budget = (board.steps_for_all_wires() / STEP_SHARE + board.splitters).clamp(FEW_STEPS, MANY_STEPS);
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
                components.search(
                    0..spots.len() as u32,
                    |node| 2 * node..2 * node + 2,
                    &mut targets.clone(),
                    progress,
                )?;
                // One that the search has left behind may be a dead end downstream of the giant.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    ReachesCore,
    MissesCore,
    OutOfBudget,
}

/// Searches from a start toward the core, always from the splitter that lies nearest to it.
pub(crate) struct Prover {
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
        Self { goal, proven, parents: HashMap::with_capacity(KEPT_ROOM), frontier: BinaryHeap::new() }
    }

    /// Takes its steps from `budget`.
    #[inline(always)]
    pub fn decide(&mut self, board: &Board, start: Start, budget: &mut u64) -> Verdict {
        // Clearing costs by the room, which one long search must not leave to all the short ones.
        self.parents.clear();
        self.parents.shrink_to(KEPT_ROOM);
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
                    self.frontier.push(Reverse((distance(board, spot, self.goal), spot)));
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
