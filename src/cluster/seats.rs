//! seats on a cluster: each rank runs the engine `bits` on its own rows, and the news between bands goes over MPI.

use std::path::Path;

use mpi::traits::*;

use super::{Cluster, Traffic};
use crate::grid::stored::Stored;
use crate::progress::Watch;
use crate::seats::bits::kernel::{REACH, TILE_ROWS};
use crate::seats::bits::{self, Ends, Layout, Neighbors, News, Share};
use crate::seats::frontier::{Extra, Peers, Task};
use crate::seats::{Report, Run};
use crate::{Grid, Loader, Puzzle, Result, Simd, parallel};

/// The most news in one message, since MPI counts bytes in 32 bits.
const LONGEST_MESSAGE: usize = 1 << 24;

/// This rank's rows of a seats grid.
#[derive(Debug)]
pub struct Band<'a> {
    cluster: &'a Cluster,
    simd: Simd,
    /// The rank's own rows and those within reach, from row `top` on.
    text: Grid<'static>,
    top: usize,
    /// The first row of each rank, and the height.
    borders: Vec<usize>,
    starts_empty: bool,
}

impl Cluster {
    /// Maps this rank's band of a seats grid. The file must be plain rows with LF or CRLF line ends.
    pub fn open_band(&self, loader: &Loader, path: impl AsRef<Path>) -> Result<Band<'_>> {
        let stored = self.agree(Stored::open(loader, path.as_ref()))?;
        let (width, height) = stored.size().unwrap_or_default();
        self.compare_sizes((width, height))?;
        let tiles = height.div_ceil(TILE_ROWS);
        let border = |rank: usize| ((tiles * rank).div_ceil(self.ranks()) * TILE_ROWS).min(height);
        let borders: Vec<usize> = (0..=self.ranks()).map(border).collect();
        let top = borders[self.rank()].saturating_sub(REACH);
        let text = self.agree(stored.rows(top..height.min(borders[self.rank() + 1] + REACH)))?;

        let mut tallies = [text.is_none(), text.as_ref().is_some_and(|text| !text.starts_empty())].map(u64::from);
        self.sum(&mut tallies);
        // A fault can shift the rows below it, so one rank looks for the first in the whole file.
        let fault = (tallies[0] > 0 && self.rank() == 0).then(|| stored.fault());
        let Some(text) = self.agree(fault.map_or(Ok(text), Err))? else { unreachable!("rank 0 has named the fault") };
        text.expect(Puzzle::Seats)?;
        Ok(Band { cluster: self, simd: loader.simd, text, top, borders, starts_empty: tallies[1] == 0 })
    }
}

impl Band<'_> {
    /// The columns of the whole grid.
    pub fn width(&self) -> usize {
        self.text.width()
    }

    /// The rows of the whole grid.
    pub fn height(&self) -> usize {
        self.borders[self.cluster.ranks()]
    }

    /// [`Solver::run`](crate::seats::Solver::run) on the whole grid, with the loader's cap on vector instructions.
    pub fn run(&self, run: Run) -> Result<Report> {
        self.go(run, Extra::Nothing)
    }

    /// [`Solver::history`](crate::seats::Solver::history) of the whole grid.
    pub fn history(&self, run: Run) -> Result<(Report, Vec<u64>)> {
        let mut history = Vec::new();
        Ok((self.go(run, Extra::History(&mut history))?, history))
    }

    fn go(&self, run: Run, extra: Extra) -> Result<Report> {
        run.check()?;
        let Self { cluster, ref text, top, ref borders, starts_empty, .. } = *self;
        let rows = borders[cluster.rank()]..borders[cluster.rank() + 1];
        let share = Share { text, top, rows, height: self.height(), starts_empty };
        let layout = cluster.agree(Layout::new(share, self.simd.level()))?;
        let threads = parallel::within_cores(layout.threads);
        let task = Task { run, extra, watch: Watch::default(), width: self.width(), threads };
        let counts = [vec![0; cluster.ranks()], vec![0; cluster.ranks()]];
        bits::run(&layout, task, &mut Post { cluster, borders, counts, outgoing: Vec::new() })
    }
}

struct Post<'a> {
    cluster: &'a Cluster,
    borders: &'a [usize],
    /// For each rank, twice the news to it and from it, plus 1 if the sender has changed.
    counts: [Vec<u64>; 2],
    outgoing: Vec<News>,
}

impl Peers<News> for Post<'_> {
    fn exchange(&mut self, mail: &mut Vec<News>, changed: bool) -> bool {
        let Self { cluster, borders, counts: [sent, received], outgoing } = self;
        let owner = |news: &News| borders.partition_point(|&border| border <= news.row as usize) - 1;
        std::mem::swap(mail, outgoing);
        outgoing.sort_unstable_by_key(|news| news.row);
        sent.fill(changed.into());
        outgoing.iter().for_each(|news| sent[owner(news)] += 2);
        cluster.world.all_to_all_into(&sent[..], &mut received[..]);

        mail.clear();
        mail.resize(received.iter().map(|count| count / 2).sum::<u64>() as usize, bytemuck::Zeroable::zeroed());
        let mut messages = 0;
        mpi::request::scope(|scope| {
            let letters = outgoing.chunk_by(|a, b| owner(a) == owner(b)).flat_map(|news| news.chunks(LONGEST_MESSAGE));
            let send = |news| {
                let bytes: &[u8] = bytemuck::cast_slice(news);
                cluster.world.process_at_rank(owner(&news[0]) as i32).immediate_send(scope, bytes)
            };
            let requests: Vec<_> = letters.map(send).collect();
            let mut room = mail.as_mut_slice();
            for (rank, count) in (0..).zip(&*received) {
                for news in room.split_off_mut(..(count / 2) as usize).unwrap_or_default().chunks_mut(LONGEST_MESSAGE) {
                    cluster.world.process_at_rank(rank).receive_into(bytemuck::cast_slice_mut::<_, u8>(news));
                }
            }
            messages = requests.len() as u64;
            requests.into_iter().for_each(mpi::request::Request::wait_without_status);
        });
        cluster.traffic.update(|sum| Traffic {
            generations: sum.generations + 1,
            messages: sum.messages + messages,
            bytes: sum.bytes + size_of_val(outgoing.as_slice()) as u64,
        });
        received.iter().any(|count| count % 2 == 1)
    }

    fn sum(&mut self, values: &mut [u64]) {
        self.cluster.sum(values);
    }

    fn agree<T>(&mut self, result: Result<T>) -> Result<T> {
        self.cluster.agree(result)
    }
}

impl Neighbors for Post<'_> {
    fn pool(&mut self, ends: Result<Ends>) -> Result<Ends> {
        let mut ends = self.cluster.agree(ends)?;
        ends.iter_mut().try_for_each(|ends| self.cluster.gather(ends).map(|all| *ends = all))?;
        Ok(ends)
    }
}
