//! A band of tiles through the generations: computing what is due, and passing on what changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*, u32x8};

use super::agenda::{self, Agenda};
use super::kernel::{self, Crowd, OWN, REACH, TILE_COLS, TILE_ROWS};
use super::layout::{self, Layout, Shape, window};
use super::links::Links;
use super::population;
use crate::seats::frontier::{Band, Step};
use crate::seats::{Engine, Rule, Run};
use crate::tiles::ones;

/// Rough nanoseconds for a tile.
const TILE_LOAD: u64 = 20;

/// A change that another band must know of.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct News {
    /// A row of the band that it is for.
    pub row: u32,
    /// For a halo, the strip. For a link, the column of the seat that sees the change.
    place: u32,
    /// `ABOVE`, `BELOW`, or the direction in which that seat sees it.
    kind: u32,
    /// For a halo, the seats that changed in each of its rows.
    changes: [u32; REACH],
}

const ABOVE: u32 = 8;
const BELOW: u32 = 9;

/// Which half of the rule a generation needs. From an empty start, the odd generations only ever lose seats and the
/// even ones only gain them. So an odd generation keeps every occupied seat of the one before, an even one fills no
/// seat, and a seat that is the same in two generations in a row is final.
const FILL: u8 = 0;
const VACATE: u8 = 1;
const BOTH: u8 = 2;

pub(super) struct BitBand<'a> {
    layout: &'a Layout<'a>,
    shape: Shape,
    run: Run,
    counting: bool,
    seats: &'a [u32],
    /// The occupied seats in the even and the odd generation.
    planes: [&'a mut [u32]; 2],
    links: Links,
    agenda: Agenda,
    due: Vec<(usize, u64)>,
}

impl<'a> BitBand<'a> {
    /// `planes` is zeroed, and twice as long as `seats`.
    pub fn new(
        layout: &'a Layout<'a>,
        (shape, seats): (Shape, &'a [u32]),
        planes: &'a mut [u32],
        links: Links,
        run: Run,
        counting: bool,
    ) -> Self {
        let planes = planes.split_at_mut(seats.len()).into();
        let (agenda, due) = (Agenda::new(shape.strips, shape.tiles), Vec::with_capacity(shape.strips));
        Self { layout, shape, run, counting, seats, planes, links, agenda, due }
    }

    /// Generation 0.
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, outbox: &mut Vec<News>) -> Step {
        let shape = self.shape;
        if self.layout.share.starts_empty {
            return Step::default();
        }
        layout::pack(simd, &self.layout.share, shape, self.planes[0], b'#', 0);
        let mut gained = 0;
        for strip in 0..shape.strips {
            for tile in 0..shape.tiles {
                let occupied = kernel::rows(simd, window(self.planes[0], shape.place(strip, tile)), 0) & OWN;
                gained += population(occupied) as i64;
                let links = self.links.of(strip * shape.tiles + tile);
                tell_links(&mut self.links, links, occupied.to_array(), (shape, 0), &mut self.agenda, outbox);
            }
        }
        Step { gained, ..Step::default() }
    }

    /// Takes in news of the generation with that `parity`.
    #[inline(always)]
    fn receive(&mut self, news: &News, parity: usize) {
        let (shape, strip) = (self.shape, news.place as usize);
        let (place, tile) = match news.kind {
            ABOVE => (shape.place(strip, 0), 0),
            BELOW => (shape.place(strip + 1, 0) - REACH, shape.tiles - 1),
            direction => {
                return see(&mut self.links, news.row, news.place, direction, (shape, parity), &mut self.agenda);
            }
        };
        let plane = &mut *self.planes[parity];
        let mut all = 0;
        for (place, changes) in (place..).zip(news.changes) {
            plane[place] ^= changes;
            if strip > 0 {
                plane[place - shape.pitch()] ^= changes << TILE_COLS;
            }
            if strip + 1 < shape.strips {
                plane[place + shape.pitch()] ^= changes >> TILE_COLS;
            }
            all |= changes;
        }
        let woken = [all << TILE_COLS, all, all >> TILE_COLS].map(|changes| u64::from(changes != 0) << (tile + 1));
        self.agenda.wake_around(strip, woken);
    }

