//! Generated grids, as every subcommand describes and makes them.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use gridsolve::generate::{Generator, Pattern};
use gridsolve::{Grid, Loader, Puzzle};
use serde::{Deserialize, Serialize};

use crate::args::{RecipeArgs, Size};
use crate::system::{console, failure};

/// Every combination of the patterns, densities and seeds that the options list. The seed changes fastest.
pub struct Recipes<'a> {
    puzzle: Puzzle,
    args: &'a RecipeArgs,
    /// The grid of `--repeat`.
    motif: Option<Arc<Grid>>,
}

impl<'a> Recipes<'a> {
    /// Reads the file of `--repeat`, if there is one.
    pub fn load(puzzle: Puzzle, args: &'a RecipeArgs) -> Result<Self> {
        let motif = args.repeat.as_deref().map(|path| load_motif(puzzle, path)).transpose()?;
        Ok(Self { puzzle, args, motif: motif.map(Arc::new) })
    }

    /// The first recipe without its motif, for the error about a `--repeat` file that cannot be read.
    pub fn first_unloaded(puzzle: Puzzle, args: &'a RecipeArgs) -> Recipe<'a> {
        Self { puzzle, args, motif: None }.get(0)
    }

    pub fn len(&self) -> u64 {
        self.args.combinations()
    }

    pub fn get(&self, index: u64) -> Recipe<'a> {
        let args = self.args;
        let (index, seed) = (index / args.seed.len(), index % args.seed.len());
        let (pattern, density) = (index / args.densities(), index % args.densities());
        Recipe {
            puzzle: self.puzzle,
            pattern: args.pattern[pattern as usize],
            density: args.density.as_ref().map(|densities| densities.get(density)),
            seed: args.seed.get(seed),
            args,
            motif: self.motif.clone(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Recipe<'a>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Fails if the options of any recipe do not go together. That depends on its pattern, not on its seed or density.
    pub fn check(&self) -> Result<()> {
        let first = self.get(0);
        let generator = first.generator(Size { width: 1, height: 1 });
        Ok(self.args.pattern.iter().try_for_each(|&pattern| generator.pattern(pattern).check())?)
    }
}

fn load_motif(puzzle: Puzzle, path: &Path) -> Result<Grid> {
    let loader = Loader::new(puzzle);
    let motif = if path == "-" { loader.stdin() } else { loader.open(path) };
    let motif = motif.map_err(|error| failure::located(error, path))?;
    for warning in motif.warnings() {
        console::note(format_args!("gridsolve: warning: {}: {warning}", console::name(path)));
    }
    Ok(motif)
}

/// Everything that determines a generated grid, except its size.
#[derive(Clone)]
pub struct Recipe<'a> {
    puzzle: Puzzle,
    pattern: Pattern,
    /// `None` for the pattern's default.
    density: Option<f64>,
    seed: u64,
    /// For the options that take no list.
    args: &'a RecipeArgs,
    motif: Option<Arc<Grid>>,
}

impl Recipe<'_> {
    pub fn generator(&self, Size { width, height }: Size) -> Generator<'_> {
        let mut generator = Generator::new(self.puzzle, width, height)
            .seed(self.seed)
            .pattern(self.pattern)
            .transposed(self.args.transpose)
            .settling(self.args.settling);
        if let Some(density) = self.density {
            generator = generator.density(density);
        }
        if let Some(tiles) = &self.args.tiles {
            generator = generator.tiles(tiles);
        }
        if let Some(motif) = &self.motif {
            generator = generator.repeat(motif);
        }
        generator
    }

    /// Each option that names this recipe on a command line, with its value if it takes one.
    fn options(&self) -> Vec<(&'static str, Option<OsString>)> {
        let values = [
            ("--pattern", (self.pattern != Pattern::default()).then(|| self.pattern.name().into())),
            ("--tiles", self.args.tiles.as_ref().map(OsString::from)),
            ("--repeat", self.args.repeat.as_ref().map(OsString::from)),
            ("--density", self.density.map(|density| density.to_string().into())),
            ("--seed", Some(self.seed.to_string().into())),
        ];
        let mut options: Vec<_> = values.into_iter().filter(|(_, value)| value.is_some()).collect();
        options.extend(self.args.transpose.then_some(("--transpose", None)));
        options.extend(self.args.settling.then_some(("--settling", None)));
        options
    }

    /// The arguments that give this recipe to another process.
    pub fn to_flags(&self) -> Vec<OsString> {
        let flag = |(name, value): (&str, Option<OsString>)| match value {
            Some(value) => [name.into(), "=".into(), value].into_iter().collect(),
            None => OsString::from(name),
        };
        self.options().into_iter().map(flag).collect()
    }

    /// The options that make the grid, as they are typed in a shell.
    pub fn name(&self, size: Size) -> String {
        let mut name =
            format!("--size {}", if size.width == size.height { &size.width as &dyn Display } else { &size });
        for (option, value) in self.options() {
            name += " ";
            name += option;
            if let Some(value) = value {
                name += " ";
                name += &console::shell_word(&value.to_string_lossy());
            }
        }
        name
    }

    pub fn to_json(&self) -> RecipeJson {
        let args = self.args;
        let default_density = self.pattern.default_density(self.puzzle).filter(|_| args.repeat.is_none());
        RecipeJson {
            pattern: self.pattern.name().into(),
            seed: self.seed,
            density: self.density.or(default_density),
            transpose: args.transpose,
            settling: args.settling,
            tiles: args.tiles.clone(),
            repeat: args.repeat.as_ref().map(|path| path.to_string_lossy().into()),
        }
    }
}

/// The JSON field `generated`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RecipeJson {
    pub pattern: String,
    pub seed: u64,
    pub density: Option<f64>,
    pub transpose: bool,
    #[serde(default)]
    pub settling: bool,
    pub tiles: Option<String>,
    pub repeat: Option<String>,
}

impl RecipeJson {
    /// `None` where `--tiles` or `--repeat` replaces the pattern.
    pub fn used_pattern(&self) -> Option<&String> {
        (self.tiles.is_none() && self.repeat.is_none()).then_some(&self.pattern)
    }

    /// `None` if nothing in the grid is random. Such a grid has no density either.
    pub fn used_seed(&self) -> Option<u64> {
        self.density.map(|_| self.seed)
    }
}
