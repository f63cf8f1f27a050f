//! The engine `bits`: a bit-sliced stencil that computes only where something can still change.
//!
//! It rests on the period of 1 or 2 that Goles and Olivos proved in 1980: see [`automaton`](super::automaton).
//!
//! The grid is cut into [blocks](block) of 24 by 16 cells, with a bit for each cell and a vector lane for each row. A
//! run holds three such planes for each block: the seats, and those occupied in the even and in the odd generation.
//! The plain algorithm is:
//!
//! ```text
//! for each generation:
//!     for each block:
//!         seen[d] = the occupied plane, shifted one cell in direction d
//!         count   = seen[0] + ... + seen[7], with a carry-save adder
//!         next    = occupied & (count < tolerance) | seats & (count == 0)
//! ```
//!
//! That costs n³ on an n×n grid. Each gain below is what is lost without that step, on a random grid of 84% seats
//! unless another is named. The constants are in [`tuning`].
//!
//! 1. **A worklist** holds the blocks near a change, which are a thin rim: about 700 of 42,000 at 4000². So the cost
//!    falls to n². See [`schedule::awake`], and [`sweep`] for the loop.
//! 2. **Links.** The [`kernel`] sees across up to three floor cells with masked shifts. A longer line of sight is a
//!    link, which costs only when a seat at one end changes. See [`sight`].
//! 3. **A monotone run** needs half of the rule in each generation, closes a block for good once its seats are
//!    decided, and keeps links only for the rim. That gains 29% under the rule `adjacent` on a full grid, and a factor
//!    of 6 under `sight` at a density of 0.5. See [`kernel::step`] and [`method`].
//! 4. **Time tiles** (split tiling, with the trapezoids of Frigo and Strumpen's cache-oblivious stencils) take some
//!    block rows through many generations between two barriers, and keep them in the cache meanwhile. The cache
//!    alone gains 17% on a grid 200 wide. See [`schedule::trapezoid`] and [`schedule::plan`].
//! 5. **Whole generations** on the grid's own rows need no links. Where a run is short, that gains 40% at a density of
//!    0.84, and a factor of 8 at 0.5. See [`whole`].
//!
//! [`layout`] and [`fill`] set a [`run`] up. Its [`state`] is split by block rows among [`worker`]s.

pub(crate) mod block;
mod fill;
pub(crate) mod kernel;
pub(crate) mod layout;
pub(crate) mod method;
pub(crate) mod run;
pub(crate) mod schedule;
pub(crate) mod sight;
mod state;
pub(crate) mod sweep;
mod tuning;
pub(crate) mod whole;
mod worker;
