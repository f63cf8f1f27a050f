//! The subcommand `report`: saved studies printed, plotted and compared.

mod compare;
mod load;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use crate::args::ReportArgs;
use crate::study::exports::Exports;
use crate::study::results::VERSION;
use crate::study::{tables, warnings};
use crate::system::{console, failure};

pub fn run(args: &ReportArgs) -> Result<()> {
    if args.json && args.files.len() < 2 {
        return Err(failure::usage("--json prints a comparison, so name two or more reports"));
    }
    let load = |path: &Path| load::study(path).with_context(|| console::name(path));
    let inputs: Vec<&Path> = args.files.iter().map(AsRef::as_ref).collect();
    let studies = inputs.iter().copied().map(load).collect::<Result<Vec<_>>>()?;
    let exports = Exports::create(&args.exports, &inputs)?;

    let (first, later) = (&studies[0], &studies[1..]);
    let comparisons: Vec<_> = later.iter().map(|other| compare::points(first, other)).collect();
    let printed = console::print(|out| {
        if args.json {
            let all: Vec<_> = comparisons.iter().flatten().collect();
            return writeln!(out, "{}", json!({ "version": VERSION, "first": first.name, "comparisons": all }));
        }
        tables::write(out, &studies, args.exports.phases)?;
        for (other, points) in later.iter().zip(&comparisons).filter(|(_, points)| !points.is_empty()) {
            let table = compare::table(other, points);
            writeln!(out, "\n{} against {}, by read plus solve:\n{table}", other.name, first.name)?;
        }
        Ok(())
    });

    let mut warnings = warnings::about_saved(&studies);
    let unmatched = later.iter().zip(&comparisons).filter(|(_, points)| points.is_empty());
    let unmatched: Vec<&str> = unmatched.map(|(other, _)| other.name.as_str()).collect();
    if !unmatched.is_empty() {
        let remedy = "to compare them, run bench with the same grid, part, engine and threads";
        warnings.push(format!("{} measured nothing that {} did; {remedy}", unmatched.join(" and "), first.name));
    }
    warnings::print(&warnings);
    exports.save(&studies).and(printed)
}
