//! Choosing the form of the engine that suits a run, and the memory that it takes.

use super::block::{Plane, Shape};
use super::layout::Layout;
use super::schedule::awake::Status;
use super::sight::lines::Lines;
use super::sight::planes::LinkPlanes;
use super::sight::pool::Lease;
use super::sight::rotated::Rotated;
use super::sight::sample::Sample;
use super::sight::survey;
use super::sight::table::End;
use super::tuning::*;
use crate::seats::automaton::{Origin, Setup, Start};
use crate::seats::rules::{Rule, Run};
use crate::{Grid, Result, memory};

/// Where a run keeps what it knows of the far ends of links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    None,
    Planes,
    Table,
}

#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub start: Start,
    pub(super) links: Links,
    pub(super) tolerance: u8,
    sample: Sample,
    /// How many words of the grid's rows hold an occupied seat, if the run keeps its links in planes.
    occupied_words: usize,
}

impl Method {
    pub fn new(run: Run, origin: Origin, sample: Sample) -> Self {
        let start = origin.start;
        let links = match (run.rule, start) {
            (Rule::Adjacent, _) => Links::None,
            // With a tolerance of 9 no seat ever empties, so all fill for good and links do not matter.
            (_, Start::Empty) if run.tolerance > 8 => Links::None,
            (_, Start::Crowded) => Links::Table,
            _ => Links::Planes,
        };
        let occupied = if links == Links::Planes { origin.occupied } else { &[] };
        let occupied_words = occupied.iter().filter(|&&word| word != 0).count();
        Self { start, links, tolerance: run.tolerance, sample, occupied_words }
    }

    /// This method, or a leaner one if there is no room for it. A start with occupied seats all over needs link planes
    /// for every block. The table is then smaller, and is valid for any run.
    pub fn within_memory(self, grid: &Grid) -> Self {
        let lean = Self { start: Start::Crowded, links: Links::Table, ..self };
        let lacks_room = || memory::ensure(Layout::bytes(Shape::of(grid)) + self.bytes(grid), &"", "").is_err();
        if self.occupied_words > 0 && lean.bytes(grid) < self.bytes(grid) && lacks_room() { lean } else { self }
    }

    pub(super) fn is_monotone(self) -> bool {
        self.start != Start::Crowded
    }

    /// The bytes that any run takes beside the layout.
    pub fn least_bytes(shape: Shape) -> u64 {
        (shape.blocks() * (size_of::<[Plane; 2]>() + size_of::<Status>())) as u64
    }

    /// The bytes that this run takes beside the layout. Those for links are an estimate.
    pub fn bytes(self, grid: &Grid) -> u64 {
        let shape = Shape::of(grid);
        // A block is in the run's worklist and in a worker's.
        let listed = 2 * size_of::<u32>();
        let more = match self.links {
            Links::None => shape.blocks() * listed,
            Links::Planes => {
                // The rim is at most as long as the grid's edge, and a block thicker for each cell between two seats.
                let edge = 2.0 * (shape.block_rows + shape.block_cols) as f64;
                let outer = (edge * (2.0 + 1.0 / self.sample.seats)) as usize;
                // It also runs around each occupied seat.
                let rim = shape.blocks().min(outer.saturating_add(4 * self.occupied_words));
                shape.blocks() * size_of::<Lease>() + rim * (size_of::<LinkPlanes>() + listed)
            }
            Links::Table => {
                let ends = (self.sample.link_ends * grid.cells() as f64) as usize;
                shape.blocks() * (size_of::<usize>() + listed) + ends * size_of::<End>()
            }
        };
        let rotated = if self.may_rotate(grid) { Rotated::words(grid) * size_of::<u64>() } else { 0 };
        Self::least_bytes(shape) + (more + rotated) as u64
    }

    /// How to follow the links, and the `slope` if that is known by then.
    pub(super) fn lines(self, setup: Setup, mut slope: Option<usize>) -> Result<(Lines, Option<usize>)> {
        if !self.may_rotate(setup.grid) {
            return Ok((Lines::Walked, if self.links == Links::None { Some(1) } else { slope }));
        }
        let has_few_links = self.is_monotone() && self.sample.link_ends < WALKED_LINK_ENDS;
        if has_few_links && slope.is_none() {
            slope = Some(survey::slope(setup, false)?);
        }
        let walks = has_few_links && slope.is_some_and(|slope| slope <= WALKED_SLOPE);
        Ok((if walks { Lines::Walked } else { Lines::Rotated(Rotated::new(setup)?) }, slope))
    }

    fn may_rotate(self, grid: &Grid) -> bool {
        let rotated_cells = (Rotated::words(grid) * 64 / 4) as f64;
        self.links != Links::None
            && self.sample.long_views * grid.cells() as f64 > ROTATED_VIEWS * rotated_cells
            && grid.width().min(grid.height()) >= ROTATED_SIDE
    }
}
