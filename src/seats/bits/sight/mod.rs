//! Lines of sight that are longer than the kernel's reach: *links*.
//!
//! No table pairs a link's two ends. A seat that changes follows its links across the floor, and the block at each far
//! end notes the change.
//!
//! | Module | Job |
//! | --- | --- |
//! | [`ends`] | finds where a block's links begin |
//! | [`planes`], [`pool`] | what a block knows of the far ends in a monotone run |
//! | [`table`] | the same in any other run |
//! | [`lines`], [`rotated`] | follow a link to its far end |
//! | [`sample`], [`survey`], [`dead_ends`] | measure a grid's lines: how many are long, the longest, and which meet no seat |

pub(super) mod dead_ends;
pub(super) mod ends;
pub(super) mod lines;
pub(super) mod planes;
pub(super) mod pool;
pub(super) mod rotated;
pub(crate) mod sample;
pub(crate) mod survey;
pub(super) mod table;
