//! A window of a grid, drawn as text, as a PNG image or as a GIF animation.
//!
//! The cost of drawing follows the window's size, not the grid's.

mod animation;
pub mod beam;
mod bins;
mod bit_rows;
mod canvas;
mod caption;
mod image;
pub mod seats;
pub mod text;
mod time;

pub use animation::Animation;
pub use image::Picture;