    /// Computes the tiles on the agenda.
    #[inline(always)]
    fn compute<S: Simd, const SIGHT: bool, const HALF: u8>(
        &mut self,
        simd: S,
        parity: usize,
        outbox: &mut Vec<News>,
    ) -> Step {
        let reach = if SIGHT { REACH } else { 1 };
        let ripples = const { &agenda::ripples(if SIGHT { REACH } else { 1 }) };
        let (left_edge, right_edge) = (((1 << reach) - 1) << REACH, ((1 << reach) - 1) << (REACH + TILE_COLS - reach));
        let (shape, seats, tolerance, counting) = (self.shape, self.seats, self.run.tolerance, self.counting);
        let [even, odd] = &mut self.planes;
        let (before, plane) = if parity == 0 { (&**odd, &mut **even) } else { (&**even, &mut **odd) };
        // The agenda's spare bits, where there is a band beyond them.
        let borders =
            u64::from(shape.top > 0) | u64::from(shape.rows().end < self.layout.share.height) << (shape.tiles + 1);

        let (mut changed, mut gained, mut computed) = (0, 0, 0);
        self.agenda.take(&mut self.due);
        for &(strip, tiles) in &self.due {
            let (mut woken, mut finished) = ([0; 3], 0);
            computed += u64::from(tiles.count_ones());
            for tile in ones(tiles) {
                let place = shape.place(strip, tile);
                let (before, seats) = (window(before, place), window(seats, place));
                let mut crowd = Crowd::new(if SIGHT {
                    kernel::in_sight(simd, before, seats)
                } else {
                    kernel::adjacent(simd, before)
                });
                let links = if SIGHT { self.links.of(strip * shape.tiles + tile) } else { 0..0 };
                let mut linked = u32x8::splat(simd, 0);
                for link in &self.links.all[links.clone()] {
                    let seat = kernel::only(simd, link.row(), 1 << link.bit());
                    linked |= seat;
                    crowd.add(seat & u32::from(link.occupied[parity ^ 1]).wrapping_neg());
                }
                let (occupied, seats) = (kernel::rows(simd, before, 0), kernel::rows(simd, seats, 0));
                let next = match HALF {
                    FILL => occupied | seats & !crowd.any,
                    VACATE => occupied & !crowd.at_least(tolerance),
                    _ => seats & !crowd.any | occupied & !crowd.at_least(tolerance),
                };

                let place = place + REACH;
                let old = u32x8::from_slice(simd, &plane[place..place + TILE_ROWS]);
                let changes = (old ^ next) & OWN;
                (old ^ changes).store_slice(&mut plane[place..place + TILE_ROWS]);
                if strip > 0 {
                    flip(plane, place - shape.pitch(), changes << TILE_COLS as u32);
                }
                if strip + 1 < shape.strips {
                    flip(plane, place + shape.pitch(), changes >> TILE_COLS as u32);
                }

                let own = u64::from(ripples[kernel::rows_with(changes, !0)]) << tile;
                woken[0] |= u64::from(ripples[kernel::rows_with(changes, left_edge)]) << tile;
                woken[1] |= own;
                woken[2] |= u64::from(ripples[kernel::rows_with(changes, right_edge)]) << tile;
                if HALF != BOTH {
                    finished |= u64::from(kernel::rows_with(next ^ occupied, OWN) == 0) << (tile + 1);
                }
                if own & borders != 0 {
                    tell_neighbors(shape, strip, own & borders, changes.to_array(), outbox);
                }
                if SIGHT && kernel::rows_with(changes & linked, !0) != 0 {
                    tell_links(&mut self.links, links, changes.to_array(), (shape, parity), &mut self.agenda, outbox);
                }
                if counting {
                    gained += population(next & changes) as i64 - population(old & changes) as i64;
                }
            }
            changed |= woken[1];
            self.agenda.close(strip, finished);
            self.agenda.wake_around(strip, woken);
        }
        Step {
            changed: changed != 0,
            gained,
            load: if self.agenda.is_empty() { 0 } else { (computed + 1) * TILE_LOAD },
        }
    }

    #[inline(always)]
    fn advance<S: Simd, const SIGHT: bool>(
        &mut self,
        simd: S,
        generation: u64,
        inbox: &[News],
        outbox: &mut Vec<News>,
    ) -> Step {
        let parity = generation as usize & 1;
        for news in inbox {
            self.receive(news, parity ^ 1);
        }
        let mut step = match (generation, self.layout.share.starts_empty, parity) {
            (0, ..) => self.load(simd, outbox),
            (_, false, _) => self.compute::<S, SIGHT, BOTH>(simd, parity, outbox),
            (_, true, 0) => self.compute::<S, SIGHT, VACATE>(simd, 0, outbox),
            (_, true, _) => self.compute::<S, SIGHT, FILL>(simd, 1, outbox),
        };
        if generation < 2 {
            self.agenda.wake_all();
            step.load = (self.shape.strips * self.shape.tiles) as u64 * TILE_LOAD;
        }
        step
    }

