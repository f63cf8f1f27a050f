//! The grids that the options name, in order. A sweep's recipes are computed from their index, not stored.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gridsolve::Puzzle;

use super::command::PuzzleCommand;
use super::input::Input;
use super::json::{self, FailedJson};
use crate::args::{MOST_GRIDS, Size, SolveArgs, Values};
use crate::recipe::Recipes;
use crate::system::{console, failure};

/// There is at least one.
pub struct Inputs<'a> {
    args: &'a SolveArgs,
    sweep: Option<(&'a Values<Size>, Recipes<'a>)>,
}

impl<'a> Inputs<'a> {
    /// Fails, before any work, if the other options do not suit that many grids.
    pub fn new<C: PuzzleCommand>(command: &'a C) -> Result<Self> {
        let (args, puzzle) = (command.common(), C::PUZZLE);
        let mut inputs = Self { args, sweep: None };
        if args.size.is_none() && args.files.is_empty() && io::stdin().is_terminal() {
            let remedy = format!("name a FILE or pipe one in, as in `gridsolve {puzzle} input.txt`");
            return Err(failure::usage(format!("no grid given; {remedy}")));
        }
        if let Some(sizes) = &args.size {
            let report = |error: &anyhow::Error| report_as_json(args, puzzle, sizes.get(0), error);
            inputs.sweep = Some((sizes, Recipes::load(puzzle, &args.recipe).inspect_err(report)?));
        }
        if inputs.len() > 1 {
            inputs.check_several(command.listing_flag())?;
        }
        Ok(inputs)
    }

    fn check_several(&self, listing_flag: Option<&str>) -> Result<()> {
        let (args, grids) = (self.args, self.len());
        if grids > MOST_GRIDS {
            return Err(failure::usage(format!("the lists make more than the limit of {MOST_GRIDS} grids")));
        }
        let flags = [
            (args.show, "--show"),
            (args.image.is_some(), "--image"),
            (args.animate.is_some(), "--animate"),
            (args.timeline.is_some(), "--timeline"),
        ];
        let flag = listing_flag.or(flags.into_iter().find_map(|(given, flag)| given.then_some(flag)));
        match (flag, &self.sweep) {
            (Some(flag), None) => Err(failure::usage(format!("{flag} is for one file, but {grids} are given"))),
            (Some(flag), Some(_)) => Err(failure::usage(format!("{flag} is for one grid, but this sweep has {grids}"))),
            (None, Some((_, recipes))) => recipes.check(),
            (None, None) => Ok(()),
        }
    }

    pub fn len(&self) -> u64 {
        self.args.grids()
    }

    pub fn get(&self, index: u64) -> Input<'a> {
        if let Some((sizes, recipes)) = &self.sweep {
            return Input::Generated(Box::new(recipes.get(index % recipes.len())), sizes.get(index / recipes.len()));
        }
        self.args.files.get(index as usize).filter(|&path| path != "-").map_or(Input::Stdin, |path| Input::File(path))
    }

    /// Every file that is read, with `-` for standard input.
    pub fn paths(&self) -> impl Iterator<Item = &'a Path> + Clone {
        let args = self.args;
        let unnamed = (args.files.is_empty() && args.size.is_none()).then_some(Path::new("-"));
        args.files.iter().chain(&args.recipe.repeat).map(PathBuf::as_path).chain(unnamed)
    }
}

/// Gives `--json` its object for a `--repeat` file that cannot be read.
fn report_as_json(args: &SolveArgs, puzzle: Puzzle, size: Size, error: &anyhow::Error) {
    if let Some(error) = error.downcast_ref().filter(|_| args.json) {
        let input = Input::Generated(Box::new(Recipes::first_unloaded(puzzle, &args.recipe)), size);
        // A failure to print must not hide the file's own error.
        let _ = console::print(|out| out.write_all(&json::line(&FailedJson::new(&input, error))));
    }
}
