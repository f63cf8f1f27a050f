//! The plots of one or more studies: [`panels`] says what each kind shows, and [`figure`] draws it.

mod axis;
mod figure;
mod panels;

use anyhow::Result;

use super::labels::{Facet, Labels};
use super::results::Study;
use super::tables;
use crate::args::PlotKind;
use crate::distinct::distinct;
use figure::Figure;

pub fn svg(studies: &[Study], kind: PlotKind, title: Option<&str>) -> Result<String> {
    let labels = Labels::among(studies);
    let (what, ideal_label, panels) = match kind {
        PlotKind::Speedup => ("Speedup", "ideal", vec![panels::speedup(studies, &labels)]),
        PlotKind::Efficiency => ("Efficiency", "ideal", vec![panels::efficiency(studies, &labels)]),
        PlotKind::Time => ("Time by threads", "ideal", vec![panels::time(studies, &labels)]),
        PlotKind::Size => ("Time by size", "ideal: linear in cells", vec![panels::size(studies, &labels)]),
        PlotKind::Phases => ("Phases", "ideal total", panels::phases(studies, &labels)),
    };
    let default_title = || format!("{what}: {}", distinct(studies.iter().map(Study::title)).join("; "));

    let shared = labels.others().without(if matches!(kind, PlotKind::Size) { &[Facet::Size] } else { &[] });
    let mut notes = vec![shared.words(&studies[0], &studies[0].series[0])];
    notes.extend(provenance(studies));
    notes.retain(|note| !note.is_empty());
    Figure { title: title.map_or_else(default_title, Into::into), notes, panels, ideal_label }.svg()
}

/// A line for what all the studies share, and one for each study that has more to tell.
fn provenance(studies: &[Study]) -> Vec<String> {
    let all: Vec<Vec<String>> = studies.iter().map(tables::provenance).collect();
    let is_shared = |part: &String| all.iter().all(|parts| parts.contains(part));
    let join = |parts: &[String], shared| {
        parts.iter().filter(|part| is_shared(part) == shared).cloned().collect::<Vec<_>>().join("; ")
    };
    let own = studies.iter().zip(&all).map(|(study, parts)| (study, join(parts, false)));
    let own = own.filter(|(_, own)| !own.is_empty()).map(|(study, own)| format!("{}: {own}", study.name));
    [join(&all[0], true)].into_iter().chain(own).collect()
}
