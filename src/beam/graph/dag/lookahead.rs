//! Splitting a class by what its next few starts light.
//!
//! An epoch's landmarks lie where the waste has been, which tells nothing of the next section of a long strip. So a
//! worker that keeps switching on the same nodes within a class sorts its next starts by landmarks on the nodes ahead.

use super::nodes::Entry;
use super::order::{self, Order};
use super::queue::Queue;
use super::references::{Mark, RefCountedSet};
use super::tuning::{LANDMARKS_PER_START, LOOKAHEAD};
use crate::Result;
use crate::beam::graph::components::Frame;
use crate::beam::graph::counting::Counting;
use crate::memory::{Buffer, List};

#[derive(Default)]
pub(super) struct Lookahead {
    /// The nodes that are off and that the starts ahead reach, successors first, and the marks that they had.
    members: List<u32>,
    old_marks: List<Mark>,
    path: List<Frame>,
}

impl Lookahead {
    /// Splits the rest of a class, the next `size` starts, whose first has just switched on nodes of weight `repeated`
    /// again.
    ///
    /// It takes starts until the nodes that they would switch on weigh [`LOOKAHEAD`] times as much, and sorts them by
    /// landmarks on those nodes. The starts that it does not take stay one class.
    pub fn split(
        &mut self,
        counting: Counting,
        set: &mut RefCountedSet,
        queue: &mut Queue,
        size: usize,
        repeated: u64,
    ) -> Result<()> {
        let (nodes, mut random) = (set.nodes, fastrand::Rng::with_seed(size as u64));
        let (mut taken, mut weight, mut landmarks) = (0, 0, Vec::new());
        self.members.clear();
        self.old_marks.clear();
        while taken < size
            && weight + (taken as u64) < LOOKAHEAD * repeated
            && let Some(entry) = queue.peek(taken)?
        {
            let first_new = self.members.len();
            let added = self.list_reached(counting, set, entry.node())?;
            let count = if taken == 0 { LANDMARKS_PER_START } else { LANDMARKS_PER_START.min(2 * added / repeated) };
            let (mut places, mut passed) = (order::spread(added, count, &mut random).peekable(), 0);
            for &node in &self.members[first_new..] {
                passed += nodes.weight(node);
                while places.next_if(|&place| place < passed).is_some() {
                    landmarks.push(node);
                }
            }
            weight += added;
            taken += 1;
        }

        let place = |node: u32| set.marks.get(node as usize)?.place_in_list();
        let words = order::landmark_words(nodes, &self.members, place, &landmarks, counting.progress)?;
        let mut entries = Buffer::dense(taken)?;
        entries.copy_from_slice(queue.next_mut(taken));
        let word = |entry: Entry| Some(place(entry.node()).map_or(0, |place| words[place]));
        let sorted = Order::new(entries).refined(word, weight, counting.board, counting.progress)?;
        queue.next_mut(taken).copy_from_slice(&sorted.entries);
        queue.classes.push(size - taken);
        queue.classes.extend(sorted.class_sizes().rev());
        for (&member, &mark) in self.members.iter().zip(self.old_marks.iter()) {
            set.marks[member as usize] = mark;
        }
        Ok(())
    }

    /// Lists the nodes that `first` reaches and that are neither on nor listed, and returns their weight.
    fn list_reached(&mut self, counting: Counting, set: &mut RefCountedSet, first: u32) -> Result<u64> {
        let (nodes, marks) = (set.nodes, &mut *set.marks);
        let is_new = |mark: &Mark| !mark.is_on() && mark.place_in_list().is_none();
        if !marks.get(first as usize).is_some_and(is_new) {
            return Ok(0);
        }
        let (mut node, mut edges, mut weight) = (first, nodes.edges(first), 0);
        loop {
            let mut targets = edges.by_ref().map(|edge| nodes.targets[edge as usize]);
            if let Some(next) = targets.find(|&next| marks.get(next as usize).is_some_and(is_new)) {
                self.path.push(Frame::new(node, edges))?;
                (node, edges) = (next, nodes.edges(next));
                continue;
            }
            self.old_marks.push(std::mem::replace(&mut marks[node as usize], Mark::listed(self.members.len())))?;
            self.members.push(node)?;
            weight += nodes.weight(node);
            counting.progress.check()?;
            let Some(parent) = self.path.pop() else { return Ok(weight) };
            (node, edges) = parent.resume();
        }
    }
}
