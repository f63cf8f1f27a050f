//! A core that every rank has a part of.
//!
//! A rank looks for a strong component in the top rows of its band, which the rank above holds as a halo. The rank
//! above then proves that its own component and this one reach each other. If all succeed, the components are one core.

use super::tuning::{FEW_STEPS, STEP_SHARE};
use super::window::{SentBeam, Window};
use crate::Result;
use crate::beam::board::Spot;
use crate::beam::graph::core::prover::{Prover, Verdict};
use crate::beam::graph::core::search;
use crate::beam::start::{EdgeStarts, Start};
use crate::phase::phase;
use crate::progress::ProgressRef;

impl Window<'_> {
    /// Some splitters of the core that lie in this rank's band, as spots of the window. It is `None` on all ranks or on
    /// none.
    pub(super) fn find_core(&self) -> Result<Option<Vec<Spot>>> {
        phase!("core");
        let members = self.peers.agree(self.search_top_rows())?;
        let sent: Vec<SentBeam> = members.iter().map(|&spot| self.to_grid(self.board.flat_side(spot)).into()).collect();
        let [_, below] = self.peers.exchange([&sent, &[]])?;
        let below: Vec<Spot> = below.iter().map(|&beam| self.board.spot(self.to_window(beam.into()))).collect();

        // There is no rank below, or it has found nothing and reports that itself.
        let is_linked = match (members.first(), below.first()) {
            (None, _) => false,
            (Some(_), None) => true,
            (Some(&upper), Some(&lower)) => {
                self.reaches(self.board.flat_side(upper), &below) && self.reaches(self.board.flat_side(lower), &members)
            }
        };
        Ok((self.peers.total(u64::from(!is_linked)) == 0).then_some(members))
    }

    /// Whether a beam is proven, within the window, to reach the strong component of `members`.
    pub(super) fn reaches(&self, beam: Start, members: &[Spot]) -> bool {
        let mut budget = FEW_STEPS.max(self.board.steps_for_all_wires() / STEP_SHARE);
        Prover::new(&self.board, members).decide(&self.board, beam, &mut budget) == Verdict::ReachesCore
    }

    fn search_top_rows(&self) -> Result<Vec<Spot>> {
        let rows = self.own.start..self.own.start + self.halo;
        let (board, first_block) = (self.part(rows.clone()), self.blocks(rows).start);
        let found = search::from_edges(&board, EdgeStarts::new(board.width, board.height), ProgressRef::default())?;
        Ok(found.into_iter().flatten().map(|spot| Spot::new(first_block + spot.block(), spot.bit())).collect())
    }
}
