//! The plain solvers that every engine must agree with. They are the specification, and share no code with the library.

#![allow(dead_code, reason = "each test, benchmark and fuzz target uses some of it")]

/// A grid's rows.
pub type Rows = Vec<Vec<u8>>;
/// A row, a column, and the step in each that a beam takes.
pub type Beam = (isize, isize, (isize, isize));

pub const NORTH: (isize, isize) = (-1, 0);
pub const EAST: (isize, isize) = (0, 1);
pub const SOUTH: (isize, isize) = (1, 0);
pub const WEST: (isize, isize) = (0, -1);
pub const HEADINGS: [(isize, isize); 4] = [NORTH, EAST, SOUTH, WEST];

pub fn parse(text: &[u8]) -> Rows {
    text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect()
}

fn tile(grid: &Rows, row: isize, col: isize) -> Option<u8> {
    grid.get(usize::try_from(row).ok()?)?.get(usize::try_from(col).ok()?).copied()
}

pub fn edge_starts(grid: &Rows) -> Vec<Beam> {
    let (height, width) = (grid.len() as isize, grid[0].len() as isize);
    let mut starts = Vec::new();
    starts.extend((0..width).map(|col| (0, col, SOUTH)));
    starts.extend((0..width).map(|col| (height - 1, col, NORTH)));
    starts.extend((0..height).map(|row| (row, 0, EAST)));
    starts.extend((0..height).map(|row| (row, width - 1, WEST)));
    starts
}

/// For each tile in reading order, whether a beam touches it.
pub fn energized(grid: &Rows, start: Beam) -> Vec<bool> {
    let width = grid[0].len();
    let mut seen = vec![[false; 4]; grid.len() * width];
    let mut beams = vec![start];
    while let Some((row, col, step @ (down, right))) = beams.pop() {
        let Some(tile) = tile(grid, row, col) else { continue };
        let heading = HEADINGS.iter().position(|&heading| heading == step).unwrap();
        if std::mem::replace(&mut seen[row as usize * width + col as usize][heading], true) {
            continue;
        }
        let onward: &[_] = match tile {
            b'/' => &[(-right, -down)],
            b'\\' => &[(right, down)],
            b'|' if down == 0 => &[NORTH, SOUTH],
            b'-' if right == 0 => &[EAST, WEST],
            _ => &[step],
        };
        beams.extend(onward.iter().map(|&step| (row + step.0, col + step.1, step)));
    }
    seen.iter().map(|headings| headings.contains(&true)).collect()
}

pub fn count(tiles: &[bool]) -> u64 {
    tiles.iter().filter(|&&tile| tile).count() as u64
}

/// The tiles that each edge start energizes.
pub fn edge_counts(grid: &Rows) -> Vec<u64> {
    edge_starts(grid).into_iter().map(|start| count(&energized(grid, start))).collect()
}

/// For each cell in reading order, whether it is an occupied seat: in generations 0 to G + 1, where G is the first that
/// equals the next or the one after.
pub fn generations(grid: &Rows, far_sight: bool, tolerance: usize) -> Vec<Vec<bool>> {
    generations_within(grid, far_sight, tolerance, usize::MAX).unwrap()
}

/// The same, unless G is past `most`.
pub fn generations_within(grid: &Rows, far_sight: bool, tolerance: usize, most: usize) -> Option<Vec<Vec<bool>>> {
    let width = grid[0].len() as isize;
    let neighbor = |mut row: isize, mut col: isize, (down, right): (isize, isize)| loop {
        (row, col) = (row + down, col + right);
        match tile(grid, row, col)? {
            b'.' if far_sight => {}
            _ => return Some((row * width + col) as usize),
        }
    };
    let steps = [(-1, -1), NORTH, (-1, 1), WEST, EAST, (1, -1), SOUTH, (1, 1)];
    let cells = grid.concat();
    let neighbors_of =
        |cell: isize| steps.iter().filter_map(|&step| neighbor(cell / width, cell % width, step)).collect();
    let seats: Vec<(usize, Vec<usize>)> =
        (0..cells.len()).filter(|&cell| cells[cell] != b'.').map(|cell| (cell, neighbors_of(cell as isize))).collect();

    let mut all: Vec<Vec<bool>> = vec![cells.iter().map(|&cell| cell == b'#').collect()];
    while all.len().saturating_sub(2) <= most {
        let now = &all[all.len() - 1];
        let mut next = now.clone();
        for (seat, neighbors) in &seats {
            let crowd = neighbors.iter().filter(|&&neighbor| now[neighbor]).count();
            next[*seat] = if now[*seat] { crowd < tolerance } else { crowd == 0 };
        }
        if all.len() >= 2 && next == all[all.len() - 2] {
            return Some(all);
        }
        all.push(next);
    }
    None
}
