//! One start at a time on one thread, at a cost in proportion to the tiles that it lights.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::beam::{self, Beam, End};
use super::step::{self, BeamVisitor};
use super::tuning::{FREE_STEPS, MOST_RIVAL_SPLITTERS, STEPS_PER_CHECK};
use super::visited::{Visited, Words};
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::{Block, Board, Spot};
use crate::beam::counts::{CountState, Counts};
use crate::beam::start::{EdgeStarts, Heading, Start};
use crate::memory::List;
use crate::progress::ProgressRef;

/// What a start lights.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traced {
    /// Its tiles, leaving out those beyond the base's splitters.
    pub tiles: u64,
    /// Those of them that the base lacks, if it met the base.
    pub outside_base: u64,
    pub met_base: bool,
    /// If it lights a single wire from edge to edge, the start at the other end, which lights the same.
    pub twin: Option<Start>,
    rival_splitters: u32,
}

impl Traced {
    /// Whether tracing was given up in another core's base, so that the counts mean nothing.
    #[inline(always)]
    pub fn has_strayed(&self) -> bool {
        self.rival_splitters > MOST_RIVAL_SPLITTERS
    }

    /// Records its tiles as the exact count of the start at `index`, and of its twin.
    #[inline(always)]
    pub fn record(&self, index: usize, starts: EdgeStarts, counts: &Counts) {
        let twin = self.twin.and_then(|twin| starts.index(twin)).unwrap_or(index);
        counts.set(index, CountState::Exactly(self.tiles));
        counts.set(twin, CountState::Exactly(self.tiles));
    }
}

/// The tiles that cores are known to light, where tracing stops.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bases<'a> {
    /// The base of this round. A beam ends at its splitters, since all beyond them is known to be lit.
    pub own: Option<&'a SharedBitmap>,
    /// The bases of the other cores. A start that gets far into them is left to their rounds.
    pub rivals: Option<&'a SharedBitmap>,
}

/// A visited set and a stack of beams, reused from start to start.
pub(crate) struct Tracer {
    visited: Visited,
    pending: List<Beam>,
}

impl Tracer {
    pub fn new(board: &Board) -> Result<Self> {
        Ok(Self { visited: Visited::new(board)?, pending: List::default() })
    }

    /// Floods from an edge start, or from a beam that hits a flat side, as far as the `bases`.
    ///
    /// It returns `None` if `budget` runs out, or a beam leaves by a [cut](Board::cut) side. The first wire is not
    /// charged unless it is very long: only twins share one, so all the first wires together cost one pass over the
    /// board.
    #[inline(always)]
    pub fn edge_start(
        &mut self,
        board: &Board,
        start: Start,
        bases: Bases,
        budget: &mut u64,
        progress: ProgressRef,
    ) -> Result<Option<Traced>> {
        if let Some(traced) = straight_across(board, start) {
            return Ok(Some(traced));
        }
        self.begin();
        self.pending.push(Beam::from_start(board, start))?;
        let mut free = budget.saturating_add(FREE_STEPS + (board.width + board.height) as u64 / 8);
        let (mut traced, mut is_first_wire) = (Traced::default(), true);
        while !self.pending.is_empty() {
            let steps = if is_first_wire { &mut free } else { &mut *budget };
            match self.advance(board, bases, steps, is_first_wire, &mut traced)? {
                None => return Ok(None),
                Some(End::Paused(_)) => progress.check()?,
                Some(End::Outside { block, bit, heading }) if is_first_wire => {
                    traced.twin = Some(start_opposite(board, block, bit, heading));
                }
                Some(_) => is_first_wire = false,
            }
        }
        Ok(Some(traced))
    }

    /// The tiles that a start on any tile lights, or `None` if that takes more than `budget` steps.
    #[inline(always)]
    pub fn any_start(
        &mut self,
        board: &Board,
        start: Start,
        mut budget: u64,
        progress: ProgressRef,
    ) -> Result<Option<u64>> {
        self.begin();
        let wire = super::wire::FirstWire::new(board, start);
        let end = wire.flat_side(&mut budget, progress)?;
        if budget == 0 {
            return Ok(None);
        }
        self.pending.extend_from_slice(end.map(|end| Beam::from_start(board, end)).as_slice())?;
        let mut traced = Traced::default();
        while !self.pending.is_empty() {
            if self.advance(board, Bases::default(), &mut budget, false, &mut traced)?.is_none() {
                return Ok(None);
            }
            progress.check()?;
        }
        wire.paint(progress, |block, tiles| {
            let (mut words, _) = self.visited.words()?;
            let place = words.place(block);
            traced.tiles += u64::from((tiles & !*words.at(place)).count_ones());
            *words.at(place) |= tiles;
            Ok(())
        })?;
        Ok(Some(traced.tiles))
    }

    #[inline(always)]
    fn begin(&mut self) {
        self.visited.clear();
        self.pending.clear();
    }

