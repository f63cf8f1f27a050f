//! Choosing the form of the engine that suits a run, and the memory that it takes.

use super::block::{Plane, Shape};
use super::schedule::awake::Status;
use super::sight::lines::Lines;
use super::sight::planes::LinkPlanes;
use super::sight::pool::Lease;
use super::sight::rotated::Rotated;
use super::sight::sample::Sample;
use super::sight::survey;
use super::sight::table::End;
use super::tuning::*;
use crate::seats::automaton::{Setup, Start};
use crate::seats::rules::{Rule, Run};
use crate::{Grid, Result};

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
}

impl Method {
    pub fn new(run: Run, start: Start, sample: Sample) -> Self {
        let links = match (run.rule, start) {
            (Rule::Adjacent, _) => Links::None,
            // No seat has nine neighbors, so all fill for good, whoever their neighbors are.
            (_, Start::Empty) if run.tolerance > 8 => Links::None,
            (_, Start::Crowded) => Links::Table,
            _ => Links::Planes,
        };
        Self { start, links, tolerance: run.tolerance, sample }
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
                let rim = shape.blocks().min((edge * (2.0 + 1.0 / self.sample.seats)) as usize);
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

    /// How to follow the links, and the slope if that has become known.
    pub(super) fn lines(self, setup: Setup) -> Result<(Lines, Option<usize>)> {
        if !self.may_rotate(setup.grid) {
            return Ok((Lines::Walked, (self.links == Links::None).then_some(1)));
        }
        let has_few_links = self.is_monotone() && self.sample.link_ends < WALKED_LINK_ENDS;
        let slope = has_few_links.then(|| survey::slope(setup, false)).transpose()?;
        let walks = slope.is_some_and(|slope| slope <= WALKED_SLOPE);
        Ok((if walks { Lines::Walked } else { Lines::Rotated(Rotated::new(setup)?) }, slope))
    }

    fn may_rotate(self, grid: &Grid) -> bool {
        let rotated_cells = (Rotated::words(grid) * 64 / 4) as f64;
        self.links != Links::None
            && self.sample.long_views * grid.cells() as f64 > ROTATED_VIEWS * rotated_cells
            && grid.width().min(grid.height()) >= ROTATED_SIDE
    }
}
