//! The job of a build without MPI: this process, and no other.

use std::path::Path;

use anyhow::Result;
use gridsolve::Loader;

use super::{Sheet, Solution};
use crate::args::SolveArgs;
use crate::failure;

pub trait Shared {}

impl<T> Shared for T {}

pub struct Job;

impl Job {
    pub fn join() -> Self {
        Self
    }

    pub fn start(&self, args: &SolveArgs, start_pool: impl FnOnce() -> Result<usize>) -> Result<usize> {
        if args.mpi {
            let remedy = "install an MPI library and libclang, and run `cargo install --path . --features mpi`";
            return Err(failure::usage(format!("--mpi needs a build with the `mpi` feature; {remedy}")));
        }
        start_pool()
    }

    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        result
    }

    pub fn solve(&self, _: &impl Shared, _: &Loader, _: &Path) -> gridsolve::Result<(Sheet, Solution<'static>)> {
        unreachable!("`start` has refused --mpi")
    }
}
