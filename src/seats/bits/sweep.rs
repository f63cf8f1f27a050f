//! The vector loop: one generation of a batch of blocks. No branch in it depends on the changes, so the blocks' work
//! overlaps. It marks the few blocks that need more, and leaves those to the worker.

use fearless_simd::{prelude::*, u32x16};

use super::block::{BLOCK_HEIGHT, BLOCK_WIDTH, OWN, Plane, REACH};
use super::kernel::step::{Far, Inputs};
use super::kernel::window::{Window, is_empty, load};
use super::method::Links;
use super::schedule::awake::Life;
use super::sight::planes::LinkPlanes;
use super::state::{Blocks, Context};
use super::tuning::*;
use crate::prefetch::prefetch;
use crate::simd::dispatch;

/// What became of the blocks of a batch. Each mask has a bit for each block.
#[repr(C, align(64))]
pub(super) struct Outcomes {
    pub changes: [Plane; BATCH],
    pub changed: u64,
    /// The blocks in which a seat with a link may have changed.
    pub linked: u64,
    /// The blocks that changed within reach of a neighbor that they watch, or that are drowsy, asleep or closed.
    pub notable: u64,
}

impl Default for Outcomes {
    fn default() -> Self {
        Self { changes: [Plane::default(); BATCH], changed: 0, linked: 0, notable: 0 }
    }
}

/// For each set of directions, the cells of a block that the next block in any of them can see.
#[repr(align(64))]
pub(super) struct Borders(pub [Plane; 256]);

impl Borders {
    const fn new(reach: usize) -> Self {
        let (left, right) = (((1 << reach) - 1) << REACH, ((1 << reach) - 1) << (REACH + BLOCK_WIDTH - reach));
        let cols = [left, OWN, right, left, right, left, OWN, right];
        let (mut planes, mut set) = ([[0; BLOCK_HEIGHT]; 256], 1usize);
        while set < 256 {
            let direction = set.trailing_zeros() as usize;
            let (mut lane, end) = match direction {
                0..3 => (0, reach),
                3..5 => (0, BLOCK_HEIGHT),
                _ => (BLOCK_HEIGHT - reach, BLOCK_HEIGHT),
            };
            planes[set] = planes[set & (set - 1)];
            while lane < end {
                planes[set][lane] |= cols[direction];
                lane += 1;
            }
            set += 1;
        }
        Self(planes)
    }

    #[inline(always)]
    pub fn of(links: Links) -> &'static Self {
        static ADJACENT: Borders = Borders::new(1);
        static IN_SIGHT: Borders = Borders::new(REACH);
        if links == Links::None { &ADJACENT } else { &IN_SIGHT }
    }
}

/// The part of the rule that a generation needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Even,
    Odd,
    Full,
}

/// Computes the blocks with the indices in `batch`, for a generation of this parity.
#[inline(never)]
pub(super) fn run(context: &Context, blocks: &mut Blocks, batch: &[u32], parity: usize, out: &mut Outcomes) {
    dispatch!(context.layout.setup.level, simd => {
        let sweep = Sweep { simd, context, batch };
        // Each arm is a loop of its own, in which these are constants.
        match (context.method.links, context.method.is_monotone(), parity) {
            (Links::None, true, 0) => sweep.compute(Links::None, Step::Even, 0, blocks, out),
            (Links::None, true, _) => sweep.compute(Links::None, Step::Odd, 1, blocks, out),
            (Links::None, false, _) => sweep.compute(Links::None, Step::Full, parity & 1, blocks, out),
            (Links::Planes, _, 0) => sweep.compute(Links::Planes, Step::Even, 0, blocks, out),
            (Links::Planes, _, _) => sweep.compute(Links::Planes, Step::Odd, 1, blocks, out),
            (Links::Table, ..) => sweep.compute(Links::Table, Step::Full, parity & 1, blocks, out),
        }
    })
}

#[derive(Clone, Copy)]
struct Sweep<'a, S> {
    simd: S,
    context: &'a Context<'a>,
    batch: &'a [u32],
}

