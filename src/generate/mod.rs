//! Seeded grids, in memory or streamed.
//!
//! The same options give the same bytes on any machine, with any number of threads, and in any later release. Only
//! [settling](Generator::settling) grids may differ between releases.
//!
//! ```
//! use gridsolve::generate::{Generator, Pattern};
//! use gridsolve::{Puzzle, beam};
//!
//! let grid = Generator::new(Puzzle::Beam, 300, 200).pattern(Pattern::Path).grid()?;
//! assert_eq!(beam::solve(&grid)?.part1.energized, 300 * 200);
//! # Ok::<(), gridsolve::Error>(())
//! ```

mod chooser;
mod lead_in;
mod line;
mod noise;
mod painter;
mod patterns;
mod random;
mod settling;

use std::io::Write;
use std::ops::Range;

use fearless_simd::Level;

use crate::grid::Groups;
use crate::memory::Buffer;
use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Grid, Progress, Puzzle, Region, Result, grid, parallel};
use chooser::{Mixture, Scatter};
use lead_in::LeadIn;
use painter::{GridPainter, TileSource};
pub use patterns::Pattern;
use settling::Rooms;

/// The bytes that are written at a time.
const BUFFER: usize = 4 << 20;
/// The bytes that one thread makes at a time.
const PIECE: usize = 64 << 10;

/// The options for a generated grid. Its work runs in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Generator<'a> {
    puzzle: Puzzle,
    width: usize,
    height: usize,
    seed: u64,
    density: Option<f64>,
    pattern: Pattern,
    tiles: Option<&'a str>,
    motif: Option<&'a Grid>,
    transposed: bool,
    settling: bool,
    progress: ProgressRef<'a>,
}

impl<'a> Generator<'a> {
    /// A random grid that is as dense as a real input, with seed 0.
    pub fn new(puzzle: Puzzle, width: usize, height: usize) -> Self {
        let (pattern, progress) = (Pattern::Random, ProgressRef::default());
        Self {
            puzzle,
            width,
            height,
            seed: 0,
            density: None,
            pattern,
            tiles: None,
            motif: None,
            transposed: false,
            settling: false,
            progress,
        }
    }

    /// Chooses the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the share of cells that are not `.`, from 0 to 1, for a pattern with a random part.
    pub fn density(self, density: f64) -> Self {
        Self { density: Some(density), ..self }
    }

    /// Chooses the kind of grid.
    pub fn pattern(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }

    /// Scatters these tiles in place of a pattern, each occurrence equally likely: `"//|"` gives two `/` for each `|`.
    ///
    /// They may not include `.`, whose share the density sets. Nothing is planted to lead the beam of part 1 inward.
    pub fn tiles(self, tiles: &'a str) -> Self {
        Self { tiles: Some(tiles), ..self }
    }

    /// Repeats `motif` across and down in place of a pattern, cut off at the size. It takes no density.
    pub fn repeat(self, motif: &'a Grid) -> Self {
        Self { motif: Some(motif), ..self }
    }

    /// Whether the pattern's rows become the grid's columns. The size stays the one asked for.
    pub fn transposed(self, transposed: bool) -> Self {
        Self { transposed, ..self }
    }

    /// Whether a random seats grid is made to settle under both rules, as real inputs do.
    pub fn settling(self, settling: bool) -> Self {
        Self { settling, ..self }
    }

