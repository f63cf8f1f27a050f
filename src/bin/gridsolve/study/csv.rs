//! Every sample as a row of CSV. Columns keep their names and their order, and new ones go at the end.

use anyhow::Result;
use serde::Serialize;

use super::results::{Scaling, Study, VERSION};
use crate::recipe::RecipeJson;
use crate::system::console::csv_text;

#[derive(Clone, Copy, Serialize)]
struct Row<'a> {
    version: u32,
    puzzle: &'a str,
    file: &'a str,
    part: &'a str,
    scaling: Scaling,
    cpu: &'a str,
    simd: &'a str,
    engine: &'a str,
    width: usize,
    height: usize,
    threads: usize,
    run: usize,
    read_seconds: f64,
    solve_seconds: f64,
    peak_bytes: Option<u64>,
    gridsolve: &'a str,
    date: &'a str,
    report: &'a str,
    pattern: &'a str,
    density: Option<f64>,
    seed: Option<u64>,
    tiles: &'a str,
    repeat: &'a str,
    transpose: Option<bool>,
    settling: Option<bool>,
    one_thread_seconds: Option<f64>,
    copies_seconds: Option<f64>,
}

pub fn encode(studies: &[Study]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let optional = |text: Option<&String>| text.map(|text| csv_text(text)).unwrap_or_default();
    for study in studies {
        for (series, point) in study.points() {
            let (recipe, samples) = (series.generated.as_ref(), &point.samples);
            let shared = Row {
                version: VERSION,
                puzzle: &csv_text(&study.puzzle),
                file: &optional(study.file.as_ref()),
                part: &study.part.map_or("both".into(), |part| part.to_string()),
                scaling: study.scaling,
                cpu: &csv_text(&study.machine.cpu),
                simd: &csv_text(&series.simd),
                engine: &csv_text(&series.engine),
                width: point.size.width,
                height: point.size.height,
                threads: point.threads,
                run: 0,
                read_seconds: 0.0,
                solve_seconds: 0.0,
                peak_bytes: point.peak_bytes,
                gridsolve: &optional(study.gridsolve.as_ref()),
                date: &optional(study.date.as_ref()),
                report: &csv_text(&study.name),
                pattern: &optional(recipe.and_then(RecipeJson::used_pattern)),
                density: recipe.and_then(|recipe| recipe.density),
                seed: recipe.and_then(RecipeJson::used_seed),
                tiles: &optional(recipe.and_then(|recipe| recipe.tiles.as_ref())),
                repeat: &optional(recipe.and_then(|recipe| recipe.repeat.as_ref())),
                transpose: recipe.map(|recipe| recipe.transpose),
                settling: recipe.map(|recipe| recipe.settling),
                one_thread_seconds: None,
                copies_seconds: None,
            };
            for run in 0..series.runs() {
                writer.serialize(Row {
                    run: run + 1,
                    read_seconds: samples.read[run],
                    solve_seconds: samples.solve[run],
                    one_thread_seconds: samples.one_thread.get(run).copied(),
                    copies_seconds: samples.copies.get(run).copied(),
                    ..shared
                })?;
            }
        }
    }
    Ok(writer.into_inner()?)
}
