//! Where a grid comes from: a file, standard input or a recipe.

use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use gridsolve::{Grid, Loader, Puzzle};

use crate::args::{Size, SolveArgs};
use crate::phases::Timings;
use crate::recipe::{Recipe, Recipes};
use crate::system::{console, failure, progress};

pub enum Input<'a> {
    File(&'a Path),
    Stdin,
    Generated(Box<Recipe<'a>>, Size),
}

impl<'a> Input<'a> {
    /// The inputs that the options name: at least one.
    pub fn list(puzzle: Puzzle, args: &'a SolveArgs) -> Result<Vec<Self>> {
        match (args.size, &args.files[..]) {
            (Some(size), _) => Ok(vec![Self::Generated(Box::new(Recipes::load(puzzle, &args.recipe)?.get(0)), size)]),
            (None, []) if io::stdin().is_terminal() => Err(failure::usage(format!(
                "no grid given; name a FILE or pipe one in, as in `gridsolve {puzzle} input.txt`"
            ))),
            (None, []) => Ok(vec![Self::Stdin]),
            (None, files) => {
                Ok(files.iter().map(|path| if path == "-" { Self::Stdin } else { Self::File(path) }).collect())
            }
        }
    }

    /// The path as it was given, which is `-` for standard input.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Stdin => Some("-".as_ref()),
            Self::Generated(..) => None,
        }
    }

    /// The name for people.
    pub fn name(&self) -> String {
        self.path().map_or_else(|| "generated grid".into(), console::name)
    }

    pub fn load(&self, loader: &Loader, timings: &mut Timings) -> gridsolve::Result<Grid> {
        match self {
            Self::File(path) => {
                progress::watch("reading", "bytes", |progress| timings.read(|| loader.progress(progress).open(path)))
            }
            // The program that writes to the pipe may be drawing progress of its own.
            Self::Stdin => timings.read(|| {
                widen_stdin_pipe();
                loader.read(io::stdin().lock())
            }),
            Self::Generated(recipe, size) => progress::watch("generating", "rows", |progress| {
                timings.read(|| recipe.generator(*size).progress(progress).grid())
            }),
        }
    }
}

/// Lets the writer of a pipe run further ahead than the usual 64 KB, so that the two sides wait less for each other.
fn widen_stdin_pipe() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointer, and fails without effect on anything but a pipe.
    unsafe {
        libc::fcntl(libc::STDIN_FILENO, libc::F_SETPIPE_SZ, 1 << 20);
    }
}
