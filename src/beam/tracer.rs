//! One start at a time on one thread, at a cost that follows the tiles it lights.

use super::board::{Block, Board, Spot};
use super::lit::Lit;
use super::visited::Visited;
use super::walk::{self, Beam, BeamVisitor, End, Step};
use super::{Heading, Start};
use crate::progress::Watch;
use crate::{Result, memory};

/// The steps between two looks at whether the work is cancelled: a few milliseconds.
const STEPS_PER_CHECK: u64 = 1 << 18;

/// What a start lights.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traced {
    /// Its tiles, leaving out those beyond the base's splitters.
    pub tiles: u64,
    /// Those of them that the base lacks.
    pub outside_base: u64,
    pub met_base: bool,
    /// If it lights a single wire from edge to edge, the start at the other end, which lights the same.
    pub twin: Option<Start>,
}

/// A visited set and a stack of beams, reused from start to start.
pub(super) struct Tracer {
    visited: Visited,
    pending: Vec<Beam>,
}

impl Tracer {
    pub fn new(board: &Board) -> Result<Self> {
        Ok(Self { visited: Visited::new(board)?, pending: Vec::new() })
    }

    /// Floods from an edge start, as far as the splitters that `base` has lit.
    ///
    /// The steps after the first wire are taken from `budget`, and it returns `None` if they are too few. First wires
    /// are free because no two starts but twins share one. It also returns `None` if a beam leaves by a cut.
    #[inline(always)]
    pub fn edge_start(
        &mut self,
        board: &Board,
        start: Start,
        base: Option<&Lit>,
        budget: &mut u64,
        watch: Watch,
    ) -> Result<Option<Traced>> {
        let mut flood = self.begin(board, base, watch);
        let Some(first_end) = flood.follow(Beam::from_start(board, start), &mut { u64::MAX })? else { return Ok(None) };
        if let End::Outside { block, bit, heading } = first_end {
            flood.painter.traced.twin = Some(start_opposite(board, block, bit, heading));
        }
        Ok(flood.run(budget)?.then_some(flood.painter.traced))
    }

    /// The tiles that a start on any tile lights, or `None` if that takes more than `budget` steps.
    #[inline(always)]
    pub fn any_start(&mut self, board: &Board, start: Start, mut budget: u64, watch: Watch) -> Result<Option<u64>> {
        let mut flood = self.begin(board, None, watch);
        let wire = super::single::FirstWire::new(board, start);
        let Some(end) = wire.end_within(&mut budget, watch)? else { return Ok(None) };
        flood.pending.extend(end.map(|end| Beam::from_start(board, end)));
        if !flood.run(&mut budget)? {
            return Ok(None);
        }
        let painter = &mut flood.painter;
        wire.paint(watch, |block, tiles| {
            if !painter.visited.has_room() {
                painter.visited.grow()?;
            }
            let place = painter.visited.place(block);
            let word = &mut painter.visited.words()[place];
            painter.traced.tiles += u64::from((tiles & !*word).count_ones());
            *word |= tiles;
            Ok(())
        })?;
        Ok(Some(painter.traced.tiles))
    }

    #[inline(always)]
    fn begin<'a>(&'a mut self, board: &Board<'a>, base: Option<&'a Lit>, watch: Watch<'a>) -> Flood<'a> {
        let Self { visited, pending } = self;
        visited.clear();
        pending.clear();
        let (blocks, stride, traced) = (board.blocks, board.stride, Traced::default());
        let painter = Painter { blocks, stride, visited, base, traced, steps_left: 0, place: 0, in_base: 0 };
        Flood { painter, pending, cut: board.cut, watch }
    }
}

/// The edge start that enters where a beam has left.
#[inline(always)]
pub(super) fn start_opposite(board: &Board, block: usize, bit: usize, heading: Heading) -> Start {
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

struct Flood<'a> {
    painter: Painter<'a>,
    pending: &'a mut Vec<Beam>,
    cut: [bool; 2],
    watch: Watch<'a>,
}

impl Flood<'_> {
    /// Follows the pending beams and all that they lead to. Returns whether the budget was enough.
    #[inline(always)]
    fn run(&mut self, budget: &mut u64) -> Result<bool> {
        while let Some(beam) = self.pending.pop() {
            if self.follow(beam, budget)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Follows one beam, and notes those that it gives rise to. Returns its end, unless the budget ran out or it
    /// has left by a cut.
    #[inline(always)]
    fn follow(&mut self, mut beam: Beam, budget: &mut u64) -> Result<Option<End>> {
        loop {
            // The painter pauses at each multiple, so that checks come as often for many short beams as for a long one.
            let allowed = (*budget).min(*budget % STEPS_PER_CHECK + 1);
            self.painter.steps_left = allowed;
            let end = walk::follow(beam, &mut self.painter);
            *budget -= allowed - self.painter.steps_left;
            match end {
                End::Paused(_) if *budget == 0 => return Ok(None),
                End::Paused(rest) => {
                    beam = rest;
                    self.watch.check()?;
                    if !self.painter.visited.has_room() {
                        self.painter.visited.grow()?;
                    }
                    continue;
                }
                End::Splitter { spot, was_lit: true, .. } => {
                    self.painter.traced.met_base |= self.painter.in_base & spot.mask() != 0;
                }
                End::Splitter { spot, heading, .. } => {
                    memory::reserve(self.pending, 2)?;
                    self.pending.extend(walk::split(spot, heading));
                }
                End::Outside { heading: Heading::North, .. } if self.cut[0] => return Ok(None),
                End::Outside { heading: Heading::South, .. } if self.cut[1] => return Ok(None),
                End::Outside { .. } => {}
            }
            return Ok(Some(end));
        }
    }
}

struct Painter<'a> {
    blocks: &'a [Block],
    stride: usize,
    visited: &'a mut Visited,
    base: Option<&'a Lit>,
    traced: Traced,
    steps_left: u64,
    /// For the block of this step, its word in `visited` and its tiles in the base.
    place: usize,
    in_base: u64,
}

impl BeamVisitor for Painter<'_> {
    #[inline(always)]
    fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    fn wants_pause(&self) -> bool {
        (self.steps_left == 0) | !self.visited.has_room()
    }

    #[inline(always)]
    fn block(&mut self, number: usize) -> Option<(Block, u64)> {
        let block = *self.blocks.get(number)?;
        self.place = self.visited.place(number);
        self.in_base = self.base.map_or(0, |base| base.word(number));
        Some((block, self.visited.words()[self.place] | self.in_base))
    }

    #[inline(always)]
    fn step(&mut self, step: Step) {
        let word = &mut self.visited.words()[self.place];
        let new = step.tiles() & !*word;
        *word |= new;
        self.traced.tiles += u64::from(new.count_ones());
        self.traced.outside_base += u64::from((new & !self.in_base).count_ones());
        self.steps_left -= 1;
    }
}
