//! The job of a build with MPI: all the ranks under `--mpi`, and else this process alone.

use std::path::Path;

use anyhow::Result;
use gridsolve::Loader;
use gridsolve::cluster::Cluster;

use super::report::Finding;
use super::{Sheet, Solution, beam, seats, timed};
use crate::args::{BeamArgs, SeatsArgs, Size, SolveArgs};
use crate::{console, failure};

type Solved = gridsolve::Result<(Sheet, Solution<'static>)>;

/// A command that ranks can share.
pub trait Shared {
    fn solve_shared(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved;
}

pub struct Job(Option<Cluster>);

impl Job {
    /// This comes before the arguments are parsed, so that wrong usage too is reported by one rank only.
    pub fn join() -> Self {
        let asked = std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--mpi");
        let cluster = asked.then(Cluster::join).and_then(Result::ok);
        if cluster.as_ref().is_some_and(|cluster| cluster.rank() > 0) {
            console::mute();
        }
        Self(cluster)
    }

    pub fn start(&self, args: &SolveArgs, start_pool: impl FnOnce() -> Result<usize>) -> Result<usize> {
        if args.mpi && (args.files.is_empty() || args.files.iter().any(|path| path.as_os_str() == "-")) {
            return Err(failure::usage("--mpi cannot read standard input; name a file that every rank can open"));
        }
        self.agree(start_pool())
    }

    /// Fails on every rank if `result` has on any.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let Some(cluster) = &self.0 else { return result };
        let own = result.as_ref().map(drop).map_err(|error| std::io::Error::other(format!("{error:#}")).into());
        let all = cluster.agree(own);
        result.and_then(|value| Ok(all.map(|()| value)?))
    }

    pub fn solve(&self, command: &impl Shared, loader: &Loader, path: &Path) -> Solved {
        let Some(cluster) = &self.0 else { unreachable!("`join` has seen --mpi") };
        command.solve_shared(cluster, loader, path)
    }
}

impl Shared for BeamArgs {
    fn solve_shared(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved {
        let (grid, read) = timed(|| cluster.open(loader, path))?;
        let solver = self.solver(&grid);
        let (solution, solve) = timed(|| match self.all_starts {
            true => cluster.all_starts(&solver).map(beam::list),
            false => {
                let findings = self.find(|start| cluster.agree(solver.start(start)), || cluster.solve_beam(&solver))?;
                Ok(Solution { findings, listing: None })
            }
        })?;
        Ok((Sheet::new(&grid, read, solve), solution))
    }
}

impl Shared for SeatsArgs {
    fn solve_shared(&self, cluster: &Cluster, loader: &Loader, path: &Path) -> Solved {
        let (band, read) = timed(|| cluster.open_band(loader, path))?;
        let runs = self.runs();
        let (solution, solve) = timed(|| match self.history {
            true => band.history(runs[0].1).map(|(_, history)| seats::list(history)),
            false => {
                let findings =
                    runs.iter().map(|&(label, run)| Ok((label, Finding::Seats(band.run(run)?, self.generations))));
                Ok(Solution { findings: findings.collect::<gridsolve::Result<_>>()?, listing: None })
            }
        })?;
        let traffic = cluster.take_traffic();
        let (ranks, generations) = (console::counted(cluster.ranks() as u64, "rank"), traffic.generations);
        let remark = format!(
            "; {ranks} sent {} messages of {} bytes in {generations} generations",
            traffic.messages, traffic.bytes
        );
        let size = Size { width: band.width(), height: band.height() };
        Ok((Sheet { size, warnings: Vec::new(), read, solve, remark }, solution))
    }
}
