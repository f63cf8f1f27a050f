//! What `--image` and `--animate` draw.

use std::collections::{BTreeMap, HashSet};
use std::io::Cursor;

use crate::{Desk, case};

#[path = "../common/arrivals.rs"]
mod arrivals;
#[path = "../common/reference.rs"]
mod reference;

const ORANGE: [u8; 3] = [230, 159, 0];
const YELLOW: [u8; 3] = [253, 231, 37];
const NIGHT: [u8; 3] = [18, 22, 36];

/// The width, the height and the pixels.
fn png(bytes: Vec<u8>) -> (usize, usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    (info.width as usize, info.height as usize, pixels.as_chunks().0.to_vec())
}

/// The heights of the caption under an animation, and under a time view.
const LABEL_HEIGHT: usize = 20;
const COLOR_BAR_HEIGHT: usize = 48;

/// What the screen shows after each frame: the grid, and the label under it.
fn screens(bytes: Vec<u8>) -> Vec<[Vec<[u8; 3]>; 2]> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(Cursor::new(bytes)).unwrap().into_iter();
    let mut screen = Vec::new();
    let show = |frame: Result<gif::Frame, _>| {
        let frame = frame.unwrap();
        screen.resize(frame.buffer.len() / 4, [0; 3]);
        for (shown, pixel) in screen.iter_mut().zip(frame.buffer.chunks(4)).filter(|(_, pixel)| pixel[3] != 0) {
            shown.copy_from_slice(&pixel[..3]);
        }
        let (grid, label) = screen.split_at(screen.len() - LABEL_HEIGHT * usize::from(frame.width));
        [grid.to_vec(), label.to_vec()]
    };
    frames.map(show).collect()
}

fn orange_by_frame(bytes: Vec<u8>) -> Vec<usize> {
    screens(bytes).iter().map(|[grid, _]| grid.iter().filter(|&&pixel| pixel == ORANGE).count()).collect()
}

/// The color of each cell of a time view, in reading order, at a spot that no optic and no gap between seats covers.
fn cell_colors(bytes: Vec<u8>, cols: usize) -> Vec<[u8; 3]> {
    let (width, height, pixels) = png(bytes);
    let side = width / cols;
    let color = |cell: usize| pixels[(cell / cols * side + side / 4) * width + cell % cols * side + side * 3 / 8];
    (0..(height - COLOR_BAR_HEIGHT) / side * cols).map(color).collect()
}

/// Asserts that tiles of one time look alike, that later ones are darker, and that those with none are `untimed`.
#[track_caller]
fn assert_colors_follow(tiles: impl Iterator<Item = (Option<usize>, [u8; 3])>, untimed: [u8; 3]) {
    let mut color_of = BTreeMap::from([(None, untimed)]);
    for (time, color) in tiles {
        assert_eq!(*color_of.entry(time).or_insert(color), color, "at time {time:?}");
    }
    let luma = |color: &[u8; 3]| 299 * u32::from(color[0]) + 587 * u32::from(color[1]) + 114 * u32::from(color[2]);
    let lumas: Vec<u32> = color_of.values().skip(1).map(luma).collect();
    assert!(lumas.len() > 2 && lumas.is_sorted_by(|earlier, later| earlier >= later), "{color_of:?}");
    let colors: HashSet<_> = color_of.values().collect();
    assert!(colors.len() * 10 >= color_of.len() * 9, "{color_of:?}");
    assert_eq!(color_of.values().nth(1), Some(&YELLOW));
}

#[test]
fn a_beam_picture_lights_the_energized_tiles() {
    let desk = Desk::new();
    assert_eq!(desk.run("beam beam.txt -q --image a.png").ok(), "46\n51\n");
    let (width, height, pixels) = png(desk.read("a.png"));
    assert_eq!((width, height), (320, 320));
    // Neither an optic's stroke nor the start's ring reaches this spot of a cell.
    let shown =
        |row: usize, col: usize| if pixels[(row * 32 + 8) * width + col * 32 + 12] == ORANGE { '#' } else { '.' };
    let drawn: String = (0..10).flat_map(|row| (0..10).map(move |col| shown(row, col)).chain(['\n'])).collect();
    assert_eq!(drawn, std::fs::read_to_string(case("beam-example.energized")).unwrap());
}

