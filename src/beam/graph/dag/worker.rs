//! One worker's way through its jobs.
//!
//! Landmarks from the whole graph miss what is small beside the whole, such as a short chain that every second start
//! lights. So a worker that finds itself switching the same nodes on again and again within a class splits its next jobs
//! into smaller classes, by landmarks on those nodes.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use super::cover::RefCountedSet;
use super::nodes::Job;
use super::order::{self, Subgraph};
use crate::beam::counts::{CountState, Counts};
use crate::parallel::lock;
use crate::progress::ProgressRef;
use crate::{Result, memory};

/// The most landmarks on what one start brings into a split. Each smaller class goes through all that the starts have
/// in common besides, so there must not be many.
const LANDMARKS_PER_START: u64 = 4;
/// The least repeated weight in one start that is worth a split.
const LEAST_REPEATED: u64 = 24;
/// A split waits until so many times that weight has been repeated in the class.
const PATIENCE: u64 = 8;
/// It then takes in starts until they reach so many times that weight. All of it would have to be painted anyway.
const LOOKAHEAD: u64 = 32;
/// Marks below minus this belong to a lookahead, and are no times.
const LATEST_TIME: i32 = 1 << 30;

/// A worker's next jobs.
pub(super) struct Queue<'a> {
    pub jobs: &'a [Job],
    /// Those that neither it nor its partner has claimed.
    pub stretch: &'a Mutex<Range<usize>>,
    pub backward: bool,
    /// How many it claims at a time.
    pub claim: usize,
    /// Those that it has claimed, in their order.
    pub own: VecDeque<Job>,
    /// The jobs that are left of each class, with the current class last.
    pub classes: Vec<usize>,
    pub progress: ProgressRef<'a>,
}

impl Queue<'_> {
    /// Claims more jobs, and returns how many.
    fn claim(&mut self) -> Result<usize> {
        let mut stretch = lock(self.stretch);
        let count = self.claim.min(stretch.len());
        let mut own = Vec::from(std::mem::take(&mut self.own));
        memory::reserve(&mut own, count)?;
        if self.backward {
            stretch.end -= count;
            own.extend(self.jobs[stretch.end..][..count].iter().rev());
        } else {
            own.extend(&self.jobs[stretch.start..][..count]);
            stretch.start += count;
        }
        self.own = own.into();
        Ok(count)
    }

    /// The job so many after the next.
    #[inline(always)]
    fn peek(&mut self, ahead: usize) -> Result<Option<Job>> {
        // A lookahead leaves the partner at least as many jobs as it takes.
        if ahead == self.own.len() && ahead < lock(self.stretch).len() {
            let claimed = self.claim()?;
            self.progress.advance(claimed as u64)?;
        }
        Ok(self.own.get(ahead).copied())
    }
}

pub(super) struct Worker<'a> {
    cover: RefCountedSet<'a>,
    has_all_tiles: bool,
    queue: Queue<'a>,
    /// The nodes of a lookahead.
    members: Vec<u32>,
    /// The nodes that it has come through, each with the edges that it has yet to follow.
    path: Vec<(u32, Range<u32>)>,
    progress: ProgressRef<'a>,
}

impl<'a> Worker<'a> {
    pub fn new(cover: RefCountedSet<'a>, has_all_tiles: bool, queue: Queue<'a>, progress: ProgressRef<'a>) -> Self {
        Self { cover, has_all_tiles, queue, members: Vec::new(), path: Vec::new(), progress }
    }

    pub fn run(&mut self, counts: &Counts) -> Result<()> {
        while let Some(size) = self.queue.classes.pop() {
            self.run_class(size, counts)?;
        }
        Ok(())
    }

