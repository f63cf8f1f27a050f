//! The `gridsolve` command.

mod args;
mod bench;
mod dispatch;
mod distinct;
mod generate;
mod manual;
mod phases;
mod picture;
mod recipe;
mod report;
mod solve;
mod study;
mod system;
mod table;
mod units;

use std::process::ExitCode;

use system::{allocator, failure, output};

fn main() -> ExitCode {
    allocator::tune();
    output::survive_file_limit();
    ExitCode::from(dispatch::run().unwrap_or_else(|error| failure::report(&error)))
}
