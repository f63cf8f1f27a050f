//! Lines of sight that are longer than the kernel's reach.
//!
//! A seat that finds only floor within reach is a loose *end*. Along any line, ends that look forward and ends that look
//! back alternate, so sorting them by line pairs them up, however far apart they are. Each band pairs its own, and what
//! is left over is paired across bands and processes in the same way.
//!
//! A link holds a copy of the far seat's state, which that seat updates when it changes.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{dispatch, prelude::*, u32x8};

use super::kernel::{self, OWN, REACH, TILE_COLS, TILE_ROWS};
use super::layout::{Layout, Shape, Share, window};
use crate::seats::rules::DIRECTIONS;
use crate::tiles::ones;
use crate::{Result, memory, parallel};

/// Loose ends, for each of the four axes: the directions `axis`, which looks back in reading order, and `7 - axis`.
pub(crate) type Ends = [Vec<u64>; 4];

/// A seat, and a direction in which it sees only floor within reach.
#[derive(Clone, Copy)]
struct End {
    row: u32,
    col: u32,
    direction: u32,
}

impl End {
    /// `line << 32 | place << 1 | forward`, which sorts the ends of an axis along their lines.
    #[inline(always)]
    fn pack(self) -> (usize, u64) {
        let Self { row, col, direction } = self;
        let axis = direction.min(7 - direction) as usize & 3;
        let (line, place) = [(col.wrapping_sub(row), row), (col, row), (col + row, row), (row, col)][axis];
        (axis, u64::from(line) << 32 | u64::from(place << 1 | direction >> 2))
    }

    #[inline(always)]
    fn unpack(axis: usize, key: u64) -> Self {
        let (line, place, direction) =
            ((key >> 32) as u32, key as u32 >> 1, if key & 1 == 0 { axis } else { 7 - axis });
        let (row, col) =
            [(place, line.wrapping_add(place)), (place, line), (place, line.wrapping_sub(place)), (line, place)][axis];
        Self { row, col, direction: direction as u32 }
    }
}

/// One end of a long line of sight, kept with its seat's tile.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Link {
    /// The seat at the other end.
    pub far_row: u32,
    pub far_col: u32,
    /// The tile's number in its band, strip by strip.
    tile: u32,
    /// `direction << 8 | row << 5 | bit`, within the tile.
    key: u16,
    /// Whether the far seat is occupied in the even and in the odd generation.
    pub occupied: [bool; 2],
}

impl Link {
    fn new(shape: Shape, near: End, far: End) -> Self {
        let (tile, key) = locate(shape, near.row, near.col, near.direction);
        Self { far_row: far.row, far_col: far.col, tile: tile as u32, key, occupied: [false; 2] }
    }

    #[inline(always)]
    pub fn direction(self) -> usize {
        usize::from(self.key) >> 8 & 7
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        usize::from(self.key) >> 5 & 7
    }

    #[inline(always)]
    pub fn bit(self) -> usize {
        usize::from(self.key) & 31
    }
}

#[inline(always)]
fn locate(shape: Shape, row: u32, col: u32, direction: u32) -> (usize, u16) {
    let (row, col) = (row as usize - shape.top, col as usize);
    let key = (direction as usize) << 8 | (row % TILE_ROWS) << 5 | (col % TILE_COLS + REACH);
    (col / TILE_COLS * shape.tiles + row / TILE_ROWS, key as u16)
}

/// A band's links, by tile.
#[derive(Default)]
pub(super) struct Links {
    pub all: Vec<Link>,
    /// Where each tile's links begin, and the end. Empty if there are none at all.
    starts: Vec<u32>,
}

