//! The two puzzles and their tiles.

use crate::names::impl_names;

/// Which puzzle a grid belongs to, and so which tiles it may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Puzzle {
    /// Mirrors and splitters: `.`, `/`, `\`, `|` and `-`.
    Beam,
    /// Floor and seats: `.`, `L` and `#`.
    Seats,
}

impl_names!(Puzzle, "puzzle");

impl Puzzle {
    /// The characters that its grids are written in, with `.` first.
    #[inline(always)]
    pub fn tiles(self) -> &'static [u8] {
        match self {
            Self::Beam => br"./\|-",
            Self::Seats => b".L#",
        }
    }
}

/// Tiles for a message, apart by spaces.
pub(crate) fn spell(tiles: &[u8]) -> String {
    tiles.iter().map(|&tile| char::from(tile).to_string()).collect::<Vec<_>>().join(" ")
}
