//! The phases of reading and solving, as `tracing` spans.

/// Marks the rest of the enclosing block as one phase.
///
/// Phases are entered on the thread that called the library, around the parallel work, and do not nest. With no
/// subscriber, one costs a load and a branch.
macro_rules! phase {
    ($name:literal) => {
        let _phase = tracing::info_span!(target: "gridsolve::phase", $name).entered();
    };
}

pub(crate) use phase;
