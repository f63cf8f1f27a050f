//! The engine `bits`.

pub(crate) mod block;
mod fill;
mod kernel;
pub(crate) mod layout;
pub(crate) mod method;
pub(crate) mod run;
pub(crate) mod schedule;
pub(crate) mod sight;
pub(crate) mod start;
mod state;
mod sweep;
mod tuning;
mod worker;