#[test]
fn a_seats_picture_tells_blinking_from_settled() {
    let desk = Desk::new();
    let blinking = |args: &str| {
        desk.pipe(std::fs::read(case("seats-blink.txt")).unwrap(), args).ok();
        let (width, _, pixels) = png(desk.read("a.png"));
        (0..16).filter(|cell| pixels[(cell / 4 * 32 + 9) * width + cell % 4 * 32 + 9] == ORANGE).count()
    };
    assert_eq!([blinking("seats --image a.png"), blinking("seats --part 2 --image a.png")], [12, 0]);
}

#[test]
fn pictures_have_a_bounded_size() {
    let desk = Desk::new();
    for (puzzle, size, expected) in
        [("beam", "2400x600", (1200, 300)), ("seats", "1x50000", (16, 1200)), ("beam", "1", (32, 32))]
    {
        desk.pipe(desk.run(&format!("generate {puzzle} --size {size}")).ok(), &format!("{puzzle} --image a.png")).ok();
        let (width, height, _) = png(desk.read("a.png"));
        assert_eq!((width, height), expected);
    }
}

#[test]
fn animations_are_bounded_and_do_not_strobe() {
    let desk = Desk::new();
    desk.pipe(std::fs::read(case("seats-corridor.txt")).unwrap(), "seats --animate a.gif").ok();
    let changing = orange_by_frame(desk.read("a.gif"));
    assert!((20..=50).contains(&changing.len()) && changing.is_sorted_by(|a, b| a > b), "{changing:?}");
    assert_eq!(changing.last(), Some(&0));

    desk.pipe(desk.run("generate beam --size 20 --pattern path").ok(), "beam --animate a.gif").ok();
    let lit = orange_by_frame(desk.read("a.gif"));
    assert!((20..=50).contains(&lit.len()) && lit.is_sorted() && lit[0] < lit[10], "{lit:?}");
}

#[test]
fn a_window_is_that_part_of_the_whole_text() {
    let desk = Desk::new();
    for args in
        ["beam --part 2", "beam --part 2 --view path", "seats --generations 7", "seats --pattern mixed --part 2"]
    {
        let args = format!("{args} --size 150x90 --show");
        let whole = desk.run(&args).ok();
        for (region, rows, cols) in [
            ("0,0,1", 0..1, 0..1),
            ("7,60,70x9", 7..16, 60..130),
            ("80,128,18446744073709551615", 80..90, 128..150),
            ("0,0,150", 0..90, 0..150),
        ] {
            let lines = whole.lines().take(rows.end).skip(rows.start);
            let part: String = lines.flat_map(|line| [&line[cols.clone()], "\n"]).collect();
            assert_eq!(desk.run(&format!("{args} --region {region}")).ok(), part, "{args} {region}");
        }
    }
}

#[test]
fn a_window_is_that_part_of_the_whole_image() {
    let desk = Desk::new();
    // Both have cells of 32 pixels, and in the second pair of one pixel.
    for (size, side, (row, col), (width, height)) in
        [("37x20", 32, (5, 9), (20, 11)), ("1200x90", 1, (41, 70), (700, 30))]
    {
        for args in ["beam --density 0.2", "beam --density 0.2 --view path", "seats --generations 9"] {
            desk.run(&format!("{args} --size {size} --image a.png")).ok();
            desk.run(&format!("{args} --size {size} --image b.png --region {row},{col},{width}x{height}")).ok();
            let ((whole_width, _, whole), (_, _, window)) = (png(desk.read("a.png")), png(desk.read("b.png")));
            let lines = whole.chunks(whole_width).skip(row * side).take(height * side);
            let part: Vec<_> = lines.flat_map(|line| &line[col * side..][..width * side]).copied().collect();
            assert!(window == part, "{args} at {size}");
        }
    }
}