impl<S: Simd> Sweep<'_, S> {
    #[inline(always)]
    fn compute(self, links: Links, step: Step, parity: usize, blocks: &mut Blocks, out: &mut Outcomes) {
        let Self { simd, context, batch } = self;
        let (tolerance, pitch, first) = (context.method.tolerance, context.layout.shape.pitch(), blocks.first);
        let occupied = &mut *blocks.occupied;
        // With these checks made here, the compiler needs only one for each block.
        let len = occupied.len();
        assert!((2..1 << 32).contains(&pitch) && 2 * pitch < len);
        let (seats, statuses) = (&context.layout.seats[first..][..len], &mut blocks.statuses[..len]);
        let leases = &blocks.leases[..if links == Links::Planes { len } else { 0 }];
        // A block's surroundings run from the one above it to the one below.
        let (above, own, below) = (0, pitch, 2 * pitch);
        let (span, starts) = (below + 1, len - below);
        let after_change = Life::awake(PATIENCE_AFTER_CHANGE);

        let (mut changed, mut linked, mut notable) = (0, 0, 0);
        for (number, &index) in batch[..batch.len().min(BATCH)].iter().enumerate() {
            let start = (index as usize).wrapping_sub(first + pitch);
            assert!(start < starts);
            let (seats, occupied) = (&seats[start..][..span], &mut occupied[start..][..span]);
            let planes = if links == Links::Planes { leases[start..][..span][own].planes() } else { &LinkPlanes::NONE };
            let ends = match links {
                Links::Table => {
                    let offsets = &context.offsets[index as usize..][..2];
                    &blocks.ends[offsets[0] - blocks.first_end..offsets[1] - blocks.first_end]
                }
                _ => &[],
            };
            let before = parity ^ 1;
            let inputs = Inputs {
                tolerance,
                seats: Window::new([&seats[above], &seats[own], &seats[below]]),
                before: Window::new([&occupied[above][before], &occupied[own][before], &occupied[below][before]]),
                old: &occupied[own][parity],
            };
            let next = match (links, step) {
                (Links::None, Step::Even) => inputs.next_even(simd, inputs.count_adjacent(simd)),
                (Links::None, Step::Odd) => inputs.next_odd(simd, inputs.any_adjacent(simd)),
                (Links::None, Step::Full) => inputs.next(simd, inputs.count_adjacent(simd)),
                (_, Step::Even) => inputs.next_even(simd, inputs.count_in_sight(simd, planes.far())),
                (_, Step::Odd) => inputs.next_odd(simd, inputs.any_in_sight(simd) | load(simd, &planes.blocked)),
                (_, Step::Full) => {
                    let mut count = inputs.count_in_sight(simd, Far::Single(&[0; BLOCK_HEIGHT]));
                    for end in ends {
                        count.add(load(simd, end.seeing(before == 1)));
                    }
                    inputs.next(simd, count)
                }
            };
            let changes = (next ^ load(simd, inputs.old)) & OWN;
            let is_decided = step == Step::Odd && is_empty((next ^ load(simd, inputs.before.own)) & OWN);
            flip(occupied, own, parity, changes);
            changes.store_array(&mut out.changes[number]);

            let (status, has_changed) = (&mut statuses[start..][..span][own], !is_empty(changes));
            let life = std::hint::select_unpredictable(has_changed, after_change, status.life.after_quiet_generation());
            status.life = std::hint::select_unpredictable(is_decided, Life::CLOSED, life);
            let wakes = !is_empty(changes & load(simd, &Borders::of(links).0[usize::from(status.watched)]));
            let is_linked = match links {
                Links::None => false,
                Links::Planes => !is_empty(changes & load(simd, &planes.linked)),
                Links::Table => has_changed & !ends.is_empty(),
            };
            changed |= u64::from(has_changed) << number;
            linked |= u64::from(is_linked) << number;
            notable |= u64::from(wakes | (status.life <= Life::DROWSY)) << number;
        }
        (out.changed, out.linked, out.notable) = (changed, linked, notable);
    }
}

/// Makes `changes` in a block, and in the aprons of the blocks beside it.
#[inline(always)]
pub(crate) fn flip<S: Simd>(occupied: &mut [[Plane; 2]], own: usize, parity: usize, changes: u32x16<S>) {
    #[inline(always)]
    fn toggle<S: Simd>(plane: &mut Plane, changes: u32x16<S>) {
        (load(changes.simd, plane) ^ changes).store_array(plane);
    }
    toggle(&mut occupied[own - 1][parity], changes << BLOCK_WIDTH as u32);
    toggle(&mut occupied[own][parity], changes);
    toggle(&mut occupied[own + 1][parity], changes >> BLOCK_WIDTH as u32);
}

/// Prefetches what the blocks around this one read, since the rim has reached it and will soon reach them. This gains
/// 10% or more from 12,000² up, and nothing on a grid that fits the cache.
#[inline(always)]
pub(super) fn prefetch_around(context: &Context, blocks: &Blocks, index: usize) {
    let pitch = context.layout.shape.pitch() as isize;
    for down in -2..=2 {
        for right in -1..=1 {
            let index = index.wrapping_add_signed(down * pitch + right);
            let even = index.wrapping_sub(blocks.first).wrapping_mul(2);
            prefetch(&context.layout.seats, index);
            prefetch(blocks.occupied.as_flattened(), even);
            prefetch(blocks.occupied.as_flattened(), even | 1);
        }
    }
}
