//! What a block knows of its links in a monotone run, in which each seat is decided once.
//!
//! The planes are as fast for a hundred links as for one. They are large, but a block needs them only on the rim.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x16};

use super::ends::{self, LinkChange};
use crate::seats::bits::block::{BLOCK_HEIGHT, Place, Plane};
use crate::seats::bits::kernel::step::Far;
use crate::seats::bits::kernel::window::{is_empty, load};
use crate::seats::bits::layout::Layout;
use crate::simd::dispatch;

/// A flag for a block in which some seat has several links. It lies in the unused apron of the first word of
/// [`LinkPlanes::linked`].
const SEVERAL: u32 = 1;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct LinkPlanes {
    /// The seats that have a link to an undecided seat. With the flag [`SEVERAL`], none is ever taken out.
    pub linked: Plane,
    /// The seats that see a seat fill for good at a far end, and so must empty for good.
    pub blocked: Plane,
    /// For each direction, the seats that have a link to an undecided seat.
    pub undecided: [Plane; 8],
}

impl LinkPlanes {
    /// Those of a block without links.
    pub const NONE: Self =
        Self { linked: [0; BLOCK_HEIGHT], blocked: [0; BLOCK_HEIGHT], undecided: [[0; BLOCK_HEIGHT]; 8] };

    /// The far seats that count in an even generation. If no seat has several links, `undecided` is not read and can
    /// stay out of the cache, which gains 8%.
    #[inline(always)]
    pub fn far(&self) -> Far<'_> {
        if self.has_several() { Far::ByDirection(&self.undecided) } else { Far::Single(&self.linked) }
    }

    #[inline(always)]
    fn has_several(&self) -> bool {
        self.linked[0] & SEVERAL != 0
    }

    /// Finds the links of the block at `place`, as if no far end were decided. Returns whether it has any.
    pub fn reset(&mut self, layout: &Layout, place: Place) -> bool {
        dispatch!(layout.setup.level, simd => {
            self.undecided = ends::find(simd, layout, place);
            let [mut once, mut twice] = [u32x16::splat(simd, 0); 2];
            for plane in &self.undecided {
                twice |= once & load(simd, plane);
                once |= load(simd, plane);
            }
            once.store_array(&mut self.linked);
            self.linked[0] |= if is_empty(twice) { 0 } else { SEVERAL };
            self.blocked = Plane::default();
            !is_empty(once)
        })
    }

    /// Notes that a far seat is decided: it fills for good in an even generation, or empties for good in an odd one.
    ///
    /// A block that `lags` has yet to compute that generation. If it is even, the block must still count the far seat,
    /// so the link stays. That only costs a needless link change later, since the seat at this end is decided too.
    #[inline(always)]
    pub fn note(&mut self, LinkChange { view, odd, .. }: LinkChange, lags: bool) {
        let unlinks = odd | !lags;
        let leaves_none = unlinks & !self.has_several();
        self.undecided[view.direction()][view.lane()] &= !(u32::from(unlinks) << view.bit());
        self.linked[view.lane()] &= !(u32::from(leaves_none) << view.bit());
        self.blocked[view.lane()] |= u32::from(!odd) << view.bit();
    }
}
