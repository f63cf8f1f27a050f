//! Real ranks against one machine. In a test build, halos are shallow and messages short, so that small grids reach the
//! code that widens a halo and splits a message.

use std::process::Command;

use super::Cluster;
use crate::beam::{self, Heading, Start};
use crate::generate::{Generator, Pattern};
use crate::seats::{self, Run};
use crate::{Grid, Puzzle};

/// Runs an ignored test of this module on every rank of a job.
fn launch(test: &str, ranks: usize) {
    // Shared memory only, so that the test needs no network.
    let settings = [("pml", "ob1"), ("btl", "self,vader"), ("oob_tcp_if_include", "lo"), ("plm", "isolated")];
    let output = Command::new("mpirun")
        .envs(settings.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)))
        .env("OMPI_MCA_mpi_yield_when_idle", "1")
        .env("RAYON_NUM_THREADS", if ranks == 2 { "2" } else { "1" })
        .args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "900"])
        .args(["-n", &ranks.to_string()])
        .arg(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "--nocapture", &format!("cluster::tests::{test}")])
        .output()
        .unwrap();
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && out.matches("1 passed").count() == ranks, "{ranks} ranks: {out}{err}");
}

#[test]
fn beam_equals_one_machine() {
    [2, 3, 5].into_iter().for_each(|ranks| launch("beam_on_this_rank", ranks));
}

#[test]
fn seats_equal_one_machine() {
    launch("seats_on_this_rank", 3);
}

/// Returns the bytes that the ranks sent each other to count every start.
fn check_beam(cluster: &Cluster, generator: Generator, random: &mut fastrand::Rng) -> u64 {
    let (grid, band) = (generator.grid().unwrap(), cluster.generate_beam(generator).unwrap());
    let solver = beam::Solver::new(&grid);
    let plain = |report: beam::Report| (report.start, report.energized);

    cluster.take_traffic();
    assert!(band.all_starts().unwrap().map(plain).eq(solver.all_starts().unwrap().map(plain)), "{generator:?}");
    let bytes = cluster.take_traffic().bytes;
    let [shared, alone] = [band.solve(), solver.solve()].map(Result::unwrap);
    assert_eq!([shared.part1, shared.part2].map(plain), [alone.part1, alone.part2].map(plain), "{generator:?}");
    for &heading in Heading::ALL {
        let start = Start { row: random.usize(..grid.height()), col: random.usize(..grid.width()), heading };
        assert_eq!(band.start(start).unwrap(), solver.start(start).unwrap(), "{generator:?}");
    }
    bytes
}

#[test]
#[ignore = "runs under mpirun"]
fn beam_on_this_rank() {
    let cluster = Cluster::join().unwrap();
    let mut random = fastrand::Rng::with_seed(cluster.ranks() as u64);
    let sized = |random: &mut fastrand::Rng| {
        Generator::new(Puzzle::Beam, random.usize(1..150), random.usize(1..300)).seed(random.u64(..))
    };
    for step in 0..40 {
        check_beam(&cluster, sized(&mut random).density(f64::from(step).powi(2) / 1600.0), &mut random);
    }
    for &pattern in Pattern::ALL.iter().filter(|pattern| pattern.fits(Puzzle::Beam)) {
        for transposed in [false, true] {
            check_beam(&cluster, sized(&mut random).pattern(pattern).transposed(transposed), &mut random);
        }
    }
    for _ in 0..20 {
        let tiles: Vec<u8> = (0..16).map(|_| br"../\|-"[random.usize(..6)]).collect();
        let motif =
            Grid::from_fn(Puzzle::Beam, random.usize(1..5), random.usize(1..5), |row, col| tiles[4 * row + col]);
        check_beam(&cluster, sized(&mut random).repeat(&motif.unwrap()), &mut random);
    }

    // A closed loop through every band.
    let corners = |row, col| match (row, col) {
        (0, 0) | (99, 2) => b'/',
        (0, 2) | (99, 0) => b'\\',
        _ => b'.',
    };
    let ring = Grid::from_fn(Puzzle::Beam, 3, 100, corners).unwrap();
    let band = cluster.generate_beam(Generator::new(Puzzle::Beam, 3, 100).repeat(&ring)).unwrap();
    assert_eq!(band.start(Start { row: 50, col: 0, heading: Heading::North }).unwrap().energized, 202);

    // Several sectors for each rank. The halos of the base are sent only if the ranks have found a core together.
    let (width, halo_rows) = (1100, 16);
    let bytes = check_beam(&cluster, Generator::new(Puzzle::Beam, width, 1403).density(0.5), &mut random);
    assert!(bytes as usize > 2 * (cluster.ranks() - 1) * halo_rows * width / 8);
}

#[test]
#[ignore = "runs under mpirun"]
fn seats_on_this_rank() {
    let cluster = Cluster::join().unwrap();
    for (pattern, density) in [(Pattern::Random, 0.84), (Pattern::Random, 0.1), (Pattern::Mixed, 0.5)] {
        let generator = Generator::new(Puzzle::Seats, 400, 500).pattern(pattern).density(density);
        let (grid, band) = (generator.grid().unwrap(), cluster.generate_seats(generator).unwrap());
        for run in [Run::PART1, Run::PART2] {
            let alone = seats::Solver::new(&grid).engine(seats::Engine::Bits).history(run).unwrap();
            assert_eq!(band.history(run).unwrap(), alone, "{generator:?}");
        }
    }
    // The work of a corridor is mostly far from the borders, so most exchanges are skipped.
    let corridor = Generator::new(Puzzle::Seats, 30, 2400).pattern(Pattern::Corridor);
    let (grid, band) = (corridor.grid().unwrap(), cluster.generate_seats(corridor).unwrap());
    let earlier = cluster.take_traffic();
    assert!(earlier.messages > 2 * (cluster.ranks() as u64 - 1) * earlier.exchanges, "none was split: {earlier:?}");
    assert_eq!(band.history(Run::PART1).unwrap(), seats::Solver::new(&grid).history(Run::PART1).unwrap());
    let (traffic, lookahead) = (cluster.take_traffic(), 4);
    assert!(traffic.exchanges * lookahead < traffic.generations * 3 / 4, "{traffic:?}");

    // Only the last rank holds an occupied seat, or one that is crowded.
    for (density, corner) in [(0.84, 1), (0.3, 1), (0.84, 3)] {
        let seats = Generator::new(Puzzle::Seats, 100, 500).density(density).grid().unwrap();
        let tile = |row, col| if row >= 500 - corner && col < corner { b'#' } else { seats.tile(row, col).unwrap() };
        let grid = Grid::from_fn(Puzzle::Seats, 100, 500, tile).unwrap();
        let band = cluster.generate_seats(Generator::new(Puzzle::Seats, 100, 500).repeat(&grid)).unwrap();
        for run in [Run::PART1, Run::PART2] {
            let alone = seats::Solver::new(&grid).engine(seats::Engine::Bits).history(run).unwrap();
            assert_eq!(band.history(run).unwrap(), alone, "a corner of {corner} at {density}");
        }
    }
}
