//! From bytes to the rows of a grid. There are two readers, and the [`loader`] chooses between them:
//!
//! 1. Text that is all at hand, in a slice or a mapped file, is first taken for a [`plain`] rectangle, and packed in
//!    parallel.
//! 2. Everything else is a [`stream`]: its [`bytes`] are decoded, and the [`text`] is read line by line.

pub(crate) mod alphabet;
pub(crate) mod bytes;
mod loader;
pub(crate) mod plain;
mod stream;
pub(crate) mod text;

pub use loader::Loader;
