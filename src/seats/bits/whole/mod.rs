//! Whole generations, computed on the grid's own rows with no blocks, no worklist and no links.
//!
//! A whole generation costs the same at any density, and needs no setup. It serves to test whether a start is crowded,
//! and for the first generations of a crowded start under the rule `sight`.

pub(crate) mod run;
pub(crate) mod scan;
mod words;
