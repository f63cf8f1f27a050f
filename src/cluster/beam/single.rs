//! One start on any tile, across the ranks.
//!
//! As on one machine, the flood begins where the start's first wire ends, and that wire is painted last. The borders of
//! the bands cut it into *segments*, each of which is walked by the rank that owns it.

use std::sync::atomic::Ordering::Relaxed;

use super::window::{SentBeam, Window};
use crate::Result;
use crate::beam::bitmap::SharedBitmap;
use crate::beam::board::Spot;
use crate::beam::graph::core::search::Core;
use crate::beam::walk::End;
use crate::beam::walk::tracer;
use crate::beam::walk::wire::FirstWire;
use crate::beam::{Heading, Start};
use crate::memory::List;
use crate::phase::phase;
use crate::progress::ProgressRef;

/// The first wire, as far as one rank knows it.
struct Segments {
    /// The beams of the band that begin this rank's segments.
    own: List<SentBeam>,
    /// The beam of the whole grid that hits a flat side at the wire's end, if any.
    end: Option<Start>,
}

/// Where a segment ends, unless the wire leaves the grid or closes there.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct SegmentEnd {
    beam: SentBeam,
    /// 1 if `beam` hits a flat side, and 0 if it enters another band.
    splits: u32,
}

impl Window<'_> {
    /// The tiles that `start`, a beam of the whole grid, energizes.
    pub fn count(&self, start: Start) -> Result<u64> {
        let core = self.find_core()?;
        phase!("flood");
        let segments = self.walk_first_wire(start)?;
        // If the start reaches the core, no rank has to wait for the light to arrive.
        let seeds = match core {
            Some(members) if self.leads_to(&segments, &members) => vec![self.core_seed(&members)],
            _ => Vec::new(),
        };
        self.light(&segments, seeds, self.peers.agree(SharedBitmap::new(&self.board, ProgressRef::default()))?)
    }

    /// The tiles that each of `starts` energizes. One that is proven to reach the core lights only what the base lacks.
    pub(super) fn count_each(&self, starts: &[Start], mut core: Option<Core>) -> Result<Vec<u64>> {
        phase!("flood");
        let mut counts = Vec::new();
        for &start in starts {
            let segments = self.walk_first_wire(start)?;
            let is_proven = core.as_ref().is_some_and(|core| self.leads_to(&segments, &core.members));
            // The last start may use the base up, which saves the memory of a second set.
            let last_use = core.take_if(|_| counts.len() + 1 == starts.len()).filter(|_| is_proven);
            let (lit, lit_tiles) = match (last_use, &core) {
                (Some(core), _) => (Ok(core.base), core.base_tiles),
                (None, Some(core)) if is_proven => (self.copy(&core.base), core.base_tiles),
                (None, _) => (SharedBitmap::new(&self.board, ProgressRef::default()), 0),
            };
            counts.push(lit_tiles + self.light(&segments, Vec::new(), self.peers.agree(lit)?)?);
        }
        Ok(counts)
    }

    fn copy(&self, lit: &SharedBitmap) -> Result<SharedBitmap> {
        let copy = SharedBitmap::new(&self.board, ProgressRef::default())?;
        copy.words().iter().zip(lit.words()).for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
        Ok(copy)
    }

    /// Whether the rank in whose band the wire ends can prove that it reaches the core.
    fn leads_to(&self, segments: &Segments, members: &[Spot]) -> bool {
        let own_end = segments.end.filter(|end| self.band_rows().contains(&end.row));
        let is_proven = own_end.is_some_and(|end| self.reaches(self.to_window(end), members));
        self.peers.total(is_proven.into()) > 0
    }

    /// Adds to `lit`, a set of the window, what the first wire and `seeds` light. Returns the tiles that all ranks add.
    fn light(&self, segments: &Segments, mut seeds: Vec<Start>, mut lit: SharedBitmap) -> Result<u64> {
        let (band, blocks) = (self.band(), self.blocks(self.own.clone()));
        let before = self.peers.agree(lit.count(&band))?;
        seeds.extend(segments.end.and_then(|end| self.to_band(end)));
        self.flood(&lit.words()[blocks.clone()], &seeds)?;
        let painted = segments.own.iter().try_for_each(|&segment| {
            FirstWire::new(&band, segment.into()).paint(ProgressRef::default(), |block, tiles| {
                lit.paint(blocks.start + block, tiles);
                Ok(())
            })
        });
        let after = self.peers.agree(painted.and_then(|()| lit.count(&band)))?;
        Ok(self.peers.total(after - before))
    }

    fn walk_first_wire(&self, start: Start) -> Result<Segments> {
        let (mut own, mut next, mut first_crossing) = (List::default(), start, None);
        loop {
            let walked = self.to_band(next).map_or(Ok(None), |segment| {
                own.push(SentBeam::from(segment))?;
                self.walk_segment(segment)
            });
            let ends = self.peers.all_gather(self.peers.agree(walked)?.as_slice());
            let Some(&SegmentEnd { beam, splits }) = ends.first() else { return Ok(Segments { own, end: None }) };
            next = beam.into();
            if splits == 1 {
                return Ok(Segments { own, end: Some(next) });
            }
            // Mirrors are reversible, so a wire that never ends comes round to its first crossing.
            if first_crossing == Some(next) {
                return Ok(Segments { own, end: None });
            }
            first_crossing = first_crossing.or(Some(next));
        }
    }

    fn walk_segment(&self, segment: Start) -> Result<Option<SegmentEnd>> {
        let (band, rows) = (self.band(), self.band_rows());
        let (beam, splits) = match FirstWire::new(&band, segment).walk(ProgressRef::default(), |_| true)? {
            End::Splitter { spot, heading, .. } => {
                let (row, col) = spot.row_and_col(band.stride);
                (Start { row: rows.start + row, col, heading }, true)
            }
            End::Outside { block, bit, heading } => {
                let row = match heading {
                    Heading::North if rows.start > 0 => rows.start - 1,
                    Heading::South if rows.end < self.height => rows.end,
                    _ => return Ok(None),
                };
                (Start { row, col: tracer::start_opposite(&band, block, bit, heading).col, heading }, false)
            }
            End::Paused(_) => return Ok(None),
        };
        Ok(Some(SegmentEnd { beam: beam.into(), splits: splits.into() }))
    }
}
