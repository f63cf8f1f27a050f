//! How many times faster one series of a study is than another.

use super::labels::Labels;
use super::results::{Series, Study};
use super::statistics;
use crate::system::console::counted;

/// A sentence for each grid that several series solved. If no two share a grid, one for each size that they share.
pub fn sentences(study: &Study) -> Vec<String> {
    let same_size = |one: &Series, other: &Series| one.first().size == other.first().size;
    let mut groups = groups_by(study, |one, other| same_size(one, other) && one.generated == other.generated);
    if groups.is_empty() {
        groups = groups_by(study, same_size);
    }
    groups.into_iter().map(|group| sentence(study, group)).collect()
}

/// Groups of one series are left out.
fn groups_by(study: &Study, is_alike: impl Fn(&Series, &Series) -> bool) -> Vec<Vec<&Series>> {
    let mut groups: Vec<Vec<&Series>> = Vec::new();
    for series in &study.series {
        match groups.iter_mut().find(|group| is_alike(group[0], series)) {
            Some(group) => group.push(series),
            None => groups.push(vec![series]),
        }
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// Compares the fastest of `group` with the next and the slowest.
fn sentence(study: &Study, mut group: Vec<&Series>) -> String {
    // Under weak scaling, the grids of two engines may grow apart.
    let shape = |series: &Series, index: usize| series.points.get(index).map(|point| (point.threads, point.size));
    let is_shared = |&index: &usize| group.iter().all(|series| shape(series, index) == shape(group[0], index));
    let index = (0..group[0].points.len()).rfind(is_shared).unwrap_or(0);
    group.sort_by(|one, other| one.points[index].median.total_cmp(&other.points[index].median));
    let labels = Labels::among_series(&group.iter().map(|&series| (study, series)).collect::<Vec<_>>());

    let fastest = &group[0].points[index];
    let against = |series: &Series| {
        let point = &series.points[index];
        let method =
            if study.by_turns { statistics::paired_ratio_interval } else { statistics::unpaired_ratio_interval };
        let interval = method(&point.samples.solve, &fastest.samples.solve);
        let interval = interval.map(|interval| format!(" ({interval})")).unwrap_or_default();
        format!("{:.2} times{interval} as fast as `{}`", point.median / fastest.median, labels.name(study, series))
    };
    let slowest = group[2..].last().map(|slowest| format!(", and {}", against(slowest))).unwrap_or_default();
    let grid = Labels::among(std::slice::from_ref(study)).without(labels.facets()).words(study, group[0]);
    let opening = if grid.is_empty() { "At".into() } else { format!("{grid}: at") };
    let (threads, name) = (counted(fastest.threads as u64, "thread"), labels.name(study, group[0]));
    format!("{opening} {threads}, `{name}` is {}{slowest}.", against(group[1]))
}
