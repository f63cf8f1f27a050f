//! Moving all the beams of a sector at once, a row at a time in vector registers.
//!
//! A row is eight lanes of 64 tiles. A sweep down takes the beams that head south into a row, turns those that meet an
//! optic, runs them along the row, and passes on those that head south again. Those that head north wait for the sweep
//! up, and those that leave their lane for the next sweep of that row. The rules are the walker's, so either can take
//! over from the other at any time.
//!
//! Running along a row is one addition, whose carry stops at the first optic. Chess programs move rooks so, and mirror
//! the bits for the other direction ("hyperbola quintessence").

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u8x64, u64x8};

use super::sector::{self, COLS, ROWS, Sector, WIDTH};
use crate::beam::board::Board;
use crate::beam::walk::Beam;
use crate::beam::{Heading, Start};
use crate::memory::Buffer;
use crate::simd::dispatch_wide;
use crate::tiles::ones;
use crate::{Result, simd};

/// The rows that are swept together for as long as they hold enough beams. They fit the first-level cache.
const BAND_ROWS: usize = 32;
const BANDS: usize = ROWS / BAND_ROWS;

const STOPS_VERTICAL: usize = 0;
const STOPS_SIDEWAYS: usize = 1;
const VARIANT: usize = 2;
const LIT: usize = 3;

const NORTH: usize = Heading::North as usize;
const EAST: usize = Heading::East as usize;
const SOUTH: usize = Heading::South as usize;
const WEST: usize = Heading::West as usize;

/// The fewest beams in a band for which sweeping it down and up costs less than walking them as far.
fn beams_to_keep_sweeping(level: Level) -> usize {
    match simd::vector_bits(level) {
        512.. => 12,
        256.. => 14,
        _ => 48,
    }
}

/// The same for a band that must first be turned into rows, and back afterwards.
fn beams_to_begin_sweeping(level: Level) -> usize {
    5 * beams_to_keep_sweeping(level)
}

type Lanes = [u64; 8];
const NO_LANES: Lanes = [0; 8];

/// One row of a sector, lowest bit leftmost.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct Row {
    /// The three planes of a block, and the lit tiles.
    planes: [Lanes; 4],
    /// By heading, the beams that are about to enter a tile. Those that head west are mirrored within each lane.
    entering: [Lanes; 4],
    /// Bit 0 of a lane is set once a beam has left it to the east, and bit 1 for the west.
    left_lane: Lanes,
}

#[derive(Clone, Copy, Default)]
struct Band {
    /// Its rows hold the board's tiles.
    is_loaded: bool,
    /// About how many beams it holds.
    beams: usize,
}

/// The rows of a sector from index 1 on, between two that collect the beams that leave. Between runs, they hold no beam.
#[derive(Default)]
pub(super) struct Sweeper {
    rows: Buffer<Row>,
}

impl Sweeper {
    /// Whether some band holds enough of `beams` to be swept.
    pub fn pays_for(beams: &[Beam], level: Level) -> bool {
        let enough = beams_to_begin_sweeping(level);
        let mut counts = [0; BANDS];
        beams.len() >= enough
            && beams.iter().any(|beam| {
                let count = &mut counts[beam.spot().block() / (sector::STRIDE * BAND_ROWS / 8) % BANDS];
                *count += 1;
                *count >= enough
            })
    }

    /// Moves `beams` on for as long as that pays, and leaves there those that remain.
    pub fn run(
        &mut self,
        board: &Board,
        lit: &[AtomicU64],
        sector: Sector,
        beams: &mut Vec<Beam>,
        leaving: &mut [Vec<Beam>; 4],
    ) -> Result<()> {
        let height = 8 * sector.strips;
        if self.rows.len() < height + 2 {
            self.rows = Buffer::dense(height + 2)?;
        }
        let mut run = Run { board, lit, sector, rows: &mut self.rows[..height + 2], bands: [Band::default(); BANDS] };
        beams.retain(|&beam| !run.put(sector::to_start(beam)));
        run.sweep_busy_bands();
        run.finish(beams, leaving);
        Ok(())
    }
}

struct Run<'a> {
    board: &'a Board<'a>,
    lit: &'a [AtomicU64],
    sector: Sector,
    rows: &'a mut [Row],
    bands: [Band; BANDS],
}

