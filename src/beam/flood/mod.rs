//! One flood on many threads, into a [`SharedBitmap`].
//!
//! The plain flood keeps a stack of beams, and [walks](super::walk) each until it splits or meets a lit splitter.
//!
//! 1. **Sectors.** The board is cut into [`sector`]s that fit the cache. One task at a time [`visit`]s a sector, and
//!    sends the beams that leave it to the inboxes of its neighbors. So threads share one bitmap without atomic
//!    updates.
//! 2. **Sweeps.** Where many beams are under way, the blocks are transposed into [`rows`] of 512 tiles, and a [`sweep`]
//!    moves all the beams of a row at once. Without them, a 4000² grid takes 2.4 times as long at density 0.1, and 6
//!    times at 0.6, with AVX-512.

mod footprint;
mod rows;
mod sector;
mod sweep;
mod transpose;
mod tuning;
mod visit;

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, OnceLock};

use rayon::ScopeFifo;

use super::bitmap::SharedBitmap;
use super::board::Board;
use super::start::{Heading, Start};
use super::walk::Beam;
use super::walk::wire::FirstWire;
use crate::memory::{self, List};
use crate::parallel::{self, lock};
use crate::progress::ProgressRef;
use crate::{Error, Result};
pub(super) use footprint::Footprint;
use sector::{Sector, Sectors};
use tuning::FEW_BEAMS;
use visit::Workspace;

/// Everything that `seeds` light. Each must be an edge start or hit a flat side, so that it lights whole wires.
pub(super) fn flood(board: &Board, seeds: impl Iterator<Item = Start>, progress: ProgressRef) -> Result<SharedBitmap> {
    let lit = SharedBitmap::new(board, progress)?;
    Flood::new(board, lit.words(), progress)?.run(seeds)?;
    Ok(lit)
}

/// Adds what `seed` lights to `lit`, which must be empty or hold only other floods.
pub(super) fn flood_into(board: &Board, lit: &SharedBitmap, seed: Start, progress: ProgressRef) -> Result<Footprint> {
    let mut flood = Flood::new(board, lit.words(), progress)?;
    flood.run(std::iter::once(seed))?;
    Ok(Footprint::new(flood.sectors, flood.inboxes.iter().map(|inbox| lock(inbox).was_used).collect()))
}

/// The tiles that a start on any tile energizes.
pub(super) fn from_any_tile(board: &Board, start: Start, progress: ProgressRef) -> Result<SharedBitmap> {
    let wire = FirstWire::new(board, start);
    let mut lit = flood(board, wire.flat_side(&mut { u64::MAX }, progress)?.into_iter(), progress)?;
    wire.paint(progress, |block, tiles| {
        lit.paint(block, tiles);
        Ok(())
    })?;
    Ok(lit)
}

/// Adds what `seeds` light to `lit`, a word for each block. Returns the columns in which beams leave by the top, and by
/// the bottom. Those of the bottom are complete only if the height is a multiple of 8.
///
/// A seed may also continue a beam that has left another board.
#[cfg(feature = "mpi")]
pub(crate) fn extend(board: &Board, lit: &[AtomicU64], seeds: impl Iterator<Item = Start>) -> Result<[List<u32>; 2]> {
    let leaving = Mutex::default();
    Flood { leaving: Some(&leaving), ..Flood::new(board, lit, ProgressRef::default())? }.run(seeds)?;
    Ok(std::mem::take(&mut lock(&leaving)))
}

struct Flood<'a> {
    board: &'a Board<'a>,
    lit: &'a [AtomicU64],
    sectors: Sectors,
    inboxes: Vec<Mutex<Inbox>>,
    /// One for each thread.
    workspaces: Vec<Mutex<Workspace>>,
    /// For a caller who wants the beams that leave by the top and the bottom.
    leaving: Option<&'a Mutex<[List<u32>; 2]>>,
    failure: OnceLock<Error>,
    progress: ProgressRef<'a>,
}

#[derive(Default)]
struct Inbox {
    beams: Vec<Beam>,
    /// A task is running or queued that will look at `beams` again.
    has_task: bool,
    was_used: bool,
}

impl Inbox {
    /// The capacity that an empty inbox may keep. Allocating costs as much as a short visit, but most sectors are idle
    /// and should hold little.
    const KEPT_ROOM: usize = 32;

