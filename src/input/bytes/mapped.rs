//! A file's text, mapped into memory.

use std::fs::File;
use std::ops::Range;

use memmap2::{Mmap, MmapOptions};

use crate::input::plain::WholeText;

/// Unmapping interrupts the other threads, so fewer bytes than this are left for the end.
#[cfg(unix)]
const SMALLEST_RELEASE: usize = 192 << 10;

/// A part of a file. Its pages are left to fault in, which is faster than `MADV_POPULATE_READ`.
///
/// If the file is cut short, the text turns to zeros. Windows does not let a mapped file be cut.
pub(crate) struct MappedText {
    /// It comes first, so that it is dropped while the addresses are still the map's.
    #[cfg(unix)]
    _guard: super::sigbus::Guard,
    map: Mmap,
}

impl MappedText {
    /// `None` if the bytes cannot be mapped, and have to be read.
    pub fn new(file: &File, bytes: Range<usize>) -> Option<Self> {
        // SAFETY: this cannot be proved, since another process may write to the file, against the rule that the bytes
        // behind a shared reference stay as they are. What holds is that only `plain` reads them, and only while the
        // grid is loaded. It compares them, and draws no conclusion about one read from another: each length that it
        // derives is checked where it is used, and any mix of old and new bytes packs into valid tiles or fails.
        let map = unsafe { MmapOptions::new().offset(bytes.start as u64).len(bytes.len()).map(file) }.ok()?;
        Some(Self {
            // SAFETY: the guard is dropped before the map.
            #[cfg(unix)]
            _guard: unsafe { super::sigbus::Guard::new(&map) }?,
            map,
        })
    }
}

impl WholeText for MappedText {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// The pages then do not count as resident, which would add the file's size to the peak memory.
    #[cfg(unix)]
    fn release(&self, bytes: Range<usize>) {
        if bytes.len() >= SMALLEST_RELEASE {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the map is never written, so a page that is touched again is read from the file.
            let _ = unsafe { self.map.unchecked_advise_range(advice, bytes.start, bytes.len()) };
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn the_text_of_a_file_that_is_cut_turns_to_zeros() {
        let files = [(); 2].map(|()| tempfile::tempfile().unwrap());
        let [cut, whole] = files.each_ref().map(|mut file| {
            file.write_all(&[b'.'; 300_000]).unwrap();
            MappedText::new(file, 5..300_000).unwrap()
        });
        files[0].set_len(100).unwrap();
        assert_eq!([&cut, &whole].map(|text| std::hint::black_box(text.bytes())[299_000]), [0, b'.']);
    }
}
