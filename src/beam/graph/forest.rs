//! Exact counts, by walking the forest in which each component hangs under its heaviest successor.
//!
//! A component lights all that its parent does. So a worker keeps the path from the root painted, floods only what the
//! next component or start adds, and wipes that off again when it moves on. The workers take the starts in preorder,
//! each with a visited set of its own laid over the shared base.

use std::ops::Range;

use fearless_simd::dispatch;

use super::search::{CORE, Component, Core, OUTSIDE};
use crate::beam::board::{Board, Visited};
use crate::beam::start::EdgeStarts;
use crate::beam::walk::{self, Beam, Ink};
use crate::progress::Watch;
use crate::{Result, memory, parallel};

/// The fewest starts that a worker takes at once. Each worker repaints the paths, so a few starts are best left to one.
const BATCH: usize = 16;

/// A start to count.
pub(super) struct Job {
    pub index: usize,
    /// The component that its wire ends at.
    pub component: u32,
    pub energized: u64,
}

impl Job {
    pub fn new(index: usize) -> Self {
        Self { index, component: OUTSIDE, energized: 0 }
    }
}

/// Fills in the counts of `jobs`, and reorders them.
pub(super) fn count(
    board: &Board,
    starts: EdgeStarts,
    components: &[Component],
    core: Option<&Core>,
    jobs: &mut [Job],
    watch: Watch,
) -> Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let subtrees = subtrees(components)?;
    jobs.sort_unstable_by_key(|job| (subtrees[job.component as usize].start, job.index));
    let forest = Forest { board, components, subtrees, core, last: jobs[jobs.len() - 1].component };
    let workers = board.workers(board.threads);
    let batch = (jobs.len() / (workers * 256)).clamp(BATCH, 1024);
    let share = jobs.len() / workers;
    parallel::for_each_with(
        workers,
        jobs.chunks_mut(batch),
        || Climber::new(board, share),
        |climber, _, jobs| {
            for job in &mut *jobs {
                let beam = Beam::from_start(board, starts.get(job.index));
                job.energized = dispatch!(board.level, _simd => climber.count(&forest, job.component, beam))?;
                watch.check()?;
            }
            watch.advance(jobs.len() as u64)
        },
    )
}

/// Each component's subtree, as a range of preorder places. The largest child comes last.
fn subtrees(components: &[Component]) -> Result<Vec<Range<u32>>> {
    let mut sizes: Vec<u32> = memory::dense(components.len())?;
    let mut largest: Vec<u32> = memory::dense(components.len())?;
    for (child, component) in components.iter().enumerate().skip(1).rev() {
        let parent = component.parent as usize;
        sizes[child] += 1;
        sizes[parent] += sizes[child];
        if largest[parent] == OUTSIDE || sizes[child] > sizes[largest[parent] as usize] {
            largest[parent] = child as u32;
        }
    }
    let mut subtrees = Vec::new();
    memory::reserve(&mut subtrees, components.len())?;
    subtrees.push(0..sizes[0] + 1);
    // A placed component's size is no longer needed, so it becomes the next free place in its subtree.
    sizes[0] = 1;
    for (child, component) in components.iter().enumerate().skip(1) {
        let (parent, size) = (component.parent as usize, sizes[child]);
        let start = if largest[parent] == child as u32 {
            subtrees[parent].end - size
        } else {
            sizes[parent] += size;
            sizes[parent] - size
        };
        subtrees.push(start..start + size);
        sizes[child] = start + 1;
    }
    Ok(subtrees)
}

struct Forest<'a> {
    board: &'a Board,
    components: &'a [Component],
    subtrees: Vec<Range<u32>>,
    core: Option<&'a Core>,
    /// The component of the last job. It and its ancestors are never wiped, so painting them needs no log.
    last: u32,
}

impl Forest<'_> {
    #[inline(always)]
    fn is_under(&self, component: u32, ancestor: u32) -> bool {
        self.subtrees[ancestor as usize].contains(&self.subtrees[component as usize].start)
    }
}

/// A painted component.
#[derive(Clone, Copy)]
struct Step {
    component: u32,
    /// The tiles lit, and the length of the log, once it was painted.
    energized: u64,
    logged: usize,
}

struct Climber {
    visited: Visited,
    /// Words of `visited` as they were before each change.
    log: Vec<(usize, u64)>,
    /// From the root to the component of the latest job.
    path: Vec<Step>,
    descent: Vec<u32>,
    pending: Vec<Beam>,
}

impl Climber {
    fn new(board: &Board, jobs: usize) -> Result<Self> {
        let path = vec![Step { component: OUTSIDE, energized: 0, logged: 0 }];
        Ok(Self {
            visited: board.dark(jobs)?,
            log: Vec::with_capacity(512),
            path,
            descent: Vec::new(),
            pending: Vec::new(),
        })
    }

    /// The tiles that `beam` lights, given that it reaches `component`.
    #[inline(always)]
    fn count(&mut self, forest: &Forest, component: u32, beam: Beam) -> Result<u64> {
        while self.path.pop_if(|step| !forest.is_under(component, step.component)).is_some() {}
        let mut top = self.path[self.path.len() - 1];
        let words = self.visited.as_raw_mut_slice();
        self.log.drain(top.logged..).rev().for_each(|(block, old)| words[block] = old);

        let mut ancestor = component;
        while ancestor != top.component {
            memory::push(&mut self.descent, ancestor)?;
            ancestor = forest.components[ancestor as usize].parent;
        }
        let core = forest.core.filter(|_| forest.components[component as usize].reaches_core());
        let base = core.map_or(&[][..], |core| &core.base);
        loop {
            let next = self.descent.pop();
            let mut ink = Overlay {
                words,
                base,
                log: &mut self.log,
                logging: true,
                latest: usize::MAX,
                added: 0,
                outcome: Ok(()),
            };
            match next {
                Some(CORE) => ink.added = core.map_or(0, |core| core.tiles),
                Some(next) => {
                    ink.logging = !forest.is_under(forest.last, next);
                    self.pending.push(walk::strike(forest.board, forest.components[next as usize].entry));
                }
                None => self.pending.push(beam),
            }
            walk::flood(forest.board, &mut self.pending, &mut ink);
            ink.outcome?;
            let energized = top.energized + ink.added;
            let Some(component) = next else { return Ok(energized) };
            top = Step { component, energized, logged: self.log.len() };
            memory::push(&mut self.path, top)?;
        }
    }
}

struct Overlay<'a> {
    words: &'a mut [u64],
    /// Empty for a start that does not reach the core.
    base: &'a [u64],
    log: &'a mut Vec<(usize, u64)>,
    logging: bool,
    /// The block logged last. A beam that turns within it needs no second entry.
    latest: usize,
    added: u64,
    outcome: Result<()>,
}

impl Overlay<'_> {
    #[inline(always)]
    fn both(&self, block: usize) -> u64 {
        self.words[block] | self.base.get(block).copied().unwrap_or(0)
    }
}

impl Ink for Overlay<'_> {
    #[inline(always)]
    fn lit(&self, block: usize) -> Option<u64> {
        Some(self.both(block))
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, _: u64) {
        let old = self.words[block];
        self.added += u64::from((tiles & !self.both(block)).count_ones());
        self.words[block] = old | tiles;
        if self.logging
            && std::mem::replace(&mut self.latest, block) != block
            && let Err(error) = memory::push(self.log, (block, old))
        {
            (self.outcome, self.logging) = (Err(error), false);
        }
    }
}