    fn move_beams_to(&mut self, pending: &mut Vec<Beam>) {
        pending.append(&mut self.beams);
        if self.beams.capacity() > Self::KEPT_ROOM {
            self.beams = Vec::new();
        }
    }
}

impl<'a> Flood<'a> {
    fn new(board: &'a Board, lit: &'a [AtomicU64], progress: ProgressRef<'a>) -> Result<Self> {
        let sectors = Sectors::new(board);
        memory::ensure((sectors.len() * size_of::<Mutex<Inbox>>()) as u64, &"solving this grid", memory::MORE_MEMORY)?;
        let inboxes = (0..sectors.len()).map(|_| Mutex::default()).collect();
        let threads = if sectors.len() == 1 { 1 } else { board.threads };
        let workspaces = (0..threads).map(|_| Mutex::default()).collect();
        Ok(Self { board, lit, sectors, inboxes, workspaces, leaving: None, failure: OnceLock::new(), progress })
    }

    fn run(&mut self, seeds: impl Iterator<Item = Start>) -> Result<()> {
        let mut due = VecDeque::new();
        for seed in seeds {
            let (number, beam) = self.sectors.locate(seed);
            if self.send(number, &[beam]) {
                due.push_back(number);
            }
        }
        let _fork = parallel::fork_span();
        if self.workspaces.len() == 1 {
            while let Some(number) = due.pop_front() {
                self.visit_from(number, 0, &mut |neighbor| due.push_back(neighbor))?;
            }
        } else {
            rayon::scope_fifo(|scope| due.into_iter().for_each(|number| self.spawn(scope, number)));
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    fn spawn<'s>(&'s self, scope: &ScopeFifo<'s>, number: usize) {
        scope.spawn_fifo(move |scope| {
            let thread = rayon::current_thread_index().unwrap_or(0) % self.workspaces.len();
            if self.failure.get().is_none()
                && let Err(error) = self.visit_from(number, thread, &mut |neighbor| self.spawn(scope, neighbor))
            {
                self.failure.get_or_init(|| error);
            }
        });
    }

    /// Visits a sector, and then any neighbor that gets just a few beams. `queue` gets the others that need a task.
    fn visit_from(&self, number: usize, thread: usize, queue: &mut dyn FnMut(usize)) -> Result<()> {
        let workspace = &mut *lock(&self.workspaces[thread]);
        let mut next = Some(number);
        while let Some(number) = next.take() {
            self.progress.check()?;
            let _task = parallel::task_span(Some(number));
            let sector = self.sectors.get(number);
            lock(&self.inboxes[number]).move_beams_to(&mut workspace.pending);
            workspace.visit(self.board, self.lit, sector)?;

            for (&heading, beams) in Heading::ALL.iter().zip(&mut workspace.leaving) {
                if beams.is_empty() {
                    continue;
                }
                match self.sectors.neighbor(number, heading) {
                    Some(neighbor) if !self.send(neighbor, beams) => {}
                    Some(neighbor) if beams.len() < FEW_BEAMS && next.is_none() => next = Some(neighbor),
                    Some(neighbor) => queue(neighbor),
                    None if heading.axis() == 0 => self.record_leaving(sector, beams)?,
                    None => {}
                }
                beams.clear();
            }
            let mut inbox = lock(&self.inboxes[number]);
            inbox.has_task = !inbox.beams.is_empty();
            if inbox.has_task {
                queue(number);
            }
        }
        Ok(())
    }

    /// Puts `beams` in a sector's inbox, and returns whether the caller must start a task for it.
    fn send(&self, number: usize, beams: &[Beam]) -> bool {
        parallel::task_precedes(number);
        let mut inbox = lock(&self.inboxes[number]);
        inbox.was_used = true;
        inbox.beams.extend_from_slice(beams);
        !std::mem::replace(&mut inbox.has_task, true)
    }

    fn record_leaving(&self, sector: Sector, beams: &[Beam]) -> Result<()> {
        let Some(mut leaving) = self.leaving.map(lock) else { return Ok(()) };
        beams.iter().try_for_each(|&beam| {
            let Start { col, heading, .. } = sector::to_start(beam);
            leaving[usize::from(heading == Heading::South)].push((sector.left * 8 + col) as u32)
        })
    }
}
