//! The memory of one point. A process's peak never falls, so the point is solved once more in a process of its own.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::engine::Engine;
use super::source::Grids;
use crate::args::{BenchArgs, Size};

#[derive(Deserialize)]
struct Solved {
    peak_bytes: Option<u64>,
}

/// It is `None` where the system does not tell.
pub fn peak_bytes(args: &BenchArgs, grids: &Grids, engine: Engine, threads: usize, size: Size) -> Result<Option<u64>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([args.puzzle.name(), "--json"]);
    command.args([format!("--engine={engine}"), format!("--threads={threads}"), format!("--simd={}", args.simd)]);
    command.args(args.part.map(|part| format!("--part={part}")));
    match grids {
        Grids::File(path) => command.arg("--").arg(path),
        Grids::Generated(recipe) => command.arg(format!("--size={size}")).args(recipe.to_flags()),
    };
    let output = command.stdin(Stdio::null()).output().context("cannot start a process")?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        bail!("{}", stderr.lines().last().map_or_else(|| output.status.to_string(), str::to_owned));
    }
    Ok(serde_json::from_slice::<Solved>(&output.stdout)?.peak_bytes)
}
