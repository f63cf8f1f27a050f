//! The kinds of grid, and the tile that each has at a given place. These must never change.

use super::noise::Scatter;
use crate::Puzzle;
use crate::names::named_enum;

named_enum! {
    /// A kind of grid. Those with no random part are designed to be hard for a solver.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Pattern as "pattern" {
        /// Both puzzles: tiles at random, as dense as in real inputs.
        #[default]
        Random = "random",
        /// beam: mirrors at random, and no splitter.
        Mirrors = "mirrors",
        /// beam: splitters at random, and no mirror.
        Splitters = "splitters",
        /// beam: every tile is `-`.
        Dashes = "dashes",
        /// beam: one path through every tile.
        Path = "path",
        /// beam: one long chain of splitters down the diagonal.
        Stairs = "stairs",
        /// beam: long chains of separate loops, each of which feeds the next.
        Loops = "loops",
        /// beam: a wide fan of separate loops, fed by a chain along the top.
        Fan = "fan",
        /// beam: starts that each light two long paths. The worst case known for counting every start.
        Fork = "fork",
        /// seats: seats at random, half of them occupied.
        Mixed = "mixed",
        /// seats: one narrow passage that winds through the grid.
        Corridor = "corridor",
        /// seats: many small rooms, a cell apart.
        Rooms = "rooms",
        /// seats: blocks of seats between wide aisles.
        Aisles = "aisles",
        /// seats: seats only along the edges, which see each other across the whole floor.
        Far = "far",
    }
}

impl Pattern {
    /// Whether the pattern makes grids of `puzzle`.
    pub fn fits(self, puzzle: Puzzle) -> bool {
        let seats = matches!(self, Self::Mixed | Self::Corridor | Self::Rooms | Self::Aisles | Self::Far);
        self == Self::Random || seats == (puzzle == Puzzle::Seats)
    }

    /// The random tiles of a pattern that has them.
    pub(super) fn scatter(self, puzzle: Puzzle, density: f64) -> Option<Scatter> {
        let tiles = match (self, puzzle) {
            (Self::Random, Puzzle::Beam) => br"/\|-",
            (Self::Random, Puzzle::Seats) => b"LLLL",
            (Self::Mirrors, _) => br"/\/\",
            (Self::Splitters, _) => b"|-|-",
            (Self::Mixed, _) => b"L#L#",
            _ => return None,
        };
        Some(Scatter::new(density, *tiles))
    }

    /// The tile of a designed pattern.
    #[inline(always)]
    pub(super) fn tile(self, row: usize, col: usize, width: usize, height: usize) -> u8 {
        let seat = |present: bool| if present { b'L' } else { b'.' };
        match self {
            Self::Dashes => b'-',
            Self::Path => winding(row, col, width),
            Self::Stairs if col == row => b'|',
            Self::Stairs if col + 1 == row => b'-',
            Self::Loops => LOOP[row % 3][col % 3],
            Self::Fan if row < 2 => [br"./\", br".|\"][row][col % 3],
            Self::Fan if row + 2 >= height => [br"/-\", br"\./"][row + 2 - height][col % 3],
            Self::Fork => fork(row, col, width),
            Self::Corridor => seat(corridor(row, col, width)),
            Self::Rooms => seat(row % 7 < 6 && col % 9 < 8),
            Self::Aisles => seat(row % 48 < 16 && col % 48 < 16),
            Self::Far => seat(row.min(height - 1 - row).min(col).min(width - 1 - col) < 2),
            _ => b'.',
        }
    }
}

/// A beam from the left splits at the `|`. One half circles back into it, and the other goes on to the next loop.
const LOOP: [&[u8; 3]; 3] = [br"/\.", br"|//", br"\./"];

/// A path that runs east along the even rows and back along the odd ones.
fn winding(row: usize, col: usize, width: usize) -> u8 {
    match col {
        _ if col + 1 == width => br"\/"[row % 2],
        0 if row > 0 => br"\/"[row % 2],
        _ => b'.',
    }
}

/// A winding path in each outer third. Each column between them has a `-` on a row of its own, which sends the beam
/// to a column of `|` on either side, and each of those leads into the top of its path.
fn fork(row: usize, col: usize, width: usize) -> u8 {
    let side = width / 3;
    if col >= width - side - 1 {
        return right_of_fork(row, col + side + 1 - width, side);
    }
    match side.checked_sub(col).map(|inward| right_of_fork(row, inward, side)) {
        Some(b'/') => b'\\',
        Some(b'\\') => b'/',
        Some(tile) => tile,
        None if col - side == row => b'-',
        None => b'.',
    }
}

fn right_of_fork(row: usize, col: usize, side: usize) -> u8 {
    match (row, col) {
        (0, 0) => b'/',
        (_, 0) => b'|',
        _ => winding(row, col - 1, side),
    }
}

/// Passages two seats wide with a row of floor between them, joined at alternate ends. Their outer corners are cut off,
/// since a corner would settle at once and give the run a second place to start from.
fn corridor(row: usize, col: usize, width: usize) -> bool {
    let from_turn = |passage: usize| if passage.is_multiple_of(2) { width - 1 - col } else { col };
    match (row / 3, row % 3) {
        (passage, 2) => from_turn(passage) < 2,
        (passage, 0) => from_turn(passage) > 0,
        (passage, _) => passage == 0 || from_turn(passage - 1) > 0,
    }
}

/// Tiles that lead the beam of part 1 to the middle of a random grid and split it eight ways there. Left to chance, it
/// would often leave by the corner's two edges after a few tiles.
#[derive(Clone, Copy)]
pub(super) struct LeadIn {
    row: usize,
    col: usize,
    arm: usize,
}

impl LeadIn {
    pub fn new(width: usize, height: usize) -> Option<Self> {
        (width.min(height) >= 8).then_some(Self { row: height / 2, col: width / 2, arm: width.min(height) / 4 })
    }

    /// Calls `put` with each run of columns in `row` and the tile for it. Later runs overwrite earlier ones.
    #[inline(always)]
    pub fn runs(self, row: usize, mut put: impl FnMut(std::ops::Range<usize>, u8)) {
        let (left, right) = (self.col - self.arm, self.col + self.arm);
        if row == 0 || row == self.row {
            put(if row == 0 { 0..self.col } else { left..right }, b'.');
        }
        if row <= self.row {
            let trunk = if row == self.row { b'-' } else { b'.' };
            put(self.col..self.col + 1, if row == 0 { b'\\' } else { trunk });
        }
        let branch = match row.abs_diff(self.row) {
            0 => b'|',
            distance if distance < self.arm => b'.',
            distance if distance == self.arm => b'-',
            _ => return,
        };
        put(left..left + 1, branch);
        put(right..right + 1, branch);
    }
}

/// The tile that does in the transposed grid what `tile` does in the original.
pub(super) fn transposed(tile: u8) -> u8 {
    match tile {
        b'|' => b'-',
        b'-' => b'|',
        _ => tile,
    }
}
