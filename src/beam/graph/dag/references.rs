//! The nodes that one start lights, kept up to date by reference counts.
//!
//! A node is on while a start or a node that is on refers to it. The graph has no cycle, so dropping the last reference
//! switches off exactly what nothing else reaches.

use bytemuck::Zeroable;

use super::canvas::Canvas;
use super::nodes::{Entry, Nodes};
use super::strokes::Pen;
use super::tuning::WEIGHT_PER_CHECK;
use super::waste::Waste;
use crate::Result;
use crate::beam::graph::components::NO_NODE;
use crate::beam::graph::counting::Counting;
use crate::beam::walk::Beam;
use crate::memory::{Buffer, List};
use crate::simd::dispatch;

/// What a set adds up for a start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Measure {
    /// Its count.
    Tiles,
    /// The tracks of its nodes, without its lead-in. That needs no painting.
    Tracks,
}

/// The state of a node.
///
/// | Value | State |
/// | --- | --- |
/// | above 0 | On, with that many references. |
/// | 0 | Never on. |
/// | `-time`, down to `-LATEST_TIME` | Switched off at that time. |
/// | `i32::MIN + place` | Off, and at that place in a lookahead's list. |
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
pub(super) struct Mark(i32);

impl Mark {
    const LATEST_TIME: i32 = 1 << 30;

    #[inline(always)]
    pub fn is_on(self) -> bool {
        self.0 > 0
    }

    #[inline(always)]
    pub fn listed(place: usize) -> Self {
        Self(i32::MIN + place as i32)
    }

    #[inline(always)]
    pub fn place_in_list(self) -> Option<usize> {
        (self.0 < -Self::LATEST_TIME).then(|| self.0.abs_diff(i32::MIN) as usize)
    }
}

/// One worker's reference counts and canvas. It is aligned so that no two workers' sets share a cache line.
#[repr(align(128))]
pub(super) struct RefCountedSet<'a> {
    counting: Counting<'a>,
    pub nodes: &'a Nodes,
    /// There is none for [`Measure::Tracks`].
    canvas: Option<Canvas>,
    /// The tiles or the tracks of the nodes that are on.
    total: u64,
    pub marks: Buffer<Mark>,
    /// The node of the start that was counted last.
    current: u32,
    stack: List<u32>,
    lead_in: Pen,
    /// It counts the classes from 1, so that a mark tells whether its node was switched off within this class.
    time: i32,
    pub waste: Waste,
}

impl<'a> RefCountedSet<'a> {
    pub fn new(counting: Counting<'a>, nodes: &'a Nodes, measure: Measure, waste: Waste) -> Result<Self> {
        Ok(Self {
            counting,
            nodes,
            canvas: (measure == Measure::Tiles).then(|| Canvas::new(counting.board)).transpose()?,
            total: 0,
            marks: Buffer::dense(nodes.len())?,
            current: NO_NODE,
            stack: List::default(),
            lead_in: Pen::default(),
            time: 1,
            waste,
        })
    }

    pub fn begin_class(&mut self) {
        self.time = (self.time + 1).min(Mark::LATEST_TIME);
    }

    /// Adds a reference to a node, and so switches on all that it reaches. Returns the weight of the nodes among those
    /// that had been switched off within this class.
    #[inline]
    pub fn add(&mut self, node: u32) -> Result<u64> {
        match self.marks.get_mut(node as usize) {
            Some(Mark(references @ 1..)) => *references += 1,
            Some(_) => return self.switch_on(node),
            None => {}
        }
        Ok(0)
    }

    /// Undoes [`add`](Self::add).
    #[inline]
    pub fn remove(&mut self, node: u32) -> Result<()> {
        match self.marks.get_mut(node as usize) {
            Some(Mark(references @ 2..)) => *references -= 1,
            Some(_) => self.switch_off(node)?,
            None => {}
        }
        Ok(())
    }

    /// Drops the last start's reference, and measures `entry`, whose node must just have been added.
    #[inline]
    pub fn move_to(&mut self, entry: Entry) -> Result<u64> {
        let last = std::mem::replace(&mut self.current, entry.node());
        self.remove(last)?;
        Ok(self.total + if entry.has_lead_in() { self.lead_in_tiles(entry)? } else { 0 })
    }

    /// The tiles on the way from a start to its node that no node has lit.
    fn lead_in_tiles(&mut self, entry: Entry) -> Result<u64> {
        let Counting { board, starts, progress, .. } = self.counting;
        let Some(canvas) = &mut self.canvas else { return Ok(0) };
        dispatch!(board.level, {
            let pen = &mut self.lead_in;
            pen.clear();
            let beam = Beam::from_start(board, starts.get(entry.index()));
            pen.arm(board, beam, 0, |_| false, progress)?;
            pen.lift();
            // Painting and wiping change the same tiles.
            let mut changes = 0;
            for _ in 0..2 {
                for &stroke in pen.strokes() {
                    changes += canvas.flip(stroke);
                }
            }
            Ok(changes / 2)
        })
    }

    fn switch_on(&mut self, node: u32) -> Result<u64> {
        dispatch!(self.counting.board.level, self.switch::<true>(node))
    }

    fn switch_off(&mut self, node: u32) -> Result<()> {
        dispatch!(self.counting.board.level, self.switch::<false>(node)).map(drop)
    }

    #[inline(always)]
    fn switch<const ON: bool>(&mut self, first: u32) -> Result<u64> {
        let (nodes, marks, time) = (self.nodes, &mut *self.marks, self.time);
        let (mut change, mut weight, mut repeated, mut next_check) = (0, 0, 0, WEIGHT_PER_CHECK);
        let mut referents = std::slice::from_ref(&first);
        loop {
            // The last node that switches is taken up at once, so a chain never touches the stack.
            let mut due = None;
            for &node in referents {
                let Some(Mark(mark)) = marks.get_mut(node as usize) else { continue };
                nodes.prefetch(node);
                let before = *mark;
                let switches = if ON { before <= 0 } else { before == 1 };
                *mark = match (ON, switches) {
                    (true, _) => before.max(0) + 1,
                    (false, true) => -time,
                    (false, false) => before - 1,
                };
                if ON && before < 0 {
                    self.waste.add(node, nodes.weight(node));
                    repeated += if before == -time { nodes.weight(node) } else { 0 };
                }
                if switches && let Some(earlier) = due.replace(node) {
                    self.stack.push(earlier)?;
                }
            }
            let Some(node) = due.or_else(
                #[inline(always)]
                || self.stack.pop(),
            ) else {
                break;
            };
            referents = nodes.targets_of(node);
            for &stroke in nodes.strokes_of(node) {
                change += match &mut self.canvas {
                    Some(canvas) => canvas.flip(stroke),
                    None => stroke.tracks(),
                };
            }
            weight += nodes.weight(node);
            if weight > next_check {
                next_check = weight + WEIGHT_PER_CHECK;
                self.counting.progress.check()?;
            }
        }
        self.total = if ON { self.total + change } else { self.total - change };
        self.waste.weight_on = if ON { self.waste.weight_on + weight } else { self.waste.weight_on - weight };
        Ok(repeated)
    }
}