impl Run<'_> {
    /// Takes a beam, unless it is about to leave the sector.
    #[inline(always)]
    fn put(&mut self, Start { row, col, heading }: Start) -> bool {
        let inside = row < 8 * self.sector.strips && col < COLS;
        if inside {
            let bit = if heading == Heading::West { 63 - col % 64 } else { col % 64 };
            self.rows[row + 1].entering[heading as usize][col / 64] |= 1 << bit;
            self.bands[row / BAND_ROWS].beams += 1;
        }
        inside
    }

    /// A band's places in `rows`.
    #[inline(always)]
    fn places(&self, band: usize) -> Range<usize> {
        band * BAND_ROWS + 1..((band + 1) * BAND_ROWS + 1).min(self.rows.len() - 1)
    }

    fn sweep_busy_bands(&mut self) {
        let level = self.board.level;
        let (to_begin, to_keep) = (beams_to_begin_sweeping(level), beams_to_keep_sweeping(level));
        let bands = (8 * self.sector.strips).div_ceil(BAND_ROWS);
        let is_busy = |band: &Band| band.beams >= if band.is_loaded { to_keep } else { to_begin };
        // The busiest band goes first, so that the others gather beams meanwhile.
        while let Some(band) =
            (0..bands).filter(|&band| is_busy(&self.bands[band])).max_by_key(|&band| self.bands[band].beams)
        {
            let places = self.places(band);
            if !std::mem::replace(&mut self.bands[band].is_loaded, true) {
                dispatch_wide!(level, simd => self.load(simd, places.clone()));
            }
            let rows = &mut self.rows[places.start - 1..places.end + 1];
            let Beams { above, within, below } = dispatch_wide!(level, simd => sweep_both_ways(simd, rows));
            self.bands[band].beams = within;
            for (neighbor, beams) in [(band.wrapping_sub(1), above), (band + 1, below)] {
                if neighbor < bands {
                    self.bands[neighbor].beams += beams;
                }
            }
        }
    }

    /// The board's blocks of the strip whose first row is at `place`.
    #[inline(always)]
    fn strip(&self, place: usize) -> Range<usize> {
        let first = self.sector.corner + place / 8 * self.board.stride;
        first..first + self.sector.width
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, places: Range<usize>) {
        let mut planes = [[0; WIDTH]; 4];
        for place in places.step_by(8) {
            let strip = self.strip(place);
            for (index, block) in self.board.blocks[strip.clone()].iter().take(WIDTH).enumerate() {
                planes[0][index] = block.stops[0];
                planes[1][index] = block.stops[1];
                planes[2][index] = block.variant;
            }
            for (copy, word) in planes[3].iter_mut().zip(&self.lit[strip]) {
                *copy = word.load(Relaxed);
            }
            for (plane, blocks) in planes.iter().enumerate() {
                for (row, lanes) in self.rows[place..place + 8].iter_mut().zip(blocks_to_rows(simd, blocks)) {
                    row.planes[plane] = lanes;
                }
            }
        }
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, places: Range<usize>) {
        for place in places.step_by(8) {
            let mut rows = [[0; 8]; 8];
            for (lanes, row) in rows.iter_mut().zip(&self.rows[place..place + 8]) {
                let walls = (vector(simd, &row.planes[STOPS_VERTICAL]) ^ vector(simd, &row.planes[STOPS_SIDEWAYS]))
                    & vector(simd, &row.planes[VARIANT]);
                *lanes = (vector(simd, &row.planes[LIT]) & !walls).to_array();
            }
            let blocks = rows_to_blocks(simd, &rows);
            for (word, &tiles) in self.lit[self.strip(place)].iter().zip(blocks.as_flattened()) {
                word.store(tiles, Relaxed);
            }
        }
    }

    /// Writes the lit tiles back, and turns the bits of all the beams into lists again.
    fn finish(&mut self, beams: &mut Vec<Beam>, leaving: &mut [Vec<Beam>; 4]) {
        for (band, Band { is_loaded, beams: count }) in self.bands.into_iter().enumerate() {
            let places = self.places(band);
            if is_loaded {
                dispatch_wide!(self.board.level, simd => self.store(simd, places.clone()));
                let (mut east, mut west) = (0, 0);
                for (bit, row) in self.rows[places.clone()].iter_mut().enumerate() {
                    let flags = take(&mut row.left_lane);
                    (east, west) = (east | (flags[7] & 1) << bit, west | (flags[0] >> 1) << bit);
                }
                for (rows, heading) in [(east, Heading::East), (west, Heading::West)] {
                    let crossings = ones(rows).map(|bit| sector::crossing(band * BAND_ROWS + bit, 0, heading));
                    leaving[heading as usize].extend(crossings);
                }
            }
            if count > 0 {
                dispatch_wide!(self.board.level, simd => take_beams(simd, &mut self.rows[places], band * BAND_ROWS, beams));
            }
        }
        for (place, heading) in [(0, Heading::North), (self.rows.len() - 1, Heading::South)] {
            let lanes = take(&mut self.rows[place].entering[heading as usize]);
            for (lane, bits) in lanes.into_iter().enumerate() {
                leaving[heading as usize].extend(ones(bits).map(|bit| sector::crossing(0, 64 * lane + bit, heading)));
            }
        }
    }
}

/// Moves the beams of a band, whose first row is `top`, to a list.
#[inline(always)]
fn take_beams<S: Simd>(simd: S, rows: &mut [Row], top: usize, beams: &mut Vec<Beam>) {
    let mut rows_with_beams = 0;
    for (index, row) in rows.iter().enumerate() {
        rows_with_beams |= u64::from(!all_beams(simd, row).simd_eq(0).all_true()) << index;
    }
    for index in ones(rows_with_beams) {
        let entering = &mut rows[index].entering;
        let mut lanes_with_beams = 0;
        for (heading, lanes) in entering.iter().enumerate() {
            lanes_with_beams |= nonzero_lanes(simd, lanes) << (8 * heading);
        }
        for place in ones(lanes_with_beams) {
            let (heading, lane) = (Heading::from_index(place / 8), place % 8);
            let mirror = if heading == Heading::West { 63 } else { 0 };
            for bit in ones(std::mem::take(&mut entering[heading as usize][lane])) {
                beams.push(sector::to_beam(Start { row: top + index, col: 64 * lane + (bit ^ mirror), heading }));
            }
        }
    }
}

