//! Following one beam at a time.

mod step;
pub(crate) mod tracer;
pub(crate) mod visited;
pub(crate) mod wire;

pub(crate) use step::{Beam, BeamVisitor, End, Step, follow, follow_arm, line, moves, split};
