//! The pictures of a beam.

mod look;
mod path;
mod spread;

use gridsolve::beam::{Solver, Start};
use gridsolve::{Grid, Region, Result};

use super::canvas::Canvas;
use super::image::{NIGHT, Picture};
use super::time::TimeMap;
use look::{DARK, Look, SKY_BLUE, WHITE, paint_lit, with_ring};
pub use path::{Headings, path};
pub use spread::animation;

/// The tiles that `start` energizes.
pub fn energized(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Picture> {
    let picture = paint_lit(grid, &Canvas::for_image(region), &solver.energized(start)?);
    Ok(with_ring(picture, region, start, SKY_BLUE))
}

/// When the light first enters each tile.
pub fn time(grid: &Grid, region: Region, solver: &Solver, start: Start) -> Result<Picture> {
    let mut times = TimeMap::new(region);
    solver.times(start, region, |row, col, time| times.record(row, col, Some(time)))?;
    let (picture, ramp) =
        times.paint(|spot, color| color.map_or(DARK, |ground| Look { ground, optic: NIGHT }).at(grid, spot));
    let mut picture = ramp.explain(with_ring(picture, region, start, WHITE), "tiles crossed until the light arrives");
    picture.legend = Some(match picture.legend {
        Some(ramp) => format!("the tiles that the light has crossed when it arrives: {ramp}; unlit tiles are black"),
        None => "no light arrives here".into(),
    });
    Ok(picture)
}