impl Links {
    #[inline(always)]
    pub fn of(&self, tile: usize) -> Range<usize> {
        self.starts.get(tile..tile + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    /// Notes that the seat which this one sees in `direction` has changed.
    #[inline(always)]
    pub fn toggle(&mut self, shape: Shape, row: u32, col: u32, direction: u32, parity: usize) {
        let (tile, key) = locate(shape, row, col, direction);
        let range = self.of(tile);
        if let Some(link) = self.all[range].iter_mut().find(|link| link.key == key) {
            link.occupied[parity] ^= true;
        }
    }

    /// Sorts the links by tile, by counting.
    fn index(&mut self, shape: Shape) -> Result<()> {
        if self.all.is_empty() {
            return Ok(());
        }
        memory::index(self.all.len().max(shape.strips * shape.tiles))?;
        let (mut starts, mut sorted) =
            (memory::dense::<u32>(shape.strips * shape.tiles + 1)?, memory::dense(self.all.len())?);
        self.all.iter().for_each(|link| starts[link.tile as usize] += 1);
        (1..starts.len()).for_each(|tile| starts[tile] += starts[tile - 1]);
        for link in &self.all {
            starts[link.tile as usize] -= 1;
            sorted[starts[link.tile as usize] as usize] = *link;
        }
        *self = Self { all: sorted, starts };
        Ok(())
    }
}

/// Every band's links. `pool` turns this process's leftover ends, or its failure, into those of all processes.
pub(super) fn find(layout: &Layout, pool: impl FnOnce(Result<Ends>) -> Result<Ends>) -> Result<Vec<Links>> {
    let shapes: Vec<Shape> = layout.bands().map(|(shape, _)| shape).collect();
    let mut found: Vec<(Links, Ends)> = shapes.iter().map(|_| Default::default()).collect();
    let paired =
        parallel::for_each(layout.threads, layout.bands().zip(&mut found), |_, ((shape, seats), (links, ends))| {
            dispatch!(layout.level, simd => list_ends(simd, &layout.share, shape, seats, ends))?;
            memory::reserve(&mut links.all, ends.iter().map(Vec::len).sum())?;
            pair(ends, |near, far| memory::push(&mut links.all, Link::new(shape, near, far)))
        });
    let (mut links, leftovers): (Vec<Links>, Vec<Ends>) = found.into_iter().unzip();
    let mut ends = pool(paired.and_then(|()| {
        let mut all = Ends::default();
        for (axis, ends) in leftovers.into_iter().flat_map(|ends| ends.into_iter().enumerate()) {
            memory::reserve(&mut all[axis], ends.len())?;
            all[axis].extend(ends);
        }
        Ok(all)
    }))?;
    pair(&mut ends, |near, far| match layout.band_of(near.row as usize) {
        Some(band) => memory::push(&mut links[band].all, Link::new(shapes[band], near, far)),
        None => Ok(()),
    })?;
    parallel::for_each(layout.threads, links.iter_mut(), |band, links| links.index(shapes[band]))?;
    Ok(links)
}

/// Calls `link` for both ends of each pair, and leaves the ends that found no partner.
fn pair(ends: &mut Ends, mut link: impl FnMut(End, End) -> Result<()>) -> Result<()> {
    for (axis, ends) in ends.iter_mut().enumerate() {
        ends.sort_unstable();
        let (mut rest, mut single) = (ends.as_slice(), Vec::new());
        loop {
            rest = match *rest {
                [first, second, ..] if first >> 32 == second >> 32 && first & 1 > second & 1 => {
                    link(End::unpack(axis, first), End::unpack(axis, second))?;
                    link(End::unpack(axis, second), End::unpack(axis, first))?;
                    &rest[2..]
                }
                [end, ..] => memory::push(&mut single, end).map(|()| &rest[1..])?,
                [] => break,
            };
        }
        *ends = single;
    }
    Ok(())
}

#[inline(always)]
fn list_ends<S: Simd>(simd: S, share: &Share, shape: Shape, seats: &[u32], ends: &mut Ends) -> Result<()> {
    for strip in 0..shape.strips {
        for tile in 0..shape.tiles {
            let loose = loose_ends(simd, share, shape, seats, strip, tile);
            let (mut words, mut places) = ([[0; TILE_ROWS]; 8], 0);
            for direction in 0..8 {
                words[direction] = loose[direction].to_array();
                places |= (kernel::rows_with(loose[direction], OWN) as u64) << (direction * TILE_ROWS);
            }
            for (direction, row) in ones(places).map(|place| (place / TILE_ROWS, place % TILE_ROWS)) {
                for bit in ones(words[direction][row].into()) {
                    let (row, col) = (shape.top + tile * TILE_ROWS + row, strip * TILE_COLS + bit - REACH);
                    let (axis, key) = End { row: row as u32, col: col as u32, direction: direction as u32 }.pack();
                    memory::push(&mut ends[axis], key)?;
                }
            }
        }
    }
    Ok(())
}

/// The seats and the loose ends in a sample of the tiles.
pub(super) fn sample(layout: &Layout) -> (u64, u64) {
    #[inline(always)]
    fn count<S: Simd>(simd: S, layout: &Layout) -> (u64, u64) {
        // About this many tiles are looked at. The step is odd, so that it drifts across a regular pattern.
        const TILES: usize = 2048;
        let step = (layout.words() / TILE_ROWS / TILES) | 3;
        let (mut seat_count, mut end_count, mut index) = (0, 0, 0);
        for (shape, seats) in layout.bands() {
            while index < shape.strips * shape.tiles {
                let (strip, tile) = (index / shape.tiles, index % shape.tiles);
                seat_count += super::population(kernel::rows(simd, window(seats, shape.place(strip, tile)), 0) & OWN);
                for ends in loose_ends(simd, &layout.share, shape, seats, strip, tile) {
                    end_count += super::population(ends);
                }
                index += step;
            }
            index -= shape.strips * shape.tiles;
        }
        (seat_count, end_count)
    }
    dispatch!(layout.level, simd => count(simd, layout))
}

/// For each direction, a tile's seats that see only floor within reach, and have more of the grid beyond.
#[inline(always)]
fn loose_ends<S: Simd>(
    simd: S,
    share: &Share,
    shape: Shape,
    seats: &[u32],
    strip: usize,
    tile: usize,
) -> [u32x8<S>; 8] {
    let seats = window(seats, shape.place(strip, tile));
    let (top, left) = (shape.top + tile * TILE_ROWS, strip * TILE_COLS);
    // Rows and columns with room for a line that is longer than the reach, backward, nowhere and forward.
    let row = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + top as u32;
    let (none, all) = (u32x8::splat(simd, 0), u32x8::splat(simd, !0));
    let last_row = share.height.saturating_sub(REACH + 1) as u32;
    let roomy_rows = [row.simd_gt(REACH as u32).select(all, none), all, row.simd_lt(last_row).select(all, none)];
    let before = |col: usize| ((1 << col.saturating_sub(left).min(TILE_COLS)) - 1) << REACH;
    let roomy_cols = [OWN & !before(REACH + 1), OWN, before(share.text.width().saturating_sub(REACH + 1))];

    let mut ends = kernel::in_sight(simd, seats, seats);
    for (ends, (down, right)) in ends.iter_mut().zip(DIRECTIONS) {
        let roomy = roomy_rows[(down + 1) as usize] & roomy_cols[(right + 1) as usize];
        *ends = kernel::rows(simd, seats, 0) & roomy & !*ends;
    }
    ends
}
