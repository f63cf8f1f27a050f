//! The results for programs, with every sample.

use anyhow::Result;
use serde_json::{Value, json};

use super::results::{Point, Results, Series};
use crate::console;

/// The version of both formats.
const VERSION: u32 = 1;

pub fn json(results: &Results) -> Value {
    let (args, machine) = (results.args, &results.machine);
    let point = |series: &Series, point: &Point| {
        let scaling = series.scaling(point);
        json!({
            "threads": point.threads,
            "width": point.size.width,
            "height": point.size.height,
            "answer": point.answer,
            "median": point.median(),
            "spread": point.spread(),
            "cells_per_second": point.cells() / point.median(),
            "speedup": scaling.speedup,
            "efficiency": scaling.efficiency,
            "serial_fraction": scaling.serial_fraction,
            "samples": { "read": point.read, "solve": point.solve },
        })
    };
    let series = results.series.iter().map(|series| {
        json!({ "engine": series.engine.to_string(), "points": series.points.iter().map(|each| point(series, each)).collect::<Value>() })
    });
    let recipe = &args.recipe;
    let generated = json!({ "pattern": recipe.pattern.name(), "seed": recipe.seed, "density": recipe.density, "transpose": recipe.transpose });
    json!({
        "version": VERSION,
        "puzzle": args.puzzle.name(),
        "file": args.file.as_ref().map(|path| path.to_string_lossy()),
        "generated": args.file.is_none().then_some(generated),
        "part": args.part,
        "scaling": results.scaling(),
        "runs": args.runs,
        "warmup": args.warmup,
        "machine": {
            "cpu": machine.cpu,
            "physical_cores": machine.physical_cores,
            "logical_cores": machine.logical_cores,
            "simd": machine.simd.name(),
        },
        "warnings": results.warnings(),
        "series": series.collect::<Value>(),
    })
}

pub fn csv(results: &Results) -> Result<Vec<u8>> {
    let (args, machine) = (results.args, &results.machine);
    let mut file = args.file.as_deref().map(console::name).unwrap_or_default();
    // A spreadsheet would run such a name as a formula. This is the same file.
    if file.trim_start().starts_with(['=', '+', '-', '@']) {
        file.insert_str(0, "./");
    }
    let part = args.part.map_or("both".into(), |part| part.to_string());
    let mut writer = csv::Writer::from_writer(Vec::new());
    let titles = "version,puzzle,file,part,scaling,cpu,simd,engine,width,height,threads,run,read_seconds,solve_seconds";
    writer.write_record(titles.split(','))?;
    let common = (VERSION, args.puzzle.name(), file, part, results.scaling(), &machine.cpu, machine.simd.name());
    for series in &results.series {
        for point in &series.points {
            for (run, times) in (1..).zip(point.read.iter().zip(&point.solve)) {
                writer.serialize((
                    &common,
                    series.engine.to_string(),
                    point.size.width,
                    point.size.height,
                    point.threads,
                    run,
                    times,
                ))?;
            }
        }
    }
    Ok(writer.into_inner()?)
}
