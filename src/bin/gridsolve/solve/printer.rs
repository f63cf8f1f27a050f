//! Writing each grid's printout to the outputs, and the exit code of them all.

use std::io::Write;

use anyhow::{Context, Result};

use super::command::Listing;
use super::printout::{Formatter, Printout, Style};
use crate::system::output::Output;
use crate::system::{console, failure};

pub struct Printer {
    /// Whether results go to standard output, and its reader is still there.
    prints_results: bool,
    csv: Option<Output>,
    exit_code: u8,
}

impl Printer {
    pub fn new(formatter: &Formatter, csv: Option<Output>) -> Result<Self> {
        let mut printer = Self { prints_results: formatter.style != Style::Omitted, csv, exit_code: 0 };
        formatter.columns.map_or(Ok(()), |columns| printer.write_csv(&columns.header()))?;
        Ok(printer)
    }

    /// Fails if the work cannot go on: a write has failed, or the readers of all the outputs have closed their pipes.
    pub fn print(&mut self, printout: Printout) -> Result<()> {
        self.print_listed(printout, None)
    }

    /// Like [`print`](Self::print), with a listing on standard output.
    pub fn print_listed(&mut self, printout: Printout, listing: Option<Listing>) -> Result<()> {
        self.exit_code = self.exit_code.max(printout.exit_code);
        printout.warnings.iter().for_each(console::note);
        let written = self.write_results(&printout.results, listing).and_then(|()| self.write_csv(&printout.row));
        // A grid's error is printed even after a failed write, since it explains the exit code.
        if written.is_ok() || printout.exit_code != 0 {
            printout.notes.iter().for_each(console::note);
        }
        written
    }

    /// Reports a failure that does not end the work.
    pub fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.exit_code = self.exit_code.max(failure::report(&error));
        }
    }

    /// Completes the CSV unless printing failed, and returns the exit code.
    pub fn finish(mut self, printed: Result<()>) -> u8 {
        let finished = printed.and_then(|()| self.csv.take().map_or(Ok(()), Output::finish));
        self.report(finished);
        self.exit_code
    }

    fn write_results(&mut self, results: &[u8], listing: Option<Listing>) -> Result<()> {
        if !self.prints_results {
            return Ok(());
        }
        match console::print(|out| listing.map_or(Ok(()), |list| list(out)).and_then(|()| out.write_all(results))) {
            Err(error) if failure::is_closed_pipe(&error) && self.csv.is_some() => self.prints_results = false,
            written => written?,
        }
        Ok(())
    }

    fn write_csv(&mut self, line: &[u8]) -> Result<()> {
        let Some(csv) = &mut self.csv else { return Ok(()) };
        match csv.write_all(line).with_context(|| csv.failure()) {
            Err(error) if failure::is_closed_pipe(&error) && self.prints_results => self.csv = None,
            written => written?,
        }
        Ok(())
    }
}
