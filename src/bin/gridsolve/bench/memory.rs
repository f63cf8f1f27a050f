//! The memory of one point. A process's peak never falls, so the point is solved once more in a process of its own.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::plan::{Case, Origin};

#[derive(Deserialize)]
struct PeakJson {
    peak_bytes: Option<u64>,
}

/// `None` where the system does not report it.
pub fn peak_bytes(case: &Case, origin: &Origin, threads: usize) -> Result<Option<u64>> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args([case.puzzle.name(), "--json"]);
    command.args([
        format!("--engine={}", case.engine),
        format!("--threads={threads}"),
        format!("--simd={}", case.simd),
    ]);
    command.args(case.part.map(|part| format!("--part={part}")));
    match origin {
        Origin::File(path) => command.arg("--").arg(path),
        Origin::Generated(recipe, size) => command.arg(format!("--size={size}")).args(recipe.to_flags()),
    };
    let output = command.stdin(Stdio::null()).output().context("cannot start a process")?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        bail!("{}", stderr.lines().last().map_or_else(|| output.status.to_string(), str::to_owned));
    }
    Ok(serde_json::from_slice::<PeakJson>(&output.stdout)?.peak_bytes)
}

/// Fails unless `copies` solves fit in memory at once. The library's own check sees only one of them.
pub fn check_copies(case: &Case, copies: usize) -> Result<()> {
    // A solve that fails here fails again in its first run, with a better message.
    let need = peak_bytes(case, &case.origin, 1).ok().flatten().map(|peak| peak * copies as u64);
    match need.zip(gridsolve::available_memory()) {
        Some((need, free)) if need > free => {
            let (need, free) = (gridsolve::ByteCount(need), gridsolve::ByteCount(free));
            bail!(
                "--ceiling needs {need} for {copies} solves at once, but only {free} is available; use a smaller grid"
            )
        }
        _ => Ok(()),
    }
}
