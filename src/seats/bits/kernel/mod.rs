//! The arithmetic on one block: a bit for each cell, and a vector lane for each row.

pub(super) mod neighbors;
pub(super) mod step;
pub(crate) mod window;
