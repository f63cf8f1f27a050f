//! The subcommands `man` and `completions`, which print the help in the forms that other programs read.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_mangen::Man;

use crate::args::{Cli, listing};
use crate::system::console;

pub fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // Into memory first, since clap_complete panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut listing::for_completing(), "gridsolve", &mut script);
    console::print(|out| out.write_all(&script))
}

/// Prints one page with a section for each subcommand, since standard output can carry only one file.
pub fn print_page() -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    console::print(|out| {
        let page = Man::new(command.clone());
        page.render_title(out)?;
        page.render_name_section(out)?;
        page.render_synopsis_section(out)?;
        page.render_options_section(out)?;
        write_examples(out, &command, ".SH")?;
        command.get_subcommands().try_for_each(|subcommand| write_section(out, subcommand))
    })
}

fn write_section(out: &mut dyn Write, subcommand: &Command) -> io::Result<()> {
    // The page's own synopsis would list every option, without its value.
    let usage = subcommand.clone().render_usage().to_string().replace("Usage: ", "");
    let (page, mut roff) = (Man::new(subcommand.clone().override_usage(usage)), Vec::new());
    page.render_description_section(&mut roff)?;
    page.render_synopsis_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    writeln!(out, ".SH \"GRIDSOLVE {}\"", subcommand.get_name().to_uppercase())?;
    out.write_all(String::from_utf8_lossy(&roff).replace("\n.SH ", "\n.SS ").as_bytes())?;
    write_examples(out, subcommand, ".SS")
}

/// The text after the options, under a heading of this roff `level`.
fn write_examples(out: &mut dyn Write, command: &Command, level: &str) -> io::Result<()> {
    if command.get_after_help().is_none() {
        return Ok(());
    }
    let mut roff = Vec::new();
    Man::new(command.clone()).render_extra_section(&mut roff)?;
    out.write_all(
        String::from_utf8_lossy(&roff).replace(".SH EXTRA\nExamples:", &format!("{level} EXAMPLES")).as_bytes(),
    )
}
