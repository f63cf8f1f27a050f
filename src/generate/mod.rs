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

mod noise;
mod patterns;
mod settling;

use std::io::Write;

use fearless_simd::{Level, dispatch};

use crate::progress::Watch;
use crate::{Error, ErrorKind, Grid, Loader, Progress, Puzzle, Result, grid, memory, parallel};
use noise::{Noise, Scatter};
use patterns::LeadIn;
pub use patterns::Pattern;
use settling::Rooms;

/// The bytes that are written at a time, and that one thread makes at a time.
const BUFFER: usize = 4 << 20;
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
    transposed: bool,
    settling: bool,
    watch: Watch<'a>,
}

impl<'a> Generator<'a> {
    /// A random grid that is as dense as a real input, with seed 0.
    pub fn new(puzzle: Puzzle, width: usize, height: usize) -> Self {
        let (pattern, watch) = (Pattern::Random, Watch::default());
        Self { puzzle, width, height, seed: 0, density: None, pattern, transposed: false, settling: false, watch }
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
        Self { watch: Watch(Some(progress)), ..self }
    }

    /// The grid, in memory.
    pub fn grid(&self) -> Result<Grid<'static>> {
        let painter = self.painter()?;
        memory::ensure(self.bytes(), &"the grid", memory::MORE_MEMORY)?;
        let mut text = memory::dense(self.bytes() as usize)?;
        for (buffer, offset) in text.chunks_mut(BUFFER).zip((0..).step_by(BUFFER)) {
            painter.paint(offset, buffer)?;
        }
        Loader::new(self.puzzle).adopt(text)
    }

    /// Writes the grid with LF line ends, in a few megabytes of memory whatever its size.
    pub fn write_to(&self, mut out: impl Write) -> Result<()> {
        let painter = self.painter()?;
        let (mut ready, mut next) = (Vec::new(), Vec::new());
        for offset in (0..self.bytes()).step_by(BUFFER) {
            next.resize((self.bytes() - offset).min(BUFFER as u64) as usize, 0);
            let mut painted = Ok(());
            if ready.is_empty() {
                painted = painter.paint(offset, &mut next);
            } else {
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| painted = painter.paint(offset, &mut next));
                    out.write_all(&ready)
                })?;
            }
            painted?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(out.write_all(&ready).and_then(|()| out.flush())?)
    }

    fn bytes(&self) -> u64 {
        (self.width as u64 + 1) * self.height as u64
    }

    fn painter(&self) -> Result<Painter<'_>> {
        let Self { puzzle, pattern, .. } = *self;
        let refuse = |message: String| Err(Error::new(ErrorKind::BadOption, message));
        let density = self.density.unwrap_or(if puzzle == Puzzle::Beam { 0.10 } else { 0.84 });
        let scatter = pattern.scatter(puzzle, density);
        if self.width == 0 || self.height == 0 {
            return refuse("a grid has at least one row and one column".into());
        } else if !(0.0..=1.0).contains(&density) {
            return refuse(format!("the density must be from 0 to 1, not {density}"));
        } else if !pattern.fits(puzzle) {
            let fitting: Vec<_> =
                Pattern::ALL.iter().filter(|other| other.fits(puzzle)).map(|other| other.name()).collect();
            return refuse(format!("{pattern} is no {puzzle} pattern; choose from {}", fitting.join(", ")));
        } else if self.density.is_some() && scatter.is_none() {
            return refuse(format!("the pattern {pattern} has no random part, so it takes no density"));
        } else if self.settling && (puzzle, pattern, self.transposed) != (Puzzle::Seats, Pattern::Random, false) {
            return refuse("only a random seats grid that is not transposed can be made to settle".into());
        }
        grid::check_size(self.width, self.height)?;

        let (width, height) = if self.transposed { (self.height, self.width) } else { (self.width, self.height) };
        let source = match scatter {
            _ if self.settling && density < 1.0 => Source::Rooms(Rooms::new(width, height, density, self.seed)?),
            Some(scatter) => {
                let led = (puzzle, pattern) == (Puzzle::Beam, Pattern::Random) && 0.0 < density && density < 1.0;
                Source::Random(scatter, LeadIn::new(width, height).filter(|_| led))
            }
            None => Source::Designed { width, height },
        };
        self.watch.expect(self.height as u64);
        Ok(Painter { options: self, source, level: Level::new() })
    }
}

enum Source {
    Random(Scatter, Option<LeadIn>),
    /// With the size before any transposition.
    Designed {
        width: usize,
        height: usize,
    },
    Rooms(Rooms),
}

struct Painter<'a> {
    options: &'a Generator<'a>,
    source: Source,
    level: Level,
}

impl Painter<'_> {
    /// Fills `out` with the grid's text from the byte at `offset` on.
    fn paint(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let stride = self.options.width as u64 + 1;
        let rows = (offset + out.len() as u64) / stride - offset / stride;
        parallel::for_each(parallel::threads_for(out.len() as u64), out.chunks_mut(PIECE), |index, piece| {
            let offset = offset + (index * PIECE) as u64;
            dispatch!(self.level, _simd => self.paint_piece((offset / stride) as usize, (offset % stride) as usize, piece));
            Ok(())
        })?;
        self.options.watch.advance(rows)
    }

    #[inline(always)]
    fn paint_piece(&self, mut row: usize, mut left: usize, mut out: &mut [u8]) {
        loop {
            let (cells, rest) = out.split_at_mut(out.len().min(self.options.width - left));
            if self.options.transposed {
                for (cell, col) in cells.iter_mut().zip(left..) {
                    self.fill(col, row, std::slice::from_mut(cell));
                    *cell = patterns::transposed(*cell);
                }
            } else if !cells.is_empty() {
                self.fill(row, left, cells);
            }
            let Some((line_end, rest)) = rest.split_first_mut() else { return };
            *line_end = b'\n';
            (row, left, out) = (row + 1, 0, rest);
        }
    }

    /// Writes the cells of the pattern's `row` from column `left` on.
    #[inline(always)]
    fn fill(&self, row: usize, left: usize, out: &mut [u8]) {
        match self.source {
            Source::Random(scatter, lead_in) => {
                let noise = Noise::new(self.options.seed, row);
                for (index, cell) in out.iter_mut().enumerate() {
                    *cell = scatter.tile(noise.at((left as u32).wrapping_add(index as u32)));
                }
                let (len, Some(lead_in)) = (out.len(), lead_in) else { return };
                let place = |col: usize| col.saturating_sub(left).min(len);
                lead_in.runs(row, |cols, tile| out[place(cols.start)..place(cols.end)].fill(tile));
            }
            Source::Designed { width, height } => {
                let pattern = self.options.pattern;
                out.iter_mut().zip(left..).for_each(|(cell, col)| *cell = pattern.tile(row, col, width, height));
            }
            Source::Rooms(ref rooms) => rooms.fill(row, left, out),
        }
    }
}
