//! Counting starts from the flood of a core.

pub(super) mod bounds;
mod budget;
pub(crate) mod remainders;
pub(crate) mod search;
