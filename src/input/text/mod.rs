//! Text as people save it.
//!
//! The [`scanner`] sorts each [`line`](mod@line) into a row, in any [`spelling`], a line that can be [`skipped`], or one
//! of the [`faults`]. Two forms need the whole text, since only its end tells what they mean: [`json`], and beam rows in
//! quotes, with their [`backslashes`]. The skipped lines are judged by their [`tokens`] too, and must close their [`pairs`].

mod backslashes;
mod builder;
mod faults;
pub(super) mod json;
pub(crate) mod line;
mod pairs;
pub(super) mod scanner;
mod skipped;
mod spelling;
mod tokens;
