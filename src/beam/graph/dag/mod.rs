//! Counting starts on the graph of the arms.

mod batch;
pub(super) mod bounds;
pub(super) mod condense;
mod cover;
mod nodes;
mod order;
mod shares;
mod strokes;
pub(super) mod tour;
mod worker;
