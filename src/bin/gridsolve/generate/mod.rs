//! The subcommand `generate`.

mod compression;

use std::io::IsTerminal;

use anyhow::{Context, Result};

use crate::args::GenerateArgs;
use crate::recipe::Recipes;
use crate::system::output::Output;
use crate::system::{failure, pool, progress};
use compression::Compression;

pub fn run(args: &GenerateArgs) -> Result<()> {
    let path = args.output.as_deref().unwrap_or("-".as_ref());
    let compression = Compression::for_name(path)?;
    pool::start(args.threads)?;
    let recipes = Recipes::load(args.puzzle, &args.recipe)?;
    if recipes.len() > 1 {
        let remedy = format!("`gridsolve {}` takes lists, and solves each grid", args.puzzle);
        return Err(failure::usage(format!("generate writes one grid, so it takes no list or range; {remedy}")));
    }
    let recipe = recipes.get(0);
    let generator = recipe.generator(args.size);
    let mut output = Output::create(path, args.recipe.repeat.as_deref())?;

    let written = compression.apply(&mut output, |out| {
        if path == "-" && std::io::stdout().is_terminal() {
            // A progress bar would be drawn among the rows.
            return generator.write_to(out);
        }
        progress::with_bar("generating", "rows", |progress| generator.progress(progress).write_to(out))
    });
    match written {
        Ok(()) => output.finish(),
        Err(error) if error.io_kind().is_some() => Err(error).context(output.failure()),
        Err(error) => Err(error.into()),
    }
}
