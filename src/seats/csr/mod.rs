//! The engine `csr`: a table of each seat's neighbors in compressed sparse rows, updated in parallel in each
//! generation.
//!
//! Seats are numbered in reading order. `entries` holds the numbers of their neighbors, and `offsets` where each
//! seat's begin. A run keeps an even and an odd generation, since it ends with a period of 1 or 2 (Goles and Olivos,
//! 1980): see [`automaton`](super::automaton).
//!
//! The plain algorithm reads every row of the table in every generation:
//!
//! ```text
//! for each seat:
//!     count = the occupied seats among entries[offsets[seat]..offsets[seat + 1]]
//!     next[seat] = if occupied[seat] { count < tolerance } else { count == 0 }
//! ```
//!
//! This one pushes changes from a frontier, as the top-down step of a breadth-first search does:
//!
//! 1. **Each seat keeps its count,** for the even and the odd generation. A seat that changes updates its neighbors'
//!    counts, and lists those that would then flip. So a row of the table is read about once in a run, where the plain
//!    algorithm reads it in each of thousands of generations. See [`stripe`].
//! 2. **One table serves both rules,** and leaves out the neighbors along a row: 28 bytes a seat. See [`table`].
//! 3. **A stripe of rows owns all that it writes.** It learns of changes in other stripes from messages, which are
//!    delivered between generations. Each generation is one rayon fork over the stripes that have work. See [`run`].

pub(super) mod run;
mod stripe;
pub(super) mod table;
mod tuning;
