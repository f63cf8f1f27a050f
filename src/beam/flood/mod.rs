//! One flood on many threads.
//!
//! The board is cut into sectors that fit the cache. One task at a time visits a sector ([`visit`]), and sends the beams
//! that leave it to the inboxes of its neighbors.

mod rows;
mod sector;
mod sweep;
mod transpose;
mod visit;

use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, OnceLock};

use rayon::ScopeFifo;

use super::bitmap::SharedBitmap;
use super::board::Board;
use super::start::{Heading, Start};
use super::walk::Beam;
use super::walk::wire::FirstWire;
use crate::parallel::{self, lock};
use crate::progress::ProgressRef;
use crate::{Error, Result, memory};
use sector::{Sector, Sectors};
use visit::Workspace;

/// A neighbor that gets fewer beams than this is visited at once by the same task, since waking a thread costs more.
const FEW_BEAMS: usize = 4;

/// Everything that `seeds` light. Each must begin a whole wire, or hit a flat side.
pub(crate) fn flood(board: &Board, seeds: impl Iterator<Item = Start>, progress: ProgressRef) -> Result<SharedBitmap> {
    let lit = SharedBitmap::new(board, progress)?;
    run(board, lit.words(), seeds, None, progress)?;
    Ok(lit)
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

/// Adds to `lit`, a word for each block, what `seeds` light. Returns the beams that leave by the top, and by the bottom
/// of a board of whole block rows, each as it stands on its last tile.
///
/// A seed may also go on from where a beam left another board.
#[cfg(feature = "mpi")]
pub(crate) fn extend(
    board: &Board,
    lit: &[AtomicU64],
    seeds: impl Iterator<Item = Start>,
    progress: ProgressRef,
) -> Result<Vec<Start>> {
    let leaving = Mutex::default();
    run(board, lit, seeds, Some(&leaving), progress)?;
    Ok(std::mem::take(&mut lock(&leaving)))
}

fn run(
    board: &Board,
    lit: &[AtomicU64],
    seeds: impl Iterator<Item = Start>,
    leaving: Option<&Mutex<Vec<Start>>>,
    progress: ProgressRef,
) -> Result<()> {
    let sectors = Sectors::new(board);
    let threads = if sectors.len() == 1 { 1 } else { board.threads };
    let mut inboxes = Vec::new();
    memory::reserve_exact(&mut inboxes, sectors.len())?;
    inboxes.resize_with(sectors.len(), Mutex::<Inbox>::default);
    let workspaces = (0..threads).map(|_| Mutex::default()).collect();
    let flood = Flood { board, lit, sectors, inboxes, workspaces, leaving, failure: OnceLock::new(), progress };

    let mut due = Vec::new();
    for seed in seeds {
        let (number, beam) = sectors.locate(seed);
        if flood.send(number, &[beam])? {
            memory::push(&mut due, number)?;
        }
    }
    let _fork = parallel::fork_span();
    if threads == 1 {
        let mut queue = std::collections::VecDeque::from(due);
        while let Some(number) = queue.pop_front() {
            flood.visit_from(number, 0, &mut |neighbor| queue.push_back(neighbor))?;
        }
    } else {
        rayon::scope_fifo(|scope| due.into_iter().for_each(|number| flood.spawn(scope, number)));
    }
    flood.failure.into_inner().map_or(Ok(()), Err)
}

struct Flood<'a> {
    board: &'a Board<'a>,
    lit: &'a [AtomicU64],
    sectors: Sectors,
    inboxes: Vec<Mutex<Inbox>>,
    /// One for each thread.
    workspaces: Vec<Mutex<Workspace>>,
    /// For a caller who wants the beams that leave by the top and the bottom.
    leaving: Option<&'a Mutex<Vec<Start>>>,
    failure: OnceLock<Error>,
    progress: ProgressRef<'a>,
}

#[derive(Default)]
struct Inbox {
    beams: Vec<Beam>,
    /// A task is running or queued that will look at `beams` again.
    has_task: bool,
}

impl Inbox {
    /// The room that an empty inbox may keep. Allocating costs as much as a short visit, but most sectors lie idle.
    const KEPT_ROOM: usize = 32;

    fn move_beams_to(&mut self, pending: &mut Vec<Beam>) {
        pending.append(&mut self.beams);
        if self.beams.capacity() > Self::KEPT_ROOM {
            self.beams = Vec::new();
        }
    }
}

impl Flood<'_> {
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

    /// Visits a sector, and after it any that a lone beam leads to. `queue` gets the other sectors that need a task.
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
                    Some(neighbor) if !self.send(neighbor, beams)? => {}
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

    /// Returns whether the sector needs a task for them.
    fn send(&self, number: usize, beams: &[Beam]) -> Result<bool> {
        parallel::task_precedes(number);
        let mut inbox = lock(&self.inboxes[number]);
        memory::reserve(&mut inbox.beams, beams.len())?;
        inbox.beams.extend_from_slice(beams);
        Ok(!std::mem::replace(&mut inbox.has_task, true))
    }

    fn record_leaving(&self, sector: Sector, beams: &[Beam]) -> Result<()> {
        let Some(mut leaving) = self.leaving.map(lock) else { return Ok(()) };
        beams.iter().try_for_each(|&beam| {
            let Start { col, heading, .. } = sector::to_start(beam);
            let row = if heading == Heading::North { 0 } else { self.board.height - 1 };
            memory::push(&mut leaving, Start { row, col: sector.left * 8 + col, heading })
        })
    }
}
