//! Seat grids that settle under both rules.
//!
//! Part 2 always settles: a flipping seat needs five flipping neighbors, and the first one in reading order has at most
//! four. In part 1, a line of floor cuts the grid into independent rooms, as the aisles of real
//! inputs nearly do. So the grid is tiled with small random rooms, each of which has been run and seen to settle.

use tracing::{Dispatch, dispatcher, subscriber::NoSubscriber};

use super::chooser::Scatter;
use super::noise::{Noise, mix};
use crate::phase::phase;
use crate::seats::{Outcome, Run, Solver};
use crate::{Grid, Puzzle, Result, parallel};

/// The floor cells wanted inside a room. Many more, and hardly any room settles.
const HOLES: f64 = 8.0;
/// The total cells of a *stock*: the different rooms of one size, from which each room of the grid is drawn.
const STOCK_CELLS: usize = 1 << 19;
/// After this many attempts that do not settle, a room is tried with fewer holes.
const ATTEMPTS_PER_DENSITY: u64 = 32;

pub(super) struct Rooms {
    seed: u64,
    /// A room's side, plus one for its aisle.
    pitch: usize,
    width: usize,
    height: usize,
    /// The texts of whole rooms, and of those cut by the right edge, the bottom edge, and both.
    stocks: [Vec<Vec<u8>>; 4],
}

impl Rooms {
    pub fn new(width: usize, height: usize, density: f64, seed: u64) -> Result<Self> {
        phase!("generate");
        let holes = |pitch: f64| (pitch - 1.0).powi(2) - density * pitch.powi(2);
        let pitch = (8..1024).find(|&pitch| holes(pitch as f64) >= HOLES).unwrap_or(1024);
        let inside = |side: usize| (side - side / pitch) as f64 / side as f64;
        let density = (density / (inside(width) * inside(height))).min(1.0);
        // Along a side: the size and the count of the whole rooms, and of the room that the edge cuts.
        let along = |side: usize| [(pitch - 1, side / pitch), (side % pitch, (side % pitch).min(1))];

        // Keeps a room's run out of the recorded phases. `Dispatch::none` would disable those spans for good.
        let muted = Dispatch::new(NoSubscriber::new());
        let mut stocks: [Vec<Vec<u8>>; 4] = Default::default();
        for (kind, stock) in stocks.iter_mut().enumerate() {
            let ((cols, across), (rows, down)) = (along(width)[kind % 2], along(height)[kind / 2]);
            stock.resize((across * down).min(STOCK_CELLS.div_ceil((cols * rows).max(64))), Vec::new());
            parallel::for_each(parallel::threads_for((width * height) as u64), stock.iter_mut(), |index, room| {
                let seed = mix(seed).wrapping_add((4 * index + kind) as u64);
                *room = dispatcher::with_default(&muted, || settling_room(cols, rows, density, seed))?;
                Ok(())
            })?;
        }
        Ok(Self { seed, pitch, width, height, stocks })
    }

    /// Writes the cells of `row` from column `left` on.
    pub fn fill(&self, row: usize, left: usize, out: &mut [u8]) {
        let Self { pitch, .. } = *self;
        out.fill(b'.');
        if row % pitch == pitch - 1 {
            return;
        }
        let noise = Noise::new(self.seed, row / pitch);
        for room_col in left / pitch..(left + out.len()).div_ceil(pitch) {
            let kind =
                usize::from(room_col == self.width / pitch) + 2 * usize::from(row / pitch == self.height / pitch);
            let (stock, cols) = (&self.stocks[kind], (pitch - 1).min(self.width - room_col * pitch));
            let room = &stock[(noise.at(room_col as u32) % stock.len() as u32) as usize];
            let cells = room[row % pitch * (cols + 1)..][..cols]
                .get(left.saturating_sub(room_col * pitch)..)
                .unwrap_or_default();
            let out = &mut out[(room_col * pitch).saturating_sub(left)..];
            let len = cells.len().min(out.len());
            out[..len].copy_from_slice(&cells[..len]);
        }
    }
}

fn settling_room(cols: usize, rows: usize, mut density: f64, seed: u64) -> Result<Vec<u8>> {
    for attempt in 1.. {
        let (scatter, seed) = (Scatter::new(density, *b"LLLL"), mix(seed).wrapping_add(attempt));
        let cell = move |row, col| scatter.tile(Noise::new(seed, row).at(col));
        let line = |row| (0..cols as u32).map(move |col| cell(row, col)).chain([b'\n']);
        let text: Vec<u8> = (0..rows).flat_map(line).collect();
        if Solver::new(&Grid::from_bytes(Puzzle::Seats, &text)?).run(Run::PART1)?.outcome == Outcome::Settled {
            return Ok(text);
        }
        // Full rooms settle readily. Should even those fail, bare floor ends the search.
        if attempt % ATTEMPTS_PER_DENSITY == 0 {
            density = if attempt < 16 * ATTEMPTS_PER_DENSITY { f64::midpoint(density, 1.0) } else { 0.0 };
        }
    }
    unreachable!("bare floor has settled")
}
