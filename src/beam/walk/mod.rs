//! Following one beam at a time.
//!
//! The plain walker looks at a tile, turns or splits, and moves on, and remembers each tile with each heading.
//!
//! 1. **One bit for each tile.** Mirrors are reversible, so paths branch only at a splitter's flat side, and a beam
//!    that starts at an edge or hits a flat side lights a whole wire. So a splitter is lit exactly when its wire is,
//!    and a beam that meets a lit splitter has nothing new to light. No headings are remembered.
//! 2. **Eight tiles at a time.** The tiles ahead of a [`Beam`] in its block are a mask from a table. One `and` with the
//!    block finds the next optic or proves them empty, and one `or` lights them.
//!
//! [`follow`] lights tiles as it goes, and [`follow_arm`] only reads the board. [`tracer`] is a whole flood on one
//! thread.

mod beam;
mod leg;
mod step;
pub(crate) mod tracer;
pub(super) mod tuning;
mod visited;
pub(crate) mod wire;

pub(crate) use beam::{Beam, End, moves, split};
pub(crate) use leg::{Leg, follow_arm};
pub(crate) use step::{BeamVisitor, follow};
