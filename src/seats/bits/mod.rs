//! The engine `bits`: one bit for each seat, and work only in the tiles where something can still change.
//!
//! [`kernel`] computes a tile, [`layout`] packs the grid, [`links`] carries the long lines of sight, [`agenda`] knows
//! which tiles are due, and [`band`] puts them together for a band of rows with a halo.

mod agenda;
mod band;
pub(crate) mod kernel;
mod layout;
mod links;

use fearless_simd::{prelude::*, u32x8, u64x4};

use super::frontier::{self, Alone, Extra, Peers, Task};
use super::{Report, Rule};
use crate::Result;
use crate::memory::Aligned;
use band::BitBand;
pub(crate) use band::News;
pub(crate) use layout::{Layout, Share};
pub(crate) use links::Ends;

/// The processes that hold the other shares of the grid.
pub(crate) trait Neighbors: Peers<News> {
    /// The loose ends of all processes, given this one's.
    fn pool(&mut self, ends: Result<Ends>) -> Result<Ends>;
}

impl Neighbors for Alone {
    fn pool(&mut self, ends: Result<Ends>) -> Result<Ends> {
        ends
    }
}

pub(crate) fn run(layout: &Layout, task: Task, peers: &mut impl Neighbors) -> Result<Report> {
    let links = match task.run.rule {
        Rule::Adjacent => Ok(Vec::new()),
        Rule::Sight => links::find(layout, |ends| peers.pool(ends)),
    };
    let (links, mut planes) = peers.agree(links.and_then(|links| Ok((links, Aligned::new(2 * layout.words())?))))?;
    let (mut links, counting) = (links.into_iter(), matches!(task.extra, Extra::History(_)));
    let bands = layout.bands().zip(planes.chunks_mut(2 * layout.band_words())).map(|(seats, planes)| {
        BitBand::new(layout, seats, planes, links.next().unwrap_or_default(), task.run, counting)
    });
    frontier::drive(bands.collect(), task, peers)
}

/// Whether so many lines of sight are long that a neighbor table is faster.
pub(super) fn is_too_sparse(layout: &Layout) -> bool {
    let (seats, ends) = links::sample(layout);
    ends * 2 > seats
}

#[inline(always)]
fn population<S: Simd>(words: u32x8<S>) -> u64 {
    let words: u64x4<S> = words.bitcast();
    words.to_array().into_iter().map(|word| u64::from(word.count_ones())).sum()
}
