//! A lone grid, which may also be listed, drawn and given a timeline.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use gridsolve::Puzzle;

use super::command::{PuzzleCommand, Subject};
use super::input::Input;
use super::printer::Printer;
use super::printout::Formatter;
use crate::phases::Timings;
use crate::picture::Picture;
use crate::system::output::Output;
use crate::system::{console, progress};

/// Up to this many cells, starting threads costs more than they save. Without them, the whole command
/// takes at least 8% less time for a grid of 110².
const TINY_CELLS: u64 = 1 << 14;

/// Whether the command is for one tiny grid, and no option chooses threads, reports on them or gives them more work.
pub fn is_tiny<C: PuzzleCommand>(command: &C) -> bool {
    let args = command.common();
    let chooses = args.threads > 0 || args.cpus.is_some();
    let reports = args.json || args.time || args.timeline.is_some();
    let has_more_work = command.has_chosen_engine() || args.image.is_some() || args.animate.is_some();
    if chooses || reports || has_more_work || args.grids() > 1 {
        return false;
    }
    match (&args.size, args.files.first()) {
        (Some(sizes), _) => sizes.get(0).cells() <= TINY_CELLS as f64,
        (None, file) => file.is_some_and(|path| path != "-" && is_tiny_text(path, C::PUZZLE)),
    }
}

/// A file that does not begin with a tile may be an archive of a large grid.
fn is_tiny_text(path: &Path, puzzle: Puzzle) -> bool {
    let mut first = [0];
    path.metadata().is_ok_and(|file| file.is_file() && file.len() <= TINY_CELLS)
        && File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
        && puzzle.tiles().contains(&first[0])
}

/// The outputs that only a lone grid can have.
pub struct GridOutputs {
    pub image: Option<Output>,
    pub animation: Option<Output>,
    pub timeline: Option<Output>,
}

/// Fails if the results cannot be printed.
pub fn solve<C: PuzzleCommand>(
    command: &C,
    input: &Input,
    outputs: GridOutputs,
    formatter: &Formatter,
    printer: &mut Printer,
) -> Result<()> {
    try_solve(command, input, outputs, formatter, printer)
        .unwrap_or_else(|error| printer.print(formatter.failed(input, error)))
}

/// The outer error is the grid's, and the inner one the printer's.
fn try_solve<C: PuzzleCommand>(
    command: &C,
    input: &Input,
    GridOutputs { image, animation, timeline }: GridOutputs,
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
    // The answer is worth having even if one of these cannot be saved.
    if let Some(output) = image {
        let picture = progress::with_bar("drawing", "", |_| command.image(subject))?;
        printer.report(save_image(&picture, output, args.quiet));
    }
    if let Some(output) = animation {
        let frames = progress::with_bar("animating", "", |_| command.animation(subject))?;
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
