//! What the documents and examples of release 1.1 show of the library. Programs that follow them must keep working.

use std::error::Error;

use gridsolve::generate::{Generator, Pattern};
use gridsolve::{Answers, ErrorKind, Grid, Loader, Progress, Puzzle, Remedy, Result, Simd, Tiles, beam, seats};

#[test]
fn getting_a_grid_and_its_tiles() -> Result<()> {
    let grid = Grid::from_fn(Puzzle::Beam, 3, 2, |row, col| if row == col { b'/' } else { b'.' })?;
    let text = "/..\n./.\n";
    let progress = Progress::new();
    for same in [
        Grid::from_text(Puzzle::Beam, text)?,
        Grid::from_bytes(Puzzle::Beam, b"/..\n./.\n")?,
        Loader::new(Puzzle::Beam).mmap(false).simd(Simd::Scalar).read(text.as_bytes())?,
        Loader::new(Puzzle::Beam).progress(&progress).read(text.as_bytes())?,
    ] {
        assert_eq!(same.to_string(), text);
    }
    let (mut written, mut tiles) = (Vec::new(), [0; 2]);
    grid.write_to(&mut written)?;
    grid.copy_row(1, 1, &mut tiles);
    assert_eq!((&written[..], &tiles), (text.as_bytes(), b"/."));
    assert_eq!((grid.width(), grid.height(), grid.tile(1, 1), grid.tile(2, 0)), (3, 2, Some(b'/'), None));
    assert_eq!(Loader::new(Puzzle::Seats).open("data/seats-example.txt")?.width(), 10);
    Ok(())
}

#[test]
fn beam_questions() -> Result<()> {
    use beam::{Engine, Heading, Solver, Start};

    let grid = Grid::from_bytes(Puzzle::Beam, b"..\\\n.-/\n")?;
    let solver = Solver::new(&grid).engine(Engine::Trace);
    assert_eq!((solver.part1()?.energized, solver.all_starts()?.len()), (6, 10));
    let lit: Tiles = solver.energized(Start { row: 0, col: 0, heading: Heading::South })?;
    assert!(lit.contains(1, 0) && !lit.contains(1, 1));
    assert_eq!(lit.iter().last(), Some((1, 0)));

    let grid = Grid::open(Puzzle::Beam, std::ffi::OsString::from("data/beam-example.txt"))?;
    let Answers { part1, part2, .. } = beam::solve(&grid)?;
    assert_eq!((part1.energized, part2.energized), (46, 51));
    let solver = Solver::new(&grid);
    assert_eq!(solver.part2()?.start.to_string(), "0,3,south");
    let mut prepared = solver.prepare()?;
    assert_eq!(prepared.start("0,3,south".parse()?)?.energized, 51);
    for &heading in Heading::ALL {
        let start = Start { row: 5, col: 5, heading };
        assert_eq!(prepared.start(start)?.energized, solver.energized(start)?.iter().count() as u64);
    }

    let path = Generator::new(Puzzle::Beam, 300, 200).pattern(Pattern::Path).grid()?;
    assert_eq!(beam::solve(&path)?.part1.energized, 300 * 200);
    Ok(())
}

#[test]
fn seats_runs() -> Result<()> {
    use seats::{Outcome, Rule, Run, Solver};

    let grid = Grid::from_bytes(Puzzle::Seats, b".LL.\nLLLL\nLLLL\n.LL.\n")?;
    let solver = Solver::new(&grid);
    assert_eq!(solver.run(Run::PART1)?.outcome.to_string(), "oscillating");
    let (report, seats) = solver.snapshot(Run::new(Rule::Adjacent).tolerance(5))?;
    assert_eq!((report.outcome, report.occupied), (Outcome::Settled, 8));
    assert!(seats.occupied.contains(0, 1));

    let grid = Grid::open(Puzzle::Seats, "data/seats-example.txt")?;
    let mut simulation = Solver::new(&grid).begin(Run::PART2)?;
    let mut steps = Vec::new();
    while simulation.report().outcome == Outcome::Running {
        let report = simulation.advance(1)?;
        steps.push((report.generation, report.occupied));
    }
    assert_eq!(steps, [(1, 71), (2, 7), (3, 53), (4, 18), (5, 31), (6, 26)]);
    assert_eq!(simulation.snapshot()?.to_grid(&grid)?.to_string().matches('#').count(), 26);

    let answers = seats::solve(&Generator::new(Puzzle::Seats, 500, 500).seed(7).grid()?)?;
    assert_eq!((answers.part1.outcome, answers.part2.outcome), (Outcome::Oscillating, Outcome::Settled));
    Ok(())
}

#[test]
fn watching_and_cancelling() -> std::result::Result<(), Box<dyn Error>> {
    let generator = Generator::new(Puzzle::Seats, 200, 200).seed(1);
    let (grid, progress) = (generator.grid()?, Progress::new());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let solve = || pool.install(|| seats::Solver::new(&grid).progress(&progress).solve());
    std::thread::scope(|scope| scope.spawn(solve).join().unwrap())?;
    assert!(progress.done() > 0);

    progress.cancel();
    let beam_grid = Generator::new(Puzzle::Beam, 200, 200).grid()?;
    for error in [
        solve().unwrap_err(),
        beam::Solver::new(&beam_grid).progress(&progress).solve().unwrap_err(),
        generator.progress(&progress).grid().unwrap_err(),
        Loader::new(Puzzle::Seats).progress(&progress).read(&b"L.\n"[..]).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Cancelled);
    }
    Ok(())
}

#[test]
fn telling_faults_apart() {
    let error = Grid::from_text(Puzzle::Beam, "......\n..x...\n......\n").unwrap_err();
    assert_eq!((error.kind(), error.line(), error.column()), (ErrorKind::BadTile, Some(2), Some(3)));
    let error = Grid::open(Puzzle::Beam, "data/seats-example.txt").unwrap_err();
    assert_eq!(error.remedy(), Some(Remedy::OtherPuzzle(Puzzle::Seats)));
}

#[cfg(feature = "serde")]
#[test]
fn reports_are_serializable_with_enums_as_names() -> Result<()> {
    let answers = beam::solve(&Grid::open(Puzzle::Beam, "data/beam-example.txt")?)?;
    let stored = serde_json::to_value(answers).unwrap();
    assert_eq!(stored["part2"]["start"], serde_json::json!({ "row": 0, "col": 3, "heading": "south" }));
    assert_eq!(serde_json::from_value::<Answers<beam::Report>>(stored).unwrap(), answers);

    let answers = seats::solve(&Grid::open(Puzzle::Seats, "data/seats-example.txt")?)?;
    let stored = serde_json::to_value(answers).unwrap();
    assert_eq!([&stored["part2"]["rule"], &stored["part2"]["outcome"]], ["sight", "settled"]);
    assert_eq!(serde_json::from_value::<Answers<seats::Report>>(stored).unwrap(), answers);
    Ok(())
}

/// It needs a launcher to run, so only its types are checked here.
#[cfg(feature = "mpi")]
const _: fn() -> Result<(bool, u64, u64)> = || {
    let cluster = gridsolve::cluster::Cluster::join()?;
    let seats = cluster.open_seats(&Loader::new(Puzzle::Seats), "big.txt")?.solve()?;
    let beam = cluster.generate_beam(Generator::new(Puzzle::Beam, 500_000, 500_000))?.solve()?;
    Ok((cluster.rank() == 0, seats.part2.occupied, beam.part2.energized))
};
