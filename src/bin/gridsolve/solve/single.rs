//! A lone grid, which may also be listed, drawn and given a timeline.

use std::time::Instant;

use anyhow::Result;

use super::command::{PuzzleCommand, Subject};
use super::input::Input;
use super::printer::Printer;
use super::printout::Formatter;
use crate::phases::Timings;
use crate::picture::Picture;
use crate::system::output::Output;
use crate::system::{console, progress};

/// The files that are about one grid.
pub struct Exports {
    pub image: Option<Output>,
    pub animation: Option<Output>,
    pub timeline: Option<Output>,
}

/// Fails if the results cannot be printed.
pub fn solve<C: PuzzleCommand>(
    command: &C,
    input: &Input,
    exports: Exports,
    formatter: &Formatter,
    printer: &mut Printer,
) -> Result<()> {
    try_solve(command, input, exports, formatter, printer)
        .unwrap_or_else(|error| printer.print(formatter.failed(input, error)))
}

/// The outer error is the grid's, and the inner one the printer's.
fn try_solve<C: PuzzleCommand>(
    command: &C,
    input: &Input,
    Exports { image, animation, timeline }: Exports,
    formatter: &Formatter,
    printer: &mut Printer,
) -> gridsolve::Result<Result<()>> {
    let args = command.common();
    let mut timings = if timeline.is_some() { Timings::with_timeline() } else { Timings::default() };
    let grid = command.load(input, &command.loader(), &mut timings)?;
    let region = args.region.map_or(Ok(grid.region()), |region| region.cut_to(&grid))?;
    let (mut info, solution) = command.solve_timed(&grid, region, timings)?;

    let (began, draws) = (Instant::now(), image.is_some() || animation.is_some());
    let subject = Subject { grid: &grid, region, answer: solution.answers.first() };
    // The answer is worth having even if an export cannot be saved.
    if let Some(output) = image {
        let picture = progress::watch("drawing", "", |_| command.image(subject))?;
        printer.report(save_image(&picture, output, args.quiet));
    }
    if let Some(output) = animation {
        let frames = progress::watch("animating", "", |_| command.animation(subject))?;
        printer.report(frames.gif().and_then(|gif| output.save(&gif)));
    }
    info.draw = draws.then(|| began.elapsed());
    if let Some(output) = timeline {
        printer.report(output.save(&info.timings.timeline(&formatter.name(input))));
    }
    Ok(printer.print_listed(formatter.solved(input, &info, &solution), solution.listing))
}

fn save_image(picture: &Picture, output: Output, is_quiet: bool) -> Result<()> {
    output.save(&picture.png()?)?;
    if let Some(legend) = picture.legend.as_ref().filter(|_| !is_quiet) {
        console::note(format_args!("image: {legend}"));
    }
    Ok(())
}
