//! Getting at an input's bytes: opening, mapping, unpacking and counting them.

pub(super) mod decode;
pub(crate) mod file;
pub(super) mod foreign;
pub(crate) mod mapped;
pub(super) mod meter;
#[cfg(unix)]
mod sigbus;
