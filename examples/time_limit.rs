//! Solves a generated grid in a pool of its own, and cancels the work if it takes too long.
//!
//!     cargo run --release --example time_limit

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant};

use gridsolve::generate::Generator;
use gridsolve::{ErrorKind, Progress, Puzzle, seats};

const LIMIT: Duration = Duration::from_secs(1);

fn main() -> Result<(), Box<dyn Error>> {
    let grid = Generator::new(Puzzle::Seats, 8000, 8000).seed(1).grid()?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let (progress, began) = (Progress::new(), Instant::now());

    let outcome = thread::scope(|scope| {
        let solving = scope.spawn(|| pool.install(|| seats::Solver::new(&grid).progress(&progress).solve()));
        while !solving.is_finished() {
            println!("{} generations so far", progress.done());
            if began.elapsed() > LIMIT {
                progress.cancel();
            }
            thread::sleep(Duration::from_millis(50));
        }
        solving.join().expect("the solver does not panic")
    });
    match outcome {
        Ok(answers) => println!("part 2 has {} seats occupied, {}", answers.part2.occupied, answers.part2.outcome),
        Err(error) if error.kind() == ErrorKind::Cancelled => println!("gave up after {LIMIT:?}"),
        Err(error) => return Err(error.into()),
    }
    Ok(())
}
