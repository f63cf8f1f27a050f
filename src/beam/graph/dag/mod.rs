//! Counting starts on the graph of the arms.
//!
//! 1. The arms are [`condense`]d into a graph with no cycle, whose [`nodes`] hold their tiles as [`strokes`].
//! 2. If only the best start is wanted, [`bounds`] rule out those that cannot win.
//! 3. The starts are put in an [`order`] in which neighbors reach nearly the same nodes.
//! 4. Workers go from start to start by reference counts ([`references`]). A node is *on* while the current start
//!    reaches it. Switching it on paints its strokes on a [`canvas`], and switching it off wipes them.
//! 5. Switching a node on *again* is [`waste`], which corrects the order: for all workers in [`epochs`], and for one by
//!    [`lookahead`].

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
