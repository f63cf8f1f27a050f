//! The next generation of one block, under each rule and kind of start.
//!
//! From an empty start a run is *monotone*: the odd generations only ever lose seats, and the even ones only gain them.
//! A seat that is the same in two generations in a row is decided for good, and each generation needs only half of the
//! rule: an even one fills no seat, and an odd one empties none that the one before had occupied.

use bytemuck::Zeroable;
use fearless_simd::{Level, prelude::*, u32x16};

use super::kernel::{self, NeighborCount, Plane, REACH};
use super::layout::{Layout, Place};
use super::lines::LinkChange;
use super::links::{Changed, LinkEnds, LinkPlanes};
use super::window::{Window, by_parts};
use crate::prefetch::prefetch;
use crate::{Result, memory};

/// What the next generation of a block follows from.
#[derive(Clone, Copy)]
pub(super) struct Inputs<'a> {
    pub tolerance: u8,
    /// Whether the generation to compute is odd.
    pub odd: bool,
    pub seats: Window<'a>,
    /// The occupied seats of the generation before it.
    pub before: Window<'a>,
    /// Those of the one before that, which it overwrites.
    pub old: &'a Plane,
}

/// The provided methods are those of a rule without links.
pub(super) trait Update: 'static {
    /// How far a seat looks without a link.
    const REACH: usize;
    const MONOTONE: bool;
    const HAS_LINKS: bool = size_of::<Self::Links>() > 0;
    /// What a block knows of its links. Zeros mean that they have not been needed yet.
    type Links: Zeroable + Send + Sync;
    /// A worker's store of memory for links.
    type Spare: Default + Send + Sync;

    /// The block's next generation. Its halo is not valid.
    fn next<S: Simd>(simd: S, inputs: &Inputs, links: &Self::Links) -> u32x16<S>;

    /// Finds a block's links, unless that has been done. The other methods need them.
    #[inline(always)]
    fn prepare(_: &mut Self::Links, _: &Layout, _: Place, _: &mut Self::Spare) -> Result<()> {
        Ok(())
    }

    /// Asks for the memory that [`note`](Self::note) will write.
    #[inline(always)]
    fn prefetch_for_note(_: &Self::Links, _: LinkChange) {}

    /// Asks for the memory that [`next`](Self::next) will read.
    #[inline(always)]
    fn prefetch_for_next(_: &Self::Links) {}

    /// Notes a change at the far end of a link.
    fn note(_: &mut Self::Links, _: LinkChange) {}

    /// Whether `changes` may concern a link.
    #[inline(always)]
    fn is_linked<S: Simd>(_: &Self::Links, _changes: u32x16<S>) -> bool {
        false
    }

    /// Lists the links whose far ends must hear of the changes in at most a batch of blocks.
    fn list<'b>(
        _: Level,
        _: impl Iterator<Item = Changed<'b, Self::Links>> + Clone,
        _odd: bool,
        _: &mut Vec<LinkChange>,
    ) -> Result<()> {
        Ok(())
    }

    /// Gives up the links of a block whose seats are all decided.
    #[inline(always)]
    fn release(_: &mut Self::Links, _: &mut Self::Spare) {}
}

/// The rule `adjacent`.
pub(super) struct Adjacent<const MONOTONE: bool>;

impl<const MONOTONE: bool> Update for Adjacent<MONOTONE> {
    const REACH: usize = 1;
    const MONOTONE: bool = MONOTONE;
    type Links = ();
    type Spare = ();

    #[inline(always)]
    fn next<S: Simd>(simd: S, inputs: &Inputs, (): &()) -> u32x16<S> {
        let Inputs { tolerance, odd, seats, before, old } = *inputs;
        let occupied = kernel::load(simd, before.own);
        if MONOTONE && odd {
            let [seeing] = by_parts(
                simd,
                #[inline(always)]
                |part| [kernel::union(kernel::adjacent(part, before))],
            );
            return occupied | kernel::load(simd, old) & !seeing;
        }
        let count = NeighborCount(by_parts(
            simd,
            #[inline(always)]
            |part| NeighborCount::new(kernel::adjacent(part, before), part.none()).0,
        ));
        let staying = occupied & !count.at_least(tolerance);
        if MONOTONE { staying } else { staying | kernel::load(simd, seats.own) & !count.any() }
    }
}

/// The rule `sight`, from an empty start.
pub(super) struct MonotoneSight;

impl Update for MonotoneSight {
    const REACH: usize = REACH;
    const MONOTONE: bool = true;
    /// It stays `None` for a block without links.
    type Links = Option<Box<LinkPlanes>>;
    type Spare = Vec<Box<LinkPlanes>>;

