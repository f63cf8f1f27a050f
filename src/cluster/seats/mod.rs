//! Seats on a cluster: each rank runs the engine `bits` on its own band of rows, and on a halo on either side.
//!
//! A rank computes its halos too, as a trapezoid that shrinks with each generation, so that its band gets several
//! generations ahead without a message. Then it sends the blocks that changed to the ranks that hold copies of them.
//! While all the work is far from the borders, the ranks skip the exchanges, which would be empty.

mod band;
mod local;
mod partition;
mod run;

pub use band::SeatsBand;
