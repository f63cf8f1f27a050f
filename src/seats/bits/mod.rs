//! The engine `bits`.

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