    #[inline(always)]
    fn count(&self) -> [u64; 3] {
        let mut census = [0; 3];
        for (even, odd) in self.planes[0].chunks(self.shape.pitch()).zip(self.planes[1].chunks(self.shape.pitch())) {
            let own = REACH..even.len() - REACH;
            let mut counts = [0; 3];
            for (even, odd) in even[own.clone()].iter().zip(&odd[own]) {
                counts[0] += (even & OWN).count_ones();
                counts[1] += (odd & OWN).count_ones();
                counts[2] += ((even ^ odd) & OWN).count_ones();
            }
            census.iter_mut().zip(counts).for_each(|(total, count)| *total += u64::from(count));
        }
        census
    }
}

#[inline(always)]
fn flip<S: Simd>(plane: &mut [u32], place: usize, changes: u32x8<S>) {
    let words = &mut plane[place..place + TILE_ROWS];
    (u32x8::from_slice(changes.simd, words) ^ changes).store_slice(words);
}

/// Sends a tile's changes to the halos of the bands whose spare bits are in `borders`.
#[inline(always)]
fn tell_neighbors(shape: Shape, strip: usize, borders: u64, changes: [u32; TILE_ROWS], outbox: &mut Vec<News>) {
    let (rows, halves) = (shape.rows(), changes.as_chunks().0);
    if borders & 1 != 0 {
        outbox.push(News { row: rows.start as u32 - 1, place: strip as u32, kind: BELOW, changes: halves[0] });
    }
    if borders > 1 {
        outbox.push(News { row: rows.end as u32, place: strip as u32, kind: ABOVE, changes: halves[1] });
    }
}

/// Tells the far ends of those of a tile's links whose seats changed.
#[inline(always)]
fn tell_links(
    links: &mut Links,
    range: Range<usize>,
    changes: [u32; TILE_ROWS],
    (shape, parity): (Shape, usize),
    agenda: &mut Agenda,
    outbox: &mut Vec<News>,
) {
    for index in range {
        let link = links.all[index];
        if changes[link.row()] >> link.bit() & 1 == 0 {
            continue;
        }
        let (row, col, direction) = (link.far_row, link.far_col, 7 - link.direction() as u32);
        if shape.rows().contains(&(row as usize)) {
            see(links, row, col, direction, (shape, parity), agenda);
        } else {
            outbox.push(News { row, place: col, kind: direction, changes: [0; REACH] });
        }
    }
}

/// A seat of this band sees a change at the far end of a link.
#[inline(always)]
fn see(links: &mut Links, row: u32, col: u32, direction: u32, (shape, parity): (Shape, usize), agenda: &mut Agenda) {
    links.toggle(shape, row, col, direction, parity);
    agenda.wake_tile(col as usize / TILE_COLS, (row as usize - shape.top) / TILE_ROWS);
}

impl Band for BitBand<'_> {
    const ENGINE: Engine = Engine::Bits;
    type Message = News;

    fn address(news: &News) -> u32 {
        news.row
    }

    fn addresses(&self) -> Range<u32> {
        self.shape.rows().start as u32..self.shape.rows().end as u32
    }

    fn rows(&self) -> Range<usize> {
        self.shape.top..self.shape.rows().end.min(self.layout.share.height)
    }

    #[inline]
    fn step(&mut self, generation: u64, inbox: &[News], outbox: &mut Vec<News>) -> Step {
        match self.run.rule {
            Rule::Adjacent => {
                dispatch!(self.layout.level, simd => self.advance::<_, false>(simd, generation, inbox, outbox))
            }
            Rule::Sight => {
                dispatch!(self.layout.level, simd => self.advance::<_, true>(simd, generation, inbox, outbox))
            }
        }
    }

    fn census(&self) -> [u64; 3] {
        dispatch!(self.layout.level, _simd => self.count())
    }

    fn write_row(&self, parity: usize, row: usize, out: &mut [u64]) {
        let words = self.planes[parity][REACH + row - self.shape.top..].iter().step_by(self.shape.pitch());
        for (word, col) in words.zip((0..).step_by(TILE_COLS)) {
            let bits = u128::from((word & OWN) >> REACH) << (col % 64);
            out[col / 64] |= bits as u64;
            if let Some(next) = out.get_mut(col / 64 + 1) {
                *next |= (bits >> 64) as u64;
            }
        }
    }
}
