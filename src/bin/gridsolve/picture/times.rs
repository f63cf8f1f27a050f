//! When something happens to each tile of a window.

use std::num::NonZeroU64;

use gridsolve::{Region, Result, beam, seats};

pub struct Times {
    region: Region,
    times: Vec<u32>,
}

impl Times {
    pub fn of_beam(solver: &beam::Solver, start: beam::Start, region: Region) -> Result<Self> {
        let mut times = vec![0; region.width * region.height];
        solver.spread(start, |time, beam| {
            if region.rows().contains(&beam.row) && region.cols().contains(&beam.col) {
                let slot = &mut times[(beam.row - region.row) * region.width + beam.col - region.col];
                if *slot == 0 {
                    *slot = time as u32 + 1;
                }
            }
        })?;
        Ok(Self { region, times })
    }

    pub fn of_seats(grid: &gridsolve::Grid, solver: &seats::Solver, run: seats::Run, region: Region) -> Result<Self> {
        let cells = || region.rows().flat_map(|row| region.cols().map(move |col| (row, col)));
        let mut times: Vec<u32> = cells().map(|(row, col)| u32::from(grid.tile(row, col) != Some(b'.'))).collect();
        let report = solver.frames(run, NonZeroU64::MIN, |snapshot| {
            for (time, (row, col)) in times.iter_mut().zip(cells()) {
                if snapshot.occupied.contains(row, col) != snapshot.occupied_next.contains(row, col) {
                    *time = snapshot.generation as u32 + 2;
                }
            }
        })?;
        times.iter_mut().filter(|time| u64::from(**time) > report.generation + 1).for_each(|time| *time = 0);
        Ok(Self { region, times })
    }

    pub fn region(&self) -> Region {
        self.region
    }

    pub fn get(&self, row: usize, col: usize) -> Option<u64> {
        self.row(row).nth(col - self.region.col)?
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = Option<u64>> {
        let times = &self.times[(row - self.region.row) * self.region.width..][..self.region.width];
        times.iter().map(|&time| u64::from(time).checked_sub(1))
    }
}
