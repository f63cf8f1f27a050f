//! Proving that a start reaches a core, by greedy best-first search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::search::next_splitter;
use super::tuning::{KEPT_ROOM, MOST_REMEMBERED};
use crate::beam::board::{Board, Spot};
use crate::beam::start::Start;
use crate::beam::walk::Beam;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    ReachesCore,
    MissesCore,
    OutOfBudget,
}

/// Searches from a start toward the core, always from the splitter that lies nearest to it.
pub(crate) struct Prover {
    goal: (usize, usize),
    /// Splitters that reach the core: its own, and those on the paths found so far, which later searches soon meet.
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
        // Clearing takes time in proportion to the capacity, so one long search must not leave it large.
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

/// The Manhattan distance.
#[inline(always)]
fn distance(board: &Board, spot: Spot, (goal_row, goal_col): (usize, usize)) -> usize {
    let (row, col) = spot.row_and_col(board.stride);
    row.abs_diff(goal_row) + col.abs_diff(goal_col)
}
