//! What every stage of the engine works on.

use std::cmp::Reverse;

use crate::beam::board::Board;
use crate::beam::counts::{Count, Counts, Wanted};
use crate::beam::start::EdgeStarts;
use crate::progress::ProgressRef;

/// The starts to count. A stage settles those of `counts` that it can, and leaves the others unknown for the next.
#[derive(Clone, Copy)]
pub(crate) struct Counting<'a> {
    pub board: &'a Board<'a>,
    pub starts: EdgeStarts,
    pub wanted: Wanted,
    pub counts: &'a Counts,
    pub progress: ProgressRef<'a>,
}

/// The `count` items with the highest bounds, highest first.
pub(super) fn highest<T: Copy>(items: impl Iterator<Item = T>, bound: impl Fn(T) -> Count, count: usize) -> Vec<T> {
    let (mut favorites, mut lowest) = (Vec::with_capacity(4 * count), None);
    for item in items {
        let bound = bound(item);
        if Some(bound) > lowest {
            favorites.push((Reverse(bound), item));
            if favorites.len() == 4 * count {
                let (_, &mut (Reverse(first_left_out), _), _) =
                    favorites.select_nth_unstable_by_key(count, |pair| pair.0);
                lowest = Some(first_left_out);
                favorites.truncate(count);
            }
        }
    }
    favorites.sort_unstable_by_key(|pair| pair.0);
    favorites.into_iter().take(count).map(|(_, item)| item).collect()
}
