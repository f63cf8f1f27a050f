//! Moving all the beams of some rows at once, in vector registers.
//!
//! A row is eight lanes of 64 tiles. A sweep down takes the beams that head south into a row, turns those that meet an
//! optic, runs them along the row, and passes on those that head south again. Those that head north wait for the sweep
//! up, and those that leave their lane for the next sweep of that row. The rules are the walker's, so either can take
//! over from the other at any time.
//!
//! Running along a row is one addition, whose carry stops at the first optic. Chess programs move rooks so, and mirror
//! the bits for the other direction ("hyperbola quintessence").

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u64x8};

use crate::beam::start::Heading;

pub(super) const STOPS_VERTICAL: usize = 0;
pub(super) const STOPS_SIDEWAYS: usize = 1;
pub(super) const VARIANT: usize = 2;
pub(super) const LIT: usize = 3;

const NORTH: usize = Heading::North as usize;
const EAST: usize = Heading::East as usize;
const SOUTH: usize = Heading::South as usize;
const WEST: usize = Heading::West as usize;

pub(super) type Lanes = [u64; 8];
const NO_LANES: Lanes = [0; 8];

/// One row of a sector, lowest bit leftmost.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Row {
    /// The three planes of a block, and the lit tiles.
    pub planes: [Lanes; 4],
    /// By heading, the beams that are about to enter a tile. Those that head west are mirrored within each lane.
    pub entering: [Lanes; 4],
    /// Bit 0 of a lane is set once a beam has left it to the east, and bit 1 for the west.
    pub left_lane: Lanes,
}

/// `mem::take`, whose zeros are not always inlined.
#[inline(always)]
pub(super) fn take(lanes: &mut Lanes) -> Lanes {
    std::mem::replace(lanes, NO_LANES)
}

#[inline(always)]
pub(super) fn vector<S: Simd>(simd: S, lanes: &Lanes) -> u64x8<S> {
    u64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
pub(super) fn nonzero_lanes<S: Simd>(simd: S, lanes: &Lanes) -> u64 {
    !vector(simd, lanes).simd_eq(0).to_bitmask() & 0xFF
}

#[inline(always)]
pub(super) fn all_beams<S: Simd>(simd: S, row: &Row) -> u64x8<S> {
    let [north, east, south, west] = &row.entering;
    vector(simd, north) | vector(simd, east) | vector(simd, south) | vector(simd, west)
}

/// Estimates of the beams that a sweep has sent to the slabs above and below, and left in its own. A 0 is exact.
pub(super) struct Beams {
    pub above: usize,
    pub within: usize,
    pub below: usize,
}

/// Sweeps all but the first and the last of `rows` down and up. Each row depends on the one before it, so the two
/// sweeps are interleaved to hide that latency.
#[inline(always)]
pub(super) fn sweep_both_ways<S: Simd>(simd: S, rows: &mut [Row]) -> Beams {
    let last = rows.len() - 1;
    let (sent_up, sent_down) = (vector(simd, &rows[0].entering[NORTH]), vector(simd, &rows[last].entering[SOUTH]));
    let (mut down, mut up) = (u64x8::splat(simd, 0), u64x8::splat(simd, 0));
    for place in 1..last {
        let turned_back;
        (down, turned_back) = cross_row::<S, SOUTH>(simd, &mut rows[place], down);
        add(&mut rows[place - 1].entering[NORTH], turned_back);
        let turned_back;
        (up, turned_back) = cross_row::<S, NORTH>(simd, &mut rows[last - place], up);
        add(&mut rows[last - place + 1].entering[SOUTH], turned_back);
    }
    add(&mut rows[last].entering[SOUTH], down);
    add(&mut rows[0].entering[NORTH], up);

    // Two beams in one column of a block row are rare, so they may count as one.
    let mut within = u64x8::splat(simd, 0);
    for block_row in rows[1..last].as_chunks::<8>().0 {
        let mut columns = u64x8::splat(simd, 0);
        for row in block_row {
            columns |= all_beams(simd, row);
        }
        within += columns.count_ones();
    }
    let above = (vector(simd, &rows[0].entering[NORTH]) ^ sent_up).count_ones();
    let below = (vector(simd, &rows[last].entering[SOUTH]) ^ sent_down).count_ones();
    Beams {
        above: above.reduce_sum() as usize,
        within: within.reduce_sum() as usize,
        below: below.reduce_sum() as usize,
    }
}

#[inline(always)]
fn add<S: Simd>(lanes: &mut Lanes, bits: u64x8<S>) {
    *lanes = (vector(bits.simd, lanes) | bits).to_array();
}

/// Moves `arriving` and the row's own beams of that `HEADING` into the row, and all sideways beams along it. Returns
/// the beams that go on with `HEADING`, and those that go back.
#[inline(always)]
fn cross_row<S: Simd, const HEADING: usize>(simd: S, row: &mut Row, arriving: u64x8<S>) -> (u64x8<S>, u64x8<S>) {
    let (stops_vertical, stops_sideways) =
        (vector(simd, &row.planes[STOPS_VERTICAL]), vector(simd, &row.planes[STOPS_SIDEWAYS]));
    let (variant, lit_before) = (vector(simd, &row.planes[VARIANT]), vector(simd, &row.planes[LIT]));
    let beams = arriving | vector(simd, &take(&mut row.entering[HEADING]));

    // A lit splitter has sent its beams already, so any further beam ends there, as at a wall.
    let straight = beams & !stops_vertical & !(stops_sideways & lit_before);
    let turning = beams & stops_vertical & (stops_sideways | !(lit_before | variant));
    let (by_slash, by_backslash) = (turning & !variant, turning & (variant | !stops_sideways));
    let (to_east, to_west) = if HEADING == SOUTH { (by_backslash, by_slash) } else { (by_slash, by_backslash) };

    let lit = lit_before | beams;
    let open = !stops_sideways & !(stops_vertical & lit);
    let (east, out_east) = run_east(to_east, vector(simd, &row.entering[EAST]), open);
    let (west, out_west) = run_east(to_west.reverse_bits(), vector(simd, &row.entering[WEST]), open.reverse_bits());
    let west = west.reverse_bits();
    row.entering[EAST] = out_east.shift_elements_right::<1>(0).to_array();
    row.entering[WEST] = out_west.shift_elements_left::<1>(0).to_array();
    add(&mut row.left_lane, out_east | out_west << 1);
    row.planes[LIT] = (lit | east | west).to_array();

    // A `|` that is not yet lit acts as both kinds of mirror.
    let active = stops_sideways & (stops_vertical | !(lit | variant));
    let (slashes, backslashes) = (active & !variant, active & (variant | !stops_vertical));
    let (south, north) = (east & backslashes | west & slashes, east & slashes | west & backslashes);
    if HEADING == SOUTH { (straight | south, north) } else { (straight | north, south) }
}

/// Runs the beams that are `leaving` or `entering` some tiles toward the high bits, up to and including the first tile
/// that is not `open`. Returns the tiles that they enter, and 1 in each lane that a beam runs out of.
#[inline(always)]
fn run_east<S: Simd>(leaving: u64x8<S>, entering: u64x8<S>, open: u64x8<S>) -> (u64x8<S>, u64x8<S>) {
    let beams = entering | leaving << 1;
    let entered = ((beams & open) + open) ^ open | beams;
    (entered, (entered & open | leaving) >> 63)
}