    /// Counts rows in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &'a Progress) -> Self {
        Self { progress: ProgressRef(Some(progress)), ..self }
    }

    /// The grid, in memory. Its text is never held.
    pub fn grid(&self) -> Result<Grid> {
        self.grid_rows(0..self.height)
    }

    /// The width and the height.
    #[cfg(feature = "mpi")]
    pub(crate) fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    /// Everything that determines the grid: the options as text, and the motif.
    #[cfg(feature = "mpi")]
    pub(crate) fn description(&self) -> (String, Option<&'a Grid>) {
        (format!("{:?}", Self { progress: ProgressRef::default(), ..*self }), self.motif)
    }

    /// Some rows, at least one, as a grid of their own. The limit on cells holds for those rows alone.
    pub(crate) fn grid_rows(&self, rows: Range<usize>) -> Result<Grid> {
        self.check_options()?;
        grid::check_size(self.width, rows.len()).and(grid::check_size(1, self.height))?;
        debug_assert!(!rows.is_empty() && rows.end <= self.height);
        let painter = self.painter()?;
        if painter.packs(self.width) {
            let pack = |groups: &mut Groups| painter.pack(rows.start, groups);
            return Grid::from_groups(self.puzzle, self.width, rows.len(), self.progress, pack);
        }
        Grid::paint(self.puzzle, self.width, rows.len(), self.progress, |region, out| {
            painter.paint(Region { row: rows.start + region.row, ..region }, out, region.width);
        })
    }

    /// Writes the grid with LF line ends, in a few megabytes of memory whatever its size.
    pub fn write_to(&self, mut out: impl Write) -> Result<()> {
        self.check()?;
        let painter = self.painter()?;
        self.progress.expect(self.height as u64);
        let bytes = (self.width + 1) * self.height;
        let (mut ready, mut next) = (Buffer::default(), Buffer::default());
        for offset in (0..bytes).step_by(BUFFER) {
            next.resize(BUFFER.min(bytes - offset))?;
            let mut painted = Ok(());
            if ready.is_empty() {
                painted = self.paint_text(&painter, offset, &mut next);
            } else {
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| painted = self.paint_text(&painter, offset, &mut next));
                    out.write_all(&ready)
                })?;
            }
            painted?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(out.write_all(&ready).and_then(|()| out.flush())?)
    }

    /// Fills `out` with the grid's text from the byte at `offset` on.
    fn paint_text(&self, painter: &GridPainter, offset: usize, out: &mut [u8]) -> Result<()> {
        let pitch = self.width + 1;
        let finished_rows = (offset + out.len()) / pitch - offset / pitch;
        parallel::for_each(parallel::threads_for(out.len() as u64), out.chunks_mut(PIECE), |index, mut piece| {
            let mut offset = offset + index * PIECE;
            // A piece is the end of a row, whole rows, and the start of a row.
            while !piece.is_empty() {
                let (row, col) = (offset / pitch, offset % pitch);
                let height = if col == 0 { (piece.len() / pitch).max(1) } else { 1 };
                let (lines, rest) = piece.split_at_mut(piece.len().min(height * pitch - col));
                let width = lines.len().min(self.width - col);
                painter.paint(Region { row, col, height, width }, lines, pitch);
                lines.iter_mut().skip(width).step_by(pitch).for_each(|line_end| *line_end = b'\n');
                (offset, piece) = (offset + lines.len(), rest);
            }
            Ok(())
        })?;
        self.progress.advance(finished_rows as u64)
    }

    /// 0 for a pattern with no random part.
    fn density_or_default(&self) -> f64 {
        self.density.or(self.pattern.default_density(self.puzzle)).unwrap_or(0.0)
    }

    /// Fails if the options do not go together or the size is past the limit, as making the grid would, but without
    /// any work.
    pub fn check(&self) -> Result<()> {
        self.check_options()?;
        grid::check_size(self.width, self.height)
    }

    fn check_options(&self) -> Result<()> {
        let Self { puzzle, pattern, .. } = *self;
        let refuse = |message: String| Err(Error::new(ErrorKind::BadOption, message));
        let density = self.density_or_default();
        let choices = [pattern != Pattern::Random, self.tiles.is_some(), self.motif.is_some()];
        let is_random_seats = puzzle == Puzzle::Seats && matches!(pattern, Pattern::Random | Pattern::Uniform);
        if self.width == 0 || self.height == 0 {
            refuse("a grid has at least one row and one column".into())
        } else if !(0.0..=1.0).contains(&density) {
            refuse(format!("the density must be from 0 to 1, not {density}"))
        } else if choices.iter().filter(|&&chosen| chosen).count() > 1 {
            refuse("a pattern, tiles to scatter and a grid to repeat exclude each other".into())
        } else if !pattern.fits(puzzle) {
            let fitting: Vec<_> =
                Pattern::ALL.iter().filter(|other| other.fits(puzzle)).map(|other| other.name()).collect();
            refuse(format!("{pattern} is no {puzzle} pattern; choose from {}", fitting.join(", ")))
        } else if self.density.is_some() && pattern.random_tiles(puzzle).is_none() {
            refuse(format!("the pattern {pattern} has no random part, so it takes no density"))
        } else if self.density.is_some() && self.motif.is_some() {
            refuse("a repeated grid has no random part, so it takes no density".into())
        } else if self.settling && (!is_random_seats || self.transposed) {
            refuse("only a random seats grid that is not transposed can be made to settle".into())
        } else if self.settling && (self.tiles.is_some() || self.motif.is_some()) {
            refuse("a grid of chosen tiles, or a repeated one, cannot be made to settle".into())
        } else if let Some(motif) = self.motif.filter(|motif| motif.puzzle() != puzzle) {
            let message = format!("a {} grid cannot be repeated into a {puzzle} grid", motif.puzzle());
            Err(Error::new(ErrorKind::WrongPuzzle, message))
        } else {
            self.tiles.map_or(Ok(()), |tiles| check_tiles(puzzle, tiles))
        }
    }

    fn painter(&self) -> Result<GridPainter<'a>> {
        let Self { puzzle, pattern, seed, transposed, .. } = *self;
        let density = self.density_or_default();
        let (width, height) = if transposed { (self.height, self.width) } else { (self.width, self.height) };
        let mut lead_in = LeadIn::default();
        let source = if let Some(motif) = self.motif {
            TileSource::Repeated(motif)
        } else if let Some(tiles) = self.tiles {
            TileSource::Mixture(Mixture::new(puzzle, density, tiles.as_bytes()))
        } else if self.settling && density < 1.0 {
            TileSource::Rooms(Rooms::new(width, height, density, seed)?)
        } else if let Some(tiles) = pattern.random_tiles(puzzle) {
            let scatter = Scatter::new(density, tiles);
            if (puzzle, pattern) == (Puzzle::Beam, Pattern::Random) && 0.0 < density && density < 1.0 {
                lead_in = LeadIn::new(width, height, transposed);
            }
            scatter.only_tile().map_or(TileSource::Random(scatter), TileSource::Constant)
        } else {
            TileSource::Designed { pattern, width, height }
        };
        Ok(GridPainter { source, lead_in, seed, transposed, level: Level::new() })
    }
}

/// Fails unless `tiles` can be scattered on a grid of `puzzle`.
fn check_tiles(puzzle: Puzzle, tiles: &str) -> Result<()> {
    let allowed = &puzzle.tiles()[1..];
    let cause = match tiles.chars().find(|&tile| !allowed.iter().any(|&other| char::from(other) == tile)) {
        Some('.') => "'.' cannot be scattered, since the density sets its share".to_owned(),
        Some(other) => format!("{other:?} is no {puzzle} tile"),
        None if tiles.is_empty() => "there are no tiles to scatter".to_owned(),
        None => return Ok(()),
    };
    Err(Error::new(ErrorKind::BadOption, format!("{cause}; choose from {}", grid::spell(allowed))))
}
