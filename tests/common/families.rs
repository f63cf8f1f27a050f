//! Seeded families of beam grids with structure, which the tests check and `beam_search` times.
//!
//! A seed fixes a grid's parameters whatever its size, so the same grid can be timed at several.

#![allow(dead_code, reason = "the tests and the benchmark each use some of it")]

use fastrand::Rng;
use gridsolve::{Grid, Puzzle};

type Rule<T> = (&'static str, fn(usize, usize) -> T);

const OPTICS: &[u8; 4] = br"/\|-";

/// A tile for each row and column.
pub struct Design {
    pub name: String,
    tile: Box<dyn Fn(usize, usize) -> u8 + Sync>,
}

pub type Family = fn(&mut Rng, Scale) -> Design;

/// The side of the square that a design is laid out for, and the longest period that it may have.
#[derive(Clone, Copy)]
pub struct Scale {
    pub side: usize,
    pub longest_period: usize,
}

pub const FAMILIES: [(&str, Family); 10] = [
    ("motifs", small_motif),
    ("mixes", mix),
    ("rooms", rooms),
    ("checkers", checkers),
    ("patches", patches),
    ("lattices", lattice),
    ("large-motifs", large_motif),
    ("fractals", fractal),
    ("mazes", maze),
    ("mixtures", mixture),
];

impl Design {
    fn new(name: String, tile: impl Fn(usize, usize) -> u8 + Sync + 'static) -> Self {
        Self { name, tile: Box::new(tile) }
    }

    pub fn grid(&self, width: usize, height: usize) -> Grid {
        Grid::from_fn(Puzzle::Beam, width, height, &self.tile).unwrap()
    }
}

/// A random number for each tile, by the finalizer of SplitMix64.
fn noise(seed: u64, row: usize, col: usize) -> u64 {
    let bits = (seed ^ (row as u64) << 32 ^ col as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Any optic on the share `density` of the tiles.
fn scatter(random: &mut Rng, density: f64) -> impl Fn(usize, usize) -> u8 + Sync + use<> {
    let (seed, below) = (random.u64(..), (density * 2f64.powi(32)) as u64);
    move |row, col| match noise(seed, row, col) {
        bits if bits >> 32 < below => OPTICS[bits as usize % 4],
        _ => b'.',
    }
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// From 2×2 to 9×9, with floor on up to four fifths of it.
pub fn small_motif(random: &mut Rng, _: Scale) -> Design {
    let (across, down, floor) = (random.usize(2..=9), random.usize(2..=9), random.u8(..80));
    let tile = |_| if random.u8(..100) < floor { b'.' } else { pick(random, OPTICS) };
    let tiles: Vec<u8> = (0..across * down).map(tile).collect();
    let rows: Vec<_> = tiles.chunks(across).map(String::from_utf8_lossy).collect();
    Design::new(format!("the rows {}", rows.join(" ")), move |row, col| tiles[row % down * across + col % across])
}

/// Tiles at random, with weights as uneven as 40 to 1.
pub fn mix(random: &mut Rng, _: Scale) -> Design {
    let mut bag = vec![pick(random, b"|-")];
    for &tile in br"./\|-" {
        bag.extend(std::iter::repeat_n(tile, pick(random, &[0, 0, 1, 2, 5, 12, 40])));
    }
    let weight = |&tile: &u8| format!("{}×{}", bag.iter().filter(|&&other| other == tile).count(), char::from(tile));
    let (name, seed) = (Vec::from_iter(br"./\|-".iter().map(weight)).join(" "), random.u64(..));
    Design::new(name, move |row, col| bag[noise(seed, row, col) as usize % bag.len()])
}

/// A random grid that walls of splitters cut up. Doors, where there are any, let light through one way or both.
fn rooms(random: &mut Rng, Scale { side, .. }: Scale) -> Design {
    let (across, down) = (pick(random, &[2, 2, 3, 5, 12]), pick(random, &[1, 1, 2, 3, 12]));
    let (density, door) = (pick(random, &[0.02, 0.1, 0.1, 0.6]), pick(random, br"||.\"));
    let (inside, width, height) = (scatter(random, density), side.div_ceil(across), side.div_ceil(down));
    let name = format!("{across}×{down} rooms of density {density}, with doors of {}", char::from(door));
    Design::new(name, move |row, col| match (row % height == height - 1, col % width == width - 1) {
        (_, true) if row % height == height / 2 => door,
        (_, true) => b'|',
        (true, _) => b'-',
        _ => inside(row, col),
    })
}

/// Optics on one color of a checkerboard with 2 to 8 colors, which makes as many interleaved cores.
fn checkers(random: &mut Rng, _: Scale) -> Design {
    let (colors, density) = (pick(random, &[2, 2, 3, 4, 8]), pick(random, &[0.1, 0.3, 1.0]));
    let optics = scatter(random, density);
    let tile = move |row, col| if (row + col) % colors == 0 { optics(row, col) } else { b'.' };
    Design::new(format!("density {density} on one of {colors} colors"), tile)
}

/// Random squares along the diagonal of an empty grid, or anywhere in it.
fn patches(random: &mut Rng, Scale { side, .. }: Scale) -> Design {
    let (count, is_diagonal, density) = (pick(random, &[2, 4, 10, 40]), random.bool(), pick(random, &[0.1, 0.6]));
    let (optics, size, seed) = (scatter(random, density), side.div_ceil(count), random.u64(..));
    let is_patch =
        move |row, col| if is_diagonal { row == col } else { noise(seed, row, col).is_multiple_of(count as u64) };
    let name = format!("{count} patches of density {density}{}", if is_diagonal { " on the diagonal" } else { "" });
    Design::new(name, move |row, col| if is_patch(row / size, col / size) { optics(row, col) } else { b'.' })
}

/// Random optics on a sparse lattice, which makes many interleaved components.
fn lattice(random: &mut Rng, Scale { longest_period, .. }: Scale) -> Design {
    let (period, optics) = (pick(random, &[12, 16, 32, 64, 100, 128, 300]).min(longest_period), scatter(random, 1.0));
    let rules: [Rule<usize>; 4] = [
        ("row + col", |row, col| row + col),
        ("row + 7 col", |row, col| row + 7 * col),
        ("row ^ col", |row, col| row ^ col),
        ("row² + col", |row, col| row * row + col),
    ];
    let (name, rule) = pick(random, &rules);
    let tile = move |row, col| if rule(row, col) % period == 0 { optics(row, col) } else { b'.' };
    Design::new(format!("optics where ({name}) % {period} is 0"), tile)
}

/// A sparse motif with a side of 50 to 1000, and a few optics in each row.
fn large_motif(random: &mut Rng, Scale { longest_period, .. }: Scale) -> Design {
    let (period, per_row) = (pick(random, &[50, 100, 200, 500, 1000]).min(longest_period), random.u8(1..=4));
    let optics = scatter(random, f64::from(per_row) / period as f64);
    Design::new(format!("a {period}² motif with {per_row} optics a row"), move |row, col| {
        optics(row % period, col % period)
    })
}

/// Random optics, or those of a small motif, on a self-similar set of tiles.
fn fractal(random: &mut Rng, scale: Scale) -> Design {
    let shapes: [Rule<bool>; 4] = [
        ("a Sierpinski triangle", |row, col| row & col == 0),
        ("a Sierpinski carpet", |row, col| {
            [1, 3, 9, 27, 81, 243, 729, 2187].iter().all(|at| row / at % 3 != 1 || col / at % 3 != 1)
        }),
        ("a ruler", |row, col| row.trailing_zeros() == col.trailing_zeros()),
        ("a Thue-Morse plane", |row, col| (row ^ col).count_ones() % 2 == 0),
    ];
    let (shape, contains) = pick(random, &shapes);
    let fill =
        if random.bool() { small_motif(random, scale) } else { Design::new("optics".into(), scatter(random, 1.0)) };
    let tile = move |row, col| if contains(row, col) { (fill.tile)(row, col) } else { b'.' };
    Design::new(format!("{} on {shape}", fill.name), tile)
}

/// A binary-tree maze with walls of splitters, and random optics in its passages.
fn maze(random: &mut Rng, Scale { longest_period, .. }: Scale) -> Design {
    let (cell, density) = (pick(random, &[3, 8, 30, 100]).min(longest_period), pick(random, &[0.0, 0.02, 0.1, 0.5]));
    let (inside, seed) = (scatter(random, density), random.u64(..));
    Design::new(format!("a maze of {cell}² cells of density {density}"), move |row, col| {
        match (noise(seed, row / cell, col / cell).is_multiple_of(2), row % cell == cell - 1, col % cell == cell - 1) {
            (true, true, _) => b'-',
            (false, _, true) => b'|',
            _ => inside(row, col),
        }
    })
}

/// Two designs side by side, or one drawn over the other.
fn mixture(random: &mut Rng, scale: Scale) -> Design {
    let [one, other] = [(); 2].map(|()| pick(random, &FAMILIES[..FAMILIES.len() - 1]).1(random, scale));
    let is_beside = random.bool();
    let name = format!("{}, {} {}", one.name, if is_beside { "beside" } else { "over" }, other.name);
    Design::new(name, move |row, col| match (one.tile)(row, col) {
        _ if is_beside && col > scale.side / 2 => (other.tile)(row, col),
        b'.' if !is_beside => (other.tile)(row, col),
        tile => tile,
    })
}