    #[inline(always)]
    fn next<S: Simd>(simd: S, inputs: &Inputs, links: &Self::Links) -> u32x16<S> {
        let (Inputs { tolerance, odd, seats, before, old }, links) = (*inputs, planes(links));
        if odd {
            let [seeing] = by_parts(
                simd,
                #[inline(always)]
                |part| [kernel::union(kernel::in_sight(part, before, seats))],
            );
            let evicted = seeing | kernel::load(simd, &links.evicted);
            return kernel::load(simd, before.own) | kernel::load(simd, old) & !evicted;
        }
        let count = by_parts(
            simd,
            #[inline(always)]
            |part| {
                let mut seen = kernel::in_sight(part, before, seats);
                if !links.is_crowded() {
                    return NeighborCount::new(seen, part.load(&links.linked)).0;
                }
                #[expect(clippy::needless_range_loop, reason = "only a plain loop is sure to be unrolled in registers")]
                for direction in 0..8 {
                    seen[direction] |= part.load(&links.undecided[direction]);
                }
                NeighborCount::new(seen, part.none()).0
            },
        );
        kernel::load(simd, before.own) & !NeighborCount(count).at_least(tolerance)
    }

    #[inline(always)]
    fn prepare(links: &mut Self::Links, layout: &Layout, place: Place, spare: &mut Self::Spare) -> Result<()> {
        if links.is_none() {
            let mut planes = spare.pop().map_or_else(memory::boxed, Ok)?;
            if planes.reset(layout, place) { *links = Some(planes) } else { spare.push(planes) }
        }
        Ok(())
    }

    #[inline(always)]
    fn prefetch_for_next(links: &Self::Links) {
        prefetch(&planes(links).linked, 0);
        prefetch(&planes(links).evicted, 0);
    }

    #[inline(always)]
    fn prefetch_for_note(links: &Self::Links, change: LinkChange) {
        prefetch(&planes(links).undecided, change.view.direction());
        Self::prefetch_for_next(links);
    }

    #[inline(always)]
    fn note(links: &mut Self::Links, change: LinkChange) {
        links.as_deref_mut().expect("a block's links are prepared before they are used").note(change);
    }

    #[inline(always)]
    fn is_linked<S: Simd>(links: &Self::Links, changes: u32x16<S>) -> bool {
        !kernel::is_empty(changes & kernel::load(changes.simd, &planes(links).linked))
    }

    #[inline(always)]
    fn list<'b>(
        level: Level,
        blocks: impl Iterator<Item = Changed<'b, Self::Links>> + Clone,
        odd: bool,
        out: &mut Vec<LinkChange>,
    ) -> Result<()> {
        let blocks = blocks.map(|Changed { place, links, seats }| Changed { place, links: planes(links), seats });
        LinkPlanes::list(level, blocks, odd, out)
    }

    #[inline(always)]
    fn release(links: &mut Self::Links, spare: &mut Self::Spare) {
        /// The rim gains blocks about as fast as it loses them, so a few save nearly every allocation.
        const MOST_SPARE: usize = 256;
        spare.extend(links.take().filter(|_| spare.len() < MOST_SPARE));
    }
}

#[inline(always)]
fn planes(links: &Option<Box<LinkPlanes>>) -> &LinkPlanes {
    let none = &LinkPlanes::NONE;
    std::hint::select_unpredictable(links.is_some(), links.as_deref(), Some(none)).unwrap_or(none)
}

/// The rule `sight`, from any start.
pub(super) struct Sight;

impl Update for Sight {
    const REACH: usize = REACH;
    const MONOTONE: bool = false;
    type Links = LinkEnds;
    type Spare = ();

    #[inline(always)]
    fn next<S: Simd>(simd: S, inputs: &Inputs, links: &Self::Links) -> u32x16<S> {
        let Inputs { tolerance, odd, seats, before, .. } = *inputs;
        let [a, b, c, d] = links.few_seeing(!odd);
        let mut count = NeighborCount(by_parts(
            simd,
            #[inline(always)]
            |part| {
                let one_more = part.load(a) | part.load(b) | part.load(c) | part.load(d);
                NeighborCount::new(kernel::in_sight(part, before, seats), one_more).0
            },
        ));
        for end in links.many() {
            count.add(kernel::load(simd, end.seeing(!odd)));
        }
        kernel::load(simd, before.own) & !count.at_least(tolerance) | kernel::load(simd, seats.own) & !count.any()
    }

    #[inline(always)]
    fn prepare(links: &mut Self::Links, layout: &Layout, place: Place, (): &mut ()) -> Result<()> {
        if links.is_found { Ok(()) } else { links.find(layout, place) }
    }

    #[inline(always)]
    fn prefetch_for_note(links: &Self::Links, _: LinkChange) {
        prefetch(links.many(), 0);
    }

    #[inline(always)]
    fn note(links: &mut Self::Links, change: LinkChange) {
        links.note(change);
    }

    #[inline(always)]
    fn is_linked<S: Simd>(links: &Self::Links, changes: u32x16<S>) -> bool {
        links.has_any() & !kernel::is_empty(changes)
    }

    #[inline(always)]
    fn list<'b>(
        _: Level,
        blocks: impl Iterator<Item = Changed<'b, Self::Links>> + Clone,
        odd: bool,
        out: &mut Vec<LinkChange>,
    ) -> Result<()> {
        for block in blocks {
            block.links.list(block.seats, block.place, odd, out)?;
        }
        Ok(())
    }
}
