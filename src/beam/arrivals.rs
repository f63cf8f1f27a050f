//! Playing the light one tile at a time, in the order in which it arrives: a level-synchronous breadth-first search.
//!
//! The beams of one moment are independent, and what a tile does to one is read from a table. So the inner loop has no
//! branch to mispredict, and the blocks of later beams can be prefetched.

use std::ops::ControlFlow;

use super::board::{Board, ROW, Spot};
use super::flood;
use super::solver::Solver;
use super::start::{Heading, Start};
use crate::memory::{Buffer, List};
use crate::phase::phase;
use crate::prefetch::prefetch;
use crate::progress::ProgressRef;
use crate::simd::dispatch;
use crate::{Region, Result, Tiles};

impl Solver<'_> {
    /// Calls `visit` once for each tile in `region` that `start` energizes: with its row, its column, and the time at
    /// which the light first enters it.
    ///
    /// A time is the number of tiles that the light has crossed by then, and never falls from one call to the next. The
    /// light is followed, on one thread, only until it has reached all those tiles.
    /// A region that reaches past the grid is cut to it.
    pub fn times(&self, start: Start, region: Region, mut visit: impl FnMut(usize, usize, u64)) -> Result<()> {
        self.check(start)?;
        let (board, region) = (self.board()?, region.cut_to(self.grid)?);
        let mut tiles_left =
            if region == self.grid.region() { u64::MAX } else { self.count_lit(&board, start, region)? };
        let visit_inside = |time, states: &[State]| {
            for Start { row, col, .. } in states.iter().map(|state| state.to_start()) {
                if row.wrapping_sub(region.row) < region.height && col.wrapping_sub(region.col) < region.width {
                    visit(row, col, time);
                    tiles_left -= 1;
                }
            }
            if tiles_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        search(&board, start, Notify::EachTile, self.progress, visit_inside).map(drop)
    }

    /// For each heading, in the order of [`Heading::ALL`], the tiles that the light from `start` enters with it.
    pub fn headings(&self, start: Start) -> Result<[Tiles; 4]> {
        self.check(start)?;
        let board = self.board()?;
        let entered = search(&board, start, Notify::EachHeading, self.progress, |_, _| ControlFlow::Continue(()))?;
        let tiles = |heading: usize| {
            self.progress.check()?;
            Tiles::from_rows(board.width, board.height, |row, out| {
                let block_row = &entered[row / 8 * board.stride..][..board.stride];
                for (out, blocks) in out.iter_mut().zip(block_row.chunks(8)) {
                    *out = blocks.iter().rev().fold(0, |bits, block| bits << 8 | block[heading] >> (row % 8 * 8) & ROW);
                }
            })
        };
        Ok([tiles(0)?, tiles(1)?, tiles(2)?, tiles(3)?])
    }

    /// The tiles of `region` that `start` energizes, by a flood, which is many times faster than the search.
    fn count_lit(&self, board: &Board, start: Start, region: Region) -> Result<u64> {
        phase!("flood");
        let lit = flood::from_any_tile(board, start, self.progress)?;
        let mut count = 0;
        for row in region.rows() {
            let spots = region.cols().map(|col| Spot::at(row, col, board.stride));
            count += spots.filter(|spot| lit.contains(*spot)).count() as u64;
            self.progress.check()?;
        }
        Ok(count)
    }
}

/// A state of the search, which is a beam about to enter a tile: `row << 33 | col << 2 | heading`. A move or a turn is
/// one addition, and a move off the top or the left wraps to a row or a column that no grid has.
#[derive(Clone, Copy, Default, bytemuck::Zeroable)]
struct State(u64);

impl State {
    const ROW_SHIFT: u32 = 33;
    const COL_SHIFT: u32 = 2;

    const fn new(Start { row, col, heading }: Start) -> Self {
        Self((row as u64) << Self::ROW_SHIFT | (col as u64) << Self::COL_SHIFT | heading as u64)
    }

    #[inline(always)]
    fn to_start(self) -> Start {
        let (row, col) = (self.0 >> Self::ROW_SHIFT, (self.0 % (1 << Self::ROW_SHIFT)) >> Self::COL_SHIFT);
        Start { row: row as usize, col: col as usize, heading: Heading::from_index(self.0 as usize) }
    }

    /// What to add to a state that enters a tile with `heading`, for one that enters the next tile with `onward`.
    const fn offset(heading: Heading, onward: Heading) -> u64 {
        let step: i64 = if onward.axis() == 0 { 1 << Self::ROW_SHIFT } else { 1 << Self::COL_SHIFT };
        ((if onward.ascends() { step } else { -step }) + onward as i64 - heading as i64) as u64
    }
}

