//! Which blocks are computed, when, and by which thread.

pub(crate) mod awake;
pub(super) mod plan;
pub(crate) mod trapezoid;
