//! Whole generations, computed on the grid's own rows with no blocks, no worklist and no links.
//!
//! One costs the same at any density, and needs nothing set up. So this is how a start with occupied seats is told to
//! be crowded or not, and how the rule `sight` takes its first generations from there.

pub(crate) mod run;
pub(crate) mod scan;
mod words;
