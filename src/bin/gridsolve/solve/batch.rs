//! Several grids. Small ones are solved side by side, each on one thread, and large ones one at a time on all threads.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use gridsolve::{ErrorKind, Loader};

use super::command::PuzzleCommand;
use super::input::Input;
use super::inputs::Inputs;
use super::printer::Printer;
use super::printout::{Formatter, Printout};
use super::side_by_side::{self, WorkItems};
use crate::phases::Timings;
use crate::system::progress::Bar;

/// The most cells of a small grid. At this size, 32 grids on two threads take 1.24 times as long one at a time for
/// beam, and 1.44 times for seats. Above it, the memory for a grid on each thread outweighs the gain.
const SMALL_CELLS: u64 = 1 << 22;
/// A short batch lowers the limit to this many cells, times the grids per thread: 2²⁰ for 8 grids on 2 threads. With
/// few grids, one large one on a single thread would leave the other threads idle.
const SMALL_CELLS_PER_TURN: u64 = 1 << 18;
/// An upper bound for every engine.
const BYTES_PER_CELL: u64 = 128;
/// The memory that a thread needs beside that of its grid: a stack, a heap, and buffers rounded up to huge pages.
const BYTES_PER_THREAD: u64 = 16 << 20;

/// Fails if the results cannot be printed, which ends the work.
pub fn solve<C: PuzzleCommand>(
    command: &C,
    inputs: &Inputs,
    formatter: &Formatter,
    printer: &mut Printer,
) -> Result<()> {
    let batch = Batch { command, inputs, formatter, small_cells: small_cells(inputs.len()) };
    let (bar, printed) = (Bar::new(), AtomicU64::new(0));
    let results_share_the_terminal = std::io::stdout().is_terminal();
    let printer = Mutex::new(printer);
    let print = |mut printouts: Vec<Printout>| {
        printed.fetch_add(printouts.len() as u64, Relaxed);
        printouts.dedup_by(|next, printout| printout.absorb(next));
        let mut printer = printer.lock().unwrap_or_else(PoisonError::into_inner);
        printouts.into_iter().try_for_each(|printout| {
            if results_share_the_terminal || printout.has_notes() {
                bar.suspend(|| printer.print(printout))
            } else {
                printer.print(printout)
            }
        })
    };
    let count = || (printed.load(Relaxed), Some(inputs.len()));
    bar.follow("solving", "grids", count, || match batch.small_cells {
        0 => side_by_side::one_at_a_time(&batch, &print),
        _ => side_by_side::run(&batch, &print),
    })
}

/// The most cells of a grid that is solved beside others, so that one on each thread fits in memory. It is 0 if there
/// is no other thread.
fn small_cells(grids: u64) -> u64 {
    let threads = rayon::current_num_threads() as u64;
    if threads == 1 {
        return 0;
    }
    let room = gridsolve::available_memory().unwrap_or(u64::MAX) / threads;
    let fitting = room.saturating_sub(BYTES_PER_THREAD) / BYTES_PER_CELL;
    SMALL_CELLS.min(SMALL_CELLS_PER_TURN * grids / threads).min(fitting)
}

struct Batch<'a, C> {
    command: &'a C,
    inputs: &'a Inputs<'a>,
    formatter: &'a Formatter<'a>,
    small_cells: u64,
}

impl<C: PuzzleCommand> Batch<'_, C> {
    /// A stream's size is unknown, and streams must be read in order, so none is small. A file that cannot be found
    /// fails quickly.
    fn looks_small(&self, input: &Input) -> bool {
        match input {
            Input::File(path) => path.metadata().map_or(true, |file| file.is_file() && file.len() <= self.small_cells),
            Input::Stdin => false,
            Input::Generated(_, size) => size.cells() <= self.small_cells as f64,
        }
    }

    fn solve(&self, input: &Input, loader: &Loader) -> gridsolve::Result<Printout> {
        let mut timings = Timings::default();
        let grid = self.command.load(input, loader, &mut timings)?;
        let (info, solution) = self.command.solve_timed(&grid, grid.region(), timings)?;
        Ok(self.formatter.solved(input, &info, &solution))
    }
}

impl<C: PuzzleCommand> WorkItems for Batch<'_, C> {
    type Output = Printout;

    fn len(&self) -> u64 {
        self.inputs.len()
    }

    fn run_small(&self, index: u64) -> Option<Printout> {
        let input = Some(self.inputs.get(index)).filter(|input| self.looks_small(input))?;
        // A small compressed file may hold a large grid.
        let loader = self.command.loader().max_bytes(self.small_cells as usize);
        match self.solve(&input, &loader) {
            Ok(printout) => Some(printout),
            // It may fit once it is alone.
            Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::TooLarge) => None,
            Err(error) => Some(self.formatter.failed(&input, error)),
        }
    }

    fn run_large(&self, index: u64) -> Printout {
        let input = self.inputs.get(index);
        self.solve(&input, &self.command.loader()).unwrap_or_else(|error| self.formatter.failed(&input, error))
    }
}
