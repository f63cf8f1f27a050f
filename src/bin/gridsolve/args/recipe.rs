//! The options that describe generated grids, which `generate`, `bench`, `beam` and `seats` share.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use gridsolve::Puzzle;
use gridsolve::generate::Pattern;

use super::values::Values;

pub(super) const RECIPE_HEADING: &str = "Generated grids";

#[derive(Args)]
pub struct RecipeArgs {
    /// The kind of grid, or a list of kinds
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = "random", value_parser = patterns(None))]
    #[arg(help_heading = RECIPE_HEADING)]
    pub pattern: Vec<Pattern>,
    /// The share of cells that are not `.`, or a list such as 0.1,0.5..0.9:0.05 [default: 0.1 for beam, 0.84 for seats]
    #[arg(long, value_name = "F", help_heading = RECIPE_HEADING)]
    pub density: Option<Values<f64>>,
    /// The seed of the random tiles, or a list such as 1..20
    #[arg(long, value_name = "N", default_value = "0", help_heading = RECIPE_HEADING)]
    pub seed: Values<u64>,
    /// Scatter these tiles in place of a pattern; '//|' gives two `/` for each `|`
    #[arg(long, value_name = "CHARS", allow_hyphen_values = true, conflicts_with_all = ["pattern", "settling"])]
    #[arg(help_heading = RECIPE_HEADING)]
    pub tiles: Option<String>,
    /// Repeat the grid in this file across and down, in place of a pattern
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pattern", "tiles", "density", "settling"])]
    #[arg(help_heading = RECIPE_HEADING)]
    pub repeat: Option<PathBuf>,
    /// Turn the pattern's rows into columns
    #[arg(long, help_heading = RECIPE_HEADING)]
    pub transpose: bool,
    /// Make a seats grid that settles in both parts, as real inputs do
    #[arg(long, help_heading = RECIPE_HEADING)]
    pub settling: bool,
}

impl RecipeArgs {
    /// How many recipes the lists make.
    pub fn combinations(&self) -> u64 {
        (self.densities() * self.seed.len()).saturating_mul(self.pattern.len() as u64)
    }

    /// How many densities are listed, or 1 for the default.
    pub fn densities(&self) -> u64 {
        self.density.as_ref().map_or(1, Values::len)
    }
}

/// Makes an option of a recipe list only what suits `puzzle`. Any other option is left as it is.
pub(super) fn narrow_recipe(arg: Arg, puzzle: Puzzle) -> Arg {
    match arg.get_id().as_str() {
        "pattern" => arg.value_parser(patterns(Some(puzzle))),
        "settling" => arg.hide(puzzle != Puzzle::Seats),
        _ => arg,
    }
}

/// Parses a pattern's name. The help and the completions list the patterns of `puzzle`, or with `None` all of them.
fn patterns(puzzle: Option<Puzzle>) -> impl TypedValueParser<Value = Pattern> {
    let values = Pattern::ALL.iter().map(|&pattern| {
        let value = PossibleValue::new(pattern.name());
        let fitting: Vec<_> = Puzzle::ALL.iter().filter(|&&each| pattern.fits(each)).map(|each| each.name()).collect();
        match puzzle {
            // The other puzzle's patterns are parsed too, so that the generator can say why it refuses them.
            Some(puzzle) => value.help(describe(pattern, puzzle)).hide(!pattern.fits(puzzle)),
            None => value.help(format!("{}: {}", fitting.join(", "), describe(pattern, Puzzle::Beam))),
        }
    });
    PossibleValuesParser::new(values).try_map(|name| name.parse())
}

fn describe(pattern: Pattern, puzzle: Puzzle) -> &'static str {
    match pattern {
        Pattern::Random | Pattern::Uniform if puzzle == Puzzle::Seats => "empty seats at random",
        Pattern::Random => "tiles at random; for beam, a few are planted so that the light of part 1 gets in",
        Pattern::Uniform => "tiles at random with nothing planted, for statistics",
        Pattern::Mirrors => "mirrors at random, and no splitter",
        Pattern::Splitters => "splitters at random, and no mirror",
        Pattern::Dashes => "every tile is a dash",
        Pattern::Path => "one path through every tile",
        Pattern::Stairs => "one long chain of splitters down the diagonal",
        Pattern::Loops => "long chains of loops, each of which feeds the next",
        Pattern::Fan => "a wide fan of loops, fed by a chain along the top",
        Pattern::Fork => "starts that each light two long paths",
        Pattern::Mixed => "seats at random, half of them occupied",
        Pattern::Corridor => "one narrow passage that winds through the grid",
        Pattern::Rooms => "many small rooms, a cell apart",
        Pattern::Aisles => "blocks of seats between wide aisles",
        Pattern::Far => "seats only along the edges",
        other => other.name(),
    }
}
