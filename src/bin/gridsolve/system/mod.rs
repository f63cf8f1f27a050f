//! The process's dealings with the system: memory, threads, signals, the standard streams and output files.

pub mod allocator;
pub mod console;
pub mod cpus;
pub mod failure;
pub mod output;
pub mod pool;
pub mod progress;
mod replacement;
pub mod resident;
