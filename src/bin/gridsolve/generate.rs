//! The command `generate`.

use std::io::IsTerminal;

use anyhow::{Context, Result};

use crate::args::GenerateArgs;
use crate::recipe::Recipe;
use crate::system::output::Output;
use crate::system::{pool, progress};

pub fn run(args: &GenerateArgs) -> Result<()> {
    pool::start(args.threads)?;
    let recipe = Recipe::load(args.puzzle, &args.recipe)?;
    let generator = recipe.generator(args.size);
    let mut output = Output::create(args.output.as_deref().unwrap_or("-".as_ref()))?;
    let written = if args.output.is_none() && std::io::stdout().is_terminal() {
        generator.write_to(&mut output)
    } else {
        progress::watch("generating", "rows", |progress| generator.progress(progress).write_to(&mut output))
    };
    match written {
        Err(error) if error.io_kind().is_some() => Err(error).context(output.failure()),
        other => Ok(other?),
    }
    .and_then(|()| output.finish())
}
