//! The subcommands `beam` and `seats`: for each input, read, solve, draw and print.
//!
//! [`inputs`] lists the grids. A lone one goes through [`single`], which can also draw it, and several through
//! [`batch`]. Either way, [`printout`] turns each grid's result or error into text, and [`printer`] writes that out.

mod answer;
mod batch;
mod beam;
mod command;
mod csv;
mod input;
mod inputs;
mod json;
#[cfg(feature = "mpi")]
pub mod mpi;
mod printer;
mod printout;
mod seats;
mod side_by_side;
mod single;

use anyhow::Result;

use crate::system::output::{Format, Output};
use crate::system::{allocator, pool};
use command::PuzzleCommand;
use inputs::Inputs;
use printer::Printer;
use printout::Formatter;
use single::GridOutputs;

/// Solves every input in this process. Returns the exit code.
pub fn run<C: PuzzleCommand>(command: &C) -> Result<u8> {
    let args = command.common();
    command.check()?;
    if args.grids() > 1 {
        allocator::allow_thread_heaps();
    }
    let threads = if single::is_tiny(command) { 1 } else { args.threads };
    let threads = pool::start_on(threads, args.cpus.as_ref())?;
    let inputs = Inputs::new(command)?;
    let paths = [
        (args.image.as_deref(), Format::Png),
        (args.animate.as_deref(), Format::Gif),
        (args.timeline.as_deref(), Format::Timeline),
        (args.csv.as_deref(), Format::Csv),
    ];
    let [image, animation, timeline, csv] = Output::create_all(paths, inputs.paths())?;

    let formatter = Formatter::new(command, &inputs, threads, csv.as_ref());
    let mut printer = Printer::new(&formatter, csv)?;
    let printed = match inputs.len() {
        1 => {
            single::solve(command, &inputs.get(0), GridOutputs { image, animation, timeline }, &formatter, &mut printer)
        }
        _ => batch::solve(command, &inputs, &formatter, &mut printer),
    };
    Ok(printer.finish(printed))
}
