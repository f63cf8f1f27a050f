//! The generation from which each seat of a region is final, from the changes that the engine `bits` logs.

use super::automaton::Start;
use super::bits::block::{BLOCK_HEIGHT, Place, Plane, REACH};
use super::bits::run::BitsRun;
use super::driver::Driver;
use super::rules::{Report, Run};
use crate::memory::{self, Buffer};
use crate::tiles::ones;
use crate::{Error, ErrorKind, Region, Result};

/// How many changed blocks the log should gather before it is read: few enough for the cache, and enough to repay a few
/// forks.
const LOG_BLOCKS: usize = 1 << 14;

type Logged<'a> = Driver<'a, BitsRun<'a>>;

/// Finishes a new run, and visits each seat of `region`, which lies in the grid.
pub(super) fn visit_all(
    mut driver: Logged,
    run: Run,
    region: Region,
    mut visit: impl FnMut(usize, usize, Option<u64>),
) -> Result<Report> {
    let (first, last) = (Place::of(region.row, region.col), Place::of(region.rows().end - 1, region.cols().end - 1));
    let probe = &mut driver.automaton.context.probe;
    probe.logged_rows[0] = first.block_row as usize..last.block_row as usize + 1;
    probe.logged_cols = first.block_col as usize..last.block_col as usize + 1;

    // A seat whose last change is in generation t, and that does not blink, is the same from t − 1 on.
    if driver.automaton.context.method.start == Start::Empty {
        // Here a seat changes only once, so nothing need be kept.
        read_log(&mut driver, run, region, |row, col, generation| visit(row, col, Some(generation - 1)))?;
        for block_row in first.block_row..=last.block_row {
            for place in (first.block_col..=last.block_col).map(|block_col| Place { block_row, block_col }) {
                let [even, odd] = driver.automaton.occupied(place);
                let blinking = std::array::from_fn(|lane| even[lane] ^ odd[lane]);
                for_each_seat(place, &blinking, region, |row, col| visit(row, col, None));
            }
            driver.check()?;
        }
        return driver.finish();
    }

    let cells = region.width * region.height;
    memory::ensure(4 * cells as u64, &"timing the region", "choose a smaller region")?;
    let (mut times, mut latest) = (Buffer::<u32>::dense(cells)?, 0);
    let index = |row: usize, col: usize| (row - region.row) * region.width + col - region.col;
    read_log(&mut driver, run, region, |row, col, generation| {
        times[index(row, col)] = times[index(row, col)].max((generation - 1) as u32);
        latest = latest.max(generation - 1);
    })?;
    if latest > u32::MAX.into() {
        let message = format!("a run that starts with occupied seats can be timed for {} generations", u32::MAX);
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    for block_row in first.block_row..=last.block_row {
        for place in (first.block_col..=last.block_col).map(|block_col| Place { block_row, block_col }) {
            let [even, odd] = driver.automaton.occupied(place);
            for_each_seat(place, &driver.automaton.seats(place), region, |row, col| {
                let blinks =
                    (even[row % BLOCK_HEIGHT] ^ odd[row % BLOCK_HEIGHT]) >> (col - place.left() + REACH) & 1 != 0;
                visit(row, col, (!blinks).then(|| times[index(row, col)].into()));
            });
        }
        driver.check()?;
    }
    driver.finish()
}

/// Takes the run as far as it asks, and calls `change` with each seat in `region` that changes, and the generation.
fn read_log(driver: &mut Logged, run: Run, region: Region, mut change: impl FnMut(usize, usize, u64)) -> Result<()> {
    let last = run.generation.unwrap_or(u64::MAX);
    let (mut reached, mut step) = (0, 1);
    loop {
        driver.reach(reached)?;
        let mut logged = 0;
        driver.automaton.drain_log(|block| {
            logged += 1;
            for_each_seat(block.place, &block.seats, region, |row, col| change(row, col, block.generation));
        });
        if reached == last || reached > driver.last_known() {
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
