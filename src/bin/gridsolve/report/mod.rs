//! The subcommand `report`: saved studies printed, plotted and compared.

mod compare;
mod load;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::args::ReportArgs;
use crate::bench::exports::{Exports, NamedStudy};
use crate::bench::tables;
use crate::system::console::{self, printable};

pub fn run(args: &ReportArgs) -> Result<()> {
    let mut studies = Vec::new();
    for path in &args.files {
        let name = console::name(path);
        studies.push(NamedStudy { study: load::study(path).context(name.clone())?, name });
    }
    let inputs: Vec<&Path> = args.files.iter().map(AsRef::as_ref).collect();
    let exports = Exports::create(&args.exports, &inputs)?;

    let (first, later) = (&studies[0], &studies[1..]);
    let comparisons: Vec<_> = later.iter().map(|other| (other, compare::table(&first.study, &other.study))).collect();
    let printed = console::print(|out| {
        if later.is_empty() {
            return tables::write(out, &first.study);
        }
        for (index, NamedStudy { name, study }) in studies.iter().enumerate() {
            writeln!(out, "{}{name}:", if index > 0 { "\n" } else { "" })?;
            tables::write(out, study)?;
        }
        for (other, table) in &comparisons {
            if let Some(table) = table {
                writeln!(out, "\n{} against {}, by read plus solve:\n{table}", other.name, first.name)?;
            }
        }
        Ok(())
    });

    for NamedStudy { name, study } in &studies {
        for warning in &study.warnings {
            console::note(format_args!("gridsolve: warning: {name}: {}", printable(warning)));
        }
    }
    for (other, _) in comparisons.iter().filter(|(_, table)| table.is_none()) {
        let remedy = "to compare them, run bench with the same grid, part, engine and threads";
        console::note(format_args!(
            "gridsolve: warning: {} measured nothing that {} did; {remedy}",
            other.name, first.name
        ));
    }
    exports.save(&studies).and(printed)
}