#[test]
fn bad_regions_and_views_are_wrong_usage() {
    let desk = Desk::new();
    for (args, cause) in [
        ("beam beam.txt --region 0,0,5", "--show"),
        ("beam beam.txt --show --region 10,0,5", "outside the grid"),
        ("seats seats.txt --image a.png --region 0,10,5", "outside the grid"),
        ("beam beam.txt --show --region 0,0", "ROW,COL,SIZE"),
        ("beam beam.txt --show --region 0,0,0", "no size"),
        ("beam beam.txt --show --region -1,0,5", "count from 0"),
        ("beam beam.txt --view path --animate a.gif", "needs --show or --image"),
        ("beam beam.txt --view time --show", "needs --image"),
        ("seats seats.txt --view time", "needs --image"),
        ("seats seats.txt --view path --show", "time"),
    ] {
        desk.run(args).fails(2, cause);
    }
    assert_eq!(desk.others(), [""; 0]);
}

#[test]
fn the_view_governs_the_text_and_the_image() {
    let desk = Desk::new();
    for (puzzle, view, text_view) in
        [("beam", "path", "path"), ("beam", "time", "energized"), ("seats", "time", "occupied")]
    {
        let run = |args: String| desk.run(&format!("{puzzle} {puzzle}.txt {args}")).ok();
        run("--image default.png".into());
        run(format!("--image alone.png --view {view}"));
        let text = run(format!("--image shown.png --view {view} --show"));
        assert_eq!(text, run(format!("--view {text_view} --show")));
        assert!(desk.read("shown.png") == desk.read("alone.png") && desk.read("shown.png") != desk.read("default.png"));
    }
}

#[test]
fn a_time_view_has_a_color_bar_within_the_largest_size() {
    let desk = Desk::new();
    for args in ["beam beam.txt", "seats seats.txt", "seats --size 1x3000", "beam --size 1300 --part 2"] {
        desk.run(&format!("{args} --view time --image a.png")).ok();
        let (width, height, pixels) = png(desk.read("a.png"));
        let lines: Vec<_> = pixels.chunks(width).skip(height - COLOR_BAR_HEIGHT).collect();
        let has_text = |lines: &[&[[u8; 3]]]| lines.concat().contains(&[255; 3]);
        let bar_colors: HashSet<_> = lines[22].iter().collect();
        assert!(bar_colors.contains(&YELLOW) && bar_colors.len() > 100, "{args}");
        assert!(has_text(&lines[..20]) && has_text(&lines[28..]) && width.max(height) <= 1200, "{args}");
    }
}

#[test]
fn each_frame_is_labelled_with_its_generation_or_time() {
    let desk = Desk::new();
    let labels = |args: &str| -> Vec<_> {
        desk.run(&format!("{args} --animate a.gif")).ok();
        screens(desk.read("a.gif")).into_iter().map(|[_, label]| label).collect()
    };
    let seats = labels("seats seats.txt");
    assert_eq!((seats.len(), seats.iter().collect::<HashSet<_>>().len()), (6, 6));
    assert!(labels("seats seats.txt --generations 3").last() == Some(&seats[3]));
    // The last frame is the one before it without the pale new light.
    let beam = labels("beam beam.txt");
    assert_eq!(beam.iter().collect::<HashSet<_>>().len(), beam.len() - 1);
}

#[test]
fn a_path_crosses_the_sides_that_its_beams_do() {
    let desk = Desk::new();
    desk.run("beam --size 30 --density 0.3 --part 2 --view path --image a.png --region 1,1,28").ok();
    let (width, _, pixels) = png(desk.read("a.png"));
    let is_beam = |y: usize, x: usize| [ORANGE, [86, 180, 233]].contains(&pixels[y * width + x]);
    let mut crossings = 0;
    for (middle, border) in (0..28).flat_map(|along| (1..28).map(move |across| (along * 32 + 16, across * 32))) {
        // An optic's stroke may hide the beam on one side of a border, but a beam never ends there.
        for [before, after] in [[(middle, border - 1), (middle, border)], [(border - 1, middle), (border, middle)]] {
            let is_dark = |(y, x): (usize, usize)| pixels[y * width + x] == NIGHT;
            assert!(!(is_beam(before.0, before.1) && is_dark(after) || is_beam(after.0, after.1) && is_dark(before)));
            crossings += usize::from(is_beam(before.0, before.1));
        }
    }
    assert!(crossings > 100);
}

