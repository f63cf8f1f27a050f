//! Lending [`LinkPlanes`] to the blocks on the rim.
//!
//! A block passes from thread to thread, so its planes must go with it, as a `Box` would. But they lie in a few large
//! buffers, so that a lack of memory is an error.

use std::ptr::NonNull;
use std::sync::Mutex;

use bytemuck::Zeroable;

use super::planes::LinkPlanes;
use crate::memory::{self, Buffer};
use crate::{Result, parallel};

/// The planes that a worker takes from the pool, or gives back, at a time.
const BUNDLE: usize = 32;
/// The most planes in a buffer.
const LARGEST_BUFFER: usize = memory::HUGE_PAGE / size_of::<LinkPlanes>();

/// The only reference to one item of a [`Pool`], or to none.
#[derive(Default, Zeroable)]
pub(crate) struct Lease(Option<NonNull<LinkPlanes>>);

// SAFETY: a lease acts as a `&mut LinkPlanes`, which is plain data.
unsafe impl Send for Lease {}
// SAFETY: as above.
unsafe impl Sync for Lease {}

impl Lease {
    #[inline(always)]
    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }

    /// The planes, or else those of a block without links.
    #[inline(always)]
    pub fn planes(&self) -> &LinkPlanes {
        // SAFETY: no other lease has this item, and by the terms of `Pool::new` it is still there.
        let (planes, none) = (self.0.map(|planes| unsafe { planes.as_ref() }), &LinkPlanes::NONE);
        std::hint::select_unpredictable(planes.is_some(), planes, Some(none)).unwrap_or(none)
    }

    #[inline(always)]
    pub fn planes_mut(&mut self) -> Option<&mut LinkPlanes> {
        // SAFETY: as above.
        self.0.map(|mut planes| unsafe { planes.as_mut() })
    }
}

pub(crate) struct Pool(Mutex<Stock>);

#[derive(Default)]
struct Stock {
    /// Each is reached only through its leases.
    buffers: Vec<Buffer<LinkPlanes>>,
    free: Vec<Lease>,
}

impl Pool {
    /// # Safety
    ///
    /// No lease from the pool may be used once the pool has been dropped.
    pub unsafe fn new() -> Self {
        Self(Mutex::default())
    }

    /// Takes a lease from a worker's `spare` ones, after refilling those if need be.
    #[inline(always)]
    pub fn take(&self, spare: &mut Vec<Lease>) -> Result<Lease> {
        if spare.is_empty() {
            self.refill(spare)?;
        }
        Ok(spare.pop().unwrap_or_default())
    }

    /// Adds a lease to a worker's `spare` ones, and returns any surplus to the pool.
    #[inline(always)]
    pub fn give(&self, spare: &mut Vec<Lease>, lease: Lease) {
        spare.push(lease);
        if spare.len() > 2 * BUNDLE {
            parallel::lock(&self.0).free.extend(spare.drain(..BUNDLE));
        }
    }

    #[cold]
    fn refill(&self, spare: &mut Vec<Lease>) -> Result<()> {
        let stock = &mut *parallel::lock(&self.0);
        if stock.free.is_empty() {
            let len = stock.buffers.last().map_or(BUNDLE, |last| LARGEST_BUFFER.min(2 * last.len()));
            let mut buffer = Buffer::dense(len)?;
            // Moving a buffer does not move its items.
            stock.free.extend(buffer.iter_mut().map(|planes| Lease(Some(NonNull::from(planes)))));
            stock.buffers.push(buffer);
        }
        spare.extend(stock.free.drain(stock.free.len().saturating_sub(BUNDLE)..));
        Ok(())
    }
}
