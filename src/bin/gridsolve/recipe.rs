//! Generated grids, as every subcommand describes and makes them.

use std::ffi::OsString;
use std::fmt::{self, Display};

use anyhow::Result;
use gridsolve::generate::Generator;
use gridsolve::{Grid, Loader, Puzzle};
use serde::{Deserialize, Serialize};

use crate::args::{RecipeArgs, Size};
use crate::system::{console, failure};

/// The options of a generated grid, with the file of `--repeat` read.
pub struct Recipe<'a> {
    puzzle: Puzzle,
    args: &'a RecipeArgs,
    motif: Option<Grid>,
}

impl<'a> Recipe<'a> {
    pub fn load(puzzle: Puzzle, args: &'a RecipeArgs) -> Result<Self> {
        let Some(path) = &args.repeat else { return Ok(Self { puzzle, args, motif: None }) };
        let loader = Loader::new(puzzle);
        let motif = if path == "-" { loader.read(std::io::stdin().lock()) } else { loader.open(path) };
        let motif = motif.map_err(|error| failure::placed(error, path))?;
        for warning in motif.warnings() {
            console::note(format_args!("gridsolve: warning: {}: {warning}", console::name(path)));
        }
        Ok(Self { puzzle, args, motif: Some(motif) })
    }

    pub fn generator(&self, Size { width, height }: Size) -> Generator<'_> {
        let args = self.args;
        let mut generator = Generator::new(self.puzzle, width, height)
            .seed(args.seed)
            .pattern(args.pattern)
            .transposed(args.transpose)
            .settling(args.settling);
        if let Some(density) = args.density {
            generator = generator.density(density);
        }
        if let Some(tiles) = &args.tiles {
            generator = generator.tiles(tiles);
        }
        if let Some(motif) = &self.motif {
            generator = generator.repeat(motif);
        }
        generator
    }

    /// The options that name this recipe on a command line.
    pub fn to_flags(&self) -> Vec<OsString> {
        let args = self.args;
        let mut flags = vec![format!("--seed={}", args.seed).into()];
        flags.extend(args.density.map(|density| format!("--density={density}").into()));
        flags.extend(args.transpose.then(|| "--transpose".into()));
        flags.extend(args.settling.then(|| "--settling".into()));
        flags.push(match (&args.tiles, &args.repeat) {
            (Some(tiles), _) => format!("--tiles={tiles}").into(),
            (None, Some(path)) => ["--repeat=".as_ref(), path.as_os_str()].into_iter().collect(),
            (None, None) => format!("--pattern={}", args.pattern).into(),
        });
        flags
    }

    pub fn to_json(&self) -> RecipeJson {
        let args = self.args;
        RecipeJson {
            pattern: args.pattern.name().into(),
            seed: args.seed,
            density: args.density,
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

impl Display for RecipeJson {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.tiles, &self.repeat) {
            (Some(tiles), _) => write!(formatter, "tiles {tiles}, seed {}", self.seed)?,
            (None, Some(file)) => write!(formatter, "{file} repeated")?,
            (None, None) => write!(formatter, "pattern {}, seed {}", self.pattern, self.seed)?,
        }
        if let Some(density) = self.density {
            write!(formatter, ", density {density}")?;
        }
        if self.transpose {
            formatter.write_str(", transposed")?;
        }
        if self.settling {
            formatter.write_str(", settling")?;
        }
        Ok(())
    }
}
