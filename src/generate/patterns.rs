//! The kinds of grid, and the tile that each has at a given place. These must never change.

use super::line::Line;
use crate::Puzzle;
use crate::names::impl_names;

/// A kind of grid. Those with no random part are designed to be hard for a solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Pattern {
    /// Both puzzles: tiles at random. For beam, a few planted tiles lead the light of part 1 to the middle, so that it
    /// lights much of the grid, as in a real input.
    #[default]
    Random,
    /// Both puzzles: tiles at random with nothing planted, for statistics. For seats it is the same as `Random`.
    Uniform,
    /// beam: mirrors at random, and no splitter.
    Mirrors,
    /// beam: splitters at random, and no mirror.
    Splitters,
    /// beam: every tile is `-`.
    Dashes,
    /// beam: one path through every tile.
    Path,
    /// beam: one long chain of splitters down the diagonal.
    Stairs,
    /// beam: long chains of separate loops, each of which feeds the next.
    Loops,
    /// beam: a wide fan of separate loops, fed by a chain along the top.
    Fan,
    /// beam: starts that each light two long paths.
    Fork,
    /// seats: seats at random, half of them occupied.
    Mixed,
    /// seats: one narrow passage that winds through the grid.
    Corridor,
    /// seats: many small rooms, a cell apart.
    Rooms,
    /// seats: blocks of seats between wide aisles.
    Aisles,
    /// seats: seats only along the edges, which see each other across the whole floor.
    Far,
}

impl_names!(Pattern, "pattern");

impl Pattern {
    /// Whether the pattern makes grids of `puzzle`.
    pub fn fits(self, puzzle: Puzzle) -> bool {
        let seats = matches!(self, Self::Mixed | Self::Corridor | Self::Rooms | Self::Aisles | Self::Far);
        matches!(self, Self::Random | Self::Uniform) || seats == (puzzle == Puzzle::Seats)
    }

    /// The default share of cells that are not `.`, as in real inputs. It is `None` for a pattern with no random part.
    pub fn default_density(self, puzzle: Puzzle) -> Option<f64> {
        self.random_tiles(puzzle).map(|_| if puzzle == Puzzle::Beam { 0.10 } else { 0.84 })
    }

    /// The four equally likely tiles of a random pattern.
    pub(super) fn random_tiles(self, puzzle: Puzzle) -> Option<[u8; 4]> {
        let tiles = match (self, puzzle) {
            (Self::Random | Self::Uniform, Puzzle::Beam) => br"/\|-",
            (Self::Random | Self::Uniform, Puzzle::Seats) => b"LLLL",
            (Self::Mirrors, _) => br"/\/\",
            (Self::Splitters, _) => b"|-|-",
            (Self::Mixed, _) => b"L#L#",
            _ => return None,
        };
        Some(*tiles)
    }

    /// Writes a designed pattern's cells of `line` from the one at `first` on.
    ///
    /// A line is periodic between a few breaks, so only one period of each segment is worked out, and the rest is
    /// copied.
    pub(super) fn fill(self, line: Line, first: usize, out: &mut [u8], width: usize, height: usize) {
        let (mut start, end) = (first, first + out.len());
        let mut breaks = self.breaks(line, width, height);
        breaks.sort_unstable();
        for stop in breaks.into_iter().chain([end]).map(|stop| stop.clamp(first, end)) {
            fill_periodic(&mut out[start - first..stop - first], self.period(line), |period| {
                for (cell, (row, col)) in period.iter_mut().zip((start..).map(|along| line.cell(along))) {
                    *cell = self.tile(row, col, width, height);
                }
            });
            start = stop;
        }
    }

    /// The distance at which `line` repeats itself between its [breaks](Self::breaks).
    fn period(self, line: Line) -> usize {
        match (self, line) {
            (Self::Path | Self::Fork, Line::Column(_)) => 2,
            (Self::Loops | Self::Fan, _) => 3,
            (Self::Corridor, Line::Column(_)) => 6,
            (Self::Rooms, Line::Column(_)) => 7,
            (Self::Rooms, Line::Row(_)) => 9,
            (Self::Aisles, _) => 48,
            _ => 1,
        }
    }

    /// The places along `line` at which another segment may begin, in any order.
    fn breaks(self, line: Line, width: usize, height: usize) -> [usize; 10] {
        let side = width / 3;
        let (len, across, fork_dash) = match line {
            Line::Row(row) => (width, row, row + side),
            Line::Column(col) => (height, col, col.saturating_sub(side)),
        };
        let mut breaks = [0; 10];
        let inner: &[usize] = match self {
            Self::Stairs => &[across.saturating_sub(1), across, across + 1, across + 2],
            Self::Fork => {
                let (left, right) = (side.saturating_sub(1), width - side - 1);
                &[left, side, side + 1, fork_dash, fork_dash + 1, right, right + 1, right + 2]
            }
            _ => &[2, len.saturating_sub(2)],
        };
        breaks[..2].copy_from_slice(&[1, len - 1]);
        breaks[2..][..inner.len()].copy_from_slice(inner);
        breaks
    }

    /// The tile of a designed pattern.
    fn tile(self, row: usize, col: usize, width: usize, height: usize) -> u8 {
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

/// Lets `fill` write the first `period` cells of `out`, and repeats them over the rest.
#[inline(always)]
pub(super) fn fill_periodic(out: &mut [u8], period: usize, fill: impl FnOnce(&mut [u8])) {
    let mut done = period.min(out.len());
    fill(&mut out[..done]);
    if let (1, [first, rest @ ..]) = (period, &mut *out) {
        return rest.fill(*first);
    }
    while done < out.len() {
        let len = done.min(out.len() - done);
        out.copy_within(..len, done);
        done += len;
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
/// since a corner would settle at once, and settling would then spread from there too.
fn corridor(row: usize, col: usize, width: usize) -> bool {
    let from_turn = |passage: usize| if passage.is_multiple_of(2) { width - 1 - col } else { col };
    match (row / 3, row % 3) {
        (passage, 2) => from_turn(passage) < 2,
        (passage, 0) => from_turn(passage) > 0,
        (passage, _) => passage == 0 || from_turn(passage - 1) > 0,
    }
}

/// The tile that does in the transposed grid what `tile` does in the original.
#[inline(always)]
pub(super) fn transposed(tile: u8) -> u8 {
    match tile {
        b'|' => b'-',
        b'-' => b'|',
        _ => tile,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_part_of_a_line_has_the_tiles_of_its_pattern() {
        let sides = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 30, 31, 32, 110];
        let sizes = sides.into_iter().flat_map(|width| sides.map(|height| (width, height)));
        let designed = Pattern::ALL.iter().filter(|pattern| pattern.random_tiles(Puzzle::Beam).is_none());
        for (pattern, (width, height)) in designed.flat_map(|pattern| sizes.clone().map(move |size| (pattern, size))) {
            let rows = (0..height).map(|row| (Line::Row(row), width));
            for (line, len) in rows.chain((0..width).map(|col| (Line::Column(col), height))) {
                let cells = (0..len).map(|along| line.cell(along));
                let expected: Vec<u8> = cells.map(|(row, col)| pattern.tile(row, col, width, height)).collect();
                for part in [0..len, len / 3..len, 0..len / 2] {
                    let mut out = vec![0; part.len()];
                    pattern.fill(line, part.start, &mut out, width, height);
                    assert_eq!(out, expected[part], "{pattern}, {width}x{height}, through {:?}", line.cell(0));
                }
            }
        }
    }
}
