//! The engine `bits`: one bit for each seat, and work only in the blocks where something can still change.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`layout`], [`sample`], [`survey`] | cut the grid into blocks, judge its density, and measure its lines |
//! | [`window`], [`kernel`], [`update`], [`sweep`] | count a block's neighbors, and apply the rule |
//! | [`lines`], [`rotated`], [`links`], [`dead_ends`] | carry the long lines of sight |
//! | [`bands`], [`due`], [`worker`] | hold the state, and take part of it through several generations |
//! | [`trapezoid`], [`schedule`], [`sharing`], [`run`] | share those parts among threads |

mod bands;
mod dead_ends;
mod due;
pub(crate) mod kernel;
pub(crate) mod layout;
mod lines;
mod links;
mod rotated;
pub(crate) mod run;
mod sample;
mod schedule;
#[cfg(feature = "mpi")]
pub(crate) mod shared;
mod sharing;
pub(crate) mod survey;
mod sweep;
pub(crate) mod trapezoid;
mod update;
mod window;
pub(crate) mod worker;

use std::sync::Arc;

use super::automaton::Options;
use super::{Rule, Run};
use crate::{Grid, Result, memory};
use bands::Storage;
use kernel::Plane;
pub(crate) use layout::Layout;
use layout::Shape;
use lines::{Lines, LinkChange};
use links::{LinkEnd, LinkPlanes};
use rotated::Rotated;
use run::{BitsRun, BlockAutomaton};
pub(crate) use sample::Sample;
use update::{Adjacent, MonotoneSight, Sight};

/// Past so many [unbounded views](Sample::unbounded_views) for each cell of the rotated grid, padding included, walking
/// the lines costs more than rotating does. A large random grid has them below a density of 0.73.
const ROTATED_VIEWS: f64 = 0.04;
/// With fewer ends of links for each cell, walking is still the cheaper, if no link spans more than [`WALKED_SLOPE`] bands.
/// A line that meets no seat may be any length, so this holds only from an empty start, where it is walked once.
const WALKED_LINK_ENDS: f64 = ROTATED_VIEWS / ((WALKED_SLOPE + 1) * kernel::BLOCK_ROWS) as f64;
const WALKED_SLOPE: usize = 2;
/// A grid with a shorter side than this would leave most of each rotated word empty.
const ROTATED_SIDE: usize = 48;
/// What the allocator adds to a small allocation, roughly.
const ALLOCATION_BYTES: usize = 32;

/// The form of the engine that suits a run.
#[derive(Clone, Copy)]
pub(crate) struct Method {
    rule: Rule,
    tolerance: u8,
    starts_empty: bool,
    sample: Sample,
}

impl Method {
    /// `starts_empty` is about the whole grid, of which a cluster's rank holds only a part.
    pub fn new(run: Run, starts_empty: bool, sample: Sample) -> Self {
        // No seat has nine neighbors, so from an empty start all fill for good, whoever their neighbors are.
        let rule = if starts_empty && run.tolerance > 8 { Rule::Adjacent } else { run.rule };
        Self { rule, tolerance: run.tolerance, starts_empty, sample }
    }

    fn may_rotate(self, grid: &Grid) -> bool {
        let rotated_cells = (Rotated::words(grid) * 64 / 4) as f64;
        self.rule == Rule::Sight
            && self.sample.unbounded_views * grid.cells() as f64 > ROTATED_VIEWS * rotated_cells
            && grid.width().min(grid.height()) >= ROTATED_SIDE
    }

    /// The bytes that a run takes beside the layout. Those for links are an estimate.
    pub fn bytes(self, grid: &Grid) -> u64 {
        let shape = Shape::of(grid);
        let rotated = if self.may_rotate(grid) { 8 * Rotated::words(grid) as u64 } else { 0 };
        match (self.rule, self.starts_empty) {
            (Rule::Adjacent, _) => Storage::<Adjacent<true>>::bytes(shape),
            (Rule::Sight, true) => {
                // The rim is at most as long as the grid's edge, and a block thicker for each cell between two seats.
                let thickness = 2.0 + 1.0 / self.sample.seats;
                let rim = shape.blocks().min((2.0 * (shape.bands + shape.strips) as f64 * thickness) as usize);
                let links = rim * (size_of::<LinkPlanes>() + ALLOCATION_BYTES);
                Storage::<MonotoneSight>::bytes(shape) + rotated + links as u64
            }
            (Rule::Sight, false) => {
                // Any end may change in any generation, and the lists of those changes grow by doubling.
                let ends = (self.sample.link_ends * grid.cells() as f64) as usize;
                let links = ends * (size_of::<LinkEnd>() + 2 * size_of::<LinkChange>());
                let allocations = (ends / links::FEW).min(shape.blocks()) * ALLOCATION_BYTES;
                Storage::<Sight>::bytes(shape) + rotated + (links + allocations) as u64
            }
        }
    }

    /// A run at its start.
    pub fn begin<'a>(self, layout: Arc<Layout<'a>>, options: Options) -> Result<Box<dyn BlockAutomaton + 'a>> {
        let Layout { grid, level, threads, watch, .. } = *layout;
        let has_few_links = self.may_rotate(grid) && self.starts_empty && self.sample.link_ends < WALKED_LINK_ENDS;
        let slope = has_few_links.then(|| survey::longest_sight(grid, false, level, threads, watch)).transpose()?;
        let rotates = self.may_rotate(grid) && slope.is_none_or(|slope| slope > WALKED_SLOPE);
        let lines = if rotates { Lines::Rotated(Rotated::new(&layout)?) } else { Lines::Walked };
        let Self { tolerance, .. } = self;
        Ok(match (self.rule, self.starts_empty) {
            (Rule::Adjacent, true) => {
                Box::new(BitsRun::<Adjacent<true>>::new(layout, lines, slope, tolerance, options)?)
            }
            (Rule::Adjacent, false) => {
                Box::new(BitsRun::<Adjacent<false>>::new(layout, lines, slope, tolerance, options)?)
            }
            (Rule::Sight, true) => Box::new(BitsRun::<MonotoneSight>::new(layout, lines, slope, tolerance, options)?),
            (Rule::Sight, false) => Box::new(BitsRun::<Sight>::new(layout, lines, slope, tolerance, options)?),
        })
    }
}

/// The cells of the blocks that cover `grid`, for each of its own. It is near 1 unless the grid is thin.
pub(crate) fn block_cells_per_cell(grid: &Grid) -> f64 {
    let Shape { bands, strips, .. } = Shape::of(grid);
    (bands * kernel::BLOCK_ROWS * strips * kernel::BLOCK_COLS) as f64 / grid.cells() as f64
}

/// Fails unless there is room for the layout of `grid`, and `run_bytes` beside it.
pub(crate) fn ensure_room(grid: &Grid, run_bytes: u64) -> Result<()> {
    let layout_bytes = (Shape::of(grid).blocks() * size_of::<Plane>()) as u64;
    memory::ensure(layout_bytes + run_bytes, &"the bits engine", memory::MORE_MEMORY)
}
