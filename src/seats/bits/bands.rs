//! The state of a run, band by band, in a form that can be split among threads.

use std::ops::Range;

use bytemuck::Zeroable;

use super::kernel::Plane;
use super::layout::{Place, Shape};
use super::lines::LinkChange;
use super::update::Update;
use crate::Result;
use crate::memory::{self, Buffer};

/// A bit for each of 64 blocks in a band.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Flags {
    /// The blocks to compute in the next even and in the next odd generation.
    pub due: [u64; 2],
    /// The blocks that may still change.
    pub open: u64,
    /// Blocks whose links are known to be prepared.
    pub prepared: u64,
}

/// The work that waits in a band for a generation of one parity, while no worker holds it.
#[derive(Clone, Copy, Default, Zeroable)]
pub(super) struct Waiting {
    /// Bit `i % 64` is set if the band's `i`th [`Flags`] may have a block due.
    pub words: u64,
    /// Roughly the blocks and link changes.
    pub load: u64,
}

/// The link changes that wait for a band's next even and next odd generation.
pub(super) type Mailbox = [Vec<LinkChange>; 2];

/// The state of all bands, the padding included.
pub(super) struct Storage<U: Update> {
    shape: Shape,
    pub occupied: Buffer<[Plane; 2]>,
    links: Vec<U::Links>,
    flags: Buffer<Flags>,
    mailboxes: Vec<Mailbox>,
    /// For each band and parity.
    pub waiting: Buffer<[Waiting; 2]>,
}

impl<U: Update> Storage<U> {
    pub fn new(shape: Shape) -> Result<Self> {
        let bands = shape.bands + 2;
        let mut mailboxes = Vec::new();
        memory::reserve_exact(&mut mailboxes, Self::mailboxes(bands))?;
        mailboxes.resize_with(Self::mailboxes(bands), Mailbox::default);
        Ok(Self {
            shape,
            occupied: Buffer::dense(shape.blocks())?,
            links: memory::zeroed_vec(shape.blocks())?,
            flags: Buffer::dense(bands << flag_shift(shape))?,
            mailboxes,
            waiting: Buffer::dense(bands)?,
        })
    }

    /// The bytes that [`new`](Self::new) takes.
    pub fn bytes(shape: Shape) -> u64 {
        let bands = shape.bands + 2;
        let per_band = (size_of::<Flags>() << flag_shift(shape)) + size_of::<[Waiting; 2]>();
        let per_block = size_of::<[Plane; 2]>() + size_of::<U::Links>();
        (shape.blocks() * per_block + bands * per_band + Self::mailboxes(bands) * size_of::<Mailbox>()) as u64
    }

    /// A rule without links needs none.
    fn mailboxes(bands: usize) -> usize {
        if U::HAS_LINKS { bands } else { 0 }
    }

    pub fn all(&mut self) -> Bands<'_, U> {
        Bands {
            first: 0,
            pitch: self.shape.pitch(),
            flag_shift: flag_shift(self.shape),
            occupied: &mut self.occupied,
            links: &mut self.links,
            flags: &mut self.flags,
            mailboxes: &mut self.mailboxes,
            waiting: &mut self.waiting,
        }
    }
}

/// A band has a power of two of [`Flags`], with a bit to spare after its last strip.
fn flag_shift(shape: Shape) -> u32 {
    (shape.strips + 2).div_ceil(64).next_power_of_two().ilog2()
}

/// The state of some neighboring bands.
pub(super) struct Bands<'s, U: Update> {
    pub first: usize,
    pub pitch: usize,
    pub flag_shift: u32,
    /// For each block, the occupied seats in the even and the odd generation.
    pub occupied: &'s mut [[Plane; 2]],
    pub links: &'s mut [U::Links],
    pub flags: &'s mut [Flags],
    pub mailboxes: &'s mut [Mailbox],
    pub waiting: &'s mut [[Waiting; 2]],
}

impl<U: Update> Bands<'_, U> {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.waiting.len()
    }

    /// Takes the bands before `end` off the front.
    pub fn split_front(&mut self, end: usize) -> Self {
        fn front<'s, T>(items: &mut &'s mut [T], len: usize) -> &'s mut [T] {
            items.split_off_mut(..len).unwrap_or_default()
        }
        let count = end - self.first;
        Self {
            first: std::mem::replace(&mut self.first, end),
            occupied: front(&mut self.occupied, count * self.pitch),
            links: front(&mut self.links, count * self.pitch),
            flags: front(&mut self.flags, count << self.flag_shift),
            mailboxes: front(&mut self.mailboxes, count),
            waiting: front(&mut self.waiting, count),
            ..*self
        }
    }

    /// Where a block is in `occupied` and `links`.
    #[inline(always)]
    pub fn block_index(&self, place: Place) -> usize {
        (place.band as usize - self.first) * self.pitch + place.strip as usize
    }

    /// Where a block is in `flags`. Its bit there is `strip % 64`.
    #[inline(always)]
    pub fn flag_index(&self, place: Place) -> usize {
        ((place.band as usize - self.first) << self.flag_shift) + place.strip as usize / 64
    }

    /// The places in `flags` that hold a band's blocks.
    #[inline(always)]
    pub fn flag_indices(&self, band: usize) -> Range<usize> {
        let start = (band - self.first) << self.flag_shift;
        start..start + self.pitch.div_ceil(64)
    }

    /// The block of the lowest bit of `flags[index]`.
    #[inline(always)]
    pub fn flag_place(&self, index: usize) -> Place {
        let strip = (index & ((1 << self.flag_shift) - 1)) * 64;
        Place { band: (self.first + (index >> self.flag_shift)) as u32, strip: strip as u32 }
    }

    #[inline(always)]
    pub fn is_open(&self, place: Place) -> bool {
        self.flags[self.flag_index(place)].open >> (place.strip % 64) & 1 != 0
    }

    /// Leaves a link change with its band, for that band's next generation of this parity.
    #[inline(always)]
    pub fn post(&mut self, change: LinkChange, parity: usize) -> Result<()> {
        let band = change.place.band as usize - self.first;
        self.waiting[band][parity].load += 1;
        memory::push(&mut self.mailboxes[band][parity], change)
    }

    /// Leaves the due blocks of `flags[index]` with their band, likewise.
    #[inline(always)]
    pub fn park(&mut self, index: usize, parity: usize) {
        let (band, flags) = (index >> self.flag_shift, self.flags[index]);
        let (waiting, word) = (&mut self.waiting[band][parity], index - (band << self.flag_shift));
        waiting.words |= u64::from(flags.due[parity] != 0) << (word % 64);
        waiting.load += u64::from((flags.due[parity] & flags.open).count_ones());
    }

    /// Makes every block due in the next generation of this parity.
    pub fn wake_all(&mut self, parity: usize) {
        for flags in &mut *self.flags {
            flags.due[parity] = flags.open;
        }
        self.find_waiting(parity);
    }

    /// Works out anew what waits for a generation of this parity, after flags were set outside a worker's list.
    pub fn find_waiting(&mut self, parity: usize) {
        for band in self.range() {
            let mail = self.mailboxes.get(band - self.first).map_or(0, |mailbox| mailbox[parity].len());
            self.waiting[band - self.first][parity] = Waiting { words: 0, load: mail as u64 };
            for index in self.flag_indices(band) {
                self.park(index, parity);
            }
        }
    }
}