    /// Follows the pending beams, or only the first wire, until the visited set must grow or a check for cancellation
    /// is due. Returns the end of the last beam, or `None` if the budget has run out or a beam has left by a cut side.
    #[inline(always)]
    fn advance(
        &mut self,
        board: &Board,
        bases: Bases,
        budget: &mut u64,
        is_first_wire: bool,
        traced: &mut Traced,
    ) -> Result<Option<End>> {
        let (visited, room) = self.visited.words()?;
        let allowed = (*budget).min(room).min(STEPS_PER_CHECK);
        let (blocks, base) = (board.blocks, bases.own.map_or(&[][..], SharedBitmap::words));
        let (stride, tiles, outside_base) = (board.stride, traced.tiles, traced.outside_base);
        let mut visitor = StartVisitor {
            blocks,
            stride,
            visited,
            base,
            tiles,
            outside_base,
            steps_left: allowed,
            place: 0,
            in_base: 0,
        };
        let mut last = None;
        while let Some(beam) = self.pending.pop() {
            let end = step::follow(beam, &mut visitor);
            last = Some(end);
            match end {
                End::Paused(_) if allowed == *budget => {
                    *budget = 0;
                    return Ok(None);
                }
                End::Paused(rest) => {
                    self.pending.push(rest)?;
                    break;
                }
                End::Splitter { spot, was_lit: true, .. } => traced.met_base |= visitor.in_base & spot.mask() != 0,
                End::Splitter { spot, heading, .. } => {
                    traced.rival_splitters += u32::from(bases.rivals.is_some_and(|rivals| rivals.contains(spot)));
                    if traced.has_strayed() {
                        self.pending.clear();
                    } else {
                        self.pending.extend_from_slice(&beam::split(spot, heading))?;
                    }
                }
                End::Outside { heading: Heading::North, .. } if board.cut[0] => return Ok(None),
                End::Outside { heading: Heading::South, .. } if board.cut[1] => return Ok(None),
                End::Outside { .. } => {}
            }
            if is_first_wire {
                break;
            }
        }
        *budget -= allowed - visitor.steps_left;
        (traced.tiles, traced.outside_base) = (visitor.tiles, visitor.outside_base);
        Ok(last)
    }
}

/// What an edge start lights if nothing turns or splits it. That needs no visited set, which makes the starts of a
/// nearly empty grid 2.4 times as fast.
#[inline(always)]
fn straight_across(board: &Board, start: Start) -> Option<Traced> {
    let (spot, heading, axis) = (board.spot(start), start.heading, start.heading.axis());
    if axis == 0 && board.cut.contains(&true) {
        return None;
    }
    let (line, step) = (beam::line(heading, spot.bit()), beam::moves(board.stride)[heading as usize]);
    let (length, mut number) = ([board.height, board.width][axis], spot.block());
    for _ in 0..length.div_ceil(8) {
        let block = &board.blocks[number];
        let (stops, is_wall) = (block.stops[axis], block.variant & !block.mirrors());
        if stops & !is_wall & line != 0 {
            return None;
        }
        number = number.wrapping_add(step);
    }
    let Start { row, col, .. } = start;
    let (row, col) = if axis == 0 { (length - 1 - row, col) } else { (row, length - 1 - col) };
    let (tiles, twin) = (length as u64, Some(Start { row, col, heading: heading.reversed() }));
    Some(Traced { tiles, twin, ..Traced::default() })
}

/// The edge start that enters where a beam has left.
#[inline(always)]
pub(crate) fn start_opposite(board: &Board, block: usize, bit: usize, heading: Heading) -> Start {
    let (last_row, last_col) = (board.height - 1, board.width - 1);
    let place = |block: usize| Spot::new(block, bit).row_and_col(board.stride);
    let (row, col) = match heading {
        Heading::North => (0, place(block.wrapping_add(board.stride)).1),
        Heading::South => (last_row, place(block).1),
        Heading::West => (place(block.wrapping_add(1)).0, 0),
        Heading::East => (place(block).0, last_col),
    };
    Start { row, col, heading: heading.reversed() }
}

struct StartVisitor<'a> {
    blocks: &'a [Block],
    stride: usize,
    visited: Words<'a>,
    /// Empty if there is none.
    base: &'a [AtomicU64],
    tiles: u64,
    outside_base: u64,
    steps_left: u64,
    /// For the block of this step, its word in `visited` and its tiles in the base.
    place: usize,
    in_base: u64,
}

impl BeamVisitor for StartVisitor<'_> {
    #[inline(always)]
    fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    fn wants_pause(&self) -> bool {
        self.steps_left == 0
    }

    #[inline(always)]
    fn block(&mut self, number: usize) -> Option<(Block, u64)> {
        let block = *self.blocks.get(number)?;
        self.place = self.visited.place(number);
        self.in_base = self.base.get(number).map_or(0, |word| word.load(Relaxed));
        Some((block, *self.visited.at(self.place) | self.in_base))
    }

    #[inline(always)]
    fn light(&mut self, tiles: u64) {
        let word = self.visited.at(self.place);
        let new = tiles & !*word;
        *word |= new;
        self.tiles += u64::from(new.count_ones());
        self.outside_base += u64::from((new & !self.in_base).count_ones());
        self.steps_left -= 1;
    }
}