/// `mem::take`, whose zeros are not always inlined.
#[inline(always)]
fn take(lanes: &mut Lanes) -> Lanes {
    std::mem::replace(lanes, NO_LANES)
}

#[inline(always)]
fn vector<S: Simd>(simd: S, lanes: &Lanes) -> u64x8<S> {
    u64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn nonzero_lanes<S: Simd>(simd: S, lanes: &Lanes) -> u64 {
    !vector(simd, lanes).simd_eq(0).to_bitmask() & 0xFF
}

#[inline(always)]
fn all_beams<S: Simd>(simd: S, row: &Row) -> u64x8<S> {
    let [north, east, south, west] = &row.entering;
    vector(simd, north) | vector(simd, east) | vector(simd, south) | vector(simd, west)
}

/// About how many beams a sweep has sent to the bands above and below, and left within its own. It is 0 only for none.
struct Beams {
    above: usize,
    within: usize,
    below: usize,
}

/// Sweeps all but the first and the last of `rows` down and up. Each row waits for the one before it, so the two sweeps
/// take turns to keep the processor busy.
#[inline(always)]
fn sweep_both_ways<S: Simd>(simd: S, rows: &mut [Row]) -> Beams {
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

    // Beams in one column of a strip are rare enough to count as one.
    let mut within = u64x8::splat(simd, 0);
    for strip in rows[1..last].as_chunks::<8>().0 {
        let mut columns = u64x8::splat(simd, 0);
        for row in strip {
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

/// Moves `arriving` and the row's own beams of that `HEADING` into the row, and all sideways beams along it. Returns the
/// beams that go on with `HEADING`, and those that go back.
#[inline(always)]
fn cross_row<S: Simd, const HEADING: usize>(simd: S, row: &mut Row, arriving: u64x8<S>) -> (u64x8<S>, u64x8<S>) {
    let (stops_vertical, stops_sideways) =
        (vector(simd, &row.planes[STOPS_VERTICAL]), vector(simd, &row.planes[STOPS_SIDEWAYS]));
    let (variant, lit_before) = (vector(simd, &row.planes[VARIANT]), vector(simd, &row.planes[LIT]));
    let beams = arriving | vector(simd, &take(&mut row.entering[HEADING]));

    // A lit splitter has sent its beams already, so it ends every other, as a wall does.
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

/// Runs the beams that are `leaving` or `entering` some tiles toward the high bits, through `open` tiles and onto the
/// first other. Returns the tiles that they enter, and 1 in each lane that one runs out of.
#[inline(always)]
fn run_east<S: Simd>(leaving: u64x8<S>, entering: u64x8<S>, open: u64x8<S>) -> (u64x8<S>, u64x8<S>) {
    let beams = entering | leaving << 1;
    let entered = ((beams & open) + open) ^ open | beams;
    (entered, (entered & open | leaving) >> 63)
}

/// Transposes 64 blocks of 8 bytes into 8 rows of 64 bytes, by three perfect unshuffles.
#[inline(always)]
fn blocks_to_rows<S: Simd>(simd: S, blocks: &[u64; WIDTH]) -> [Lanes; 8] {
    let mut vectors = to_bytes(simd, blocks.as_chunks().0);
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..4 {
            (vectors[pair], vectors[pair + 4]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
        }
    }
    from_bytes(vectors)
}

/// The inverse of [`blocks_to_rows`].
#[inline(always)]
fn rows_to_blocks<S: Simd>(simd: S, rows: &[Lanes; 8]) -> [Lanes; 8] {
    let mut vectors = to_bytes(simd, rows);
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..4 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
        }
    }
    from_bytes(vectors)
}

#[inline(always)]
fn to_bytes<S: Simd>(simd: S, words: &[Lanes]) -> [u8x64<S>; 8] {
    let mut vectors = [u8x64::splat(simd, 0); 8];
    for (bytes, lanes) in vectors.iter_mut().zip(words) {
        *bytes = little_endian(vector(simd, lanes)).bitcast();
    }
    vectors
}

#[inline(always)]
fn from_bytes<S: Simd>(vectors: [u8x64<S>; 8]) -> [Lanes; 8] {
    let mut words = [[0; 8]; 8];
    for (lanes, bytes) in words.iter_mut().zip(vectors) {
        *lanes = little_endian(bytes.bitcast()).to_array();
    }
    words
}

#[inline(always)]
fn little_endian<S: Simd>(words: u64x8<S>) -> u64x8<S> {
    if cfg!(target_endian = "big") { words.swap_bytes() } else { words }
}