#[test]
fn beam_time_follows_the_reference() {
    let desk = Desk::new();
    desk.run("generate beam --size 30 --density 0.2 --seed 2 -o a.txt").ok();
    let rows = reference::parse(&desk.read("a.txt"));
    let arrivals = arrivals::arrivals(&rows, (0, 0, reference::EAST));
    let times: Vec<_> =
        arrivals.iter().map(|by_heading| by_heading.iter().flatten().min().map(|&time| time as usize)).collect();
    // The window leaves out the ring around the start.
    let ran = desk.run("beam a.txt --view time --image a.png --region 2,0,30");
    assert_colors_follow(times[60..].iter().copied().zip(cell_colors(desk.read("a.png"), 30)), NIGHT);
    let (first, last) = (times[60..].iter().flatten().min().unwrap(), times[60..].iter().flatten().max().unwrap());
    ran.fails(0, &format!(": yellow {first}, green "));
    ran.fails(0, &format!(", purple {last};"));
}

#[test]
fn seats_time_follows_the_reference() {
    let desk = Desk::new();
    for (recipe, part, far_sight, tolerance) in
        [("--density 0.88 --seed 3", 1, false, 4), ("--seed 1", 2, true, 5), ("--pattern mixed", 2, true, 5)]
    {
        desk.run(&format!("generate seats --size 36 {recipe} -o a.txt")).ok();
        let rows = reference::parse(&desk.read("a.txt"));
        let generations = reference::generations(&rows, far_sight, tolerance);
        let final_from = |cell: usize| {
            let changes = generations.windows(2).rposition(|pair| pair[0][cell] != pair[1][cell]);
            Some(changes.map_or(0, |before| before + 1)).filter(|&time| time + 1 < generations.len())
        };
        desk.run(&format!("seats a.txt --part {part} --view time --image a.png")).fails(0, "a seat is final");
        let (tiles, colors) = (rows.concat(), cell_colors(desk.read("a.png"), 36));
        let (floor, seats): (Vec<usize>, Vec<usize>) = (0..tiles.len()).partition(|&cell| tiles[cell] == b'.');
        assert!(floor.iter().all(|&cell| colors[cell] == NIGHT));
        assert_colors_follow(seats.iter().map(|&cell| (final_from(cell), colors[cell])), [235; 3]);
        assert_eq!(seats.iter().any(|&cell| final_from(cell).is_none()), part == 1);
    }
}

#[test]
fn an_animation_ends_on_the_colors_of_its_last_state() {
    let desk = Desk::new();
    let last_screen = |args: &str| {
        desk.run(&format!("{args} --animate a.gif")).ok();
        let [grid, _] = screens(desk.read("a.gif")).pop().unwrap();
        grid
    };
    // With 25 cells under a pixel, there are far more colors than a frame can have.
    desk.write("end.txt", desk.run("seats --size 3200x200 --part 1 --show").ok());
    let after_the_run = last_screen("seats --size 3200x200 --part 1");
    assert!(after_the_run == last_screen("seats end.txt --part 1"));

    for args in ["seats --size 1280x100 --part 2", "beam --size 1280x100 --part 2"] {
        let last = last_screen(&format!("{args} --image a.png"));
        let (_, _, image) = png(desk.read("a.png"));
        let mean =
            |pixels: &[[u8; 3]]| pixels.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / pixels.len() as f64;
        assert!((mean(&last) - mean(&image)).abs() < 3.0, "{args}");
    }
}