/// The states that leave a tile, as offsets from the one that enters it.
#[derive(Clone, Copy)]
struct Exits {
    offsets: [u64; 2],
    count: usize,
}

/// By the tile's three bits in its block, `stops[0] | stops[1] << 1 | variant << 2`, and by the heading.
static EXITS: [[Exits; 4]; 8] = {
    let mut exits = [[Exits { offsets: [0; 2], count: 0 }; 4]; 8];
    let mut index = 0;
    while index < 8 * 4 {
        let (tile, heading) = (index / 4, Heading::from_index(index));
        let [one, other] = heading.turns();
        let (is_stopped, is_mirror, variant) = (tile >> heading.axis() & 1 == 1, tile & 3 == 3, tile >> 2);
        let (first, count) = match (is_stopped, is_mirror) {
            (false, _) => (heading, 1),
            (true, true) => (heading.turns()[variant], 1),
            (true, false) => (one, 2),
        };
        exits[tile][heading as usize] =
            Exits { offsets: [State::offset(heading, first), State::offset(heading, other)], count };
        index += 1;
    }
    exits
};

/// Which states a search reports: the first into each tile with each heading, or the first with any.
#[derive(Clone, Copy, PartialEq)]
enum Notify {
    EachHeading,
    EachTile,
}

/// For each block and heading, the tiles that a beam has entered.
type Entered = Buffer<[u64; 4]>;

/// The states that are moved at once. Their successors stay in the first-level cache.
const BATCH: usize = 1024;
/// The prefetch distance, in states. The beams of a large grid are far apart, and each is a cache miss.
const LOOKAHEAD: usize = 32;

/// Calls `visit` with a time and a batch of its states, in the order of time, until it breaks.
fn search(
    board: &Board,
    start: Start,
    notify: Notify,
    progress: ProgressRef,
    mut visit: impl FnMut(u64, &[State]) -> ControlFlow<()>,
) -> Result<Entered> {
    phase!("spread");
    let mut entered = Entered::sparse(board.blocks.len())?;
    let (mut now, mut next, mut time) = (List::default(), List::default(), 0);
    now.push(State::new(start))?;
    let mut firsts = [State::default(); BATCH];
    while !now.is_empty() {
        next.clear();
        for states in now.chunks(BATCH) {
            progress.check()?;
            next.reserve(2 * states.len())?;
            let onward = next.spare();
            let moved = dispatch!(board.level, advance(board, &mut entered, notify, states, onward, &mut firsts));
            next.keep(moved.onward);
            if visit(time, &firsts[..moved.firsts]).is_break() {
                return Ok(entered);
            }
        }
        std::mem::swap(&mut now, &mut next);
        time += 1;
    }
    Ok(entered)
}

/// How many states [`advance`] has written to each list.
struct Moved {
    onward: usize,
    firsts: usize,
}

/// Lets `states` enter their tiles. It writes their successors to `onward`, and those to report to `firsts`.
#[inline(always)]
fn advance(
    board: &Board,
    entered: &mut [[u64; 4]],
    notify: Notify,
    states: &[State],
    onward: &mut [State],
    firsts: &mut [State; BATCH],
) -> Moved {
    debug_assert!(states.len() <= BATCH && onward.len() >= 2 * states.len());
    let Board { blocks, stride, width, height, .. } = *board;
    let mut moved = Moved { onward: 0, firsts: 0 };
    for (index, &state) in states.iter().enumerate() {
        let Start { row, col, .. } = states[(index + LOOKAHEAD).min(states.len() - 1)].to_start();
        let later_block = (row / 8).wrapping_mul(stride).wrapping_add(col / 8);
        prefetch(blocks, later_block);
        prefetch(entered, later_block);

        let Start { row, col, heading } = state.to_start();
        if row >= height || col >= width {
            continue;
        }
        let spot = Spot::at(row, col, stride);
        let bit_of = |tiles: u64| (tiles >> spot.bit() & 1) as usize;
        let (block, seen) = (blocks[spot.block()], &mut entered[spot.block()]);
        let with_heading = seen[heading as usize];
        let told = if notify == Notify::EachTile { seen[0] | seen[1] | seen[2] | seen[3] } else { with_heading };
        seen[heading as usize] |= spot.mask();

        // To avoid a branch, each state is written, and the next overwrites one that does not count.
        let exits =
            &EXITS[bit_of(block.stops[0]) | bit_of(block.stops[1]) << 1 | bit_of(block.variant) << 2][heading as usize];
        onward[moved.onward + 1] = State(state.0.wrapping_add(exits.offsets[1]));
        onward[moved.onward] = State(state.0.wrapping_add(exits.offsets[0]));
        moved.onward += exits.count * bit_of(!with_heading);
        firsts[moved.firsts % BATCH] = state;
        moved.firsts += bit_of(!told);
    }
    moved
}
