//! Where a grid comes from: a file, standard input or a recipe.

use std::path::Path;

use gridsolve::{Grid, Loader};

use crate::args::Size;
use crate::phases::Timings;
use crate::recipe::Recipe;
use crate::system::progress;

pub enum Input<'a> {
    File(&'a Path),
    Stdin,
    Generated(Box<Recipe<'a>>, Size),
}

impl Input<'_> {
    /// The path as it was given, which is `-` for standard input.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stdin => Some("-".as_ref()),
            Self::Generated(..) => None,
        }
    }

    pub fn load(&self, loader: &Loader, timings: &mut Timings) -> gridsolve::Result<Grid> {
        match self {
            Self::File(path) => {
                progress::with_bar("reading", "bytes", |progress| timings.read(|| loader.progress(progress).open(path)))
            }
            // The program that writes to the pipe may be drawing progress of its own.
            Self::Stdin => timings.read(|| loader.stdin()),
            Self::Generated(recipe, size) => progress::with_bar("generating", "rows", |progress| {
                timings.read(|| recipe.generator(*size).progress(progress).grid())
            }),
        }
    }
}
