//! Measuring wires, and finding a wire again from any splitter on it.

use bytemuck::Zeroable;
use fearless_simd::dispatch;

use crate::beam::board::{Board, Spot};
use crate::beam::start::EdgeStarts;
use crate::beam::walk::{self, Beam, Ink};
use crate::progress::Watch;
use crate::tiles::ones;
use crate::{Result, memory, parallel};

/// The wire of an edge start.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Lead {
    /// Its length, with a tile where it crosses itself counted twice. The survey adds a bound on what lies beyond.
    pub tiles: u64,
    /// The splitter whose flat side it ends at, if any.
    pub end: Spot,
}

pub(super) fn leads(board: &Board, starts: EdgeStarts, watch: Watch) -> Result<Vec<Lead>> {
    let mut leads = memory::dense(starts.len())?;
    let batch = (starts.len() / (board.threads * 32)).clamp(64, 4096);
    parallel::for_each(board.threads, leads.chunks_mut(batch), |index, leads| {
        dispatch!(board.level, _simd => measure(board, starts, index * batch, leads));
        watch.check()
    })?;
    Ok(leads)
}

#[inline(always)]
fn measure(board: &Board, starts: EdgeStarts, first: usize, leads: &mut [Lead]) {
    for (lead, index) in leads.iter_mut().zip(first..) {
        let mut ruler = Ruler { origin: Spot::NONE, tiles: 0, passed: |_, _| () };
        let end = walk::follow(board, Beam::from_start(board, starts.get(index)), &mut ruler);
        *lead = Lead { tiles: ruler.tiles, end };
    }
}

/// Counts the tiles that a beam crosses, and reports the splitters that it runs along.
struct Ruler<F> {
    /// The splitter where the walk began. It passes for lit, so that a closed loop ends there.
    origin: Spot,
    tiles: u64,
    passed: F,
}

impl<F: FnMut(usize, u64)> Ink for Ruler<F> {
    #[inline(always)]
    fn lit(&self, block: usize) -> Option<u64> {
        Some(u64::from(block == self.origin.block()) << self.origin.bit())
    }

    #[inline(always)]
    fn paint(&mut self, block: usize, tiles: u64, along: u64) {
        self.tiles += u64::from(tiles.count_ones());
        if along != 0 {
            (self.passed)(block, along);
        }
    }
}

/// The blocks whose entries in a [`Registry`] come into being together: a cache line's worth.
const GROUP: usize = 16;

/// The wires walked so far, by splitter. It takes room only for the blocks that they touch.
pub(super) struct Registry<'a> {
    board: &'a Board,
    /// For each [`GROUP`] of blocks, where it begins in `pages`. Untouched groups share the zeros at 0.
    groups: Vec<u32>,
    /// For each block, 0 or where its splitters begin in `wires`.
    pages: Vec<u32>,
    /// For each of those splitters, 0 or the number of its wire.
    wires: Vec<u32>,
}

impl<'a> Registry<'a> {
    pub fn new(board: &'a Board) -> Result<Self> {
        let (mut pages, mut wires) = (Vec::with_capacity(512), Vec::with_capacity(1024));
        pages.extend([0; GROUP]);
        wires.push(0);
        Ok(Self { board, groups: memory::sparse(board.blocks.len().div_ceil(GROUP))?, pages, wires })
    }

    /// The number of the wire through `splitter`, if it has been walked.
    #[inline(always)]
    pub fn find(&self, splitter: Spot) -> Option<u32> {
        let page = self.pages[self.groups[splitter.block() / GROUP] as usize + splitter.block() % GROUP];
        (page != 0).then(|| self.wires[page as usize + self.board.rank(splitter)]).filter(|&wire| wire != 0)
    }

    /// Walks the wire through `splitter` and gives it a nonzero `number`. Returns its length and its two ends.
    #[inline(always)]
    pub fn walk(&mut self, splitter: Spot, number: u32) -> Result<(u64, [Spot; 2])> {
        let board = self.board;
        let mut outcome = self.enter(splitter.block(), splitter.mask(), number);
        let passed = |block, splitters| {
            if outcome.is_ok() {
                outcome = self.enter(block, splitters, number);
            }
        };
        let mut ruler = Ruler { origin: splitter, tiles: 1, passed };
        let mut ends = [Spot::NONE; 2];
        for (end, heading) in ends.iter_mut().zip(board.outputs(splitter)) {
            *end = walk::follow(board, Beam::leaving(splitter, heading), &mut ruler);
        }
        let tiles = ruler.tiles;
        outcome.map(|()| (tiles, ends))
    }

    #[inline(always)]
    fn enter(&mut self, block: usize, splitters: u64, number: u32) -> Result<()> {
        let group = &mut self.groups[block / GROUP];
        if *group == 0 {
            *group = memory::index(self.pages.len())?;
            memory::reserve(&mut self.pages, GROUP)?;
            self.pages.extend([0; GROUP]);
        }
        let page = *group as usize + block % GROUP;
        if self.pages[page] == 0 {
            let room = self.board.blocks[block].splitters().count_ones() as usize;
            self.pages[page] = memory::index(self.wires.len())?;
            memory::reserve(&mut self.wires, room)?;
            self.wires.resize(self.wires.len() + room, 0);
        }
        for bit in ones(splitters) {
            let rank = self.board.rank(Spot::new(block, bit));
            self.wires[self.pages[page] as usize + rank] = number;
        }
        Ok(())
    }
}
