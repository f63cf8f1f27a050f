//! Where beams begin, and what a tile does to one.

use crate::Grid;
use crate::names::named_enum;

named_enum! {
    /// The way a beam travels.
    pub enum Heading as "heading" {
        /// Toward row 0.
        North = "north",
        /// Away from column 0.
        East = "east",
        /// Away from row 0.
        South = "south",
        /// Toward column 0.
        West = "west",
    }
}

impl Heading {
    /// The one or two headings with which a beam leaves `tile`.
    pub(super) fn past(self, tile: u8) -> (Self, Option<Self>) {
        match (tile, self) {
            (b'/', _) => (Self::ALL[self as usize ^ 1], None),
            (b'\\', _) => (Self::ALL[self as usize ^ 3], None),
            (b'|', Self::East | Self::West) => (Self::North, Some(Self::South)),
            (b'-', Self::North | Self::South) => (Self::East, Some(Self::West)),
            _ => (self, None),
        }
    }
}

/// A beam entering a tile, which then acts on it. Rows and columns count from 0, from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Start {
    /// The tile's row.
    pub row: usize,
    /// The tile's column.
    pub col: usize,
    /// The way the beam travels as it enters.
    pub heading: Heading,
}

impl Start {
    /// The start of part 1: the top left tile, heading east.
    pub const PART1: Self = Self { row: 0, col: 0, heading: Heading::East };

    /// The beam that leaves this tile with `heading`, unless that is off the grid.
    pub(super) fn onward(self, heading: Heading, grid: &Grid) -> Option<Self> {
        let row = self.row.wrapping_add_signed([-1, 0, 1, 0][heading as usize]);
        let col = self.col.wrapping_add_signed([0, 1, 0, -1][heading as usize]);
        (row < grid.height() && col < grid.width()).then_some(Self { row, col, heading })
    }
}

/// The edge starts in their official order, or every `step`-th of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EdgeStarts {
    width: usize,
    height: usize,
    first: usize,
    step: usize,
}

impl EdgeStarts {
    pub fn all(grid: &Grid) -> Self {
        Self::dealt(grid, 0, 1)
    }

    /// The starts that player number `hand` gets when they are dealt round to `hands` players.
    pub fn dealt(grid: &Grid, hand: usize, hands: usize) -> Self {
        Self { width: grid.width(), height: grid.height(), first: hand, step: hands }
    }

    /// Every `step`-th of these.
    pub fn thinned(self, step: usize) -> Self {
        Self { step: self.step * step, ..self }
    }

    pub fn len(self) -> usize {
        (2 * (self.width + self.height)).saturating_sub(self.first).div_ceil(self.step)
    }

    /// The official place of the start at `index`.
    pub fn place(self, index: usize) -> usize {
        self.first + index * self.step
    }

    /// The index of the start of part 1, if it is among these.
    pub fn part1(self) -> Option<usize> {
        (2 * self.width).checked_sub(self.first).filter(|gap| gap % self.step == 0).map(|gap| gap / self.step)
    }

    #[inline]
    pub fn get(self, index: usize) -> Start {
        let Self { width, height, .. } = self;
        let (row, col, heading) = match self.place(index) {
            place if place < width => (0, place, Heading::South),
            place if place < 2 * width => (height - 1, place - width, Heading::North),
            place if place < 2 * width + height => (place - 2 * width, 0, Heading::East),
            place => (place - 2 * width - height, width - 1, Heading::West),
        };
        Start { row, col, heading }
    }
}
