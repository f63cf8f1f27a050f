//! Memory that fails with an error instead of ending the process.
//!
//! A large step first calls [`ensure`] with its need. What grows with the grid is a [`Buffer`] or a [`List`], whose
//! refusal is an error too. All else is a plain `Vec`.

mod buffer;
mod checks;
mod heap;
mod limits;
mod list;

pub(crate) use buffer::{Buffer, HUGE_PAGE};
pub use checks::ByteCount;
pub(crate) use checks::{MORE_MEMORY, ensure, index};
pub use limits::available_memory;
pub(crate) use list::List;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("gridsolve needs a 64-bit target");
