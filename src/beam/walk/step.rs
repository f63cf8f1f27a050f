//! Walking block by block, for a flood, which lights tiles as it goes and stops at splitters that are lit.

use super::beam::{Beam, End, ahead, before, first, line, moves, reflect};
use crate::beam::board::{Block, Spot};

/// What [`follow`] reads blocks from, and lights tiles in.
pub(crate) trait BeamVisitor {
    /// How far apart the numbers of two blocks are when one is above the other.
    fn stride(&self) -> usize;

    /// Whether to end the walk before the next step.
    #[inline(always)]
    fn wants_pause(&self) -> bool {
        false
    }

    /// The block of the next step and its tiles that count as lit, or `None` if there is no such block.
    fn block(&mut self, number: usize) -> Option<(Block, u64)>;

    /// Takes the tiles of one *step*: a beam's way through that block, as far as the next optic that acts on it.
    fn light(&mut self, tiles: u64);
}

/// Follows a beam along its wire.
#[inline(always)]
pub(crate) fn follow(beam: Beam, visitor: &mut impl BeamVisitor) -> End {
    let moves = moves(visitor.stride());
    let (mut at, mut heading, mut bit) = (beam.spot().block(), beam.heading(), beam.spot().bit());
    let mut ray = beam.ray();
    loop {
        // A wrapped block number does not fit in a `Beam`. It lies outside the board, so the walk ends just below.
        if visitor.wants_pause() && (at as isize) >= 0 {
            let spot = Spot::new(at, if ray == 0 { bit } else { first(ray, heading) });
            return End::Paused(if ray == 0 { Beam::leaving(spot, heading) } else { Beam::entering(spot, heading) });
        }
        let Some((block, lit)) = visitor.block(at) else { return End::Outside { block: at, bit, heading } };
        let sideways = heading.axis() == 1;
        let across = std::hint::select_unpredictable(sideways, block.stops[1], block.stops[0]);
        let along = block.stops[0] ^ block.stops[1] ^ across;
        let hits = (across | along & lit) & ray;
        if hits == 0 {
            visitor.light(ray);
            (at, ray) = (at.wrapping_add(moves[heading as usize]), line(heading, bit));
            continue;
        }
        bit = first(hits, heading);
        let (optic, variant) = (1 << bit, block.variant >> bit & 1);
        let straight = before(ray, bit, heading);
        if across & along & optic == 0 {
            let is_wall = variant == 1;
            visitor.light(if is_wall { straight } else { straight | optic });
            if is_wall {
                return End::Outside { block: at, bit, heading };
            }
            return End::Splitter { spot: Spot::new(at, bit), heading, was_lit: lit & optic != 0 };
        }
        visitor.light(straight | optic);
        heading = reflect(heading, variant);
        ray = ahead(bit, heading);
    }
}
