//! The plain solver for when the light arrives.

use std::collections::VecDeque;

use super::reference::{Beam, HEADINGS, Rows};

/// For each tile and heading, when a beam first enters it so.
pub fn arrivals(rows: &Rows, start: Beam) -> Vec<[Option<u64>; 4]> {
    let mut times = vec![[None; 4]; rows.len() * rows[0].len()];
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some(((row, col, step @ (down, right)), time)) = queue.pop_front() {
        let Some(&tile) = rows.get(row as usize).and_then(|tiles| tiles.get(col as usize)) else { continue };
        let heading = HEADINGS.iter().position(|&heading| heading == step).unwrap();
        let arrival = &mut times[row as usize * rows[0].len() + col as usize][heading];
        if arrival.is_none() {
            *arrival = Some(time);
            let onward = match (tile, down, right) {
                (b'/', ..) => vec![(-right, -down)],
                (b'\\', ..) => vec![(right, down)],
                (b'|', 0, _) | (b'-', _, 0) => vec![(right, down), (-right, -down)],
                _ => vec![step],
            };
            queue.extend(onward.into_iter().map(|step| ((row + step.0, col + step.1, step), time + 1)));
        }
    }
    times
}
