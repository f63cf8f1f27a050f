//! Packing tiles that a function makes. If it writes a byte for each, those never leave the cache.

use fearless_simd::Level;

use super::groups::Groups;
use super::packed::{Batch, PIECE, Packed, Stop, TileCounts};
use super::puzzle::{Puzzle, spell};
use super::region::Region;
use super::tile_rows::LANES;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Result, parallel};

/// Writes the tiles of a region, with nothing between its rows.
type Paint<'p> = dyn Fn(Region, &mut [u8]) + Sync + 'p;
/// Fills all the groups of a batch.
type Fill<'f> = dyn Fn(&mut Groups) + Sync + 'f;

pub(super) fn pack(
    puzzle: Puzzle,
    width: usize,
    height: usize,
    progress: ProgressRef,
    paint: &Paint,
) -> Result<Packed> {
    let level = Level::new();
    let packed = by_batches(puzzle, width, height, progress, &|batch| {
        // A vector may be loaded from the last tile on.
        let mut source = vec![0; PIECE.min(batch.region.width * batch.region.height) + LANES];
        let pieces = batch.pieces().map(|piece| {
            let region = piece.region;
            paint(region, &mut source[..region.width * region.height]);
            piece.pack(&source, region.width, level)
        });
        pieces.sum()
    });
    packed.map_err(|stop| match stop {
        Stop::Failed(error) => error,
        Stop::BadTile { row } => first_bad_tile(puzzle, Region { row, col: 0, height: height - row, width }, paint),
    })
}

pub(super) fn pack_groups(
    puzzle: Puzzle,
    width: usize,
    height: usize,
    progress: ProgressRef,
    fill: &Fill,
) -> Result<Packed> {
    let packed = by_batches(puzzle, width, height, progress, &|batch| {
        let mut groups = Groups::new(batch);
        fill(&mut groups);
        Ok(groups.finish())
    });
    packed.map_err(|stop| match stop {
        Stop::Failed(error) => error,
        Stop::BadTile { .. } => unreachable!("every code stands for a tile"),
    })
}

fn by_batches(
    puzzle: Puzzle,
    width: usize,
    height: usize,
    progress: ProgressRef,
    pack: &(dyn Fn(Batch) -> Result<TileCounts, Stop> + Sync),
) -> Result<Packed, Stop> {
    if width == 0 || height == 0 {
        return Err(Error::new(ErrorKind::BadOption, "a grid has at least one row and one column").into());
    }
    phase!("generate");
    let mut packed = Packed::new(puzzle, width, height)?;
    progress.expect(height as u64);
    packed.fill(0..height, parallel::threads_for((width * height) as u64), |batch| {
        progress.check()?;
        let region = batch.region;
        let counts = pack(batch)?;
        progress.advance(if region.cols().end == width { region.height as u64 } else { 0 })?;
        Ok(counts)
    })?;
    Ok(packed)
}

/// Names the first byte in `region` that is no tile, in reading order.
fn first_bad_tile(puzzle: Puzzle, region: Region, paint: &Paint) -> Error {
    let rule = format!("is no {puzzle} tile (those are {})", spell(puzzle.tiles()));
    for (row, col) in region.rows().flat_map(|row| region.cols().map(move |col| (row, col))) {
        let mut tile = [0];
        paint(Region { row, col, height: 1, width: 1 }, &mut tile);
        if !puzzle.tiles().contains(&tile[0]) {
            let message = format!("'{}' {rule}", tile.escape_ascii());
            return Error::new(ErrorKind::BadTile, message).at(row as u64 + 1, col as u64 + 1);
        }
    }
    Error::new(ErrorKind::BadTile, format!("a byte {rule}, and was another when it was asked for again"))
}