    /// Counts the next `size` jobs, or stops short at a split.
    fn run_class(&mut self, size: usize, counts: &Counts) -> Result<()> {
        let mut waste = 0;
        for done in 0..size {
            let Some(job) = self.queue.peek(0)? else { break };
            self.cover.add(job.node)?;
            let repeated = std::mem::take(&mut self.cover.repeated);
            waste += repeated;
            if done > 0 && repeated >= LEAST_REPEATED && waste >= PATIENCE * repeated {
                self.cover.remove(job.node)?;
                return self.split(size - done, repeated);
            }
            let index = job.index as usize;
            if self.has_all_tiles {
                counts.set(index, CountState::Exactly(self.cover.move_to(job, counts.energized(index) > 0)?));
            } else {
                counts.add(index, self.cover.move_to(job, true)?);
            }
            self.progress.check()?;
            self.queue.own.pop_front();
            if done == 0 {
                // What the jump from the last class switched is no sign of a bad order.
                (waste, self.cover.time) = (0, (self.cover.time + 1).min(LATEST_TIME));
            }
        }
        Ok(())
    }

    /// Makes classes of the next `size` jobs, the first of which has `repeated` so much weight. Those of a lookahead are
    /// sorted by landmarks on what the first brings into it, and on what any other does that is about as heavy. The rest
    /// are one class.
    fn split(&mut self, size: usize, repeated: u64) -> Result<()> {
        let (mut jobs, mut weight, mut landmarks) = (0, 0, Vec::new());
        let mut random = fastrand::Rng::with_seed(self.cover.time as u64);
        self.members.clear();
        while jobs < size
            && weight + (jobs as u64) < LOOKAHEAD * repeated
            && let Some(job) = self.queue.peek(jobs)?
        {
            let added = self.add_members(job.node)?;
            let count = if jobs == 0 { LANDMARKS_PER_START } else { LANDMARKS_PER_START.min(2 * added / repeated) };
            landmarks.extend(order::pick_landmarks(weight..weight + added, count, &mut random));
            weight += added;
            jobs += 1;
        }
        let (nodes, marks) = (self.cover.nodes, &mut *self.cover.marks);
        let slot = |node: u32| slot(*marks.get(node as usize)?);
        let members = &self.members;
        let subgraph = Subgraph { nodes, members, slot, landmarks: &landmarks };
        let next = &mut self.queue.own.make_contiguous()[..jobs];
        let sorted = order::sort(next, subgraph, self.progress)?;
        next.copy_from_slice(&sorted.jobs);
        members.iter().for_each(|&member| marks[member as usize] = 0);
        self.queue.classes.push(size - jobs);
        self.queue.classes.extend(sorted.class_sizes.iter().rev());
        Ok(())
    }

    /// Lists the nodes that `first` reaches and that are off, successors first, and marks each with its slot. Returns
    /// their weight.
    fn add_members(&mut self, first: u32) -> Result<u64> {
        let (nodes, marks) = (self.cover.nodes, &mut *self.cover.marks);
        let is_new = |mark: &i32| *mark <= 0 && slot(*mark).is_none();
        if !marks.get(first as usize).is_some_and(is_new) {
            return Ok(0);
        }
        let (mut node, mut weight) = ((first, nodes.edges(first)), 0);
        loop {
            let mut targets = node.1.by_ref().map(|edge| nodes.targets[edge as usize]);
            if let Some(next) = targets.find(|&next| marks.get(next as usize).is_some_and(is_new)) {
                memory::push(&mut self.path, std::mem::replace(&mut node, (next, nodes.edges(next))))?;
                continue;
            }
            marks[node.0 as usize] = i32::MIN + self.members.len() as i32;
            memory::push(&mut self.members, node.0)?;
            weight += nodes.weight(node.0);
            self.progress.check()?;
            let Some(parent) = self.path.pop() else { return Ok(weight) };
            node = parent;
        }
    }
}

/// The slot that a lookahead has put into a mark, if any.
#[inline(always)]
fn slot(mark: i32) -> Option<usize> {
    (mark < -LATEST_TIME).then(|| mark.abs_diff(i32::MIN) as usize)
}
