//! The generation from which each seat of a region is final, from the changes that the engine `bits` logs.

use super::bits::kernel::{BLOCK_ROWS, Plane, REACH};
use super::bits::layout::Place;
use super::bits::run::BlockAutomaton;
use super::timeline::Timeline;
use super::{Report, Run};
use crate::memory::{self, Buffer};
use crate::tiles::ones;
use crate::{Error, ErrorKind, Grid, Region, Result};

/// The logged blocks that are worth gathering before they are read: they stay in the cache, and repay a few forks.
const LOG_BLOCKS: usize = 1 << 14;

type Logged<'a> = Timeline<'a, dyn BlockAutomaton + 'a>;

/// Finishes a new run, and visits each seat of `region`, which lies in the grid.
pub(super) fn visit_all(
    mut timeline: Logged,
    grid: &Grid,
    run: Run,
    region: Region,
    mut visit: impl FnMut(usize, usize, Option<u64>),
) -> Result<Report> {
    let (first, last) = (Place::of(region.row, region.col), Place::of(region.rows().end - 1, region.cols().end - 1));
    let probe = timeline.automaton.probe();
    probe.logged_bands[0] = first.band as usize..last.band as usize + 1;
    probe.logged_strips = first.strip as usize..last.strip as usize + 1;

    // A seat whose last change is in generation t, and that does not blink, is the same from t − 1 on.
    if grid.starts_empty() {
        // Here a seat changes only once, so nothing need be kept.
        read_log(&mut timeline, run, region, |row, col, generation| visit(row, col, Some(generation - 1)))?;
        for band in first.band..=last.band {
            for place in (first.strip..=last.strip).map(|strip| Place { band, strip }) {
                let [even, odd] = timeline.automaton.block(place);
                let blinking = std::array::from_fn(|lane| even[lane] ^ odd[lane]);
                for_each_seat(place, &blinking, region, |row, col| visit(row, col, None));
            }
            timeline.check()?;
        }
        return timeline.finish();
    }

    let cells = region.width * region.height;
    memory::ensure(4 * cells as u64, &"timing the region", "choose a smaller region")?;
    let (mut times, mut latest) = (Buffer::<u32>::dense(cells)?, 0);
    let index = |row: usize, col: usize| (row - region.row) * region.width + col - region.col;
    read_log(&mut timeline, run, region, |row, col, generation| {
        times[index(row, col)] = times[index(row, col)].max((generation - 1) as u32);
        latest = latest.max(generation - 1);
    })?;
    if latest > u32::MAX.into() {
        let message = format!("a run that starts with occupied seats can be timed for {} generations", u32::MAX);
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    for band in first.band..=last.band {
        for place in (first.strip..=last.strip).map(|strip| Place { band, strip }) {
            let [even, odd] = timeline.automaton.block(place);
            for_each_seat(place, &timeline.automaton.seats(place), region, |row, col| {
                let blinks = (even[row % BLOCK_ROWS] ^ odd[row % BLOCK_ROWS]) >> (col - place.left() + REACH) & 1 != 0;
                visit(row, col, (!blinks).then(|| times[index(row, col)].into()));
            });
        }
        timeline.check()?;
    }
    timeline.finish()
}

/// Takes the run as far as it asks, and calls `change` with each seat in `region` that changes, and the generation.
fn read_log(timeline: &mut Logged, run: Run, region: Region, mut change: impl FnMut(usize, usize, u64)) -> Result<()> {
    let last = run.generation.unwrap_or(u64::MAX);
    let (mut reached, mut step) = (0, 1);
    loop {
        timeline.reach(reached)?;
        let mut logged = 0;
        timeline.automaton.drain_log(&mut |block| {
            logged += 1;
            for_each_seat(block.place, &block.seats, region, |row, col| change(row, col, block.generation));
        });
        if reached == last || reached > timeline.last_known() {
            return Ok(());
        }
        // The rim may enter the region at any time, so the steps stay short even while nothing is logged.
        step = if logged < LOG_BLOCKS { (2 * step).min(LOG_BLOCKS as u64 / 64) } else { step.div_ceil(2) };
        reached = last.min(reached + step);
    }
}

/// Visits those of a block's `seats` that lie in `region`.
#[inline(always)]
fn for_each_seat(place: Place, seats: &Plane, region: Region, mut visit: impl FnMut(usize, usize)) {
    let before = |col: usize| (1u64 << col.saturating_sub(place.left()).min(32)) - 1;
    let cols = before(region.cols().end) & !before(region.col);
    let lanes = seats.iter().rev().fold(0, |lanes, &word| lanes << 1 | u64::from(word != 0));
    for lane in ones(lanes).filter(|lane| region.rows().contains(&(place.top() + lane))) {
        for bit in ones(u64::from(seats[lane] >> REACH) & cols) {
            visit(place.top() + lane, place.left() + bit);
        }
    }
}
