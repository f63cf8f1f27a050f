//! gzip and zstd: in several parts, cut short, damaged and endless.

use super::*;

#[test]
fn members_and_frames_in_a_row_are_one_stream() {
    let clean = generated(Puzzle::Beam, 700, 600);
    for &(name, pack) in ARCHIVES {
        let parts = [&clean[..1], "", &clean[1..300_001], &clean[300_001..]];
        assert_reads_as(Puzzle::Beam, &parts.map(|part| pack(part.as_bytes())).concat(), &clean, 0, name);
    }
}

#[cfg(feature = "zstd")]
#[test]
fn skippable_frames_of_any_size_are_passed_over() {
    for len in [2, 5000, 17 << 20] {
        let skippable = [&b"\x50\x2A\x4D\x18"[..], &u32::to_le_bytes(len), &vec![7; len as usize]].concat();
        assert_reads_as(Puzzle::Seats, &[&skippable[..], &zstd(b"L.\n"), &skippable].concat(), "L.\n", 0, "skippable");
    }
}

#[test]
fn a_zstd_frame_says_what_it_needs() {
    // A header that names dictionary 7, and one with a window of 1 GiB. Then comes a last block of one raw byte.
    for (header, need) in [(&b"\x01\x00\x07"[..], "needs a dictionary"), (b"\x00\xA0", "--long=31")] {
        let frame = [b"\x28\xB5\x2F\xFD", header, b"\x09\0\0."].concat();
        let error = Grid::from_text(Puzzle::Beam, frame).unwrap_err().to_string();
        assert!(error.contains(if cfg!(feature = "zstd") { need } else { "the feature `zstd`" }), "{error}");
    }
}

#[test]
fn a_cut_or_damaged_archive_is_never_another_grid() {
    let (puzzle, clean) = EXAMPLES[0];
    for &(name, pack) in ARCHIVES {
        let packed = pack(clean.as_bytes());
        for len in 4..packed.len() {
            let error = Grid::from_bytes(puzzle, &packed[..len]).unwrap_err();
            assert!(error.kind() == ErrorKind::NotAGrid && error.to_string().contains(name), "{len} bytes: {error}");
        }
        for bit in 0..8 * packed.len() {
            let mut damaged = packed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(
                Grid::from_bytes(puzzle, &damaged).ok().is_none_or(|grid| grid.to_string() == clean),
                "{name}, {bit}"
            );
        }
        assert!(Grid::from_text(puzzle, [&packed[..], b"....\n"].concat()).is_err(), "{name} with text after it");
    }
}

#[test]
fn damage_is_named_before_the_fault_that_it_causes() {
    let mut text = generated(Puzzle::Seats, 1000, 1000).into_bytes();
    text[5005] = b'x';
    let mut packed = gzip(&text);
    assert_eq!(summary(&Grid::from_bytes(Puzzle::Seats, &packed).unwrap_err()), (ErrorKind::BadTile, 6, 1));
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert!(Grid::from_bytes(Puzzle::Seats, &packed).unwrap_err().to_string().contains("damaged"));
}

/// The same bytes for ever.
struct Endless<'a>(std::iter::Cycle<std::slice::Iter<'a, u8>>);

impl Read for Endless<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        Ok(out.iter_mut().zip(&mut self.0).map(|(out, &byte)| *out = byte).count())
    }
}

#[test]
fn an_endless_archive_with_no_grid_is_refused() {
    let empty_block = b"\0\0\0\xFF\xFF";
    let gzip_header = &gzip(b"")[..10];
    let streams = [(gzip_header, empty_block.to_vec(), "no text"), (&[], gzip(&[b' '; 1 << 20]), "no row")];
    for (start, endless, cause) in streams {
        let error = Loader::new(Puzzle::Beam).read(start.chain(Endless(endless.iter().cycle()))).unwrap_err();
        assert!(error.kind() == ErrorKind::NotAGrid && error.to_string().contains(cause), "{error}");
    }
}
