//! Where beams begin.

use std::fmt;
use std::str::FromStr;

use crate::names::impl_names;
use crate::{Error, ErrorKind, Grid, Result};

/// The way a beam travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Heading {
    /// Toward row 0.
    North,
    /// Away from column 0.
    East,
    /// Away from row 0.
    South,
    /// Toward column 0.
    West,
}

impl_names!(Heading, "heading");

impl Heading {
    /// The inverse of `as usize`, modulo 4.
    #[inline(always)]
    pub(crate) const fn from_index(index: usize) -> Self {
        match index & 3 {
            0 => Self::North,
            1 => Self::East,
            2 => Self::South,
            _ => Self::West,
        }
    }

    /// 0 for north and south, and 1 for east and west.
    #[inline(always)]
    pub(crate) const fn axis(self) -> usize {
        self as usize & 1
    }

    /// Whether the row or column number grows this way.
    #[inline(always)]
    pub(crate) const fn ascends(self) -> bool {
        matches!(self, Self::East | Self::South)
    }

    #[inline(always)]
    pub(crate) const fn reversed(self) -> Self {
        Self::from_index(self as usize ^ 2)
    }

    /// The two headings at right angles.
    #[inline(always)]
    pub(crate) const fn turns(self) -> [Self; 2] {
        [Self::from_index(self as usize ^ 1), Self::from_index(self as usize ^ 3)]
    }
}

/// A beam entering a tile, which then acts on it. Rows and columns count from 0, from the top left.
///
/// As text it is `ROW,COL,HEADING`, such as `0,3,south`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

    /// Fails unless it lies in a grid of this size.
    pub(crate) fn check_within(self, width: usize, height: usize) -> Result<()> {
        let Self { row, col, .. } = self;
        if row < height && col < width {
            return Ok(());
        }
        let (last_row, last_col) = (height - 1, width - 1);
        let message = format!("the start {row},{col} is outside the grid, whose last tile is {last_row},{last_col}");
        Err(Error::new(ErrorKind::BadOption, message))
    }

    /// The same beam one tile on. Its row or column may wrap below 0.
    #[inline(always)]
    pub(crate) fn onward(self) -> Self {
        let row = self.row.wrapping_add_signed([-1, 0, 1, 0][self.heading as usize]);
        let col = self.col.wrapping_add_signed([0, 1, 0, -1][self.heading as usize]);
        Self { row, col, ..self }
    }
}

impl fmt::Display for Start {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{},{}", self.row, self.col, self.heading)
    }
}

impl FromStr for Start {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::new(ErrorKind::BadOption, "a start is ROW,COL,HEADING, such as 0,3,south");
        let [row, col, heading] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(malformed());
        };
        let number = |digits: &str| digits.parse().map_err(|_| malformed());
        Ok(Self { row: number(row)?, col: number(col)?, heading: heading.to_lowercase().parse()? })
    }
}

/// The fractional parts of its multiples spread evenly, and have no period that a grid could share.
const GOLDEN_RATIO: f64 = 1.618_033_988_75;

/// The edge starts in the order of `Solver::all_starts`, or every `step`-th of them. A start's *place* is its number
/// among all, and its *index* is its number among these.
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

    /// All the starts of a grid of this size.
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, first: 0, step: 1 }
    }

    /// Every `step`-th start, from the place `first` on.
    pub fn dealt(grid: &Grid, first: usize, step: usize) -> Self {
        Self { first, step, ..Self::new(grid.width(), grid.height()) }
    }

    pub fn len(self) -> usize {
        (2 * (self.width + self.height)).saturating_sub(self.first).div_ceil(self.step)
    }

    pub fn place(self, index: usize) -> usize {
        self.first + index * self.step
    }

    /// The index of an edge start, if it is among these.
    #[inline]
    pub fn index(self, start: Start) -> Option<usize> {
        let place = match start.heading {
            Heading::South => start.col,
            Heading::North => self.width + start.col,
            Heading::East => 2 * self.width + start.row,
            Heading::West => 2 * self.width + self.height + start.row,
        };
        let gap = place.checked_sub(self.first)?;
        if self.step == 1 { Some(gap) } else { gap.is_multiple_of(self.step).then(|| gap / self.step) }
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

    /// Up to `count` starts from all round the grid.
    pub fn samples(self, count: usize) -> impl Iterator<Item = Start> {
        spread_over(self.len(), count).map(move |index| self.get(index))
    }
}

/// Up to `count` numbers below `len`, in an order whose every prefix is evenly spread.
pub(crate) fn spread_over(len: usize, count: usize) -> impl Iterator<Item = usize> {
    (1..=count.min(len)).map(move |sample| ((sample as f64 * GOLDEN_RATIO).fract() * len as f64) as usize)
}
