//! Grids with several cores, many interleaved components, or long periods.

use fastrand::Rng;
use gridsolve::Grid;

use super::{check_large, for_seeds};
use crate::agree;
use crate::families::{FAMILIES, Family, Scale};

fn design(family: Family, random: &mut Rng, sides: std::ops::Range<usize>) -> Grid {
    let (width, height) = (random.usize(sides.clone()), random.usize(sides));
    let design = family(random, Scale { side: width, longest_period: width / random.clone().usize(3..12) });
    println!("{width}x{height}: {}", design.name);
    design.grid(width, height)
}

#[test]
fn every_start_of_every_family() {
    for (_, family) in FAMILIES {
        for_seeds(12, |random, level| agree::edge_starts(&design(family, random, 40..90), &[level]));
    }
}

/// From this size on, a grid uses the pool, and gets a round for each core.
fn check_large_grids(seeds: u64) {
    for (number, (_, family)) in (0..).zip(FAMILIES) {
        for_seeds(seeds, |random, level| {
            let random = &mut Rng::with_seed(random.u64(..) ^ number);
            check_large(&design(family, random, 365..400), random, level);
        });
    }
}

#[test]
fn large_grids_of_every_family() {
    check_large_grids(2);
}

#[test]
#[ignore = "slow"]
fn many_large_grids_of_every_family() {
    check_large_grids(24);
}
