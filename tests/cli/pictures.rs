//! What `--image` and `--animate` draw.

use std::io::Cursor;

use crate::{Desk, case};

const ORANGE: [u8; 3] = [230, 159, 0];

/// The width, the height and the pixels.
fn png(bytes: Vec<u8>) -> (usize, usize, Vec<[u8; 3]>) {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut pixels).unwrap();
    (info.width as usize, info.height as usize, pixels.as_chunks().0.to_vec())
}

/// The orange pixels in each frame.
fn orange_by_frame(bytes: Vec<u8>) -> Vec<usize> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(Cursor::new(bytes)).unwrap().into_iter();
    let mut screen = Vec::new();
    let show = |frame: Result<gif::Frame, _>| {
        let frame = frame.unwrap();
        screen.resize(frame.buffer.len() / 4, false);
        for (orange, pixel) in screen.iter_mut().zip(frame.buffer.chunks(4)).filter(|(_, pixel)| pixel[3] != 0) {
            *orange = pixel[..3] == ORANGE;
        }
        screen.iter().filter(|&&orange| orange).count()
    };
    frames.map(show).collect()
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
