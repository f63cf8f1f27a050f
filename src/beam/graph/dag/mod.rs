//! Counting starts on the graph of the arms.
//!
//! The arms are [`condense`]d into a graph with no cycle, whose [`nodes`] hold their tiles as [`strokes`]. A start's
//! count is then updated from that of a similar start by reference counts ([`references`]), along an [`order`] that
//! corrects itself in [`epochs`]. If only the best start is wanted, [`bounds`] first rule out those that they can.

mod batch;
mod bounds;
mod canvas;
mod condense;
mod epochs;
mod lookahead;
mod nodes;
mod order;
mod queue;
mod references;
mod strokes;
mod tuning;
mod waste;

use super::counting::Counting;
use crate::Result;
use condense::Condensed;
use epochs::Workers;
use references::Measure;

/// Settles every start whose count is unknown.
pub(super) fn count(counting: Counting) -> Result<()> {
    let Condensed { dag, mut entries, lead_ins } = condense::condense(counting)?;
    let mut workers = Workers::new(counting, &dag, Measure::Tiles);
    if let Some(lead_ins) = lead_ins {
        entries = bounds::drop_losers(counting, &dag, &entries, &lead_ins, &mut workers)?;
    }
    workers.run(entries, counting.counts)
}
